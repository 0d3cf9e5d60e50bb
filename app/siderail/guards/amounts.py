from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from babel.numbers import is_currency
from pydantic import ValidationInfo, field_validator

from siderail.detectors.claims.money import Amount, Money
from siderail.detectors.span import Span
from siderail.engine.cel import Number
from siderail.engine.check import Check
from siderail.engine.outcome import Outcome
from siderail.guards._shared.claims import ClaimGuard


class Amounts(ClaimGuard):
    """Fails where the text names a larger amount of money than a ceiling."""

    max: Number
    """The ceiling: a number, or CEL such as `context.ceiling`."""
    currency: str | None = None
    """The ceiling's currency, as a code such as `EUR`."""
    other_currencies: Literal["compare", "fail", "ignore"] = "compare"
    """An amount in another currency is compared as it stands, fails whatever its size, or is ignored."""

    @field_validator("max", mode="before", json_schema_input_type=str | float)
    @classmethod
    def _number_is_cel(cls, ceiling: Any) -> Any:
        return str(ceiling) if type(ceiling) in (int, float) else ceiling

    @field_validator("currency")
    @classmethod
    def _is_a_code(cls, currency: str | None) -> str | None:
        if currency is not None and not is_currency(currency.upper()):
            raise ValueError(f"`{currency}` is not a currency's code; write one such as EUR, USD or GBP")
        return currency and currency.upper()

    @field_validator("other_currencies")
    @classmethod
    def _has_a_currency(cls, choice: str, info: ValidationInfo) -> str:
        if choice != "compare" and info.data.get("currency", "") is None:
            raise ValueError("without a `currency` no other can be told from it; name one")
        return choice

    @cached_property
    def _money(self) -> Money:
        return Money(self.currency)

    def prepare(self) -> None:
        _ = self._money

    def inspect(self, check: Check) -> Outcome:
        ceiling = Decimal(str(self.max.number(check)))

        def spans(text: str) -> list[Span]:
            amounts = self._money.amounts(text)
            return [Span(amount.start, amount.end, "amount") for amount in amounts if self._fails(amount, ceiling)]

        other = f", or one not in {self.currency}" if self.other_currencies == "fail" else ""
        return self.judge(check, spans, {"amount": f"the text names an amount above {self.max}{other}; leave it out"})

    def _fails(self, amount: Amount, ceiling: Decimal) -> bool:
        if self.other_currencies != "compare" and amount.currency not in (None, self.currency):
            return self.other_currencies == "fail"
        return amount.value > ceiling
