"""Keeps the policies in step with their folder, and keeps the last good set."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from siderail.policy.folder import PolicySet, Snapshot, load_policies, snapshot
from siderail.policy.problems import PolicyError, Problem

POLL_SECONDS = 0.25


class LivePolicies:
    def __init__(self, folder: Path | None) -> None:
        """Raises `PolicyError`: a bad policy stops the start."""
        self._folder = folder
        self._tried = snapshot(folder) if folder else None
        self.current: PolicySet = load_policies(folder, files=self._tried)
        self.error: PolicyError | None = None
        """Why the folder as it is now is not being served."""
        self.failures = 0

    async def watch(self, on_change: Callable[[], None]) -> None:
        """Compare contents, not times or events, which a ConfigMap's swap of symlinks does not give."""
        seen = self._tried
        while folder := self._folder:
            await asyncio.sleep(POLL_SECONDS)
            previous, seen = seen, await asyncio.to_thread(_look, folder)
            # Only once it has stood still: a file half written, or half a swap, could load as a weaker policy.
            if seen == previous and seen != self._tried:
                self._tried = seen
                try:
                    self.current = await asyncio.to_thread(load_policies, folder, files=seen)
                    self.error = None
                except PolicyError as error:
                    self.error = error
                except Exception as error:
                    self.error = PolicyError([Problem(folder, None, f"loading raised {type(error).__name__}")])
                self.failures += self.error is not None
                on_change()


def _look(folder: Path) -> Snapshot | None:
    try:
        return snapshot(folder)
    except PolicyError:
        return None
