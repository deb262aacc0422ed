#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace pherosweep {

/// A file descriptor of a file or directory, for the operations that iostreams lack. Failures throw
/// std::system_error with the path in the message.
class File {
 public:
  /// `flags` and `mode` are those of open(2).
  File(std::filesystem::path path, int flags, unsigned mode = 0666);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  /// Ignores errors, so a writer must call close() or sync() first.
  ~File();

  const std::filesystem::path& get_path() const { return path_; }

  /// `unsupported` occurs on cluster file systems that are mounted without locking.
  enum class LockState { unlocked, locked, unsupported };
  /// Acquires an exclusive lock unless another holder has it, and returns the state before the call. The lock
  /// is released when the process exits, even by a crash.
  LockState try_lock();
  LockState get_lock_state() const;

  std::uint64_t size() const;
  /// Returns whether the file was unlinked or replaced since it was opened.
  bool is_removed() const;
  /// Returns `count` bytes from `offset`, or fewer at the end of the file.
  std::string read(std::uint64_t offset, std::size_t count) const;
  void write(std::string_view bytes);
  void write_at(std::uint64_t offset, std::string_view bytes);
  void truncate(std::uint64_t size);
  void sync();
  void touch();
  /// Copies the mode of `original` and, where permitted, its owner, group and access control list.
  void copy_permissions(const std::filesystem::path& original);
  /// Throws if close(2) fails, which may be NFS's only report of a failed write.
  void close();

 private:
  void check_result(bool succeeded, const char* action) const;
  /// Repeats `write_some(remaining bytes, number of bytes written)` until all of `bytes` are written.
  template <class WriteFunction>
  void write_all(std::string_view bytes, WriteFunction write_some);

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace pherosweep
