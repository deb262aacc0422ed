#include "sweep/planning/precision_test.hpp"

#include <cmath>
#include <limits>

namespace pherosweep {

double PrecisionTest::get_width_ratio(const RunningStatistics& statistics, const RareEvents& rare_events) {
  if (statistics.count < 2) return std::numeric_limits<double>::infinity();
  const double half_width = get_t_quantile(statistics.count - 1) * statistics.get_standard_error() +
                            rare_events.get_bias_bound(statistics.count, statistics.mean);
  if (half_width <= 0) return 0;
  return half_width / (rule_.precision * std::abs(statistics.mean) + rule_.half_width);
}

double PrecisionTest::get_t_quantile(std::size_t degrees_of_freedom) {
  if (degrees_of_freedom >= quantiles_.size()) quantiles_.resize(degrees_of_freedom + 1);
  if (quantiles_[degrees_of_freedom] == 0)
    quantiles_[degrees_of_freedom] = compute_t_quantile(degrees_of_freedom, (1 + rule_.confidence) / 2);
  return quantiles_[degrees_of_freedom];
}

}  // namespace pherosweep
