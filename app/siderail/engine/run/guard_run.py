"""One guard on one payload: its deadline, its `on_error` and its action."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter

from siderail.contract import Action, ActionTaken, Result
from siderail.engine.check import Check
from siderail.engine.cohort import Cohort
from siderail.engine.deadline import pausable
from siderail.engine.guard import Guard
from siderail.engine.outcome import NOTHING, PASSED, Outcome
from siderail.engine.payload.rewrite import Renaming, Rewrite
from siderail.engine.payload.selection import NodeSpan, kind_of
from siderail.engine.run import earlier_turns, history, window
from siderail.errors import CannotCheck

Work = Callable[[Guard, Check], Outcome | Awaitable[Outcome | None] | None]
"""Gives None where the guard does not apply."""

TAKEN: dict[Action, ActionTaken] = {
    "block": "blocked",
    "warn": "warned",
    "mask": "masked",
    "override": "overridden",
    "reask": "reask",
    "approve": "pending",
}


class GuardRun:
    """Turns a guard's `Outcome` into the `Result` that the verdict reports, and into the next payload."""

    __slots__ = ("check", "guard", "payload", "renaming", "replacements", "result", "spans", "started")

    def __init__(self, guard: Guard, check: Check) -> None:
        self.guard = guard
        self.check = check
        self.started = perf_counter()
        self.result = Result(
            guard.name,
            guard.type,
            True,
            False,
            guard.blocking,
            guard.action,
            "none",
            guard.severity,
            guard.floor,
        )
        self.spans: Sequence[NodeSpan] = ()
        """What the guard found, in the document of `check`."""
        self.replacements: list[str] = []
        """What a mask puts in place of each span."""
        self.renaming: Renaming | None = None
        """Set where the guard flagged keys."""
        self.payload = NOTHING
        """The payload to carry on with, if this guard changed it."""

    @property
    def halts(self) -> bool:
        return self.result.enforced and self.result.action_taken in ("blocked", "reask")

    @property
    def asks(self) -> bool:
        """Whether it needs an approval, or has just spent one."""
        return self.result.enforced and self.result.action_taken in ("pending", "approved")

    def could_not_run(self, error: BaseException) -> None:
        self._note(error)
        self.result.passed = self.guard.tolerates(error)
        self.result.action_taken = "none" if self.result.passed else "blocked"

    def could_not_act(self, error: BaseException) -> None:
        """The guard has already failed, so `on_error: allow` cannot let this through."""
        self._note(error)
        self.result.metadata["action_error"] = type(error).__name__
        self.block()

    def block(self, reason: str | None = None) -> None:
        self.result.passed = False
        self.result.action_taken = "blocked"
        self.result.message = reason or self.result.message

    def _note(self, error: BaseException) -> None:
        failure = CannotCheck.of(error)
        self.result.errored = True
        self.result.message = str(failure)
        self.result.metadata.update(failure.usage, cause=failure.cause)

    async def follow(self, outcome: Outcome, acts: bool) -> None:
        result, given = self.result, self.check
        self.check = outcome.check or given
        result.score, result.message = outcome.score, result.message or outcome.reason
        result.metadata.update(outcome.metadata)
        if not acts:
            self.payload = outcome.replacement
            if not outcome.passed:
                self.block()
        elif not outcome.passed:
            try:
                await self._act(given, outcome)
            except Exception as error:
                self.could_not_act(error)

    async def _act(self, check: Check, outcome: Outcome) -> None:
        guard, result = self.guard, self.result
        self.spans = outcome.spans
        if self.spans and guard.action == "mask" and (pending := guard.placeholders(self.check, self.spans)):
            await self._choose_replacements(pending)
            if not self.spans:
                return
        result.passed = False
        if result.action_taken == "none":
            result.action_taken = TAKEN[guard.action]
        if guard.reason and not result.errored:
            result.message = guard.reason
        if self.spans and self.check.large:
            await self.check.compute(self._rewrite)
        elif self.spans:
            self._rewrite()
        elif guard.action == "mask":
            if outcome.mask_error:
                raise outcome.mask_error
            if outcome.replacement is NOTHING:
                self.block()
            elif guard.blocking:
                self.payload = outcome.replacement
        if guard.action == "reask" and self.check.request.attempt > guard.retries:
            self.block()
        if (
            result.action_taken in ("blocked", "overridden")
            and not result.errored
            and earlier_turns.applies(guard, check)
        ):
            await self._withhold_earlier(check, outcome)

    async def _choose_replacements(self, pending: Awaitable[Sequence[str | None]]) -> None:
        try:
            chosen = await pending
        except CannotCheck as error:
            # Fall back to an irreversible mask, so that nothing passes unmasked.
            self._note(error)
            if not self.guard.tolerates(error):
                self.block()
            return
        self.replacements = [text for text in chosen if text is not None]
        if len(self.replacements) < len(chosen):
            self.spans = [span for span, text in zip(self.spans, chosen, strict=True) if text is not None]
            if not self.result.errored:
                self.result.message = self.guard.conclude(self.spans).reason

    async def _withhold_earlier(self, check: Check, outcome: Outcome) -> None:
        async with pausable(self.guard.time_limit):
            payload = await earlier_turns.without_blocked(self.guard, check, outcome, inspect)
        if payload is not NOTHING:
            self.result.action_taken = "masked"
            self.result.metadata["withheld_earlier"] = True
            self.payload = payload if self.guard.blocking else NOTHING

    def _rewrite(self) -> None:
        """List the findings and, for a mask, replace them."""
        if self.result.action_taken == "masked" and not self.guard.mask_suffices(self.check, self.spans):
            self.block()
        if not self.replacements:
            self.replacements = list(map(self.guard.plain_placeholder, map(kind_of, self.spans)))
        rewrite = Rewrite(self.check.document, self.spans, self.replacements)
        self.result.findings = rewrite.findings()
        self.renaming = rewrite.renaming()
        if unlisted := len(self.spans) - len(self.result.findings):
            self.result.metadata["unlisted_findings"] = unlisted
        if self.result.action_taken == "masked" and self.guard.blocking:
            self.payload = rewrite.payload()
            if unlisted:  # a million spans take 100 MB, and only the listed ones are read again
                self.spans, self.replacements = self.spans[:-unlisted], self.replacements[:-unlisted]
            if self.check.large:
                self.check.release()


