"""One reply of the model at `output`, streamed or not, through as many attempts as the policy reasks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from siderail.client import GuardrailBlocked
from siderail.integrations._core import Run, fitting, flagged, unwritable


class Answer:
    """
    while True:
        with answer.attempt():
            return await answer.text(await model(messages + answer.feedback))
    """

    def __init__(self, run: Run) -> None:
        self.feedback: list[str] = []
        """To add to the request, as the user's. The refused drafts are neither sent back nor stored."""
        self.shown = ""
        self.rest = ""
        """What a stream has yet to show, once `text` has the whole."""
        self._run = run
        self._thoughts: dict[str, bool] = {}
        self.restart()

    def restart(self) -> None:
        self._stream: Any = None
        self._fed: list[str] = []
        self._start = len(self.shown)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except GuardrailBlocked as blocked:
            if blocked.verdict.decision != "reask" or self.shown:  # what was shown cannot be taken back
                raise
            self.feedback.append(f"Your answer was not delivered: {blocked.reason}. Write it again without that fault.")
            self.restart()

    async def feed(self, chunk: str) -> str:
        """The text that has become safe to show."""
        if not chunk:
            return ""
        if self._stream is None:
            self._stream = self._run.client.open_stream("output", **self._run.options(), attempt=self._number)
        self._fed.append(chunk)
        piece: str = await self._run.done(self._stream.feed(chunk))
        self.shown += piece
        return piece

    async def text(self, whole: str) -> str:
        """All the reply's text as the user may see it. Its parts are one text, as a value may lie across two."""
        shown = self.shown[self._start :]
        if self._stream is not None and "".join(self._fed) == whole:
            checked: str = shown + await self._run.done(self._stream.finish())
            self._verdict = self._stream.verdict
        else:
            checked = await self.data(whole) if whole else whole
        self.rest = checked[len(shown) :] if checked.startswith(shown) else ""
        return checked

    async def data(self, structured: Any) -> Any:
        self._verdict = await self._run.check("output", structured, attempt=self._number)
        return fitting(self._verdict, structured)

    def unwritable(self) -> GuardrailBlocked:
        """For when the last rewrite does not fit the output's type."""
        return GuardrailBlocked(unwritable(self._verdict))

    async def keeps(self, thought: str) -> bool:
        """Thinking may be signed, so it stays byte for byte or goes whole."""
        if thought not in self._thoughts:
            self._thoughts[thought] = not thought or not flagged(await self._run.check("output", thought))
        return self._thoughts[thought]

    @property
    def _number(self) -> int:
        return len(self.feedback) + 1
