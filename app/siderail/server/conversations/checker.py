"""A conversation's checks on the engine in this process."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any

from cachetools import LRUCache

from siderail import formats, jsonio
from siderail.caller import current_caller
from siderail.client.streaming import STEP
from siderail.contract import CheckRequest, Position, Verdict
from siderail.conversation import Call, Checker
from siderail.conversation.refusals import payload_of
from siderail.digest import digest
from siderail.engine.policy import Policy
from siderail.engine.run.check_run import CheckRun
from siderail.engine.run.executor import Executor
from siderail.engine.run.together import check_together
from siderail.engine.stream import steps
from siderail.engine.stream.cursor import Cursor
from siderail.errors import CannotCheck
from siderail.server.conversations.identity import Identity, clues_in
from siderail.server.conversations.journal import Journal, Snapshot
from siderail.server.conversations.variants import variants_of
from siderail.state.retries import RETRY_WINDOW
from siderail.state.session import StoredSession
from siderail.state.state import Transaction
from siderail.state.store import STORE_TIMEOUT

_CHECKS_IN_A_ROW = 16
_ANSWER_SECONDS = 3600
"""How long after a request a gateway may send its answer."""

_passed: LRUCache[bytes, frozenset[str]] = LRUCache(20_000)
"""For each recent result, the slow guards that passed it. A history whose start has changed then skips them."""


class EngineChecker(Checker):
    def __init__(
        self,
        executor: Executor,
        policy: Policy,
        *,
        session: str | None = None,
        context: dict[str, Any] | None = None,
        owner: str = "",
        traceparent: str | None = None,
        in_memory: bool = True,
        exchange: str | None = None,
    ) -> None:
        """Without a `session` the history stands in for one, and placeholders are the `owner`'s.

        It lives `in_memory`, or for a gateway that sends the answer in a request of its own, in the stored session
        `exchange`.
        """
        self.executor, self.policy, self.session = executor, policy, session
        self.variants = variants_of(policy)
        self.ids: list[str] = []
        """The ids of the verdicts that were recorded."""
        self.needs_whole_chat = self.variants.needs_whole_chat
        self.owner = f"{current_caller.get().name}/{owner}"
        self.scope = digest([self.variants.id, self.owner, session, context, in_memory or bool(exchange)])
        self._context, self._traceparent, self._in_memory = context, traceparent, in_memory
        self._checks = 0
        self.identity = Identity([self.owner, context])
        self._clues: list[str] = []
        stored = StoredSession(executor.state, name) if (name := session or exchange) else None
        self._exchange = None if session else stored
        keyed = StoredSession(executor.state, session or self.owner)
        self._journal = Journal(stored, keyed, self.owner) if stored or in_memory else None

    def begin(self, policy: Policy, position: Position, payload: Any, **fields: Any) -> CheckRun:
        """Until the run is finished, it charges nothing and is in no record."""
        fields.setdefault("session", self.session)
        transaction = fields.pop("transaction", None)
        request = CheckRequest(payload, policy.name, context=self._context, **fields)
        return self.executor.begin(policy, position, request, None, self._traceparent, self._journal, transaction)

    async def inspect(self, run: CheckRun) -> CheckRun:
        self._checks += 1
        if self._checks % _CHECKS_IN_A_ROW == 0:
            await asyncio.sleep(0)  # let other requests in
        await run.inspect()
        return run

    async def finish(self, run: CheckRun) -> Verdict:
        self.ids.append(run.id)
        return await self.executor.finish(run)

    async def check(self, position: Position, payload: Any, **fields: Any) -> Verdict:
        return await self.finish(await self.inspect(self.begin(self.policy, position, payload, **fields)))

    def open_stream(self, attempt: int) -> "_Stream":
        return _Stream(self, attempt)

    async def check_calls(self, calls: Sequence[Call]) -> list[tuple[Call, Verdict]]:
        session = self.session or self._session_for_budgets(calls[0])

        def begin(call: Call, transaction: Transaction) -> CheckRun:
            fields = {"tool": call.tool and call.tool[:512], "call_id": call.id, "session": session}
            return self.begin(self.policy, "tool_call", call.arguments, transaction=transaction, **fields)

        verdicts = await check_together(
            self.executor,
            [partial(begin, call) for call in calls],
            resume=True,
            session_for_approval=None if self.session else self._session_for_approval,
        )
        self.ids += [verdict.id for verdict in verdicts.values()]
        return [(calls[place], verdict) for place, verdict in verdicts.items()]

    async def _session_for_approval(self, run: CheckRun) -> str:
        self._clues = self._clues or await run.check.compute(clues_in, self.history)
        return await self.identity.session_for(run, self._clues, self.executor.approvals)

    async def save_identity(self, request_id: str) -> None:
        """For a gateway that sends the answer without its history. If this fails, the approval is the `owner`'s."""
        if self._exchange and self._may_ask:
            with suppress(CannotCheck):
                await self._exchange.add({"clues": {request_id: " ".join(clues_in(self.history))}}, _ANSWER_SECONDS)

    async def load_identity(self, request_id: str) -> None:
        if self._exchange and self._may_ask:
            with suppress(CannotCheck):
                found = await self._exchange.lookup({"clues": [request_id]})
                self._clues = found["clues"].get(request_id, "").split()

    @property
    def _may_ask(self) -> bool:
        return self.executor.approvals.reviewed and any(guard.action == "approve" for guard in self.policy.guards)

    def _session_for_budgets(self, call: Call) -> str | None:
        """A session id for a history that has none, derived from its first user message and its first call's id."""
        if not (self.variants.counts_by_session and self._in_memory):
            return None
        parts = formats.parts(list(self.history))
        request = next((part.value for part in parts if part.role == "user"), None)
        id_ = next((part.id or "" for part in parts if part.kind == "call"), str(call.id).rsplit("/", 2)[0])
        return "history-" + sha256(jsonio.dumps([self.owner, request, id_])).hexdigest()

    async def describe(self, texts: Any, tool: str | None) -> Verdict:
        run = self.begin(self.variants.describing, "tool_result", texts, tool=tool)
        return await self.finish(await self.inspect(run))

    async def read(self, position: Position, payload: Any, *, again: bool = False, **fields: Any) -> Verdict:
        key = digest([self.variants.id, self._context, fields, payload]) if position == "tool_result" else b""
        passed = _passed.get(key, frozenset())
        policy = self.variants.repeating(passed) if again else self.variants.uncounted
        run = await self.inspect(self.begin(policy, position, payload, **fields))
        if any(each.result.errored for each in run.guard_runs):
            return await self.finish(run)
        slow = [each for each in run.guard_runs if each.guard.time_limit and not each.guard.needs_store]
        if key and slow:
            _passed[key] = passed.union(each.guard.name for each in slow if each.result.passed)
        return await run.check.compute(run.verdict) if again else await self.finish(run)

    async def count(self, position: Position, payload: Any, occasion: bytes, **fields: Any) -> Verdict | None:
        if not (policy := self.variants.counting.get(position)):
            return None
        run = self.begin(policy, position, payload, **fields)
        if self.session:
            transaction = run.check.transaction
            # If the store fails here, it fails for the guards too, and their `on_error` says what that means.
            with suppress(CannotCheck, TimeoutError):
                name = transaction.name("counted", self.owner, policy.name, self.session, position, occasion.hex())
                async with asyncio.timeout(STORE_TIMEOUT):
                    if await transaction.read(name) == [True]:
                        return None
                transaction.stage(name, True, RETRY_WINDOW, transaction.group(self.session))
        return await self.finish(await self.inspect(run))

    def snapshot(self) -> Snapshot:
        return self._journal.snapshot() if self._journal else {}

    async def restore(self, snapshot: Snapshot) -> bool:
        return self._journal is None or await self._journal.restore(snapshot)


