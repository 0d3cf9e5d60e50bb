"""Rules for values that are assigned to a secret's name: in configuration, code, headers and queries."""

import re

from siderail.detectors.secrets.named import COPULA, NAME, Found, Stretch, named_rule
from siderail.detectors.secrets.names import Holds
from siderail.detectors.secrets.unquoted import is_call, is_chosen, stands_out, trimmed
from siderail.detectors.secrets.values import SCHEME, fits, is_generated, is_plain_words

_QUOTE = "[\"']"
# What may close a name, as in `"password"`, `env["PASSWORD"]`, `password[]` and `**Password**`.
_CLOSED = r"""["'`*\[\]]{0,3}[ \t]*"""
_ASSIGNED = rf"{_CLOSED}(?:=>|:=|\?=|:-|<- |-> |[:=])(?:\*\*| !!str)?[ \t]*"
_VALUE_FIELD = rf"{_QUOTE}?,?\s*{_QUOTE}?[Vv]alue{_QUOTE}? ?[:=] ?"
_BEFORE_A_STRING = (
    rf"""(?:{_QUOTE}:| =)\r?\n[ \t]*""",
    rf"{_ASSIGNED}(?:(?:new )?(?:Secret\w*|String|Some)(?:::\w+)?\()?",
    r"(?:: ?(?:&'static )?[\w&\[\]|?.]+(?: \| \w+)*| string) = ",
    _VALUE_FIELD,
    r'"(?: [\w-]+="[^"\n]*"){1,3} value=',  # An HTML input.
    r'" \{\s+(?:\w+ +=[^\n]+\s+){0,3}default += ',  # A Terraform variable.
    r"""["')\]]{0,2} (?:===?|\|\||\?\?|or) """,
    rf"{_QUOTE}, ?|[( ]| {COPULA}:? ",
)
# The closing quote may have been cut off.
_STRING = "|".join(rf"{quote}(?:[^{quote}\\\n]|\\[^\n])+" for quote in "\"'`") + r"|[“‘][^“”‘’\n]+"

# ASCII and the alphabets that use spaces, less quotes, `=`, `:` and the backslash.
_PLAIN = r"[!#-&(-9;<>-\[\]-_a-~À-ԯ]"
_PIECE = rf"(?:{_PLAIN}|\\[a-mo-qsu-zA-Z0-9\\]|[\"'`][A-Za-z0-9])"
# A value passes only a few `=` and `:`, so that a chain of names is read in linear time.
_BARE = rf"(?P<value>{_PLAIN}{_PIECE}*(?:[=:]{{1,3}}{_PIECE}*){{0,8}})"

_SCHEME = re.compile(f"{SCHEME} +")
# The quote closed a string instead of opening one: `"password=" + pw + "&"`.
_BETWEEN_STRINGS = re.compile(r"[,;)\]}]+(?: |$)|[+.,]\$?[\w.()\[\]]*[+.,]$|[,:]$|\)[.;,)]")
_CALL_THAT_SETS = re.compile(r"(?:^|\.)(?:set|with)[A-Za-z_]+$")
_NEXT_FIELD = re.compile(r"[;&,|](?:amp;)?[A-Za-z_][a-zA-Z_.-]*[=:]|</[A-Za-z]|<br")
_NEXT_PARAMETER = re.compile(r"[&#>]|</")
_PREFIXED_STRING = re.compile(r"""[bruf]{1,2}["']""")
_FIELD = re.compile(r"[a-z_.]{2,}=[^=]")


def _sort_for(value: str, found: Found) -> Holds:
    """Some doubtful names are settled by how they and their value are written."""
    is_test_result = found.name == "PASS" and found.rest["link"] == ": "
    if found.name.lower() == "pass" and not is_test_result and found.rest["link"].strip() and is_chosen(value):
        return Holds.PASSWORD
    if found.name.endswith("_TOKEN") and found.rest["link"] == "=":
        return Holds.KEY
    return found.sort


