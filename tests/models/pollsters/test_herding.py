import numpy as np
import pytest

from tests.models.pollsters.factories import build_poll, build_race, run_fit

# The polls' standard deviation in each cycle, as a multiple of a random sample's.
SD_RATIOS = {2018: 1.0, 2020: 0.5}


@pytest.fixture(scope="module")
def herding_by_cycle():
    rng = np.random.default_rng(3)
    races = [build_race(f"{cycle}-{index}", None) for cycle in SD_RATIOS for index in range(150)]
    polls = []
    for race in races:
        for pollster, sample_size in (("A", 400), ("A", 900), ("B", 600), ("C", 2500)):
            margin = rng.normal(0, SD_RATIOS[race["cycle"]] * 100 / sample_size**0.5)
            polls.append(build_poll(race["race_id"], pollster, margin, sample_size=sample_size))
    return run_fit("herding", races, polls)


@pytest.mark.parametrize(("cycle", "sd_ratio"), SD_RATIOS.items())
def test_herding_interval_contains_true_ratio(herding_by_cycle, cycle, sd_ratio):
    row = herding_by_cycle.filter(cycle=cycle).row(0, named=True)
    assert row["lo95"] < sd_ratio < row["hi95"] < row["lo95"] + 0.25


def test_herding_counts_polls_of_undecided_races(herding_by_cycle):
    assert herding_by_cycle["polls"].to_list() == [600, 600]
