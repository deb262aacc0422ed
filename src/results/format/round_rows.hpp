#pragma once

#include <vector>

#include "model/metrics.hpp"

namespace pherosweep {

/// Returns the rows that `result` has in the table of rounds: the earlier rounds, followed by the last.
inline std::vector<Metrics> make_round_rows(const RunResult& result) {
  std::vector<Metrics> rows;
  rows.reserve(result.earlier_rounds.size() + 1);
  rows.append_range(result.earlier_rounds);
  rows.push_back(result.metrics);
  return rows;
}

}  // namespace pherosweep
