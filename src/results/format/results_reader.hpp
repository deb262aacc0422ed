#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "results/io/file.hpp"
#include "results/io/hdf5_object.hpp"
#include "sweep/planning/execute_run.hpp"
#include "sweep/planning/run_tracker.hpp"

namespace pherosweep {

/// The layout that docs/results.md describes.
inline constexpr std::int64_t format_version = 1;

/// Thrown when a file that is, or may have been, a results file is truncated, malformed or fails a checksum.
class DamagedFileError : public InputError {
 public:
  using InputError::InputError;
};

/// Thrown when a file is not a results file.
class ForeignFileError : public InputError {
 public:
  using InputError::InputError;
};

/// Returns whether `file` is empty, or begins with a complete or truncated HDF5 signature.
bool has_hdf5_signature(const File& file);

/// Reads a results file, and verifies its checksums on opening. Content that this build cannot read throws
/// InputError.
class ResultsReader {
 public:
  explicit ResultsReader(const std::filesystem::path& path);

  const std::filesystem::path& get_path() const { return path_; }
  const Hdf5Object& get_root() const { return root_; }
  /// Returns the stored sweep, or nothing if this release cannot parse it or expands it to a different row
  /// count.
  std::optional<Sweep> read_stored_sweep() const;
  std::size_t get_row_count() const { return row_count_; }
  const SweepSource& get_source() const { return source_; }
  /// Returns the root attribute `name`, or an empty string if the file lacks it.
  std::string read_attribute(const std::string& name) const;

  // Each of these functions returns one element for each row.
  std::vector<RunStatus> read_statuses() const;
  std::vector<SimulationId> read_simulation_ids() const;
  std::vector<double> read_metric(const std::string& name) const;

  bool has_metric(const std::string& name) const;
  /// Returns the record of `row` without its jobs and earlier rounds. A metric that the file's release lacked
  /// is NaN.
  RunRecord read_record(std::size_t row) const;
  /// Passes the records of `rows`, which must be in ascending order, to `visit` in blocks.
  void read_records(std::span<const std::uint32_t> rows,
                    const std::function<void(std::span<const RunRecord>)>& visit) const;

  /// Returns `function(root group)`, and converts an Hdf5Error to a DamagedFileError.
  template <class Function>
  auto with_root(Function function) const {
    try {
      return function(root_);
    } catch (const Hdf5Error& error) {
      throw make_damage_error(path_, error.what());
    }
  }

 private:
  static DamagedFileError make_damage_error(const std::filesystem::path& path, const std::string& reason);
  static Hdf5Object open_verified(const std::filesystem::path& path);
  std::vector<RunRecord> read_records_without_jobs(std::size_t first_row, std::size_t count) const;

  std::filesystem::path path_;
  Hdf5Object root_;
  std::size_t row_count_ = 0;
  SweepSource source_;
};

}  // namespace pherosweep
