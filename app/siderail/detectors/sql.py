"""What a text of SQL would do: its kinds of statement, its tables and its functions."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from sqlglot import Dialect, Dialects, TokenType, exp
from sqlglot.errors import SqlglotError

from siderail.detectors.unreadable import Unreadable

# Its warnings quote the statement.
logging.getLogger("sqlglot").disabled = True

MAX_LENGTH = 100_000

_KINDS: dict[Any, str] = {
    exp.Insert: "insert", exp.Update: "update", exp.Delete: "delete", exp.Merge: "merge", exp.Create: "create",
    exp.Alter: "alter", exp.Drop: "drop", exp.TruncateTable: "truncate", exp.Grant: "grant", exp.Revoke: "revoke",
    exp.Copy: "copy", exp.Set: "set", exp.Use: "use", exp.Show: "show", exp.Describe: "describe",
    exp.Pragma: "pragma", exp.Analyze: "analyze", exp.Comment: "comment", exp.Transaction: "begin",
    exp.Commit: "commit", exp.Rollback: "rollback",
}  # fmt: skip
DIALECTS = [dialect.value for dialect in Dialects if dialect.value]

# Functions that write, wait, lock, run SQL given as text, or read what is in no table.
_SIDE_EFFECTS = re.compile(
    r"""pg_(?!typeof|size_pretty|column_size|\w*relation_size|table_size|database_size)\w+ | lo_\w+ | dblink\w*
    | nextval | setval | set_config | current_setting | \w+_to_xml\w* | ts_stat | ts_rewrite | crosstab\d? | http\w*
    | sleep\w* | benchmark | load_\w+ | \w+_lock | release_all_locks | \w+_wait | sys_\w+ | xp_\w+ | sp_\w+ | fn_\w+
    | (?:read|write)file | edit | eval | fts3_tokenizer | read_\w+ | \w+_scan | getenv | system\$\w+ | file | reflect
    | java_method | open(?:rowset|query|datasource) | external_query | identifier | (?:dbms|utl)_\w+""",
    re.VERBOSE,
)
_ROW_MAKERS = re.compile(
    r"generate_\w+|unnest|explode|flatten|range|numbers|values|jsonb?_\w+|openjson|regexp_\w+|string_(?:split|to_table)"
)
# SQL Server needs no semicolon before the next statement, and the parser takes its first word for an alias.
_NEVER_AN_ALIAS = frozenset(
    "alter backup begin checkpoint commit create dbcc delete deny drop exec execute grant insert kill merge "  # noqa: SIM905
    "reconfigure restore revert revoke rollback shutdown truncate update use waitfor".split()
)
_EXPLAIN = re.compile(
    r"\s*explain\b\s*(?:\((?!\s*(?:select|with)\b)[\w\s,]*\)"
    r"|(?:(?:analy[sz]e|verbose|extended|query\s+plan|plan\s+for|format\s*=\s*\w+)\s+)*)",
    re.IGNORECASE,
)
_EXECUTABLE_COMMENT = re.compile(r"/\*M?!")
# Without a dialect: what databases end in different places, so that one runs what another takes for text.
_DISPUTED_COMMENT = re.compile(r"/\*(?:(?!\*/).)*?/\*|--[^\s-][^\n]*[;(]|\r(?!\n)", re.DOTALL)
_DISPUTED_QUOTE = re.compile(r"""\\['"]|\$\w*+\$|\[[^\[\]'"]*+['"][^\[\]'"]*+\]|(?<!['\w])[qQ]'[^\w\s,;)]""")


@dataclass
class Effects:
    kinds: set[str] = field(default_factory=set)
    tables: set[tuple[str, ...]] = field(default_factory=set)
    """Each name in its parts, such as `("public", "orders")`."""
    functions: set[str] = field(default_factory=set)
    """Those that do more than compute a value."""
    sources: set[str] = field(default_factory=set)
    """Functions that stand in a table's place, and may read any."""


