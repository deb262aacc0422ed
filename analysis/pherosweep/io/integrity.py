"""Verifies the checksums, specified in docs/results.md, of the data that HDF5 itself does not checksum."""

from __future__ import annotations

import mmap
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import h5py

TRAILER = struct.Struct("<16sI")
TRAILER_SIGNATURE = b"pherosweep crc32"
HEAP_CHECKSUMS = "heap_checksums"
# See "Global Heap" in the HDF5 file format specification.
COLLECTION_SIGNATURE = b"GCOL\1\0\0\0"
COLLECTION_HEADER = struct.Struct("<8xQ")
OBJECT_HEADER = struct.Struct("<H6xQ")


def verify_trailer(contents: mmap.mmap) -> bool:
    """Return whether the file ends in a checksum trailer. Raise OSError if it does not match that checksum."""
    size = len(contents) - TRAILER.size
    signature, checksum = TRAILER.unpack_from(contents, size) if size >= 0 else (b"", 0)
    if signature != TRAILER_SIGNATURE:
        return False
    if zlib.crc32(memoryview(contents)[:size]) != checksum:
        raise OSError("the file's CRC-32 does not match its trailer")
    return True


def verify_heap(contents: mmap.mmap, file: h5py.File) -> None:
    """Raise OSError if the global heap of an edited file is corrupted. Files of release 0.4.0 have no checksums."""
    if "run" not in file or HEAP_CHECKSUMS not in file["run"].attrs:
        return
    entries = {address: entry for address, *entry in file["run"].attrs[HEAP_CHECKSUMS].reshape(-1, 4).tolist()}
    address = -1
    while (address := contents.find(COLLECTION_SIGNATURE, address + 1)) >= 0:
        last_index, end, checksum = entries.get(address, (0, COLLECTION_HEADER.size, 0))
        if zlib.crc32(contents[address + COLLECTION_HEADER.size:address + end]) == checksum:
            list(_walk_collection(contents, address, last_index, end))  # Objects may have been appended.
        # HDF5 compacts a collection when it deletes an object, which moves or removes the last one.
        elif (last_index, end) in list(_walk_collection(contents, address, 0, COLLECTION_HEADER.size)):
            raise OSError(f"the global heap collection at {address}, which holds text, fails its checksum")


def get_object_size(length: Any) -> Any:
    """Return the bytes that a heap object of ``length`` bytes occupies, with its header and padding."""
    return OBJECT_HEADER.size + ((length + 7) & ~7)


def _walk_collection(contents: mmap.mmap, address: int, previous_index: int, offset: int) -> Iterator[tuple[int, int]]:
    """Yield the index and end offset of each object from ``offset`` on. Raise OSError if one is malformed."""
    malformed = OSError(f"the global heap collection at {address}, which holds text, is malformed")
    available = len(contents) - address
    size = COLLECTION_HEADER.unpack_from(contents, address)[0] if available >= COLLECTION_HEADER.size else 0
    if not offset <= size <= available:
        raise malformed
    while offset + OBJECT_HEADER.size <= size:
        index, length = OBJECT_HEADER.unpack_from(contents, address + offset)
        if index == 0 and length == size - offset:  # Object 0 is the free space, and its length includes its header.
            return
        if index <= previous_index or length > size - offset - OBJECT_HEADER.size:
            raise malformed
        previous_index, offset = index, offset + get_object_size(length)
        yield index, offset
