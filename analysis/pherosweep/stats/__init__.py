"""Confidence intervals, paired comparisons, rankings and sensitivity indices."""
