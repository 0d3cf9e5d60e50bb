import re
from bisect import bisect_left
from collections.abc import Awaitable, Sequence
from functools import cached_property
from hashlib import blake2b
from threading import Lock
from typing import Any, ClassVar, NamedTuple, Self

from cachetools import LRUCache, cached
from pydantic import Field, model_validator

from siderail import formats
from siderail.contract import Position
from siderail.detectors import destinations
from siderail.detectors.span import Span
from siderail.digest import digest
from siderail.engine.check import NO_SESSION, Check
from siderail.engine.guard import Guard, globs
from siderail.engine.options import Duration, Some, Text
from siderail.engine.outcome import PASSED, Outcome
from siderail.engine.payload.selection import NodeSpan
from siderail.errors import CannotCheck
from siderail.guards.base.endpoint import Threshold
from siderail.guards.placeholders.spelling import PLACEHOLDER
from siderail.guards.placeholders.vault import masked_in_this_check
from siderail.guards.prompt_injection import excused_in
from siderail.guards.support.injection import BUILT_IN, Excused, passages, with_encoder
from siderail.state.session import MAX_ADDED, Session, too_many

REACH = 300
"""A destination this many characters from a doubtful passage counts as named by it."""

_NOT_TOOLS = ("input", "context")
_ADDRESS = re.compile(r"[^\s@/]+\.[^\s@.]+(?:/\S*)?|[a-z][a-z\d+.-]*:/.*", re.IGNORECASE | re.DOTALL)


class _Named(NamedTuple):
    """Hashes of the destinations in a text."""

    plainly: frozenset[str]
    doubtfully: frozenset[str] = frozenset()


