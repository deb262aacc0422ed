"""Assembles the report's sections and renders them with page.html."""

from __future__ import annotations

import warnings
from pathlib import Path

import jinja2
import matplotlib.style

from pherosweep.report import run_details
from pherosweep.report.blocks import Section
from pherosweep.report.comparisons import make_baseline_blocks, make_bound_blocks
from pherosweep.report.context import ReportContext, ReportOptions
from pherosweep.report.figure_sections import FigureSections, make_replay_blocks
from pherosweep.report.summary import make_summary_sections
from pherosweep.stats.grouping import UnbalancedWarning


def render_report(options: ReportOptions) -> str:
    # The default style makes the report independent of the user's matplotlibrc, which may enable TeX, for example.
    with warnings.catch_warnings(), matplotlib.style.context("default"):
        context = ReportContext(options)
        warnings.simplefilter("ignore", UnbalancedWarning)  # The affected captions include this warning.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        warnings.filterwarnings("ignore", ".* rows; their metrics are NaN")
        summary_section, *sections = make_summary_sections(context)
        timeline = Section("One run", make_replay_blocks(context))
        analysis_sections = [Section("Against the baseline", make_baseline_blocks(context)),
                             Section("Distance from the optimum", make_bound_blocks(context)),
                             *FigureSections(context).make_sections()] if context.has_metric(context.metric) else []
        sections += [timeline, *analysis_sections] if context.study.combination_count == 1 else [*analysis_sections,
                                                                                                 timeline]
        sections += [Section("Failed runs", run_details.make_failure_blocks(context)),
                     Section("Method", run_details.make_method_blocks(context)),
                     Section("Reproduce", run_details.make_reproduction_blocks(context))]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True,
                                   lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    return templates.get_template(
        "page.html").render(name=Path(options.results).name, sweep_description=run_details.describe_sweep(context),
                            summary_blocks=[*summary_section.blocks, *run_details.make_unfinished_warnings(context)],
                            sections=[section for section in sections if section.blocks], zip=zip)
