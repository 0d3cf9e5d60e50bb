"""Keeps the policies in step with their folder, and keeps the last good version of each."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from siderail.policy.folder import PolicySet, Snapshot, load_policies, snapshot
from siderail.policy.problems import PolicyError, Problem

POLL_SECONDS = 0.25
REMOVAL_DELAY_SECONDS = 5
"""How long a change that only removes something must stay as it is before it is served. A half-written file looks like
such a change.
"""


class LivePolicies:
    def __init__(self, folder: Path | None, baseline: str | None = None) -> None:
        """Raises `PolicyError`: a bad policy stops the start."""
        self._folder, self._baseline = folder, baseline
        self._served = snapshot(folder) if folder else None
        self.current: PolicySet = load_policies(folder, files=self._served, baseline=baseline)
        self.error: PolicyError | None = None
        """Why some or all of the folder, as it is now, is not being served."""
        self.failures = 0
        self.changed = False
        """Whether the last reload changed what is served."""
        self.removed: dict[str, list[str]] = {}
        """The guards that the last reload removed, by policy."""

    async def watch(self, on_change: Callable[[], None]) -> None:
        """Polls the files' contents, since a ConfigMap's swap of symlinks changes no time and sends no event."""
        tried = self._served
        while folder := self._folder:
            await asyncio.sleep(POLL_SECONDS)
            files = await asyncio.to_thread(_try_snapshot, folder)
            if files == tried or not await _stays_unchanged(folder, files, POLL_SECONDS):
                continue
            try:
                policies = await asyncio.to_thread(self._load, folder, files)
            except PolicyError as error:
                self.error, self.removed, self.changed = error, {}, False
            else:
                broken = {problem.file for problem in policies.problems}
                loaded = {file: content for file, content in (files or {}).items() if file not in broken}
                if self._only_removes(policies, loaded) and not await _stays_unchanged(
                    folder, files, REMOVAL_DELAY_SECONDS
                ):
                    continue
                self.changed = _revisions(policies) != _revisions(self.current)
                self.removed = _missing(self.current, policies)
                self._served = {file: old for file, old in (self._served or {}).items() if file in broken} | loaded
                self.current, self.error = policies, PolicyError(policies.problems) if broken else None
            self.failures += self.error is not None
            tried = files
            on_change()

    def _load(self, folder: Path, files: Snapshot | None) -> PolicySet:
        try:
            return load_policies(folder, files=files, baseline=self._baseline, previous=self.current)
        except PolicyError:
            raise
        except Exception as error:
            raise PolicyError([Problem(folder, None, f"loading raised {type(error).__name__}")]) from None

    def _only_removes(self, policies: PolicySet, files: Snapshot) -> bool:
        """Whether a policy loses guards and gains none, or a file is the start of what it was."""
        if _missing(self.current, policies).keys() - _missing(policies, self.current).keys():
            return True
        served = self._served or {}
        return any(
            old.startswith(new) and old[len(new) :].strip() for file, new in files.items() if (old := served.get(file))
        )


def _revisions(policies: PolicySet) -> dict[str, str]:
    return {policy.name: policy.revision for policy in policies}


def _missing(before: PolicySet, after: PolicySet) -> dict[str, list[str]]:
    """The names of the guards that `before` has and `after` lacks, by policy."""
    missing = {}
    for policy in before:
        kept = {guard.name for guard in getattr(after.get(policy.name), "guards", ())}
        if names := [guard.name for guard in policy.guards if guard.name not in kept]:
            missing[policy.name] = names
    return missing


async def _stays_unchanged(folder: Path, files: Snapshot | None, seconds: float) -> bool:
    for _ in range(round(seconds / POLL_SECONDS)):
        await asyncio.sleep(POLL_SECONDS)
        if await asyncio.to_thread(_try_snapshot, folder) != files:
            return False
    return True


def _try_snapshot(folder: Path) -> Snapshot | None:
    try:
        return snapshot(folder)
    except PolicyError:
        return None