def _read_quoted(found: Found) -> Stretch:
    text, link = found.rest.string, found.rest["link"]
    start, end = found.rest.start("value") + 1, found.rest.end("value")
    scheme = _SCHEME.match(text, start, end)
    start = scheme.end() if scheme else start
    value = text[start:end]
    if _BETWEEN_STRINGS.match(value):
        return None
    # A list of names, a call or a sentence ties a string to the name less firmly than an assignment.
    if link == "(":
        loose = not _CALL_THAT_SETS.search(found.name)
    elif link == " ":
        loose = not found.name.isupper() and not found.name.startswith("--")
    else:
        loose = link.endswith((",", ", ", "or "))
    if loose and not is_chosen(value) and not is_generated(value):
        return None
    return (start, end) if fits(value, found.name, Holds.KEY if scheme else _sort_for(value, found)) else None


def _read_bare(found: Found) -> Stretch:
    start, name, link, scheme = found.rest.start("value"), found.name, found.rest["link"], found.rest["scheme"]
    if link == ":" and (found.opener == "/" or found.opener + name == ":secret"):  # A URL's user, or in an ARN.
        return None
    if found.rest["value"].startswith(name + link):  # In `token=token=…`, the last one has the value.
        return None
    in_query = link == "=" and found.opener in ("?", "&")
    written = (_NEXT_PARAMETER if in_query else _NEXT_FIELD).split(found.rest["value"], 1)[0]
    value = trimmed(written)
    if not fits(value, name, Holds.KEY if scheme else _sort_for(value, found)):
        return None
    if (link != "=" and _FIELD.match(value)) or _PREFIXED_STRING.match(value):
        return None
    tight = link == "=" and not written.endswith((",", ")"))
    if scheme or in_query or link == ":-" or (tight and (name.isupper() or name[0] == "-" or found.opener == ";")):
        # Headers, queries, environment files, options and connection strings hold no expressions.
        is_data = not is_call(written)
    else:
        ends_line = found.rest["after"].strip() in ("", "#") and " =" not in link
        is_data = stands_out(written) or ((tight or ends_line) and is_plain_words(written, found.sort))
    return (start, start + len(value)) if is_data else None


def _read_element(found: Found) -> Stretch:
    return found.rest.span("value") if fits(found.rest["value"], found.name, found.sort) else None


def _read_argument(found: Found) -> Stretch:
    """After an option, a plain word may be the sentence or the help text going on."""
    start, value = found.rest.start("value"), trimmed(_NEXT_FIELD.split(found.rest["value"], 1)[0])
    is_data = not value.startswith("--") and stands_out(value)
    return (start, start + len(value)) if is_data and fits(value, found.name, found.sort) else None


