"""Results files as xarray datasets, with a dimension for each axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pherosweep.design.joined_tables import SCENARIO, SEED
from pherosweep.design.study import Study
from pherosweep.io.results import DESCRIPTION_ATTRIBUTES, OPTIONAL_ATTRIBUTES, FilePath, load

if TYPE_CHECKING:
    import xarray

# The value of a cell for which the sweep has no row, by NumPy dtype kind.
FILL_VALUES = {"f": np.nan, "i": -1, "u": 0, "b": False, "O": ""}


def load_dataset(path: FilePath, table: str = "runs", *, metrics: Sequence[str] | None = None) -> xarray.Dataset:
    """Return the results over the sweep's axes and ``repeat``, and ``job`` or ``round`` for those tables.

    Parameters that vary together, as in a zip or a sample, are coordinates along the dimension ``point``. Those of an
    axis of cases are coordinates along it. An excluded combination has NaN metrics and the status ``excluded``.
    """
    import xarray  # Imported here because xarray is optional and slow to import.

    runs = load(path, table, metrics=metrics, parameters=True)
    study = Study(runs)

    def get_attributes(column: str) -> dict[str, str]:
        return {key: runs.attrs[key][column]
                for key in (*DESCRIPTION_ATTRIBUTES, *OPTIONAL_ATTRIBUTES) if column in runs.attrs[key]}

    coordinates: dict[str, Any] = {name: ((), study.get_values(name, [0])[0], get_attributes(name))
                                   for name in study.parameters}
    dimensions: list[str] = []
    for axis in study.axes:
        dimension = axis.names[0] if len(axis.names) == 1 else "point"
        while len(axis.names) > 1 and dimension in (*dimensions, *runs.columns):
            dimension += "_"
        dimensions.append(dimension)
        for column in axis.columns:
            coordinates[column] = (dimension, study.get_values(column, axis.points.get_first_indices()),
                                   get_attributes(column))
    dimensions.append("repeat")
    coordinates["repeat"] = ("repeat", runs["repeat"].to_numpy()[study.repeats.get_first_indices()],
                             get_attributes("repeat"))

    shape = (*(axis.points.size for axis in study.axes), study.repeats.size)
    cell_indices = (*(axis.points.codes[study.combinations.codes] for axis in study.axes), study.repeats.codes)
    variables = {}
    for column in (column for column in runs.columns if column not in (*coordinates, "row", SEED, SCENARIO)):
        values = runs[column].to_numpy()
        cells = np.full(shape, "excluded" if column == "status" else FILL_VALUES[values.dtype.kind], dtype=values.dtype)
        cells[cell_indices] = values
        variables[column] = (dimensions, cells, get_attributes(column))
    return xarray.Dataset(variables, coordinates, dict(study.file_attributes))
