"""The effects that a call can have, and what is known of one call."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Effect = Literal[
    "privilege", "system", "run_download", "publish", "upload", "install", "remote", "discard", "outside", "controls",
    "private", "secret", "local_address", "unknown", "inline_code", "new_host",
]  # fmt: skip

_PHRASES: dict[Effect, str] = {
    "privilege": "runs with more rights than the agent has",
    "system": "can wipe or stop the machine",
    "run_download": "runs downloaded code unread",
    "publish": "publishes, pushes or deploys",
    "upload": "sends data to another host",
    "install": "installs or removes software",
    "remote": "acts on a service, a container or a database",
    "discard": "discards work for good",
    "outside": "changes something outside the workspace",
    "controls": "changes or skips the agent's own controls",
    "private": "reaches private files",
    "secret": "can show a secret",
    "local_address": "reaches a local address",
    "unknown": "has effects that the policy does not know",
    "inline_code": "runs inline code",
    "new_host": "could carry data to a host that the user has not named",
}


class Finding(NamedTuple):
    effect: Effect
    subject: str
    """Such as "`git push`". It holds nothing of the call but a program's name."""
    detail: str = ""

    def __str__(self) -> str:
        sentence = f"{self.subject} {_PHRASES[self.effect]}"
        return f"{sentence} ({self.detail})" if self.detail else sentence


class Request(NamedTuple):
    """A page or a repository that the call fetches."""

    subject: str
    host: str
    is_plain: bool
    """The address is too short and too much like words to carry data."""
    url: str


@dataclass
class Assessment:
    findings: list[Finding] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    reads_outside_content: bool = False
    scripts_run: dict[str, str] = field(default_factory=dict)
    """By a script's path or a target's name: the subject that runs it."""
    scripts_written: dict[str, list[Finding]] = field(default_factory=dict)
    """By the same keys: what a script that the call writes would do if it were run."""
    scratch_written: set[str] = field(default_factory=set)
    """The top-level entries of a temporary folder, such as `/tmp/a`, that the call writes in."""
    scratch_run: dict[str, str] = field(default_factory=dict)
    """The entries that it runs a program from, each with the subject that runs it."""

    def add(self, effect: Effect, subject: str, detail: str = "") -> None:
        self.findings.append(Finding(effect, subject, detail))


def through_script(subject: str, finding: Finding) -> Finding:
    return finding._replace(subject=f"{subject} runs a script in which {finding.subject}")
