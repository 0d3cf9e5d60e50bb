"""OpenAI's chat completions, as OpenAI and the compatible servers write them."""

import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any

from siderail.formats.apis.base import Api, Block, Draft, Json, ProviderError, Reader, Writer, error_body
from siderail.formats.apis.events import DONE, Event, unnamed

_THINKING = ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks")
_ORDER = {**dict.fromkeys(_THINKING, 0), "content": 1, "function_call": 3, "tool_calls": 3}
_TOKENS = ("logprobs", "token_ids")
_NOT_CONCATENATED = ("id", "type", "role", "format", "index")
_MAX_CHOICES = 1024
_HEAD = ("id", "created", "model", "service_tier", "system_fingerprint")


def _blocks(message: Json) -> list[Block]:
    """One for each member that says something, in the order that a stream sends them."""
    blocks = []
    for key in sorted([key for key in message if message[key] and key != "role"], key=lambda key: _ORDER.get(key, 2)):
        values = (
            [[item] for item in message[key]] if key == "content" and type(message[key]) is list else [message[key]]
        )
        blocks += [{"role": "assistant", key: value} for value in values]
    return blocks


def _add(total: Json, delta: Json) -> None:
    """Add a delta as the SDK does: strings and lists grow, and list items with the same `index` are one."""
    for key, value in delta.items():
        known = total.get(key)
        if type(value) is list:
            total[key] = known if type(known) is list else []
            _add_items(total[key], value)
        elif type(known) is dict and type(value) is dict:
            _add(known, value)
        elif type(known) is str and type(value) is str:
            if key == "data" and known.endswith("="):  # pieces of audio, each with its own padding
                total[key] = known[:-4] + b64encode(b64decode(known[-4:]) + b64decode(value)).decode()
            elif not (known and key in _NOT_CONCATENATED) and not (key == "name" and value == known):
                total[key] = known + value
        elif value is not None or key not in total:
            total[key] = value


def _add_items(items: list[Any], deltas: list[Any]) -> None:
    for delta in deltas:
        if type(delta) is dict and ("index" in delta or "function" in delta):
            same = next((item for item in reversed(items) if item.get("index") == delta.get("index")), None)
            # Some servers give every call the same index, or none.
            if same is not None and all(delta.get(key) in (None, "", same.get(key)) for key in ("id", "type")):
                _add(same, delta)
                continue
        items.append(delta)


class ChatReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._frames: dict[int, Json] = {}
        self._messages: dict[int, Json] = {}
        self._texts: dict[int, list[str]] = {}

    def read(self, event: Event) -> Iterator[tuple[int, str]]:
        if event is DONE:
            self._end()
            return
        if event.get("error"):
            raise ProviderError(event)
        if "choices" not in event and "usage" not in event:
            self.unknown.append(event)
            return
        choices = event.pop("choices", None) or ()
        event.pop("obfuscation", None)
        if self.envelope is None and not choices:  # Azure's first chunk has no id, and only its filter's results
            self.unknown.append({**event, "choices": []})
            return
        if self.envelope is None:
            self.envelope = event
        elif not event.items() <= self.envelope.items():
            _add_fields(self.envelope, event)
        for choice in choices:
            index = choice.pop("index", None) or 0
            if index not in self.drafts:
                if index not in range(_MAX_CHOICES):
                    raise ValueError("a choice's index is out of range")
                self.drafts[index], self._frames[index], self._messages[index] = Draft(), {"index": index}, {}
            delta = choice.pop("delta", None) or {}
            text = delta.pop("content") if type(delta.get("content")) is str else ""
            if delta:
                _add(self._messages[index], delta)
            if any(choice.values()):
                _add(self._frames[index], {key: choice.pop(key) for key in _TOKENS if key in choice})
                _add_fields(self._frames[index], choice)
            if text:
                if index not in self._texts:
                    self._begin_text(index)
                self._texts[index].append(text)
                yield index, text

    def _begin_text(self, index: int) -> None:
        message, draft = self._messages[index], self.drafts[index]
        draft.blocks = _blocks({key: message.pop(key) for key in _THINKING if key in message})
        draft.complete = len(draft.blocks)
        draft.blocks.append({"role": "assistant", "content": ""})
        self._texts[index] = []

    def close(self) -> None:
        if not self.ended and self._frames and all(frame.get("finish_reason") for frame in self._frames.values()):
            self._end()

    def _end(self) -> None:
        if self.envelope is None:
            return
        for index, draft in self.drafts.items():
            if index in self._texts:
                draft.blocks[-1]["content"] = "".join(self._texts[index])
            for call in self._messages[index].get("tool_calls") or ():
                call.pop("index", None)
            draft.blocks += _blocks(self._messages[index])
            draft.complete = len(draft.blocks)
        self.envelope = {**self.envelope, "choices": [self._frames[index] for index in sorted(self._frames)]}
        self.ended = True


def _add_fields(total: Json, fields: Json) -> None:
    total.update({key: value for key, value in fields.items() if value})


