"""One payload at one position, as a guard sees it."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, TypeVar

from siderail import jsonio
from siderail.contract import CheckRequest, Position
from siderail.engine.deadline import paused
from siderail.engine.offload import LARGE, off_loop
from siderail.engine.outcome import NOTHING, Outcome
from siderail.engine.payload import chat
from siderail.engine.payload.document import ROOT, Document
from siderail.engine.payload.selection import Selection
from siderail.errors import CannotCheck
from siderail.formats import Role
from siderail.state.session import Session
from siderail.state.state import Transaction

T = TypeVar("T")
Found = TypeVar("Found", bound=Outcome | None)

NO_SESSION = "the guard needs a `session`, and the check has none"


class Check:
    """A payload, and caches of what has been worked out about it. A rewrite gives the next guard a new check."""

    def __init__(
        self,
        request: CheckRequest,
        position: Position,
        policy: str,
        transaction: Transaction,
        large: bool,
        session_data: Session | None = None,
    ) -> None:
        self.request = request
        self.position = position
        self.policy = policy
        self.transaction = transaction
        self.large = large
        self.session_data = session_data
        """None where the check has neither a session nor a history."""
        self.payload = request.payload
        self.cache: dict[Any, Any] = {}
        """Lets guards share what they have worked out about this payload."""
        self.run_cache: dict[Any, Any] = {}
        """The same, for what still holds after a rewrite."""
        self.partial_outcomes: dict[str, Outcome] = {}
        """By guard. `on_error: allow` excuses the rest of its work, and never what it has already found."""
        self._messages: list[int] | None = None
        self._document: Document | None = None
        self._whole: Selection | None = None
        self._had_binary_parts = False
        self._args = NOTHING

    def with_payload(self, payload: Any) -> "Check":
        large = self.large or (isinstance(payload, str) and len(payload) > LARGE)
        check = Check(self.request, self.position, self.policy, self.transaction, large, self.session_data)
        check.payload, check.run_cache = payload, self.run_cache
        return check

    def with_text(self, text: str) -> "Check":
        """A part of a longer text, which is not JSON even where it looks so."""
        check = self.with_payload(text)
        check._document = Document(text, as_text=True)
        return check

    def with_parts(self, values: list[Any]) -> "Check":
        """Some values of the payload in its place. The arguments stay whole."""
        check = self.with_payload(values)
        check._args = self.call
        return check

    def of_messages(self, read: list[int], opened: list[int]) -> "Check":
        """The same chat, with only some messages to read, and some more that can be rewritten."""
        if len(read) == len(self.payload):
            return self
        check, items = self.with_payload(self.payload), frozenset(read + opened)
        if items not in self.cache:
            self.cache[items] = Document(self.payload, items=items, vouched=True)
        check._document = self.cache[items]
        check._messages = read if opened else None
        return check

    @property
    def is_chat(self) -> bool:
        if type(self.payload) is not list:
            return False
        if chat.is_chat not in self.cache:
            self.cache[chat.is_chat] = chat.is_chat(self.payload, self.position)
        return bool(self.cache[chat.is_chat])

    @property
    def context(self) -> dict[str, Any]:
        return self.request.context or {}

    @property
    def session(self) -> str:
        if not self.request.session:
            raise CannotCheck("bad_input", NO_SESSION)
        return self.request.session

    @property
    def args(self) -> Any:
        """The payload, parsed if it came as a string. Whatever can be read in two ways is an error."""
        if self._args is NOTHING:
            try:
                self._args = jsonio.loads(self.payload) if isinstance(self.payload, str) else self.payload
            except jsonio.BadJson as error:
                raise CannotCheck("bad_input", f"the arguments are not valid JSON: {error}") from None
        return self._args

    @property
    def call(self) -> Any:
        """What tells this call from another: its arguments, or their text if they do not parse."""
        try:
            return self.args
        except CannotCheck:
            return self.payload

    @property
    def document(self) -> Document:
        if self._document is None:
            self._document = Document(self.payload, vouched=chat.is_vouched(self.position))
        return self._document

    @property
    def has_binary_parts(self) -> bool:
        """Whether a guard that read this payload had to pass over any."""
        return self._had_binary_parts or (self._document is not None and bool(self._document.binary))

    def release(self) -> None:
        """Free the document of a payload that has been rewritten. It is built again if it is needed."""
        self._had_binary_parts = self.has_binary_parts
        if self._messages is None and not self.is_chat and type(self.payload) is not str:
            self._document = self._whole = None

    async def compute(self, function: Callable[..., T], *args: Any) -> T:
        """Do work whose cost grows with the payload, off the event loop if that is large."""
        return await paused(off_loop(function, *args)) if self.large else function(*args)

    async def outcome_of(self, work: Callable[..., Found | Awaitable[Found]], *args: Any) -> Found:
        """Compute a guard's work, and wait for it if it is async."""
        outcome = await self.compute(work, *args)
        return await outcome if isinstance(outcome, Awaitable) else outcome

    def read(
        self,
        fields: Sequence[str] | None = None,
        roles: Collection[Role] | None = None,
        scope: chat.Scope = "all",
        with_fixed: bool = False,
    ) -> Selection:
        document = self.document
        nodes = None
        if self._messages is not None:
            nodes = document.below(document.children[ROOT][index] for index in self._messages)
        elif fields:
            nodes = document.below(node for field in fields for node in self.locate(field))
        if (roles is not None or scope != "all") and self.is_chat:
            spoken = document.below(chat.select(document, self.position, roles, scope))
            nodes = spoken if nodes is None else nodes & spoken
        if nodes is not None or (with_fixed and document.fixed):
            return Selection(document, nodes, with_fixed=with_fixed)
        if self._whole is None:
            self._whole = Selection(document)
        return self._whole

    def parts(
        self, fields: Sequence[str] | None, roles: Collection[Role] | None, scope: chat.Scope
    ) -> list[int] | None:
        """The nodes of the fields, or else of what the roles said. None where the whole payload is meant."""
        spoken = None
        if (roles is not None or scope != "all") and self.is_chat:
            spoken = chat.select(self.document, self.position, roles, scope)
        if not fields:
            return None if spoken is None else list(chat.contents(self.document, spoken))
        nodes = list(dict.fromkeys(node for field in fields for node in self.locate(field)))
        if spoken is None:
            return nodes
        within = self.document.below(spoken).union(*self.document.branches(spoken).values())
        return [node for node in nodes if node in within]

    def locate(self, field: str) -> list[int]:
        """The nodes that a dotted path names, and any broken JSON that may hide one."""
        document = self.document
        nodes, broken = [ROOT], []
        for step in field.split("."):
            broken += [node for node in map(document.opened, nodes) if self._hides_fields(node)]
            nodes = [child for node in nodes for child in document.descend(node, step)]
        if broken and self.position == "tool_call":
            raise CannotCheck("bad_input", "the arguments are not valid JSON")
        return nodes + broken

    def _hides_fields(self, node: int) -> bool:
        text = self.document.texts.get(node, "").lstrip()
        is_arguments = self.position == "tool_call" and node == self.document.opened(ROOT)
        return text.startswith(("{", "[{")) or (is_arguments and text != "")
