"""Tells conversations apart that name no session, so that one cannot spend the approval of another.

A request belongs to the conversation that asked for an approval if its history starts with the one that asked, or
shows the refusal that named the approval.
"""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from secrets import token_hex
from typing import Any

from siderail import formats, jsonio
from siderail.engine.run.check_run import CheckRun
from siderail.errors import CannotCheck
from siderail.state.approvals import Approvals, records_of
from siderail.state.state import Transaction
from siderail.state.store import STORE_TIMEOUT

_APPROVAL = re.compile(r"apr_[0-9a-f]{32}")
_PREFIXES, _NAMED = 32, 8
"""How far back to look: the latest starts of a history, and the latest approvals that it names or has asked for."""


def clues_in(history: Sequence[Any]) -> list[str]:
    """The digests of the history's starts, the longest first, and then the ids of the approvals that it names.

    The digests leave out the model's words and call ids, which differ when a run is repeated.
    """
    digests, named = [""], []
    for part in formats.parts(list(history)):
        if part.role != "assistant":
            digests.append(_digest([digests[-1], part.role, part.value]))
        elif isinstance(part.value, str):
            named += _APPROVAL.findall(part.value)
    return [*reversed((digests[1:] or digests)[-_PREFIXES:]), *named[-_NAMED:]]


def _digest(value: Any) -> str:
    return sha256(jsonio.dumps(value)).hexdigest()[:32]


@dataclass
class Identity:
    facts: list[Any]
    """What must be equal beside the history, such as the caller and the context."""
    sessions: list[str] = field(default_factory=list)
    """Those in which it has asked for approvals. A history that the provider stores has no other clue."""

    async def session_for(self, run: CheckRun, clues: list[str], approvals: Approvals) -> str:
        """The session in which this conversation has asked about the call, or else the one to ask in."""
        with suppress(CannotCheck, TimeoutError):
            async with asyncio.timeout(STORE_TIMEOUT):
                session = await self._find(run, clues, approvals)
                self.sessions = [*(each for each in self.sessions if each != session), session][-_NAMED:]
                return session
        return f"history-{token_hex(16)}"

    async def _find(self, run: CheckRun, clues: list[str], approvals: Approvals) -> str:
        transaction, sessions = run.check.transaction, []
        for clue in clues:
            if not _APPROVAL.fullmatch(clue):  # keyed, or the record would confirm a guess at the user's words
                sessions.append("history-" + _digest(transaction.name("history", self.facts, clue)))
            elif (review := await approvals.get(clue)) and review.session and review.session.startswith("history-"):
                sessions.append(review.session)
        sessions += self.sessions
        requests = [replace(run.check.request, session=session, call_id=None) for session in sessions]
        call = run.received.call
        names = await run.check.compute(
            lambda: [records_of(transaction, run.policy.name, r, call)[-1] for r in requests]
        )
        asked = await Transaction(transaction.state).read(*names)
        return next((session for session, record in zip(sessions, asked, strict=True) if record), sessions[0])
