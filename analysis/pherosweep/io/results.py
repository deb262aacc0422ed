"""Results files as pandas tables."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import h5py
import numpy as np
import pandas as pd

from pherosweep.design.axes import add_axis_suffix
from pherosweep.design.completion import INCOMPLETE_JOB_COLUMNS, INCOMPLETE_RUN_COLUMNS
from pherosweep.design.joined_tables import SCENARIO, SEED
from pherosweep.formatting.text import make_unknown_name_error
from pherosweep.io.columns import get_description, list_columns, read_frame
from pherosweep.io.results_file import FilePath as FilePath
from pherosweep.io.results_file import ResultsFile, open_results

DESCRIPTION_ATTRIBUTES = ("units", "long_name", "kind")
OPTIONAL_ATTRIBUTES = ("direction", "bound", "role")
# The columns that load() computes if the file lacks them.
DERIVED_COLUMNS = {
    SEED: ("1", "The seed of the sweep", "parameter"),
    SCENARIO: ("1", "Equal for rows that differ only in seed and repeat", "parameter"),
    "shed_share": ("1", "Share of the run's input that the scheduler shed", "metric"),
}


class UnfinishedWarning(UserWarning):
    """Some runs failed or are pending."""


def load(path: FilePath, table: str = "runs", *, metrics: Sequence[str] | None = None,
         parameters: bool = False) -> pd.DataFrame:
    """Return one row for each run, or for each job or round with ``table="per_job"`` or ``"per_round"``.

    ``metrics`` restricts the metric columns to those named, plus any that count incomplete work. ``parameters`` adds to
    each job or round the parameters, repeat and simulation of its run, which statistics and plots need.

    ``attrs`` of the result has ``units``, ``long_name``, ``kind``, ``direction``, ``bound`` and ``role``, each a dict
    by column, and ``file``, the root attributes. Failed and pending runs have NaN metrics and cause an
    UnfinishedWarning. Repeats that a stopping rule or race dropped also have NaN metrics.
    """
    with open_results(path) as file:
        root = file.root
        tables = {"runs": root, **{name: root[name] for name in ("per_job", "per_round") if name in root}}
        if table not in tables:
            raise make_unknown_name_error("table", table, tables)
        columns = _select_columns(tables[table], metrics)
        frame = read_frame(columns, file.verified_contents)
        if parameters and table != "runs":
            columns.update(_add_parameters(frame, file))
        if parameters or table == "runs":
            _add_derived_columns(frame, root, columns)
        for index, key in enumerate(DESCRIPTION_ATTRIBUTES):
            frame.attrs[key] = {name: get_description(columns[name], key) if name in columns
                                else DERIVED_COLUMNS[name][index] for name in frame.columns}
        for key in OPTIONAL_ATTRIBUTES:
            frame.attrs[key] = {name: column.attrs[key] for name, column in columns.items() if key in column.attrs}
        # pandas compares attrs with ==, which fails on an array that a user added.
        frame.attrs["file"] = {name: value.tolist() if isinstance(value, np.ndarray) else value
                               for name, value in dict(root.attrs).items()}
        if table == "runs" or parameters:
            runs = frame if table == "runs" else read_frame({"status": root["status"]}, file.verified_contents)
            _warn_if_unfinished(runs["status"], path)
    return frame


def _select_columns(group: h5py.Group, metrics: Sequence[str] | None) -> dict[str, h5py.Dataset]:
    columns = list_columns(group)
    if metrics is None:
        return columns
    requested = [metrics] if isinstance(metrics, str) else metrics
    metric_names = [name for name, column in columns.items()
                    if column.dtype == float and get_description(column, "kind") != "parameter"]
    for name in requested:
        if name not in metric_names:
            raise make_unknown_name_error("metric", name, metric_names)
    if requested and any(name in metric_names and (columns[name][:] > 0).any()
                         for name in (*INCOMPLETE_RUN_COLUMNS, *INCOMPLETE_JOB_COLUMNS)):
        requested = [*requested, "jobs", *INCOMPLETE_RUN_COLUMNS, *INCOMPLETE_JOB_COLUMNS]
    return {name: column for name, column in columns.items() if name in requested or name not in metric_names}


def _add_parameters(child_rows: pd.DataFrame, file: ResultsFile) -> dict[str, h5py.Dataset]:
    columns = {name: column for name, column in list_columns(file.root).items()
               if get_description(column, "kind") == "parameter" and name != "run"}
    runs = read_frame(columns, file.verified_contents)
    added = {}
    for index, (name, column) in enumerate(columns.items(), start=2):
        # A case axis may be named "job" or "queue".
        column_name = add_axis_suffix(name) if name in child_rows else name
        child_rows.insert(index, column_name, runs[name].to_numpy()[child_rows["run"].to_numpy()])
        added[column_name] = column
    return added


def _add_derived_columns(frame: pd.DataFrame, root: h5py.Group, columns: dict[str, h5py.Dataset]) -> None:
    if SEED not in frame:
        # All parameters but scheduler and speculation have dotted names. Other attributes describe the execution.
        fixed_parameters = [f"{name}={value}" for name, value in sorted(root.attrs.items())
                            if name in ("scheduler", "speculation", "input_hashes")
                            or ("." in name and not name.startswith(("repeats.", "race.", "budget.")))]
        swept_parameters = [name for name, column in columns.items()
                            if column.parent == root and get_description(column, "kind") == "parameter"
                            and name not in ("run", "repeat", "simulation")]
        fixed_hash = pd.util.hash_array(np.array([" ".join(fixed_parameters)], dtype=object))[0]
        hashes = pd.util.hash_pandas_object(frame[swept_parameters].assign(**{SCENARIO: fixed_hash}),
                                            index=False).to_numpy()
        position = frame.columns.get_loc("simulation") + 1
        frame.insert(position, SCENARIO, (hashes >> 16).astype(np.int64))
        frame.insert(position, SEED, int(root.attrs["seed"]))
    shed_bytes = root["shed_bytes"][:] if "shed_bytes" in root and "shed_share" not in frame else np.zeros(1)
    if (shed_bytes > 0).any():
        input_bytes = np.bincount(root["per_job/run"][:], root["per_job/input_bytes"][:], minlength=len(shed_bytes))
        frame["shed_share"] = (shed_bytes / np.maximum(input_bytes, 1))[frame["run"].to_numpy()]


def _warn_if_unfinished(statuses: pd.Series, path: FilePath) -> None:
    counts = statuses.value_counts().drop(["ok", "dropped"], errors="ignore")
    if not counts.empty:
        summary = " and ".join(f"{count} {status}" for status, count in counts.items())
        warnings.warn(f"{path} has {summary} of {len(statuses)} rows; their metrics are NaN", UnfinishedWarning,
                      stacklevel=3)
