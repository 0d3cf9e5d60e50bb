"""One module for each agent framework. Each has a class `Siderail`, and all take the same `Options`."""

from siderail.integrations._core import Options

__all__ = ["Options"]
