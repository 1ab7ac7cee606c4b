import polars as pl
import pytest

from pollhouse.models.likely_voters.respondents import split_by_cycle
from pollhouse.sample import simulate


@pytest.fixture(scope="session")
def synthetic_respondents():
    """Return the sample's respondents as in core.respondents, with their true `turnout_probability`."""
    return simulate().respondents.with_columns(
        pl.col("registered", "voted_last").replace_strict({True: "yes", False: "no"}),
        pl.col("respondent_id").cast(pl.String),
        citizen=pl.lit("yes"),
    )


@pytest.fixture(scope="session")
def synthetic_cycles(synthetic_respondents):
    return split_by_cycle(synthetic_respondents)


@pytest.fixture(scope="session")
def real_respondents(shared):
    text_rows = pl.read_csv(shared / "ces" / "respondents.csv.gz", infer_schema=False)
    # The same rule as in core.respondents.
    is_unvalidated = (pl.col("state") == "VA") & pl.col("cycle").is_in(["2008", "2010"])
    return text_rows.with_columns(
        pl.col("cycle", "age").cast(pl.Int32),
        pl.col("weight", "paper_weight").cast(pl.Float64),
        pl.col("paper_voted") == "yes",
        voted=pl.when(~is_unvalidated).then(pl.col("voted") == "yes"),
    )
