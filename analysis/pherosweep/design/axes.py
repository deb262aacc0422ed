"""The axes of a sweep: read from its results file, or inferred from which columns vary together."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from pherosweep.design.column_guesses import POLICY_PARAMETERS
from pherosweep.design.factors import Factor, combine_factors, determines

MAX_ZIP_POINTS = 16


@dataclass(frozen=True, eq=False)
class Axis:
    """A dimension of a sweep: one column, or several that vary together as in a zip, a sample or cases."""

    columns: tuple[str, ...]
    points: Factor  # The point on this axis of each combination.
    is_case_axis: bool = False  # If true, the first column holds the case names.

    @property
    def names(self) -> tuple[str, ...]:
        """The columns that identify a point: the case name for a case axis, and otherwise all columns."""
        return self.columns[:1] if self.is_case_axis else self.columns

    @property
    def is_sample(self) -> bool:
        """Whether the axis has too many points to label, so that each of its parameters is analysed separately."""
        return len(self.names) > 1 and self.points.size > MAX_ZIP_POINTS


def get_axis_names(axes: Iterable[Axis]) -> list[str]:
    return [name for axis in axes for name in axis.names]


def add_axis_suffix(name: str) -> str:
    """Return the column name of a case axis whose own ``name`` collides with another column."""
    return f"{name} (axis)"


def resolve_axis_column(name: str, columns: Container[str]) -> str:
    """Return the column of the axis ``name``, which has a suffix if it collides with a per-job or per-round column."""
    return add_axis_suffix(name) if add_axis_suffix(name) in columns else name


def read_axes(stored_axes: str, columns: Mapping[str, Factor], case_columns: Collection[str]) -> list[Axis]:
    """Parse ``stored_axes``, the file attribute ``axes``, keeping only the columns that are in ``columns``.

    A column that ``stored_axes`` omits is added to the axis that determines it, or else passed to ``guess_axes``.
    """
    axes: list[Axis] = []
    for stored in json.loads(stored_axes):
        names = [resolve_axis_column(name, columns) for name in stored["columns"]]
        if members := [Axis((name,), columns[name]) for name in names if name in columns]:
            is_case_axis = stored["cases"] and names[0] in columns
            merged = _merge_axes(members)
            axes.append(Axis(merged.columns, members[0].points if len(members) == 1 else merged.points, is_case_axis))
    other_columns = {}
    for name in (name for name in columns if not any(name in axis.columns for axis in axes)):
        index = next((index for index, axis in enumerate(axes) if determines(axis.points, columns[name])), None)
        if index is None:
            other_columns[name] = columns[name]
        else:
            axes[index] = Axis((*axes[index].columns, name), axes[index].points, axes[index].is_case_axis)
    order = list(columns)
    return sorted([*axes, *guess_axes(other_columns, case_columns)], key=lambda axis: order.index(axis.columns[0]))


def guess_axes(columns: Mapping[str, Factor], case_columns: Collection[str]) -> list[Axis]:
    """Group ``columns`` into axes. They must be in file order, with one code per combination."""
    axes: list[Axis] = []
    for name, factor in columns.items():
        axis = Axis((name,), factor, name in case_columns)
        if axes and axes[-1].is_case_axis and (name in POLICY_PARAMETERS or not axis.is_case_axis):
            cases = axes[-1]
            if _merge_axes([cases, axis]).points.size == cases.points.size:
                axes[-1] = Axis((*cases.columns, name), cases.points, is_case_axis=True)
                continue
        axes.append(axis)
        while _merge_trailing_axes(axes):
            pass
    return axes


def _merge_axes(axes: list[Axis]) -> Axis:
    return Axis(tuple(column for axis in axes for column in axis.columns),
                combine_factors([axis.points for axis in axes], len(axes[0].points.codes), sort=False))


def _are_crossed(first: Axis, second: Axis) -> bool:
    """Return whether each axis has a point that occurs with every point of the other, as in a grid with exclusions."""
    pair_rows = _merge_axes([first, second]).points.get_first_indices()
    return all(np.bincount(axis.points.codes[pair_rows]).max() == other_axis.points.size
               for axis, other_axis in ((first, second), (second, first)))


def _merge_trailing_axes(axes: list[Axis]) -> bool:
    """Merge the shortest suffix of ``axes`` that looks like a zip or a sample, and return whether there was one.

    Such a suffix covers at most half of its Cartesian product.
    """
    parameter_axes = list(itertools.takewhile(lambda axis: not axis.is_case_axis, reversed(axes)))
    if len(parameter_axes) < 2 or _merge_axes(parameter_axes).points.size == math.prod(axis.points.size
                                                                                       for axis in parameter_axes):
        return False
    merged = axes[-1]
    for start in reversed(range(len(axes) - len(parameter_axes), len(axes) - 1)):
        is_crossed = _are_crossed(axes[start], merged)
        merged = _merge_axes([axes[start], merged])
        # A sample of discrete parameters has duplicate points until its last column is merged, so the threshold is
        # higher.
        max_fraction = 0.75 if axes[start].is_sample else 0.5
        if not is_crossed and merged.points.size <= max_fraction * math.prod(axis.points.size for axis in axes[start:]):
            axes[start:] = [merged]
            return True
    return False
