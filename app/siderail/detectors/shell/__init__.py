"""What a line of shell would run, as far as its text tells."""

from siderail.detectors.shell.entries import Entry
from siderail.detectors.shell.files import files
from siderail.detectors.shell.folders import ComputedPath
from siderail.detectors.shell.line import read
from siderail.detectors.shell.words import Command, Effects

__all__ = ["Command", "ComputedPath", "Effects", "Entry", "files", "read"]
