"""The providers' message formats: OpenAI chat and Responses, Anthropic, Gemini, Bedrock Converse, Ollama and MCP.

Pure functions over plain JSON. Outside this package, only an adapter knows its own framework's types.
"""

from siderail.formats.history import answered_replies, replies, turns
from siderail.formats.paths import Path, pointer, value_at, with_values, without
from siderail.formats.reader import Part, calls, is_chat, messages, parts, results, role_of
from siderail.formats.shapes import Role

__all__ = [
    "Part",
    "Path",
    "Role",
    "answered_replies",
    "calls",
    "is_chat",
    "messages",
    "parts",
    "pointer",
    "replies",
    "results",
    "role_of",
    "turns",
    "value_at",
    "with_values",
    "without",
]
