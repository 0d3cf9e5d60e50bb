from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator

from siderail.engine.check import Check
from siderail.engine.options import Some, Text, did_you_mean
from siderail.guards.base.arguments import ArgumentGuard, each, quoted

if TYPE_CHECKING:
    from siderail.detectors.sql import Reader


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Kind = Literal[
    "select", "insert", "update", "delete", "merge", "create", "alter", "drop", "truncate", "grant", "revoke", "copy",
    "set", "use", "show", "describe", "explain", "pragma", "analyze", "comment", "begin", "commit", "rollback",
]  # fmt: skip
_DIALECT_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "sqlserver": "tsql"}
_DEFAULT_SCHEMAS = {"postgres": "public", "redshift": "public", "sqlite": "main", "duckdb": "main", "tsql": "dbo"}
_HIDDEN_IN_SELECT = {"update": " (a row lock counts as one)", "create": " (SELECT INTO counts as one)"}


class Sql(ArgumentGuard):
    """Fails where any statement, a nested one too, is of a kind or touches a table that is not allowed."""

    exception_list = "tables", "THE TABLE"

    allow: Some[Annotated[Kind, BeforeValidator(_lower)]] = ["select"]
    """The kinds of statement that may run."""
    tables: Some[Text] | None = None
    """The tables that may be named, such as `orders` or `reports.*`. By default any."""
    functions: Some[Text] | None = None
    """Functions to allow although they have side effects or stand in a table's place, such as `nextval`."""
    dialect: Annotated[Text, BeforeValidator(_lower)] | None = None
    """The database's SQL: `postgres`, `mysql`, `sqlite`, `tsql`, `bigquery`, `snowflake` or another of sqlglot's."""

    @property
    def _dialect(self) -> str | None:
        return _DIALECT_NAMES.get(self.dialect or "", self.dialect)

    @cached_property
    def _reader(self) -> "Reader":
        from siderail.detectors.sql import DIALECTS, Reader

        if self._dialect and self._dialect not in DIALECTS:
            raise ValueError(f"`{self.dialect}` is not a dialect; {did_you_mean(self.dialect, DIALECTS)}")
        return Reader(self._dialect)

    @cached_property
    def _tables(self) -> list[tuple[str, ...]]:
        return [self._qualified(self._reader.table(name)) for name in self.tables or ()]

    def _qualified(self, name: tuple[str, ...]) -> tuple[str, ...]:
        schema = _DEFAULT_SCHEMAS.get(self._dialect or "")
        # PostgreSQL looks in its own catalogue first.
        return (schema, *name) if schema and len(name) == 1 and not name[0].startswith("pg_") else name

    def prepare(self) -> None:
        _ = self._reader, self._tables

    def objections(self, value: str | list[str], check: Check) -> Iterator[str]:
        functions = {name.lower() for name in self.functions or ()}
        # To explain a statement does no more than to run it.
        kinds = {*self.allow, "explain"}
        for effects in map(self._reader.read, each(value)):
            for kind in sorted(effects.kinds - kinds):
                note = _HIDDEN_IN_SELECT.get(kind, "") if "select" in effects.kinds else ""
                yield f"{kind.upper()}{note} is not allowed; use only {', '.join(self.allow).upper()}"
            if effects.functions - functions:
                yield "a function in the SQL has side effects or reads outside the tables; leave it out"
            if self.tables and (effects.sources - functions or not all(map(self._is_listed, effects.tables))):
                yield f"the SQL names a table that is not allowed; use only {quoted(self.tables)}"

    def _is_listed(self, table: tuple[str, ...]) -> bool:
        table = self._qualified(table)
        return any(len(table) == len(entry) and all(map(fnmatchcase, table, entry)) for entry in self._tables)
