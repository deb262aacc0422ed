"""Factors: columns encoded as small integer codes, so that millions of rows can be grouped quickly."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pherosweep.numeric import Array


class Factor(NamedTuple):
    """A categorical column. Its distinct values are its levels."""

    codes: Array  # The level index of each row.
    size: int  # The number of levels.

    def get_first_indices(self) -> Array:
        """Return the first row that has each level."""
        rows = np.zeros(self.size, dtype=np.int64)
        rows[self.codes[::-1]] = np.arange(len(self.codes))[::-1]  # The last write to an index wins.
        return rows

    def take(self, rows: Array) -> Factor:
        """Return the factor of the selected ``rows``, without unused levels."""
        return compact_codes(self.codes[rows], self.size)


def compact_codes(codes: Array, size: int) -> Factor:
    """Renumber ``codes``, which are below ``size``, consecutively from 0, preserving their order."""
    if size > 8 * len(codes):
        return factorize(codes)
    is_used = np.zeros(size, dtype=bool)
    is_used[codes] = True
    return Factor((is_used.cumsum() - 1)[codes], int(is_used.sum()))


def factorize(values: Array, sort: bool = True) -> Factor:
    """Encode ``values``. Numbers are in ascending order if ``sort``, strings in order of appearance, and NaN last."""
    codes, distinct = pd.factorize(values, sort=sort and values.dtype != object)
    missing = codes < 0
    return Factor(np.where(missing, len(distinct), codes), len(distinct) + int(missing.any()))


def combine_factors(factors: Iterable[Factor], row_count: int, sort: bool = True) -> Factor:
    """Return a factor with one level per distinct tuple of levels of ``factors``.

    Levels are in lexicographic order if ``sort``, and otherwise in order of first appearance.
    """
    codes, size = np.zeros(row_count, dtype=np.int64), 1
    for factor in factors:
        if size > row_count:
            codes, size = compact_codes(codes, size)
        if size == row_count and np.bincount(codes, minlength=1).max() == 1:
            break  # Every row already has a unique code.
        codes, size = codes * factor.size + factor.codes, size * factor.size
    return compact_codes(codes, size) if sort else factorize(codes, sort=False)


def determines(first: Factor, second: Factor) -> bool:
    """Return whether all rows with one level of ``first`` have the same level of ``second``."""
    return bool((second.codes == second.codes[first.get_first_indices()][first.codes]).all())


def group_by_member_set(sets: Factor, members: Array) -> Factor:
    """Return a factor over the levels of ``sets``, equal for levels whose rows have the same ``members``."""
    sums = np.zeros(sets.size, dtype=np.uint64)
    np.add.at(sums, sets.codes, pd.util.hash_array(members + 1))
    return factorize(sums, sort=False)
