import pytest

from siderail.evaluation.testing.runner import run_case
from siderail.evaluation.testing.suite import find_cases
from siderail.policy import PACKAGED


# By name, since the README has a newcomer save a policy of their own into this folder.
@pytest.mark.parametrize("name", ["coding-agent", "default", "rag-assistant", "responsible-ai", "support-agent"])
async def test_a_packaged_policy_has_tests_and_passes_them(name):
    cases = find_cases(PACKAGED / f"{name}.yaml")
    assert cases, f"add {name}.test.yaml"
    assert {case.name: tested.failure for case in cases if (tested := await run_case(case)).failure} == {}
