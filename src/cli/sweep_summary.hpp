#pragma once

#include "results/format/results_reader.hpp"

namespace pherosweep {

/// Prints the means of the main metrics over the repeats, for all combinations if there are few and otherwise
/// for the best ones. Warns about axes that changed no result. `results` is the results file of `runs`.
void print_summary(const RunIndex& runs, const ResultsReader& results);

}  // namespace pherosweep
