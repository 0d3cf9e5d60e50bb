import math
import time
from decimal import Decimal
from itertools import groupby
from typing import Annotated, ClassVar, Self

from pydantic import Field

from siderail.contract import Position
from siderail.engine.cel.expressions import OR_NUMBER, Expression
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.options import Duration
from siderail.engine.outcome import PASSED, Outcome
from siderail.errors import CannotCheck
from siderail.guards.support.prefetch import approval_records
from siderail.state.retries import OpenCalls

SLICES = 60
"""How many time buckets a period has."""

Charge = tuple[float, str]
"""A time and an amount."""


class Budget(Guard):
    """Fails where the amounts allowed within a sliding period would pass a limit."""

    default_positions: ClassVar[tuple[Position, ...]] = ("tool_call",)
    ignores: ClassVar[tuple[str, ...]] = ("fields", "roles", "scope", "window")

    key: Expression | None = None
    """CEL for whose budget it is, such as `context.user`. By default the session's."""
    amount: Annotated[Expression | None, OR_NUMBER] = None
    """CEL for what this call costs. By default 1."""
    limit: Decimal = Field(ge=0)
    """The most that the amounts may add up to."""
    per: Duration
    """The period."""
    keep: Duration | None = None
    """How long charges are kept, so that they count if `per` is raised. By default 32 days, or 13 periods if longer."""
    _shared_under: str | None = None
    """For a floor, the policy that sets it. It is one budget for all the policies that have it."""

    @property
    def counts(self) -> bool:
        return True

    @property
    def counts_by_session(self) -> bool:
        return self.key is None

    @property
    def needs_structure(self) -> bool:
        return True

    @property
    def pays_for_calls(self) -> bool:
        return True

    @property
    def fails_after_loss(self) -> bool:
        return True

    @property
    def needs_store(self) -> bool:
        return True

    def as_floor_of(self, policy: str) -> Self:
        floor = super().as_floor_of(policy)
        floor._shared_under = policy
        return floor

    def judges_alike(self, check: Check, rewritten: Check) -> bool:
        try:
            return self._amount(rewritten) <= self._amount(check) and (self.when is None or self.when.holds(check))
        except CannotCheck:
            return False

    async def inspect(self, check: Check) -> Outcome:
        transaction = check.transaction
        open_calls = OpenCalls(transaction, check.request)
        names, amount, payment = await check.compute(self._terms, check, open_calls)
        prefetch = await approval_records(self, check)
        records = await transaction.read(*names, *open_calls.names, prefetch=prefetch, critical=True)
        if open_calls.retry(payment, [self.name], owner=self.name):
            return PASSED
        now, charges = time.time(), records[0] or []
        if len(names) > 1 and records[1]:  # charged under this policy alone, before the guard became a floor
            charges = sorted(charges + records[1])
            transaction.stage(names[1], None, 0)
        spent = sum(Decimal(charged) for at, charged in charges if at > now - self.per)
        # Staged even when over the limit: the call may yet be approved, or only warned about.
        charges = self._with_charge(charges, now, amount)
        transaction.stage(names[0], charges, self._lifetime, owner=self.name, critical_for=self.per)
        open_calls.pay(payment, [self.name])
        return PASSED if spent + amount <= self.limit else Outcome(False, "the call would pass the budget's limit")

    def _terms(self, check: Check, open_calls: OpenCalls) -> tuple[list[str], Decimal, str]:
        """The names of the budget's records, what the call costs, and the key by which a retry is recognised."""
        owner, amount = self._owner(check), self._amount(check)
        # A session is its caller's, but a key means the same whoever asks.
        name_of = check.transaction.name if self.key is None else check.transaction.state.seal.name
        policies = dict.fromkeys([self._shared_under or check.policy, check.policy])
        names = [name_of("budget", policy, self.name, owner) for policy in policies]
        return names, amount, open_calls.payment(names[0], str(amount), check.call)

    @property
    def _lifetime(self) -> float:
        return max(self.keep or max(32 * 86400, 13 * self.per), self.per)

    def _with_charge(self, charges: list[Charge], now: float, amount: Decimal) -> list[Charge]:
        if charges and self._slice(charges[-1][0], now) == self._slice(now, now):
            return [*charges[:-1], (now, str(Decimal(charges[-1][1]) + amount))]
        merged: list[Charge] = []
        kept = [charge for charge in charges if charge[0] > now - self._lifetime]
        for _, group in groupby([*kept, (now, str(amount))], lambda charge: self._slice(charge[0], now)):
            times, amounts = zip(*group, strict=True)
            merged.append((max(times), str(sum(map(Decimal, amounts)))))
        return merged

    def _slice(self, at: float, now: float) -> tuple[float, float]:
        """Charges in one slice share an entry, with the latest one's time. That bounds the record.

        Past the period, a slice doubles in length as it ages, and stays within a quarter of its age.
        """
        length = self.per / SLICES
        if now - at > self.per:
            length *= 2 ** int(math.log2((now - at) / 4 / length))
        return length, at // length

    def _owner(self, check: Check) -> str:
        owner = check.session if self.key is None else self.key.value(check)
        if owner is None or owner == "":
            raise CannotCheck("bad_input", "the budget's key is empty")
        # 7, 7.0 and "7" are one owner.
        return str(int(owner) if isinstance(owner, float) and owner.is_integer() else owner)

    def _amount(self, check: Check) -> Decimal:
        amount = 1 if self.amount is None else self.amount.value(check)
        if type(amount) not in (int, float) or not 0 <= amount < math.inf:
            raise CannotCheck("bad_input", "the budget's amount is negative or not a number")
        return Decimal(amount if type(amount) is int else f"{amount:.15g}")  # 3 * 0.1 is 0.3
