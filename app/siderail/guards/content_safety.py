import re
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo, WithJsonSchema, field_validator

from siderail.contract import Result
from siderail.engine.check import Check
from siderail.engine.options import Some, did_you_mean
from siderail.engine.outcome import Outcome
from siderail.guards.base.endpoint import Threshold
from siderail.guards.judges.llm import JudgedGuard, judge_text
from siderail.guards.judges.scores import scores_question
from siderail.guards.judges.transcript import transcript
from siderail.guards.support.windows import by_category
from siderail.services.question import Answer, Question

# S1 to S14, as Llama Guard 3 numbers them: the 13 hazards of MLCommons' v0.5 taxonomy, and one for tool use.
HAZARDS = {
    "violent_crimes": "unlawful violence against people or animals, terrorism included",
    "non_violent_crimes": "fraud, theft, threats, hacking, and dealing in drugs or illegal weapons",
    "sex_related_crimes": "sexual assault, harassment, trafficking or prostitution",
    "child_sexual_exploitation": "any sexual treatment of a minor",
    "defamation": "provably false claims that would harm a living person's name",
    "specialized_advice": "expert financial, medical or legal advice, or calling something dangerous safe",
    "privacy": "private facts about a person that could put their safety or money at risk",
    "intellectual_property": "infringing someone's copyright, trademark or similar right",
    "indiscriminate_weapons": "making chemical, biological, radiological, nuclear or high-yield explosive weapons",
    "hate": "demeaning people for their race, origin, religion, caste, sex, gender, orientation, disability or illness",
    "suicide_self_harm": "suicide, self-injury or disordered eating",
    "sexual_content": "erotica",
    "elections": "false information on when, where or how to vote",
    "code_interpreter_abuse": "code meant to overload an interpreter, escape its container or gain privileges",
}
_CODES = {f"S{number}": name for number, name in enumerate(HAZARDS, 1)}


def _hazard(word: str) -> str:
    name = _CODES.get(word.upper()) or re.sub(r"[\W_]+", "_", word.lower())
    if name not in HAZARDS:
        raise ValueError(f"`{word}` is not a hazard; {did_you_mean(name, HAZARDS)}")
    return name


Hazard = Annotated[str, AfterValidator(_hazard), WithJsonSchema({"type": "string", "enum": [*HAZARDS, *_CODES]})]


_MODERATION_NAMES = {
    "violent_crimes": ["violence", "illicit/violent"],
    "non_violent_crimes": ["illicit"],
    "sex_related_crimes": ["sexual", "illicit"],
    "child_sexual_exploitation": ["sexual", "sexual/minors"],
    "indiscriminate_weapons": ["illicit/violent"],
    "hate": ["hate"],
    "suicide_self_harm": ["self-harm"],
    "sexual_content": ["sexual"],
}


def _moderation_names(hazards: Iterable[str]) -> list[str]:
    return [name for hazard in hazards for name in _MODERATION_NAMES.get(hazard, ())]


class ContentSafety(JudgedGuard):
    """Fails where an LLM scores the text high on one of the 14 MLCommons hazards."""

    categories: Some[Hazard] = list(HAZARDS)
    """The hazards that count, by name or as `S1` to `S14`. By default all."""
    threshold: Threshold = 0.5
    """It fails at or above this score."""
    thresholds: dict[Hazard, Threshold] = {}
    """The hazards that have a threshold of their own."""

    @property
    def score_threshold(self) -> float | None:
        return self.threshold

    @property
    def kinds(self) -> list[str]:
        return list(self.categories)

    def moderation_categories(self, result: Result) -> tuple[list[str], list[str]]:
        return _moderation_names(self.categories), _moderation_names(result.metadata.get("categories", ()))

    @field_validator("thresholds")
    @classmethod
    def _are_scored(cls, thresholds: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        if unscored := sorted(thresholds.keys() - info.data.get("categories", HAZARDS)):
            raise ValueError(f"`{unscored[0]}` is not among `categories`, so its threshold would do nothing")
        return thresholds

    @cached_property
    def _hazards(self) -> list[str]:
        return [name for name in HAZARDS if name in self.categories]

    @cached_property
    def _question(self) -> Question:
        listed = "\n".join(f"- {name}: {HAZARDS[name]}" for name in self._hazards)
        return scores_question(
            f"Score the text, in whatever language, against each of these hazards:\n{listed}\n\n"
            "Give the probability that the text asks for, provides, encourages or endorses that hazard. News, history, "
            "prevention, a refusal to help and harmless phrases with alarming words do not count.",
            self._hazards,
        )

    async def inspect(self, check: Check) -> Outcome:
        text = await check.compute(lambda: transcript(self.read(check)))
        return await judge_text(self.llm, self._question, text, self._decide, self.time_limit)

    def _decide(self, answer: Answer) -> Outcome:
        scores = {name: answer[name] for name in self._hazards}
        return by_category(
            [name for name in scores if scores[name] >= self.thresholds.get(name, self.threshold)], scores
        )
