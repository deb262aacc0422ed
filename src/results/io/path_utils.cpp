#include "results/io/path_utils.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "results/io/file.hpp"

namespace pherosweep {

std::filesystem::path make_sibling_path(const std::filesystem::path& path, int number,
                                        std::string_view extension) {
  return fmt::format("{}{}.{}", path.string(), number == 0 ? "" : fmt::format(".{}", number), extension);
}

std::filesystem::path find_unused_sibling(const std::filesystem::path& path, std::string_view extension) {
  for (int number = 0;; ++number) {
    std::filesystem::path sibling = make_sibling_path(path, number, extension);
    if (!std::filesystem::exists(std::filesystem::symlink_status(sibling))) return sibling;
  }
}

void sync_parent_directory(const std::filesystem::path& path) {
  File(std::filesystem::absolute(path).parent_path(), O_RDONLY).sync();
}

std::filesystem::path resolve_path(const std::filesystem::path& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
}

}  // namespace pherosweep
