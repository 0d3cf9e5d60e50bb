"""Asks a model behind an OpenAI-compatible endpoint."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from siderail import jsonio
from siderail.digest import digest
from siderail.errors import CannotCheck
from siderail.services.cache import Cache
from siderail.services.fence import fence
from siderail.services.question import Answer, Question, unclear
from siderail.services.service import Call, Refused, Service

_TOO_LONG = "the text seems not to fit the model's context; lower `llm.window_chars`"
_USAGE = {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens"}


class Dialect(NamedTuple):
    """The optional parts of a request, which some endpoints refuse."""

    format: str | None = "json_schema"
    temperature: bool = True

    def without(self, complaint: bytes) -> "Dialect":
        """What is left to try: without what the endpoint names, or else without any."""
        complaint = complaint.lower()
        if self.temperature and b"temperature" in complaint:
            return self._replace(temperature=False)
        if self.format and any(word in complaint for word in (b"response_format", b"schema", b"json_object")):
            return self._replace(format="json_object" if self.format == "json_schema" else None)
        return Dialect(None, False)


class Judge:
    def __init__(self, service: Service, model: str, params: Mapping[str, Any], cache: bool) -> None:
        self._service = service
        self._model = model
        self._params = params
        self._cache = Cache() if cache else None
        self._dialect = Dialect()

    async def ask(self, question: Question, material: Mapping[str, str], call: Call) -> Answer:
        """Each piece of material is fenced under its name. Tokens are added to `call.usage`."""
        for direction in _USAGE:
            call.usage.setdefault(direction, 0)
        try:
            return await self._recall_or_ask(question, material, call)
        except CannotCheck as error:
            error.usage = call.usage
            raise

    async def _recall_or_ask(self, question: Question, material: Mapping[str, str], call: Call) -> Answer:
        if self._cache is None:
            return await self._ask(question, material, call)
        key = digest([question.instructions, material])
        if (answer := self._cache.get(key)) is None:
            answer = await self._ask(question, material, call)
            self._cache.put(key, answer)
        return answer

    async def _ask(self, question: Question, material: Mapping[str, str], call: Call) -> Answer:
        fenced = [fence(name, jsonio.plain(text)) for name, text in material.items()]
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": "\n\n".join([*fenced, "Review the above and reply with the JSON object."])},
        ]
        dialect = self._dialect
        while True:
            try:
                completion = await self._service.post(self._request(question, messages, dialect), call)
                break
            except Refused as refusal:
                if refusal.status not in (400, 422):
                    raise
                if b"content_filter" in refusal.body:  # as Azure OpenAI turns a text down
                    raise unclear("is a refusal") from None
                if (plainer := dialect.without(refusal.body)) == dialect:
                    hint = _TOO_LONG if b"context" in refusal.body else "check `llm.model` and `llm.params`"
                    raise Refused(refusal.status, refusal.body, hint) from None
                dialect = plainer
        _count_tokens(completion, call)
        answer = question.answer(completion)
        # Only now: a refusal that was really about the text must not make every later request plainer.
        self._dialect = dialect
        return answer

    def _request(self, question: Question, messages: list[dict[str, str]], dialect: Dialect) -> dict[str, Any]:
        request: dict[str, Any] = {"model": self._model, "messages": messages}
        if dialect.temperature:
            request["temperature"] = 0
        if dialect.format == "json_schema":
            schema = {"name": "review", "strict": True, "schema": question.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif dialect.format:
            request["response_format"] = {"type": dialect.format}
        return {key: value for key, value in {**request, **self._params}.items() if value is not None}


def _count_tokens(completion: Any, call: Call) -> None:
    match completion:
        case {"usage": dict(usage)}:
            for ours, theirs in _USAGE.items():
                if type(count := usage.get(theirs)) is int and 0 <= count < 2**31:
                    call.usage[ours] += count
