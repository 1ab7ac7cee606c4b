import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.report.rows import add_wilson_interval


def test_wilson_interval_matches_reference_for_8_of_10():
    row = add_wilson_interval({"share": 0.8, "size": 10}, "share", "size")
    assert (row["lo95"], row["hi95"]) == pytest.approx((0.4902, 0.9433), abs=1e-4)


@given(st.floats(0, 1), st.integers(1, 10**6))
def test_wilson_interval_contains_share(share, size):
    row = add_wilson_interval({"share": share, "size": size}, "share", "size")
    assert -1e-9 <= row["lo95"] <= share + 1e-9
    assert share - 1e-9 <= row["hi95"] <= 1 + 1e-9