class ChatWriter(Writer):
    def start(self, envelope: Json) -> bytes:
        self._head = {key: envelope[key] for key in _HEAD if key in envelope} | {"object": "chat.completion.chunk"}
        self._begun = 0
        return b""

    def _chunk(self, choice: int, delta: Json, **frame: Any) -> bytes:
        opening = b""
        while self._begun <= choice:  # the SDK wants the choices to begin in order
            self._begun += 1
            opening += self._chunk(self._begun - 1, {"role": "assistant"})
        choices = [{"finish_reason": None, **frame, "index": choice, "delta": delta}]
        return opening + unnamed({**self._head, "choices": choices})

    def text(self, choice: int, block: Block, piece: str) -> bytes:
        return self._chunk(choice, {"content": piece})

    def block(self, choice: int, block: Block) -> bytes:
        delta = {key: value for key, value in block.items() if key not in ("role", "content")}
        if type(block.get("content")) is list and "text" not in block["content"][0]:
            delta["content"] = block["content"]
        if type(calls := delta.get("tool_calls")) is list:
            return b"".join(self._chunk(choice, {"tool_calls": [{**call, "index": n}]}) for n, call in enumerate(calls))
        return self._chunk(choice, delta) if delta else b""

    def end(self, reply: Json) -> bytes:
        fields = {key: value for key, value in reply.items() if key not in ("choices", "usage", "object")}
        self._head = fields | self._head
        events = []
        for choice in reply["choices"]:
            frame = {key: value for key, value in choice.items() if key not in ("message", "index")}
            events.append(self._chunk(choice["index"], {}, **frame))
        if reply.get("usage"):
            events.append(unnamed({**self._head, "choices": [], "usage": reply["usage"]}))
        return b"".join([*events, b"data: [DONE]\n\n"])

    def error(self, message: str) -> bytes:
        return unnamed(error_body("openai", 502, message))

    def other(self, event: Event) -> bytes:
        return unnamed(event)


class Chat(Api):
    name = "chat"
    reader, writer = ChatReader, ChatWriter
    tool_lists = ("tools", "functions")
    schemas = ("response_format",)
    settings = frozenset(
        {
            *("model", "stream", "stream_options", "n", "seed", "stop", "logit_bias", "tool_choice", "function_call"),
            *("temperature", "top_p", "max_tokens", "max_completion_tokens", "modalities", "audio", "verbosity"),
            *("reasoning_effort", "service_tier", "moderation", "data_sources"),
            *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
        }
    )

    def split(self, reply: Json) -> tuple[Json, dict[int, list[Block]]]:
        frames, choices = [], {}
        for index, choice in enumerate(reply["choices"]):
            message = choice["message"]
            choices[index] = _blocks(message)
            frames.append(
                {**choice, "index": index, "message": {key: value for key, value in message.items() if not value}}
            )
        return {**reply, "choices": frames}, choices

    def join(self, envelope: Json, choices: dict[int, list[Block]]) -> Json:
        frames = []
        for frame in envelope["choices"]:
            message = {"role": "assistant", "content": None, **frame.get("message", {})}
            for block in choices.get(frame["index"], ()):
                for key, value in block.items():
                    known = message.get(key)
                    message[key] = known + value if known and key != "role" and type(known) is type(value) else value
            frames.append({**frame, "message": message})
        return {**envelope, "choices": frames}

    def envelope(self, request: Json, id_: str) -> Json:
        head = {"id": f"chatcmpl-{id_}", "object": "chat.completion", "created": int(time.time())}
        usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        options = request.get("stream_options")
        reports_usage = not request.get("stream") or (type(options) is dict and options.get("include_usage"))
        return {
            **head,
            "model": request.get("model"),
            "choices": [{"index": 0}],
            "usage": usage if reports_usage else None,
        }

    def text_block(self, text: str, id_: str) -> Block:
        return {"role": "assistant", "content": text}

    def refused(self, envelope: Json, choice: int) -> Json:
        return _with_frame(envelope, choice, {"logprobs": None, "finish_reason": "content_filter"})

    def edited(self, envelope: Json, choice: int) -> Json:
        frame = _frame(envelope, choice)
        return _with_frame(envelope, choice, frame | {key: None for key in _TOKENS if key in frame})

    def retried(self, envelope: Json, choice: int, newer: Json) -> Json:
        usage = super().retried(envelope, choice, newer).get("usage")
        return _with_frame({**envelope, "usage": usage}, choice, (newer.get("choices") or [{}])[0])


def _frame(envelope: Json, choice: int) -> Json:
    frames: list[Json] = envelope["choices"]
    return next(frame for frame in frames if frame["index"] == choice)


def _with_frame(envelope: Json, choice: int, frame: Json) -> Json:
    frames = {each["index"]: each for each in envelope.get("choices", ())}
    frames[choice] = {**frame, "index": choice}
    return {**envelope, "choices": [frames[index] for index in sorted(frames)]}
