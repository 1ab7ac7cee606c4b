"""How each race is decided, as Polars expressions over the columns `cycle`, `office` and `state`."""

import polars as pl

_CYCLE = pl.col("cycle")
_OFFICE = pl.col("office")
_STATE = pl.col("state")


def has_no_party_primaries() -> pl.Expr:
    """Return whether every candidate is on the first ballot, which is Louisiana's system.

    Louisiana held party primaries for Congress in 2008 and 2010. The Senate's resumed in 2026.
    """
    is_all_party_cycle = (_CYCLE >= 1978) & ~_CYCLE.is_in([2008, 2010])
    return (_STATE == "LA") & pl.any_horizontal(
        _OFFICE == "governor",
        (_OFFICE == "senate") & is_all_party_cycle & (_CYCLE < 2026),
        (_OFFICE == "house") & is_all_party_cycle & (_CYCLE <= 2026),
    )


def requires_majority() -> pl.Expr:
    """Return whether a runoff follows a regular election in which nobody has over half of the votes."""
    return pl.any_horizontal(
        has_no_party_primaries(),
        (_STATE == "GA") & (_OFFICE != "president"),
        (_STATE == "MS") & (_OFFICE == "governor") & (_CYCLE >= 2023),
    )


def has_ranked_choice() -> pl.Expr:
    """Return whether ballots are ranked, so that the leader in first choices can lose.

    Maine ranks candidates for federal offices only.
    """
    is_ranked_in_alaska = (_STATE == "AK") & (_CYCLE >= 2022)
    is_ranked_in_maine = (_STATE == "ME") & (_OFFICE != "governor") & (_CYCLE >= 2018)
    return is_ranked_in_alaska | is_ranked_in_maine
