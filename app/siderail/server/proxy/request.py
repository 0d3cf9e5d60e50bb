"""Checks all that a request would show to the model."""

from collections.abc import Sequence
from typing import Any

from siderail.conversation import Conversation
from siderail.conversation.refusals import payload_of, type_checked
from siderail.errors import Refusal
from siderail.formats.apis.base import Api, BadRequest, Json, without_tools
from siderail.server.conversations.tools import checked_tools
from siderail.server.proxy.checker import ProxyChecker


async def checked_request(api: Api, checker: ProxyChecker, request: Json, stored: Sequence[Json] = ()) -> Json:
    """The same object if nothing changed. `stored` stands for what the provider holds of the history.

    Raises `GuardrailBlocked`.
    """
    conversation = Conversation(checker)
    history = [*stored, *api.history(request)] if stored else api.history(request)
    if (checked := await conversation.replay(history)) is not history:
        request = api.with_history(request, checked[len(stored) :])
    for key in api.tool_lists:
        if request.get(key):
            request = await _with_checked_tools(conversation, request, key)
    for key in api.schemas:
        if schema := request.get(key):
            (checked_schema,) = await conversation.descriptions([schema])
            if checked_schema is None:
                raise Refusal(400, f"the policy does not let the model read `{key}`; the sidecar's log has the reason")
            if checked_schema is not schema:
                request = {**request, key: checked_schema}
    checked_request: Json = await checker.with_checked("input", request, api.other_fields(request))
    return checked_request


async def _with_checked_tools(conversation: Conversation, request: Json, key: str) -> Json:
    if type(tools := request[key]) is not list:
        raise BadRequest(f"`{key}` must be a list")
    if (kept := await checked_tools(conversation, tools)) is tools:
        return request
    return {**request, key: kept} if kept else without_tools(request, key)


async def checked_embeddings(checker: ProxyChecker, request: Json) -> Json:
    """No model takes orders from a text that it embeds, so guards that judge by a score do not apply."""
    texts: Any = request.get("input")
    if not (isinstance(texts, str) or (type(texts) is list and all(isinstance(text, str) for text in texts))):
        raise BadRequest(
            "`input` must be text or a list of texts, since tokens cannot be checked "
            "(in LangChain, set check_embedding_ctx_length=False)"
        )
    fields = {key: value for key, value in request.items() if key not in ("model", "encoding_format", "dimensions")}
    verdict = type_checked(await checker.aside("input", fields, checker.variants.matching), fields)
    return request | payload_of(verdict)  # type: ignore[no-any-return]


async def checked_conversation(checker: ProxyChecker, request: Json) -> Json:
    if request.get("items"):
        raise BadRequest("create the conversation empty, and send its items as the `input` of a response")
    checked: Json = await checker.with_checked("input", request, {(key,): value for key, value in request.items()})
    return checked
