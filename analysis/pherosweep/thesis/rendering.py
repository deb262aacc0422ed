"""The tables as Markdown, and their bar charts."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from pherosweep.formatting.tables import join_markdown_rows
from pherosweep.plot.means import get_grouped_bar_positions
from pherosweep.plot.style import COLOURS, ERROR_BAR_STYLE, make_figure, style_axes
from pherosweep.thesis.published import TABLES, ThesisTable
from pherosweep.thesis.simulated import (Estimate, ThesisResults, compute_mean_reduction, estimate_gain, estimate_means,
                                         evaluate_claim, get_row_names)

# The simulated interpretations of each thesis system. All are compared with the same published values.
SYSTEM_VARIANTS = {"idlaco": ("idlaco", "idlaco_regrouped"), "pbdbp": ("pbdbp", "pbdbp_printed")}

# (component name, system with the component, system without it)
GAIN_COMPONENTS = {
    "idlaco": (("Colonies", "colony", "fair"), ("+ ranking", "colony_ranking", "colony"),
               ("+ cache", "idlaco", "colony_ranking"), ("= `idlaco`", "idlaco", "fair"),
               ("+ regrouping", "idlaco_regrouped", "idlaco"), ("The cache alone, under `fair`", "fair_cache", "fair"),
               ("`combine`, under `fair`", "fair_combine", "fair")),
    "pbdbp": (("Placement, under `fair`", "placement", "fair"), ("+ scheduling", "pbdbp", "placement"),
              ("= `pbdbp`", "pbdbp", "fair"), ("Of that, moving blocks", "pbdbp", "pbdbp_unmoved"),
              ("Scheduling alone", "scheduling", "fair")),
}


def _format_estimate(estimate: Estimate, sign: str = "") -> str:
    digits = 0 if abs(estimate.value) >= 200 else 1
    return f"{estimate.value:{sign},.{digits}f} ± {estimate.half_width:,.{digits}f}"


def _get_columns(table: ThesisTable) -> list[tuple[str, tuple[float, ...]]]:
    return [(variant, published_values) for system, published_values in table.published_values.items()
            for variant in SYSTEM_VARIANTS.get(system, (system,))]


def _render_comparison(results: ThesisResults, table: ThesisTable) -> str:
    columns = _get_columns(table)
    cells = [[f"{_format_estimate(simulated)} ({published:,g})"
              for simulated, published in zip(estimate_means(results.get_samples(table, system)), published_values)]
             for system, published_values in columns]
    row_heading = {"jobs": "Job", "batch": "Jobs", "configurations": "Replication, blocks"}[table.rows]
    rows = [[row_heading, *(f"`{system}`" for system, _ in columns)], *zip(get_row_names(table), *cells)]
    return f"### Table {table.number}: {table.title}\n\n{join_markdown_rows(rows)}"


def _render_claims(results: ThesisResults, system: str) -> str:
    rows = [["Table", "Lower than under", "Published", *(f"`{variant}`" for variant in SYSTEM_VARIANTS[system])]]
    for table in (table for table in TABLES if table.system == system):
        published = {name: np.array(published_values, dtype=float)[:, None]
                     for name, published_values in table.published_values.items()}
        for baseline in (name for name in published if name != system):
            claimed = compute_mean_reduction(published[system], published[baseline])
            gains = [estimate_gain(results.get_samples(table, variant), results.get_samples(table, baseline))
                     for variant in SYSTEM_VARIANTS[system]]
            rows.append(
                [f"{table.number} {table.title.split(' (')[0]}", f"`{baseline}`", f"{claimed:.1f}%",
                 *(f"{_format_estimate(simulated)}%: {evaluate_claim(simulated, claimed)}" for simulated in gains)])
    return join_markdown_rows(rows)


def _render_gain_components(results: ThesisResults, system: str) -> str:
    tables = [table for table in TABLES if table.system == system and table.metric not in ("abc", "abc_rack")]
    rows = [["Points off `fair`'s sum over the rows", *(table.title.split(" (")[0] for table in tables)]]
    for component, with_component, without_component in GAIN_COMPONENTS[system]:
        sums = [[results.get_samples(table, variant).sum(axis=0, keepdims=True)
                 for variant in (with_component, "fair", without_component)] for table in tables]
        rows.append([component, *(_format_estimate(estimate_gain(*samples), "+") for samples in sums)])
    return join_markdown_rows(rows)


def render_tables(results: ThesisResults) -> str:
    sections = ["# The thesis's tables\n\nEach cell is our mean, its 95% interval, and (the published figure).\n"]
    for system in ("idlaco", "pbdbp"):
        sections += [f"## {system.upper()}\n", f"### Claims\n\n{_render_claims(results, system)}",
                     f"### Where the gain comes from\n\n{_render_gain_components(results, system)}"]
        sections += [_render_comparison(results, table) for table in TABLES if table.system == system]
    return "\n".join(sections)


def draw_chart(results: ThesisResults, table: ThesisTable) -> Figure:
    """Draw simulated and published values side by side, on separate scales since some differ tenfold."""
    figure: Figure = make_figure(11, 3.8)
    simulated_panel, published_panel = figure.subplots(1, 2)
    positions = np.arange(len(get_row_names(table)))
    systems = [system for system, _ in _get_columns(table)]
    for index, system in enumerate(systems):
        values, half_widths = zip(*estimate_means(results.get_samples(table, system)))
        centres, thickness = get_grouped_bar_positions(positions, index, len(systems))
        simulated_panel.bar(centres, values, thickness, yerr=half_widths, color=COLOURS[index],
                            error_kw=dict(ERROR_BAR_STYLE), label=system)
        if system in table.published_values:
            centres, thickness = get_grouped_bar_positions(positions, index, len(table.published_values))
            published_panel.bar(centres, table.published_values[system], thickness, color=COLOURS[index])
    for panel, title in ((simulated_panel, "Simulated, with 95% intervals"), (published_panel, "Published")):
        panel.set_xticks(positions, get_row_names(table))
        panel.set(title=title, ylabel=table.title.replace("; the thesis gives no unit", ""),
                  xlabel="Replication, blocks in a split" if table.rows == "configurations" else "")
        style_axes(panel)
    if "no unit" in table.title:
        published_panel.set_ylabel("Job latency (no unit given)")
    simulated_panel.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    figure.suptitle(f"Table {table.number}")
    return figure
