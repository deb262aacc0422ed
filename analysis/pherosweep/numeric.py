"""The array type and the NaN-aware array operations that all subpackages use."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def safe_divide(numerator: Any, denominator: Any) -> Array:
    """Divide element-wise, with NaN where ``denominator`` is zero."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def has_any_value(samples: Array) -> Array:
    """Return a mask of the rows of ``samples`` that are not all NaN."""
    return np.asarray(~np.isnan(samples).all(axis=1))
