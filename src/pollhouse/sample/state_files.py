"""The synthetic states' features, turnout and electoral votes in their publishers' layouts."""

import polars as pl

from pollhouse.domain.states import NAMES, NATION
from pollhouse.sample.truth import DECIDED_CYCLES


def build_feature_files(states: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return the rows of each file of state features, by file stem."""
    return {
        "state_census": states.select(
            white_pct="white_share",
            black_pct="black_share",
            hisp_other_pct="hispanic_share",
            college_pct="college_share",
            wwc_pct="working_class_share",
            median_age="median_age",
            state="state",
        ),
        "state_urbanicity": states.select(average_log_pop_within_5_miles="log_density", state="state"),
        "state_evangelicals": states.select("state", pct_white_evangel="evangelical_share"),
        "state_centroids": states.select(
            pl.col("name").alias("State"),
            pl.col("median_income").round().alias("medianhouseholdincome"),
            pl.col("latitude").alias("Latitude(centerofstate),degreesN"),
            pl.col("longitude").neg().alias("Longitude(centerofstate),degreesW"),
        ),
        "state_oracle_scores": _build_oracle_scores(states),
    }


def _build_oracle_scores(states: pl.DataFrame) -> pl.DataFrame:
    """Return the z-scores of the features, with a row for each feature and a column for each state."""
    features = {
        "zBlack%": pl.col("black_share"),
        "zHispanic %": pl.col("hispanic_share"),
        "zevangelical christians %": pl.col("evangelical_share"),
        "z% rural": -pl.col("log_density"),
        "zCollege White % of 25+ Population": pl.col("college_share") * pl.col("white_share"),
        "zmedian household income": pl.col("median_income"),
    }
    scores = states.select(**features).select((pl.all() - pl.all().mean()) / pl.all().std())
    return scores.transpose(include_header=True, header_name="State", column_names=states["name"])


def build_electors(states: pl.DataFrame) -> pl.DataFrame:
    """Return each state's electoral votes in each decided presidential year."""
    years = pl.DataFrame({"year": [cycle for cycle in DECIDED_CYCLES if cycle % 4 == 0]})
    state_years = years.join(states, how="cross", maintain_order="left_right")
    return state_years.select(state="name", stateab="state", year="year", electors="electors")


def build_turnout(respondents: pl.DataFrame) -> pl.DataFrame:
    """Return the expected turnout of the surveyed population, by cycle, in each state and the nation."""
    national_respondents = respondents.with_columns(state=pl.lit(NATION))
    rates = (
        pl.concat([national_respondents, respondents])
        .group_by("cycle", "state", maintain_order=True)
        .agg(pl.mean("turnout_probability"))
    )
    return rates.sort("cycle", "state").select(
        YEAR="cycle",
        STATE=pl.col("state").replace_strict(NAMES, default="United States"),
        VEP_TURNOUT_RATE=pl.format("{}%", (100 * pl.col("turnout_probability")).round(2)),
    )
