import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Annotated, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from siderail import jsonio
from siderail.detectors.scan.allow_list import AllowList
from siderail.detectors.span import Span, merge
from siderail.detectors.text.folding import fold
from siderail.engine.check import Check
from siderail.engine.guard import SERVICE_TIMEOUT
from siderail.engine.options import Some, Text
from siderail.engine.outcome import Outcome, found
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.errors import CannotCheck
from siderail.guards.base.endpoint import Endpoint, Url, WindowChars
from siderail.guards.base.scanning import ALLOWED_TEXT, Allowed, ScanningGuard, allow_list
from siderail.guards.support.windows import start
from siderail.services.presidio import Entity, LibraryAnalyzer, Query, RestAnalyzer
from siderail.services.windows import ask_each, overlap, windows

# No pattern matches across it, and the NER model reads it as the end of a sentence.
_SEPARATOR = "\n\n;\n\n"
_LONGEST_LABEL = 40
# Without a sentence around it, the NER model takes `order_id` for a person.
_MODEL_ENTITIES = frozenset({"person", "location", "organization", "nrp", "date_time"})
_FIELD_NAME = re.compile(r"[a-z_$@][\w-]*|[A-Z][A-Z0-9]*_[A-Z0-9_]*", re.ASCII)


class Presidio(Endpoint, ScanningGuard):
    """Fails on the personal data that Microsoft Presidio finds. A finding's kind is its entity in lower case."""

    finds_private_values: ClassVar[bool] = True
    default_timeout: ClassVar[float | None] = SERVICE_TIMEOUT
    exception_list = ALLOWED_TEXT

    url: Url | None = None
    """What precedes the analyzer's `/analyze`. Without it, the package `presidio-analyzer` runs in this process."""
    model: Text = "en_core_web_lg"
    """Without `url`: the spaCy model, by name or folder."""
    language: Annotated[str, Field(pattern=r"^[A-Za-z_-]+$")] = "en"
    """The language of the text, which the analyzer must have been set up for."""
    entities: Some[Annotated[Text, AfterValidator(str.upper)]] | None = None
    """Presidio's entities, such as `PERSON` and `EMAIL_ADDRESS`. By default all, dates and URLs too."""
    threshold: float = Field(default=0.35, ge=0, le=1)
    """The lowest score that counts. Presidio gives a phone number without a cue word 0.4."""
    allow: list[Allowed] = []
    """Exact values, and `{pattern: ...}` items, that are not findings."""
    window_chars: WindowChars = 20_000
    """A longer text is sent in overlapping windows of this many characters."""

    @property
    def score_threshold(self) -> float | None:
        return self.threshold

    @cached_property
    def _analyzer(self) -> RestAnalyzer | LibraryAnalyzer:
        query = Query(self.language, self.entities, self.threshold)
        if self.url is None:
            return LibraryAnalyzer(self.model, query)
        parts = urlsplit(self.url)
        root = parts._replace(path=parts.path.rstrip("/").removesuffix("/analyze"))
        listing = root._replace(query=f"{root.query}&language={self.language}".lstrip("&"))
        return RestAnalyzer(
            self.connect(root.geturl(), "/analyze"), self.connect(listing.geturl(), "/supportedentities"), query
        )

    @cached_property
    def _allowed(self) -> AllowList:
        return allow_list(self.allow)

    def prepare(self) -> None:
        _ = self._analyzer, self._allowed

    def stable_length(self, text: str) -> int | None:
        return None

    async def inspect(self, check: Check) -> Outcome:
        call = start(self.time_limit)
        joined = await check.compute(lambda: _JoinedText(self.read(check)))
        size, margin = self.window_chars, overlap(self.window_chars)
        parts = [(offset, window) for offset, window in windows(joined.text, size) if window.strip()]
        entities: list[Entity] = []

        async def analyze(part: tuple[int, str]) -> None:
            offset, window = part
            is_last = offset + len(window) == len(joined.text)
            reported = await self._analyzer.analyze(window, call)
            entities.extend(
                entity._replace(start=offset + entity.start, end=offset + entity.end)
                for entity in reported
                # An edge cuts words. What lies near one is left to the window that has it well inside.
                if (not offset or entity.end > margin // 2) and (is_last or entity.start < size - margin // 2)
                if entity.score >= self.threshold
            )

        if parts:
            await self._analyzer.confirm(call)
        try:
            await ask_each(analyze, parts)
        except CannotCheck as error:
            partial = await check.compute(joined.outcome, entities, self._allowed)
            if partial.passed:
                raise
            # No spans, so that it blocks: masking only the answered windows would let the others through.
            return Outcome(False, f"{partial.reason}, and the rest could not be checked: {error}")
        return await check.compute(joined.outcome, entities, self._allowed)


class _JoinedText:
    """A payload's distinct strings, folded, as one text: a request for each would take far longer."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        # Presidio trusts a number more after a word such as `phone`, and in a record that word is the key.
        names = selection.document.names
        self._labels = {
            node: name.replace("_", " ")
            for node in selection.texts
            if isinstance(name := names[node], str) and len(name) <= _LONGEST_LABEL
        }
        texts: list[str] = []

        def collect(distinct: Sequence[str]) -> dict[int, list[Span]]:
            texts.extend(distinct)
            return {}

        selection.find(collect, self._labels, in_batches=False)
        self._views = [fold(text) for text in texts]
        self._starts = list(accumulate((len(view.text) + len(_SEPARATOR) for view in self._views), initial=0))
        self.text: str = jsonio.plain(_SEPARATOR.join(view.text for view in self._views))

    def outcome(self, entities: list[Entity], allowed: AllowList) -> Outcome:
        excused = [entity for entity in entities if self.text[entity.start : entity.end] in allowed]
        by_text: dict[int, list[Span]] = defaultdict(list)
        scores = []
        # Presidio also reports the parts of a value, such as the host of an address. They are excused with it.
        covered = {place for entity in excused for place in range(entity.start, entity.end)}
        for entity in sorted(entities, key=lambda entity: (-entity.score, entity)):
            if covered.issuperset(range(entity.start, entity.end)):
                continue
            scores.append(entity.score)
            for index in range(
                bisect_right(self._starts, entity.start) - 1, bisect_right(self._starts, entity.end - 1)
            ):
                view, offset = self._views[index], self._starts[index]
                first, last = max(entity.start - offset, 0), min(entity.end - offset, len(view.text))
                if first < last:
                    by_text[index].append(Span(*view.source_span(first, last), entity.type.lower()))
        spans = self._selection.find(
            lambda _: {index: merge(some) for index, some in by_text.items()}, self._labels, in_batches=False
        )
        spans = [span for span in spans if not self._is_field_name(span)]
        return found(spans, scores[0] if spans else None)

    def _is_field_name(self, span: NodeSpan) -> bool:
        key = str(self._selection.document.names[span.node])
        return span.in_key and span.kind in _MODEL_ENTITIES and _FIELD_NAME.fullmatch(key) is not None
