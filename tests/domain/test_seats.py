import polars as pl

from pollhouse.domain import seats, states


def test_count_house_seats_totals_435_in_every_cycle():
    state_rows = pl.DataFrame({"state": states.CODES}).remove(state="DC")
    rows = state_rows.join(pl.DataFrame({"cycle": range(1972, 2032)}), how="cross")
    totals = rows.group_by("cycle").agg(seat_count=seats.count_house_seats().sum())
    assert set(totals["seat_count"]) == {435}


def test_apportionment_lists_every_state():
    assert set(seats.SEAT_DATA["house"]) == set(states.CODES)
