"""Identifies the independent samples in a table that was concatenated from several results files.

A sample is one repeat of one seed. Rows with equal ``simulation`` are one sample, even if their ``repeat`` differs.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from pherosweep.design.factors import Factor, combine_factors, determines, factorize
from pherosweep.numeric import Array

SEED = "sweep.seed"
SCENARIO = "sweep.scenario"


def is_single_file(runs: pd.DataFrame) -> bool:
    """Return whether ``runs`` holds rows of a single file, in file order and with unmodified repeat numbers."""
    repeat_count = runs.attrs.get("file", {}).get("repeats")
    if not repeat_count or "run" not in runs or _get_seeds(runs).size > 1:
        return False
    row_numbers = runs["row" if "row" in runs else "run"].to_numpy()
    return bool((np.diff(row_numbers) > 0).all() and (runs["run"] % repeat_count == runs["repeat"]).all())


def _get_seeds(runs: pd.DataFrame) -> Factor:
    column = next((name for name in (SEED, "seed") if name in runs), None)
    return factorize(runs[column].to_numpy()) if column else Factor(np.zeros(len(runs), dtype=np.int64), 1)


def find_seed_labels(runs: pd.DataFrame, parameters: Mapping[str, Factor], candidates: Collection[str]) -> list[str]:
    """Return the columns in ``candidates`` that only distinguish files with equal scenarios and different seeds."""
    seeds = _get_seeds(runs)
    if seeds.size == 1:
        return []
    if SCENARIO not in runs:
        return [name for name in candidates if name == "seed"]
    scenarios = factorize(runs[SCENARIO].to_numpy())
    labels = [name for name in candidates if not determines(scenarios, parameters[name])
              and (determines(seeds, parameters[name]) or determines(parameters[name], seeds))]
    combinations = combine_factors([factor for name, factor in parameters.items() if name not in labels], len(runs),
                                   sort=False)
    return labels if determines(combinations, scenarios) else []


def merge_levels(factor: Factor, links: Factor) -> Array:
    """Return a connected-component label for each level of ``factor``. Rows with equal ``links`` are connected."""
    linked = factor.codes[links.get_first_indices()][links.codes]
    edges = sparse.coo_matrix((np.ones(len(linked), dtype=bool), (factor.codes, linked)), (factor.size, factor.size))
    return np.asarray(csgraph.connected_components(edges, directed=False)[1], dtype=np.int64)


def find_samples(runs: pd.DataFrame, combinations: Factor, repeats: Factor, simulations: Factor | None) -> Factor:
    """Return the sample of each row.

    Seeds that have no combination in common share their sample indices, so that their runs can still be compared.
    """
    seeds = _get_seeds(runs)
    samples = combine_factors([seeds, repeats], len(runs))
    if simulations is not None:
        merged = factorize(merge_levels(samples, simulations))
        earliest_rows = samples.get_first_indices()[merged.get_first_indices()][merged.codes][samples.codes]
        seeds, repeats = seeds.take(earliest_rows), repeats.take(earliest_rows)
    occupied: list[Array] = []  # For each block of sample indices, a mask of the combinations that use it.
    blocks = np.zeros(len(runs), dtype=np.int64)
    for rows in np.split(np.argsort(seeds.codes, kind="stable"), np.bincount(seeds.codes).cumsum()[:-1]):
        seed_combinations = combinations.codes[rows]
        block = next((index for index, is_used in enumerate(occupied) if not is_used[seed_combinations].any()),
                     len(occupied))
        if block == len(occupied):
            occupied.append(np.zeros(combinations.size, dtype=bool))
        occupied[block][seed_combinations] = True
        blocks[rows] = block
    return combine_factors([Factor(blocks, len(occupied)), repeats], len(runs))
