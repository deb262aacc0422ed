#pragma once

#include <limits>
#include <stop_token>

#include "model/observer.hpp"

namespace pherosweep {

/// The limits on the work of one run. Work is counted and never timed, so a run exceeds its budget either on
/// every machine or on none.
struct Budget {
  double max_events = std::numeric_limits<double>::infinity();
  double max_tours = std::numeric_limits<double>::infinity();
};

/// How a run is executed. No option changes the result of a run that completes.
struct ExecutionOptions {
  int thread_count = 1;  ///< OpenMP threads for the ant colonies
  Observer* observer = nullptr;
  Budget budget{};
  std::stop_token stop_token{};
};

}  // namespace pherosweep
