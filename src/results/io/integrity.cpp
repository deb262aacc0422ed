#include "results/io/integrity.hpp"

#include <zlib.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <map>
#include <optional>
#include <ranges>

namespace pherosweep {
namespace {

constexpr std::string_view trailer_signature = "pherosweep crc32";
constexpr std::size_t trailer_size = trailer_signature.size() + sizeof(std::uint32_t);
constexpr std::size_t read_block_size = std::size_t{1} << 20;

// See "Global Heap" in the HDF5 file format specification. Both kinds of header end in an 8-byte size.
constexpr std::string_view collection_signature{"GCOL\1\0\0\0", 8};
constexpr std::size_t heap_header_size = 16;
constexpr std::size_t heap_alignment = 8;

template <class Integer>
Integer load_little_endian(std::string_view bytes, std::size_t offset) {
  Integer value = 0;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return boost::endian::little_to_native(value);
}

std::uint32_t update_crc(std::uint32_t crc, std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::uint32_t compute_file_crc(const File& file, std::uint64_t size) {
  std::uint32_t crc = 0;
  for (std::uint64_t offset = 0; offset < size; offset += read_block_size)
    crc = update_crc(crc, file.read(offset, std::min(read_block_size, size - offset)));
  return crc;
}

std::vector<std::uint64_t> find_heap_collections(const File& file) {
  std::vector<std::uint64_t> addresses;
  for (std::uint64_t offset = 0, size = file.size(); offset < size; offset += read_block_size) {
    const std::string block = file.read(offset, read_block_size + collection_signature.size() - 1);
    for (std::size_t match_offset = 0;
         (match_offset = block.find(collection_signature, match_offset)) != std::string::npos; ++match_offset)
      addresses.push_back(offset + match_offset);
  }
  return addresses;
}

struct HeapCollection {
  std::string bytes;
  /// The index and the end offset of each object.
  std::vector<std::pair<std::int64_t, std::int64_t>> objects{};

  std::int64_t compute_crc(std::int64_t end) const {
    return update_crc(
        0, std::string_view(bytes).substr(0, static_cast<std::size_t>(end)).substr(heap_header_size));
  }
};

/// Returns nothing if the collection at `address` is malformed.
std::optional<HeapCollection> read_heap_collection(const File& file, std::uint64_t address) {
  const std::string header = file.read(address, heap_header_size);
  if (header.size() < heap_header_size) return std::nullopt;
  const auto size = load_little_endian<std::uint64_t>(header, collection_signature.size());
  if (size < heap_header_size || size > file.size() - address) return std::nullopt;
  HeapCollection collection{file.read(address, size)};
  for (std::size_t offset = heap_header_size; offset + heap_header_size <= collection.bytes.size();) {
    const std::int64_t index = load_little_endian<std::uint16_t>(collection.bytes, offset);
    const auto length = load_little_endian<std::uint64_t>(collection.bytes, offset + 8);
    // Object 0 is the free space, and its length includes its header.
    if (index == 0) return length == size - offset ? std::optional(std::move(collection)) : std::nullopt;
    const bool is_in_order = collection.objects.empty() || index > collection.objects.back().first;
    if (!is_in_order || length > size - offset - heap_header_size) return std::nullopt;
    offset += heap_header_size + (length + heap_alignment - 1) / heap_alignment * heap_alignment;
    collection.objects.emplace_back(index, offset);
  }
  return collection;
}

}  // namespace

void append_checksum_trailer(File& file) {
  const std::uint64_t size = file.size();
  const std::uint32_t crc = boost::endian::native_to_little(compute_file_crc(file, size));
  file.write_at(size, std::string(trailer_signature).append(reinterpret_cast<const char*>(&crc), sizeof crc));
}

bool has_checksum_trailer(const File& file) {
  const std::uint64_t size = file.size();
  return size >= trailer_size &&
         file.read(size - trailer_size, trailer_signature.size()) == trailer_signature;
}

bool matches_checksum_trailer(const File& file) {
  const std::uint64_t size = file.size() - trailer_size;
  const std::string trailer = file.read(size, trailer_size);
  return trailer.size() == trailer_size &&
         load_little_endian<std::uint32_t>(trailer, trailer_signature.size()) == compute_file_crc(file, size);
}

std::vector<std::int64_t> compute_heap_checksums(const File& file) {
  std::vector<std::int64_t> checksums;
  for (const std::uint64_t address : find_heap_collections(file)) {
    const std::optional<HeapCollection> collection = read_heap_collection(file, address);
    if (!collection || collection->objects.empty()) continue;
    const auto [last_index, end] = collection->objects.back();
    checksums.insert(checksums.end(),
                     {static_cast<std::int64_t>(address), last_index, end, collection->compute_crc(end)});
  }
  return checksums;
}

bool is_heap_intact(const File& file, std::span<const std::int64_t> checksums) {
  constexpr std::size_t entry_size = 4;
  std::map<std::uint64_t, std::span<const std::int64_t>> checksums_by_address;
  for (; checksums.size() >= entry_size; checksums = checksums.subspan(entry_size))
    checksums_by_address.emplace(checksums.front(), checksums.first(entry_size));
  return std::ranges::all_of(find_heap_collections(file), [&](std::uint64_t address) {
    const std::optional<HeapCollection> collection = read_heap_collection(file, address);
    const auto it = checksums_by_address.find(address);
    if (!collection || it == checksums_by_address.end()) return collection.has_value();
    const std::pair last_object(it->second[1], it->second[2]);
    // HDF5 compacts a collection when it deletes an object, which moves or removes the last one.
    const bool has_deletions = !std::ranges::binary_search(collection->objects, last_object);
    return has_deletions || collection->compute_crc(last_object.second) == it->second[3];
  });
}

}  // namespace pherosweep
