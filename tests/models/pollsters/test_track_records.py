import numpy as np
import polars as pl
import pytest

from pollhouse.models.pollsters import track_records


def test_kalman_filter_matches_gaussian_conditional_mean(monkeypatch):
    """With one grid point and no discount, the prediction has a closed form."""
    monkeypatch.setattr(track_records, "_SD_MULTIPLIERS", np.ones(1))
    monkeypatch.setattr(track_records, "_DISCOUNT_PER_YEAR", 1.0)
    rng = np.random.default_rng(1)
    pollster = np.repeat([0, 1, 2], 3)
    cycle = np.array([2010, 2012, 2018, 2012, 2014, 2016, 2010, 2016, 2018])
    gap = rng.normal(0, 3, 9)
    trait = rng.normal(size=9)
    noise_variance = rng.uniform(0.5, 3, 9)
    records = pl.DataFrame(
        {
            "cycle": cycle,
            "pollster": pollster.astype(str),
            "gap": gap,
            "trait": trait,
            "variance": noise_variance,
        }
    )
    model = track_records.GapModel({"trait": 2.0}, prior_sd=1.5, persistence=0.9)
    pollster_cycles = pl.DataFrame({"cycle": [2020], "pollster": ["1"], "trait": [0.7]})

    components = track_records.predict_components(model, records, pollster_cycles)
    predicted_gap = components.select(track_records.compute_expected_gap(model)).item()

    persistent_covariance = 1.5**2 * (pollster[:, None] == pollster) * 0.9 ** abs(cycle[:, None] - cycle)
    covariance = persistent_covariance + np.diag(1.5**2 + noise_variance) + 2.0**2 * np.outer(trait, trait)
    cross_covariance = 1.5**2 * (pollster == 1) * 0.9 ** (2020 - cycle) + 2.0**2 * 0.7 * trait
    assert predicted_gap == pytest.approx(cross_covariance @ np.linalg.solve(covariance, gap), abs=1e-6)
