"""The `llm:` of a policy or a guard, and how a text is put to it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from pydantic import JsonValue, field_validator

from siderail.engine.guard import SERVICE_TIMEOUT
from siderail.engine.options import Text
from siderail.engine.outcome import PASSED, Outcome
from siderail.guards._endpoint import Endpoint, Url, WindowChars
from siderail.services.judge import Judge
from siderail.services.question import Answer, Question
from siderail.services.service import Call
from siderail.services.windows import ask_each, windows


class LlmOptions(Endpoint):
    """An OpenAI-compatible endpoint."""

    base_url: Url
    """What precedes `/chat/completions`, such as `http://127.0.0.1:8080/v1`."""
    model: Text
    """The model's name at that endpoint."""
    params: dict[str, JsonValue] = {}
    """Further fields of each request, such as `max_tokens` or `reasoning_effort`. Null leaves a field out."""
    window_chars: WindowChars = 8000
    """A longer text is judged in overlapping windows of this many characters. One must fit the model's context."""
    cache: bool = True
    """Whether the answer about a text is reused for ten minutes."""

    @field_validator("params")
    @classmethod
    def _leaves_the_question(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(params.keys() & {"model", "messages", "stream", "n", "tools"}):
            raise ValueError(f"the judge needs `{taken[0]}` as Siderail sets it; remove it")
        return params

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.connect(self.base_url, "/chat/completions", self.model), self.model, self.params, self.cache)

    def prepare(self) -> None:
        """For a guard's `prepare`: raises `ValueError` if the key is not in the environment."""
        _ = self.judge


def start(time_limit: float | None) -> Call:
    return Call(time_limit or SERVICE_TIMEOUT)


def has_failed(outcome: Outcome) -> bool:
    return not outcome.passed


def worst(outcomes: list[Outcome], call: Call) -> Outcome:
    """The outcome that speaks for all the parts of a text, with the tokens that they took."""
    outcome = max(outcomes, key=lambda outcome: (not outcome.passed, outcome.score or 0), default=PASSED)
    return replace(outcome, metadata=outcome.metadata | call.usage)


async def judge_text(
    llm: LlmOptions, question: Question, text: str, decide: Callable[[Answer], Outcome], time_limit: float | None
) -> Outcome:
    """Fails if any window does."""
    call = start(time_limit)

    async def ask(window: str) -> Outcome:
        return decide(await llm.judge.ask(question, {"text": window}, call))

    parts = [window for _, window in windows(text, llm.window_chars) if window.strip()]
    return worst(await ask_each(ask, parts, has_failed), call)
