"""Gemini CLI, after the hooks reference in its npm package."""

import os
from contextlib import suppress
from typing import Any

from siderail.integrations.hooks.protocol import Agent, Answer, Check, Event, Ruling


class Gemini(Agent):
    settings = ".gemini/settings.json"
    events = ("BeforeAgent", "BeforeTool", "AfterTool")
    notes = (
        "Gemini CLI runs a project's hooks only in a folder that you trust.",
        "With --prompt it has nobody to ask. A hook can tell that only on Linux, so elsewhere install with"
        " --on-pending deny for such runs.",
    )

    def checks(self, event: Event) -> list[Check]:
        match event["hook_event_name"]:
            case "BeforeAgent":
                return [Check("input", event["prompt"])]
            case "BeforeTool":
                return [Check("tool_call", event["tool_input"], event["tool_name"])]
            case "AfterTool":
                # `returnDisplay` is only shown to the user. After an error the model reads the error's message.
                response = event["tool_response"]
                content, error = response.get("llmContent", response), response.get("error")
                return [
                    Check("tool_result", {"output": content, "error": error} if error else content, event["tool_name"])
                ]
        return []

    def answer(self, event: Event, check: Check, ruling: Ruling) -> Answer:
        if check.position == "tool_result":
            return {"decision": "deny", "reason": ruling.result_text, "systemMessage": ruling.reason}
        if ruling.action == "deny":
            return {"decision": "deny", "reason": ruling.reason}
        changed = {"hookSpecificOutput": {"tool_input": ruling.payload}} if ruling.action == "replace" else {}
        return {"decision": "ask", "reason": ruling.reason, "systemMessage": ruling.reason, **changed}

    def can_ask(self, event: Event) -> bool:
        """Without a terminal it would wait for the answer for good."""
        return not _is_headless()

    def workspace(self, event: Event) -> str | None:
        return os.environ.get("GEMINI_PROJECT_DIR") or event.get("cwd")

    def entry(self, event_name: str, command: str, seconds: int) -> dict[str, Any]:
        # Any exit status but 2 is only a warning, so a hook that cannot start would let the call run.
        command += " || exit 2" if os.name == "posix" else ""
        return {"hooks": [{"type": "command", "name": "siderail", "command": command, "timeout": seconds * 1000}]}


def _is_headless() -> bool:
    """Its events do not say, so this looks at the process that started the hook. `pathlib` is slow to import."""
    pid = os.getppid()
    with suppress(OSError):
        for _ in range(3):  # a shell or two may stand between
            with open(f"/proc/{pid}/cmdline", "rb") as command, open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
                program, *words = command.read().split(b"\0")
                parent = int(stat.read().rpartition(b")")[2].split()[1])
            if program.endswith(b"node") and any(b"gemini" in word for word in words):
                has_prompt = any(word.partition(b"=")[0] in (b"-p", b"--prompt") for word in words)
                return has_prompt or not os.readlink(f"/proc/{pid}/fd/0").startswith(("/dev/pts/", "/dev/tty"))  # noqa: PTH115
            pid = parent
    return False
