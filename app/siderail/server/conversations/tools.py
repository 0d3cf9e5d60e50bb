"""Checks the definitions of the tools in a request."""

from typing import Any

from siderail.conversation import Conversation
from siderail.formats.apis.base import described


async def checked_tools(conversation: Conversation, tools: list[Any]) -> list[Any]:
    """The tools that the model may read about, masked: the same list if nothing changed."""
    readable = list(map(described, tools))
    checked = await conversation.descriptions(readable)
    if all(new is old for new, old in zip(checked, readable, strict=True)):
        return tools
    pairs = zip(tools, checked, strict=True)
    return [tool | new if type(tool) is dict else new for tool, new in pairs if new is not None]
