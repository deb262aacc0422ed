#include "sweep/planning/completion.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pherosweep {

double compute_completion(const WorkCounts& counts, const RunIndex& runs, std::size_t combination) {
  const double job_fraction = counts.incomplete_jobs > 0
                                  ? counts.completed_jobs / (counts.completed_jobs + counts.incomplete_jobs)
                                  : 1;
  if (counts.shed_bytes <= 0) return job_fraction;
  const Scenario scenario =
      build_scenario(runs.get_sweep().get_settings(combination), runs.get_input_cache());
  double input_bytes = 0;
  for (const JobSpec& job : scenario.workload->jobs) input_bytes += job.input_bytes.to_double();
  return job_fraction * (1 - counts.shed_bytes / std::max(input_bytes, counts.shed_bytes));
}

double round_completion(double completion) {
  constexpr double scale = 1e12;
  return std::round(completion * scale) / scale;
}

bool depends_on_completion(const MetricColumn<Metrics>& metric) {
  constexpr std::array work_metrics{&Metrics::jobs, &Metrics::jobs_failed, &Metrics::jobs_dropped,
                                    &Metrics::shed_bytes, &Metrics::deadline_misses};
  return !std::ranges::contains(work_metrics, metric.member);
}

}  // namespace pherosweep
