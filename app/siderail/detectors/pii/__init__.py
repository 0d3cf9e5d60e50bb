"""Personal data, found by its form, its checksum and the words beside it."""

from siderail.detectors.pii.detector import DEFAULT_ENTITIES, ENTITIES, PiiDetector

__all__ = ["DEFAULT_ENTITIES", "ENTITIES", "PiiDetector"]
