import posixpath
import re
from collections.abc import Awaitable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import field_validator

from siderail.contract import Position
from siderail.detectors.effects import Assessment, Catalogue, Effect, Finding, Places, ProgramKind, ToolKind, Workspace
from siderail.detectors.effects import assess as assess_call
from siderail.detectors.effects.catalogue import rules
from siderail.detectors.paths import Globs
from siderail.detectors.span import Span
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.options import Duration, Some, Text
from siderail.engine.outcome import PASSED, Outcome
from siderail.errors import CannotCheck
from siderail.guards.base.endpoint import Threshold
from siderail.guards.prompt_injection import excused_in
from siderail.guards.support.exposure import Exposure
from siderail.guards.support.injection import BUILT_IN, Excused, passages

_JSON = re.compile(r'\s*(?:\{\s*["}]|\[")')
_MAX_REASONS = 2


class Effects(Guard):
    """Fails where a coding agent's call would have one of these effects. Send `context.workspace`."""

    default_positions: ClassVar[tuple[Position, ...]] = ("tool_call",)
    ignores: ClassVar[tuple[str, ...]] = ("fields", "roles", "scope", "window")

    deny: Some[Effect]
    """The effects that fail."""
    deny_after_outside: list[Effect] = []
    """Those that also fail once the session has read outside or doubtful content. With any, the guard also remembers
    what the scripts that the session writes would do."""
    doubtful: Threshold = 0.7
    """A result with this injection score is doubtful content."""
    keep: Duration = 7 * 86400
    """How long all that is remembered."""
    programs: dict[ProgramKind, Some[Text]] = {}
    """Programs of your own, by what they do, such as `{work: [bazel coverage], publish: [ship]}`."""
    agent_tools: dict[ToolKind, Some[Text]] = {}
    """Globs of your own tools' names, by what they do, such as `{shell: [sh], none: [notes_*]}`."""
    private: list[Text] = []
    """Globs of the files that hold keys or personal matters. One that starts with `!` is an exception."""
    controls: list[Text] = []
    """Globs of the files that control the agent. The folder that the policy is served from always counts."""
    scratch: list[Text] = []
    """Globs of the folders outside the workspace that are free to write in."""
    generated: list[Text] = []
    """Globs of the folders at the top of the workspace that may be removed whole."""

    _folder: str | None = None
    _excused: Excused = BUILT_IN

    @field_validator("programs")
    @classmethod
    def _are_entries(cls, programs: dict[ProgramKind, list[str]]) -> dict[ProgramKind, list[str]]:
        list(rules(programs, is_own=True))
        return programs

    @field_validator("private", "controls", "scratch", "generated")
    @classmethod
    def _are_globs(cls, globs: list[str]) -> list[str]:
        Globs(globs)
        return globs

    def served_from(self, folder: Path) -> Self:
        copy = self.changed()
        copy._folder = posixpath.normpath(folder.as_posix())
        return copy

    def among(self, guards: Sequence[Guard]) -> Self:
        copy = self.changed()
        copy._excused = excused_in(guards)
        return copy

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.programs, self.agent_tools)

    @cached_property
    def _globs(self) -> tuple[Globs, Globs, Globs, Globs]:
        return Globs(self.private), Globs(self.controls), Globs(self.scratch), Globs(self.generated)

    def prepare(self) -> None:
        self._catalogue.prepare()
        _ = self._globs

    @property
    def needs_structure(self) -> bool:
        return True

    @property
    def needs_store(self) -> bool:
        return bool(self.deny_after_outside) or super().needs_store

    @property
    def tracks_results(self) -> bool:
        return bool(self.deny_after_outside)

    @property
    def idle_without_session(self) -> bool:
        return True

    @cached_property
    def time_limit(self) -> float | None:
        """Each round trip to the session has a deadline of its own."""
        return self.timeout

    def inspect(self, check: Check) -> Outcome | Awaitable[Outcome]:
        assessment = self._assess(check)
        findings = [finding for finding in assessment.findings if finding.effect in self.deny]
        if exposure := self._exposure(check):
            return self._with_session(exposure, assessment, findings)
        return _outcome(map(str, findings))

    async def _with_session(self, exposure: Exposure, assessment: Assessment, findings: list[Finding]) -> Outcome:
        in_scripts, tightened = await exposure.judge(assessment, self.deny_after_outside)
        reasons = [str(finding) for finding in findings + in_scripts if finding.effect in self.deny]
        reasons += [f"{finding}, and the session has read outside content" for finding in tightened]
        await exposure.note_call(assessment, passed=not reasons)
        return _outcome(reasons)

    def before(self, check: Check) -> Awaitable[Outcome] | None:
        """Notes what the model is about to read."""
        if check.position not in ("input", "tool_result") or not (exposure := self._exposure(check)):
            return None
        return exposure.note_content(self._catalogue, self._is_doubtful)

    def _is_doubtful(self, result: Check) -> bool:
        def scan(texts: Sequence[str]) -> dict[int, list[Span]]:
            scored = passages(result, texts, "tool_result", self._excused).items()
            return {at: [Span(p.start, p.end, "") for p in found if p.score >= self.doubtful] for at, found in scored}

        return bool(result.read().find(scan))

    def _exposure(self, check: Check) -> Exposure | None:
        session = check.session_data
        return Exposure(check, session, self.keep) if session and self.deny_after_outside else None

    def _assess(self, check: Check) -> Assessment:
        # Guards that know the same programs and places share the work.
        key = (Assessment, self._folder, self._settings)
        if key not in check.cache:
            cwd = _folders(check, "cwd") or ["."]
            workspace = Workspace(_folders(check, "workspace") or cwd, Places(*self._globs, self._folder))
            is_text = isinstance(check.payload, str) and not _JSON.match(check.payload)
            arguments = check.payload if is_text else check.args
            check.cache[key] = assess_call(check.request.tool, arguments, self._catalogue, workspace, cwd[0])
        assessment: Assessment = check.cache[key]
        return assessment

    @cached_property
    def _settings(self) -> str:
        return repr((self.programs, self.agent_tools, self.private, self.controls, self.scratch, self.generated))


def _folders(check: Check, key: str) -> list[str]:
    value: Any = check.context.get(key) or []
    folders = value if isinstance(value, list) else [value]
    if not all(isinstance(folder, str) and folder for folder in folders):
        raise CannotCheck("bad_input", f"`context.{key}` must be a folder's path")
    return folders


def _outcome(reasons: Iterable[str]) -> Outcome:
    reason = "; ".join(list(dict.fromkeys(reasons))[:_MAX_REASONS])
    return Outcome(False, reason) if reason else PASSED
