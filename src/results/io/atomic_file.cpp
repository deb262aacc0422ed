#include "results/io/atomic_file.hpp"

#include <fcntl.h>

#include <system_error>
#include <utility>

#include "results/io/path_utils.hpp"

namespace pherosweep {

AtomicFile::AtomicFile(std::filesystem::path target)
    : target_(std::move(target)),
      // An existing target may be private, so its replacement has mode 0600 until commit().
      file_(find_unused_sibling(target_, "part"), O_RDWR | O_CREAT | O_EXCL,
            std::filesystem::exists(target_) ? 0600 : 0666) {}

AtomicFile::~AtomicFile() {
  std::error_code ignored_error;
  if (!is_renamed_) std::filesystem::remove(get_path(), ignored_error);
}

void AtomicFile::commit() {
  if (std::filesystem::exists(target_)) file_.copy_permissions(target_);
  file_.sync();
  file_.close();
  std::filesystem::rename(get_path(), target_);
  is_renamed_ = true;
  sync_parent_directory(target_);
}

}  // namespace pherosweep
