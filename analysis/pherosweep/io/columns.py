"""Lists and reads the columns of a table in a results file."""

from __future__ import annotations

import mmap
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import h5py
import numpy as np
import pandas as pd

from pherosweep.io.chunks import HEAP_REFERENCE, ChunkDecoder, decode_strings, read_chunk_index

MAX_THREAD_COUNT = 8
# This attribute marks a dataset whose length equals the table's row count only by coincidence.
NOT_A_COLUMN = "not_a_column"


def list_columns(group: h5py.Group) -> dict[str, h5py.Dataset]:
    """Return the datasets that have one number or string for each row. A user may have added others."""
    # Group.items() skips a member whose header is damaged. And in any but the native order, HDF5 1.10 builds a table of
    # the links, and crashes in freeing it if a checksum fails.
    names: list[bytes] = []
    group.id.links.iterate(names.append, order=h5py.h5.ITER_NATIVE)
    links = {name: group.id.links.get_info(name) for name in names}
    names.sort(key=lambda name: (links[name].corder if links[name].corder_valid else 0, name))
    members = {name.decode(errors="replace"): group[name] for name in names if links[name].type == h5py.h5l.TYPE_HARD}
    shape = group["run"].shape
    columns = {}
    for name, member in members.items():
        if not isinstance(member, h5py.Dataset) or NOT_A_COLUMN in member.attrs:
            continue
        if member.shape == shape and (member.dtype.kind in "biuf" or h5py.check_string_dtype(member.dtype)):
            columns[name] = member
        elif member.ndim == 1 and member.shape != shape and "kind" in member.attrs:
            raise OSError(f"the column {name!r} has {len(member)} rows; expected {shape[0]}")
    return columns


def get_description(column: h5py.Dataset, key: str) -> Any:
    """Return the attribute ``units``, ``long_name`` or ``kind``, or its default for a column that a user added."""
    if key in column.attrs:
        return column.attrs[key]
    return {"units": "", "long_name": column.name.rpartition("/")[2], "kind": "metric"}[key]


def read_frame(columns: Mapping[str, h5py.Dataset], verified_contents: mmap.mmap | None) -> pd.DataFrame:
    """Read ``columns`` into a DataFrame. Floats go directly into pandas' float block, which avoids a copy."""
    row_count = len(next(iter(columns.values())))
    float_columns = [name for name, column in columns.items() if column.dtype == float]
    block = np.zeros((len(float_columns), row_count))
    outputs = dict(zip(float_columns, block))
    values = {} if verified_contents is None else _decode_columns(columns, outputs, verified_contents)
    for name, output in outputs.items():
        if name not in values and row_count:
            columns[name].read_direct(output)
    frame = pd.DataFrame(block.T, columns=float_columns, copy=False)
    for index, (name, column) in enumerate(columns.items()):
        if name in outputs:
            continue
        if name in values:
            frame.insert(index, name, values[name])
        elif name == "error" and "status" in frame and "failed" not in frame["status"].unique():
            frame.insert(index, name, "")  # HDF5 reads strings slowly, even empty ones.
        else:
            frame.insert(index, name, _read_column(column))
    return frame


def _decode_columns(columns: Mapping[str, h5py.Dataset], outputs: Mapping[str, Any],
                    contents: mmap.mmap) -> dict[str, Any]:
    """Return the values of each column that ChunkDecoder supports. The floats are decoded into ``outputs``."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREAD_COUNT)) as executor:
        decoder = ChunkDecoder(contents, executor)
        indexes = {name: index for name, column in columns.items() if (index := read_chunk_index(column))}
        references = {name: np.zeros(len(columns[name]), HEAP_REFERENCE) for name in indexes if name not in outputs}
        float_columns = {name: output for name, output in outputs.items() if name in indexes}
        reference_futures, float_futures = (
            decoder.start_decoding([(indexes[name], array) for name, array in arrays.items()])
            for arrays in (references, float_columns))
        for future in reference_futures:
            future.result()
        strings = decoder.read_strings(references)
        for future in float_futures:
            future.result()
    return {**float_columns, **strings}


def _read_column(column: h5py.Dataset) -> Any:
    if not h5py.check_string_dtype(column.dtype):
        return column[:].astype(column.attrs["dtype"] if "dtype" in column.attrs else column.dtype, copy=False)
    if column.name == "/simulation":
        return np.array(list(map(bytes.decode, column[:])), dtype=object)
    return decode_strings(column[:])
