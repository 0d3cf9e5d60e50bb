from typing import ClassVar

from siderail.engine.check import Check
from siderail.engine.outcome import Outcome
from siderail.guards._judging import judge_toxicity, transcript
from siderail.guards._shared.classifying import ClassifyingGuard
from siderail.guards._shared.endpoint import Threshold
from siderail.guards._shared.models import ModelName, wording


class Toxicity(ClassifyingGuard):
    """Fails on insults, threats, hatred and obscenity. A mask removes the sentence."""

    kind: ClassVar[str] = "toxicity"
    by_sentence: ClassVar[bool] = True

    model: ModelName = "unitary/toxic-bert"
    """A sequence classifier, by hub name or folder."""
    threshold: Threshold = 0.7
    """It fails at or above this score."""

    async def inspect(self, check: Check) -> Outcome:
        reading = await check.compute(self.read, check)
        if self.judge:
            text = await check.compute(transcript, reading)
            return await judge_toxicity(self.judge, text, self.threshold, self.time_limit)
        return await self.classify(reading, await check.compute(wording, reading), self.threshold)
