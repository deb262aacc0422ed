"""A table of runs, arranged by combination and repeat."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Union

import numpy as np
import pandas as pd

from pherosweep.column_metadata import DEFAULT_METRIC, get_goal_sign
from pherosweep.design.axes import Axis, guess_axes, read_axes
from pherosweep.design.column_guesses import POLICY_PARAMETERS, guess_bound, guess_direction, guess_role
from pherosweep.design.completion import COMPLETION_METRICS, get_row_completions
from pherosweep.design.factors import Factor, combine_factors, determines, factorize
from pherosweep.design.joined_tables import SCENARIO, SEED, find_samples, find_seed_labels, is_single_file, merge_levels
from pherosweep.formatting.text import make_unknown_name_error
from pherosweep.formatting.units import Scale, choose_scale, format_value
from pherosweep.numeric import Array

Columns = Union[str, Sequence[str], None]
METADATA_COLUMNS = ("row", "run", "repeat", "simulation", SEED, SCENARIO, "status", "error")
CHILD_INDEX_COLUMNS = ("job", "round")


def to_column_list(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(dict.fromkeys(columns or ()))


class Study:
    """A table of runs, indexed by combination and repeat.

    Every function that takes ``runs`` builds a Study. Pass one instead of the DataFrame to index a large table only
    once.

    The parameters are the columns whose ``attrs["kind"]`` is "parameter", and any undescribed columns to the left of
    ``repeat``. In a table joined from files with different seeds, a column that only labels the files is not a
    parameter unless it is in ``factors``: the files' repeats are additional samples of the same combinations.
    """

    def __init__(self, runs: pd.DataFrame, factors: Collection[str] = ()) -> None:
        if "repeat" not in runs:
            raise ValueError("the table has no column 'repeat'; load jobs or rounds with parameters=True")
        if runs.empty:
            raise ValueError("the table has no rows")
        self.runs = runs
        self.file_attributes: Mapping[str, Any] = runs.attrs.get("file", {})
        self.units: Mapping[str, str] = runs.attrs.get("units", {})
        kinds, leading_columns = runs.attrs.get("kind", {}), runs.columns[:runs.columns.get_loc("repeat")]
        self.parameters = [name for name in runs.columns if name not in METADATA_COLUMNS
                           and kinds.get(name, "parameter" if name in leading_columns else "") == "parameter"]
        self.metrics = [name for name, dtype in runs.dtypes.items() if pd.api.types.is_numeric_dtype(dtype)
                        and name not in (*METADATA_COLUMNS, *self.parameters)]
        # In a per-job or per-round table, the column that distinguishes the rows of one simulation.
        self.child_index_columns = [name for name in CHILD_INDEX_COLUMNS if name in self.parameters and "row" in runs]

        row_factors = {name: factorize(runs[name].to_numpy()) for name in self.parameters}
        self._is_joined = not is_single_file(runs)
        user_columns = [name for name in self.parameters if "." not in name
                        and name not in (*kinds, *POLICY_PARAMETERS, *self.child_index_columns, *factors)]
        self._seed_labels = find_seed_labels(runs, row_factors, user_columns) if self._is_joined else []
        row_factors = {name: factor for name, factor in row_factors.items() if name not in self._seed_labels}
        self.parameters = list(row_factors)
        self.combinations = combine_factors(row_factors.values(), len(runs), sort=False)
        self.repeats = factorize(runs["repeat"].to_numpy())
        if self._is_joined:
            self.repeats = find_samples(runs, self.combinations, self.repeats, self._simulations)
        self.first_rows = self.combinations.get_first_indices()
        self.combination_count = self.combinations.size
        self._factors = {name: Factor(factor.codes[self.first_rows], factor.size)
                         for name, factor in row_factors.items()}
        self._check_rows_are_unique()

    @staticmethod
    def from_runs(runs: Runs, *columns: Columns | Mapping[str, Any]) -> Study:
        """Return the runs as a Study whose combinations can be grouped by any of ``columns``."""
        factors = [name for group in columns for name in ([group] if isinstance(group, str) else group or ())]
        if not isinstance(runs, Study):
            return Study(runs, factors)
        return Study(runs.runs, factors) if set(factors) & set(runs._seed_labels) else runs

    @functools.cached_property
    def _simulations(self) -> Factor | None:
        """The simulation of each row. Each row with a missing value gets a unique level."""
        if "simulation" not in self.runs:
            return None
        codes, distinct = pd.factorize(self.runs["simulation"].to_numpy())
        is_missing = codes < 0
        return Factor(np.where(is_missing, len(distinct) + is_missing.cumsum() - 1, codes),
                      len(distinct) + int(is_missing.sum()))

    def _check_rows_are_unique(self) -> None:
        cells = combine_factors([self.combinations, self.repeats], len(self.runs), sort=False)
        if cells.size == len(self.runs) or (self._simulations and determines(cells, self._simulations)):
            return
        raise ValueError("different runs have the same parameters and repeat; "
                         "add a column that distinguishes them to the left of 'repeat'")

    @functools.cached_property
    def axes(self) -> list[Axis]:
        long_names = self.runs.attrs.get("long_name", {})
        # The long_name of a case axis is its own name. Without a long_name, any undotted column may be a case axis.
        case_columns = [name for name in self.parameters
                        if (name.startswith(long_names[name]) if name in long_names else "." not in name)]
        swept_factors = {name: factor for name, factor in self._factors.items() if factor.size > 1}
        if "axes" in self.file_attributes:
            return read_axes(self.file_attributes["axes"], swept_factors, [*case_columns, *self.child_index_columns])
        return guess_axes(swept_factors, [*case_columns, *self.child_index_columns])

    @functools.cached_property
    def simulation_groups(self) -> Factor:
        """A factor over the combinations, equal for those that share their simulations."""
        if "simulation" not in self.runs:
            return Factor(np.arange(self.combination_count), self.combination_count)
        if self._is_joined and self._simulations:
            links = combine_factors(
                [self._simulations, *(factorize(self.runs[name].to_numpy()) for name in self.child_index_columns)],
                len(self.runs), sort=False)
            return factorize(merge_levels(self.combinations, links), sort=False)
        order = np.argsort(self.repeats.codes, kind="stable")
        earliest_rows = order[Factor(self.combinations.codes[order], self.combination_count).get_first_indices()]
        simulations = factorize(self.runs["simulation"].to_numpy()[earliest_rows])
        return combine_factors([simulations, *map(self.get_factor, self.child_index_columns)], self.combination_count,
                               sort=False)

    @property
    def is_raced(self) -> bool:
        return bool(self.file_attributes.get("race.metric"))

    @property
    def default_metric(self) -> str:
        candidates = (self.file_attributes.get("race.metric"), self.file_attributes.get("repeats.metric"))
        return next((str(name) for name in candidates if name in self.metrics), DEFAULT_METRIC)

    def get_goal(self, metric: str, goal: str | None = None) -> str:
        """Return "min" or "max": ``goal`` if given, else the race's goal, else the direction of ``metric``."""
        race_goal = self.file_attributes.get("race.goal") if self.file_attributes.get("race.metric") == metric else None
        resolved_goal = str(goal or race_goal or self.runs.attrs.get("direction", {}).get(metric)
                            or guess_direction(metric))
        get_goal_sign(resolved_goal)  # Raises ValueError for an invalid goal.
        return resolved_goal

    def get_bounds(self) -> dict[str, str]:
        """Return the column that is a lower bound on each metric, for the metrics whose bound is in the table."""
        stored_bounds = self.runs.attrs.get("bound", {})
        bounds = {metric: stored_bounds.get(metric, guess_bound(str(metric))) for metric in self.metrics}
        return {metric: bound for metric, bound in bounds.items() if bound in self.metrics}

    def get_role(self, parameter: str) -> str:
        """Return "policy", "decision" or "condition". A condition defines the problem, so it is not ranked."""
        return str(self.runs.attrs.get("role", {}).get(parameter) or guess_role(parameter))

    def is_condition(self, axis: Axis) -> bool:
        """Return whether ``axis`` changes the problem, such as the workload. An axis of policies' cases does not."""
        roles = {self.get_role(column) for column in axis.columns}
        return "condition" in roles and not (axis.is_case_axis and "policy" in roles)

    def to_matrix(self, values: Array, fill_value: Any = np.nan) -> Array:
        """Reshape ``values``, one per table row, to a row per combination and a column per repeat."""
        if not self._is_joined:
            cells = np.full((self.combination_count, self.repeats.size), fill_value, dtype=values.dtype)
            cells[self.combinations.codes, self.repeats.codes] = values
            return cells
        simulation_groups, rows = self.simulation_groups, self._distinct_rows
        cells = np.full((simulation_groups.size, self.repeats.size), fill_value, dtype=values.dtype)
        cells[simulation_groups.codes[self.combinations.codes[rows]], self.repeats.codes[rows]] = values[rows]
        return np.asarray(cells[simulation_groups.codes])

    @functools.cached_property
    def _distinct_rows(self) -> Array:
        """One row index per simulation. Among duplicates, status "ok" is preferred, and then "failed"."""
        rows = np.arange(len(self.runs))
        if "status" in self.runs:
            rows = np.lexsort([(self.runs["status"] != status).to_numpy(dtype=bool) for status in ("failed", "ok")])
        cells = combine_factors([self.simulation_groups.take(self.combinations.codes), self.repeats], len(rows),
                                sort=False)
        return np.asarray(rows[cells.take(rows).get_first_indices()])

    @functools.cached_property
    def _completions(self) -> Array | None:
        completions = get_row_completions(self.runs, "job" in self.child_index_columns)
        return None if completions is None else self.to_matrix(completions)

    def get_completions(self, *metrics: str) -> Array | None:
        """Return the completion matrix, or None if incomplete work cannot bias any of ``metrics``."""
        return None if all(metric in COMPLETION_METRICS for metric in metrics) else self._completions

    def get_samples(self, metric: str) -> Array:
        if metric not in self.metrics:
            raise make_unknown_name_error("metric", metric, self.metrics)
        return self.to_matrix(self.runs[metric].to_numpy(dtype=float))

    def has_status(self, status: str) -> Array:
        if "status" not in self.runs:
            return np.zeros((self.combination_count, self.repeats.size), dtype=bool)
        return self.to_matrix((self.runs["status"] == status).to_numpy(dtype=bool), False)

    def get_factor(self, column: str) -> Factor:
        """Return each combination's level of ``column``: a parameter, or a column derived from parameters."""
        if column not in self._factors:
            if column not in self.runs:
                raise make_unknown_name_error("column", column, self.parameters)
            row_factor = factorize(self.runs[column].to_numpy())
            if not determines(self.combinations, row_factor):
                raise ValueError(f"{column!r} differs among the repeats of one combination, so it cannot group them; "
                                 f"allowed: {', '.join(self.parameters)}")
            self._factors[column] = Factor(row_factor.codes[self.first_rows], row_factor.size)
        return self._factors[column]

    def group_by(self, columns: Iterable[str]) -> Factor:
        return combine_factors(map(self.get_factor, columns), self.combination_count)

    def get_other_axes(self, columns: Sequence[str]) -> list[Axis]:
        """Return the axes that neither contain nor determine any of ``columns``."""
        derived = [self.get_factor(column) for column in columns if column not in self.parameters]
        return [axis for axis in self.axes if not set(axis.columns) & set(columns)
                and not any(combine_factors([axis.points, factor], self.combination_count).size == axis.points.size
                            for factor in derived)]

    def get_values(self, column: str, combinations: Any = slice(None)) -> Array:
        return np.asarray(self.runs[column].iloc[self.first_rows[combinations]])

    def is_numeric(self, column: str) -> bool:
        return bool(self.runs[column].dtype.kind in "iuf")

    def choose_scale(self, column: str, values: Any) -> Scale:
        return choose_scale(column, self.units.get(column, ""), values)

    def format_value(self, column: str, value: Any, digits: int = 4) -> str:
        return format_value(column, self.units.get(column, ""), value, digits)

    def format_labels(self, columns: Sequence[str], combinations: Array) -> list[str]:
        """Format the values of ``columns`` in ``combinations``, with enough digits to make the labels distinct."""
        distinct_count = self.group_by(columns).take(combinations).size
        for digits in (4, 8, 17):
            label_columns = [[self.format_value(column, value, digits)
                              for value in self.get_values(column, combinations)] for column in columns]
            labels = [", ".join(label_parts)
                      for label_parts in zip(*label_columns)] if columns else [""] * len(combinations)
            if len(set(labels)) == distinct_count:
                break
        return labels

    def match_combinations(self, column_values: Mapping[str, Any]) -> Array:
        """Return a mask of the combinations that have all ``column_values``, raw or formatted as in "1 GiB"."""
        mask = np.ones(self.combination_count, dtype=bool)
        for column, value in column_values.items():
            factor = self.get_factor(column)
            first_indices = factor.get_first_indices()
            values = self.get_values(column, first_indices).tolist()
            matches = [candidate == value or str(candidate) == value or (pd.isna(candidate) and pd.isna(value))
                       for candidate in values]
            if not any(matches):
                labels = self.format_labels([column], first_indices)
                matches = [label.replace(" ", "") == str(value).replace(" ", "") for label in labels]
                if not any(matches):
                    raise make_unknown_name_error(f"value of {column}", value, labels)
            mask &= factor.codes == matches.index(True)
        if not mask.any():
            raise ValueError(f"no combination has all of {dict(column_values)}")
        return mask


Runs = Union[pd.DataFrame, Study]
