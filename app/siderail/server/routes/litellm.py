from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import Body, Request, Response

from siderail.client import GuardrailBlocked
from siderail.contract import Verdict
from siderail.engine.check import NO_SESSION
from siderail.server.conversations.checker import EngineChecker
from siderail.server.gateways.litellm.chat import check_request, check_response
from siderail.server.gateways.litellm.live import check_live
from siderail.server.gateways.litellm.mcp import check_mcp
from siderail.server.gateways.litellm.wire import Blocked, LiteLLMAnswer, LiteLLMRequest
from siderail.server.gateways.paths import PolicyName
from siderail.server.http.routing import answer, guarded_router, needs, runtime_of

router = guarded_router("Gateways")

_API = "/beta/litellm_basic_guardrail_api"
_DESCRIBED: dict[str, Any] = {"response_model": LiteLLMAnswer, "openapi_extra": needs("caller")}

Translation = Callable[[EngineChecker, LiteLLMRequest], Awaitable[LiteLLMAnswer]]
Check = Annotated[
    LiteLLMRequest,
    Body(openapi_examples={"text": {"value": {"input_type": "request", "texts": ["Write to dana@example.com"]}}}),
]


@router.post("/gateways/{policy}" + _API, **_DESCRIBED)
async def litellm(policy: PolicyName, request: Check, http: Request) -> Response:
    """LiteLLM's generic guardrail API, for `pre_call` and `post_call`. The token may also come as `x-api-key`."""
    return await _translate(check_request if request.input_type == "request" else check_response, policy, request, http)


@router.post(_API, **_DESCRIBED)
async def litellm_default(request: Check, http: Request) -> Response:
    """The same, with the caller's default policy."""
    return await _translate(check_request if request.input_type == "request" else check_response, None, request, http)


@router.post("/gateways/{policy}/live" + _API, **_DESCRIBED)
async def litellm_live(policy: PolicyName, request: Check, http: Request) -> Response:
    """The same, for chat completions without tools under `streaming_transform_mode: incremental_diff`."""
    return await _translate(check_live, policy, request, http)


@router.post("/gateways/{policy}/mcp" + _API, **_DESCRIBED)
async def litellm_mcp(policy: PolicyName, request: Check, http: Request) -> Response:
    """The same, for `pre_mcp_call` and `post_mcp_call`."""
    return await _translate(check_mcp, policy, request, http)


async def _translate(check: Translation, policy: str | None, request: LiteLLMRequest, http: Request) -> Response:
    runtime, session = runtime_of(http), request.session()
    checker = EngineChecker(
        runtime.executor,
        runtime.policy(policy),
        session=session if request.session_lasts() else None,
        exchange=session or (request.call_id() and request.session_named(request.call_id())),
        in_memory=False,
        owner=request.session_named(None),
        context=request.context(),
        traceparent=request.header("traceparent") or http.headers.get("traceparent"),
    )
    try:
        said = await check(checker, request)
    except Blocked as blocked:
        said = LiteLLMAnswer("BLOCKED", str(blocked))
    except GuardrailBlocked as blocked:
        said = LiteLLMAnswer("BLOCKED", _message(blocked.verdict))
    return await answer(http, said)


def _message(verdict: Verdict) -> str | None:
    """LiteLLM can neither ask the model again nor wait, so all but `allow` blocks."""
    if verdict.approval:
        return f"{verdict.message} Once {verdict.approval.id} is approved, send the request again."
    if NO_SESSION in (verdict.reason or ""):
        return f"Sorry, I couldn't check that: send the conversation's id as x-litellm-session-id. (id {verdict.id})"
    return verdict.message
