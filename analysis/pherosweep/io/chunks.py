"""Decodes the columns of a verified results file from its bytes.

This is several times as fast as HDF5, which decodes on one thread, decodes equal chunks again, and copies each string
out of the global heap separately. It relies on the filters that the program writes: shuffle, deflate and Fletcher-32.
"""

from __future__ import annotations

import collections
import mmap
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pherosweep.io.integrity import COLLECTION_HEADER, OBJECT_HEADER, get_object_size

FILTERS = [h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_FLETCHER32]
# A variable-length string is stored as its length, and the collection and index of its object in the global heap.
HEAP_REFERENCE = np.dtype([("length", "<u4"), ("address", "<i8"), ("index", "<i4")])
MAX_WORD_COUNT = 8  # In 8-byte words. Longer strings are sliced out one by one.


class ChunkIndex(NamedTuple):
    rows_per_chunk: int
    chunks: list[Any]


def read_chunk_index(column: h5py.Dataset) -> ChunkIndex | None:
    """Return where the chunks of a column of floats or strings are, or None if ChunkDecoder cannot decode them."""
    if column.chunks is None or column.dtype not in (float, object):
        return None
    creation = column.id.get_create_plist()
    filters = [creation.get_filter(index) for index in range(creation.get_nfilters())]
    item_size = HEAP_REFERENCE.itemsize if column.dtype == object else column.dtype.itemsize
    if [code for code, *_ in filters] != FILTERS or filters[0][2] != (item_size,):
        return None
    chunks = [column.id.get_chunk_info(index) for index in range(column.id.get_num_chunks())]
    is_complete = len(chunks) * column.chunks[0] >= len(column) and not any(chunk.filter_mask for chunk in chunks)
    return ChunkIndex(column.chunks[0], chunks) if is_complete else None


