"""Formats numbers with readable units and precision."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pherosweep.column_metadata import get_title, is_fraction

MISSING = "–"


class Scale(NamedTuple):
    """A display unit. A value in base units is divided by ``factor``."""

    factor: float
    symbol: str

    def append_symbol(self, text: str) -> str:
        return text + self.symbol if self.symbol in ("", "%") else f"{text} {self.symbol}"

    def format_axis_label(self, column: str) -> str:
        return f"{get_title(column)} ({self.symbol})" if self.symbol else get_title(column)


def _make_prefixed_scales(symbol: str, base: float = 1000, factor: float = 1) -> list[Scale]:
    prefixes = ("", "k", "M", "G", "T", "P") if base == 1000 else ("", "Ki", "Mi", "Gi", "Ti", "Pi")
    return [Scale(factor * base**power, prefix + symbol) for power, prefix in enumerate(prefixes)]


UNITLESS = Scale(1, "")
PERCENT = Scale(0.01, "%")
UNIT_SCALES = {"B": _make_prefixed_scales("B", 1024), "B/s": _make_prefixed_scales("B/s"),
               "J": _make_prefixed_scales("J"), "W": _make_prefixed_scales("W"), "Hz": _make_prefixed_scales("Hz"),
               "s": [Scale(1e-6, "µs"), Scale(1e-3, "ms"), Scale(1, "s")]}
# Papers report seconds, so hours are used only for values that are hard to read in seconds.
MIN_SECONDS_SHOWN_AS_HOURS = 20_000


def _select_scale(scales: list[Scale], magnitude: float) -> Scale:
    return next((scale for scale in reversed(scales) if scale.factor <= (magnitude or 1)), scales[0])


def choose_scale(column: str, units: str, values: Any) -> Scale:
    """Return the display unit that suits the largest finite magnitude in ``values``."""
    magnitudes = np.abs(np.asarray(values, dtype=float))
    magnitude = float(magnitudes[np.isfinite(magnitudes)].max(initial=0))
    if is_fraction(column):
        return PERCENT
    if units == "s" and magnitude >= MIN_SECONDS_SHOWN_AS_HOURS:
        return Scale(3600, "h")
    if units == "B/s" and column.endswith((".nic", ".uplink")):
        return _select_scale(_make_prefixed_scales("b/s", factor=1 / 8), magnitude)
    if units in UNIT_SCALES:
        return _select_scale(UNIT_SCALES[units], magnitude)
    return UNITLESS if units in ("", "1") else Scale(1, units)


def count_decimals(number: float, digits: int) -> int:
    """Return the number of decimal places that shows ``digits`` significant digits of ``number``."""
    return max(0, digits - 1 - math.floor(math.log10(abs(number)))) if number and math.isfinite(number) else 0


def format_fixed(number: float, decimals: int, signed: bool = False) -> str:
    text = f"{abs(number):,.{decimals}f}"
    if not text.strip("0.,"):
        return text
    return ("−" if number < 0 else "+" if signed else "") + text


def format_significant(number: float, digits: int = 4) -> str:
    text = format_fixed(number, count_decimals(number, digits))
    return text.rstrip("0").rstrip(".") if "." in text else text


def format_value(column: str, units: str, value: Any, digits: int = 4) -> str:
    """Format a parameter's ``value`` as it would be written in a sweep file."""
    if pd.isna(value) or value == "":
        # NaN or "" is an unset parameter, such as "never". None is a parameter that the policy does not read.
        return "unset" if "." in column and value is not None else MISSING
    if isinstance(value, str):
        return value.split("=")[0] if column.endswith("_mix") and "," not in value else value
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if not isinstance(value, (int, float, np.number)):
        return str(value)
    number = float(value)
    scales = [choose_scale(column, units, number)]
    if units == "B":
        scales.append(_select_scale(_make_prefixed_scales("B"), abs(number)))
    if units == "s" and 0.01 <= number < 1:
        scales = [Scale(1, "s")]
    scale = min(scales, key=lambda candidate: len(format_significant(number / candidate.factor, 9)) > 4)
    return scale.append_symbol(format_significant(number / scale.factor, digits))
