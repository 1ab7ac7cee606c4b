"""Array types and matrix arithmetic that the forecast's subpackages share."""

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]
type Mask = NDArray[np.bool_]


def convert_to_correlation(covariance: FloatArray) -> FloatArray:
    """Return the correlation matrix of `covariance`."""
    sd: FloatArray = np.sqrt(covariance.diagonal())
    return covariance / np.outer(sd, sd)