def inspect(guard: Guard, check: Check) -> Outcome | Awaitable[Outcome] | None:
    if guard.when is not None and not guard.when.holds(check):
        return None
    if guard.window is not None:
        return window.inspect(guard, check)
    if _is_history(check) and guard.judges_messages_alone and not guard.fields and guard.scope == "all":
        return history.inspect(guard, check)
    return guard.inspect(check)


def _is_history(check: Check) -> bool:
    return type(check.payload) is list and len(check.payload) > 1 and check.is_chat


async def prefetch(guard: Guard, check: Check, cohort: Cohort) -> float:
    """This check's share of the seconds. It is skipped where the guard may read only a part, or has a deadline."""
    if guard.when or guard.time_limit or _is_history(check):
        return 0.0
    return await cohort.batch(id(guard), guard.prefetch, check)


async def run_guard(
    guard: Guard, check: Check, work: Work = inspect, *, acts: bool = True, spent: float = 0.0
) -> GuardRun | None:
    """Run a guard and apply its action. Without `acts`, a failure blocks and a replacement is taken as it is."""
    guard_run = GuardRun(guard, check)
    try:
        if guard.time_limit is None and not check.large:
            outcome = work(guard, check)
            if outcome is not None and not isinstance(outcome, Outcome):
                outcome = await outcome
        else:
            outcome = await _within_deadline(guard, check, work)
        if outcome is None:
            return None
    except Exception as error:
        guard_run.could_not_run(error)
        outcome = check.partial_outcomes.get(guard.name, PASSED) if guard_run.result.passed else PASSED
    if outcome is not PASSED:
        await guard_run.follow(outcome, acts)
    spent += perf_counter() - guard_run.started
    guard_run.result.execution_time_ms = spent * 1e6 // 1 / 1000  # `round` is slow
    return guard_run


async def _within_deadline(guard: Guard, check: Check, work: Work) -> Outcome | None:
    started = perf_counter()
    # A mask's own scan is never cut short, so that `on_error: allow` cannot pass what it would have found.
    deadline = asyncio.timeout if guard.timeout is not None and guard.action != "mask" else pausable
    async with deadline(guard.time_limit):
        outcome = await check.outcome_of(work, guard, check)
    # Work done inline cannot be interrupted, but a late answer is still an error.
    if outcome is not None and guard.timeout is not None and perf_counter() - started > guard.timeout:
        check.partial_outcomes[guard.name] = outcome
        raise TimeoutError
    return outcome