class Reader:
    def __init__(self, dialect: str | None) -> None:
        self._dialect = Dialect.get_or_raise(dialect)
        self._named = dialect is not None

    def table(self, name: str) -> tuple[str, ...]:
        """A name as a policy spells it, in the form that `Effects` has."""
        parts = re.findall(r'"([^"]+)"|([^.]+)', name)
        return tuple(self._name(exp.Identifier(this=exact or bare, quoted=bool(exact))) for exact, bare in parts)

    def read(self, text: str) -> Effects:
        if len(text) > MAX_LENGTH:
            raise Unreadable(f"the SQL is longer than {MAX_LENGTH} characters; send less at a time")
        effects = Effects()
        try:
            self._read(text, effects)
        except (SqlglotError, RecursionError):
            raise Unreadable("the SQL does not parse; correct it or write it more plainly") from None
        if not effects.kinds:
            raise Unreadable("the argument holds no SQL statement")
        return effects

    def _read(self, text: str, effects: Effects) -> None:
        if explain := _EXPLAIN.match(text):
            effects.kinds.add("explain")
            text = text[explain.end() :]
        tokens = self._dialect.tokenize(text)
        self._refuse_disputed(text, tokens)
        table_names: set[int | None] = set()
        for statement in self._dialect.parser().parse(tokens, text):
            if statement is None or isinstance(statement, exp.Semicolon):
                continue
            if isinstance(statement, exp.Query | exp.Values):
                effects.kinds.add("select")
            elif type(statement) not in _KINDS:
                raise Unreadable("this kind of statement cannot be checked; use plain SQL")
            self._walk(statement, effects)
            named = (node.this for node in statement.find_all(exp.Table, exp.TableAlias))
            table_names |= {name.meta.get("start") for name in named if isinstance(name, exp.Identifier)}
        # From the tokens, since the tree has many functions under names of its own.
        for name, following in pairwise(tokens):
            called = following.token_type in (TokenType.L_PAREN, TokenType.DOT) and name.start not in table_names
            if called and _has_side_effects(name.text.lower(), following.token_type == TokenType.DOT):
                effects.functions.add(name.text.lower())

    def _refuse_disputed(self, text: str, tokens: list[Any]) -> None:
        ends = [0, *(token.end + 1 for token in tokens)]
        starts = [*(token.start for token in tokens), len(text)]
        between = "\n".join(text[end:start] for end, start in zip(ends, starts, strict=True))
        if "\0" in text or _EXECUTABLE_COMMENT.search(between) or "{#" in between:
            raise Unreadable("the SQL holds a NUL or a comment that a database may run; remove it")
        if not self._named and (_DISPUTED_COMMENT.search(between) or _DISPUTED_QUOTE.search(text)):
            raise Unreadable("databases read this SQL differently; remove comments, and quote text with ' alone")
        if any(token.text.lower() == "uescape" for token in tokens) or re.search(r'(?i)\bu&"', text):
            raise Unreadable("the SQL spells a name with escapes; write it plainly")

    def _walk(self, statement: Any, effects: Effects) -> None:
        stack: list[tuple[Any, frozenset[str]]] = [(statement, frozenset())]
        while stack:
            node, ctes = stack.pop()
            effects.kinds.update(_kinds(node))
            if clause := node.args.get("with_"):
                names = [self._name(cte.args["alias"].this) for cte in clause.expressions]
                if len(names) > 200:
                    raise Unreadable("the SQL has more than 200 WITH queries; send less at a time")
                # A WITH query sees those before it. Under its own name it reads the real table, unless recursive.
                for index, cte in enumerate(clause.expressions):
                    stack.append((cte, ctes.union(names[: index + bool(clause.args.get("recursive"))])))
                ctes = ctes.union(names)
            self._note_source(node, ctes, effects)
            stack += [(child, ctes) for child in node.iter_expressions() if child is not clause]

    def _note_source(self, node: Any, ctes: frozenset[str], effects: Effects) -> None:
        if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows):
            source = node.this.expression if isinstance(node.this, exp.Dot) else node.this
            if isinstance(source, exp.Func):
                name = (source.name if isinstance(source, exp.Anonymous) else source.sql_name()).lower()
                if not _ROW_MAKERS.fullmatch(name.removeprefix("exploding_").replace("j_s_o_n_", "json")):
                    effects.sources.add(name)
                return
            if isinstance(node, exp.TableFromRows):  # Snowflake: TABLE('name')
                effects.tables.add(("?",))
        if isinstance(node, exp.Table) and not node.args.get("rows_from"):
            parts = tuple(map(self._name, node.parts))
            if not (len(parts) == 1 and _is_no_table(node, parts[0], ctes)):
                effects.tables.add(parts)
        elif isinstance(node, exp.In) and isinstance(table := node.args.get("field"), exp.Column):  # SQLite: x IN t
            effects.tables.add(tuple(map(self._name, table.parts)))
        elif isinstance(node, exp.Show) and (target := node.args.get("target")):
            effects.tables.add(tuple(self._name(part) for part in (node.args.get("db"), target) if part))

    def _name(self, node: Any) -> str:
        if not isinstance(node, exp.Identifier):
            return "?"
        if node.quoted:
            # A quoted name is the bare one only where the database would fold the bare one to it.
            folded = self._dialect.normalize_identifier(node.copy()).name
            bare = self._dialect.normalize_identifier(exp.Identifier(this=node.name.lower(), quoted=False)).name
            if folded != bare:
                return f'"{node.name}"'
        return ("#" if node.args.get("temporary") else "") + str(node.name).lower()


def _has_side_effects(name: str, is_package: bool) -> bool:
    return name.startswith(("dbms_", "utl_")) if is_package else _SIDE_EFFECTS.fullmatch(name) is not None


def _is_no_table(node: Any, name: str, ctes: frozenset[str]) -> bool:
    """Whether a name in a table's place is that of a WITH query or an alias."""
    parent = node.parent
    if isinstance(parent, exp.Lock) or (isinstance(parent, exp.Delete) and node.arg_key == "tables"):
        return True
    is_read = isinstance(parent, exp.From | exp.Join | exp.Subquery) or node.arg_key == "using"
    return is_read and (name in ctes or name == "dual")


def _kinds(node: Any) -> Iterator[str]:
    """What one node does. A query that feeds another statement is a part of that statement."""
    if isinstance(node, exp.Command):
        raise Unreadable("this kind of statement cannot be checked; use plain SQL")
    if isinstance(node, exp.Alias | exp.TableAlias):
        alias = node.args.get("alias") or node.this
        if isinstance(alias, exp.Identifier) and not alias.quoted and alias.name.lower() in _NEVER_AN_ALIAS:
            raise Unreadable("a keyword stands where an alias would; quote it, or end each statement with `;`")
    elif type(node) in _KINDS and not (isinstance(node, exp.Drop) and isinstance(node.parent, exp.Alter)):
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
