#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "sweep/planning/run_status.hpp"

namespace pherosweep {

/// The row counts of an output by status, including runs that are only in its journal so far.
struct StatusSummary {
  struct Failure {
    std::size_t row;
    std::string reason;
  };

  bool is_running = false;
  std::size_t row_count = 0;
  std::array<std::size_t, run_status_names.size()> counts_by_status{};
  std::size_t journal_only_count = 0;
  bool is_adaptive = false;  ///< the sweep has a stopping rule or a race, which may drop pending rows
  std::vector<Failure> first_failures;
  std::vector<std::string> warnings;

  std::size_t get_count(RunStatus status) const { return counts_by_status[static_cast<std::size_t>(status)]; }
};

/// Only reads, so it may be called while the sweep runs. Throws InputError if `output` does not exist.
StatusSummary read_status_summary(const std::filesystem::path& output);

}  // namespace pherosweep
