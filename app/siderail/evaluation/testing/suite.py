"""Finds the test files of a folder and reads them. One problem fails them all."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from siderail.engine.options import did_you_mean
from siderail.engine.policy import Policy
from siderail.evaluation.testing.cases import CaseFile, MultiStepCase, Setting, SingleCheckCase, Step
from siderail.evaluation.testing.values import Values
from siderail.policy import PolicyError, load_policies
from siderail.policy.folder import YAML, is_hidden, is_test
from siderail.policy.problems import Location, Problem
from siderail.policy.source import Source


@dataclass
class Case:
    name: str
    file: Path
    line: int
    policy: Policy
    steps: list[tuple[int, Step]]
    """Each with its line."""


def find_cases(path: Path, baseline: str | None = None) -> list[Case]:
    """The cases of a folder, of one test file or of one policy file. Raises `PolicyError` with every problem."""
    folder, only = (path.parent, policy_name(path)) if path.is_file() else (path, None)
    policies = load_policies(folder, only=only, baseline=baseline)
    cases: list[Case] = []
    problems: list[Problem] = []
    for file in sorted(folder.iterdir()):
        name = policy_name(file)
        if not is_test(file) or file.suffix.lower() not in YAML or is_hidden(file):
            continue
        if only not in (None, name):
            continue
        if (policy := policies.get(name)) is None:
            problems.append(Problem(file, None, f"there is no policy `{name}` beside it; rename it or add {name}.yaml"))
            continue
        try:
            source = Source(file, file.read_bytes())
        except OSError as error:
            problems.append(Problem(file, None, f"cannot be read ({error.strerror})"))
            continue
        cases += _read(source, policy)
        problems += source.problems
    if problems:
        raise PolicyError(problems)
    return cases


def policy_name(file: Path) -> str:
    return file.stem.lower().removesuffix(".test")


def _read(source: Source, policy: Policy) -> list[Case]:
    if source.data is None and source.problems:
        return []
    if not isinstance(source.data, dict):
        source.report((), "a test file is a mapping with `tests:`, a list of cases")
        return []
    if (head := source.validate(CaseFile, source.data)) is None:
        return []
    values = Values(head.values)
    filled = values.fill({"defaults": source.data.get("defaults", {}), "tests": head.tests})
    for name in values.unused:
        source.report(("values", name), f'`{name}` is never used; write "{{{{{name}}}}}" where it belongs')
    cases: dict[str, Case] = {}
    for index, data in enumerate(filled["tests"]):
        at = ("tests", index)
        if case := _case(source, at, data, filled["defaults"], policy):
            if case.name in cases:
                source.report(at, f"the name `{case.name}` is used twice; rename one")
            cases[case.name] = case
    return list(cases.values())


def _case(source: Source, at: Location, data: Any, defaults: dict[str, Any], policy: Policy) -> Case | None:
    if not isinstance(data, dict):
        source.report(at, "a case is a mapping with a `name`, a `payload` and `expect`")
        return None
    case: MultiStepCase | SingleCheckCase | None
    if "steps" not in data:
        case = source.validate(SingleCheckCase, defaults | data, at)
        steps: dict[Location, Step] = {at: case} if case else {}
    elif case := source.validate(MultiStepCase, defaults | data, at):
        shared = {key: getattr(case, key) for key in Setting.model_fields}
        steps = {
            (*at, "steps", index): step.model_copy(update={k: shared[k] for k in shared.keys() - step.model_fields_set})
            for index, step in enumerate(case.steps)
        }
    if case is None:
        return None
    names = {guard.name for guard in policy.guards}
    for number, (place, step) in enumerate(steps.items()):
        for key in ("failed", "guards"):
            for name in set(getattr(step.expect, key) or ()) - names:
                source.report((*place, "expect", key), f"the policy has no guard `{name}`; {did_you_mean(name, names)}")
        if step.approval and not number:
            source.report((*place, "approval"), "`approval` answers an earlier step that was pending; use `steps`")
    lined = [(source.line(place), step) for place, step in steps.items()]
    return Case(case.name, source.file, source.line(at), policy, lined)
