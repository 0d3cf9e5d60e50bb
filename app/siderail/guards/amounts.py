from decimal import Decimal
from functools import cached_property
from typing import Annotated, Literal

from babel.numbers import is_currency
from pydantic import ValidationInfo, field_validator

from siderail.detectors.claims.currencies import at_most
from siderail.detectors.claims.money import Amount, Money
from siderail.detectors.scan.batching import scan_joined
from siderail.detectors.span import Span
from siderail.engine.cel.expressions import OR_NUMBER, Number
from siderail.engine.check import Check
from siderail.engine.outcome import Outcome
from siderail.guards.base.claims import ClaimGuard


class Amounts(ClaimGuard):
    """Fails where the text names a larger amount of money than a ceiling."""

    max: Annotated[Number, OR_NUMBER]
    """The ceiling: a number, or CEL such as `context.ceiling`."""
    currency: str | None = None
    """The ceiling's currency, as a code such as `EUR`. Without it, the ceiling is that many of any currency."""
    other_currencies: Literal["estimate", "fail", "ignore"] = "estimate"
    """An amount in another currency passes if it is below the ceiling at any likely rate, fails, or is ignored."""

    @field_validator("currency")
    @classmethod
    def _is_a_code(cls, currency: str | None) -> str | None:
        if currency is not None and not is_currency(currency.upper()):
            raise ValueError(f"`{currency}` is not a currency's code; write one such as EUR, USD or GBP")
        return currency and currency.upper()

    @field_validator("other_currencies")
    @classmethod
    def _has_a_currency(cls, choice: str, info: ValidationInfo) -> str:
        if choice != "estimate" and info.data.get("currency", "") is None:
            raise ValueError("without a `currency` no other can be told from it; name one")
        return choice

    @cached_property
    def _money(self) -> Money:
        return Money(self.currency)

    def prepare(self) -> None:
        _ = self._money, self._allowed

    def inspect(self, check: Check) -> Outcome:
        ceiling = Decimal(str(self.max.number(check)))

        def spans(text: str) -> list[Span]:
            amounts = self._money.amounts(text)
            return [Span(each.start, each.end, kind) for each in amounts if (kind := self._fault(each, ceiling))]

        reasons = {
            "amount": f"the text names an amount above {self.max}; leave it out",
            "currency": f"an amount in another currency cannot be shown to be within {self.max}; use {self.currency}",
        }
        return self.judge(check, lambda texts: scan_joined(texts, spans), reasons)

    def placeholder_for(self, kind: str) -> str:
        return super().placeholder_for("amount")

    def _fault(self, amount: Amount, ceiling: Decimal) -> str | None:
        if self.currency is None or amount.currency is None or amount.currency == self.currency:
            return "amount" if amount.value > ceiling else None
        if self.other_currencies == "estimate":
            return "currency" if at_most(amount.value, amount.currency, self.currency) > ceiling else None
        return "currency" if self.other_currencies == "fail" else None
