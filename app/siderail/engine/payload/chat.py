"""The nodes of a chat that a guard's `roles` and `scope` select."""

from collections.abc import Collection, Iterator
from typing import Any, Literal

from siderail import formats
from siderail.contract import Position
from siderail.engine.payload.document import ROOT, Document
from siderail.formats import Role, role_of
from siderail.formats.reader import message_parts
from siderail.formats.shapes import BLOCK_LISTS

Scope = Literal["all", "turn"]


def is_vouched(position: Position) -> bool:
    """Whether the payload's roles and blocks can be trusted. The application's can, and a tool's cannot."""
    return position == "input" or position == "output"


def is_chat(payload: Any, position: Position) -> bool:
    return is_vouched(position) and formats.is_chat(payload)


def select(document: Document, position: Position, roles: Collection[Role] | None, scope: Scope) -> list[int]:
    """The nodes of the messages, or of their blocks, that these roles wrote. An unknown role is always selected."""
    messages = document.children[ROOT]
    replies_in = formats.answered_replies if position == "input" else formats.replies
    if scope == "turn" and (replies := replies_in(chat := document.values[ROOT])):
        if position == "input":
            messages = messages[replies[-1].stop :]
        else:  # from the last message with a role: in the Responses API, a reply's tool calls follow it
            with_role = (index for reply in replies for index in reply if "role" in chat[index])
            messages = messages[max(with_role, default=replies[0].start) :]
    return [
        node
        for message in messages
        if document.children[message]
        for node, role in _authors(document, message)
        if roles is None or role is None or role in roles
    ]


def roles_of(document: Document, nodes: Collection[int]) -> list[Role | None]:
    """Who wrote each of these nodes."""
    messages = {document.tops[node] for node in nodes}
    authors = dict(author for message in messages for author in _authors(document, message))

    def role(node: int) -> Role | None:
        while node not in authors and node != ROOT:
            node = document.parents[node]
        return authors.get(node)

    return list(map(role, nodes))


def contents(document: Document, selected: list[int]) -> Iterator[int]:
    """The content of the nodes that `select` gave: a message's content, or a block of it."""
    for node in selected:
        if document.parents[node] == ROOT:
            said = [content for key in BLOCK_LISTS for content in document.descend(node, key)] or [node]
            yield from (content for content in said if document.values[content] is not None)
        elif type(document.names[node]) is int:
            yield node


def data(document: Document) -> Iterator[int]:
    """The nodes of a chat's tool results, documents and search results, which nobody in the chat wrote."""
    for node in document.children[ROOT]:
        if document.children[node]:
            message = document.values[node]
            yield from (part for part, role in _authors(document, node) if role == "tool")
            if type(message.get("content")) is not str:
                attached = (part for part in message_parts(message) if part.kind == "document")
                yield from (document.node_at(part.block, node) for part in attached)


def _authors(document: Document, node: int) -> Iterator[tuple[int, Role | None]]:
    """Most formats put tools' results among the blocks of another role's message."""
    message = document.values[node]
    role = role_of(message)
    results: set[int] = set()
    if role != "tool" and type(message.get("content")) is not str:
        blocks = (part.block or part.path for part in message_parts(message) if part.kind == "result")
        results = {document.node_at(block, node) for block in blocks if formats.value_at(message, block) is not None}
    if not results:
        yield node, role
        return
    lists = {document.parents[result] for result in results}
    for member in document.children[node]:
        for child in document.children[member] if member in lists else [member]:
            yield child, "tool" if child in results else role
