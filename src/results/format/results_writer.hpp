#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "results/format/axis_columns.hpp"
#include "results/format/user_data.hpp"
#include "results/journal/journal.hpp"
#include "sweep/planning/run_tracker.hpp"

namespace pherosweep {

/// The state of a sweep's runs at one point in time.
struct Snapshot {
  std::vector<RunStatus> statuses;        ///< indexed by row
  std::vector<RecordLocation> locations;  ///< indexed by run
};

/// Writes the results file of a sweep, streaming the records from its journal.
class ResultsWriter {
 public:
  ResultsWriter(const RunIndex& runs, const Journal& journal, std::string slurm_job_ids);

  /// Replaces `path` atomically, or leaves it unchanged if `stop_token` is triggered. Throws
  /// std::system_error if writing fails.
  void write(const std::filesystem::path& path, const Snapshot& snapshot,
             const std::optional<UserData>& user_data, const std::stop_token& stop_token) const;

 private:
  void write_tables(const Hdf5Object& file, const Snapshot& snapshot,
                    const std::stop_token& stop_token) const;
  void write_provenance(const Hdf5Object& file) const;

  const RunIndex& runs_;
  const Journal& journal_;
  std::string slurm_job_ids_;
  AxisColumns axis_columns_;
};

}  // namespace pherosweep
