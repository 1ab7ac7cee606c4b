"""The synthetic races in their publishers' layouts, with the columns that pollhouse reads.

The poll files identify races and candidates with the same expressions.
"""

import polars as pl

from pollhouse.domain.election_calendar import get_regular_senate_class, has_regular_election
from pollhouse.domain.states import NAMES, NATION
from pollhouse.sample.races import IS_PRESIDENTIAL, IS_STATEWIDE
from pollhouse.sample.truth import UPCOMING_CYCLE

_OFFICE_NAMES = {
    "president": "U.S. President",
    "senate": "U.S. Senate",
    "governor": "Governor",
    "generic_ballot": "U.S. House",
}
_PARTY_NAMES = {"DEM": "Democrat", "REP": "Republican", "IND": "Independent", "LIB": "Libertarian"}
_SENATE_CLASS_NUMBERS = {"I": 1, "II": 2, "III": 3}
# The share of a New York Democrat's votes that is cast on a second party's ballot line.
_FUSION_SHARE = 0.06

# The party code of each candidate, by the column that has their share.
PARTY_BY_SIDE = {"dem": pl.col("dem_party"), "rep": pl.lit("REP"), "other": pl.lit("LIB")}
OFFICE_NAME = pl.col("office").replace_strict(_OFFICE_NAMES)
SEAT_NAME = pl.when(office="generic_ballot").then(pl.lit("Generic"))
STATE_NAME = pl.concat_str(
    pl.col("state").replace_strict(NAMES, default=None), pl.format(" CD-{}", "district").fill_null("")
)
# The postal code, or a code such as N2 for Nebraska's second district.
LOCATION_CODE = pl.coalesce(pl.format("{}{}", pl.col("state").str.head(1), "district"), "state")


def format_us_date(column: str) -> pl.Expr:
    """Format a date column as in 11/8/16."""
    return pl.col(column).dt.strftime("%-m/%-d/%y")


def format_candidate_name(party: pl.Expr) -> pl.Expr:
    """Return a name such as `PA-2020 Senate Democrat`. The party is last, where readers expect a surname."""
    constituency = pl.when(IS_PRESIDENTIAL).then(pl.lit(NATION)).otherwise("state")
    office = pl.col("office").str.replace("_", " ").str.to_titlecase()
    return pl.concat_str(
        pl.format("{}-{}", constituency, "cycle"), office, party.replace_strict(_PARTY_NAMES), separator=" "
    )


def compute_candidate_id(party: pl.Expr) -> pl.Expr:
    """Return an id that is unique to the race and `party`."""
    party_index = party.replace_strict({code: index for index, code in enumerate(_PARTY_NAMES)})
    return 10 * pl.col("race_number") + party_index


def unpivot_candidates(rows: pl.DataFrame, share_suffix: str = "") -> pl.DataFrame:
    """Repeat each row for each candidate with a positive share in the column side + `share_suffix`."""
    rows_by_side = [
        rows.with_columns(party=party, pct=f"{side}{share_suffix}") for side, party in PARTY_BY_SIDE.items()
    ]
    party = pl.col("party")
    return (
        pl.concat(rows_by_side)
        .filter(pl.col("pct") > 0)
        .with_columns(candidate_id=compute_candidate_id(party), candidate_name=format_candidate_name(party))
    )


