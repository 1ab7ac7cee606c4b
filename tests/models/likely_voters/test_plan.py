import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse import sql
from pollhouse.expectations import suites
from pollhouse.expectations.checkpoint import validate_relation
from pollhouse.fingerprints import compute_fingerprint
from pollhouse.models.fits import FitSettings
from pollhouse.models.likely_voters import MODEL
from pollhouse.models.likely_voters.methods import METHODS
from pollhouse.sources.catalog import Source
from pollhouse.warehouse.builder import TableBuilder

pytestmark = pytest.mark.slow

DERIVED_MARTS = (
    "marts.likely_voter_replication",
    "marts.likely_voter_state_summary",
    "marts.likely_voter_summary",
)
MARTS = MODEL.output_tables + DERIVED_MARTS
STORED_MARTS = [table_name for table_name in MARTS if not sql.load_tables()[table_name].is_view]
TURNOUT = pl.DataFrame({"cycle": [2016, 2016], "state": ["OH", "US"], "vep_turnout_pct": [64.0, 60.1]})
CYCLE = pl.col("cycle")


def plan_fits_by_name(respondents):
    tables = {"core.respondents": respondents, "core.turnout": TURNOUT}
    return {fit.name: fit for fit in MODEL.plan_fits(tables.__getitem__, FitSettings(trees=8))}


def list_failed_checks(builder, table_name, suite, source_name=None):
    with builder.connect(table_name) as connection:
        checks = validate_relation(connection, table_name, suite, source_name)
    return [check for check in checks if not check.is_passed]


@pytest.fixture(scope="module")
def builder(synthetic_respondents):
    """Run all fits. 2012 lacks vote history, 2014 lacks weights and choices, and 2018 lacks validation."""
    respondents = synthetic_respondents.filter(CYCLE <= 2018).with_columns(
        pl.when(CYCLE != 2012).then("voted_last"),
        pl.when(CYCLE != 2014).then(pl.col("weight", "house_choice")),
        pl.when(CYCLE != 2018).then("voted"),
    )
    with TableBuilder() as builder:
        for fit in plan_fits_by_name(respondents).values():
            for table_name, rows in fit.run().items():
                builder.append_rows(table_name, rows)
        yield builder


@pytest.fixture(scope="module")
def read_mart(builder):
    def read_rows(suffix, **column_values):
        return builder.read_table(f"marts.likely_voter_{suffix}").filter(**column_values)

    return read_rows


@pytest.fixture(scope="module")
def respondents_without_2016_states(synthetic_respondents):
    return synthetic_respondents.filter(CYCLE <= 2016).with_columns(pl.when(CYCLE != 2016).then("state"))


@pytest.mark.parametrize("table_name", MARTS)
def test_mart_has_rows(builder, table_name):
    assert builder.read_table(table_name).height > 0


@pytest.mark.parametrize("table_name", STORED_MARTS)
def test_mart_passes_its_suite(builder, table_name):
    assert list_failed_checks(builder, table_name, suites.load_table_suite(table_name, is_real=False)) == []


@pytest.mark.parametrize("cycle", [2012, 2014, 2016, 2018])
def test_every_method_is_evaluated_or_has_absence_reason(read_mart, cycle):
    evaluated_methods = read_mart("evaluation", cycle=cycle)["method"].to_list()
    absent_methods = read_mart("absences", cycle=cycle)["method"].to_list()
    assert sorted(evaluated_methods + absent_methods) == sorted(METHODS)


def test_absence_reason_names_missing_column(read_mart):
    assert "needs voted_last" in read_mart("absences", cycle=2012, method="perry_gallup_6")["reason"].item()


def test_unvalidated_cycle_is_not_evaluated(read_mart):
    assert read_mart("evaluation", cycle=2018).is_empty()


def test_unvalidated_cycle_is_scored(read_mart):
    assert read_mart("scores", cycle=2018).height == 2000


def test_unvalidated_cycle_has_topline_interval(read_mart):
    topline = read_mart("toplines", cycle=2018, method="recommended").row(0, named=True)
    assert topline["margin_lo95"] < topline["margin"] < topline["margin_hi95"]


def test_evaluation_reports_missing_weights_and_choices(read_mart):
    evaluation = read_mart("evaluation", cycle=2014, method="recommended")
    assert evaluation.select("is_weighted", "office", "dem_bias").row(0) == (False, None, None)


