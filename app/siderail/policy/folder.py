"""A folder of policies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from siderail.engine.options import did_you_mean
from siderail.engine.policy import Policy
from siderail.policy.problems import PolicyError, Problem
from siderail.policy.resolver import Resolved, Resolver

_PACKAGE = Path(__file__).parent.parent
PACKAGED = _PACKAGE / "policies" if (_PACKAGE / "policies").is_dir() else _PACKAGE.parent.parent / "policies"
"""Inside the package in a wheel, and at the top of a checkout."""

YAML = (".yaml", ".yml")
Snapshot = dict[Path, bytes]


class PolicySet:
    """Policies by name, in any letter case."""

    def __init__(
        self,
        policies: Iterable[Policy],
        notes: Sequence[Problem],
        problems: Sequence[Problem],
        good: Mapping[str, Resolved],
    ) -> None:
        self._policies = {policy.name.lower(): policy for policy in policies}
        self.notes = notes
        """What is valid, but may not be what the author meant."""
        self.problems = problems
        """After a reload, why some policies are still at their last good version."""
        self.good = good

    def get(self, name: str) -> Policy | None:
        return self._policies.get(name.lower())

    def __iter__(self) -> Iterator[Policy]:
        return iter(self._policies.values())


def is_test(file: Path) -> bool:
    return file.stem.lower().endswith(".test")


def is_hidden(file: Path) -> bool:
    """Such files are an editor's or Kubernetes' own."""
    return file.name.startswith((".", "~"))


def snapshot(folder: Path) -> Snapshot:
    """The policies and Python files as they are now."""
    try:
        files = [file for file in sorted(folder.iterdir()) if not is_hidden(file)]
        return {
            file: file.read_bytes() for file in files if file.suffix.lower() in (*YAML, ".py") and not is_test(file)
        }
    except OSError as error:
        message = f"cannot be read ({error.strerror}); give a folder of policy files"
        raise PolicyError([Problem(Path(error.filename or folder), None, message)]) from None


def load_policies(
    folder: Path | None = None,
    *,
    only: str | None = None,
    prepare: bool = True,
    files: Snapshot | None = None,
    baseline: str | None = None,
    previous: PolicySet | None = None,
) -> PolicySet:
    """Load a folder, by default the packaged one, or raise `PolicyError` with all its problems.

    `only` loads one policy and what it extends. Without `prepare`, no model is loaded. The guards of the policy
    `baseline` become floors of every policy. With `previous`, a policy that has problems keeps that version instead.
    """
    folder, baseline = folder or PACKAGED, baseline and baseline.lower()
    files = snapshot(folder) if files is None else files
    packaged_files, own_files = _named(snapshot(PACKAGED)), _named(files)
    code = b"".join(content for file, content in files.items() if file.suffix == ".py")
    packaged = Resolver(PACKAGED, packaged_files, b"", prepare, None, None if baseline in own_files else baseline)
    own = Resolver(folder, own_files, code, prepare, packaged, baseline, previous.good if previous else None)
    if not own_files:
        raise PolicyError([Problem(folder, None, "holds no policy; add a file such as default.yaml")])
    problems = []
    was_own = previous is not None and baseline in previous.good  # the packaged one must not replace a deleted file
    if baseline and baseline not in own_files and (was_own or baseline not in packaged_files):
        hint = did_you_mean(baseline, {*own_files, *packaged_files})
        problems.append(Problem(folder, None, f"holds no policy `{baseline}` to be the baseline; {hint}"))
    for file in files:
        if file.suffix.lower() in YAML and (first := own_files[name := file.stem.lower()][0]) != file:
            own.source(name).problems.append(Problem(file, None, f"names the same policy as {first.name}; remove one"))
    policies = [own.policy(name) for name in own_files if only is None or name == only.lower()]
    problems += own.problems
    if problems and previous is None:
        raise PolicyError(problems)
    return PolicySet(filter(None, policies), list(dict.fromkeys(own.notes)), problems, own.good)


def _named(files: Snapshot) -> dict[str, tuple[Path, bytes]]:
    named: dict[str, tuple[Path, bytes]] = {}
    for file, content in files.items():
        if file.suffix.lower() in YAML:
            named.setdefault(file.stem.lower(), (file, content))
    return named
