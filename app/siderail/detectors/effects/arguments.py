"""Picks out of a command the words that matter for its effects."""

import re
from collections.abc import Iterator
from itertools import pairwise

from siderail.detectors.effects.catalogue import listed
from siderail.detectors.effects.code import only_substitutes
from siderail.detectors.effects.files import named_files
from siderail.detectors.shell.words import Command, Word

_TEST_FILTER = re.compile(r"(?:--?[\w-]+=)?/\w*|.* .*")
"""A route such as `/users`, or a test's title."""


def inline_code(command: Command) -> str:
    if command.family in listed("code_runners"):
        return "\n".join(word.text for word in command.words[1:])
    if command.family in listed("evaluators"):
        return "\n".join(word.text for word in option_values(command, listed("options", "code")))
    code = command.code.text if command.code else ""
    return "" if command.family == "perl" and only_substitutes(code) else code


def path_operands(command: Command) -> list[Word]:
    return [word for word in named_files(command) if not _TEST_FILTER.fullmatch(word.text)]


def folder_options(command: Command) -> list[Word]:
    if command.transparent and command.family != "env":
        return []
    return list(option_values(command, listed("options", "folder")))


def option_values(command: Command, options: tuple[str, ...]) -> Iterator[Word]:
    for word, following in pairwise([*command.words[1:], Word("")]):
        name, equals, value = word.text.partition("=")
        if name in options and (equals or following.text):
            yield word._replace(text=value) if equals else following
