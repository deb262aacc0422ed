#pragma once

#include <filesystem>
#include <string>

#include "core/units.hpp"

namespace pherosweep {

/// Returns the contents of the file at `path`, without a byte order mark. Throws InputError if the file
/// cannot be read, is not UTF-8, or is larger than `max_size`.
std::string read_text_file(const std::filesystem::path& path, Bytes max_size);

}  // namespace pherosweep
