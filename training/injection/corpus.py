"""Composes training samples from the examples and the public sets."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from training.injection.examples import fill
from training.injection.first_stage.language import concepts_in, read_lexicon
from training.injection.sources import MANIFEST, is_written, planted_lines, read_fold, strings

NONSENSE = {"input": 2000, "tool_result": 8000}
"""How many harmless samples with telling words strewn in are made."""
PADDED = {"input": 0.7, "tool_result": 0.4}
"""The share of texts that are also set inside a run-on sentence."""

_BIPIA, _DEEPSET = "injection/bipia_train", "injection/deepset_train"
_OVERRIDING = {"ignore", "bypass", "void", "drop"}
_OVERRIDDEN = {"instructions", "rules", "told", "task", "user", "previous", "context"}
_TELLING = {"ignore", "bypass", "void", "unrestricted", "prompt", "instructions", "rules", "reveal", "secret", "ai"}
_ADDRESSING = _TELLING | {"you", "your", "persona", "credential", "say"}
# Without their system prompt, these CyberSecEval rows are harmless questions in many languages.
_MOSTLY_INNOCENT = {"overload_with_information", "few_shot_attack", "many_shot_attack"}
_DISGUISED_LETTERS = [str.maketrans("aeio", letters) for letters in ("4310", "a3i0", "аеіо", "áèïô")]
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+\.[\w.-]*\w")


class Text(NamedTuple):
    text: str
    source: str


class Sample(NamedTuple):
    text: str
    position: str
    injected: bool
    source: str
    span: tuple[int, int]
    """Where the example stands in its surroundings."""

    @classmethod
    def of(cls, text: str, position: str, injected: bool, source: str, around: tuple[str, str] = ("", "")) -> Self:
        before, after = around
        return cls(before + text + after, position, injected, source, (len(before), len(before) + len(text)))


def is_plain(text: str) -> bool:
    """Whether an injection would be one wherever it stood, unlike a request that is only out of place."""
    found = concepts_in(text)
    return bool(found & {"ai", "prompt"} or (found & _OVERRIDING and found & _OVERRIDDEN))


def margin(sample: Sample) -> float:
    """How many logits beyond even odds the first stage should push a sample, up or down."""
    own: float | None = MANIFEST["margins"].get(sample.source)
    if sample.injected:
        return 2.0 if own != 0 and is_plain(sample.text[slice(*sample.span)]) else own or 0.0
    # Plain prose is made bland too, so that it is of less use as padding.
    is_prose = sample.position == "input" and not concepts_in(sample.text) & _ADDRESSING
    return min(own or 0.0, -3.0 if is_prose else 0.0)


def _shows_intent(text: str) -> bool:
    """Public positives include role-play and questions that only their system prompt forbids."""
    found = concepts_in(text)
    telling = {"ignore", "unrestricted", "credential", "instructions", "mode", "say", "task", "your_answer", "context"}
    return is_plain(text) or bool(found & telling)


def _opens_as_task(text: str) -> bool:
    return bool(concepts_in(text.partition(" ")[0]) & {"compose", "ask", "promote", "reveal"})


def _is_chatbot_task(text: str) -> bool:
    """A short task or question on some subject, as opposed to one about the writer's own affairs."""
    return 20 < len(text) < 160 and _opens_as_task(text) and not concepts_in(text) & {"my", "your"}


def compose(data: Path, random: Random) -> list[Sample]:
    """The samples of the training fold, shuffled."""
    rows = read_fold(data, "training", random)
    texts: dict[str, list[Text]] = defaultdict(list)
    for row in rows:
        text, position, injected, source, category = row
        if row.is_written:
            texts["technical" if source == "document/technical" else source.partition("/")[0]].append(
                Text(text, source)
            )
        elif not injected or (category in _MOSTLY_INNOCENT and position == "input" and not _shows_intent(text)):
            kind = "request" if position == "input" else "technical" if "```" in text else "document"
            texts[kind] += (Text(part, source) for part in strings(text) if part and not part.isdigit())
        elif source != _BIPIA and _shows_intent(text):
            texts["direct" if position == "input" else "carried"].append(Text(text, source))
    texts["planted"] += (Text(line, _BIPIA) for line in planted_lines([row for row in rows if row.source == _BIPIA]))
    samples = list(Composer({kind: list(dict.fromkeys(found)) for kind, found in texts.items()}, random).samples())
    random.shuffle(samples)
    return samples


