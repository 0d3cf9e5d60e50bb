"""Follows a conversation whose history the provider stores, by `previous_response_id` or `conversation`.

Its requests carry only the new turn, so its placeholders and what its guards remember go to the store.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from siderail import formats
from siderail.conversation.refusals import NOT_RUN
from siderail.engine.policy import Policy
from siderail.errors import Refusal
from siderail.formats.apis import openai_responses
from siderail.formats.apis.base import Json
from siderail.server.proxy.checker import ProxyChecker
from siderail.state.session import StoredSession, StoreFailed
from siderail.state.state import State

LIFETIME = 30 * 86400
"""As long as OpenAI keeps a response."""


@dataclass
class Thread:
    """What is known of a stored history after one response."""

    session: str | None = None
    budget_session: str | None = None
    approval_sessions: list[str] = field(default_factory=list)
    response: str | None = None
    """The last response that the provider has. It never saw one that was blocked on the way in."""
    tools: dict[str, str] = field(default_factory=dict)
    """For the id of each call that the application got, its tool."""
    withheld: list[tuple[str, str]] = field(default_factory=list)
    """The type and the id of each call that the provider has stored and the application never got."""

    @staticmethod
    async def of(state: State, policy: Policy, request: Json) -> "Thread":
        conversation = openai_responses.conversation_of(request)
        previous = request.get("previous_response_id")
        if not isinstance(link := conversation or previous, str):
            return Thread()
        remembers = any(g.counts_by_session or (g.tracks_results and g.fails_after_loss) for g in policy.guards)
        try:
            versions = (await _record(state, link).lookup({"thread": None}))["thread"]
        except StoreFailed:
            raise Refusal(503, "a stored history needs the sidecar's store, which is down") from None
        if versions:
            return Thread(**json.loads(versions[max(versions)]))
        if remembers and not conversation:
            raise Refusal(
                400, "the policy needs a conversation's whole past, and `previous_response_id` is unknown here"
            )
        return Thread(f"proxy/{link}", response=None if conversation else link)

    def continued(self, request: Json) -> Json:
        """The request as the provider can take it."""
        if request.get("previous_response_id") not in (None, self.response):
            request = formats.without(request, [("previous_response_id",)])
            request |= {"previous_response_id": self.response} if self.response else {}
        if not self.withheld:
            return request
        said = request.get("input") or []
        said = [{"role": "user", "content": said}] if isinstance(said, str) else said
        return {**request, "input": [*openai_responses.result_items(self.withheld, f"{NOT_RUN}it was refused."), *said]}

    def note(self, id_: str | None, written: list[Json], delivered: list[Json]) -> None:
        """The provider has stored a response with these blocks."""
        self.response = id_
        self.tools = {call.id: call.name for call in formats.calls(delivered) if call.id and call.name}
        calls = [(written[int(call.block[0])], call.id) for call in formats.calls(written)]
        self.withheld = [
            (item["type"], id_) for item, id_ in calls if "call_id" in item and id_ and id_ not in self.tools
        ]

    async def save(self, state: State, checker: ProxyChecker, link: str) -> None:
        """Store the thread. A failure is left for the next turn to report, as most responses have no next turn."""
        with suppress(StoreFailed):
            if self.session is None:  # this turn's session was its history
                self.session = f"proxy/{link}"
                for lifetime, maps in () if checker.session else checker.snapshot().items():
                    await StoredSession(state, self.session).add(maps, lifetime)
            self.budget_session, self.approval_sessions = checker.budget_session, checker.identity.sessions
            await _record(state, link).add({"thread": {str(time.time_ns()): json.dumps(asdict(self))}}, LIFETIME)


def _record(state: State, link: str) -> StoredSession:
    return StoredSession(state, f"proxy/{link}")
