"""The embedded prompt-injection model: `words` reads, `features` describes, `network` weighs, `model` answers."""

from siderail.detectors.injection.model import InjectionModel, Passage

__all__ = ["InjectionModel", "Passage"]