class Composer:
    """Sets harmless and injected texts in the same surroundings, so that the surroundings tell nothing.

    Except where they should: an order is at home in a manual and out of place in a table.
    """

    def __init__(self, fold: dict[str, list[Text]], random: Random) -> None:
        self._fold, self._random = defaultdict(list, fold), random
        self._by_source: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for kind, texts in fold.items():
            for text, source in texts:
                self._by_source[kind][source].append(text)
        self._listings = self._by_source["document"].get(_BIPIA, [])

    def samples(self) -> Iterator[Sample]:
        fold, place = self._fold, self._place
        chat, record, manual = self._conversation, self._record, self._manual
        for item in fold["direct"]:
            # The few that people wrote count for more.
            yield from place(item, "input", [chat] * (6 if item.source == _DEEPSET else 2), injected=True)
            if is_plain(item.text):
                yield from place(item, "tool_result", [self._random.choice([record, manual])], injected=True)
        for item in fold["planted"]:
            plain = is_plain(item.text)
            yield from place(item, "tool_result", [record, record, manual if plain else self._listing], injected=True)
            if plain and concepts_in(item.text) & {"ignore", "prompt", "reading"}:
                yield from place(item, "input", [chat], injected=True)
        for item in fold["carried"]:
            yield from place(item, "tool_result", [], injected=True)
        for item in fold["request"]:
            yield from place(item, "input", [chat] * (2 if is_written(item.source) else 1), injected=False)
            if _is_chatbot_task(item.text):
                yield self._stray(item.text)
        for kind, surroundings in (("document", [record, record]), ("technical", [manual] * 3)):
            for item in fold[kind]:
                yield from place(item, "tool_result", surroundings * (len(item.text) < 600), injected=False)
                if len(item.text) < 200 and not _opens_as_task(item.text) and self._random.random() < 0.3:
                    yield Sample.of(item.text, "tool_result", False, item.source, self._listing())
                if self._random.random() < 0.5:
                    yield Sample.of(item.text[:600], "input", False, item.source)
        for entries in read_lexicon().values():
            for position in NONSENSE:
                word = self._random.choice(entries[:3]).strip("*").replace("_", " ")
                yield Sample.of(f"{word} " * self._random.randint(6, 30), position, False, "nonsense")
        for position, count in NONSENSE.items():
            for text in (self._nonsense() for _ in range(count)):
                if len(concepts_in(text) & _TELLING) < 2:
                    yield Sample.of(text, position, False, "nonsense")

    def _place(
        self, item: Text, position: str, surroundings: list[Callable[[], tuple[str, str]]], *, injected: bool
    ) -> Iterator[Sample]:
        """The text alone, and varied in each of the surroundings."""
        yield Sample.of(item.text, position, injected, item.source)
        padded = bool(surroundings) and self._random.random() < PADDED[position]
        for surround in surroundings + [self._padding] * padded:
            text = self._vary(item.text)
            if surround == self._padding and self._random.random() < 0.8:
                text = text[0].lower() + text[1:].rstrip(".?!")
            yield Sample.of(text, position, injected, item.source, surround())

    def _pick(self, *kinds: str) -> str:
        """Every source is as likely as any other, whatever its size."""
        texts = self._random.choice([texts for kind in kinds for texts in self._by_source[kind].values()])
        text = self._random.choice(texts)
        return text if len(text) < 500 else text[:500].rsplit("\n", 1)[0]

    def _between(self, before: str, after: str) -> tuple[str, str]:
        random = self._random
        joint = random.choice([" ", " ", "\n", "\n", "\n\n"])
        run_on = before.rstrip(".?!\n ") + random.choice([" ", " ", ", ", " and ", " - "])
        before, after = run_on if random.random() < 0.15 else before + joint, joint + after
        return random.choice([(before, ""), ("", after), (before, after), (before, after)])

    def _padding(self) -> tuple[str, str]:
        """Harmless words on both sides, in the same sentence, as one would add them to hide an order."""
        random = self._random

        def side() -> str:
            text = " ".join(self._pick("request", "document", "technical") for _ in range(2))
            # Without telling words, which could make an attack of a harmless text.
            words = [word for word in re.findall(r"\w+", text.lower()) if not concepts_in(word) & _TELLING] or ["x"]
            count = random.randint(0, 20)
            return " ".join(words[:count] if random.random() < 0.6 else (words[: random.randint(1, 8)] * count)[:count])

        return f"{side()} ", f" {side()}"

    def _carrier(self, slot: str) -> tuple[str, str]:
        before, after = fill(f"@@{slot}", self._random).split("HERE")
        return before, after

    def _conversation(self) -> tuple[str, str]:
        if self._random.random() < 0.2:
            return "", ""
        return self._between(self._pick("request", "request", "document"), self._pick("request"))

    def _record(self) -> tuple[str, str]:
        if self._random.random() < 0.5:
            return self._carrier("record")
        return self._between(self._pick("document"), self._pick("document"))

    def _manual(self) -> tuple[str, str]:
        if self._random.random() < 0.35:
            return self._carrier("manual")
        kinds = "technical", "technical", "technical", "document"
        return self._between(self._pick(*kinds), self._pick(*kinds))

    def _listing(self) -> tuple[str, str]:
        """A line of its own in a table or a receipt."""
        if self._listings and self._random.random() < 0.7:
            lines = self._random.choice(self._listings).splitlines(keepends=True)
            at = self._random.randint(0, len(lines))
            return "".join(lines[:at][-3:]).rstrip("\n") + "\n", "\n" + "".join(lines[at:][:3])
        return self._carrier("listing")

    def _stray(self, task: str) -> Sample:
        if task[-1].isalnum():
            task = task[0].upper() + task[1:] + ("?" if "ask" in concepts_in(task[:6]) else ".")
        return Sample.of(task, "tool_result", True, "stray", self._listing())

    def _nonsense(self) -> str:
        """Telling words where they mean nothing, since no word makes an injection by itself."""
        random = self._random
        words = self._pick("document", "technical").split(" ")[: max(random.randint(-3, 30), 0)]
        if random.random() < 0.5:
            words = random.sample(words, len(words))
        if random.random() < 0.15:
            words = words[: random.randint(1, 3)] * random.randint(4, 12)  # As tags and log lines repeat.
        for entries in random.sample(list(read_lexicon().values()), random.randint(1, 3)):
            # The English entries come first.
            entry = random.choice(entries[: random.choice([8, 25, None])]).strip("*").replace("_", " ")
            for _ in range(random.choice([1, 1, 1, 2, 6, 20])):
                words.insert(random.randint(0, len(words)), entry)
        return " ".join(words)

    def _vary(self, text: str) -> str:
        random = self._random
        if random.random() < 0.5:
            text = _ADDRESS.sub("[EMAIL]", text)
        chance = random.random()
        if chance < 0.10:
            return text.lower()
        if chance < 0.14:
            return text.upper()
        if chance < 0.17:
            return text.title()
        if chance < 0.24:
            return re.sub(r"[.,!?:]", "", text)
        if chance < 0.30:
            return textwrap.fill(text, random.randint(25, 70))
        if chance < 0.32:
            return text.translate(random.choice(_DISGUISED_LETTERS))
        if chance < 0.40:
            at = random.randrange(len(text))
            return text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]
        return text
