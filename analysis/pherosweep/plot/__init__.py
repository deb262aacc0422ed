"""Plots of a sweep or of one replayed run.

Each function returns a matplotlib ``Figure``, whose ``get_label()`` is a caption that describes the averaging and the
intervals. Single-panel plots draw into ``ax`` if it is given.
"""

from pherosweep.plot.comparisons import differences, gaps, importance
from pherosweep.plot.distributions import distribution
from pherosweep.plot.means import bars, lines
from pherosweep.plot.parameter_space import heat_map, pareto, scatter
from pherosweep.plot.single_run import convergence, timeline
from pherosweep.plot.style import COLOURS
from pherosweep.plot.sweep_overview import overview

__all__ = ["COLOURS", "bars", "convergence", "differences", "distribution", "gaps", "heat_map", "importance", "lines",
           "overview", "pareto", "scatter", "timeline"]