class Origin(Guard):
    """Fails where a call's e-mail address, phone, account or host came from a source that may not supply one."""

    default_positions: ClassVar[tuple[Position, ...]] = ("tool_call",)
    ignores: ClassVar[tuple[str, ...]] = ("roles", "scope", "window")

    sources: Some[Text] | None = Field(default=None, alias="from")
    """What may supply a destination: `input`, `context`, or a glob of the tools whose results may."""
    doubtful: Threshold | None = None
    """A result's passage with this injection score supplies none. Without `from`, only such destinations fail."""
    keep: Duration = 30 * 86400
    """How long destinations are remembered after the session last named one."""

    @cached_property
    def _excused(self) -> Excused:
        return BUILT_IN

    def among(self, guards: Sequence[Guard]) -> Self:
        copy = self.changed()
        vars(copy)["_excused"] = excused_in(guards)
        return copy

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.sources is None and self.doubtful is None:
            raise ValueError("every destination would pass; give `from`, `doubtful` or both")
        return self

    @property
    def needs_store(self) -> bool:
        return True

    @property
    def idle_without_session(self) -> bool:
        return True

    @property
    def tracks_results(self) -> bool:
        return True

    @cached_property
    def time_limit(self) -> float | None:
        """Each round trip to the session has a deadline of its own."""
        return self.timeout

    @cached_property
    def _map(self) -> str:
        """Guards that trust the same sources share their notes. One that is changed starts afresh."""
        return "origin:" + _hash(repr((self.sources and sorted(self.sources), self.doubtful)))

    @cached_property
    def _tools_trusted(self) -> re.Pattern[str]:
        return globs([source for source in self.sources or ["*"] if source not in _NOT_TOOLS] or ["\0"])

    def _trusts(self, source: str) -> bool:
        return self.sources is None or source in self.sources

    def inspect(self, check: Check) -> Outcome | Awaitable[Outcome]:
        if check.session_data is None:
            if self.sources is None:
                return PASSED
            raise CannotCheck("bad_input", NO_SESSION)
        spans = self._in_call(check)
        return self._judge(check, check.session_data, spans) if spans else PASSED

    def _in_call(self, check: Check) -> list[NodeSpan]:
        selection = self.read(check)
        spans = selection.find(destinations.scan)
        if self.fields:  # a named field holds a destination, even one such as `intranet.lan`
            whole = ((node, text) for node, text in selection.texts.items() if _ADDRESS.fullmatch(text[:2000].strip()))
            spans += [
                NodeSpan(node, False, 0, len(text), host)
                for node, text in whole
                if not text.replace(".", "").isdigit() or text.count(".") == 3
                for host in destinations.hosts_of_argument(text)
            ]
        return spans

    async def _judge(self, check: Check, session: Session, spans: list[NodeSpan]) -> Outcome:
        keys = await check.compute(lambda: {span.kind: _key(session, _hash(span.kind)) for span in spans})
        wanted = [mark + key for key in keys.values() for mark in "+?"]
        noted = (await session.lookup({self._map: wanted}, self.timeout))[self._map]
        refused = {
            destination
            for destination, key in keys.items()
            if f"+{key}" not in noted and (self.sources is not None or f"?{key}" in noted)
        }
        if refused and check.context and self._trusts("context"):
            vouched = await check.compute(lambda: check.with_payload(check.context).read().find(destinations.scan))
            refused -= {span.kind for span in vouched}
        if not refused:
            return PASSED
        places = dict.fromkeys(span._replace(kind="destination") for span in spans if span.kind in refused)
        why = "only a suspicious passage of a tool's result" if self.sources is None else "no trusted source"
        reason = f"the call has a destination that {why} has named; ask the user whether they want this"
        return Outcome(False, reason, self.read(check).in_order(list(places)))

    def after(self, check: Check) -> Awaitable[Outcome] | None:
        """Notes what the model is about to read."""
        if check.session_data is None or check.position not in ("input", "tool_result"):
            return None
        return self._note(check, check.session_data)

    async def _note(self, check: Check, session: Session) -> Outcome:
        def entries() -> dict[str, str]:
            found = self._in_history(check) if check.is_chat else [self._in(check, check.position, check.request.tool)]
            plainly = {f"+{_key(session, one)}": "" for named in found for one in named.plainly}
            return plainly | {f"?{_key(session, one)}": "" for named in found for one in named.doubtfully}

        if notes := await with_encoder(check, entries):
            await session.add({self._map: notes}, self.keep, self.timeout)
        return PASSED

    def _in_history(self, check: Check) -> list[_Named]:
        masked = masked_in_this_check(check)
        parts = [
            part
            for part in formats.parts(check.payload)
            if type(part.value) is not str or (masked and "[" in part.value) or destinations.may_name_one(part.value)
        ]
        sources = ("tool_result" if part.kind == "result" else _SOURCES.get(part.role, "tool_result") for part in parts)
        return [self._in_part(check, source, part) for part, source in zip(parts, sources, strict=True) if source]

    # A history comes again on every step.
    @cached(LRUCache(20_000), lambda self, _, source, part: digest([self._map, source, part.name, part.value]), Lock())
    def _in_part(self, check: Check, source: str, part: formats.Part) -> _Named:
        return self._in(check.with_payload(part.value), source, part.name)

    def _in(self, check: Check, source: str, tool: str | None) -> _Named:
        from_tool = source == "tool_result"
        if not (self._tools_trusted.match(tool or "") if from_tool else self._trusts(source)):
            return _Named(frozenset())
        selection, masked = check.read(), masked_in_this_check(check)
        doubtful: set[str] = set()
        plain: set[str] = set()

        def scan(texts: Sequence[str]) -> dict[int, list[Span]]:
            found = destinations.scan(texts)
            for index, text in enumerate(texts if masked else ()):
                for match in PLACEHOLDER.finditer(text):
                    if value := masked.get(match[0]):
                        found.setdefault(index, []).append(Span(*match.span(), destinations.normal_form(value)))
            is_scored = found and from_tool and self.doubtful
            scored = passages(check, texts, "tool_result", self._excused) if is_scored else {}
            for index, spans in found.items():
                near = [passage for passage in scored.get(index, ()) if passage.score >= (self.doubtful or 0)]
                ends = [passage.end + REACH for passage in near]
                for start, end, destination in spans:
                    after = bisect_left(ends, start)
                    (doubtful if after < len(near) and near[after].start - REACH <= end else plain).add(destination)
            if len(plain) + len(doubtful) > MAX_ADDED:
                raise too_many("destinations")
            return {}

        selection.find(scan)
        return _Named(frozenset(map(_hash, plain)), frozenset(map(_hash, doubtful - plain)))


_SOURCES: dict[Any, str | None] = {"system": "context", "user": "input", "assistant": None}
"""By role. The model's own words supply nothing, and a message of no known role counts as a tool's."""


def _hash(destination: str) -> str:
    return blake2b(destination.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def _key(session: Session, hashed: str) -> str:
    return session.digest(hashed).hex()