RULES = (
    named_rule(
        "quoted value",
        NAME,
        rf"""(?P<link>{"|".join(_BEFORE_A_STRING)})[bruf@]?(?:""|'')?(?P<value>{_STRING})""",
        _read_quoted,
        sign=rf"""{_CLOSED}(?:[:=?,()|]|<- |-> )|{_VALUE_FIELD}|" [{{a-z]"""
        rf"""| string|["'\]]* or | (?:{COPULA}:? )?[bruf@]?["'`“‘]""",
        hits=(
            'key = process.env.API_KEY || "«<alnum 32>»"',
            'var password string = "«<alnum 12>»"',
            'char password[] = "«<alnum 12>»";',
            'password = SecretStr("«<alnum 12>»")',
            '"password":\n  "«<alnum 12>»"',
            'password = """«<alnum 12>»"""',
            "my password is “«tulip»”",
            'DB_PASSWORD="«two words»"',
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
            'variable "db_password" {\n  type    = string\n  default = "«<alnum 12>»"\n}',
            '<input name="password" type="hidden" value="«<alnum 12>»">',
            'password <- "«<alnum 12>»"',
            'MAPS_KEY = "«<alnum 30>»"',
            'password="«<alnum 12>»',
        ),
        misses=(
            'secret "db-creds-7f9c" not found',
            'ACCESS_TOKEN = "access_token"; PASSWORD = "Password"; API_KEY_HEADER = "X-Api-Key"',
            '{"password": "Enter your password", "token": "punctuation", "api_key": ""}',
            "hdr = {'Authorization': f'Bearer {tok}'}",
            '{"Authorization": "Basic <username>:<password>"}',
            'input("Password: ") + ask("again")',
            'url = "?password=" + pw + "&x=1"',
            'api_key = "YOUR_API_KEY"; password = "${DB_PASS}"; secret = "[SECRET]"',
            'fields = ("password", "remember")',
            '{"next_page_token": "<alnum 40>", "private_key": "/etc/ssl/app.key"}',
            '"password": "$2b$12$<alnum 53>"',
            'CACHE_KEY = "<hex 32>"',
        ),
    ),
    named_rule(
        "bare value",
        NAME,
        rf"(?P<link>: [|>]-?\r?\n +|{_ASSIGNED}|{_VALUE_FIELD})(?:(?P<scheme>{SCHEME}) +)?"
        rf"{_BARE}(?P<after>[ \t]?[^\n]?)",
        _read_bare,
        sign=rf"{_CLOSED}(?:[:=?]|<- |-> )|{_VALUE_FIELD}",
        hits=(
            "user=app password=«tulip» db=shop",
            "DB_PASSWORD=«correct_horse.battery»",
            "API_KEY_STAGING=«<alnum 32>» AUTH_SALT=«<alnum 32>» DBPASS=«tulip»",
            "user: app, pass: «hunter22»",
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
            "password = «78yv<letters 4>JO»",
            "PASSWORD=PASSWORD=«tulip»",
            "secret_key: !!str «<alnum 30>»",
        ),
        misses=(
            "arn:aws:secretsmanager:us-east-1:<digits 12>:secret:db-AbCdEf",
            "auth: request_id=<uuid 36>",
            "secret: shop-tls\npassword: SecretStr\nTOKEN_ID=<hex 32>",
            "Next page token: <alnum 30>",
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
            "Token: 0x<hex 40>",
            'access_token = f"test_access_token_{secrets.token_hex(32)}"',
            "--- PASS: TestLogin8 (0.01s)",
            "token=Token{<hex 7> ActivityRecord} PublicKeyToken=<hex 16>",
            "[SECRET]: <alnum 20>",
        ),
    ),
    named_rule(
        "XML element",
        NAME,
        r'(?:(?:"|(?: [\w:]+="[^"<>\n]*")+)?>|</key>'
        r"\s*<string>|</name>\s*<value>)\s*(?:<!\[CDATA\[)?(?P<value>[^\s<>\]]+)(?:\]\]>)?\s*</",
        _read_element,
        sign=r'"?[<>]| [\w:]+="',
        hits=(
            '<entry key="password">«<alnum 12>»</entry>',
            "<db:Password>«tulip»</db:Password>",
            '<wsse:Password Type="PasswordText">«tulip»</wsse:Password>',
            "<key>ApiKey</key>\n<string>«<hex 32>»</string>",
        ),
        misses=(
            "<password>${env.PASS}</password>",
            "<token>word</token>",
            "<label for=password>Name</label>",
        ),
    ),
    named_rule(
        "option or directive",
        rf"(?:--|ENV )[\w-]*(?:{NAME})|-(?:src|dest)?(?:store|key)pass",
        f" +{_BARE}",
        _read_argument,
        sign=" ",
        hits=(
            "deploy --api-key «<alnum 24>» --password «tulip7»",
            "ENV DB_PASSWORD «<alnum 12>»",
            "keytool -list -storepass «<alnum 12>7a»",
        ),
        misses=("--password PASSWORD  the password", "--password --verbose", "pass --password instead"),
    ),
)
