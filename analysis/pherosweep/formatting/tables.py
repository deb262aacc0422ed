"""Formats DataFrames as Markdown, LaTeX and CSV, escaping user-supplied text."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pherosweep.column_metadata import get_title
from pherosweep.design.completion import format_completion
from pherosweep.formatting.text import replace_control_characters
from pherosweep.formatting.units import (MISSING, PERCENT, Scale, choose_scale, count_decimals, format_fixed,
                                         format_value)
from pherosweep.stats.inference import RELATIVE_TOLERANCE, Interval
from pherosweep.stats.result_frames import (COMPLETION_COLUMNS, FRACTION_COLUMNS, METRIC_UNIT_COLUMNS, RESERVED_COLUMNS,
                                            get_interval)

SIGNED_COLUMNS = ("difference", "change")
MEAN_SCALED_COLUMNS = ("baseline", "behind", "bound")  # Formatted with the unit and decimals of "mean".
P_VALUE_HEADINGS = {"p": "p", "p_adjusted": "Adjusted p"}
LATEX_ESCAPES = {**{character: "\\" + character for character in "&%$#_{}"}, "\\": r"\textbackslash{}",
                 "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}",
                 "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "±": r"$\pm$", "−": "$-$", "–": "--",
                 "µ": r"$\mu$"}


class FormattedColumn(NamedTuple):
    heading: str
    cells: list[str]
    is_numeric: bool


def _choose_decimals(interval: Interval, scale: Scale) -> int:
    """Return the number of decimal places that the widths of ``interval`` justify."""
    values = interval.value[np.isfinite(interval.value)] / scale.factor
    half_widths = (interval.high - interval.low) / 2 / scale.factor
    largest = float(np.abs(values).max(initial=0))
    if (half_widths > 0).any():
        decimals = min(count_decimals(float(np.median(half_widths[half_widths > 0])), 2), count_decimals(largest, 5))
    else:
        decimals = 0 if (values % 1 == 0).all() else count_decimals(largest, 4)
    return min(decimals, 1) if scale == PERCENT else decimals


def format_estimates(interval: Interval, scale: Scale, signed: bool = False, decimals: int | None = None) -> list[str]:
    """Format each value as "value ± half-width", or as "value (low to high)" if its interval is asymmetric."""
    common_decimals = _choose_decimals(interval, scale) if decimals is None else decimals

    def format_estimate(value: float, low: float, high: float) -> str:
        if math.isnan(value):
            return MISSING
        half_width = (high - low) / 2
        # Extra decimals keep a small value among large ones from rounding to zero.
        value_decimals = min(max(common_decimals, count_decimals(max(abs(value), half_width), 1)), common_decimals + 3)
        formatted_value = format_fixed(value, value_decimals, signed)
        if not half_width > RELATIVE_TOLERANCE * abs(value):
            return scale.append_symbol(formatted_value)
        if math.isclose(value - low, high - value, rel_tol=1e-6, abs_tol=1e-9) and not (signed and scale == PERCENT):
            return scale.append_symbol(f"{formatted_value} ± {format_fixed(half_width, value_decimals)}")
        formatted_limits = " to ".join(format_fixed(limit, value_decimals, signed) for limit in (low, high))
        return f"{scale.append_symbol(formatted_value)} ({formatted_limits})"

    return [format_estimate(*limits)
            for limits in zip(*((component / scale.factor).tolist() for component in interval))]


def _format_statistic(table: pd.DataFrame, name: str, units: Mapping[str, str]) -> list[str]:
    if name in FRACTION_COLUMNS:
        return format_estimates(get_interval(table, name), PERCENT, name != "share")
    metrics = np.asarray(table["metric"]) if name in RESERVED_COLUMNS and "metric" in table else np.full(len(table),
                                                                                                         name)
    cells = np.empty(len(table), dtype=object)
    for metric in set(metrics):
        metric_rows = table[metrics == metric]
        reference = get_interval(metric_rows, "mean" if name in MEAN_SCALED_COLUMNS and "mean" in metric_rows else name)
        scale = choose_scale(metric, units.get(metric, ""), reference.value)
        cells[metrics == metric] = format_estimates(get_interval(metric_rows, name), scale, name in SIGNED_COLUMNS,
                                                    _choose_decimals(reference, scale))
    return list(cells)


def _format_p_value(value: float) -> str:
    return MISSING if math.isnan(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"


def format_columns(table: pd.DataFrame) -> list[FormattedColumn]:
    """Format ``table`` for display: each statistic in one cell with its interval and unit, and metrics by title."""
    units = table.attrs.get("units", {})
    table = _reset_named_index(table)
    limit_columns = [name + suffix for name in table.columns for suffix in ("_low", "_high")]
    single_metric = (table["metric"].iloc[0] if "mean" in table and "metric" in table
                     and table["metric"].nunique() == 1 else None)
    columns = []
    for name in (name
                 for name in table.columns if name not in limit_columns and not (single_metric and name == "metric")):
        values = table[name]
        heading = P_VALUE_HEADINGS.get(name, get_title(name)) if name in (*RESERVED_COLUMNS,
                                                                          "run") or f"{name}_low" in table else name
        is_numeric = values.dropna().infer_objects().dtype.kind in "iuf"
        if is_numeric and (name in (*METRIC_UNIT_COLUMNS, *FRACTION_COLUMNS) or f"{name}_low" in table):
            cells = _format_statistic(table, name, units)
        elif is_numeric and name in P_VALUE_HEADINGS:
            cells = [_format_p_value(value) for value in values]
        elif is_numeric and name in COMPLETION_COLUMNS:
            cells = [MISSING if math.isnan(value) else format_completion(value) for value in values]
        elif name == "metric":
            cells = [get_title(str(value)) for value in values]
        elif name == "contender":
            cells = ["yes" if value else "no" for value in values]
        elif name == "run":
            cells = [str(value) for value in values]  # No thousands separators, so that --run accepts it.
        else:
            cells = [format_value(name, units.get(name, ""), value) for value in values]
        columns.append(FormattedColumn(get_title(single_metric) if single_metric and name == "mean" else heading, cells,
                                       is_numeric))
    return columns


def _reset_named_index(table: pd.DataFrame) -> pd.DataFrame:
    """Convert a named index, as from ``groupby`` or ``pivot``, to columns, and all column names to str."""
    return (table.reset_index() if any(table.index.names) else table).rename(columns=str)


def join_markdown_rows(rows: Sequence[Sequence[str]], alignments: Sequence[str] = ()) -> str:
    """Join escaped cells into a Markdown table. The first row has the headings."""
    lines = [rows[0], alignments or ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _escape_markdown(text: str) -> str:
    # An underscore within a word and a "<" before a space are not markup, so they stay unescaped for readability.
    return re.sub(r"[\\`*\[\]>|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", replace_control_characters(text))


def _to_rows(columns: Sequence[FormattedColumn]) -> list[tuple[str, ...]]:
    return list(zip(*([column.heading, *column.cells] for column in columns)))


def to_markdown(table: pd.DataFrame) -> str:
    columns = format_columns(table)
    return join_markdown_rows([[_escape_markdown(cell) for cell in row] for row in _to_rows(columns)],
                              ["--:" if column.is_numeric else "---" for column in columns])


def to_latex(table: pd.DataFrame) -> str:
    """Return a ``tabular``, which needs the package booktabs."""
    columns = format_columns(table)
    escapes = str.maketrans(LATEX_ESCAPES)
    head, *body = (" & ".join(replace_control_characters(cell).translate(escapes) for cell in row) + r" \\"
                   for row in _to_rows(columns))
    layout = "".join("r" if column.is_numeric else "l" for column in columns)
    return "\n".join([rf"\begin{{tabular}}{{{layout}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule",
                      r"\end{tabular}", ""])


def _format_csv_cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if pd.isna(value) else str(value).lower()
    prefix = "'" if value.lstrip().startswith(("=", "+", "-", "@")) else ""
    return '"' + prefix + value.replace('"', '""') + '"'


def to_csv(table: pd.DataFrame) -> str:
    """Return ``table`` as CSV at full precision, in bytes and seconds.

    Strings are quoted, since some spreadsheets split at semicolons. A string that a spreadsheet would evaluate as a
    formula is prefixed with an apostrophe.
    """
    table = _reset_named_index(table)
    rows = [table.columns, *table.itertuples(index=False, name=None)]
    return "".join(",".join(map(_format_csv_cell, row)) + "\n" for row in rows)
