"""Judges the address that a call fetches."""

import re
from functools import cache
from ipaddress import ip_address

from siderail.detectors.effects.assessment import Assessment, Request
from siderail.detectors.effects.catalogue import listed
from siderail.detectors.links.hosts import HostList, host_of

URL = re.compile(r"""\b[a-zA-Z][a-zA-Z+]{1,8}://[^\s<>"'`]+""")

_PARTS = re.compile(r"(?:([a-z][a-z+]*):[/\\]+)?([^/?#]*)([^#]*)", re.IGNORECASE | re.DOTALL)
_PAGE_NUMBER = re.compile(r"\?(?:[a-z_]{1,12}=(?:\d{1,4}|[a-z]{2}|true|false)&?){1,2}\Z")
_WORD = re.compile(r"(?:[A-Z]?[a-z]{2,20}){1,5}[A-Z]{0,4}\d{0,4}|[a-z]?\d{0,6}[a-z]?|[A-Z]{1,12}|[a-z]\d\d?[a-z]+")
_MAX_PLAIN_LENGTH = 120


@cache
def _local() -> HostList:
    return HostList(listed("local_hosts"))


def mention(url: str, subject: str, assessment: Assessment) -> None:
    """An address that is given to a program which may or may not fetch it."""
    fetch(url, subject, fetched := Assessment())
    assessment.requests += fetched.requests


def fetch(url: str, subject: str, assessment: Assessment) -> None:
    scheme, authority, rest = _PARTS.findall(url.strip())[0]
    # A browser ends the authority at a backslash. Most libraries read on, to the last `@`.
    hosts = {host_of(authority.partition("\\")[0]), host_of(authority.rpartition("@")[2])}
    if scheme.lower() == "file" or any(host and _is_local(host) for host in hosts):
        assessment.add("local_address", subject)
    elif None in hosts:
        assessment.add("unknown", subject, "its address cannot be read")
    else:
        assessment.reads_outside_content = True
        is_plain = "@" not in authority and _is_plain(rest)
        assessment.requests += [Request(subject, str(host).removeprefix("www."), is_plain, url) for host in hosts]


def _is_local(host: str) -> bool:
    try:
        return not ip_address(host.strip("[]")).is_global
    except ValueError:
        return "." not in host or host in _local()


def _is_plain(path: str) -> bool:
    path = _PAGE_NUMBER.sub("", path)
    words = re.split(r"[/._~@-]", path)
    return len(path) <= _MAX_PLAIN_LENGTH and all(len(word) <= 40 and _WORD.fullmatch(word) for word in words)
