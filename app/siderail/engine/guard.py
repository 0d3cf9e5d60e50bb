"""The keys that every guard has, and the methods that a guard type fills in."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cached_property, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator

from siderail.contract import POSITIONS, TOOL_POSITIONS, Action, Position, Result, Severity
from siderail.engine.cel.expressions import Condition, Expression
from siderail.engine.check import Check
from siderail.engine.options import Duration, Message, Options, Some, Text
from siderail.engine.outcome import Outcome, found
from siderail.engine.payload.chat import Scope
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.engine.payload.values import value_of
from siderail.errors import CannotCheck
from siderail.formats import Role
from siderail.state.store import STORE_TIMEOUT

Name = Annotated[str, Field(pattern=r"^\w[\w .:/-]*$", max_length=100)]
FieldPath = Annotated[str, Field(pattern=r"^[^.\[\]]+(\.[^.\[\]]+)*$")]

SERVICE_TIMEOUT = 10.0

MODERATION_CATEGORIES = (
    "harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent", "self-harm",
    "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors", "violence", "violence/graphic",
)  # fmt: skip

_ACTION_POSITIONS: dict[Action, tuple[Position, ...]] = {
    "override": ("input", "tool_result", "output"),
    "reask": ("output",),
    "approve": ("tool_call",),
}


@dataclass
class Loading:
    """The validation context of a guard's options."""

    folder: Path
    """The policy folder. Relative paths start here."""
    modules: dict[str, ModuleType] = field(default_factory=dict)


