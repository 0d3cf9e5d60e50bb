"""OpenAI's Responses API."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from siderail.formats.apis.base import Api, BadRequest, Block, Draft, Json, ProviderError, Reader, Writer
from siderail.formats.apis.events import Event, named
from siderail.formats.paths import value_at

_STARTS = ("response.created", "response.queued", "response.in_progress")
_ENDS = ("response.completed", "response.incomplete")
_STREAMED_MEMBERS = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
    "mcp_call": ("arguments", "response.mcp_call_arguments"),
    "code_interpreter_call": ("code", "response.code_interpreter_call_code"),
}
_PIECES_OF_ITEMS = (
    *(prefix for _, prefix in _STREAMED_MEMBERS.values()),
    *("response.output_text.", "response.content_part.", "response.refusal.", "response.reasoning_"),
    "response.shell_call_",
)
"""The events that `response.output_item.done` repeats whole."""


def _blocks(item: Json) -> list[Block]:
    if item.get("type") != "message":
        return [{**item}]
    return [{"role": "assistant", **item, "content": [part]} for part in item["content"]]


def _text_part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}


class ResponsesReader(Reader):
    """Only text is taken from the deltas. Every item is taken from the event that has it whole."""

    def __init__(self) -> None:
        super().__init__()
        self._draft = self.drafts[0] = Draft()
        self._seen: Counter[str] = Counter()
        """How many items of each type have been added."""
        self._ended_early: list[Block] = []
        """Items that ended while a message was still open."""
        self._message: Json = {}
        self._deltas: list[str] = []
        """The deltas of the open part."""

    def read(self, event: Event) -> Iterator[tuple[int, str]]:
        kind, draft = event.get("type") or "", self._draft
        if kind == "response.output_text.delta":
            if draft.complete == len(draft.blocks):
                head = {"type": "message", "id": event.get("item_id"), "role": "assistant", **self._message}
                draft.blocks.append({**head, "content": [_text_part("")]})
            if not event.get("content_index"):  # later parts are rare, and come with their item
                self._deltas.append(event["delta"])
                yield 0, event["delta"]
        elif kind == "response.output_item.added":
            self._message = event["item"] if event["item"].get("type") == "message" else {}
        elif kind == "response.output_item.done":
            yield 0, self._add(event["item"])
        elif kind in _STARTS:
            self.envelope = self.envelope or {**event["response"], "output": []}
        elif kind in _ENDS:
            items = event["response"].get("output") or []
            self.envelope = {**event["response"], "output": []}
            counted: Counter[str] = Counter()
            for item in items:  # some servers send an item in no event of its own
                counted[item["type"]] += 1
                if counted[item["type"]] > self._seen[item["type"]]:
                    yield 0, self._add(item)
            if draft.complete < len(draft.blocks):
                yield 0, self._add({**draft.blocks[-1], "content": [_text_part("".join(self._deltas))]})
            self.ended = True
        elif kind == "response.failed":
            raise ProviderError({**event, "response": {**event["response"], "output": []}})
        elif kind == "error" or event.get("error"):
            raise ProviderError(event)
        elif kind and not kind.startswith(_PIECES_OF_ITEMS):
            self.unknown.append(event)

    def _add(self, item: Json) -> str:
        """Gives the item's text that no delta has given."""
        draft, blocks, said = self._draft, _blocks(item), "".join(self._deltas)
        self._seen[item["type"]] += 1
        if draft.complete < len(draft.blocks) and item["type"] != "message":
            self._ended_early += blocks
            return ""
        parts = [block["content"][0] for block in blocks if block.get("type") == "message"]
        text = "".join(part["text"] for part in parts if part.get("type") == "output_text")
        if not text.startswith(said):
            raise ValueError("a message differs from its deltas")
        draft.blocks[draft.complete :] = blocks + self._ended_early
        draft.complete, self._deltas, self._ended_early = len(draft.blocks), [], []
        return text[len(said) :]


