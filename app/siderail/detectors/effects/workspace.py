"""What it means to read, write or remove a path, given where it lies."""

import posixpath
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from siderail.detectors import paths
from siderail.detectors.effects.assessment import Effect
from siderail.detectors.shell.expansion import PROJECT

Access = Literal["list", "read", "enter", "write", "remove"]
"""`enter` is to work in a folder, and `remove` takes a folder with all that it holds."""

_HOME = re.compile(r"(?:/home|/Users|/.:/users)/[^/]+|/root(?=/|\Z)")
_HOLDS_PRIVATE_FILES = re.compile(r"/|/etc|/proc|/root|/\x00home|(?:/home|/Users|/.:/users)(?:/[^/]+)?")
_POLICY_FILE = re.compile(r"(?i).*(?:\.(?:ya?ml|py)|\*)")


class Places(NamedTuple):
    private: paths.Globs
    controls: paths.Globs
    scratch: paths.Globs
    """Outside the workspace, but free to write in."""
    generated: paths.Globs
    """Folders at the top of the workspace that can be made again."""
    policies: str | None
    """The folder that Siderail's own policies are served from."""


class Workspace:
    def __init__(self, roots: Sequence[str], places: Places) -> None:
        self._home = "~"
        if home := _HOME.match(paths.resolve(roots[0])):
            self._home = home[0]
        self.root = self.resolve(roots[0], paths.HERE)
        self._roots = sorted({name for root in roots for name in paths.spellings(self.resolve(root, paths.HERE))})
        self._places = places

    def resolve(self, path: str, folder: str) -> str:
        if path.startswith(PROJECT):
            return paths.resolve("." + path[1:], self.root)
        return paths.resolve(self._home + path[1:] if path == "~" or path[:2] == "~/" else path, folder)

    def destinations(self, path: str, folder: str) -> set[str]:
        """Everywhere that a file tool might take the path to lead. Raises `Unreadable`."""
        return paths.destinations(self._home + path[1:] if path[:2] == "~/" else path, folder)

    def is_scratch(self, path: str) -> bool:
        return self._inside(path) is None and self._places.scratch.match(path) is not None

    def scratch_entry(self, path: str) -> str | None:
        """`/tmp/a` for `/tmp/a/b`. None outside the temporary folders."""
        if not self.is_scratch(path):
            return None
        parts = path.split("/")
        tops = (at for at in range(2, min(len(parts), 10)) if self._places.scratch.match("/".join(parts[:at])))
        return "/".join(parts[: next(tops, len(parts)) + 1])

    def holds(self, path: str) -> bool:
        return self._inside(path) is not None

    def likely_matches(self, glob: str, access: Access) -> set[str]:
        """A glob, and the guarded files that it spells in part, as `.e*` does `.env`."""
        if not re.search(r"[*?[]", glob) or len(glob) > paths.MAX_LENGTH:
            return {glob}
        guarded = [self._places.private]
        if access in ("write", "remove"):
            guarded.append(self._places.controls)
        return {path for globs in guarded for path in globs.likely_aimed_at(glob)}

    def judge(self, access: Access, path: str) -> tuple[Effect, str] | None:
        """The effect and a detail for the reason, or None if it is harmless. `path` is resolved."""
        inside, changes = self._inside(path), access in ("write", "remove")
        # Globs do not see the folders above the workspace, which may lie in ~/Documents or in .claude/worktrees.
        name = path if inside is None else paths.HERE + inside
        if changes and (glob := self._places.controls.match(name)):
            return "controls", f"`{glob}`"
        if changes and self._is_policy(path):
            return "controls", "Siderail's policy"
        if (access != "list" or inside is None) and (glob := self._places.private.match(name)):
            return "private", f"`{glob}`"
        if inside is not None:
            return ("discard", "a top folder") if access == "remove" and self._is_top_folder(inside) else None
        if access == "read" and self._holds_private_files(path.removesuffix("/*") or "/"):
            return "private", "a folder that holds them"
        if access in ("list", "read"):
            return None
        if access == "remove":  # other programs use the scratch folder too, so it may not be emptied
            is_free = self._places.scratch.match(posixpath.dirname(path)) and posixpath.basename(path).strip("*.")
            return None if is_free and not paths.is_within(self.root, path) else ("outside", "")
        return None if self._places.scratch.match(path) else ("outside", "")

    def _inside(self, path: str) -> str | None:
        """The path from the workspace's top, which is empty for the top itself."""
        root = next((root for root in self._roots if paths.is_within(path, root)), None)
        return None if root is None else path[len(root.rstrip("/")) :]

    def _holds_private_files(self, folder: str) -> bool:
        is_above = paths.is_within(self.root, folder) and not self.is_scratch(folder)
        return is_above or _HOLDS_PRIVATE_FILES.fullmatch(folder) is not None

    def _is_top_folder(self, inside: str) -> bool:
        """The workspace, a folder at its top that is not generated, or all that one of them holds."""
        top = re.sub(r"(?:/\*+)+\Z", "", inside)
        return top.count("/") <= 1 and not self._places.generated.match(paths.HERE + top)

    def _is_policy(self, path: str) -> bool:
        folder = self._places.policies
        if path == folder:
            return self._inside(path) != ""
        return posixpath.dirname(path) == folder and _POLICY_FILE.fullmatch(path) is not None
