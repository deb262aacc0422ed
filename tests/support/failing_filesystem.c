// An LD_PRELOAD library that injects the faults of a cluster file system into "*.part" and "*.journal" files.
// Prints "injected a fault" on standard error for each fault. Environment variables select the faults:
//   FAIL_WRITE=k   the k-th write fails with EDQUOT, as when a quota is temporarily exceeded
//   LOSE_WRITES=k  writes to "*.part" from the k-th on are accepted and lost, and close() reports EDQUOT, as on NFS
//   FAIL_SYNC=k    the k-th fsync of a "*.part" file or of a directory fails with EIO
//   FAIL_RENAME=k  the k-th rename fails with EIO
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int write_count, part_write_count, sync_count, rename_count, has_lost_writes;

static int has_suffix(int descriptor, const char* suffix) {
  char link[64];
  char path[4096];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const ssize_t length = readlink(link, path, sizeof path);
  const ssize_t suffix_length = (ssize_t)strlen(suffix);
  return length > suffix_length && memcmp(path + length - suffix_length, suffix, (size_t)suffix_length) == 0;
}

static int get_env_int(const char* name) {
  const char* value = getenv(name);
  return value ? atoi(value) : 0;
}

static int fail_with(int error) {
  fputs("injected a fault\n", stderr);
  errno = error;
  return -1;
}

// Returns 1 if the write is to be performed, -1 if it fails, and 0 if it is lost.
static int decide_write(int descriptor) {
  const int is_part = has_suffix(descriptor, ".part");
  if (!is_part && !has_suffix(descriptor, ".journal")) return 1;
  if (++write_count == get_env_int("FAIL_WRITE")) return fail_with(EDQUOT);
  if (!is_part || get_env_int("LOSE_WRITES") == 0 || ++part_write_count < get_env_int("LOSE_WRITES")) return 1;
  has_lost_writes = 1;
  return 0;
}

ssize_t write(int descriptor, const void* data, size_t size) {
  ssize_t (*real_write)(int, const void*, size_t) = dlsym(RTLD_NEXT, "write");
  const int decision = decide_write(descriptor);
  return decision > 0 ? real_write(descriptor, data, size) : decision < 0 ? -1 : (ssize_t)size;
}

ssize_t pwrite(int descriptor, const void* data, size_t size, off_t offset) {
  ssize_t (*real_pwrite)(int, const void*, size_t, off_t) = dlsym(RTLD_NEXT, "pwrite");
  const int decision = decide_write(descriptor);
  return decision > 0 ? real_pwrite(descriptor, data, size, offset) : decision < 0 ? -1 : (ssize_t)size;
}

ssize_t pwrite64(int descriptor, const void* data, size_t size, off64_t offset) {
  return pwrite(descriptor, data, size, offset);
}

int close(int descriptor) {
  int (*real_close)(int) = dlsym(RTLD_NEXT, "close");
  const int must_fail = has_lost_writes && has_suffix(descriptor, ".part");
  const int status = real_close(descriptor);
  if (!must_fail) return status;
  has_lost_writes = 0;
  return fail_with(EDQUOT);
}

int fsync(int descriptor) {
  int (*real_fsync)(int) = dlsym(RTLD_NEXT, "fsync");
  struct stat status;
  const int is_directory = fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode);
  if ((is_directory || has_suffix(descriptor, ".part")) && ++sync_count == get_env_int("FAIL_SYNC"))
    return fail_with(EIO);
  return real_fsync(descriptor);
}

int rename(const char* source, const char* target) {
  int (*real_rename)(const char*, const char*) = dlsym(RTLD_NEXT, "rename");
  return ++rename_count == get_env_int("FAIL_RENAME") ? fail_with(EIO) : real_rename(source, target);
}
