"""Refuses SQL that a database may read differently from the parser.

The parser could take a clause for a comment, a string or an alias, and the guard would never see it.
"""

import re
from typing import Any

from sqlglot import Dialect, TokenType, exp
from sqlglot.dialects.mysql import MySQL

from siderail.detectors.unreadable import Unreadable

# What may stand between tokens. Other spaces are letters to MySQL and PostgreSQL. Only some databases end a line
# at a lone CR, or nest comments. `/*!` is run by MySQL and `/*M!` by MariaDB.
_GAP = r"(?:[ \t\r\n\f]|{line_comment}[^\r\n]*+(?:\r?\n|\r?\Z)|/\*(?!M?!)(?:(?!/\*|\*/).)*+\*/)*+"
_ANY_GAP = re.compile(_GAP.format(line_comment="(?:--|//|#)"), re.DOTALL)
# To MySQL `--` starts a comment only before a space, and `1--1` is 2.
_MYSQL_GAP = re.compile(_GAP.format(line_comment=r"(?:--++(?![^ \t\r\n])|#)"), re.DOTALL)

# MySQL reads `1.FROM` and `1e0FROM` as a number and a keyword, and `\NFROM` as NULL and one.
_NUMBER_THEN_WORD = re.compile(
    r"(?<![\w$])(?P<number>(?>\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?+)(?P<word>[^\W\d]\w*|\$)|\\N", re.IGNORECASE
)
_RADIX_OR_GROUPS = re.compile(r"0x[\da-f]+|0b[01]+|0o[0-7]+|\d+(?:_\d+)+", re.IGNORECASE)
_QUOTED = re.compile(r"""['"`]|^\[.|^\$\w*\$""")
_ESCAPED_NAME = re.compile(r'\bu&"', re.IGNORECASE)
# `@` alone is a variable to MySQL, and a name may end in a dot. The parser takes the keyword after it for the name.
_UNFINISHED_VARIABLE = re.compile(r"@(?:[\w$.]*\.)?\s+(?:from|into|union|join)\b", re.IGNORECASE)
_CLAUSES = ("from", "join", "into", "union", "select", "table")
# Without a dialect: quotes that databases end in different places.
_AMBIGUOUS_QUOTE = re.compile(r"""\\['"]|\$\w*+\$|\[[^\[\]'"]*+['"][^\[\]'"]*+\]|(?<!['\w])[qQ]'[^\w\s,;)]""")


def check_tokens(text: str, tokens: list[Any], dialect: Dialect) -> None:
    is_any = type(dialect) is Dialect
    gap = _MYSQL_GAP if is_any or isinstance(dialect, MySQL) else _ANY_GAP
    ends = [0, *(token.end + 1 for token in tokens)]
    starts = [*(token.start for token in tokens), len(text)]
    if "\0" in text or not all(gap.fullmatch(text[end:start]) for end, start in zip(ends, starts, strict=True)):
        raise Unreadable("the SQL holds a comment or a character that a database may read differently; remove it")
    if is_any and (_AMBIGUOUS_QUOTE.search(text) or any(text[token.start] == "`" for token in tokens)):
        raise Unreadable("databases read this SQL differently; quote text with ' alone")
    # The parser takes `#>` for an operator. To MySQL it starts a comment, which can hide a quote on that line.
    last_line = text.rstrip().rfind("\n")
    if gap is _MYSQL_GAP and any(text[token.start] == "#" and token.start < last_line for token in tokens):
        raise Unreadable("a `#` in the SQL may start a comment; write the statement on one line")
    if any(token.text.lower() == "uescape" for token in tokens) or _ESCAPED_NAME.search(text):
        raise Unreadable("the SQL spells a name with escapes; write it plainly")
    code = _code(text, tokens)
    if not all(_is_one_token(match, dialect) for match in _NUMBER_THEN_WORD.finditer(code)):
        raise Unreadable("a number in the SQL runs into a word; put a space between them")
    if _UNFINISHED_VARIABLE.search(code):
        raise Unreadable("a variable in the SQL has no name, or one that ends in a dot; name it plainly")


def check_trees(text: str, tokens: list[Any], statements: list[Any]) -> None:
    """The parser drops the arguments of a function that it does not expect, and takes `(TABLE t)` for a column."""
    nodes = [node for statement in statements for node in statement.walk()]
    names = {node.meta.get("start"): node for node in nodes if isinstance(node, exp.Identifier)}
    selects = sum(isinstance(node, exp.Select) for node in nodes)
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if text[token.start - 1 : token.start] in (".", ":", "@") or _QUOTED.search(text[token.start : token.end + 1]):
            continue
        selects -= token.token_type == TokenType.SELECT
        is_misread = token.text.lower() in _CLAUSES and token.start in names and not _is(before, TokenType.ALIAS)
        if _is(before, TokenType.L_PAREN) and token.token_type == TokenType.TABLE and not _is(after, TokenType.L_PAREN):
            is_misread = not (after and after.start in names and isinstance(names[after.start].parent, exp.Table))
        if is_misread:
            raise Unreadable("a keyword in the SQL stands where a name would; quote it, or write SELECT ... FROM")
    if selects < 0 and not any(isinstance(node, exp.Grant | exp.Revoke | exp.Command) for node in nodes):
        raise Unreadable("a subquery in the SQL cannot be checked where it stands; move it into a WITH query")


def _is(token: Any, kind: TokenType) -> bool:
    return token is not None and token.token_type == kind


def _code(text: str, tokens: list[Any]) -> str:
    """The text without its comments, strings and quoted names."""
    pieces, end = [], 0
    for token in tokens:
        written = text[token.start : token.end + 1]
        if token.start > end:
            pieces.append(" ")
        if _QUOTED.search(written):
            pieces.append("'")
        elif token.start >= end:  # some tokens overlap the one before
            pieces.append(written)
        end = token.end + 1
    return "".join(pieces)


def _is_one_token(match: re.Match[str], dialect: Dialect) -> bool:
    """Such as `0xFF`, Hive's `10L`, or MySQL's name `2fa_codes`."""
    if not match["number"]:
        return False
    if _RADIX_OR_GROUPS.fullmatch(match[0]) or match["word"].upper() in dialect.tokenizer_class.NUMERIC_LITERALS:
        return True
    return match["number"].isdigit() and dialect.IDENTIFIERS_CAN_START_WITH_DIGIT
