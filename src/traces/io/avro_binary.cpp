#include "traces/io/avro_binary.hpp"

#include <fmt/format.h>

#ifdef PHEROSWEEP_AVRO
#include <avro.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "core/string_utils.hpp"
#endif

namespace pherosweep {

#ifdef PHEROSWEEP_AVRO
namespace {

/// The allocation limit per event. The Avro library trusts any length field, even in a corrupt file.
constexpr std::size_t max_event_bytes = std::size_t{1} << 26;
thread_local std::size_t remaining_allocation_bytes = SIZE_MAX;

void* allocate(void* /*context*/, void* old_pointer, std::size_t old_size, std::size_t size) {
  if (size == 0) {
    std::free(old_pointer);
    return nullptr;
  }
  const std::size_t additional_bytes = size - std::min(size, old_size);
  if (additional_bytes > remaining_allocation_bytes) return nullptr;
  remaining_allocation_bytes -= additional_bytes;
  return std::realloc(old_pointer, size);
}

/// Returns whether `schema` bounds the decoding work by the input size. Every array item takes at least one
/// byte, unless it is null or an empty record, and nesting is finite unless the schema is recursive. Hadoop's
/// schemas have none of these.
bool is_bounded(avro_schema_t schema, int depth, int& node_budget) {
  constexpr int max_depth = 32;
  if (depth > max_depth || --node_budget < 0) return false;
  if (is_avro_link(schema)) return is_bounded(avro_schema_link_target(schema), depth + 1, node_budget);
  if (is_avro_map(schema)) return is_bounded(avro_schema_map_values(schema), depth + 1, node_budget);
  if (is_avro_array(schema)) {
    avro_schema_t item = avro_schema_array_items(schema);
    return !is_avro_null(item) && is_bounded(item, depth + 1, node_budget);
  }
  const bool is_record = is_avro_record(schema);
  const int child_count = static_cast<int>(is_record               ? avro_schema_record_size(schema)
                                           : is_avro_union(schema) ? avro_schema_union_size(schema)
                                                                   : 0);
  for (int index = 0; index < child_count; ++index) {
    avro_schema_t child = is_record ? avro_schema_record_field_get_by_index(schema, index)
                                    : avro_schema_union_branch(schema, index);
    if ((is_record && is_avro_null(child)) || !is_bounded(child, depth + 1, node_budget)) return false;
  }
  return !is_avro_fixed(schema) && (!is_record || child_count > 0);
}

/// The Avro library prints an enum's symbol without a range check, and the type of every event is an enum.
bool has_valid_symbols(const avro_value_t& value) {
  const avro_type_t type = avro_value_get_type(&value);
  if (int symbol = 0; type == AVRO_ENUM) {
    return avro_value_get_enum(&value, &symbol) == 0 && symbol >= 0 &&
           symbol < avro_schema_enum_number_of_symbols(avro_value_get_schema(&value));
  }
  avro_value_t child;
  if (type == AVRO_UNION)
    return avro_value_get_current_branch(&value, &child) == 0 && has_valid_symbols(child);
  std::size_t child_count = 0;
  if (type == AVRO_RECORD || type == AVRO_ARRAY || type == AVRO_MAP)
    avro_value_get_size(&value, &child_count);
  for (std::size_t index = 0; index < child_count; ++index) {
    if (avro_value_get_by_index(&value, index, &child, nullptr) != 0 || !has_valid_symbols(child))
      return false;
  }
  return true;
}

}  // namespace

void read_binary_events(const std::string& schema, TextStream& stream,
                        const std::function<void(std::string_view)>& visit) {
  static const bool is_allocator_installed = (avro_set_allocator(allocate, nullptr), true);
  static_cast<void>(is_allocator_installed);
  remaining_allocation_bytes = SIZE_MAX;
  avro_schema_t parsed_schema = nullptr;
  if (avro_schema_from_json_length(schema.data(), schema.size(), &parsed_schema) != 0)
    throw stream.make_error(
        fmt::format("is not an Avro schema: {}", replace_control_characters(avro_strerror())));
  const std::shared_ptr<avro_obj_t> schema_owner(parsed_schema, avro_schema_decref);
  if (int node_budget = 100'000; !is_avro_record(parsed_schema) || !is_bounded(parsed_schema, 0, node_budget))
    throw stream.make_error("is not the schema of a job history");
  const std::shared_ptr<avro_value_iface_t> value_interface(avro_generic_class_from_schema(parsed_schema),
                                                            [](avro_value_iface_t* pointer) {
                                                              if (pointer != nullptr)
                                                                avro_value_iface_decref(pointer);
                                                            });
  avro_value_t event;
  if (!value_interface || avro_generic_value_new(value_interface.get(), &event) != 0)
    throw stream.make_error("is not the schema of a job history");
  const std::shared_ptr<avro_value_t> event_owner(&event, avro_value_decref);

  const std::string_view bytes = stream.read_remaining();
  const std::shared_ptr<avro_reader_t_> reader(avro_reader_memory(bytes.begin(), std::ssize(bytes)),
                                               avro_reader_free);
  for (std::size_t event_number = 1, offset = 0; offset < bytes.size(); ++event_number) {
    avro_reader_memory_set_source(reader.get(), bytes.data() + offset,
                                  static_cast<std::int64_t>(bytes.size() - offset));
    remaining_allocation_bytes = max_event_bytes;
    char* text = nullptr;
    std::size_t size = 0;
    if (avro_value_read(reader.get(), &event) != 0 || !has_valid_symbols(event) ||
        avro_value_sizeof(&event, &size) != 0 || avro_value_to_json(&event, 1, &text) != 0)
      throw stream.make_error(fmt::format("binary event {} is truncated or corrupt", event_number));
    // The Avro reader does not expose its offset. Hadoop writes each array as one block, as the library does,
    // so the re-encoded size equals the bytes consumed.
    offset += std::max<std::size_t>(size, 1);
    visit(std::shared_ptr<char>(text, std::free).get());
  }
}
#else
void read_binary_events(const std::string& /*schema*/, TextStream& stream,
                        const std::function<void(std::string_view)>& /*visit*/) {
  throw stream.make_error_at(1,
                             "is Avro-Binary, and this build lacks Avro's C library. Build with it (Debian: "
                             "libavro-dev), convert the history with Rumen's TraceBuilder, or have Hadoop "
                             "write JSON: mapreduce.jobhistory.jhist.format=json");
}
#endif

}  // namespace pherosweep
