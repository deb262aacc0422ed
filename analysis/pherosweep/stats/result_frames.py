"""The layout of the DataFrames that statistics functions return: parameter columns, then statistic columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pherosweep.design.axes import add_axis_suffix
from pherosweep.design.study import Study
from pherosweep.numeric import Array
from pherosweep.stats.inference import Interval

METRIC_UNIT_COLUMNS = ("mean", "baseline", "difference", "behind", "bound", "gap")
FRACTION_COLUMNS = ("change", "relative_gap", "share")
COMPLETION_COLUMNS = ("completion", "baseline_completion")
RESERVED_COLUMNS = (*METRIC_UNIT_COLUMNS, *FRACTION_COLUMNS, "metric", "repeats", "simulations", "p", "p_adjusted",
                    "verdict", "contender", "rivals", *COMPLETION_COLUMNS)


def get_parameter_heading(parameter: str) -> str:
    """Return the column name for ``parameter``, with a suffix if a case axis is named like a statistic."""
    is_reserved = parameter.removesuffix("_low").removesuffix("_high") in RESERVED_COLUMNS
    return add_axis_suffix(parameter) if is_reserved else parameter


def get_parameter_columns(study: Study, columns: Sequence[str], combinations: Array) -> dict[str, Array]:
    return {column: study.get_values(column, combinations) for column in columns}


def make_result_frame(study: Study, parameters: Mapping[str, Any], statistics: Mapping[str, Any]) -> pd.DataFrame:
    """Build a result frame. An Interval in ``statistics`` becomes the columns NAME, NAME_low and NAME_high."""
    # The dtype is explicit, since pandas would convert None in a string column to NaN.
    columns = {get_parameter_heading(name): pd.Series(values, dtype=getattr(values, "dtype", object))
               for name, values in parameters.items()}
    for name, values in statistics.items():
        is_interval = isinstance(values, Interval)
        columns.update(zip((name, f"{name}_low", f"{name}_high"), values if is_interval else [values]))
    table = pd.DataFrame(columns)
    table.attrs["units"] = dict(study.units)
    return table


def get_interval(table: pd.DataFrame, name: str) -> Interval:
    """Return the statistic ``name`` of ``table``, with NaN limits if the _low and _high columns are absent."""
    return Interval(*table.reindex(columns=[name, f"{name}_low", f"{name}_high"]).to_numpy(dtype=float).T)


def concat_result_frames(study: Study, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    table.attrs["units"] = dict(study.units)
    return table
