#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pherosweep {

/// If `prefix` is the start of a well-known format that is not a supported trace format, returns a message
/// that names the format and says what to provide instead.
std::optional<std::string> describe_foreign_format(std::string_view prefix);

}  // namespace pherosweep
