#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "results/format/results_reader.hpp"

namespace pherosweep {

/// For each row of a new table, the index of the same row in a stored table, or -1 if the row is new.
using RowMapping = std::vector<std::int64_t>;

/// Maps the rows of `runs` to those of `file`. Two rows are the same if they have the same simulation, and
/// agree in the parameters and cases that the stored sweep varies. Returns nothing if a stored row has no
/// counterpart.
std::optional<RowMapping> map_run_rows(const ResultsReader& file, const RunIndex& runs);

/// Maps the rows of a table of jobs or rounds, given the column `run` of the new and of the stored table.
RowMapping map_child_rows(const RowMapping& run_rows, const std::vector<std::int64_t>& runs,
                          const std::vector<std::int64_t>& stored_runs);

}  // namespace pherosweep
