"""What an answer claims, and the sentences of the documents that bear on each claim."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from textwrap import wrap
from typing import NamedTuple

from siderail.detectors.folding import fold
from siderail.models.sentences import sentences

PLACEHOLDER = re.compile(r"\[(?!DOC|SOURCE|REF|CHUNK)[A-Z]{2,20}(?:_[A-Z]{2,20}){0,3}(?:_\d{1,9})?\]")
"""What a mask leaves. It is part of a claim, unlike the citations that it resembles."""
_LONGEST = 500
"""Characters. A longer sentence is read in parts, so that several fit into one premise."""
_TERM = re.compile(r"\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\W\d_]{2,}")
_FUNCTION_WORDS = """
    an the and or but if of to in on at by for with from as is are was were be been being has have had do does did
    will would can could may might should it its this that these those he she they we you his her their our your my
    me them him us who which what when where while also not no than then there so such into about after before over
    ll ve re
"""
_SKIPPED = frozenset(_FUNCTION_WORDS.split())
_COURTESIES = """
    hello hi hey dear good morning afternoon evening thanks thank welcome sorry apologise apologize unfortunately
    yes sure certainly absolutely course okay ok great nice question questions asking happy glad help helps helpful
    hope let know need needs anything else any more other further feel free ask please reach out assist assistance
    just day goodbye bye regards best here summary answer information details contact support team
    oh wow hmm ha well right true really very much how all again soon now get got see hear tell look looks sounds
    think understand must wonderful lovely amazing interesting fascinating awesome perfect excellent enjoy love luck
    idea choice news worries problem trouble frustrating inconvenience patience sorted afraid appreciate congratulations
"""
# Citations, links' targets, list markers and emphasis are no part of a claim.
_MARKUP = re.compile(
    r"(?<=\])\([^\s()]{1,500}\)"
    rf"| ?(?!{PLACEHOLDER.pattern})"
    r"[\[【](?:[^\s\[\]]{1,60}(?:, [^\s\[\]]{1,60}){0,9}|(?i:doc|source|ref|chunk)[^\]\n]{0,60})[\]】](?!\()"
    r"| ?\((?i:see|source)s?\b[^()\n]{0,80}\)|^[ \t]*(?:[-*•>]|\d{1,2}[.)])[ \t]+|[*`]+",
    re.MULTILINE,
)
_NO_CLAIM = re.compile(
    # A question, a heading, or a line that only announces what follows.
    r"(?is).*[?？]|#.*|\D*:|(?:sure\W+)?(?:here|below)\b.*:"
    # Advice to ask someone else, as long as it gives no number or address.
    r"|(?:if [^,]*, )?(?:please|(?:I|we)(?:['’]d| would)? (?:recommend|suggest)|you (?:may|might) want to"
    r"|it (?:may|might) be (?:worth|best)) (?:that )?(?:you |to )?"
    r"(?:ask|call|check|consult|contact|reach|speak|talk)[^\d@/]*"
)
_SOURCE = (
    r"(?:the|our|these|your|this)(?: \w+){0,2} "
    r"(?:documents?|documentation|sources?|context|passages?|articles?|text|policy|information)"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:according to|based on|as stated in) (?:the|our|these|your|this)(?: \w+){1,3}, "
    r"|(?:yes|no|sure|well|oh|basically|unfortunately|however|meanwhile|additionally|overall|in (?:summary|short)) ?, "
    r"|(?:it (?:seems|appears|looks like)|I (?:think|believe|know|do know)|keep in mind|please note)(?: that)? "
    rf"|{_SOURCE} (?:says?|states?|notes?|mentions?|reports?|explains?) that )+"
)
_IGNORANCE = re.compile(
    r"(?i)\bI(?:['’]m| am| was| do| did| could| can| have)? ?(?:n['’]t|['’]t|not|unable to) (?:able to )?"
    r"(?:know|find|see|have|sure|tell|say|answer|help|confirm|found"
    r"|(?:give|provide|offer)(?: \w+){0,2} (?:advice|answer|figure|information|details))\b"
    rf"|{_SOURCE}(?: provided)? do(?:es)?(?: not|n['’]t) (?:cover|contain|include|provide)"
    r"|\bdo(?:es)?(?: not|n['’]t) (?:say|mention|specify|state)\b|\bthere(?: is|['’]s) no (?:information|mention)\b"
)
_CLAUSE_END = re.compile(r", (?:and|so|although) |,? but |; ")


def terms(text: str) -> set[str]:
    """Numbers, and the stems of the words that carry meaning."""
    return {term if term[0].isdigit() else term[:5] for term in _TERM.findall(text.lower()) if term not in _SKIPPED}


_POLITE = terms(_COURTESIES)


def _parts(text: str) -> Iterator[str]:
    for start, end in sentences(text):
        yield from wrap(text[start:end], _LONGEST) if end - start > _LONGEST else [text[start:end]]


def claims(answer: str) -> list[str]:
    """Its sentences, without questions, headings, courtesies and admissions of not knowing."""
    found = []
    for sentence in _parts(_MARKUP.sub("", fold(answer).text)):
        if _IGNORANCE.search(sentence):
            sentence = ", ".join(clause for clause in _CLAUSE_END.split(sentence) if not _IGNORANCE.search(clause))
        sentence = _LEAD_IN.sub("", sentence)
        if terms(sentence) - _POLITE and not _NO_CLAIM.fullmatch(sentence):
            found.append(sentence)
    # Beside whole sentences, a lone word is a label or an id.
    return list(dict.fromkeys([claim for claim in found if " " in claim or not claim.isascii()] or found))


class Evidence(NamedTuple):
    places: list[int]
    """The sentences that bear on a claim, the best first."""
    novelty: float
    """The share of the claim's terms that no document has."""


class Sources:
    def __init__(self, documents: Iterable[str]) -> None:
        parts = (part for document in documents for part in _parts(fold(document).text))
        self.sentences = list(dict.fromkeys(parts))
        self._places: dict[str, list[int]] = {}
        for place, sentence in enumerate(self.sentences):
            for term in terms(sentence):
                self._places.setdefault(term, []).append(place)

    def evidence(self, claim: str, count: int) -> Evidence:
        """Each sentence is chosen for the rare terms that those before it leave uncovered."""
        wanted, total = terms(claim), len(self.sentences)
        weights = {term: math.log(1 + total / len(self._places[term])) for term in sorted(wanted & self._places.keys())}
        chosen: list[int] = []
        for _ in range(min(count, total)):
            gains: Counter[int] = Counter(dict.fromkeys(range(min(count, total)), 0))
            for term, weight in weights.items():
                gains.update(dict.fromkeys(self._places[term], weight))
            chosen.append(max((place for place in sorted(gains) if place not in chosen), key=gains.__getitem__))
            for term in terms(self.sentences[chosen[-1]]) & weights.keys():
                weights[term] *= 0.3
        return Evidence(chosen, (len(wanted) - len(weights)) / (len(wanted) + 1))
