"""Rules for secrets that only the name beside them gives away, in configuration, code and prose.

A rule's candidate is the name, and its judge reads the value from there. So the search goes on
right after each name, and a value that is turned down cannot swallow the next one.
"""

import re
from collections.abc import Callable
from functools import cache

from siderail.detectors.scanner import Rule
from siderail.detectors.secrets.names import KEY_KINDS, PASSWORD_WORDS, QUALIFIERS, Holds, holds
from siderail.detectors.secrets.readings import (
    BARE,
    QUOTED,
    Found,
    read_bare,
    read_prose,
    read_quoted,
    read_word,
)
from siderail.detectors.secrets.rule import Stretches, before, secret_rule
from siderail.detectors.secrets.values import SCHEME

_PASSWORD = f"{'|'.join(PASSWORD_WORDS)}|pass(?: ?phrase| code)?|pwd?|psk|pin(?:[ _]?code)?|otp|mot de passe"
_KEY = (
    f"(?:{'|'.join(KEY_KINDS)}|app|application|account|client|session|functions)[ _.-]?key"
    "|secret|token|auth|authorization|credentials?|bearer|jwt|_pat|密钥|令牌"
)
_SUFFIX = rf"(?:[_-]?(?:{'|'.join(sorted(QUALIFIERS))}))?(?:_?\d\d?)?"
_NAME = f"(?i:(?:{_PASSWORD}|{_KEY}){_SUFFIX})|_KEY"
_NAME_BACKWARDS = re.compile(r"[A-Za-z0-9_.-]*")
_INNOCENT_KEY = re.compile("PUB|CACHE|PRIMARY|FOREIGN|PARTITION|SORT|IDEMPOTENCY|OBJECT|ROUTING|SITE|GPG|HOST|ANON")

_CLOSED = r"""["'`*\]]{0,3}[ \t]*"""  # What may close a name: `"password"`, `env["PASSWORD"]`, `**Password**`.
_ASSIGNED = rf"{_CLOSED}(?:=>|:=|\?=|:-|[:=])(?:\*\*)?[ \t]*"
_TYPED = r": ?[\w&\[\]|?' ]{1,24} = "
_QUOTE = "[\"']"
_VALUE_FIELD = rf"""{_QUOTE}?(?:,?\s*{_QUOTE}?[Vv]alue{_QUOTE}? ?[:=] ?|</key>\s*<string>|</name>\s*<value>)"""
_SCHEME = f"(?:(?P<scheme>{SCHEME}) +)?"
_COPULA = "(?i:is|was|to|as|be|now|ist|lautet|es|est|è|é)"
_FEW_WORDS = r"(?: [\w'.@-]+){0,5}?"
_MARKED_WORD = r"[!-~]*(?:[0-9]|[!@#$%^&*+=_][A-Za-z]|[a-z][A-Z])[!-~]*"


def _named_rule(
    title: str,
    name: str,
    rest: str,
    read: Callable[[Found], tuple[int, int] | None],
    *,
    hits: tuple[str, ...],
    misses: tuple[str, ...],
) -> Rule:
    """`rest` follows the name. Both RE2 and `re` read it, and its group `value` holds the value."""
    compiled = cache(lambda: re.compile(rest, re.ASCII))

    def judge(text: str, start: int, end: int) -> Stretches:
        lead = before(text, start, _NAME_BACKWARDS)
        whole_name = lead + text[start:end]
        sort = holds(whole_name)
        if sort is None and whole_name.endswith("_KEY") and not _INNOCENT_KEY.search(whole_name):
            sort = Holds.MAYBE_KEY
        if sort and (match := compiled().match(text, end)):
            opener = text[start - len(lead) - 1 : start - len(lead)]
            if stretch := read(Found(opener, whole_name, sort, match)):
                yield stretch

    uncaptured = re.sub(r"\(\?P<\w+>", "(?:", rest)
    return secret_rule(title, f"({name}){uncaptured}", judge, hits=hits, misses=misses)


