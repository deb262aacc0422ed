#pragma once

#include "core/settings.hpp"

namespace pherosweep {

struct AcoOptions {
  int colony_count = 0;
  int ant_count = 0;
  int iteration_count = 0;
  int exchange_interval = 0;  ///< iterations between two exchanges of the best tour
  float alpha = 0;
  float beta = 0;
  float evaporation = 0;

  /// Returns the maximum number of tours that one search constructs.
  double get_max_tour_count() const {
    return static_cast<double>(colony_count) * ant_count * iteration_count;
  }
};

/// The budget is aco.colonies, aco.ants and aco.iterations only. It is for a search other than ACO that must
/// evaluate the same number of solutions.
Parameters get_aco_budget_parameters();
AcoOptions read_aco_budget(const Settings& settings);

Parameters get_aco_parameters();
AcoOptions read_aco_options(const Settings& settings);

}  // namespace pherosweep
