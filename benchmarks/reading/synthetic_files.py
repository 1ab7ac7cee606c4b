"""Write files of random answers. The Stata files have the layout and about the size of the CES's."""

from pathlib import Path

import numpy as np
import polars as pl
from polars_readstat import write_readstat

from pollhouse.domain.respondents.answers import CATEGORIES
from pollhouse.domain.states import STATES

POLL_COLUMNS = ("case_id", "state", "weight", *CATEGORIES)

# The highest code of each variable.
_COMMON_MAX_CODES = {"educ": 6, "race": 8, "gender": 2, "pid7": 8, "newsint": 4}
_YEARLY_MAX_CODES = {
    **dict.fromkeys(("votereg", "CC20_364a", "CC20_364b", "CC20_367", "CC20_367_voted", "cit1"), 2),
    **dict.fromkeys(("CC20_363", "CL_2020gvm", "presvote16post", "immstat", "faminc_new"), 5),
}
_CUMULATIVE_LABELS = {
    "vv_turnout_gvm": ("Voted", "No Record of Voting"),
    "intent_turnout_self": CATEGORIES["intent"],
    "faminc": CATEGORIES["income"],
    "citizen": ("Citizen", "Non-Citizen"),
    "reg_self": ("Yes", "No"),
    **dict.fromkeys(("intent_rep_party", "intent_pres_party"), ("Democratic", "Republican", "Other")),
    "intent_rep": ("A", "Not Sure"),
    **{f"intent_pres_{year:02}": ("A", "Not Sure") for year in range(8, 25, 4)},
}


def write_yearly_file(path: Path, row_count: int, column_count: int) -> None:
    """Write a yearly CES file of about 14 kB a row, mostly fixed-width text, as in 2020-2024."""
    max_codes = _COMMON_MAX_CODES | _YEARLY_MAX_CODES
    frame = _generate_respondents(
        row_count, max_codes, state_column="inputstate", weight_column="commonweight"
    )
    frame = frame.with_columns(HouseCand1Party=pl.lit("Democratic"), HouseCand2Party=pl.lit("Republican"))
    write_readstat(_add_filler_columns(frame, column_count, text_column_count=150, text_width=64), path)


def write_cumulative_file(path: Path, row_count: int, column_count: int) -> None:
    """Write a cumulative CES file of about 1 kB a row, with three rows in four from an election year."""
    max_codes = _COMMON_MAX_CODES | {name: len(labels) for name, labels in _CUMULATIVE_LABELS.items()}
    election_years = np.tile(np.arange(2008, 2025, 2), 3)
    odd_years = np.arange(2009, 2026, 2)
    years = np.resize(np.concatenate([election_years, odd_years]), row_count)
    frame = _generate_respondents(row_count, max_codes, state_column="st", weight_column="weight")
    frame = frame.with_columns(year=np.sort(years))
    frame = _add_filler_columns(frame, column_count, text_column_count=20, text_width=24)
    value_labels = {name: dict(enumerate(labels, 1)) for name, labels in _CUMULATIVE_LABELS.items()}
    write_readstat(frame, path, value_labels=value_labels)


def write_poll_file(path: Path, row_count: int, column_count: int) -> None:
    """Write a CSV file with answers as text, followed by numeric columns that are not read."""
    max_codes = {name: len(labels) for name, labels in CATEGORIES.items()}
    frame = _generate_respondents(row_count, max_codes, state_column="state", weight_column="weight")
    frame = frame.with_columns(
        pl.col(name).replace_strict(dict(enumerate(labels, 1))) for name, labels in CATEGORIES.items()
    )
    _add_filler_columns(frame, column_count).write_csv(path)


def _generate_respondents(
    row_count: int, max_codes: dict[str, int], *, state_column: str, weight_column: str
) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "case_id": np.arange(row_count, dtype=np.int32),
            state_column: rng.choice([state.fips for state in STATES], row_count).astype(np.int32),
            weight_column: rng.lognormal(size=row_count),
            "birthyr": rng.integers(1930, 1990, row_count, np.int32),
            **{
                name: rng.integers(1, max_code + 1, row_count, np.int32)
                for name, max_code in max_codes.items()
            },
        }
    )


def _add_filler_columns(
    frame: pl.DataFrame, column_count: int, *, text_column_count: int = 0, text_width: int = 0
) -> pl.DataFrame:
    """Widen `frame` to `column_count` columns, with text columns and then numeric ones."""
    numeric_column_count = column_count - frame.width - text_column_count
    text = (pl.col("case_id") % 435).cast(pl.String).str.pad_start(text_width, "x")
    number = (pl.col("case_id") % 5).cast(pl.Float64)
    text_columns = [text.alias(f"text_{index}") for index in range(text_column_count)]
    numeric_columns = [number.alias(f"number_{index}") for index in range(numeric_column_count)]
    return frame.with_columns(text_columns + numeric_columns)
