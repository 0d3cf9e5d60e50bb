"""What a coding session has read, which hosts it knows, and what the scripts that it wrote would do."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from siderail import formats
from siderail.detectors import destinations
from siderail.detectors.effects import Assessment, Catalogue, Effect, Finding
from siderail.detectors.effects.addresses import URL
from siderail.detectors.effects.assessment import Request, through_script
from siderail.detectors.effects.catalogue import listed
from siderail.engine.check import Check
from siderail.engine.outcome import PASSED, Outcome
from siderail.guards.support.injection import with_encoder
from siderail.state.session import Session, StoreFailed

Test = Callable[[Check], bool]

_MAP = "exposure"
_EXPOSED = "exposed"
_MAX_LINKS = 500
_LOCAL_TOOLS = ("none", "list", "read", "search")
_NOT_OWN = "a temporary program that the session did not write"


class Exposure:
    """The store gets keyed digests of hosts, addresses and paths, never the values."""

    def __init__(self, check: Check, session: Session, keep: float) -> None:
        self._check, self._session, self._keep = check, session, keep

    def _key(self, *parts: str) -> str:
        return self._session.digest("\n".join(parts)).hex()

    async def _add(self, entries: dict[str, str]) -> None:
        if entries:
            await self._session.add({_MAP: entries}, self._keep)

    async def _lookup(self, keys: Collection[str]) -> dict[str, str]:
        return dict((await self._session.lookup({_MAP: keys}))[_MAP]) if keys else {}

    async def judge(self, assessment: Assessment, tightened: list[Effect]) -> tuple[list[Finding], list[Finding]]:
        """What the scripts that the call runs would do, and what fails only because of outside content."""
        requests = assessment.requests if "new_host" in tightened else []
        scripts = {self._key("script", key): subject for key, subject in assessment.scripts_run.items()}
        trust = [(request, list(self._trust_keys(request))) for request in requests]
        temporary = {
            self._key("scratch", entry): subject
            for entry, subject in assessment.scratch_run.items()
            if entry not in assessment.scratch_written
        }
        wanted = [*scripts, *temporary, *(key for _, keys in trust for key in keys)]
        suspects = [finding for finding in assessment.findings if finding.effect in tightened]
        noted = await self._lookup([*wanted, _EXPOSED] if suspects or requests or scripts else wanted)
        in_scripts = [
            through_script(subject, Finding(*finding))
            for key, subject in scripts.items()
            for finding in json.loads(noted.get(key, "[]"))
        ]
        in_scripts += [Finding("unknown", subject, _NOT_OWN) for key, subject in temporary.items() if key not in noted]
        suspects += [finding for finding in in_scripts if finding.effect in tightened]
        suspects += [Finding("new_host", request.subject) for request, keys in trust if noted.keys().isdisjoint(keys)]
        return in_scripts, suspects if _EXPOSED in noted else []

    def _trust_keys(self, request: Request) -> Iterator[str]:
        """The user named the host, a search gave the very address, or it is a plain page of a host already read."""
        yield self._key("named", request.host)
        yield self._key("found", _page(request.url))
        if request.is_plain:
            yield self._key("read", request.host)

    async def note_call(self, assessment: Assessment, passed: bool) -> None:
        entries = {
            self._key("script", key): json.dumps(list(dict.fromkeys(findings))[:8])
            for key, findings in assessment.scripts_written.items()
        }
        entries |= {self._key("scratch", entry): "" for entry in assessment.scratch_written}
        fetched = assessment.requests if assessment.reads_outside_content else []
        hosts = [self._key("read", request.host) for request in fetched]
        if passed:
            entries |= dict.fromkeys(hosts, "")
        # A result does not say which command it came from. A call that waits counts only once it has one.
        if assessment.reads_outside_content:
            request = self._check.request
            entries[self._call_key(request.tool, request.call_id)] = json.dumps(hosts if request.call_id else [])
        await self._add(entries)

    def _call_key(self, tool: str | None, call_id: str | None) -> str:
        return self._key("call", tool or "", call_id or "")

    async def note_content(self, catalogue: Catalogue, is_doubtful: Test) -> Outcome:
        check = self._check
        if check.position == "tool_result":
            await self._note_result(check, check.request.tool, check.request.call_id, catalogue, is_doubtful)
            return PASSED
        # A host that is not noted only makes a call wait, which is no reason to refuse the user's words.
        with suppress(StoreFailed):
            named = await check.compute(lambda: check.read(roles=["user", "system"]).find(destinations.scan))
            await self._add({self._key("named", span.kind): "" for span in named})
        for part in formats.results(check.payload) if check.is_chat else ():
            await self._note_result(check.with_payload(part.value), part.name, part.id, catalogue, is_doubtful)
        return PASSED

    async def _note_result(
        self, result: Check, tool: str | None, call_id: str | None, catalogue: Catalogue, is_doubtful: Test
    ) -> None:
        kind = catalogue.tool(tool or "")
        if kind in ("write", "patch") or tool in listed("questions"):  # the agent's own text, or the engineer's
            return
        calls = {self._call_key(tool, call_id), self._call_key(tool, None)}
        # A trip to the store costs more than all the rest of a small check, and these tools download nothing.
        noted = {} if kind in _LOCAL_TOOLS else await self._lookup([_EXPOSED, *calls])
        entries = {host: "" for key in calls for host in json.loads(noted.get(key, "[]"))}
        if kind == "web_search":
            links = await result.compute(lambda: list(_links(result.read().texts.values())))
            entries |= {self._key("found", link): "" for link in links}
        if _EXPOSED not in noted:
            is_outside = kind in ("fetch", "web_search", "lookup", "unknown") or bool(noted)
            if is_outside or await with_encoder(result, is_doubtful, result):
                entries[_EXPOSED] = ""
        await self._add(entries)


def _links(texts: Iterable[str]) -> Iterator[str]:
    return islice((_page(found[0]) for text in texts for found in URL.finditer(text)), _MAX_LINKS)


def _page(url: str) -> str:
    return url.partition("#")[0].rstrip("/.,;)]\\")
