#pragma once

#include <filesystem>
#include <string_view>

namespace pherosweep {

/// Returns PATH.EXTENSION for `number` 0, and otherwise PATH.NUMBER.EXTENSION.
std::filesystem::path make_sibling_path(const std::filesystem::path& path, int number,
                                        std::string_view extension);
/// Returns the make_sibling_path() with the lowest number that does not exist.
std::filesystem::path find_unused_sibling(const std::filesystem::path& path, std::string_view extension);

/// Makes the directory entry of `path` durable.
void sync_parent_directory(const std::filesystem::path& path);

/// Returns the absolute `path` with symbolic links resolved, so that a rename to it replaces the file and not
/// the link.
std::filesystem::path resolve_path(const std::filesystem::path& path);

}  // namespace pherosweep