def filter_bon_races(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows of the races that Bon et al. cover, and add that study's `state_slug`."""
    state_slug = STATE_NAME.str.to_lowercase().str.replace_all(" ", "-")
    return rows.filter(IS_PRESIDENTIAL, IS_STATEWIDE, pl.col("cycle") <= 2016).with_columns(
        state_slug=state_slug
    )


def build_race_calendar(races: pl.DataFrame) -> pl.DataFrame:
    """Return FiveThirtyEight's list of races."""
    return races.select(
        pl.col("race_number").alias("id"), *_list_race_columns(), date=format_us_date("election_date")
    )


def build_results(races: pl.DataFrame) -> pl.DataFrame:
    """Return FiveThirtyEight's results by ballot line. In New York, the Democrat also has a fusion line."""
    candidates = unpivot_candidates(races.filter("is_decided")).with_columns(
        winner=pl.col("pct") == pl.col("pct").max().over("race_number")
    )
    has_fusion_line = (pl.col("state") == "NY") & (pl.col("party") == "DEM")
    main_line_share = pl.when(has_fusion_line).then(1 - _FUSION_SHARE).otherwise(1.0)
    main_lines = candidates.with_columns(pct=pl.col("pct") * main_line_share)
    fusion_lines = candidates.filter(has_fusion_line).with_columns(
        party=pl.lit("WFP"), pct=pl.col("pct") * _FUSION_SHARE
    )
    return (
        pl.concat([main_lines, fusion_lines])
        .sort("race_number", "party")
        .select(
            pl.row_index("id") + 1,
            pl.col("race_number").alias("race_id"),
            *_list_race_columns(),
            pl.col("candidate_name").rank("dense").alias("politician_id"),
            "candidate_id",
            "candidate_name",
            ballot_party="party",
            votes=(pl.col("votes") * pl.col("pct") / 100).round().cast(pl.Int64),
            percent="pct",
            winner="winner",
        )
    )


def build_civicapi_response(races: pl.DataFrame) -> dict[str, object]:
    """Return civicAPI's national response for the upcoming Senate races, before any votes are counted."""
    nominees = unpivot_candidates(races.filter(~pl.col("is_decided"), office="senate")).sort("state", "party")
    region_results = {}
    for (state,), state_nominees in nominees.group_by("state", maintain_order=True):
        candidates = state_nominees.select(
            "candidate_id",
            name="candidate_name",
            party=pl.col("party").replace_strict(_PARTY_NAMES),
            votes=0,
            winner=False,
        )
        region_results[state.lower()] = {"name": NAMES[state], "candidates": candidates.to_dicts()}
    return {
        "election_name": "Synthetic Senate",
        "election_type": "US Senate",
        "election_date": f"{nominees['election_date'][0]}T05:00:00.000Z",
        "province": NATION,
        "region_results": region_results,
    }


def build_bon_votes(races: pl.DataFrame) -> pl.DataFrame:
    """Return the results in the layout of Bon et al."""
    margin_sign = pl.when(pl.col("margin").abs() > 6).then(pl.col("margin").sign()).otherwise(0)
    margin_group = margin_sign.replace_strict({-1: "Strong Rep.", 0: "Close margin", 1: "Strong Dem."})
    return filter_bon_races(races).select(
        state="state_slug", year="cycle", Dem_vote="dem", Rep_vote="rep", result_margin6=margin_group
    )


def build_legislators(races: pl.DataFrame, states: pl.DataFrame) -> list[dict[str, object]]:
    """Return the Senate before the upcoming cycle, in the layout of congress-legislators.

    Each seat has its last winner. Seats with no race in the sample are split evenly, by their states' leans.
    """
    last_elections = pl.DataFrame({"cycle": range(UPCOMING_CYCLE - 6, UPCOMING_CYCLE, 2), "office": "senate"})
    final_rounds = races.unique(["cycle", "office", "state"], keep="last", maintain_order=True)
    is_dem_side_win = pl.coalesce("margin", pl.col("lean") - pl.col("lean").median()) > 0
    party = pl.when(is_dem_side_win).then(pl.col("dem_party").fill_null("DEM")).otherwise(pl.lit("REP"))
    # A state without an upcoming race gets seats in the other two classes, so that no seat is missing.
    upcoming_states = races.filter(cycle=UPCOMING_CYCLE, office="senate")["state"]
    has_seat = (
        pl.when(pl.col("state").is_in(upcoming_states.implode()))
        .then(has_regular_election())
        .otherwise((pl.col("cycle") > UPCOMING_CYCLE - 6) & (pl.col("state") != "DC"))
    )
    senators = (
        last_elections.join(states.select("state", "lean"), how="cross", maintain_order="left_right")
        .filter(has_seat)
        .join(final_rounds, on=["cycle", "office", "state"], how="left", maintain_order="left")
        .select(
            "cycle",
            "state",
            party=party,
            senate_class=get_regular_senate_class(),
            name=format_candidate_name(party),
        )
    )
    return [_build_legislator(**senator) for senator in senators.to_dicts()]


def _build_legislator(cycle: int, state: str, party: str, senate_class: str, name: str) -> dict[str, object]:
    term = {
        "type": "sen",
        "start": f"{cycle + 1}-01-20",
        "end": f"{cycle + 7}-01-03",
        "state": state,
        "class": _SENATE_CLASS_NUMBERS[senate_class],
        "party": _PARTY_NAMES[party],
    }
    if party == "IND":
        term["caucus"] = "Democrat"
    return {"id": {"bioguide": f"{state}{cycle}"}, "name": {"official_full": name}, "terms": [term]}


def _list_race_columns() -> list[pl.Expr]:
    return [
        LOCATION_CODE.replace(NATION, None).alias("state_abbrev"),
        STATE_NAME.alias("state"),
        OFFICE_NAME.alias("office_name"),
        SEAT_NAME.alias("office_seat_name"),
        pl.col("cycle"),
        pl.col("stage"),
        pl.col("is_special").alias("special"),
    ]
