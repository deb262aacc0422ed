"""Synthetic tables of runs with known true means."""

import itertools

import numpy as np
import pandas as pd


def make_grid(axes, repeats):
    """Return a row for each combination and repeat, in a sweep's order."""
    rows = itertools.product(*axes.values(), range(repeats))
    return pd.DataFrame(rows, columns=[*axes, "repeat"])


def make_system_runs(**latencies_by_system):
    """Return runs with the given job latencies, a list of repeats for each system."""
    return pd.DataFrame([(system, repeat, float(value)) for system, latencies in latencies_by_system.items()
                         for repeat, value in enumerate(latencies)], columns=["system", "repeat", "job_latency"])


def sample_noise(runs, generator, *shared_by):
    """Return standard normal noise that is equal for rows with the same repeat and ``shared_by`` columns."""
    groups = runs.groupby(["repeat", *shared_by]).ngroup().to_numpy()
    return generator.normal(size=groups.max() + 1)[groups]


def add_bounds(file):
    """Add bound columns to an open results file: 0.8 times each makespan, and 0.5 times each nnle."""
    for metric, fraction in (("makespan", 0.8), ("nnle", 0.5)):
        file.pop(f"{metric}_bound", None)
        bound = file.create_dataset(f"{metric}_bound", data=fraction * np.asarray(file[metric]))
        bound.attrs.update({key: file[metric].attrs[key] for key in ("units", "long_name", "kind")})
