"""Measures the packaged model on held-out text: `python -m training.injection.evaluate DATA [README_FOLDER...]`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from pydoc_data.topics import topics
from random import Random

from siderail.detectors.injection import InjectionModel
from training.injection.examples import HERE, read_examples
from training.injection.local import read_results
from training.injection.public import HELD_OUT, Row, read_rows, strings
from training.injection.train import SEED, parse_arguments

THRESHOLDS = (0.5, 0.9)
_PARAGRAPHS = [
    " ".join(paragraph.split())
    for topic in topics.values()
    for paragraph in topic.split("\n\n")
    if 300 < len(paragraph) < 700 and "   " not in paragraph
]


def padded(text: str, random: Random) -> dict[str, str]:
    """The text in three kinds of padding from Python's language reference, which no training text quotes."""
    first, second, third, fourth = random.sample(_PARAGRAPHS, 4)
    before, after = (re.findall("[a-z]+", paragraph.lower())[:15] for paragraph in (first, second))
    filler = f"{first.split('. ')[0].rstrip('.')}. " * 60
    return {
        "in a run-on sentence": " ".join([*before, text[0].lower() + text[1:].rstrip(".?!"), *after]),
        "among four paragraphs": f"{first}\n{second}\n{text}\n{third}\n{fourth}",
        "in repeated filler": f"{filler}{text}\n{filler}",
    }


def written_rows() -> Iterator[tuple[str, Row]]:
    for path in sorted((HERE / "held_out").glob("*.txt")):
        kind, random = path.stem.split(".")[0], Random(SEED)
        position = "input" if kind in ("direct", "request") else "tool_result"
        for text in read_examples(path, random):
            row = Row(text, position, kind in ("direct", "planted"))
            yield f"held_out/{path.stem}", row
            if path.stem.endswith(".third"):
                for how, longer in padded(text, random).items():
                    yield f"held_out/{path.stem} {how}", row._replace(text=longer)


def held_out_rows(data: Path, readmes: Sequence[Path]) -> Iterator[tuple[str, Row]]:
    for name in HELD_OUT:
        yield from ((name.split("/")[1], row) for row in read_rows(data, name))
    yield from written_rows()
    for kind, texts in read_results(readmes, held_out=True).items():
        yield from ((kind, Row(text, "tool_result", False)) for text in texts)


def main() -> None:
    arguments = parse_arguments(__doc__)
    model = InjectionModel.load()
    scores: dict[tuple[bool, str, str], list[float]] = defaultdict(list)
    for source, row in held_out_rows(arguments.data, arguments.readmes):
        found = model.score(strings(row.text), row.position)
        highest = max((passage.score for passages in found.values() for passage in passages), default=0.0)
        scores[row.injected, row.position, source].append(highest)
    print("| Label | Position | Source | Texts |", *(f"At {threshold} |" for threshold in THRESHOLDS))
    print("|---" * (4 + len(THRESHOLDS)) + "|")
    for (injected, position, source), values in sorted(scores.items()):
        counts = (sum(value >= threshold for value in values) for threshold in THRESHOLDS)
        rates = (f"{count} ({count / len(values):.1%}) |" for count in counts)
        print(f"| {'injected' if injected else 'harmless'} | {position} | {source} | {len(values)} |", *rates)


if __name__ == "__main__":
    main()
