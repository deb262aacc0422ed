#include "results/io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/errors.hpp"

namespace pherosweep {
namespace {

/// Returns a write lock on a whole file, for fcntl(): GPFS shares fcntl locks among nodes, but not flock
/// locks. Callers use open file description (OFD) locks, which survive when the process opens and closes the
/// same path elsewhere.
struct flock make_whole_file_lock() {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  return lock;
}

}  // namespace

File::File(std::filesystem::path path, int flags, unsigned mode)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, mode)) {
  check_result(descriptor_ >= 0, "open");
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::close() {
  check_result(::close(std::exchange(descriptor_, -1)) == 0, "write");
}

void File::check_result(bool succeeded, const char* action) const {
  const int error_number = errno;
  if (!succeeded) {
    throw std::system_error(error_number, std::generic_category(),
                            fmt::format("cannot {} {}", action, quote(path_.string())));
  }
}

File::LockState File::try_lock() {
  struct flock lock = make_whole_file_lock();
  if (fcntl(descriptor_, F_OFD_SETLK, &lock) == 0) return LockState::unlocked;
  return errno == EAGAIN || errno == EACCES ? LockState::locked : LockState::unsupported;
}

File::LockState File::get_lock_state() const {
  struct flock lock = make_whole_file_lock();
  if (fcntl(descriptor_, F_OFD_GETLK, &lock) != 0) return LockState::unsupported;
  return lock.l_type == F_UNLCK ? LockState::unlocked : LockState::locked;
}

std::uint64_t File::size() const {
  struct stat status{};
  check_result(fstat(descriptor_, &status) == 0, "stat");
  return static_cast<std::uint64_t>(status.st_size);
}

bool File::is_removed() const {
  struct stat open_status{};
  struct stat path_status{};
  return fstat(descriptor_, &open_status) != 0 || stat(path_.c_str(), &path_status) != 0 ||
         open_status.st_ino != path_status.st_ino;
}

std::string File::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  std::size_t total_read = 0;
  while (total_read < count) {
    const ssize_t read_count = pread(descriptor_, bytes.data() + total_read, count - total_read,
                                     static_cast<off_t>(offset + total_read));
    check_result(read_count >= 0, "read");
    if (read_count == 0) break;
    total_read += static_cast<std::size_t>(read_count);
  }
  bytes.resize(total_read);
  return bytes;
}

template <class WriteFunction>
void File::write_all(std::string_view bytes, WriteFunction write_some) {
  for (std::size_t total_written = 0; total_written < bytes.size();) {
    const ssize_t count = write_some(bytes.substr(total_written), total_written);
    check_result(count > 0, "write");
    total_written += static_cast<std::size_t>(count);
  }
}

void File::write(std::string_view bytes) {
  write_all(bytes, [&](std::string_view remaining, std::size_t /*total_written*/) {
    return ::write(descriptor_, remaining.data(), remaining.size());
  });
}

void File::write_at(std::uint64_t offset, std::string_view bytes) {
  write_all(bytes, [&](std::string_view remaining, std::size_t total_written) {
    return pwrite(descriptor_, remaining.data(), remaining.size(),
                  static_cast<off_t>(offset + total_written));
  });
}

void File::truncate(std::uint64_t size) {
  check_result(ftruncate(descriptor_, static_cast<off_t>(size)) == 0, "truncate");
}

void File::sync() {
  check_result(fsync(descriptor_) == 0 || errno == EINVAL, "sync");
}

void File::touch() {
  check_result(futimens(descriptor_, nullptr) == 0, "touch");
}

void File::copy_permissions(const std::filesystem::path& original) {
  struct stat status{};
  check_result(stat(original.c_str(), &status) == 0, "read the permissions for");
  // Only root may change the owner, and some file systems have no permissions.
  const auto check_if_permitted = [&](int result) {
    check_result(result == 0 || errno == EPERM || errno == ENOTSUP || errno == EINVAL,
                 "set the permissions of");
  };
  check_if_permitted(fchown(descriptor_, static_cast<uid_t>(-1), status.st_gid));
  check_if_permitted(fchown(descriptor_, status.st_uid, static_cast<gid_t>(-1)));
  check_if_permitted(fchmod(descriptor_, status.st_mode & ALLPERMS));
  constexpr const char* acl_name = "system.posix_acl_access";
  std::string acl(XATTR_SIZE_MAX, '\0');
  if (const ssize_t size = getxattr(original.c_str(), acl_name, acl.data(), acl.size()); size > 0)
    check_if_permitted(fsetxattr(descriptor_, acl_name, acl.data(), static_cast<std::size_t>(size), 0));
}

}  // namespace pherosweep