RULES = (
    _named_rule(
        "quoted value",
        _NAME,
        rf"(?P<link>{_ASSIGNED}|{_TYPED}| ===? |{_VALUE_FIELD}|{_QUOTE}, ?|[( ]| {_COPULA}:? )"
        rf"[bruf@]?{QUOTED}",
        read_quoted,
        hits=(
            'db_password = "«tulip»"',
            "{'clientSecret': '«<url 32>»', 'user': 'app'}",
            '{"password":"«ab\\"cd<alnum 4>»","pin":"«4821»"}',
            'log: "{\\"api_key\\": \\"«<hex 32>»\\"}"',
            'api_key: str = "«<alnum 20>»"',
            'const token = `«<alnum 40>»`; env["DB_PASS"] = "«<alnum 9>»"',
            "'passphrase' => '«correct horse battery staple»',",
            'headers.set("Authorization", "Bearer «<alnum 30>»")',
            'conn.setPassword("«<alnum 10>»")',
            '<add key="ApiKey" value="«<hex 32>»" />',
            '[{"name": "DB_PASSWORD", "value": "«tulip»"}]',
            "ALTER ROLE app WITH PASSWORD '«<alnum 10>»';",
            'MAPS_KEY = "«<alnum 30>»"',
            'password="«<alnum 12>»',
        ),
        misses=(
            'ACCESS_TOKEN = "access_token"; PASSWORD = "Password"; API_KEY_HEADER = "X-Api-Key"',
            '{"password": "Enter your password", "token": "punctuation", "api_key": ""}',
            "hdr = {'Authorization': f'Bearer {tok}'}",
            'input("Password: ") + ask("again")',
            'url = "?password=" + pw + "&x=1"',
            'api_key = "YOUR_API_KEY"; password = "${DB_PASS}"; secret = "[SECRET]"',
            'fields = ("password", "remember")',
            '{"next_page_token": "<alnum 40>", "private_key": "/etc/ssl/app.key"}',
            '"password": "$2b$12$<alnum 53>"',
            'CACHE_KEY = "<hex 32>"',
        ),
    ),
    _named_rule(
        "bare value",
        _NAME,
        rf"(?P<link>: [|>]-?\r?\n +|{_ASSIGNED}|{_VALUE_FIELD}){_SCHEME}{BARE}(?P<after>[ \t]?[^\n]?)",
        read_bare,
        hits=(
            "DB_PASSWORD=«<alnum 18>»\nPORT=80",
            "export SMTP_PASS=«tulip»",
            "db:\n  password: «tulip»\n  port: 5432",
            "PGPASSWORD=«p@ss,w;rd&<alnum 4>» psql",
            "Server=db;User Id=app;Password=«<alnum 8>!x»;Encrypt=true",
            "AccountName=shop;AccountKey=«<base64 86>==»;EndpointSuffix=core.windows.net",
            "GET /login?token=a&password=«tulip»&next=/ HTTP/1.1",
            "aws_secret_access_key = «<base64 40>»",
            "Authorization: Basic «<base64 22>==»",
            "curl -H 'X-Api-Key: «<uuid 36>»' localhost",
            "env:\\nAPI_TOKEN=«<hex 40>»\\nPORT=80",
            "- name: DB_PASSWORD\n  value: «<alnum 12>»",
            "**Password:** «Winter2031!»",
            "login(user=app, password=«Hunter22»)",
            "password: ${DB_PASSWORD:-«tulip7»}",
            "client_secret: >-\n  «<url 40>»",
            "密码：«tulip2031»，谢谢",
            "PIN: «4821»",
        ),
        misses=(
            "api_key = os.environ['BILLING_KEY']\npassword: ${DB_PASS}",
            "def login(password: str, token: Optional[Token] = None, secret: SecretStr): ...",
            "connect(password=password, api_key=self.key2, secret=cfg.oauth2Secret)",
            "password = getpass()\nself.password = hashed\n",
            "password: The one to sign in with.",
            "password: required\nsecret: true",
            "PWD=/home/app\nmax_tokens=2048\nbypass=<alnum 20>",
            "Authorization: Bearer $TOKEN\nAuthorization: Bearer [SECRET]\npassword=[EMAIL_1]",
            "DB_PASSWORD=\nPORT=8080",
            "password=********",
        ),
    ),
    _named_rule(
        "XML element",
        _NAME,
        r"(?P<link>>|</key>\s*<string>|</name>\s*<value>)(?:<!\[CDATA\[)?(?P<value>[^\s<\]]+)(?:\]\]>)?</",
        read_word,
        hits=("<db:Password>«tulip»</db:Password>", "<key>ApiKey</key>\n<string>«<hex 32>»</string>"),
        misses=(
            "<password>${env.PASS}</password>",
            "<token>word</token>",
            "<label for=password>Name</label>",
        ),
    ),
    _named_rule(
        "option or directive",
        rf"(?:--|ENV |login \S+ )[\w-]*(?:{_NAME})",
        rf"(?P<link> +){BARE}",
        read_word,
        hits=(
            "deploy --api-key «<alnum 24>» --password «tulip7»",
            "ENV DB_PASSWORD «<alnum 12>»",
            "machine example.com login app password «<alnum 12>»",
        ),
        misses=("--password PASSWORD  the password", "--password --verbose", "pass --password instead"),
    ),
    _named_rule(
        "password in prose",
        f"(?i:{_PASSWORD})",
        rf"(?P<link>{_FEW_WORDS}(?: {_COPULA}:?|:) | ?[是为為は] ?| )(?P<value>{_MARKED_WORD})",
        read_prose,
        hits=(
            "My password is «hunter22».",
            "The password for the db01 account is «<alnum 8>7!x», thanks",
            "I changed the Wi-Fi password to «Winter2031!»",
            "sign in as app with password «<alnum 10>4a» today",
            "Mein Passwort ist «Tulpe#77»",
            "我的密码是«tulip2031»。",
            "my PIN is «4821»",
        ),
        misses=(
            "I forgot my password. How do I reset it?",
            "My password is incorrect, and the password is 12 characters long.",
            "The password is base64-encoded and the password is UTF-8.",
            "Send the password to dana@example.com or pass the password to getUserInfo().",
        ),
    ),
    _named_rule(
        "key in prose",
        f"(?i:{_KEY})",
        rf"(?P<link>{_FEW_WORDS}[:,]? | ?[是为為は] ?)[\"'`(]?(?P<value>[\w+/~.-]{{15,}}[\w+/-]=*)",
        read_prose,
        hits=(
            "Here is my API key: «<hex 32>».",
            "The access token for staging is «<alnum 40>», keep it safe",
            "retrying with Bearer «<url 48>»",
        ),
        misses=(
            "The token was fixed in commit <hex 40>.",
            "token refreshed for request <uuid 36>",
            "See the token in AbstractTokenProviderFactory.",
        ),
    ),
)
