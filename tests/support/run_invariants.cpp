#include "support/run_invariants.hpp"

#include <fmt/format.h>

#include <string_view>
#include <vector>

namespace pherosweep {

RunResult simulate_with_budget(const Scenario& scenario, std::uint64_t seed, Observer* observer) {
  return simulate(scenario, RandomKey(seed), {.observer = observer, .budget = {.max_events = 2e8}});
}

std::optional<std::string> find_violation(const Scenario& scenario, const RunResult& result) {
  std::vector<Metrics> rounds = result.earlier_rounds;
  rounds.push_back(result.metrics);
  for (const Metrics& round : rounds) {
    const double ended_job_count = round.jobs + round.jobs_failed + round.jobs_dropped;
    if (ended_job_count != static_cast<double>(scenario.workload->jobs.size()))
      return fmt::format("{} of {} jobs ended", ended_job_count, scenario.workload->jobs.size());
    if (!(round.makespan >= round.makespan_bound))
      return fmt::format("makespan {} is below its bound {}", round.makespan, round.makespan_bound);
    if (round.job_latency < round.job_latency_bound)
      return fmt::format("job_latency {} is below its bound {}", round.job_latency, round.job_latency_bound);
    if (round.nnle < round.nnle_bound)
      return fmt::format("nnle {} is below its bound {}", round.nnle, round.nnle_bound);
    for (const auto& column : get_round_columns()) {
      const double value = round.*column.member;
      if (std::string_view(column.name).ends_with("_utilisation") && !(value >= 0 && value <= 1))
        return fmt::format("{} is {}", column.name, value);
    }
  }
  for (const JobMetrics& job : result.jobs) {
    if (!(job.latency >= job.latency_bound))
      return fmt::format("a job's latency {} is below its bound {}", job.latency, job.latency_bound);
  }
  return std::nullopt;
}

}  // namespace pherosweep
