"""Collects the effects of one call: its lines of shell, its inline code, its paths and its patches."""

from collections.abc import Iterator
from itertools import islice

from siderail.detectors import shell
from siderail.detectors.effects import scripts
from siderail.detectors.effects.assessment import Assessment, Finding
from siderail.detectors.effects.catalogue import Catalogue
from siderail.detectors.effects.code import Code
from siderail.detectors.effects.commands import assess_line
from siderail.detectors.effects.files import judge_resolved
from siderail.detectors.effects.line import Line
from siderail.detectors.effects.workspace import Access, Workspace
from siderail.detectors.shell.files import MAX_COMMANDS
from siderail.detectors.shell.words import TOO_COMPLEX
from siderail.detectors.unreadable import Unreadable

_MAX_DEPTH = 2
_NESTED_BUDGET = 400_000
"""Characters of scripts and inline code that are read for one call. Each reading costs at least `_MIN_COST`."""
_MIN_COST = 2000


class Assessor:
    def __init__(self, catalogue: Catalogue, workspace: Workspace, outer: "Assessor | None" = None) -> None:
        self.catalogue, self.workspace = catalogue, workspace
        self.assessment = Assessment()
        self._depth: int = outer._depth + 1 if outer else 0
        self._top: Assessor = outer._top if outer else self
        self._budget = _NESTED_BUDGET
        self._nested: dict[tuple[str, str], Assessment] = {}

    def _can_read(self, text: str) -> bool:
        self._top._budget -= max(len(text), _MIN_COST)
        return self._depth < _MAX_DEPTH and self._top._budget >= 0

    def line(self, line: str | list[str], folder: str) -> None:
        try:
            assess_line(Line(self, shell.read(line, guess=True), folder))
        except Unreadable as error:
            self.assessment.add("unknown", "the command", str(error))

    def nested(self, line: str, folder: str) -> Assessment:
        """The assessment of a line inside a script or inline code."""
        inner = Assessor(self.catalogue, self.workspace, self)
        if (known := self._nested.setdefault((line, folder), inner.assessment)) is not inner.assessment:
            return known
        if self._can_read(line):
            inner.line(line, folder)
        else:
            inner.assessment.add("unknown", "the command", TOO_COMPLEX)
        return inner.assessment

    def code(self, text: str, subject: str, folder: str, language: str = "") -> None:
        code, assessment = Code(text, language), self.assessment
        for effect in code.effects():
            assessment.add(effect, subject)
        lines = list(islice(code.commands(), MAX_COMMANDS + 1))
        if len(lines) > MAX_COMMANDS:
            assessment.add("unknown", subject, TOO_COMPLEX)
        for line in dict.fromkeys(lines):
            assessment.findings += self.nested(line, folder).findings
        for access, path in code.paths():
            self.path(access, path, folder, subject)

    def path(self, access: Access, path: str, folder: str, subject: str) -> None:
        judge_resolved(access, self.workspace.resolve(path, folder), subject, self.workspace, self.assessment)

    def patch(self, text: str, folder: str, subject: str) -> bool:
        """Returns whether the patch names any file."""
        changed = scripts.patched_files(text)
        for named, added in changed:
            for path in self.workspace.destinations(named, folder):
                self.path("write", path, folder, subject)
                self.note_written(path, added)
        return bool(changed)

    def note_written(self, path: str, text: str) -> None:
        """Notes what a script or a target would do, for the call that runs it."""
        # Where a script will be run is not known. The top of the workspace is likeliest.
        found = {key: self.nested(line, self.workspace.root) for key, line in scripts.lines_in(path, text)}
        if not found and scripts.is_code(path) and self._can_read(text):
            inner = Assessor(self.catalogue, self.workspace, self)
            inner.code(text, "the code", self.workspace.root)
            if self.workspace.holds(path):
                inner.assessment.findings = list(_of_project(inner.assessment.findings))
            found[path] = inner.assessment
        for key, assessment in found.items():
            if risks := [each for each in assessment.findings if each.effect not in ("unknown", "inline_code")]:
                self.assessment.scripts_written.setdefault(key, []).extend(risks)


def _of_project(findings: list[Finding]) -> Iterator[Finding]:
    """A project's own code reads its settings and calls its services. That is suspect only after outside content."""
    for finding in findings:
        if finding.effect == "upload":
            yield Finding("new_host", finding.subject)
        elif finding.effect != "secret" and not finding.detail.startswith("`.env"):
            yield finding
