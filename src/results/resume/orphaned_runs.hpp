#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/format/results_reader.hpp"

namespace pherosweep {

/// The finished runs in a results file that match no simulation of the current sweep.
struct OrphanedRuns {
  /// Runs whose settings the sweep still has, but whose source code or input files have changed.
  std::size_t stale_count = 0;
  std::string stale_reason;
  /// Runs whose settings, seed or repeat the sweep no longer has.
  std::size_t dropped_count = 0;
  std::string drop_reason;
};

/// `rows` has one row index of `file` for each orphaned run, in ascending order.
OrphanedRuns classify_orphaned_runs(const ResultsReader& file, const std::vector<std::uint32_t>& rows,
                                    const Sweep& sweep);

}  // namespace pherosweep
