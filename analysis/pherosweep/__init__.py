"""Loads the results of pherosweep's parameter sweeps and computes statistics. ``pherosweep.plot`` draws them."""

from pherosweep.design.study import Study
from pherosweep.formatting.tables import to_csv, to_latex, to_markdown
from pherosweep.io.replay import load_replay
from pherosweep.io.results import UnfinishedWarning, load
from pherosweep.io.xarray_dataset import load_dataset
from pherosweep.stats.grouping import UnbalancedWarning
from pherosweep.stats.ranking import rank
from pherosweep.stats.sensitivity import importance
from pherosweep.stats.summaries import compare, gaps, pareto_front, summarize

__all__ = ["Study", "UnbalancedWarning", "UnfinishedWarning", "compare", "gaps", "importance", "load", "load_dataset",
           "load_replay", "pareto_front", "rank", "summarize", "to_csv", "to_latex", "to_markdown"]
