"""From a folder of YAML files to policies that run, or to all that is wrong with them."""

from siderail.policy.folder import PACKAGED, PolicySet, load_policies
from siderail.policy.problems import PolicyError

__all__ = ["PACKAGED", "PolicyError", "PolicySet", "load_policies"]
