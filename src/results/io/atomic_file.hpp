#pragma once

#include <filesystem>

#include "results/io/file.hpp"

namespace pherosweep {

/// A temporary file that is written in the target's directory and then renamed over the target, so that
/// readers never see a partial target. Its name is TARGET.part, or TARGET.N.part if that exists. The
/// destructor removes the file unless it was committed.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const std::filesystem::path& get_path() const { return file_.get_path(); }
  File& get_file() { return file_; }
  /// Gives the file the permissions of the target, if that exists, and replaces the target durably.
  void commit();

 private:
  std::filesystem::path target_;
  File file_;
  bool is_renamed_ = false;
};

}  // namespace pherosweep
