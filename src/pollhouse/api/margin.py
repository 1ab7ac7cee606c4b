"""`pollhouse.margin`: the margin of error of one poll."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import polars as pl

from pollhouse.api.margin_warehouse import PollsterRating, fetch_latest_parameters, fetch_latest_rating
from pollhouse.domain.normalization import normalize_label
from pollhouse.domain.offices import STATEWIDE_OFFICES
from pollhouse.domain.poll_statistics import MAX_DAYS_TO_ELECTION
from pollhouse.errors import UsageError
from pollhouse.models.margin.total_error import UNDECIDED_PCT, compute_textbook_moe, predict_total_error
from pollhouse.models.pollsters.toplines import SPONSOR_SIGN
from pollhouse.sql import load_computed_columns
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, StrPath

_OFFICES = (*STATEWIDE_OFFICES, "house", "generic_ballot")
_NATIONAL_OFFICES = ("president", "generic_ballot")
_PARTIES_BY_LABEL = {
    **dict.fromkeys(("d", "dem", "democrat", "democrats", "democratic"), "democrat"),
    **dict.fromkeys(("r", "rep", "republican", "republicans", "gop"), "republican"),
}
_MAX_SAMPLE_SIZE = 10**9
# Three rounded shares can sum to a little over 100.
_MAX_ROUNDED_TOTAL_PCT = 102


@dataclass(frozen=True)
class Interval:
    """The 80% and 95% intervals of the final margin, in points of Democrat minus Republican."""

    moe95: float
    lo80: float
    hi80: float
    lo95: float
    hi95: float
    # The probability that the poll's leader wins.
    p_leader: float


@dataclass(frozen=True)
class Margin:
    """The result of `margin`.

    `textbook` is centred on `poll_margin`. `total_error` is centred on `expected_margin`, which is
    `poll_margin` minus the lean of the poll's sponsor and pollster.
    """

    office: str
    poll_margin: float
    undecided: float
    total_error: Interval
    textbook: Interval
    is_synthetic: bool
    expected_margin: float
    partisan: str | None
    pollster: str | None


def margin(
    dem: float,
    rep: float,
    n: int,
    *,
    undecided: float | None = None,
    office: str | None = None,
    days: int = 7,
    national: bool = False,
    partisan: str | None = None,
    pollster: str | None = None,
    design_effect: float = 1.0,
    warehouse: StrPath = DEFAULT_WAREHOUSE,
) -> Margin:
    """Compute the total error interval of a poll's topline, and the interval from sampling error alone.

    Shares are 0-100, and `undecided` defaults to 100 - `dem` - `rep`. `days` is the time to the election.
    `national` marks a presidential poll of the whole country; otherwise `office` defaults to the Senate.
    `partisan` is the party that sponsored the poll, democrat or republican, and `pollster` is any of the
    pollster's names. Both intervals use an effective sample size of `n / design_effect`.

    Raise `UsageError` for an invalid argument, `InsufficientDataError` if the warehouse has no error model,
    and `WarehouseError` if it is missing or needs an upgrade.
    """
    if office is None:
        office = "president" if national else "senate"
    _validate_shares(dem, rep, undecided)
    _validate_sample_size(n, design_effect)
    _validate_race(office, days, national)
    party = _parse_party(partisan)
    poll = _build_topline(dem, rep, undecided, n / design_effect).with_columns(
        days=days,
        race_kind=pl.lit("national" if national and office == "president" else office),
        partisan=pl.lit(party, pl.String),
    )
    poll = poll.with_columns(sponsor_sign=SPONSOR_SIGN)

    rating = None
    with Warehouse(warehouse) as published_warehouse:
        published_warehouse.require_current_format()
        parameters = fetch_latest_parameters(published_warehouse)
        if pollster is not None:
            rating = fetch_latest_rating(published_warehouse, pollster, poll["sponsor_sign"].item())
        is_synthetic = published_warehouse.is_synthetic

    prediction = predict_total_error(_add_rating(poll, rating), parameters).row(0, named=True)
    return Margin(
        office=office,
        poll_margin=poll["margin"].item(),
        undecided=poll.select(UNDECIDED_PCT).item(),
        total_error=_build_interval(prediction["expected_margin"], prediction, prediction["p_leader"]),
        textbook=_compute_textbook_interval(poll),
        is_synthetic=is_synthetic,
        expected_margin=prediction["expected_margin"],
        partisan=party,
        pollster=rating.pollster if rating else None,
    )


def _build_topline(dem: float, rep: float, undecided: float | None, sample_size: float) -> pl.DataFrame:
    """Return one row with the shares, the margin and the sampling variance, named as in core.polls."""
    topline = pl.select(
        dem_pct=float(dem),
        rep_pct=float(rep),
        undecided_pct=pl.lit(undecided, pl.Float64),
        margin=float(dem - rep),
        sample_size=sample_size,
    )
    topline = topline.with_columns(dem_side_pct="dem_pct", rep_side_pct="rep_pct", side_margin="margin")
    # Polars evaluates the SQL expression that defines core.polls.sampling_variance.
    return topline.with_columns(sampling_variance=pl.sql_expr(load_computed_columns()["sampling_variance"]))


def _add_rating(poll: pl.DataFrame, rating: PollsterRating | None) -> pl.DataFrame:
    if rating is None:
        return poll.with_columns(expected_lean=None, excess_error=None)
    return poll.with_columns(expected_lean=rating.expected_lean, excess_error=rating.excess_error)


def _compute_textbook_interval(poll: pl.DataFrame) -> Interval:
    poll_margin = poll["margin"].item()
    sampling_variance = poll["sampling_variance"].item()
    half_widths = poll.select(moe80=compute_textbook_moe(80), moe95=compute_textbook_moe(95))
    p_leader = NormalDist().cdf(abs(poll_margin) / sampling_variance**0.5) if sampling_variance else 1.0
    return _build_interval(poll_margin, half_widths.row(0, named=True), p_leader)


def _build_interval(center: float, half_widths: Mapping[str, float], p_leader: float) -> Interval:
    return Interval(
        moe95=half_widths["moe95"],
        lo80=max(center - half_widths["moe80"], -100.0),
        hi80=min(center + half_widths["moe80"], 100.0),
        lo95=max(center - half_widths["moe95"], -100.0),
        hi95=min(center + half_widths["moe95"], 100.0),
        p_leader=p_leader,
    )


def _parse_party(partisan: str | None) -> str | None:
    if partisan is None:
        return None
    party = _PARTIES_BY_LABEL.get(normalize_label(partisan))
    if party is None:
        raise UsageError(
            f"Invalid partisan={partisan!r}: expected the sponsor's party, democrat or republican."
        )
    return party


def _validate_shares(dem: float, rep: float, undecided: float | None) -> None:
    undecided = undecided or 0
    for name, share in {"dem": dem, "rep": rep, "undecided": undecided}.items():
        if not 0 <= share <= 100:
            raise UsageError(f"Invalid {name}={share:g}: expected a share from 0 to 100.")
    two_party_pct = dem + rep
    if two_party_pct <= 1:
        raise UsageError(
            f"dem={dem:g} and rep={rep:g} sum to only {two_party_pct:g}: "
            "expected percentages, such as 48 for 48%."
        )
    if round(two_party_pct, 9) > 100:
        raise UsageError(f"dem={dem:g} and rep={rep:g} sum to {two_party_pct:g}: expected at most 100.")
    total_pct = two_party_pct + undecided
    if total_pct > _MAX_ROUNDED_TOTAL_PCT:
        raise UsageError(
            f"dem={dem:g}, rep={rep:g} and undecided={undecided:g} sum to {total_pct:g}: "
            "expected at most 100."
        )


def _validate_sample_size(n: int, design_effect: float) -> None:
    if not 1 <= n <= _MAX_SAMPLE_SIZE:
        raise UsageError(f"Invalid n={n}: expected a number of respondents from 1 to {_MAX_SAMPLE_SIZE:,}.")
    if not 1 <= design_effect <= n:
        raise UsageError(
            f"Invalid design_effect={design_effect:g}: expected n over the effective sample size, "
            f"from 1 to {n:,}."
        )


def _validate_race(office: str, days: int, national: bool) -> None:
    if not 0 <= days <= MAX_DAYS_TO_ELECTION:
        raise UsageError(
            f"Invalid days={days}: expected the days to the election, from 0 to {MAX_DAYS_TO_ELECTION}."
        )
    if office not in _OFFICES:
        raise UsageError(f"Invalid office={office!r}: expected one of {', '.join(_OFFICES)}.")
    if national and office not in _NATIONAL_OFFICES:
        raise UsageError(
            f"Invalid office={office!r} for a national poll: expected {' or '.join(_NATIONAL_OFFICES)}."
        )
