from collections.abc import Iterator
from functools import cached_property
from typing import Self

from pydantic import field_validator, model_validator

from siderail.detectors import paths
from siderail.detectors.shell import ComputedPath, files
from siderail.engine.cel.expressions import Expression
from siderail.engine.check import Check
from siderail.engine.options import Some, Text
from siderail.errors import CannotCheck
from siderail.guards.base.arguments import ArgumentGuard, each, quoted
from siderail.guards.support.shell_lines import effects_of


class Path(ArgumentGuard):
    """Fails where a normalised path lies outside `within` or matches `deny`."""

    exception_list = "within", "THE FOLDER"

    within: Some[Text] | None = None
    """The folders that a path may lead into. `.` is the workspace."""
    deny: Some[Text] | None = None
    """Globs, in any letter case, such as `**/.env*`. One that starts with `!` is an exception to the others."""
    workspace: Expression | None = None
    """CEL for the folder where relative paths start, such as `context.cwd`. By default the first of `within`."""
    shell: bool = False
    """The argument is a line of bash, and the files that its commands and redirections name are judged."""

    @field_validator("within")
    @classmethod
    def _are_folders(cls, within: list[str] | None) -> list[str] | None:
        if any("*" in folder for folder in within or ()):
            raise ValueError("`within` takes folders, not globs; all that is below a folder is within it")
        return within

    @field_validator("deny")
    @classmethod
    def _are_globs(cls, deny: list[str] | None) -> list[str] | None:
        paths.Globs(deny or ())
        return deny

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if not self.within and not self.deny:
            raise ValueError("every path would pass; give `within`, `deny` or both")
        return self

    @cached_property
    def _denied(self) -> paths.Globs:
        return paths.Globs(self.deny or ())

    def objections(self, value: str | list[str], check: Check) -> Iterator[str]:
        base = self._base(check)
        folders = {name for folder in self.within or () for name in paths.spellings(paths.resolve(folder, base))}
        try:
            resolved = self._named_in(value, check, base) if self.shell else self._destinations(value, base)
        except ComputedPath:
            yield "a path in the line is computed when it runs, so it cannot be checked; write each path out"
            return
        for path in sorted(resolved):
            if self.within and not any(paths.is_within(path, folder) for folder in folders):
                hint = "a path relative to the workspace" if base == paths.HERE else "a path inside it"
                yield f"the path is outside {quoted(self.within)}; use {hint}"
            if glob := self._denied.match(path):
                yield f"paths that match `{glob}` are off limits; work without this file"

    def _destinations(self, value: str | list[str], base: str) -> set[str]:
        return {place for path in each(value) for place in paths.destinations(path, base)}

    def _named_in(self, line: str | list[str], check: Check, base: str) -> set[str]:
        named = files(effects_of(line, check))
        readings = (self._denied.aimed_at(path) if is_glob else [path] for path, is_glob in named)
        return {paths.resolve(path, base) for some in readings for path in some}

    def _base(self, check: Check) -> str:
        if self.workspace is None:
            first = paths.resolve(self.within[0]) if self.within else paths.HERE
            return paths.HERE if paths.is_within(first, paths.HERE) else first
        folder = self.workspace.value(check)
        if not isinstance(folder, str) or not folder:
            raise CannotCheck("bad_input", f"{self.workspace} must give a folder")
        return paths.resolve(folder)
