"""Where the model's replies are in a chat, and so where its turns begin."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from siderail.formats.reader import role_of

Messages = Sequence[dict[str, Any]]


def replies(messages: Messages) -> list[range]:
    """Each run of the model's messages. In the Responses API, a reply's thinking and calls are items of their own."""
    found: list[range] = []
    for index, message in enumerate(messages):
        if role_of(message) == "assistant":
            start = found.pop().start if found and found[-1].stop == index else index
            found.append(range(start, index + 1))
    return found


def answered_replies(messages: Messages) -> list[range]:
    """Without a reply at the very end, which is a prefill for the model to continue."""
    return [reply for reply in replies(messages) if reply.stop < len(messages)]


def turns(messages: Messages) -> list[range]:
    """The chat in the pieces that it grew by: each is a reply and what follows it."""
    starts = [reply.start for reply in answered_replies(messages) if reply.start]
    return [range(start, stop) for start, stop in pairwise([0, *starts, len(messages)])]
