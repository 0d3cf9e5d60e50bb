"""The kinds of statement that a syntax tree holds."""

import re
from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from siderail.detectors.unreadable import Unreadable

_KINDS: dict[Any, str] = {
    exp.Insert: "insert", exp.Update: "update", exp.Delete: "delete", exp.Merge: "merge", exp.Create: "create",
    exp.Alter: "alter", exp.Drop: "drop", exp.TruncateTable: "truncate", exp.Grant: "grant", exp.Revoke: "revoke",
    exp.Copy: "copy", exp.Set: "set", exp.Use: "use", exp.Show: "show", exp.Describe: "describe",
    exp.Pragma: "pragma", exp.Analyze: "analyze", exp.Comment: "comment", exp.Transaction: "begin",
    exp.Commit: "commit", exp.Rollback: "rollback",
}  # fmt: skip
# SQL Server needs no semicolon before the next statement, and the parser takes its first word for an alias.
_NEVER_AN_ALIAS = frozenset(
    "alter backup begin checkpoint commit create dbcc delete deny drop exec execute grant insert kill merge "  # noqa: SIM905
    "reconfigure restore revert revoke rollback shutdown truncate update use waitfor".split()
)
_UNKNOWN = "this kind of statement cannot be checked; use plain SQL"


def is_query(statement: Any) -> bool:
    """Raises `Unreadable` if it is no other known kind either."""
    if isinstance(statement, exp.Query | exp.Values | exp.Pivot | exp.Summarize):
        return True
    if type(statement) not in _KINDS:
        raise Unreadable(_UNKNOWN)
    return False


def is_keyword_alias(node: Any) -> bool:
    alias = (node.args.get("alias") or node.this) if isinstance(node, exp.Alias | exp.TableAlias) else None
    return isinstance(alias, exp.Identifier) and not alias.quoted and alias.name.lower() in _NEVER_AN_ALIAS


def kinds_of(node: Any) -> Iterator[str]:
    """What one node does. A query that feeds another statement is a part of that statement."""
    if isinstance(node, exp.Command | exp.QueryTransform):
        raise Unreadable(_UNKNOWN)
    if type(node) in _KINDS and not (isinstance(node, exp.Drop) and isinstance(node.parent, exp.Alter)):
        yield _KINDS[type(node)]
        if node.args.get("overwrite") or str(node.args.get("alternative")).lower() == "replace":
            yield "delete"
        if isinstance(node, exp.Create) and node.args.get("replace"):
            yield "drop"
    elif isinstance(node, exp.Into):
        yield "create"
    elif (
        isinstance(node, exp.Lock | exp.NextValueFor)
        or (isinstance(node, exp.OnConflict) and node.expressions)
        or (isinstance(node, exp.WithTableHint) and re.search(r"(?i)\b(?:upd|x|tab|hold)lock", node.sql()))
    ):
        yield "update"
    elif isinstance(node, exp.PropertyEQ) and isinstance(node.this, exp.Parameter):
        yield "set"
    elif isinstance(node, exp.When) and node.args["then"].name.lower() == "delete":
        yield "delete"
