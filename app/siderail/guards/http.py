from functools import cached_property
from typing import Any

from siderail.engine.check import Check
from siderail.engine.outcome import NOTHING, Outcome
from siderail.errors import CannotCheck
from siderail.guards.base.delegating import DelegatingGuard
from siderail.guards.base.documents import DocumentsGuard, documents_of
from siderail.guards.base.endpoint import Endpoint, Url
from siderail.guards.support.windows import start
from siderail.services.question import is_score
from siderail.services.service import Service

_MAX_REASON_LENGTH = 500


class Http(Endpoint, DelegatingGuard, DocumentsGuard):
    """Fails where a service of yours answers `{"allowed": false}`."""

    url: Url
    """Where each check is posted: with `fields` or `roles`, once for each part."""

    @property
    def needs_structure(self) -> bool:
        return True

    @cached_property
    def _service(self) -> Service:
        return self.connect(self.url)

    def prepare(self) -> None:
        _ = self._service

    async def ask(self, payload: Any, check: Check) -> Outcome:
        request = check.request
        body = {
            "payload": payload,
            "position": check.position,
            "policy": check.policy,
            "guard": self.name,
            "tool": request.tool,
            "context": await self._context(check),
            "session": request.session,
            "call_id": request.call_id,
            "attempt": request.attempt,
        }
        return _outcome(await self._service.post(body, start(self.time_limit)))

    async def _context(self, check: Check) -> dict[str, Any]:
        """The application's facts as they are, and its documents as the policy masks them."""
        if not (documents := check.context.get("documents")):
            return check.context
        if (key := (Http, self.name)) not in check.cache:
            masked = await self._masks.apply(check, documents_of(check))
            check.cache[key] = masked if isinstance(documents, list) else masked[0]
        return {**check.context, "documents": check.cache[key]}


def _outcome(reply: Any) -> Outcome:
    if not isinstance(reply, dict) or type(allowed := reply.get("allowed")) is not bool:
        raise CannotCheck("bad_reply", "the service's reply has no `allowed` of true or false")
    reason, score, replacement = reply.get("reason"), reply.get("score"), reply.get("replacement")
    if allowed and replacement is not None:
        raise CannotCheck("bad_reply", "the service allowed the payload and replaced it; a rewrite is `allowed: false`")
    # A refusal stands whatever else is wrong with it: as an error, `on_error: allow` would pass it.
    if allowed and score is not None and not is_score(score):
        raise CannotCheck("bad_reply", "the service's `score` is not a number from 0 to 1")
    return Outcome(
        allowed,
        reason[:_MAX_REASON_LENGTH] or None if isinstance(reason, str) and not allowed else None,
        score=float(score) if score is not None and is_score(score) else None,
        replacement=NOTHING if replacement is None else replacement,
    )
