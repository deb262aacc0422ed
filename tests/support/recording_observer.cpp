#include "support/recording_observer.hpp"

#include <algorithm>
#include <cmath>

namespace pherosweep {
namespace {

/// An event budget that makes a non-terminating run fail.
constexpr double max_event_count = 1e7;

}  // namespace

RecordingObserver::RecordingObserver(const Scenario& scenario, std::uint64_t seed, int thread_count)
    : result(simulate(scenario, RandomKey(seed), {thread_count, this, {.max_events = max_event_count}})) {}

void RecordingObserver::on_block_read(const Attempt& map, const BlockRead& read) {
  reads.push_back({map, read.block, read.bytes, read.source, {read.replicas.begin(), read.replicas.end()}});
}

void RecordingObserver::on_transfer_ended(const Transfer& transfer, Seconds start, Seconds end) {
  flows.push_back({start.value, transfer.bytes.to_double(), transfer.max_rate.value, transfer.path});
  flow_end_times.push_back(end.value);
  transfer_types.push_back(transfer.type);
}

std::vector<RecordingObserver::AttemptRecord> RecordingObserver::filter_attempts(
    AttemptOutcome outcome) const {
  std::vector<AttemptRecord> matches;
  std::ranges::copy_if(attempts, std::back_inserter(matches),
                       [&](const AttemptRecord& attempt) { return attempt.outcome == outcome; });
  return matches;
}

std::vector<double> RecordingObserver::get_finish_times() const {
  std::vector<double> times;
  times.reserve(result.jobs.size());
  for (const JobMetrics& job : result.jobs) times.push_back(job.finish);
  return times;
}

std::vector<double> RecordingObserver::compute_flow_errors() const {
  std::vector<double> capacities;
  for (const Rate capacity : get_cluster().capacities) capacities.push_back(capacity.value);
  std::vector<double> errors = compute_reference_end_times(flows, capacities, capacity_changes);
  for (std::size_t flow_index = 0; flow_index < errors.size(); ++flow_index) {
    errors[flow_index] = std::abs(errors[flow_index] - flow_end_times[flow_index]);
  }
  return errors;
}

}  // namespace pherosweep
