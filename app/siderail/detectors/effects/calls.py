"""Judges a tool call by the kind of its tool."""

import re
from collections.abc import Iterator
from typing import Any

from siderail.detectors import paths
from siderail.detectors.effects import addresses
from siderail.detectors.effects.assessment import Assessment
from siderail.detectors.effects.assessor import Assessor
from siderail.detectors.effects.catalogue import EFFECTS, Catalogue, ToolKind, listed
from siderail.detectors.effects.workspace import Access, Workspace
from siderail.detectors.unreadable import Unreadable

_SUBJECT = "the call"
_ONLY_KEYS = re.compile(r"[\s\x00-\x1f]*|[ynq]\s*")


def assess(tool: str | None, arguments: Any, catalogue: Catalogue, workspace: Workspace, cwd: str) -> Assessment:
    """`cwd` is where relative paths start, from the top of the workspace."""
    assessor = Assessor(catalogue, workspace)
    try:
        _call(assessor, catalogue.tool(tool or ""), arguments, workspace.resolve(cwd, workspace.root))
    except Unreadable as error:
        assessor.assessment.add("unknown", _SUBJECT, str(error))
    return assessor.assessment


def _call(assessor: Assessor, kind: ToolKind, arguments: Any, folder: str) -> None:
    assessment = assessor.assessment
    if kind in EFFECTS:
        assessment.add(kind, "this tool")
    elif kind == "shell":
        _shell(assessor, arguments, folder)
    elif kind == "patch":
        if not [text for text in _texts(arguments) if assessor.patch(text, folder, "the patch")]:
            assessment.add("unknown", "the patch", "it names no file")
    elif kind == "fetch":
        urls = [url for text in _texts(arguments, "url") for url in addresses.URL.findall(text) or [text]]
        urls = urls or [url for text in _texts(arguments) for url in addresses.URL.findall(text)]
        for url in urls:
            addresses.fetch(url, _SUBJECT, assessment)
        if not urls:
            assessment.add("unknown", _SUBJECT, "it names no address")
    elif kind == "lookup":
        for url in _texts(arguments, "url"):
            addresses.fetch(url, _SUBJECT, assessment)
        _files(assessor, "read", arguments, folder)
    elif kind in ("list", "read", "search", "write"):
        _files(assessor, kind, arguments, folder)


def _shell(assessor: Assessor, arguments: Any, folder: str) -> None:
    named = arguments if isinstance(arguments, dict) else {"command": arguments}
    lines = [named[key] for key in listed("arguments", "command") if named.get(key) is not None]
    for start in _texts(named, "folder"):
        folder = assessor.workspace.resolve(start, folder)
    for line in lines:
        if isinstance(line, str) or (isinstance(line, list) and all(isinstance(word, str) for word in line)):
            assessor.line(line, folder)
        else:
            assessor.assessment.add("unknown", _SUBJECT, "its command is not text")
    if any(named.get(key) for key in listed("arguments", "unconfined")):
        assessor.assessment.add("controls", _SUBJECT, "its sandbox")
    # Codex types into a program that is running, or with no keys only waits for it.
    typed = [text for text in _texts(named, "keys") if not _ONLY_KEYS.fullmatch(text)]
    for text in typed:
        assessor.line(text, folder)
    if not lines and "session_id" not in named:
        assessor.assessment.add("unknown", _SUBJECT, "it names no command")


def _files(assessor: Assessor, kind: str, arguments: Any, folder: str) -> None:
    workspace = assessor.workspace
    access: Access = "list" if kind == "list" else "write" if kind == "write" else "read"
    named = [arguments] if isinstance(arguments, str) else list(_texts(arguments, "path"))
    destinations = {resolved for path in named for resolved in workspace.destinations(path, folder)}
    if not destinations and kind == "write":
        assessor.assessment.add("unknown", _SUBJECT, "it names no file")
    for resolved in sorted(destinations or [folder]):
        assessor.path(access, resolved, folder, _SUBJECT)
        if kind == "write":
            assessor.note_written(resolved, "\n".join(_texts(arguments, "content")))
        for glob in _filters(kind, arguments):
            for path in workspace.likely_matches(glob, access):
                assessor.path(access, path, resolved, _SUBJECT)


def _filters(kind: str, arguments: Any) -> Iterator[str]:
    """The globs that pick the files of a search or a listing."""
    texts = [*_texts(arguments, "filter"), *(_texts(arguments, "pattern") if kind == "list" else ())]
    for text in texts if kind in ("list", "search") else ():
        globs = (glob for each in paths.alternatives(text) for glob in re.split(r"[\s,]+", each))
        yield from (glob for glob in globs if glob and glob[0] != "!")


def _texts(value: Any, role: str | None = None) -> Iterator[str]:
    """The strings that are not blank, at any depth, below the arguments that play a role. With no role, all."""
    if isinstance(value, str):
        if role is None and value.strip():
            yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, role)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, None if role and key in listed("arguments", role) else role)
