"""The client's side of a stream, with no I/O."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from siderail.client.core import CheckOptions, Core, GuardrailBlocked, Operation
from siderail.client.verdicts import Failure, read_verdict
from siderail.contract import Position, Verdict

Piece = TypeVar("Piece")

STEP = 24
"""Characters gathered for one step. A request for each token would cost more than it gains."""


class Stream:
    def __init__(self, core: Core, position: Position, options: CheckOptions) -> None:
        self._core = core
        self._position = position
        self._options = options
        self._chunks: list[str] = []
        self._unsent = ""
        self._released: list[str] = []
        self._cursor: str | None = None
        self._holding = False
        self.verdict: Verdict | None = None

    def feed(self, chunk: str) -> Operation[str]:
        if not isinstance(chunk, str):
            raise TypeError(f"a stream is made of str, not {type(chunk).__name__}; pass each chunk's text")
        self._chunks.append(chunk)
        if not self._holding:
            self._unsent += chunk
        if len(self._unsent) < STEP:
            return ""
        text, self._unsent = self._unsent, ""
        try:
            return (yield from self._post(text, final=False))
        except Failure as failure:
            if failure.callers_fault:
                raise GuardrailBlocked(self._core.degraded(failure, None, self._options)) from None
            self._holding = True  # the sidecar may be back by the final step, which needs none of these
            return ""

    def finish(self) -> Operation[str]:
        whole = "".join(self._chunks)
        try:
            return (yield from self._post(whole, final=True))
        except Failure as failure:
            verdict, shown = self._core.degraded(failure, whole, self._options), "".join(self._released)
        self.verdict = verdict
        if not verdict.allowed:
            raise GuardrailBlocked(verdict)
        if not whole.startswith(shown):
            cut_off = Failure("the sidecar went away after it had masked part of the stream", callers_fault=True)
            raise GuardrailBlocked(self._core.degraded(cut_off, None, self._options))
        return whole[len(shown) :]

    def _post(self, text: str, final: bool) -> Operation[str]:
        body: dict[str, Any] = {**self._core.body(text, self._options), "cursor": self._cursor, "final": final}
        answer = yield from self._core.post(self._position, "/stream", body)
        if final or answer.get("verdict"):
            self.verdict = verdict = read_verdict(answer.get("verdict"))
            if not verdict.allowed:
                raise GuardrailBlocked(verdict)
        release, cursor = answer.get("release"), answer.get("cursor")
        if not isinstance(release, str) or not (final or isinstance(cursor, str)):
            raise Failure("the answer is not a step of a stream")
        self._cursor, self._holding = cursor, bool(answer.get("hold"))
        self._released.append(release)
        return release


class OpenStream(Generic[Piece]):
    """A stream for text that is pushed, as by a callback. Either method may raise `GuardrailBlocked`."""

    def __init__(self, stream: Stream, run: Callable[[Operation[str]], Piece]) -> None:
        self._stream = stream
        self._run = run

    def feed(self, chunk: str) -> Piece:
        """The text that has become safe to show, which may be none."""
        return self._run(self._stream.feed(chunk))

    def finish(self) -> Piece:
        """The rest, once the text has ended."""
        return self._run(self._stream.finish())

    @property
    def verdict(self) -> Verdict | None:
        """Once the stream has ended."""
        return self._stream.verdict
