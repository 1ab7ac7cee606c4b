"""Synthetic demographics, leans and electoral votes for the real states."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.domain import states

# Maine and Nebraska have a fixed elector count, since each of their districts is a race.
SPLIT_STATE_ELECTORS = {"ME": 4, "NE": 5}

_MIN_ELECTORS = 3
_TOTAL_ELECTORS = 538


def simulate_states(rng: np.random.Generator) -> pl.DataFrame:
    """Return one row per state. Demographics are correlated within a census division, and determine lean."""
    state_count = len(states.CODES)
    _, division_index = np.unique([states.DIVISIONS[code] for code in states.CODES], return_inverse=True)

    def draw_z_scores() -> NDArray[np.float64]:
        division_effects = rng.normal(size=division_index.max() + 1)
        scores: NDArray[np.float64] = division_effects[division_index] + rng.normal(size=state_count)
        return (scores - scores.mean()) / scores.std()

    working_class_score = draw_z_scores()
    urban_score = draw_z_scores()
    black_share = 0.1 * np.exp(draw_z_scores() / 2)
    hispanic_share = 0.12 * np.exp(draw_z_scores() / 2)
    religiosity_score = draw_z_scores()
    white_share = 1 - black_share - hispanic_share
    expected_lean = 6 * (urban_score - working_class_score) - 4 * religiosity_score
    return pl.DataFrame(
        {
            "state": states.CODES,
            "name": [states.NAMES[code] for code in states.CODES],
            "fips": [state.fips for state in states.STATES],
            "region": [states.REGIONS[code] for code in states.CODES],
            "latitude": 32 + 6 * (division_index % 3) + rng.uniform(-3, 3, state_count),
            "longitude": -112 + 16 * (division_index // 3) + rng.uniform(-8, 8, state_count),
            "white_share": white_share,
            "black_share": black_share,
            "hispanic_share": hispanic_share,
            "working_class_score": working_class_score,
            "working_class_share": np.minimum(0.35 + 0.06 * working_class_score, white_share),
            "college_share": 0.25 - 0.04 * working_class_score,
            "evangelical_share": 0.18 * np.exp(religiosity_score / 3),
            "log_density": 10 + 0.8 * urban_score,
            "median_age": rng.normal(38, 2, state_count),
            "median_income": 60_000 + 5_000 * (urban_score - working_class_score),
            "lean": expected_lean + rng.normal(0, 3, state_count),
            "electors": _allocate_electors(rng),
        }
    )


def _allocate_electors(rng: np.random.Generator) -> NDArray[np.int64]:
    min_electors: NDArray[np.int64] = np.array(
        [SPLIT_STATE_ELECTORS.get(code, _MIN_ELECTORS) for code in states.CODES]
    )
    has_fixed_count = np.isin(states.CODES, [*SPLIT_STATE_ELECTORS, "DC"])
    weights = np.where(has_fixed_count, 0.0, rng.lognormal(0, 0.7, len(min_electors)))
    return min_electors + rng.multinomial(_TOTAL_ELECTORS - min_electors.sum(), weights / weights.sum())