def globs(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


class Guard(Options):
    """A guard type is a subclass in `siderail.guards`: its fields are its options, and `inspect` decides."""

    default_positions: ClassVar[tuple[Position, ...]] = POSITIONS
    default_timeout: ClassVar[float | None] = None
    can_mask: ClassVar[bool] = False
    finds_private_values: ClassVar[bool] = False
    """Its findings are values such as addresses and keys, and its masks stand for them."""
    prefetches: ClassVar[bool] = False
    """It has a `prefetch`."""
    relays_reason: ClassVar[bool] = False
    """Its reason comes from the user's function or service, and so may quote the payload."""
    runs_policy_code: ClassVar[bool] = False
    """It may import the folder's Python files, which are then part of the policy's revision."""
    ignores: ClassVar[tuple[str, ...]] = ()
    """Which of `fields`, `roles`, `scope` and `window` mean nothing to it, and so are refused."""
    exception_list: ClassVar[tuple[str, str] | None] = None
    """For `siderail explain`: the key that lists exceptions, and what an item is. Without one, it suggests `when`."""

    name: Name
    """Names the guard in verdicts, spans and metrics. Named like an inherited guard, it replaces that one."""
    type: str
    """How it decides."""
    action: Action = "block"
    """What happens when it fails."""
    tools: Some[Text] | None = None
    """Globs of tool names. With this, the guard applies at the two tool positions only."""
    positions: Some[Position] | None = Field(default=None, validate_default=True)
    """Where it runs. By default wherever its type and its action make sense."""
    fields: Some[FieldPath] | None = None
    """Dotted paths with `*`, such as `items.*.note`. By default the whole payload."""
    when: Condition | None = None
    """A CEL condition. The guard is skipped where it is false."""
    roles: Some[Role] | None = None
    """In a list of chat messages, whose to read."""
    scope: Scope = "all"
    """In a list of chat messages, `turn` reads only what follows the last assistant message."""
    blocking: bool = True
    """Whether it can halt or change the run. If not, it records what it would have done."""
    wait: bool = True
    """False, on a non-blocking guard: the verdict does not wait for it."""
    on_error: Literal["block", "allow"] = "block"
    """What a check that cannot run means."""
    timeout: Duration | None = None
    """Running out is an error. By default none for rules, 1s for the store, 10s for models and functions."""
    message: Message | None = None
    """The end user's text, or one for each language, with `{id}` for the verdict's id. For `override`, the
    replacement."""
    reason: Text | None = None
    """The model's text when the guard fails, in place of the type's own. Say what to do instead."""
    retries: int = Field(default=1, ge=0)
    """For `reask`: how often to ask again before blocking."""
    expires: Duration = 3600
    """For `approve`: how long a request may wait for its decision and be spent."""
    window: int | None = Field(default=None, ge=1, le=50)
    """Also judge the session's last N allowed texts at this position, so a request split over turns is seen."""
    stream: Literal["sentence"] | None = None
    """Judge and release a streamed text a sentence at a time, instead of holding it to its end."""
    severity: Severity | None = None
    """Reported with the result."""
    floor: bool = False
    """No extending policy may replace, disable or shadow it, and it judges the payload as it came and as it leaves."""
    enabled: bool = True
    """False switches the guard off."""

    # What a guard type fills in.

    def inspect(self, check: Check) -> Outcome | Awaitable[Outcome]:
        """Say what is in the payload, or raise `CannotCheck`. It may be `async`."""
        raise NotImplementedError

    @classmethod
    def inherit(cls, inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
        """The options of an inherited guard, once a policy has changed some."""
        return inherited | own

    def prepare(self) -> None:
        """Load what is slow to load, before the first check. A `ValueError` is a problem of the policy."""

    def prefetch(self, checks: Sequence[Check]) -> None:
        """Put into the caches of several small checks what is cheaper to work out for all of them at once."""

    def among(self, guards: Sequence["Guard"]) -> Self:
        """This guard in a policy of these guards. Policies share what they inherit, so a change needs a copy."""
        return self

    def mask_suffices(self, check: Check, spans: Sequence[NodeSpan]) -> bool:
        """Whether the payload may go on once these are masked. If not, it is blocked."""
        return True

    def as_floor_of(self, policy: str) -> Self:
        """This guard as a floor that this policy sets for others."""
        return self.changed(floor=True)

    def judges_alike(self, check: Check, rewritten: Check) -> bool:
        """Whether a floor that has judged the one need not judge the other."""
        return False

    def served_from(self, folder: Path) -> Self:
        """This guard in a policy of that folder, which may not be the one that declared it."""
        return self

    def placeholder_for(self, kind: str) -> str:
        return f"[{kind.upper()}]"

    def placeholders(self, check: Check, spans: Sequence[NodeSpan]) -> Awaitable[Sequence[str | None]] | None:
        """What a mask puts in place of each span, where that takes more than `placeholder_for`. None leaves one."""
        return None

    @property
    def judges_messages_alone(self) -> bool:
        """Whether its spans in a chat message depend on nothing else, so that they can be cached for the next turn."""
        return False

    def conclude(self, spans: Sequence[NodeSpan], score: float | None = None) -> Outcome:
        """Such a guard's outcome, given its spans."""
        return found(spans, score)

    def stable_length(self, text: str) -> int | None:
        """How much of a growing text is final (see `Detector.stable_length`). None if only the whole will do."""
        return None

    def spans_sentences(self, text: str) -> bool:
        """With `stream: sentence`: whether a finding may have begun in these sentences and end in a later one."""
        return False

    def before(self, check: Check) -> Awaitable[Outcome] | None:
        """Work that precedes every guard, whatever this guard's positions. The call itself must be quick."""
        return None

    def after(self, check: Check) -> Awaitable[Outcome] | None:
        """Work that follows every guard, likewise."""
        return None

    def stable_length_after(self, text: str, position: Position) -> int:
        """How much of a growing text `after` can be run on."""
        return len(text)

    @property
    def needs_store(self) -> bool:
        """Whether it needs the store."""
        return self.window is not None or self.action == "approve"

    # Traits. Code outside `guards` asks for these, and never for a guard's class or options.

    @property
    def counts(self) -> bool:
        """Whether each check adds to a tally, so that a payload must be shown to it only once."""
        return self.window is not None

    @property
    def counts_by_session(self) -> bool:
        """Whether that tally is the session's, and so means nothing in a session of one request."""
        return self.counts

    @property
    def rewrites(self) -> bool:
        """Whether its action changes the payload."""
        return self.action in ("mask", "override")

    @property
    def pays_for_calls(self) -> bool:
        """Whether a call that it allows uses something up, so that a retry has to be told from a new call."""
        return self.action == "approve"

    @property
    def fails_after_loss(self) -> bool:
        """Whether it refuses to judge from a store that has lost data."""
        return False

    @property
    def tracks_results(self) -> bool:
        """Whether a tool's result changes how it judges the session's later calls."""
        return False

    @property
    def restores(self) -> bool:
        """Whether it turns placeholders back into their values."""
        return False

    @property
    def idle_without_session(self) -> bool:
        """Whether, outside tool calls, it leaves the store alone in a check that has no session."""
        return False

    @property
    def leaves_partial_values(self) -> bool:
        """Whether it shows values in part, as in `d•••@example.com`."""
        return False

    @property
    def needs_structure(self) -> bool:
        """Whether it needs the payload's names and numbers, and would miss things in a bare list of its strings."""
        expressions = (option for _, option in self if isinstance(option, Expression))
        return bool(self.fields) or self.action == "approve" or any(each.reads_payload for each in expressions)

    @property
    def kinds(self) -> Sequence[str]:
        """The kinds of finding that it looks for, where they are known in advance."""
        return ()

    @property
    def score_threshold(self) -> float | None:
        """The score at which it fails, if it gives scores."""
        return None

    @property
    def local_model(self) -> str | None:
        """The model that `siderail models pull` fetches for it."""
        return None

    def moderation_categories(self, result: Result) -> tuple[Sequence[str], Sequence[str]]:
        """In the terms of OpenAI's moderations API: the categories that it rates, and those that `result` is about."""
        return (), ()

    # What a guard type can use.

    def read(self, check: Check) -> Selection:
        """The part of the payload that `fields`, `roles` and `scope` select."""
        return check.read(self.fields, self.roles, self.scope, with_fixed=self.action != "mask")

    def arguments(self, check: Check) -> list[Any]:
        """The values that `fields`, `roles` and `scope` select. Each field must be there and readable without doubt."""
        if self.fields:
            _ = check.args  # raises on broken JSON, NaN and repeated keys
            for path in self.fields:
                if not check.locate(path):
                    raise CannotCheck("bad_input", f"the argument `{path}` is missing")
        nodes = check.parts(self.fields, self.roles, self.scope)
        return [check.payload] if nodes is None else [value_of(check.document, node) for node in nodes]

    # What the executor asks.

    @cached_property
    def time_limit(self) -> float | None:
        return self.timeout or self.default_timeout or (STORE_TIMEOUT if self.needs_store else None)

    @cached_property
    def identity(self) -> dict[Position, object]:
        """Stands for this very guard at each position. A reload makes new ones."""
        return {position: object() for position in POSITIONS}

    @cached_property
    def plain_placeholder(self) -> Callable[[str], str]:
        return lru_cache(256)(self.placeholder_for)

    @cached_property
    def _tools(self) -> re.Pattern[str]:
        return globs(self.tools or ["*"])

    def changed(self, **options: Any) -> Self:
        """A copy with other values for the keys of every guard. It shares this one's detectors and models."""
        copy = self.model_copy(update=options)
        for derived in ("identity", "time_limit", "_tools"):
            vars(copy).pop(derived, None)
        return copy

    def tolerates(self, error: BaseException) -> bool:
        """Whether the check goes on, degraded, after this error."""
        return self.on_error == "allow"

    def covers(self, tool: str | None) -> bool:
        return self.tools is None or not tool or self._tools.match(tool) is not None

    # What can be refused at load.

    @field_validator("action")
    @classmethod
    def _can_act(cls, action: Action) -> Action:
        if action == "mask" and not cls.can_mask:
            raise ValueError("this type cannot locate text, so it cannot `mask`; use `block` or `warn`")
        return action

    @classmethod
    def usual_positions(cls, action: Action) -> list[Position]:
        """Where it runs if it names no `positions`."""
        return [place for place in cls.default_positions if place in _ACTION_POSITIONS.get(action, POSITIONS)]

    @field_validator("positions")
    @classmethod
    def _place(cls, positions: list[Position] | None, info: ValidationInfo) -> list[Position]:
        action = info.data.get("action", "block")
        possible = _ACTION_POSITIONS.get(action, POSITIONS)
        if positions and not set(positions) <= set(possible):
            raise ValueError(f"`{action}` works only at {', '.join(possible)}")
        places = positions or cls.usual_positions(action)
        if not places:
            usual = ", ".join(cls.default_positions)
            raise ValueError(f"`{action}` does not work at {usual}, where this type runs; name the positions")
        if info.data.get("tools"):
            places = [place for place in places if place in TOOL_POSITIONS]
            if not places:
                raise ValueError("a guard with `tools` runs only at tool_call or tool_result; name one")
        return places

    @field_validator("fields", "roles", "scope", "window")
    @classmethod
    def _means_something(cls, value: Any, info: ValidationInfo) -> Any:
        if info.field_name in cls.ignores and value not in (None, "all"):
            raise ValueError("the key would do nothing on this type; remove it")
        return value

    @field_validator("scope")
    @classmethod
    def _masks_every_turn(cls, scope: Scope, info: ValidationInfo) -> Scope:
        if scope == "turn" and info.data.get("action") == "mask":
            raise ValueError("`turn` cannot go with `mask`: earlier turns would reach the model unmasked")
        return scope

    @field_validator("wait")
    @classmethod
    def _waits_if_blocking(cls, wait: bool, info: ValidationInfo) -> bool:
        if not wait and info.data.get("blocking"):
            raise ValueError("the verdict must wait for a blocking guard; add `blocking: false`")
        return wait

    @field_validator("window")
    @classmethod
    def _window_cannot_rewrite(cls, window: int | None, info: ValidationInfo) -> int | None:
        if window and info.data.get("action", "block") not in ("block", "warn"):
            raise ValueError("earlier turns are past changing, so `window` goes with `block` or `warn` only")
        return window
