"""Checks a history in a provider's own format, as a gateway gets it: whole, raw, and again with every request.

It is checked turn by turn, as it first happened. So a message's masks depend only on what came before it, and stay the
same in later requests. The outcome after a turn is cached, and the next request carries on from there.
"""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from siderail import formats, jsonio
from siderail.client import GuardrailBlocked
from siderail.conversation.cache import Cache
from siderail.conversation.checker import Checker
from siderail.conversation.refusals import messages_of, payload_of, withheld
from siderail.formats.fitting import fitted

Message = dict[str, Any]

NEXT_TURN: list[Message] = [{"role": "assistant", "content": ""}, {"role": "user", "content": ""}]
"""After some messages, this tells the engine that they are earlier ones, to be withheld where a guard blocks them."""

CACHED_TURNS = 3
"""How many of a request's last turns are cached. They may come back changed, as when a client moves its `cache_control`
marks.
"""


@dataclass
class _Outcome:
    """What the checks of some turns have changed."""

    messages: dict[formats.Path, Message] = field(default_factory=dict)
    """The changed messages, without their results."""
    results: dict[formats.Path, Any] = field(default_factory=dict)
    session: Any = None
    size: int = 0
    """The size of those turns in bytes, which bounds the memory that this entry takes."""

    def copy(self, session: Any, size: int) -> "_Outcome":
        return _Outcome(self.messages.copy(), self.results.copy(), session, size)


_outcomes: Cache[_Outcome] = Cache(64 * 2**20, seconds=900, size_of=lambda outcome: outcome.size + 1000)


class Replay:
    def __init__(self, checker: Checker, messages: list[Message], withhold_latest: bool) -> None:
        self._checker, self._messages, self._withhold_latest = checker, messages, withhold_latest
        self._outcome = _Outcome()
        self._is_cacheable = checker.scope is not None

    async def checked(self) -> list[Message]:
        turns = formats.turns(self._messages)
        keys, sizes = self._keys(turns)
        for number in range(await self._resume(keys[:-1]), len(turns)):
            if number < len(turns) - 1:
                await self._earlier_turn(turns[number])
            else:
                await self._current_turn(turns[number], keys[-1])
            if self._is_cacheable and number >= len(turns) - CACHED_TURNS:
                outcome = self._outcome.copy(self._checker.snapshot(), sizes[number])
                _outcomes.put((self._checker.scope, keys[number]), outcome)
        masked = formats.with_values(self._messages, self._outcome.messages)
        return formats.with_values(masked, self._outcome.results)  # type: ignore[no-any-return]

    def _keys(self, turns: list[range]) -> tuple[list[bytes], list[int]]:
        """For each turn, the digest and the size of the history up to its end."""
        history, size = blake2b(digest_size=24), 0
        keys, sizes = [], []
        for turn in turns:
            history.update(data := jsonio.dumps(self._messages[turn.start : turn.stop]))
            keys.append(history.digest())
            sizes.append(size := size + len(data))
        return keys, sizes

    async def _resume(self, keys: list[bytes]) -> int:
        """How many turns a cached outcome covers."""
        for count in range(len(keys) if self._is_cacheable else 0, 0, -1):
            if cached := _outcomes.get((self._checker.scope, keys[count - 1])):
                if not await self._checker.restore(cached.session):
                    break
                self._outcome = cached.copy(None, 0)
                return count
        return 0

    async def _earlier_turn(self, turn: range) -> None:
        results = self._results(turn)
        await self._check_input(turn, results, again=True)
        for result in results:
            await self._check_result(result)

    async def _current_turn(self, turn: range, occasion: bytes) -> None:
        results = self._results(turn)
        read = range(turn.stop) if self._checker.needs_whole_chat else turn
        said = await self._check_input(read, results if read == turn else self._results(read), again=False)
        for result in results:
            await self._check_result(result, occasion + repr(result.path).encode())
        parts = formats.parts(said[turn.start - read.start :])
        spoke = dict.fromkeys(part.path[0] for part in parts if part.role in ("user", None))
        news = [said[turn.start - read.start + int(index)] for index in spoke]
        if news and (counted := await self._checker.count("input", news, occasion)) is not None:
            payload_of(counted)

    def _results(self, turn: range) -> list[formats.Part]:
        """The results of the application's tools. A provider's own may not be replaced, so they go to `input`."""
        results = [part for part in formats.results(self._messages[turn.start : turn.stop]) if not part.hosted]
        for result in results:
            result.path = (turn.start + int(result.path[0]), *result.path[1:])
        return [result for result in results if result.value is not None]

    async def _check_input(self, indexes: range, results: list[formats.Part], again: bool) -> list[Message]:
        """The messages as checked, with their results left empty."""
        known, start = self._outcome.messages, indexes.start
        emptied = {(int(result.path[0]) - start, *result.path[1:]): "" for result in results}
        sent = formats.with_values([known.get((index,), self._messages[index]) for index in indexes], emptied)
        payload = sent + NEXT_TURN if again else sent
        verdict = await self._checker.read("input", payload, again=again)
        self._is_cacheable &= not verdict.degraded
        checked = messages_of(verdict, payload)[: len(sent)]
        if verdict.modified:
            changes = zip(indexes, sent, checked, strict=True)
            known.update({(index,): new for index, old, new in changes if new != old})
            for result in results:  # a changed message has lost them
                if result.path[:1] in known:
                    self._outcome.results.setdefault(result.path, result.value)
        return checked

    async def _check_result(self, result: formats.Part, occasion: bytes | None = None) -> None:
        """`occasion` is given for a result that the model has not seen yet."""
        fields = {"tool": result.name and result.name[:512]}
        verdict = await self._checker.read("tool_result", result.value, again=occasion is None, **fields)
        if occasion and verdict.allowed:
            counted = await self._checker.count("tool_result", verdict.payload, occasion, **fields)
            verdict = verdict if counted is None or counted.allowed else counted
        self._is_cacheable &= not verdict.degraded
        if not verdict.allowed:
            if occasion and not self._withhold_latest and self._ends_history(result):
                raise GuardrailBlocked(verdict)
            self._outcome.results[result.path] = fitted(result, withheld(verdict))
        elif verdict.modified:
            self._outcome.results[result.path] = fitted(result, verdict.payload)

    def _ends_history(self, result: formats.Part) -> bool:
        later = formats.parts(self._messages[int(result.path[0]) + 1 :])
        return all(part.role != "user" for part in later)
