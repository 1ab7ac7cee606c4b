import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse.fingerprints import compute_fingerprint
from pollhouse.models.fits import FitSettings
from pollhouse.models.poll_bias.design import build_design
from pollhouse.models.registry import load_models
from pollhouse.models.sums import average_rows, sum_rows, sum_terms
from pollhouse.warehouse.published import Warehouse

# Polars' own sums vary only above 1,000 rows.
ROW_COUNT = 5000


@pytest.mark.parametrize("aggregate", [sum_rows, average_rows])
def test_group_aggregate_is_repeatable(aggregate):
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"key": rng.integers(40, size=ROW_COUNT), "value": rng.normal(size=ROW_COUNT)})
    results = [rows.group_by("key").agg(aggregate(pl.col("value"))).sort("key") for _ in range(2)]
    assert_frame_equal(*results, check_exact=True)


def test_sum_terms_adds_from_left_to_right():
    rows = pl.DataFrame(np.random.default_rng(0).normal(size=(100, 8)))
    sums = rows.select(sum_terms(map(pl.col, rows.columns))).to_series()
    assert sums.to_list() == rows.to_numpy().cumsum(axis=1)[:, -1].tolist()


def test_poll_bias_design_is_repeatable():
    rng = np.random.default_rng(0)
    polls = pl.DataFrame(
        {
            "race_id": rng.integers(30, size=ROW_COUNT).astype(str),
            "pollster": rng.integers(40, size=ROW_COUNT).astype(str),
            "time": rng.uniform(size=ROW_COUNT),
            "share": rng.uniform(0.4, 0.6, ROW_COUNT),
        }
    ).with_columns(cycle=2016, result_group=pl.lit("close"), sample_size=800, result=0.5)
    undecided_polls = polls.select("race_id", "time", "share")
    first, second = (build_design(polls, undecided_polls, has_cycle_means=False).arrays for _ in range(2))
    for field in ("houses", "error_lines", "undecided_lines"):
        assert getattr(first, field).tolist() == getattr(second, field).tolist()


@pytest.mark.parametrize(
    ("model_name", "fit_name"),
    [
        ("forecast", "forecast_2012"),
        ("likely_voters", "turnout by intent"),
        ("margin", "total_error"),
        ("pollsters", "ratings"),
        ("pollsters", "herding"),
    ],
)
def test_fit_is_repeatable_without_rounding(sample_warehouse, monkeypatch, model_name, fit_name):
    def run_fit():
        with Warehouse(sample_warehouse) as warehouse:
            fits = load_models()[model_name].plan_fits(warehouse.read, FitSettings())
            tables = next(fit for fit in fits if fit.name == fit_name).run()
        return {name: compute_fingerprint(rows.sort(pl.all())) for name, rows in tables.items()}

    monkeypatch.setattr(pl.Expr, "round", lambda values, _: values)
    assert run_fit() == run_fit()
