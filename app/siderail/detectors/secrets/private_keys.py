"""Rules for private keys: whole, cut off at either end, escaped, or quoted line by line."""

import re

from siderail.detectors.secrets.randomness import looks_random
from siderail.detectors.secrets.rule import Stretches, secret_rule

_LABEL = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{3,5}"
_BEGIN = rf"-{{3,5}} ?BEGIN {_LABEL}"
_END = rf"-{{3,5}} ?END {_LABEL}"
_DIGIT = "[A-Za-z0-9+/=]"
# Between a key's lines: white space, escaped or not, and whatever joins string literals.
_GAP = r"""(?:[\s"'`,.]|\\+[nrt"\s]|\s\+\s|&#x?[0-9A]+;|<br ?/?>)+"""
_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]*"
_LINE = f"{_DIGIT}{{16,}}"
_FULL_LINE = f"{_DIGIT}{{60,}}"

_TEXT = r"(?:-{0,3}[^\n-])*"  # Anything on a line but a key's first or last.
_JWK_FIELD = '"(?:d|p|q|dp|dq|qi|k)": ?"'

_MATERIAL = re.compile(_LINE)
_SHORT_TAIL = re.compile(rf"{_GAP}({_DIGIT}{{1,15}})\Z")
_TAIL = 64  # Characters in which to look for it.


def _judge_key(text: str, start: int, end: int) -> Stretches:
    if any(looks_random(line[0]) for line in _MATERIAL.finditer(text, start, end)):
        # After a key that was cut off, a word on the next line is no part of it.
        tail = _SHORT_TAIL.search(text, max(start, end - _TAIL), end)
        is_word = tail and tail[1].isalpha() and (tail[1].islower() or tail[1].istitle())
        yield start, tail.start() if tail and is_word else end


def _armour(edge: str, label: str = "") -> str:
    return f"{'-' * 5}{edge} {label}PRIVATE KEY{'-' * 5}"


_OPEN, _CLOSE = _armour("BEGIN"), _armour("END")

RULES = (
    secret_rule(
        "private key",
        rf"{_BEGIN}(?:{_GAP}{_FIELD})*(?:{_GAP})?{_LINE}(?:{_GAP}{_LINE})*"
        rf"(?:(?:{_GAP}{_DIGIT}+){{0,2}}(?:{_GAP})?{_END}|{_GAP}{_DIGIT}+)?",
        _judge_key,
        sign="PRIVATE KEY",
        hits=(
            f"key:\n«{_OPEN}\n<base64 64>\n<base64 64>\n<base64 6>==\n{_CLOSE}»\ndone",
            f'{{"pem": "«{_OPEN}\\n<base64 64>\\n<base64 20>\\n{_CLOSE}»\\n", "id": 7}}',
            f"«{_OPEN} <base64 64> <base64 64> {_CLOSE}» on one line",
            f'pem = "«{_OPEN}\\n" +\n  "<base64 64>\\n" +\n  "{_CLOSE}»";',
            f"«{_armour('BEGIN', 'RSA ')}\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,<HEX 32>\r\n\r\n"
            f"<base64 64>\r\n{_armour('END', 'RSA ')}»",
            f"«{_armour('BEGIN', 'OPENSSH ')}\n<base64 70>\n<base64 30>»\nThat is all I have.",
            f"«{_OPEN}\n<base64 64>\n<base64 8>7»",
        ),
        misses=(
            f'if pem.startswith("{_OPEN}"):\n    end = "{_CLOSE}"',
            f"{_OPEN}\n...\n{_CLOSE}",
            f"{_OPEN}\nPasteYourPrivateKeyHere\n{_CLOSE}",
            f"{_OPEN}\n<base64 64>\n{_CLOSE}".replace("PRIVATE", "PUBLIC"),
        ),
    ),
    secret_rule(
        "private key with something before each line",
        rf"{_BEGIN}[^\w\n-]*\n(?:{_TEXT}\n){{0,3}}?(?:{_TEXT}{_FULL_LINE}{_TEXT}\n)*{_TEXT}{_FULL_LINE}"
        rf"(?:(?:{_TEXT}\n){{1,3}}?{_TEXT}{_END})?",
        _judge_key,
        sign="PRIVATE KEY",
        hits=(
            f"1\t«{_OPEN}\n2\t<base64 64>\n3\t<base64 64>\n4\t<base64 8>\n5\t{_CLOSE}»\n6\tdone",
            f"web-1 | «{_OPEN}\nweb-1 | <base64 64>\nweb-1 | <base64 64>»\nweb-1 | stopped",
        ),
        misses=(f"# {_OPEN}\n# {'/' * 70}\n# {_CLOSE}",),
    ),
    secret_rule(
        "private key without its start",
        rf"""(?:(?m:^)|")((?:{_FULL_LINE}{_GAP})+(?:{_DIGIT}+{_GAP}){{0,2}}{_END})""",
        _judge_key,
        sign="PRIVATE KEY",
        hits=(f"$ tail -3 id\n«<base64 64>\n<base64 22>==\n{_CLOSE}»\n",),
        misses=(f"<base64 64>\n{'-' * 5}END CERTIFICATE{'-' * 5}",),
    ),
    secret_rule(
        "PuTTY private key",
        rf"Private-Lines: \d+\s+((?:{_LINE}\s+)*{_LINE}(?:\s+{_DIGIT}*[=0-9+/]{_DIGIT}*)?)",
        sign="Private-Lines",
        hits=("Private-Lines: 2\n«<base64 64>\n<base64 6>==»\nPrivate-MAC: <hex 40>",),
        misses=("Public-Lines: 1\n<base64 64>",),
    ),
    secret_rule(
        "private part of a JSON Web Key",
        rf'{_JWK_FIELD}([\w-]{{42,}})"',
        lambda text, start, end: [(start, end)] if not text[start:end].islower() else [],
        sign=_JWK_FIELD,
        hits=('{"kty": "EC", "x": "<url 43>", "d": "«<url 43>»"}',),
        misses=('{"kty": "RSA", "n": "<url 342>", "e": "AQAB"}', '{"d": "<hex 64>"}'),
    ),
)