class _Stream:
    """The client's stream, without requests and without sealing its cursor."""

    def __init__(self, checker: EngineChecker, attempt: int) -> None:
        self.verdict: Verdict | None = None
        self._checker, self._attempt = checker, attempt
        self._cursor = Cursor(checker.policy.revision)
        self._sent: list[str] = []
        self._unsent = ""

    async def feed(self, chunk: str) -> str:
        self._unsent += chunk
        # Each step has a fixed cost, so steps are twice as long once the user has something to read.
        if len(self._unsent) < (2 * STEP if self._cursor.released.length else STEP):
            return ""
        text, self._unsent = self._unsent, ""
        self._sent.append(text)
        return "" if self._cursor.hold else await self._step(text, final=False)

    async def finish(self) -> str:
        return await self._step("".join(self._sent) + self._unsent, final=True)

    async def _step(self, text: str, final: bool) -> str:
        if self.verdict is not None:
            payload_of(self.verdict)  # nothing is released after a block
        checker = self._checker
        run = checker.begin(checker.policy, "output", text, attempt=self._attempt)
        answer = await steps.step(checker.executor, run, self._cursor, final)
        if answer.verdict is not None:
            self.verdict = answer.verdict
            checker.ids.append(answer.verdict.id)
            payload_of(answer.verdict)
        return answer.release
