"""What a test file may say."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from siderail.contract import ActionTaken, Decision, Position
from siderail.engine.options import Options, Some, Text
from siderail.evaluation.testing.values import Parts, ValueName

Names = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""Unlike `Some`, it may be empty."""

_PAYLOAD_KEYS = {"payload", "modified", "contains", "omits"}


class Expectation(Options):
    decision: Decision | None = None
    payload: Any = None
    modified: bool | None = None
    contains: Some[Text] | None = None
    omits: Some[Text] | None = None
    failed: Names | None = None
    kinds: Names | None = None
    guards: Annotated[dict[str, ActionTaken | Literal["skipped"]], Field(min_length=1)] | None = None
    reason: Text | None = None
    message: Text | None = None
    degraded: bool = False

    @property
    def stated(self) -> set[str]:
        """Null is a valid `payload`. For any other key it means that the key is not set."""
        return {key for key in self.model_fields_set if key == "payload" or getattr(self, key) is not None}

    @property
    def implied_decision(self) -> Decision | None:
        """A blocked verdict has no payload, which must not satisfy `omits` or `modified: false`."""
        return self.decision or ("allow" if self.stated & _PAYLOAD_KEYS else None)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.stated - {"degraded"} and not self.degraded:
            raise ValueError("expects nothing, so it could not fail; add `decision`, `payload` or `failed`")
        if self.decision not in (None, "allow") and (keys := self.stated & _PAYLOAD_KEYS):
            raise ValueError(f"only an allowed verdict has a payload; remove `{min(keys)}` or expect `allow`")
        return self


class Setting(Options):
    """What a file's cases, or a case's steps, can have in common."""

    position: Position = "input"
    tool: str | None = None
    context: dict[str, Any] | None = None
    session: str | None = "test"


class Step(Setting):
    """One check."""

    payload: Any
    expect: Expectation
    call_id: str | None = None
    attempt: int = Field(default=1, ge=1)
    approval: Literal["approved", "denied", "pending"] | None = None
    repeat: int = Field(default=1, ge=1, le=10_000)


class SingleCheckCase(Step):
    name: Text


class MultiStepCase(Setting):
    """Checks that run in order and share a store."""

    name: Text
    steps: list[Step] = Field(min_length=1)


class CaseFile(Options):
    values: dict[ValueName, Parts] = {}
    defaults: Setting = Setting()
    tests: list[Any] = Field(min_length=1)
