"""The embedded prompt-injection model.

A text goes through `readings`, `words`, `features` (with `rules`) and `network` (with `meanings`);
`model` leads it there.
"""

from siderail.detectors.injection.model import InjectionModel, Passage

__all__ = ["InjectionModel", "Passage"]
