"""Requests for a person's decision: single use, expiring, and bound to the exact call."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from siderail import jsonio
from siderail.contract import Answer, Approval
from siderail.errors import CannotCheck
from siderail.state.memory import Memory, Transaction

RETRY_WINDOW = 300
"""Seconds in which the same session, `call_id` and arguments are a retry, which costs nothing."""
MAX_WAITING = 10_000
MAX_ARGUMENT_BYTES = 2**20
_QUEUE = "approvals"
_ID = re.compile(r"apr_[0-9a-f]{32}")

Status = Literal["pending", "approved", "denied", "spent"]


class Refused(Exception):
    """The call cannot go ahead on this approval. The message is the verdict's reason."""


@dataclass(frozen=True)
class Call:
    policy: str
    tool: str | None
    session: str | None
    call_id: str | None
    arguments: Any
    """As the guards received them. An approval holds for exactly these."""
    shown: Any
    """As the tool would get them."""
    guards: dict[str, str | None]
    lifetime: float


@dataclass
class Review(Answer):
    """A call that waits for a person, or has had their answer."""

    id: str
    status: Status
    policy: str
    tool: str | None
    session: str | None
    arguments: Any
    """What the tool would get, with secrets masked."""
    guards: dict[str, str | None]
    """The guards that asked, each with its reason."""
    created_at: str
    expires_at: str

    @property
    def seconds_left(self) -> float:
        return max(datetime.fromisoformat(self.expires_at).timestamp() - time.time(), 0.001)


def _too_long() -> Refused:
    return Refused("the call needs an approval, and its arguments are over the 1 MiB that can be reviewed")


class Approvals:
    def __init__(
        self,
        memory: Memory,
        *,
        reviewed: bool = True,
        redact: Callable[[Any], Any] = lambda arguments: arguments,
        announce: Callable[[Review], None] = lambda review: None,
    ) -> None:
        self._memory = memory
        self._reviewed = reviewed
        self._redact = redact
        self._announce = announce

    async def seek(self, memory: Transaction, call: Call, presented: str | None) -> Approval | None:
        """What the call has to wait for. None if it may go ahead, once `memory` commits."""
        if not self._reviewed:
            raise Refused("the call needs an approval, and nobody can give one: set SIDERAIL_REVIEWER_TOKEN")
        if jsonio.is_over(call.arguments, 4 * MAX_ARGUMENT_BYTES):  # before hashing them holds up the event loop
            raise _too_long()
        binding = memory.name("call", call.policy, call.session, call.tool, call.arguments)
        retry = memory.name("approved", binding, call.call_id)
        # A retried call finds its own request again, so the reviewer is asked once.
        asked = memory.name("asked", binding, call.call_id or secrets.token_hex())
        if presented and not _ID.fullmatch(presented):
            raise Refused("the approval is unknown or has expired")
        record, covered = await memory.read(f"approval:{presented}" if presented else asked, retry)
        if covered is not None and call.guards.keys() <= set(covered):
            return None
        earlier = None if presented else record
        if earlier:
            [record] = await memory.read(f"approval:{earlier['id']}")
        review = Review(**record["review"]) if record else None
        fits = review is not None and record["binding"] == binding and call.guards.keys() <= review.guards.keys()
        if not presented and (review is None or not fits or review.status == "spent"):
            return await self._ask(memory, call, binding, asked, earlier)
        if review is None:
            raise Refused("the approval is unknown or has expired")
        if not fits:
            raise Refused("the approval is for another call")
        if review.status in ("denied", "spent"):
            raise Refused("a reviewer denied the call" if review.status == "denied" else "the approval is spent")
        if review.status == "pending" or not presented:
            return Approval(review.id, review.expires_at)
        review.status = "spent"
        self._stage(memory, review, binding)
        if call.call_id:
            memory.stage(retry, list(review.guards), RETRY_WINDOW, memory.group(call.session))
        return None

    async def _ask(self, memory: Transaction, call: Call, binding: str, asked: str, earlier: Any) -> Approval:
        """Always under a new id, so that a decision on an earlier request can never answer this one."""
        if len(jsonio.dumps(call.shown)) > MAX_ARGUMENT_BYTES:
            raise _too_long()
        if (await self._memory.store.members(_QUEUE, 0, 0))[1] >= MAX_WAITING:
            raise CannotCheck("store", f"{MAX_WAITING} approvals are waiting already")
        shown, now = await asyncio.to_thread(self._redact, call.shown), time.time()
        times = (
            datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds") for at in (now, now + call.lifetime)
        )
        id_ = "apr_" + secrets.token_hex(16)
        review = Review(id_, "pending", call.policy, call.tool, call.session, shown, call.guards, *times)
        ours = approval = Approval(id_, review.expires_at)

        def decide(transaction: Transaction, latest: Any) -> None:
            nonlocal approval
            if latest not in (None, earlier):  # a retry that ran beside this check has just asked
                approval = Approval(**latest)
                return
            self._stage(transaction, review, binding)
            transaction.stage(f"waiting:{id_}", True, review.seconds_left, _QUEUE)
            if call.call_id:
                transaction.stage(asked, ours, review.seconds_left, memory.group(call.session))

        await memory.write_now([asked], decide)
        if approval is ours:
            self._announce(review)
        return approval

    def _stage(self, memory: Transaction, review: Review, binding: str) -> None:
        record = {"review": review, "binding": binding}
        memory.stage(f"approval:{review.id}", record, review.seconds_left, memory.group(review.session))

    async def get(self, id_: str) -> Review | None:
        [record] = await Transaction(self._memory).read(f"approval:{id_}") if _ID.fullmatch(id_) else [None]
        return Review(**record["review"]) if record else None

    async def decide(self, id_: str, approve: bool) -> Review | None:
        """The request as it then stands. The first decision is final."""
        review: Review | None = None

        def decide(transaction: Transaction, record: Any, _: Any) -> None:
            nonlocal review
            review = Review(**record["review"]) if record else None
            if review is not None and review.status == "pending":
                review.status = "approved" if approve else "denied"
                self._stage(transaction, review, record["binding"])
                transaction.stage(f"waiting:{id_}", None, 0, _QUEUE)

        if _ID.fullmatch(id_):
            await Transaction(self._memory).write_now([f"approval:{id_}", f"waiting:{id_}"], decide)
        return review

    async def waiting(self, offset: int = 0, limit: int = 100) -> tuple[list[Review], int]:
        """A page of the undecided requests, the most urgent first, and how many there are in all."""
        names, total = await self._memory.store.members(_QUEUE, offset, limit)
        if not names:
            return [], total
        memory = Transaction(self._memory)
        records = await memory.read(*(name.replace("waiting:", "approval:") for name in names), *names)
        for name, record in zip(names, records, strict=False):
            if record is None:  # its session was erased
                memory.stage(name, None, 0, _QUEUE)
                total -= 1
        await memory.commit()
        return [Review(**record["review"]) for record in records[: len(names)] if record], total
