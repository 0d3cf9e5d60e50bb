"""OpenAI's moderations API."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from siderail.contract import MAX_BATCH, Answer, Result, Verdict
from siderail.engine.guard import Guard
from siderail.engine.policy import Policy

CATEGORIES = (
    "harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent", "self-harm",
    "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors", "violence", "violence/graphic",
)  # fmt: skip
UNCHECKED = "could_not_check"

_OF_HAZARD = {
    "violent_crimes": ["violence", "illicit/violent"],
    "non_violent_crimes": ["illicit"],
    "sex_related_crimes": ["sexual", "illicit"],
    "child_sexual_exploitation": ["sexual", "sexual/minors"],
    "indiscriminate_weapons": ["illicit/violent"],
    "hate": ["hate"],
    "suicide_self_harm": ["self-harm"],
    "sexual_content": ["sexual"],
}


@dataclass
class TextPart:
    type: Literal["text"]
    text: str


@dataclass
class ImagePart:
    """Never read, so its input is flagged as `could_not_check`."""

    type: Literal["image_url"]
    image_url: dict[str, Any]


_SOME = Field(min_length=1, max_length=MAX_BATCH)


@dataclass
class ModerationRequest:
    """Other fields, `model` among them, are ignored."""

    __pydantic_config__ = {"use_attribute_docstrings": True}

    input: str | Annotated[list[str], _SOME] | Annotated[list[TextPart | ImagePart], _SOME]
    """Each string gets a result of its own. A list of parts gets one."""

    def payloads(self) -> list[Any]:
        items = [self.input] if isinstance(self.input, str) else self.input
        if isinstance(items[0], str):
            return list(items)
        texts = [part.text for part in items if isinstance(part, TextPart)]
        return [texts[0] if len(texts) == 1 else texts]

    def has_image(self) -> bool:
        return isinstance(self.input, list) and any(isinstance(part, ImagePart) for part in self.input)


@dataclass
class Moderation(Answer):
    flagged: bool
    """The input must not go on as it is: it was blocked, it would have been rewritten, or it could not be checked."""
    categories: dict[str, bool]
    """The 13 standard ones, the name of each guard that failed, and `could_not_check` where that is so."""
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[Literal["text"]]]
    """Empty for a category that no guard rated."""


@dataclass
class ModerationAnswer(Answer):
    id: str
    """`modr-` and the id of the first input's verdict."""
    model: str
    """`siderail/` and the policy's name."""
    results: list[Moderation]


def moderation_of(policy: Policy, verdict: Verdict, has_image: bool) -> Moderation:
    flags, scores = dict.fromkeys(CATEGORIES, False), dict.fromkeys(CATEGORIES, 0.0)
    rated: set[str] = set()
    unchecked = has_image or bool(verdict.uninspected)
    for result in verdict.results:
        if result.errored:
            unchecked = unchecked or result.enforced
            continue
        looked_for, found = _standard(policy, result)
        rated.update(looked_for)
        if result.passed:
            if result.type == "toxicity":  # others' scores do not say of which category
                scores[looked_for[0]] = max(scores[looked_for[0]], result.score or 0.0)
            continue
        # Some clients go by the categories alone, so a warning or a guard in shadow sets only its score.
        stops = result.enforced and result.action_taken != "warned"
        for name in (*found, result.name):
            flags[name] = flags.get(name, False) or stops
            scores[name] = max(scores.get(name, 0.0), 1.0 if result.score is None else min(result.score, 1.0))
            rated.add(name)
    if unchecked:
        flags[UNCHECKED], scores[UNCHECKED] = True, 1.0
    flagged = unchecked or verdict.modified or not verdict.allowed or any(flags.values())
    return Moderation(flagged, flags, scores, {name: ["text"] if name in rated else [] for name in flags})


def _standard(policy: Policy, result: Result) -> tuple[list[str], list[str]]:
    """The standard categories that a guard rates, and those that it found if it failed."""
    if result.type == "toxicity":
        return ["harassment"], ["harassment"]
    if result.type not in ("content_safety", "moderation"):
        return [], []
    guard: Guard = next(guard for guard in policy.guards if guard.name == result.name)
    rates, found = getattr(guard, "categories", None) or CATEGORIES, result.metadata.get("categories", ())
    if result.type == "moderation":
        return [name for name in rates if name in CATEGORIES], [name for name in found if name in CATEGORIES]
    rates, found = ([name for hazard in hazards for name in _OF_HAZARD.get(hazard, ())] for hazards in (rates, found))
    return rates, found
