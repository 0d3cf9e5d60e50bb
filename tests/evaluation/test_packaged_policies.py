import pytest

from siderail.evaluation.testing.runner import run_case
from siderail.evaluation.testing.suite import find_cases
from siderail.policy import PACKAGED
from siderail.policy.folder import YAML, snapshot


@pytest.mark.parametrize("file", [file for file in snapshot(PACKAGED) if file.suffix in YAML], ids=lambda f: f.stem)
async def test_a_packaged_policy_has_tests_and_passes_them(file):
    cases = find_cases(file)
    assert cases, f"add {file.stem}.test.yaml"
    assert {case.name: tested.failure for case in cases if (tested := await run_case(case)).failure} == {}
