import pytest

from tests.faults.oversize import CASES, refusal_of


@pytest.mark.parametrize("name", CASES)
def test_an_input_past_its_limit_is_refused_briefly_under_a_memory_cap(site, name):
    assert len(refusal_of(site, name).stderr) < 1000
