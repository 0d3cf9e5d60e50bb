import asyncio
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse

from siderail.caller import current_caller
from siderail.engine.policy import Policy
from siderail.errors import CannotCheck, Refusal
from siderail.server import console
from siderail.server.console.counts import counts
from siderail.server.console.playground import Trial, try_out
from siderail.server.http.problems import internal_error, problem_response
from siderail.server.http.routing import answer, guarded_router, sidecar_of
from siderail.server.routes.records import Cursor, reader_of
from siderail.telemetry.record.entries import CHECKS, Entry, flagged
from siderail.telemetry.record.reader import Filter
from siderail.validation import refusal_for

router = guarded_router("Console")
router.include_in_schema = False

Name = Annotated[str, Query(max_length=512)]

_LISTED = 50
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Not a type's own options: they can hold a service's address, and they tell an agent how to get round a rule.
_GUARD_KEYS = ("name", "type", "positions", "tools", "action", "blocking", "wait", "on_error", "severity", "floor")


@router.api_route("/", methods=["GET", "HEAD"])
@router.api_route("/ui/", methods=["GET", "HEAD"])
async def to_console() -> Response:
    return RedirectResponse("/ui")


@router.api_route("/ui", methods=["GET", "HEAD"])
async def console_page(http: Request) -> Response:
    """The page is told whether to ask for a token. Finding out by a request would count as a refusal."""
    page = _files()["index.html"]
    if sidecar_of(http).callers.need_token and "authorization" not in http.headers:
        page = page.replace(b'data-needs-token="false"', b'data-needs-token="true"')
    return Response(page, headers=_HEADERS, media_type="text/html")


@router.get("/ui/static/{name}")
async def console_file(name: str) -> Response:
    if name not in _files():
        raise Refusal(404, "the console has no such file")
    return Response(_files()[name], headers=_HEADERS, media_type=_TYPES[Path(name).suffix])


@router.get("/ui/api/overview")
async def console_overview(http: Request) -> Response:
    """A caller sees the policies that it may use, and a reviewer all."""
    sidecar, is_reviewer = sidecar_of(http), current_caller.get().role == "reviewer"
    policies, caller = sidecar.runtime.policies, current_caller.get()

    def is_visible(policy: str) -> bool:
        return is_reviewer or caller.may_use(policy)

    problems = (
        [problem for problem in policies.error.problems if is_visible(problem.file.stem)] if policies.error else []
    )
    overview = {
        "instance": sha256(sidecar.settings.instance_key.encode()).hexdigest()[:16],
        "needs_token": "authorization" in http.headers,
        "has_reviewers": sidecar.callers.has_reviewers,
        "is_reviewer": is_reviewer,
        "policies": [_describe(policy) for policy in policies.current if is_visible(policy.name)],
        "problems": [str(problem._replace(file=Path(problem.file.name))) for problem in problems],
        **await asyncio.to_thread(counts, sidecar.metrics, is_visible),
    }
    return await _answer(http, overview)


@router.get("/ui/api/interventions")
async def console_interventions(
    http: Request, q: Name = "", policy: Name = "", cursor: Cursor = None, after: int = 0
) -> Response:
    """A caller sees its own checks and refusals, without the ids that would open a session."""
    is_reviewer, writer = current_caller.get().role == "reviewer", sidecar_of(http).monitoring.writer

    def is_listed(entry: Entry) -> bool:
        if entry["event"] in CHECKS:
            return bool(flagged(entry) or entry["modified"])
        return is_reviewer or entry["event"] == "request_refused"

    wanted = Filter(q=q, policy=policy, caller=None if is_reviewer else current_caller.get().name)
    try:
        reader = await reader_of(http)
        newest = await reader.newest()
        page = await reader.search(wanted, _LISTED, cursor, after=after if after <= newest else 0, only=is_listed)
    except (CannotCheck, TimeoutError) as error:  # not raised: each poll would count as a refused request
        return problem_response(refusal_for(error) or internal_error())
    hidden = () if is_reviewer else ("session", "approval", "digest")
    listed = [{name: value for name, value in entry.items() if name not in hidden} for entry in page.records]
    trouble = "The sidecar runs with --record off, so it adds nothing here."
    if writer:
        trouble = f"New entries cannot be written: {writer.error}." if writer.error else ""
    return await _answer(http, {"interventions": listed, "next": page.next, "newest": newest, "trouble": trouble})


@router.post("/ui/api/playground")
async def console_playground(trial: Trial, http: Request) -> Response:
    sidecar = sidecar_of(http)
    try:
        tried = await try_out(trial, sidecar.runtime.policy(trial.policy), reviewed=sidecar.callers.has_reviewers)
    except Refusal as refusal:
        return problem_response(refusal)  # raised, a typing mistake would count in the metrics
    return await _answer(http, tried)


@cache
def _files() -> dict[str, bytes]:
    folder = Path(console.__file__).with_name("static")
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix in _TYPES}


def _describe(policy: Policy) -> dict[str, Any]:
    guards = [{key: getattr(guard, key) for key in _GUARD_KEYS} for guard in policy.guards]
    return {"name": policy.name, "revision": policy.revision, "guards": guards}


async def _answer(http: Request, value: Any) -> Response:
    response = await answer(http, value)
    response.headers.update(_HEADERS)
    return response
