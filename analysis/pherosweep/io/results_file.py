"""Opens a results file, and verifies its checksums."""

from __future__ import annotations

import contextlib
import mmap
import os
from collections.abc import Iterator
from typing import NamedTuple, Optional, Union

import h5py
import numpy as np

from pherosweep.io.integrity import verify_heap, verify_trailer

FORMAT_VERSION = 1
FilePath = Union[str, "os.PathLike[str]"]


class ResultsFile(NamedTuple):
    root: h5py.Group
    # The file's bytes, if its trailer proves that they are exactly as the program wrote them.
    verified_contents: Optional[mmap.mmap]


@contextlib.contextmanager
def open_results(path: FilePath) -> Iterator[ResultsFile]:
    """Raise ValueError if ``path`` is not a results file, or if damage is found on opening it or within the block."""
    # HDF5 reads through this stream, so it takes no lock, which some file systems refuse, and it reads the file that
    # was verified even if a running sweep replaces it.
    with open(path, "rb") as stream:
        if not os.fstat(stream.fileno()).st_size:
            raise ValueError(f"{path} is not an HDF5 file")
        contents = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        try:
            has_trailer = verify_trailer(contents)
            if not has_trailer and not h5py.is_hdf5(path):
                raise ValueError(f"{path} is not an HDF5 file")
            with h5py.File(stream, "r") as file:
                if not has_trailer:
                    verify_heap(contents, file)
                _check_format_version(file, path)
                yield ResultsFile(file["/"], contents if has_trailer else None)
        except (OSError, KeyError, RuntimeError) as error:
            raise ValueError(f"{path} is damaged or truncated: {error}") from error


def _check_format_version(file: h5py.File, path: FilePath) -> None:
    version = file.attrs["format_version"] if "format_version" in file.attrs else None
    if not isinstance(version, np.integer):
        raise ValueError(f"{path} is not a results file: it has no integer attribute 'format_version'")
    if version > FORMAT_VERSION:
        raise ValueError(f"{path} has format version {version}; this pherosweep package reads up to {FORMAT_VERSION}")
