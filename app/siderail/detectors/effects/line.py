"""A line of shell and one of its commands, as the rules for each kind of program see them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from propcache import cached_property

from siderail.detectors import shell
from siderail.detectors.effects.assessment import Effect, Finding
from siderail.detectors.effects.files import Files
from siderail.detectors.effects.workspace import Access
from siderail.detectors.shell.expansion import likely_values
from siderail.detectors.shell.words import UNKNOWN, Command, Place, Word

if TYPE_CHECKING:
    from siderail.detectors.effects.assessor import Assessor


class Line:
    """The state that the commands of one line share."""

    def __init__(self, assessor: "Assessor", effects: shell.Effects, folder: str) -> None:
        self.assessor, self.effects = assessor, effects
        self.assessment, self.workspace = assessor.assessment, assessor.workspace
        self.files = Files(effects, self.workspace, folder, self.assessment)
        self.downloads: list[Step] = []

    def values(self, *words: Word) -> list[str]:
        """What these words are likely to be when the line runs."""
        return [text for word in words for text in likely_values(word, self.effects)]

    def note_written(self, word: Word, place: Place) -> None:
        """Pipes are not traced, so a file that the line writes may hold any of its texts or downloads."""
        for value in self.values(word):
            for path in self.files.resolve(value, place):
                self.assessor.note_written(path, self._printed)
                if self.downloads:
                    download = Finding("run_download", self.downloads[0].subject)
                    self.assessment.scripts_written.setdefault(path, []).append(download)

    @cached_property
    def _printed(self) -> str:
        """The texts of the line's `echo`s and here-documents."""
        commands = self.effects.commands
        echoes = (command for command in commands if command.family in ("echo", "printf"))
        texts = [command.stdin.text for command in commands if command.stdin and command.family in ("cat", "tee")]
        texts += [" ".join(word.text for word in echo.words[1:]).replace("\\n", "\n") for echo in echoes]
        return "\n".join(texts).replace(UNKNOWN, "$_")


class Step(NamedTuple):
    """One command of a line."""

    line: Line
    command: Command
    subject: str
    """What a reason calls it, such as "`git push`"."""

    def add(self, effect: Effect, detail: str = "") -> None:
        self.line.assessment.add(effect, self.subject, detail)

    def access(self, access: Access, words: Iterable[Word], strict: bool = True) -> None:
        self.line.files.judge(access, words, self.command.place, self.subject, strict)

    def resolve(self, path: str) -> set[str]:
        """The path from each folder that the command may run in."""
        return self.line.files.resolve(path, self.command.place)