class ResponsesWriter(Writer):
    def __init__(self) -> None:
        self._sequence = -1
        self._index = 0
        self._message: Json | None = None
        """The message item that is open, with its finished parts."""
        self._in_part = False

    def _event(self, kind: str, **fields: Any) -> bytes:
        return self.other({"type": kind, **fields})

    def other(self, event: Event) -> bytes:
        self._sequence += 1
        return named({**event, "sequence_number": self._sequence})

    def start(self, envelope: Json) -> bytes:
        response: Json = {**envelope, "status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
        return b"".join(self._event(kind, response=response) for kind in ("response.created", "response.in_progress"))

    def _of_part(self, kind: str, **fields: Any) -> bytes:
        message = self._message or {}
        place = {"item_id": message.get("id"), "output_index": self._index, "content_index": len(message["content"])}
        return self._event(kind, **place, **fields)

    def _open_part(self, block: Block, part: Json) -> bytes:
        events = []
        if self._message is None or self._message.get("id") != block.get("id"):
            events.append(self._close_message())
            self._message = {key: block[key] for key in ("id", "phase") if key in block}
            self._message.update(type="message", role="assistant", status="in_progress", content=[])
            events.append(self._event("response.output_item.added", output_index=self._index, item=self._message))
        self._in_part = True
        return b"".join([*events, self._of_part("response.content_part.added", part=part)])

    def _close_message(self) -> bytes:
        message, self._message = self._message, None
        return b"" if message is None else self._item_done(message)

    def _item_done(self, item: Json) -> bytes:
        self._index += 1
        return self._event("response.output_item.done", output_index=self._index - 1, item=item)

    def text(self, choice: int, block: Block, piece: str) -> bytes:
        opening = b"" if self._in_part else self._open_part(block, _text_part(""))
        return opening + self._of_part("response.output_text.delta", delta=piece, logprobs=[])

    def block(self, choice: int, block: Block) -> bytes:
        if block.get("type") != "message":
            return self._close_message() + b"".join(self._item(block))
        part = block["content"][0]
        events = [*self._part(block, part), self._of_part("response.content_part.done", part=part)]
        self._message = {**block, "content": [*(self._message or {})["content"], part]}
        self._in_part = False
        return b"".join(events)

    def _part(self, block: Block, part: Json) -> Iterator[bytes]:
        if self._in_part:
            for index, annotation in enumerate(part.get("annotations") or ()):
                yield self._of_part(
                    "response.output_text.annotation.added", annotation_index=index, annotation=annotation
                )
            yield self._of_part("response.output_text.done", text=part["text"], logprobs=part.get("logprobs") or [])
        elif part.get("type") == "refusal":
            yield self._open_part(block, {**part, "refusal": ""})
            yield self._of_part("response.refusal.delta", delta=part.get("refusal"))
            yield self._of_part("response.refusal.done", refusal=part.get("refusal"))
        else:
            yield self._open_part(block, part)

    def _item(self, item: Json) -> Iterator[bytes]:
        place = {"item_id": item.get("id"), "output_index": self._index}
        if item.get("type") == "reasoning":
            empty: Json = {key: [] for key in ("summary", "content") if item.get(key)}
            yield self._event("response.output_item.added", output_index=self._index, item=item | empty)
            yield from self._reasoning(item, place)
        elif streamed := _STREAMED_MEMBERS.get(item.get("type", "")):
            key, prefix = streamed
            empty_call = {**item, key: "", "status": "in_progress"}
            yield self._event("response.output_item.added", output_index=self._index, item=empty_call)
            yield self._event(f"{prefix}.delta", **place, delta=item.get(key) or "")
            yield self._event(f"{prefix}.done", **place, **{key: item.get(key) or ""}, name=item.get("name"))
        else:
            yield self._event("response.output_item.added", output_index=self._index, item=item)
        yield self._item_done(item)

    def _reasoning(self, item: Json, place: Json) -> Iterator[bytes]:
        for key, part_events, text_events in (
            ("summary", "response.reasoning_summary_part", "response.reasoning_summary_text"),
            ("content", "response.content_part", "response.reasoning_text"),
        ):
            parts = item[key] if type(item.get(key)) is list else []
            for index, part in enumerate(each for each in parts if type(each) is dict):
                at = {**place, f"{key}_index": index}
                yield self._event(f"{part_events}.added", **at, part={**part, "text": ""})
                yield self._event(f"{text_events}.delta", **at, delta=part.get("text"))
                yield self._event(f"{text_events}.done", **at, text=part.get("text"))
                yield self._event(f"{part_events}.done", **at, part=part)

    def end(self, reply: Json) -> bytes:
        # The Python SDK's `get_final_response` fails on any last event but this one, whatever the response's status.
        was_refused = value_at(reply, ("incomplete_details", "reason")) == "content_filter"
        is_cut_off = reply.get("status") == "incomplete" and not was_refused
        return self._close_message() + self._event(_ENDS[is_cut_off], response=reply)

    def error(self, message: str) -> bytes:
        # The SDKs raise for the member `error`, and only pass on an event without it.
        error = {"code": "server_error", "message": message, "param": None}
        return self._event("error", **error, error={**error, "type": "server_error"})


class Responses(Api):
    name = "responses"
    reader, writer = ResponsesReader, ResponsesWriter
    messages_key, system_key = "input", "instructions"
    schemas = ("text",)
    settings = frozenset(
        {
            *("model", "stream", "stream_options", "store", "background", "background_options", "include"),
            *("previous_response_id", "conversation", "tool_choice", "reasoning", "truncation", "service_tier"),
            *("temperature", "top_p", "max_output_tokens", "context_management", "moderation", "storage_routing"),
            *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
        }
    )
    echoes = settings - {"model"} | {"usage", "tool_usage", "billing", "instructions", "tools", "text", "prompt"}
    echoes |= {"metadata", "user", "safety_identifier"}

    def _messages(self, request: Json) -> Any:
        said = request.get("input") or []
        return [{"role": "user", "content": said}] if isinstance(said, str) else said

    def history(self, request: Json) -> list[Json]:
        if request.get("background") and not request.get("stream"):
            raise BadRequest("a `background` response would be fetched unchecked; stream it, or leave `background` out")
        return super().history(request)

    def with_history(self, request: Json, messages: list[Json]) -> Json:
        changed = super().with_history(request, messages)
        if isinstance(request.get("input"), str) and len(changed["input"]) == 1:
            changed["input"] = changed["input"][0]["content"]
        return changed

    def split(self, reply: Json) -> tuple[Json, dict[int, list[Block]]]:
        envelope = {key: value for key, value in reply.items() if key != "output_text"}  # some servers repeat the text
        return {**envelope, "output": []}, {0: [block for item in reply["output"] for block in _blocks(item)]}

    def join(self, envelope: Json, choices: dict[int, list[Block]]) -> Json:
        items: list[Json] = []
        for block in choices[0]:
            if (
                items
                and items[-1].get("type") == block.get("type") == "message"
                and items[-1].get("id") == block.get("id")
            ):
                items[-1] = {**block, "content": items[-1]["content"] + block["content"]}
            else:
                items.append(block)
        return {**envelope, "output": items}

    def envelope(self, request: Json, id_: str) -> Json:
        details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        return {
            "id": f"resp_{id_}",
            "object": "response",
            "created_at": int(time.time()),
            "model": request.get("model"),
            "error": None,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0, **details},
        }

    def text_block(self, text: str, id_: str) -> Block:
        head = {"type": "message", "id": id_, "role": "assistant", "status": "completed"}
        return {**head, "content": [_text_part(text)]}

    def refused(self, envelope: Json, choice: int) -> Json:
        return {**envelope, "status": "incomplete", "incomplete_details": {"reason": "content_filter"}}

    def without_thinking(self, block: Block) -> Block:
        """OpenAI wants the item before the one that followed it. With `content`, the rest is that text's signature."""
        kept: Json = {key: value for key, value in block.items() if key != "content"} | {"summary": []}
        return kept | {"encrypted_content": None} if block.get("content") else kept


def conversation_of(request: Json) -> str | None:
    conversation = request.get("conversation")
    id_ = conversation.get("id") if type(conversation) is dict else conversation
    return id_ if isinstance(id_, str) else None


def call_items(tools: Mapping[str, str]) -> list[Json]:
    """Stand-ins for calls that the provider has stored, so that their results can be traced to a tool."""
    return [{"type": "function_call", "call_id": id_, "name": tool, "arguments": "{}"} for id_, tool in tools.items()]


def result_items(calls: Sequence[Sequence[str]], text: str) -> list[Json]:
    """A result for each stored call, given as its type and its id. The provider refuses to go on without them."""
    return [{"type": f"{kind}_output", "call_id": id_, "output": text} for kind, id_ in calls]
