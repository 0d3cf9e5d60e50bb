from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from siderail.detectors import shell
from siderail.engine.check import Check
from siderail.engine.options import Some, Text
from siderail.guards.base.arguments import ArgumentGuard, quoted
from siderail.guards.support.shell_lines import effects_of

Entry = Annotated[Text, AfterValidator(lambda text: shell.Entry(text).text)]


def _is_open_ended(entry: str) -> str:
    if entry.endswith(" $"):
        raise ValueError("one more option would get past an entry that ends in `$`; it is for `allow` only")
    return entry


class Shell(ArgumentGuard):
    """Fails where any command in a line of bash is not allowed, or cannot be known before it runs."""

    exception_list = "allow", "THE COMMAND AND ITS SUBCOMMAND"

    allow: Some[Entry] | None = None
    """The only commands that may run, each with any subcommands, such as `git status`. No file may be redirected to."""
    deny: Some[Annotated[Entry, AfterValidator(_is_open_ended)]] | None = None
    """Commands that may not run, each with any subcommands and options, such as `git push --force`."""

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if not self.allow and not self.deny:
            raise ValueError("no command is named; give `allow`, `deny` or both")
        return self

    @cached_property
    def _allowed(self) -> list[shell.Entry]:
        return [shell.Entry(text) for text in self.allow or ()]

    @cached_property
    def _denied(self) -> list[shell.Entry]:
        return [shell.Entry(text) for text in self.deny or ()]

    def objections(self, value: str | list[str], check: Check) -> Iterator[str]:
        effects = effects_of(value, check)
        for command in effects.commands:
            for entry in self._denied:
                if entry.may_match(command):
                    yield f"`{entry.text}` is not allowed, and the line may run it; do without it"
        if effects.unknown:
            yield f"{effects.unknown}, so it cannot be checked; write each command out"
        if not self.allow:
            return
        for command in effects.commands:
            if not command.transparent and not any(entry.surely_matches(command) for entry in self._allowed):
                yield f"a command in the line is not on the allowed list: {quoted(self.allow)}"
        if effects.redefines:
            yield "a variable, a function or a setting in the line may change what a command runs; leave it out"
        if effects.writes:
            yield "the line may write a file; print the output instead"
