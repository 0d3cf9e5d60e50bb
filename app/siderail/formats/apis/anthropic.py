"""Anthropic's Messages API."""

from collections.abc import Iterator
from typing import Any

from siderail import jsonio
from siderail.formats.apis.base import Api, Block, Draft, Json, ProviderError, Reader, Writer, error_body
from siderail.formats.apis.events import Event, named

_DELTAS = ("text_delta", "thinking_delta", "signature_delta", "compaction_delta", "input_json_delta")
_AT_THE_END = ("stop_reason", "stop_sequence", "stop_details", "container")
_AT_THE_START = ("id", "type", "role", "model")


def _block(content: Any) -> Block:
    return {"role": "assistant", "content": [content]}


class MessagesReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._draft = self.drafts[0] = Draft()
        self._pieces: dict[str, list[str]] = {}
        """The deltas of the open block, by the member that they add up to."""

    def read(self, event: Event) -> Iterator[tuple[int, str]]:
        kind, draft = event.get("type"), self._draft
        if kind == "content_block_delta" and (delta := event["delta"]).get("type") in _DELTAS:
            for key, piece in delta.items():
                if key != "type" and type(piece) is str:
                    self._pieces.setdefault(key, []).append(piece)
            if delta["type"] == "text_delta":
                yield 0, delta["text"]
        elif kind == "content_block_delta" and event["delta"].get("type") == "citations_delta":
            content = draft.blocks[-1]["content"][0]
            content["citations"] = [*(content.get("citations") or ()), event["delta"]["citation"]]
        elif kind == "content_block_start":
            self._close_block()
            draft.blocks.append(_block(content := event["content_block"]))
            yield 0, content["text"] if content.get("type") == "text" else ""
        elif kind == "content_block_stop":
            self._close_block()
            yield 0, ""
        elif kind == "message_start":
            self.envelope = {**event["message"], "content": []}
        elif kind == "message_delta" and self.envelope is not None:
            counts = {key: count for key, count in (event.pop("usage", None) or {}).items() if count is not None}
            self.envelope = {**self.envelope, **event.pop("delta"), **event, "type": "message"}
            self.envelope["usage"] = {**(self.envelope.get("usage") or {}), **counts}
        elif kind == "message_stop":
            self._close_block()
            self.ended = self.envelope is not None
        elif kind == "error":
            raise ProviderError(event)
        elif kind:
            self.unknown.append(event)

    def _close_block(self) -> None:
        draft = self._draft
        if draft.complete == len(draft.blocks):
            return
        content, pieces, self._pieces = draft.blocks[-1]["content"][0], self._pieces, {}
        arguments = "".join(pieces.pop("partial_json", ()))
        for key, some in pieces.items():
            content[key] = (content.get(key) or "") + "".join(some)
        try:
            if arguments:
                content["input"] = jsonio.loads(arguments)
        except jsonio.BadJson:  # cut off by `max_tokens`, so it cannot be judged
            draft.blocks.pop()
        draft.complete = len(draft.blocks)


class MessagesWriter(Writer):
    def __init__(self) -> None:
        self._index = 0
        self._is_open = False

    def start(self, envelope: Json) -> bytes:
        self._message: Json = {**envelope, **{key: None for key in _AT_THE_END if key in envelope}, "content": []}
        return named({"type": "message_start", "message": self._message})

    def _open(self, content: Json) -> bytes:
        self._is_open = True
        return named({"type": "content_block_start", "index": self._index, "content_block": content})

    def _delta(self, kind: str, **delta: Any) -> bytes:
        return named({"type": "content_block_delta", "index": self._index, "delta": {"type": kind, **delta}})

    def text(self, choice: int, block: Block, piece: str) -> bytes:
        opening = b"" if self._is_open else self._open({"type": "text", "text": ""})
        return opening + self._delta("text_delta", text=piece)

    def block(self, choice: int, block: Block) -> bytes:
        content = block["content"][0]
        if self._is_open:
            events = [self._delta("citations_delta", citation=each) for each in content.get("citations") or ()]
        elif content.get("type") == "thinking":
            keys = [key for key in ("thinking", "signature") if content.get(key)]
            events = [self._open(content | dict.fromkeys(keys, ""))]
            events += [self._delta(f"{key}_delta", **{key: content[key]}) for key in keys]
        elif "input" in content:
            arguments = jsonio.dumps(content["input"]).decode()
            events = [self._open({**content, "input": {}}), self._delta("input_json_delta", partial_json=arguments)]
        else:
            events = [self._open(content)]
        events.append(named({"type": "content_block_stop", "index": self._index}))
        self._index, self._is_open = self._index + 1, False
        return b"".join(events)

    def end(self, reply: Json) -> bytes:
        delta = {key: reply[key] for key in _AT_THE_END if key in reply}
        known = ("content", *_AT_THE_START, *_AT_THE_END)
        changed = {key: value for key, value in reply.items() if key not in known and value != self._message.get(key)}
        event = {
            "type": "message_delta",
            "delta": delta,
            "usage": reply.get("usage") or {"output_tokens": 0},
            **changed,
        }
        return named(event) + named({"type": "message_stop"})

    def error(self, message: str) -> bytes:
        return named(error_body("anthropic", 502, message))


class Messages(Api):
    name = "messages"
    reader, writer = MessagesReader, MessagesWriter
    system_key = "system"
    schemas = ("output_config", "output_format")
    settings = frozenset(
        {
            *("model", "stream", "max_tokens", "temperature", "top_p", "top_k", "stop_sequences", "tool_choice"),
            *("thinking", "service_tier", "speed", "inference_geo", "cache_control", "diagnostics"),
            *("container", "mcp_servers", "workspace_id", "user_profile_id"),
        }
    )

    def split(self, reply: Json) -> tuple[Json, dict[int, list[Block]]]:
        return {**reply, "content": []}, {0: [_block({**content}) for content in reply["content"]]}

    def join(self, envelope: Json, choices: dict[int, list[Block]]) -> Json:
        return {**envelope, "content": [block["content"][0] for block in choices[0]]}

    def envelope(self, request: Json, id_: str) -> Json:
        head = {"id": f"msg_{id_}", "type": "message", "role": "assistant", "model": request.get("model")}
        return {**head, "stop_reason": None, "stop_sequence": None, "usage": {"input_tokens": 0, "output_tokens": 0}}

    def text_block(self, text: str, id_: str) -> Block:
        return _block({"type": "text", "text": text})

    def refused(self, envelope: Json, choice: int) -> Json:
        return {**envelope, "stop_reason": "refusal", "stop_sequence": None}
