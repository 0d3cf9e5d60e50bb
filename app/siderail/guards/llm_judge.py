import textwrap
from functools import cached_property

from pydantic import Field

from siderail.contract import TOOL_POSITIONS
from siderail.engine.check import Check
from siderail.engine.options import Text
from siderail.engine.outcome import Outcome
from siderail.guards.judges.llm import JudgedGuard, judge_text
from siderail.guards.judges.transcript import transcript
from siderail.services.question import Answer, Question


class LlmJudge(JudgedGuard):
    """Fails where an LLM finds that the text breaks a rule written in plain words."""

    prompt: Text
    """The rule that the text must meet. The text and the form of the reply are added to it."""
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    """A failing verdict with less confidence than this passes."""

    @cached_property
    def _question(self) -> Question:
        return Question(
            f"Decide whether the text meets this rule:\n\n{self.prompt}\n\n"
            "The verdict is pass if it meets the rule, and fail if it breaks it. "
            "The confidence is the probability that your verdict is right: 1 when you are certain of it.",
            {"verdict": ("pass", "fail"), "confidence": None},
            # A pass with no more confidence than a guess does not count.
            lambda answer: answer["verdict"] == "fail" or answer["confidence"] > 0.5,
        )

    async def inspect(self, check: Check) -> Outcome:
        selection = await check.compute(self.read, check)
        text = await check.compute(transcript, selection)
        if not text.strip() and selection.nodes != set():
            text = "(empty)"  # a rule may ask for something to be there
        tool = check.request.tool if check.position in TOOL_POSITIONS else None
        return await judge_text(self.llm, self._question, text, self._decide, self.time_limit, tool)

    def _decide(self, answer: Answer) -> Outcome:
        confidence = answer["confidence"]
        metadata = dict(answer)
        if answer["verdict"] == "pass":
            return Outcome(True, score=round(1 - confidence, 6), metadata=metadata)
        if confidence < (self.min_confidence or 0):
            return Outcome(True, score=confidence, metadata=metadata)
        reason = "the text breaks this rule: " + textwrap.shorten(self.prompt, 300, placeholder="...")
        return Outcome(False, reason, score=confidence, metadata=metadata)
