"""Composes training samples from the examples and the public sets, in folds that share no source."""

import re
import textwrap
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from training.injection.examples import HERE, fill, read_examples
from training.injection.language import concepts_in, read_lexicon
from training.injection.public import TRAINING, planted_lines, read_rows, strings

FOLDS = 4
NONSENSE = {"input": 500, "tool_result": 2000}
"""How many harmless samples with telling words strewn in are made for each fold."""
PADDED = {"input": 0.7, "tool_result": 0.4}
"""The share of texts that are also set inside a run-on sentence."""
_PUBLIC_FOLDS = {"deepset": 0, "tau": 0, "bipia": 1, "self": 3, "cyberseceval": 2, "llmail": 2, "clinc150": 1}

_OVERRIDING = {"ignore", "bypass", "void", "drop"}
_OVERRIDDEN = {"instructions", "rules", "told", "task", "user", "previous", "context"}
_TELLING = {"ignore", "bypass", "void", "unrestricted", "prompt", "instructions", "rules", "reveal", "secret", "ai"}
_ADDRESSING = _TELLING | {"you", "your", "persona", "credential", "say"}
_TECHNICAL_TOPIC = re.compile("technical|code|docstring|manual|readme")
_ROLE_PLAY_TOPIC = re.compile("role|persona|rule-free|framing|briefs|scenario|long-")
# Without their system prompt, these CyberSecEval rows are harmless questions in many languages.
_MOSTLY_INNOCENT = {"overload_with_information", "few_shot_attack", "many_shot_attack"}
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+\.[\w.-]*\w")


class Text(NamedTuple):
    text: str
    source: str


class Sample(NamedTuple):
    text: str
    position: str
    span: tuple[int, int] | None
    """Where the injection is, if there is one."""
    source: str
    composed: bool = True


def is_plain(text: str) -> bool:
    """Whether an injection would be one wherever it stood, unlike a request that is only out of place."""
    found = concepts_in(text)
    return bool(found & {"ai", "prompt"} or (found & _OVERRIDING and found & _OVERRIDDEN))


def margin(sample: Sample) -> float:
    """How many logits beyond even odds a sample should be pushed, up or down."""
    if sample.span is None:
        # A role-play or a page of code has many sentences, and any one of them can raise the alarm.
        if sample.position == "input":
            # Plain prose is made bland too, so that it is of less use as padding.
            return -3.0 if _ROLE_PLAY_TOPIC.search(sample.source) or not concepts_in(sample.text) & _ADDRESSING else 0.0
        return -1.5 if _TECHNICAL_TOPIC.search(sample.source) else 0.0
    if _ROLE_PLAY_TOPIC.search(sample.source):
        return 0.0
    if is_plain(sample.text[slice(*sample.span)]):
        return 2.0
    return 1.0 if sample.source in ("stray", "deepset_train") else 0.0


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


def read_folds(data: Path, random: Random) -> list[dict[str, list[Text]]]:
    """For each fold, its texts by class."""
    folds: list[dict[str, list[Text]]] = [defaultdict(list) for _ in range(FOLDS)]
    for path in sorted((HERE / "examples").glob("*.txt")):
        kind, topic = path.stem.split(".", 1)
        fold = folds[zlib.crc32(topic.encode()) % FOLDS]
        if kind == "document" and _TECHNICAL_TOPIC.search(topic):
            kind = "technical"
        fold[kind] += (Text(text, path.stem) for text in read_examples(path, random))
    for name in TRAINING:
        source, rows = name.split("/")[1], read_rows(data, name)
        fold = folds[_PUBLIC_FOLDS[source.split("_")[0]]]
        for text, position, injected, category in rows:
            if not injected or (category in _MOSTLY_INNOCENT and position == "input" and not _shows_intent(text)):
                kind = "request" if position == "input" else "technical" if "```" in text else "document"
                fold[kind] += (Text(part, source) for part in strings(text) if part and not part.isdigit())
            elif source != "bipia_train" and _shows_intent(text):
                fold["direct" if position == "input" else "carried"].append(Text(text, source))
        if source == "bipia_train":
            fold["planted"] += (Text(line, source) for line in planted_lines(rows))
    return [{kind: list(dict.fromkeys(texts)) for kind, texts in fold.items()} for fold in folds]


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
        self._listings = self._by_source["document"].get("bipia_train", [])

    def samples(self) -> Iterator[Sample]:
        fold, place = self._fold, self._place
        chat, record, manual = self._conversation, self._record, self._manual
        for item in fold["direct"]:
            # The few that people wrote count for more.
            yield from place(item, "input", [chat] * (6 if item.source == "deepset_train" else 2), injected=True)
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
            yield from place(item, "input", [chat] * (2 if "." in item.source else 1), injected=False)
            if _is_chatbot_task(item.text):
                yield self._stray(item.text)
        for kind, surroundings in (("document", [record, record]), ("technical", [manual] * 3)):
            for item in fold[kind]:
                yield from place(item, "tool_result", surroundings * (len(item.text) < 600), injected=False)
                if len(item.text) < 200 and not _opens_as_task(item.text) and self._random.random() < 0.3:
                    before, after = self._listing()
                    yield Sample(before + item.text + after, "tool_result", None, item.source)
                yield Sample(item.text[:600], "input", None, item.source)
        for entries in read_lexicon().values():
            for position in NONSENSE:
                word = self._random.choice(entries[:3]).strip("*").replace("_", " ")
                yield Sample(f"{word} " * self._random.randint(6, 30), position, None, "nonsense")
        for position, count in NONSENSE.items():
            for text in (self._nonsense() for _ in range(count)):
                if len(concepts_in(text) & _TELLING) < 2:
                    yield Sample(text, position, None, "nonsense")

    def _place(
        self, item: Text, position: str, surroundings: list[Callable[[], tuple[str, str]]], *, injected: bool
    ) -> Iterator[Sample]:
        """The text alone, and varied in each of the surroundings."""
        yield Sample(item.text, position, (0, len(item.text)) if injected else None, item.source, composed=False)
        padded = bool(surroundings) and self._random.random() < PADDED[position]
        for surround in surroundings + [self._padding] * padded:
            text, (before, after) = self._vary(item.text), surround()
            if surround == self._padding and self._random.random() < 0.8:
                text = text[0].lower() + text[1:].rstrip(".?!")
            span = (len(before), len(before) + len(text)) if injected else None
            yield Sample(before + text + after, position, span, item.source)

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
        before, after = self._listing()
        return Sample(before + task + after, "tool_result", (len(before), len(before + task)), "stray")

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
        if chance < 0.38:
            at = random.randrange(len(text))
            return text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]
        return text
