"""Whether an address leads somewhere allowed, as a browser or an HTTP library would read it."""

import html
import re
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from ada_url import parse_url

_IGNORED = re.compile(r"\A[\0- ]+|[\t\r\n]|[\0- ]+\Z")
_SCHEME = re.compile(r"([a-z][a-z\d+.-]*):", re.IGNORECASE)
_AUTHORITY = re.compile(r"[/\\]*+([^/?#]*)")
_PORT = re.compile(r":[^:\]@]*\Z")
_BYTE = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_USUAL_FORM = re.compile(rf"(?:{_BYTE}\.){{3}}{_BYTE}|(?:(?!xn--)[a-z\d-]++\.)++[a-z]++", re.ASCII)
_MARKDOWN_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_SPECIAL = frozenset({"http", "https", "ftp", "ws", "wss"})
"""The schemes that have a host with or without slashes."""
_SCRIPT = re.compile(r"(?:javascript|vbscript):|data:[^,]*(?:html|xml|script)", re.IGNORECASE)
_LOCAL = frozenset({"data", "file", "blob", "view-source", "jar"})


def host_of(authority: str) -> str | None:
    """In one spelling: lower case, Punycode, and the usual form of an IP address."""
    if _USUAL_FORM.fullmatch(authority):
        return authority
    try:
        host = parse_url(f"http://{_PORT.sub('', authority)}/", attributes=("hostname",))["hostname"].rstrip(".")
    except ValueError:
        return None
    mapped = IPv6Address(host[1:-1]).ipv4_mapped if host.startswith("[") else None
    return str(mapped) if mapped else host


class HostList:
    """Hosts, `*.domains`, IP ranges and `schemes:`. Raises ValueError for an entry that is none of them."""

    def __init__(self, entries: Sequence[str]) -> None:
        self.schemes: set[str] = set()
        self._hosts: set[str] = set()
        self._endings: tuple[str, ...] = ()
        self._ranges: list[IPv4Network | IPv6Network] = []
        for entry in entries:
            self._add(entry.strip())

    def _add(self, entry: str) -> None:
        name = entry.removeprefix("*.")
        if entry == "*":
            self._endings += ("",)
        elif _SCHEME.fullmatch(entry) and entry[:-1].lower() not in _SPECIAL:
            self.schemes.add(entry[:-1].lower())
        elif re.fullmatch(r"[\d.]+/\d+|\[?[\da-fA-F]*:[\da-fA-F.]*:[\da-fA-F:.]*\]?(?:/\d+)?", entry):
            self._ranges.append(ip_network(re.sub(r"[\[\]]", "", entry), strict=False))
        elif re.search(r"[*/:@?#\\]|^\.", name) or not (host := host_of(name)):
            raise ValueError(
                f"`{entry}` is not a host; write example.com or *.example.com, without scheme, port or path"
            )
        elif name == entry:
            self._hosts.add(host)
        else:
            self._endings += (f".{host}",)

    @property
    def last_labels(self) -> frozenset[str]:
        return frozenset(name.rpartition(".")[2] for name in (*self._hosts, *self._endings) if name)

    def __contains__(self, host: str) -> bool:
        if host in self._hosts or host.endswith(self._endings):
            return True
        try:
            return bool(self._ranges) and any(ip_address(host.strip("[]")) in addresses for addresses in self._ranges)
        except ValueError:
            return False


class Hosts:
    def __init__(self, allow: Sequence[str] | None, deny: Sequence[str] | None) -> None:
        self._allow = HostList(allow) if allow is not None else None
        self._deny = HostList(deny or ())
        self.denied_endings = frozenset(map(re.escape, self._deny.last_labels))

    def denies(self, name: str) -> bool:
        """Whether a bare name is on the deny list."""
        return (host := host_of(name)) is not None and host in self._deny

    def refuses_markup(self, address: str) -> bool:
        """For an address in Markdown or HTML, whose escapes a renderer may undo."""
        readings = {address, html.unescape(address), html.unescape(_MARKDOWN_ESCAPE.sub(r"\1", address))}
        return any(map(self.refuses, readings))

    def refuses(self, address: str) -> bool:
        """A relative address, and one such as `mailto:` that is not fetched, passes."""
        address = _IGNORED.sub("", address)
        found = _SCHEME.match(address)
        scheme, rest = (found[1].lower(), address[found.end() :]) if found else ("", address)
        if scheme in self._deny.schemes:
            return True
        if self._allow and scheme in self._allow.schemes:
            return False
        if _SCRIPT.match(address) or (self._allow and scheme in _LOCAL):
            return True
        if scheme not in _SPECIAL and not rest.replace("\\", "/").startswith("//"):
            return False
        if scheme == "file" and rest.startswith("///"):
            return False
        authority = _AUTHORITY.findall(rest)[0]
        # A browser ends the authority at a backslash. Most libraries read on, to the last `@`.
        readings = {authority.partition("\\")[0], *([authority.rpartition("@")[2]] if "@" in authority else [])}
        return any(self.refuses_host(reading) for reading in readings if re.search(r"[^\s.…]", reading))

    def refuses_host(self, authority: str) -> bool:
        host = host_of(authority)
        return host is None or host in self._deny or (self._allow is not None and host not in self._allow)
