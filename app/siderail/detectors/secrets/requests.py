"""Rules for credentials that their place gives away: in a URL, a cookie header or a command line."""

import re

from siderail.detectors.scanner import CONTEXT
from siderail.detectors.secrets.names import Holds, holds
from siderail.detectors.secrets.rule import Stretches, secret_rule
from siderail.detectors.secrets.values import fits, is_generated, is_literal

_PORT = re.compile(r"\d{1,5}[/?#,;]")
_COOKIE = re.compile(r"(?:^|(?<=[\s;\"']))([\w.-]+)=\"?([^\s;\"']+)")
_SESSION = re.compile(r"(?i)sess|sid$|login|remember")
_COOKIE_PAIR = r"[\w.-]+=[!#-&(-:<-\[\]-~]*"
_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([!#-&(-\[\]-_a-~]+))"""
# Each command with the option that takes its password. MySQL reads `-p name` as a database.
_TAKES_PASSWORD = re.compile(
    r"(?:\b(?:mysql\w*|mariadb[\w-]*)\b[^\n|;]* -p"
    r"|(?:\bsshpass|\b(?:login|mongo\w*)\b[^\n|;]*) -p ?"
    r"|\bredis-cli\b[^\n|;]* -a "
    r"|\b(?:sqlcmd|bcp)\b[^\n|;]* -P ?)[\"']?\Z"
)


def _judge_password(text: str, start: int, end: int) -> Stretches:
    if fits(text[start:end], "", Holds.PASSWORD):
        yield start, end


def _judge_url_password(text: str, start: int, end: int) -> Stretches:
    if not _PORT.match(text, start, end):
        yield from _judge_password(text, start, end)


def _judge_generated(text: str, start: int, end: int) -> Stretches:
    if is_generated(text[start:end]):
        yield start, end


def _judge_cookies(text: str, start: int, end: int) -> Stretches:
    for cookie in _COOKIE.finditer(text[start:end]):
        name, value = cookie.groups()
        named = len(value) >= 6 and (_SESSION.search(name) or holds(name))
        if (named or (len(value) >= 16 and is_generated(value))) and is_literal(value):
            yield start + cookie.start(2), start + cookie.end(2)


def _judge_user_option(text: str, start: int, end: int) -> Stretches:
    value = text[start:end]
    if "curl" in text[max(0, start - CONTEXT) : start] or not (value.isdigit() or value.isalpha()):
        yield from _judge_url_password(text, start, end)


def _judge_password_option(text: str, start: int, end: int) -> Stretches:
    if _TAKES_PASSWORD.search(text[max(0, start - CONTEXT) : start]):
        yield from _judge_password(text, start, end)


RULES = (
    secret_rule(
        "password in a URL",
        r"""://[^\s:/?#"'<>\[]*:([^\s"'`/@]*[^\s"'`/]*[^\s"'`/@]|[\w+=]+(?:/[\w+=]*)+)@[\w\[${]""",
        _judge_url_password,
        hits=(
            "postgres://app:«<alnum 14>»@db.internal:5432/shop",
            "redis://:«tulip»@cache and amqp://a@b.example:«p@ss#<alnum 4>»@mq/",
            "s3://id:«a<base64 20>/<base64 18>»@bucket",
        ),
        misses=(
            "postgres://user:password@host/db or mysql://app:${DB_PASS}@db or ftp://a:[SECRET]@b",
            "http://localhost:8080/users/dana@example.com and http://host:80?to=dana@example.com",
        ),
    ),
    secret_rule(
        "password in a Go data source name",
        r"\w:([!#-&(-9;-~]+)@(?:tcp|unix)\(",
        _judge_password,
        hits=('sql.Open("mysql", "app:«<alnum 12>»@tcp(db:3306)/shop")',),
        misses=('"%s:%s@tcp(%s)/%s"',),
    ),
    secret_rule(
        "key in a URL",
        r"://([\w-]{20,})(?::|:x-oauth-basic)?@|[?&](?i:key|sig|(?:x-amz-|x-goog-)?signature)=([\w%+/=-]{20,})",
        _judge_generated,
        hits=(
            "https://«<hex 40>»@git.example.com/a.git",
            "https://a.example/b?sv=2024&sig=«<alnum 43>%3D»&sp=r",
        ),
        misses=("ssh://continuous-integration@example.com", "/search?key=quarterly-report-final"),
    ),
    secret_rule(
        "cookie header",
        rf"""(?i:cookie)["']?(?:: ?| )["']?({_COOKIE_PAIR}(?:; ?{_COOKIE_PAIR})*)""",
        _judge_cookies,
        hits=(
            "Cookie: theme=dark; sid=«<alnum 12>»; _x=«<hex 32>»",
            "Set-Cookie: session=«<url 40>»; Path=/",
        ),
        misses=("Cookie: theme=dark; lang=en-GB", "Set-Cookie: session={id}; Path=/; Max-Age=0"),
    ),
    secret_rule(
        "session cookie",
        r"(?i:jsessionid|phpsessid|connect\.sid)=([\w%.-]{15,}\w)",
        _judge_generated,
        hits=("GET /cart;jsessionid=«<HEX 32>»?a=1",),
        misses=("JSESSIONID=the-session-identifier",),
    ),
    secret_rule(
        "user and password option",
        r"""\s(?:-u ?|--user[ =]|--proxy-user )["']?[\w.@$-]+:([!#-&(-\[\]-_a-~]+)""",
        _judge_user_option,
        hits=("curl -s -u app:«tulip» https://example.com", "http \\\n --user 'app:«<alnum 12>7a»'"),
        misses=("docker run -u 1000:1000 --user app:staff web", 'curl -u "$USER:$PASS" example.com'),
    ),
    secret_rule(
        "password option",
        rf" -[paP] ?{_ARGUMENT}",
        _judge_password_option,
        hits=(
            "mysql -u root -p«<alnum 10>» shop",
            "sshpass -p '«tulip»' ssh db",
            "docker login -u app -p «<alnum 20>» registry.example.com",
            "redis-cli -h cache -a «<alnum 16>» ping",
        ),
        misses=("mkdir -p build/output", "mysql -u root -p shop", "docker run -p 8080:80 mysql"),
    ),
    secret_rule(
        "password in a statement",
        rf"""(?:(?i:identified (?:with \w+ )?by)|requirepass|masterauth) {_ARGUMENT}""",
        lambda text, start, end: (_judge_password if text[start - 1] in "\"'" else _judge_generated)(text, start, end),
        hits=("CREATE USER app IDENTIFIED BY '«tulip»';", "requirepass «<alnum 24>»"),
        misses=("Rows are identified by their number.", "IDENTIFIED BY 'password'"),
    ),
)
