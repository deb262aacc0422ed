"""The content blocks of the report. They hold plain text, which the template escapes."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Union

import matplotlib
import pandas as pd
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from pherosweep.formatting.tables import FormattedColumn, format_columns, to_csv, to_latex
from pherosweep.formatting.text import truncate_middle

MAX_ROWS = 60
MAX_EXPANDED_ROWS = 8
MAX_CELL_LENGTH = 300
PIXELS_PER_INCH = 96


class Paragraph(NamedTuple):
    text: str
    kind: str = "paragraph"  # or "warning", "note", or "code" for lines to be copied


class TableBlock(NamedTuple):
    columns: list[FormattedColumn]
    caption: str = ""
    downloads: Sequence[tuple[str, str, str]] = ()  # (link text, file name, data URI)
    kind: str = "table"


class FigureBlock(NamedTuple):
    data_uri: str
    width: int
    caption: str
    description: str
    code: str
    kind: str = "figure"


class Collapsible(NamedTuple):
    """Blocks that are hidden until the reader expands the heading."""

    heading: str
    blocks: Sequence[Any]
    kind: str = "collapsible"


Block = Union[Paragraph, TableBlock, FigureBlock, Collapsible]


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block]


def format_code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(truncate_middle(text, MAX_CELL_LENGTH))


def format_html(template: str, *parts: Any) -> Markup:
    """Format the trusted HTML ``template`` with ``parts``, which are escaped unless they are Markup."""
    return Markup(template).format(*parts)


def join_html(parts: Sequence[str], separator: str = " ") -> Markup:
    return escape(separator).join(filter(None, parts))


def make_data_uri(text: str, media_type: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(text.encode(errors='replace')).decode()}"


def make_table_block(frame: pd.DataFrame, name: str = "", caption: str = "", max_rows: int = MAX_ROWS) -> TableBlock:
    """Return a table of the first ``max_rows`` rows, with CSV and LaTeX downloads if ``name`` is given."""
    shown_rows = frame.head(max_rows)
    truncation_note = f" The first {max_rows} of {len(frame):,} rows are shown." if len(frame) > max_rows else ""
    columns = [column._replace(cells=[truncate_middle(cell, MAX_CELL_LENGTH) for cell in column.cells])
               for column in format_columns(shown_rows)]
    downloads = [("CSV", f"{name}.csv", make_data_uri(to_csv(shown_rows), "text/csv")),
                 ("LaTeX", f"{name}.tex", make_data_uri(to_latex(shown_rows), "text/x-tex"))] if name else []
    return TableBlock(columns, (caption + truncation_note).strip(), downloads)


def collapse_if_long(heading: str, block: TableBlock) -> Block:
    return block if len(block.columns[0].cells) <= MAX_EXPANDED_ROWS else Collapsible(heading, [block])


def _format_python_literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_format_python_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return _format_python_literal(value[0]) if len(value) == 1 else repr(list(value))
    return "float('nan')" if isinstance(value, float) and math.isnan(value) else repr(value)


def make_figure_block(description: str, draw: Callable[..., Figure], source: tuple[Any, str], *arguments: Any,
                      **options: Any) -> FigureBlock:
    """Call ``draw``, and return its figure as SVG with the Python code of the call.

    ``source`` is the first argument of ``draw``, and a Python expression that evaluates to it.
    """
    options = {name: value for name, value in options.items() if value is not None}
    figure = draw(source[0], *arguments, **options)
    call_arguments = [source[1], *map(_format_python_literal, arguments),
                      *(f"{name}={_format_python_literal(value)}" for name, value in options.items())]
    svg = io.StringIO()
    # SVG text elements are smaller than glyph paths, and the browser can render them in any script.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "pherosweep"}):
        figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None})
    return FigureBlock(make_data_uri(svg.getvalue(), "image/svg+xml"), round(figure.get_figwidth() * PIXELS_PER_INCH),
                       str(figure.get_label()), description, f"plot.{draw.__name__}({', '.join(call_arguments)})")
