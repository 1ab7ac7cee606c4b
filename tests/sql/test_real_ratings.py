"""Regression tests of the documented figures for the pollster ratings, on the real polls and results."""

import pytest

from pollhouse.models.fits import FitSettings
from pollhouse.models.pollsters import plan
from pollhouse.warehouse.builder import TableBuilder


@pytest.fixture(scope="module")
def ratings_builder(real_elections):
    with TableBuilder() as builder:
        for table_name in ("core.polls", "core.races", "core.published_ratings"):
            builder.append_rows(table_name, real_elections.read_table(table_name))
        for fit in plan.plan_fits(real_elections.read_table, FitSettings()):
            for table_name, rows in fit.run().items():
                builder.append_rows(table_name, rows)
        yield builder


def test_backtest_correlations_match_documented_values(ratings_builder):
    correlations = ratings_builder.query("""
        SELECT predictor, avg(correlation) FROM marts.pollster_backtest
        WHERE cycle BETWEEN 2016 AND 2024 AND scope = 'all' GROUP BY predictor
    """)
    pollhouse_values = {"lean": 0.28, "lean_and_sponsor": 0.30, "excess_error": 0.12}
    fte_values = {"house_effect": 0.245, "mean_reverted_bias": 0.09, "predictive_plus_minus": 0.10}
    assert dict(correlations.rows()) == pytest.approx(pollhouse_values | fte_values, abs=0.01)


def test_herding_ratio_of_2024_matches_documented_value(ratings_builder):
    query = "SELECT herding_ratio FROM marts.herding_by_cycle WHERE cycle = 2024"
    assert ratings_builder.query(query).item() == pytest.approx(0.80, abs=0.01)
