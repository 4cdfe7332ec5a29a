import pytest

from tests.fuzz.run import TARGETS, opened


@pytest.mark.parametrize("name", TARGETS)
def test_the_properties_of_a_fuzz_target_hold_on_its_seeds(name, tmp_path):
    with opened(name, tmp_path) as (target, check):
        for seed in target.SEEDS:
            check(seed)
