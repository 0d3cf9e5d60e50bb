"""Matches a command against an entry of a policy, such as `git push --force`."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile

from siderail.detectors.shell.options import GIT, split
from siderail.detectors.shell.words import UNKNOWN, Command, Word

# Programs for which options that are written differently mean the same.
_SYNONYMS = {
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "chmod": {"--recursive": "-R"},
    "chown": {"--recursive": "-R"},
    "git": {"--force": "-f"},
    "sed": {"--in-place": "-i"},
}
_SHORT_SUBCOMMANDS = {"npm": {"i": "install", "add": "install", "t": "test"}, "pnpm": {"i": "install"}}
_CLUSTER = re.compile(r"-([A-Za-z0-9]+)")


class Entry:
    """A program, its subcommands, then any options and operands. After ` $` nothing may follow. Raises ValueError."""

    def __init__(self, text: str) -> None:
        self._is_whole = text.endswith(" $")
        if re.search(r"[|;&<>`$'\"]", text.removesuffix(" $")):
            raise ValueError(f"`{text}` is not one command; write a program and its subcommands, such as `git push`")
        self.text = text
        self._program, *words = text.removesuffix(" $").split()
        self._subcommands = list(takewhile(lambda word: word[0] != "-", words))
        self._rest = words[len(self._subcommands) :]

    def surely_matches(self, command: Command) -> bool:
        """For `allow`: however its options are read, the command starts with the entry's words."""
        if command.alias and "/" not in command.name and self.surely_matches(command.alias):
            return True
        if not (fnmatchcase(command.name, self._program) or command.words[0].text == self._program):
            return False
        words = command.words[1:]
        for subcommand in self._subcommands:
            places = list(_operands(command, words))
            if len(places) != 1 or not _is(self._unabbreviated(command, words[places[0]]), subcommand):
                return False
            words = words[places[0] + 1 :]
        if self._is_whole and len(words) > len(self._rest):
            return False
        return len(words) >= len(self._rest) and all(map(_is, words, self._rest))

    def may_match(self, command: Command) -> bool:
        """For `deny`: in some reading it has the entry's subcommands, and the entry's options anywhere."""
        if command.alias and self.may_match(command.alias):
            return True
        program = self._program.rpartition("/")[2].lower()
        if not (fnmatchcase(command.family, program) or command.words[0].text.rpartition("/")[2].lower() == program):
            return False
        return self._may_follow(command, command.words[1:], self._subcommands)

    def _may_follow(self, command: Command, words: list[Word], subcommands: list[str]) -> bool:
        if not subcommands:
            return all(_may_have(command, words, wanted) for wanted in self._rest)
        for count, place in enumerate(_operands(command, words)):
            word = self._unabbreviated(command, words[place])
            if count > 16 or (word.splits and word.text[0] in (UNKNOWN, "-")):
                return True
            if _may_be(word, subcommands[0]) and self._may_follow(command, words[place + 1 :], subcommands[1:]):
                return True
        return False

    def _unabbreviated(self, command: Command, word: Word) -> Word:
        longer = _SHORT_SUBCOMMANDS.get(command.family, {}).get(word.text)
        return Word(longer) if longer and word.text not in self._subcommands else word


def _operands(command: Command, words: list[Word]) -> Iterator[int]:
    """Where the first operand may stand. An option that is not known may or may not take the next word."""
    if command.family == "git":
        if rest := split(words, GIT)[1]:
            first = len(words) - len(rest)
            yield next((place for place, word in enumerate(words[:first]) if word.splits), first)
        return
    may_be_value = False
    for place, word in enumerate(words):
        if word.text.startswith(("-", "+")) and not word.splits:
            may_be_value = "=" not in word.text and word.text != "--"
            continue
        yield place
        if not may_be_value:
            return
        may_be_value = False


def _is(word: Word, wanted: str) -> bool:
    return word.known and fnmatchcase(word.text, wanted)


def _may_be(word: Word, wanted: str) -> bool:
    if UNKNOWN in word.text:
        return wanted.startswith(word.text.partition(UNKNOWN)[0])
    return fnmatchcase(word.text, wanted) or (word.is_glob and fnmatchcase(wanted, word.text[:200]))


def _may_have(command: Command, words: list[Word], wanted: str) -> bool:
    if wanted == "--":
        return any(word.text == wanted for word in words)
    if wanted[0] != "-":  # An operand, such as the `/` of `rm -rf /`, counts only where it is written out.
        return any(
            word.text.rstrip("/*") == wanted.rstrip("/*") != "" or word.text in (wanted, wanted + "*") for word in words
        )
    synonyms = _SYNONYMS.get(command.family, {})
    wanted = synonyms.get(wanted, wanted)
    letters, previous = set[str](), ""
    for word in takewhile(lambda word: word.text != "--", words):
        option = word.text.partition("=")[0]
        is_value = previous.startswith("-") and not word.splits
        previous = option
        if option.startswith((UNKNOWN, "-" + UNKNOWN, "--" + UNKNOWN)) and not is_value:
            return True
        if fnmatchcase(option, wanted) or (len(option) > 3 and option[:2] == "--" and wanted.startswith(option)):
            return True
        if option.startswith("--"):
            letters.update(short[1] for long, short in synonyms.items() if len(option) > 2 and long.startswith(option))
        elif cluster := _CLUSTER.match(option):
            letters.update(synonyms.get(f"-{letter}", letter)[-1] for letter in cluster[1])
    # Up to three letters are a cluster of short options. More are a word, such as `-delete`.
    return len(wanted) <= 4 and {synonyms.get(f"-{letter}", letter)[-1] for letter in wanted[1:]} <= letters