def test_evaluation_matches_metrics_recomputed_from_scores(read_mart, synthetic_respondents):
    scored_respondents = read_mart("scores", cycle=2016).join(
        synthetic_respondents.drop("turnout_probability"), on=["cycle", "respondent_id"]
    )
    points = pl.col("president_choice").replace_strict({"democrat": 100, "republican": -100}, default=0)

    def compute_margin(propensity_column):
        weight = pl.col("weight") * pl.col(propensity_column) * (pl.col("intent") != "already_voted")
        return (weight * points).sum() / weight.sum()

    expected = scored_respondents.select(
        brier=(pl.col("turnout_probability") - pl.col("voted")).pow(2).mean(),
        dem_bias=compute_margin("turnout_probability") - compute_margin("voted"),
        benchmark_turnout_pct=60.1,
    )
    evaluation = read_mart("evaluation", cycle=2016, method="recommended")
    assert_frame_equal(evaluation.select(expected.columns), expected, abs_tol=1e-4)


def test_state_models_cover_only_presidential_cycles(read_mart):
    assert set(read_mart("states", training="state")["cycle"]) == {2012, 2016}


def test_state_models_ignore_other_states_outcomes(synthetic_respondents):
    def evaluate_states(respondents):
        return plan_fits_by_name(respondents)["2012 state models"].run()["marts.likely_voter_states"]

    is_flipped = (pl.col("state") != "CA") & (CYCLE < 2012)
    original_rows = evaluate_states(synthetic_respondents)
    flipped_rows = evaluate_states(synthetic_respondents.with_columns(pl.col("voted") ^ is_flipped))
    unchanged_rows = original_rows.join(flipped_rows, on=original_rows.columns)
    assert unchanged_rows["state"].to_list() == ["CA"] * 4


def test_replication_compares_published_and_computed_values(read_mart):
    replication = read_mart("replication", cycle=2016, method="forest_pgad", quantity="dem_bias")
    dem_bias = read_mart("evaluation", cycle=2016, method="forest_pgad")["dem_bias"].item()
    expected_row = (-0.19, dem_bias, dem_bias + 0.19)
    assert replication.select("published", "ours", "difference").row(0) == pytest.approx(expected_row)


def test_new_cycle_leaves_arguments_of_earlier_cycles_unchanged(synthetic_respondents):
    previous_fits = plan_fits_by_name(synthetic_respondents.filter(CYCLE < 2024))
    current_fits = plan_fits_by_name(synthetic_respondents)
    changed_fit_names = [
        name
        for name, fit in previous_fits.items()
        if compute_fingerprint(fit.arguments) != compute_fingerprint(current_fits[name].arguments)
    ]
    assert changed_fit_names == ["turnout by intent"]


def test_first_cycle_evaluates_only_cutoffs(synthetic_respondents):
    tables = plan_fits_by_name(synthetic_respondents.filter(cycle=2016))["2016 quick methods"].run()
    assert tables["marts.likely_voter_evaluation"]["training_respondents"].max() == 0
    assert tables["marts.likely_voter_absences"]["reason"].str.contains("no cycle before 2016").all()


def test_source_suite_accepts_cycle_without_states(respondents_without_2016_states):
    rows = respondents_without_2016_states.filter(cycle=2016).select(
        "cycle", "respondent_id", "state", "intent", line=pl.row_index(), layout=pl.lit("respondents")
    )
    source = Source(name="user_survey", kind="respondents", is_added=True)
    suite = suites.load_source_suite(source, "raw.respondents")
    with TableBuilder() as builder:
        builder.load_source(source.name, {"raw.respondents": rows})
        assert list_failed_checks(builder, "raw.respondents", suite, source.name) == []


def test_cycle_without_states_is_evaluated_only_nationally(respondents_without_2016_states):
    fits = plan_fits_by_name(respondents_without_2016_states)
    tables = fits["2016 quick methods"].run() | fits["2016 state models"].run()
    assert tables["marts.likely_voter_evaluation"].height == len(METHODS) - 1
    assert "marts.likely_voter_states" not in tables


@pytest.mark.parametrize("rows_per_cycle", [0, 1, 3])
def test_fits_run_on_tiny_cycles(synthetic_respondents, rows_per_cycle):
    is_retained = pl.row_index().over("cycle") < rows_per_cycle
    fits = plan_fits_by_name(synthetic_respondents.filter(CYCLE <= 2016).filter(is_retained))
    results = [fit.run() for fit in fits.values()]
    assert bool(results) == bool(rows_per_cycle)
