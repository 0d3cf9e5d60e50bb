"""What a client does, with no I/O.

Each operation is a generator. It yields a request to send or seconds to sleep, and gets back the reply or has
`Failure` thrown into it. The sync and the async client differ only in how they wait.
"""

import json
import secrets
import time
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any, TypedDict, TypeVar

from siderail import jsonio
from siderail.client.polling import ApprovalPoll
from siderail.client.transport import Reply, Request, Route, Transport
from siderail.client.values import rebuild, to_json
from siderail.client.verdicts import Failure, OnError, Unsendable, degraded, read_verdict
from siderail.contract import MAX_BATCH, MAX_BODY, POSITIONS, Position, Verdict
from siderail.retry import backoff

T = TypeVar("T")
Operation = Generator[Request | float, Any, T]

RETRIES = 3
"""How often to retry a request that the sidecar refused with a 503 and `Retry-After`."""


class CheckOptions(TypedDict, total=False):
    policy: str | None
    tool: str | None
    context: dict[str, Any] | None
    session: str | None
    call_id: str | None
    attempt: int
    approval: str | None


class GuardrailBlocked(Exception):
    """The payload may not go on: it was blocked, is to be asked for again, or waits for a person."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict
        self.message = verdict.message
        """For the end user."""
        self.reason = verdict.reason
        """For the model and the log."""

    def __str__(self) -> str:
        causes = [result.message for result in self.verdict.results if result.type == "client"]
        return f"{self.verdict.decision}: {self.reason} ({causes[0] if causes else f'id {self.verdict.id}'})"


def enforced(verdict: Verdict) -> Any:
    if not verdict.allowed:
        raise GuardrailBlocked(verdict)
    return verdict.payload


@dataclass
class Core:
    transport: Transport
    policy: str | None
    on_error: OnError

    def __post_init__(self) -> None:
        if self.on_error not in ("block", "allow"):
            raise ValueError("on_error is 'block' or 'allow'")

    def check(self, position: Position, payload: Any, options: CheckOptions) -> Operation[Verdict]:
        try:
            body = self.body(payload, options)
            return self._verdict((yield from self.post("check", position, body)), payload, body)
        except Failure as failure:
            return self.degraded(failure, payload, options)

    def batch(self, position: Position, payloads: Iterable[Any], options: CheckOptions) -> Operation[list[Verdict]]:
        payloads = list(payloads)
        if len(payloads) == 1:
            return [(yield from self.check(position, payloads[0], options))]
        try:
            bodies = [self.body(payload, options) for payload in payloads]
            if len(bodies) > MAX_BATCH:
                raise Unsendable("too many checks")
            answers = (yield from self.post("batch", position, {"checks": bodies})).get("verdicts")
            if not isinstance(answers, list) or len(answers) != len(payloads):
                raise Failure("the answer is not a verdict for each check")
            return list(map(self._verdict, answers, payloads, bodies))
        except Unsendable:
            half = len(payloads) // 2
            first = yield from self.batch(position, payloads[:half], options)
            return first + (yield from self.batch(position, payloads[half:], options))
        except Failure as failure:
            return [self.degraded(failure, payload, options) for payload in payloads]

    def wait(self, payload: Any, options: CheckOptions, timeout: float, interval: float) -> Operation[Verdict]:
        poll = ApprovalPoll(timeout, interval, options.get("approval"))
        # With a call id, a poll that spent the approval but whose answer was lost counts as a retry, and passes again.
        call_id = options.get("call_id") or f"wait_{secrets.token_hex(12)}"
        for pause in poll:
            if pause:
                yield pause
            if poll.approval:
                options = {**options, "approval": poll.approval, "call_id": call_id}
            poll.accept((yield from self.check("tool_call", payload, options)))
        return poll.verdict

    def erase(self, session: str) -> Operation[None]:
        yield from self._demand(Request("erase", session), "the session was not erased")

    def approvals(self) -> Operation[list[dict[str, Any]]]:
        reply = yield from self._demand(Request("approvals"), "the approvals were not listed")
        return list(jsonio.loads(reply.body, 3)["approvals"])

    def decide(self, approval: str, approve: bool, note: str | None) -> Operation[None]:
        if not isinstance(approve, bool):
            raise TypeError("approve is True or False")
        body = jsonio.dumps({"approve": approve, **({"note": note} if note else {})})
        yield from self._demand(Request("decide", approval, body), "the decision was not taken")

    def body(self, payload: Any, options: CheckOptions) -> dict[str, Any]:
        if unknown := options.keys() - CheckOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        try:
            body = {name: to_json(value) for name, value in options.items() if value is not None}
            return {**({"policy": self.policy} if self.policy else {}), **body, "payload": to_json(payload)}
        except (ValueError, RecursionError) as error:
            cause = "it contains itself or is nested too deeply" if isinstance(error, RecursionError) else error
            raise Unsendable(f"the payload cannot be sent as JSON: {cause}") from None

    def post(self, route: Route, position: Position, body: dict[str, Any]) -> Operation[dict[str, Any]]:
        if position not in POSITIONS:
            raise Failure(f"the position must be one of {', '.join(POSITIONS)}", callers_fault=True)
        # The sidecar may hang up on such a body, and that must not look like an outage.
        if len(content := jsonio.dumps(body)) > MAX_BODY:
            raise Unsendable("the request is over 10 MiB; check the payload in parts")
        return _object((yield from self._send(Request(route, position, content))))

    def degraded(self, failure: Failure, payload: Any, options: CheckOptions) -> Verdict:
        return degraded(failure, payload, options.get("policy") or self.policy or "default", self.on_error)

    def _send(self, request: Request) -> Operation[Reply]:
        deadline = time.monotonic() + self.transport.timeout
        for attempt in count():
            reply: Reply = yield request
            if reply.status != 503 or reply.retry_after is None or attempt == RETRIES:
                break
            if time.monotonic() + (pause := backoff(attempt, reply.retry_after)) >= deadline:
                break
            yield pause
        if not 200 <= reply.status < 300:
            detail = f", {_object(reply).get('detail')}" if reply.body else ""
            raise Failure(f"HTTP {reply.status}{detail}", callers_fault=reply.status < 500)
        return reply

    def _demand(self, request: Request, otherwise: str) -> Operation[Reply]:
        """Send a request that gives no verdict, so a failure has to be raised."""
        try:
            return (yield from self._send(request))
        except Failure as failure:
            raise ConnectionError(f"{otherwise}: {failure}") from None

    @staticmethod
    def _verdict(answer: Any, payload: Any, body: dict[str, Any]) -> Verdict:
        verdict = read_verdict(answer)
        if not verdict.allowed:
            verdict.payload = None
        else:
            verdict.payload = rebuild(payload, body["payload"], verdict.payload) if verdict.modified else payload
        return verdict


def _object(reply: Reply) -> dict[str, Any]:
    try:
        answer = json.loads(reply.body)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise Failure("the answer is not a JSON object", callers_fault=400 <= reply.status < 500)
    return answer