class ChunkDecoder:
    def __init__(self, contents: mmap.mmap, executor: Executor) -> None:
        self.contents = contents
        self.executor = executor

    def start_decoding(self, outputs: Sequence[tuple[ChunkIndex, NDArray[Any]]]) -> list[Future[None]]:
        """Fill each output array on worker threads. The arrays must be zeroed and have the stored item size."""
        chunks_by_row = collections.defaultdict(list)
        for index, output in outputs:
            rows = output.view(np.uint8).reshape(len(output), output.itemsize)
            for chunk in index.chunks:
                [first_row] = chunk.chunk_offset
                chunks_by_row[first_row].append((chunk, rows[first_row:first_row + index.rows_per_chunk]))
        return [self.executor.submit(self._decode_chunks, chunks) for chunks in chunks_by_row.values()]

    def _decode_chunks(self, chunks: list[tuple[Any, NDArray[np.uint8]]]) -> None:
        """Decode several columns' chunks for one row range, skipping duplicate chunks and all-zero byte planes."""
        decoded: dict[bytes, tuple[bytes, NDArray[np.uint8] | None]] = {}  # Keyed by the chunk's trailing checksums.
        for chunk, target in chunks:
            stored = self.contents[chunk.byte_offset:chunk.byte_offset + chunk.size]
            known_bytes, known_rows = decoded.get(stored[-8:], (None, None))
            if stored == known_bytes:
                if known_rows is not None:
                    target[:] = known_rows
                continue
            planes = np.frombuffer(zlib.decompress(stored, bufsize=target.size + 1), np.uint8)
            planes = planes.reshape(target.shape[1], -1)[:, :len(target)]
            used_planes = np.flatnonzero(planes.max(axis=1))
            for position in used_planes:
                target[:, position] = planes[position]
            decoded[stored[-8:]] = stored, target if used_planes.size else None

    def read_strings(self, references: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[np.object_]]:
        """Return the strings of each column, given its decoded heap references."""
        offsets = self._locate_objects(references)
        return {name: self._read_column(offsets[name], references[name]["length"], name == "simulation")
                for name in references}

    def _locate_objects(self, references: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[np.int64]]:
        """Return the file offset of each string.

        Consecutive rows are mostly consecutive objects of one collection, so only the first of each such span is
        located by walking the collection, from the end of the preceding span in it.
        """
        spans, layouts = [], {}
        for name, column in references.items():
            addresses, indices = column["address"], column["index"]
            is_break = (addresses[1:] != addresses[:-1]) | ((np.diff(indices) != 1) & (addresses[1:] != 0))
            first_rows = np.concatenate([[0], np.flatnonzero(is_break) + 1])
            sizes = get_object_size(column["length"].astype(np.int64))
            counts, span_offsets = np.diff(first_rows, append=len(column)), np.zeros(len(first_rows), np.int64)
            layouts[name] = (first_rows, counts, np.cumsum(sizes) - sizes, span_offsets)
            column_spans = zip(addresses[first_rows].tolist(), indices[first_rows].tolist(),
                               np.add.reduceat(sizes, first_rows).tolist())
            spans += [(*span, name, span_index) for span_index, span in enumerate(column_spans)
                      if span[0] != 0]  # Address 0 is an empty string.
        current_address = offset = 0
        for address, index, size, name, span_index in sorted(spans):
            if address != current_address:
                current_address, offset = address, address + COLLECTION_HEADER.size
            while (header := OBJECT_HEADER.unpack_from(self.contents, offset))[0] != index:
                offset += get_object_size(header[1])
            layouts[name][3][span_index] = offset + OBJECT_HEADER.size
            offset += size
        return {name: np.repeat(span_offsets - starts[first_rows], counts) + starts
                for name, (first_rows, counts, starts, span_offsets) in layouts.items()}

    def _read_column(self, offsets: NDArray[np.int64], lengths: NDArray[Any], is_identifier: bool) -> Any:
        width = int(lengths.max())
        if width == 0:
            return np.full(len(offsets), "", dtype=object)
        if width > 8 * MAX_WORD_COUNT:
            return decode_strings(np.array([self.contents[offset:offset + length] for offset, length
                                            in zip(offsets.tolist(), lengths.tolist())], dtype=object))
        # Element i of this view is the 8 bytes at offset i. The bytes after a string's end are masked out.
        all_words: NDArray[np.uint64] = np.ndarray(len(self.contents) - 7, "<u8", self.contents, strides=(1,))
        masks = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
        is_uniform = lengths.min() == width
        signed_lengths: Any = width if is_uniform else lengths.astype(np.int64)
        words = [all_words[np.minimum(offsets + start, len(all_words) - 1)]
                 & masks[np.clip(signed_lengths - start, 0, 8)] for start in range(0, width, 8)]
        if is_identifier and is_uniform:  # Identifiers are nearly all distinct, so one str.split is fastest.
            lines = np.full((len(offsets), width + 1), ord("\n"), np.uint8)
            lines[:, :width] = np.stack(words, axis=1).view(np.uint8)[:, :width]
            return np.fromiter(str(lines.data, "ascii").split("\n"), dtype=object, count=len(offsets))
        codes = pd.factorize(words[0])[0]
        for word in words[1:]:
            word_codes, distinct_words = pd.factorize(word)
            codes = pd.factorize(codes * len(distinct_words) + word_codes)[0]
        representatives = np.empty(codes.max() + 1, np.int64)
        representatives[codes] = np.arange(len(codes))
        return np.array([self.contents[offsets[row]:offsets[row] + lengths[row]].decode(errors="replace")
                         for row in representatives], dtype=object)[codes]


def decode_strings(encoded: NDArray[Any]) -> Any:
    """Decode an array of bytes to str. Each distinct value is decoded and stored once, since most repeat."""
    codes, distinct = pd.factorize(encoded.astype(object, copy=False))
    return np.array([value.decode(errors="replace") for value in distinct], dtype=object)[codes]
