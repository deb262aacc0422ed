#include "sweep/planning/running_statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace pherosweep {

void RunningStatistics::add(double value) {
  if (std::isnan(value)) return;
  const double delta = value - mean;
  mean += delta / ++count;
  squared_deviation_sum += delta * (value - mean);
}

double RunningStatistics::get_standard_error() const {
  return std::sqrt(squared_deviation_sum / (count - 1) / count);
}

/// The result is rounded to float, because its low bits depend on the C library.
double compute_t_quantile(std::size_t degrees_of_freedom, double probability) {
  return static_cast<float>(
      boost::math::quantile(boost::math::students_t(static_cast<double>(degrees_of_freedom)), probability));
}

}  // namespace pherosweep
