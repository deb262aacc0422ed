"""Renders a results file as one self-contained HTML page."""

from pherosweep.report.context import ReportOptions
from pherosweep.report.page import render_report

__all__ = ["ReportOptions", "render_report"]
