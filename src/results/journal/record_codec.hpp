#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sweep/planning/execute_run.hpp"

namespace pherosweep {

/// Appends `record` to `bytes` with a checksum, in the encoding of the journal and of workers' messages.
void encode_record(const RunRecord& record, std::string& bytes);
/// Returns the size that the header at the start of `bytes` states for its record, or record_header_size if
/// the header is incomplete.
std::uint64_t get_encoded_size(std::string_view bytes);
/// Returns whether the sizes in the header at the start of `bytes` fit the metrics of this build or of
/// release 0.4.0. With `tolerates_damage`, one of the sizes may be wrong.
bool has_plausible_header(std::string_view bytes, bool tolerates_damage = false);
inline constexpr std::size_t record_header_size = 32;

/// The order of the metrics in a record, which the record itself does not state.
enum class RecordLayout { current, release_0_4 };
/// Removes the first record from `bytes` and returns it. Returns nothing and leaves `bytes` unchanged if the
/// record is truncated or damaged. Metrics that `layout` lacks are NaN.
std::optional<RunRecord> decode_record(std::string_view& bytes, RecordLayout layout = RecordLayout::current);

}  // namespace pherosweep
