"""The files that a patch changes, and the lines of shell in a file that is written."""

import posixpath
import re
from collections.abc import Iterator

from siderail import jsonio

# Codex's format, and a unified diff.
_HEADER = re.compile(
    r"^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(?P<own>\S.*)$"
    r"|^(?:--- (?:a/)?(?P<old>[^\t\n]+).*\n\+\+\+ (?:b/)?|rename to )(?P<new>[^\t\n]+)",
    re.MULTILINE,
)
_SHELL_FILE = re.compile(r"\.(?:ba|z)?sh\Z")
_SHEBANG = re.compile(r"#!.{0,40}\b(?:ba|z|da)?sh\b")
_CODE_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?|rb|pl|php|go)\Z")
_NPM_SCRIPT = re.compile(r'"([\w:.-]{1,60})"\s*:\s*("(?:\\.|[^"\\\n])*+")')
_RECIPE = re.compile(r"^([\w.-]{1,60}):(?!=).*\n((?:[\t ]+\S.*\n?)+)", re.MULTILINE)


def patched_files(patch: str) -> list[tuple[str, str]]:
    """Each path, with the lines that are added to it."""
    headers = list(_HEADER.finditer(patch))
    changed = []
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), None], strict=False):
        added = "\n".join(line[1:] for line in patch[header.end() : end].splitlines() if line[:1] == "+")
        paths = dict.fromkeys(path.strip().strip('"') for path in header.groups() if path)
        changed += [(path, added) for path in paths if path != "/dev/null"]
    return changed


def target(name: str) -> str:
    """The key of an npm script or a make target. No path is spelled so."""
    return f"target {name}"


def is_code(path: str) -> bool:
    return _CODE_FILE.search(path) is not None


def lines_in(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Each script that a file's new text defines: its key, and its shell."""
    name = posixpath.basename(path).lower()
    if name == "package.json":
        for script, quoted in _NPM_SCRIPT.findall(text):
            try:
                line = jsonio.loads(quoted)
            except jsonio.BadJson:
                continue
            if " " in line:  # npm also runs `pretest` and `posttest` for `test`
                yield from ((target(each), line) for each in {script, re.sub("^(?:pre|post)", "", script)})
    elif name in ("makefile", "gnumakefile", "justfile"):
        for recipe, lines in _RECIPE.findall(text):
            yield target(recipe), re.sub(r"(?m)^\s+[@-]*", "", lines).replace("$$", "$")
    elif _SHELL_FILE.search(name) or _SHEBANG.match(text):
        yield path, text
