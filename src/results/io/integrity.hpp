#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "results/io/file.hpp"

namespace pherosweep {

// Checksums for what HDF5 leaves unprotected. HDF5 parses a corrupted global heap, which holds all
// variable-length strings, into wrong text, a crash or an infinite loop. docs/results.md specifies both
// checksums, and analysis/pherosweep/integrity.py verifies them too.

/// Appends a trailer with the CRC-32 of the whole file. HDF5 ignores the trailer when it reads, and truncates
/// it when it closes a file that was open for writing.
void append_checksum_trailer(File& file);
bool has_checksum_trailer(const File& file);
/// Returns whether the CRC-32 in the trailer is correct. Requires has_checksum_trailer().
bool matches_checksum_trailer(const File& file);

/// Returns four numbers for each collection of the global heap: its address, the index of its last object,
/// the offset at which that object ends, and the CRC-32 of the objects.
std::vector<std::int64_t> compute_heap_checksums(const File& file);
/// Returns whether every collection is well-formed and matches `checksums`. Objects may have been appended to
/// a collection since, and the checksum of one from which an object was deleted is ignored.
bool is_heap_intact(const File& file, std::span<const std::int64_t> checksums);

}  // namespace pherosweep
