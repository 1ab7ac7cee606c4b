import numpy as np
import polars as pl
import pytest
from scipy import stats

from pollhouse.models.margin.total_error import DEGREES_OF_FREEDOM, T_HALF_WIDTHS, compute_t_cdf


def test_compute_t_cdf_matches_scipy():
    t = np.linspace(-40, 40, 801)
    probabilities = pl.select(compute_t_cdf(pl.lit(t))).to_series().to_numpy()
    assert probabilities == pytest.approx(stats.t.cdf(t, DEGREES_OF_FREEDOM), abs=1e-12)


@pytest.mark.parametrize(("confidence_level", "half_width"), T_HALF_WIDTHS.items())
def test_t_half_widths_match_scipy(confidence_level, half_width):
    expected = stats.t.ppf(0.5 + confidence_level / 200, DEGREES_OF_FREEDOM)
    assert half_width == pytest.approx(expected, abs=1e-6)
