#include "model/tasks/reduce_runner.hpp"

#include <algorithm>
#include <utility>

namespace pherosweep {
namespace {

/// The shuffle buffer is 70% of the heap, which is 80% of the container.
constexpr double shuffle_buffer_fraction = 0.7 * 0.8;
/// A spill starts when this fraction of the shuffle buffer is full.
constexpr double shuffle_merge_fraction = 0.66;
constexpr Seconds poll_period{1};

}  // namespace

double get_spill_threshold(Resources container) {
  return shuffle_merge_fraction * (shuffle_buffer_fraction * container.memory.to_double());
}

void ReduceRunner::start_reducer(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  const JobState& job = jobs_.get_job(attempt.job);
  const JobProfile::Reducer* recorded_reducer = job.actual_spec->find_recorded_reducer(attempt.task);
  attempt.reduce.fetcher = ShuffleFetcher(
      attempt.task, job.reducer_count,
      recorded_reducer == nullptr ? std::nullopt : std::optional(recorded_reducer->shuffle_fraction));
  attempt.random = RandomStream(job.key / "fetches" / attempt.task.value);
  runtime_.set_phase(attempt, Phase::shuffle);
  poll_map_outputs(id);
}

void ReduceRunner::publish_map_output(const AttemptState& attempt) {
  JobState& job = jobs_.get_job(attempt.job);
  if (job.reducer_count == 0) return;
  job.map_outputs.add(
      attempt.task, attempt.vm,
      job.input.get_proportional_bytes(attempt.task, job.actual_spec->get_map_output_bytes()));
  notify_waiting_fetchers(job);
}

void ReduceRunner::notify_waiting_fetchers(JobState& job) {
  for (const AttemptId id : job.waiting_fetchers) {
    const AttemptState& reducer = jobs_.get_attempt(id);
    events_.schedule(get_next_tick(view_.now, reducer.launch_time, poll_period),
                     {Event::Kind::poll, {}, id, reducer.serial});
  }
  job.waiting_fetchers.clear();
}

void ReduceRunner::poll_map_outputs(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  JobState& job = jobs_.get_job(attempt.job);
  if (attempt.phase != Phase::shuffle) return;
  attempt.reduce.fetcher.update_map_outputs(job.map_outputs);
  job.waiting_fetchers.push_back(id);
  advance_shuffle(id);
}

void ReduceRunner::on_fetch_complete(const TransferManager::Completion& fetch) {
  AttemptState& attempt = jobs_.get_attempt(fetch.attempt);
  const SourceId source{fetch.tag};
  --attempt.active_transfer_count;
  attempt.reduce.fetcher.end_fetch(source);
  attempt.reduce.fetched_bytes += fetch.bytes;
  attempt.reduce.in_memory_bytes += fetch.bytes;
  if (view_.cluster.get_locality(jobs_.get_job(attempt.job).map_outputs.get_vm(source), attempt.vm) ==
      Locality::off_rack) {
    attempt.reduce.off_rack_bytes += fetch.bytes;
  }
  advance_shuffle(fetch.attempt);
}

void ReduceRunner::on_fetch_failed(const TransferManager::Cancellation& fetch) {
  AttemptState& attempt = jobs_.get_attempt(fetch.attempt);
  --attempt.active_transfer_count;
  attempt.reduce.reserved_bytes -= fetch.bytes;
  metrics_.wasted_bytes += fetch.transferred_bytes.to_double();
  report_fetch_failure(attempt, SourceId{fetch.tag});
  advance_shuffle(fetch.attempt);
}

void ReduceRunner::on_spill_complete(const TransferManager::Completion& spill) {
  AttemptState::Reduce& state = jobs_.get_attempt(spill.attempt).reduce;
  state.is_spilling = false;
  state.reserved_bytes -= spill.bytes;
  advance_shuffle(spill.attempt);
}

void ReduceRunner::begin_reduce(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  runtime_.set_phase(attempt, Phase::reduce);
  start_reduce_transfer(
      id, attempt.reduce.fetched_bytes > attempt.reduce.in_memory_bytes ? from_disk : from_memory);
}

void ReduceRunner::on_reduce_complete(const TransferManager::Completion& transfer) {
  AttemptState& attempt = jobs_.get_attempt(transfer.attempt);
  attempt.processed_bytes += transfer.bytes;
  if (attempt.get_bytes_until_failure(attempt.reduce.fetched_bytes).value == 0)
    return runtime_.post_transition(AttemptTransition::Kind::failed, transfer.attempt);
  if (transfer.tag == from_disk) return start_reduce_transfer(transfer.attempt, from_memory);
  const JobState& job = jobs_.get_job(attempt.job);
  Bytes output = job.actual_spec->output_bytes;
  if (job.shed_bytes.value > 0)
    output -= round_to_bytes(output.to_double() * (job.shed_bytes / job.actual_spec->input_bytes));
  runtime_.finish_computing(transfer.attempt, Phase::write);
  writer_.write_output(transfer.attempt, attempt.reduce.fetcher.get_partition_bytes(output));
}

void ReduceRunner::advance_shuffle(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  AttemptState::Reduce& state = attempt.reduce;
  const JobState& job = jobs_.get_job(attempt.job);
  const double buffer_bytes = shuffle_buffer_fraction * attempt.container.memory.to_double();
  if (!state.is_spilling && state.in_memory_bytes.to_double() >= get_spill_threshold(attempt.container)) {
    state.is_spilling = true;
    const Bytes bytes = std::exchange(state.in_memory_bytes, {});
    runtime_.start_transfer({id, TransferType::spill, bytes,
                             runtime_.prepare_write_path(job, attempt.vm, bytes, TransferType::spill),
                             get_reducer_speed(attempt, job.actual_spec->merge_speed)});
  }
  while (attempt.active_transfer_count < view_.config.parallel_copies && state.fetcher.can_fetch() &&
         state.reserved_bytes.to_double() < buffer_bytes) {
    const auto [source, bytes] = state.fetcher.begin_fetch(job.map_outputs, attempt.random);
    if (liveness_.is_stopped(job.map_outputs.get_vm(source))) {
      report_fetch_failure(attempt, source);
      continue;
    }
    ++attempt.active_transfer_count;
    state.reserved_bytes += bytes;
    Path path = view_.cluster.get_read_path(job.map_outputs.get_vm(source), attempt.vm);
    if (job.is_buffered) path.erase(path.begin());
    runtime_.start_transfer({id, TransferType::fetch, bytes, path, infinite_rate, source.value});
  }
  if (state.is_spilling || state.fetcher.get_fetched_count() < job.get_required_map_count()) return;
  if (!job.uses_phase_scheduling) return begin_reduce(id);
  runtime_.set_phase(attempt, Phase::pause);
  runtime_.post_transition(AttemptTransition::Kind::shuffle_finished, id);
}

void ReduceRunner::report_fetch_failure(const AttemptState& reducer, SourceId source) {
  events_.schedule(view_.now + view_.config.faults.fetch_timeout,
                   {.kind = Event::Kind::fetch_timeout,
                    .job = reducer.job,
                    .vm = jobs_.get_job(reducer.job).map_outputs.get_vm(source)});
}

void ReduceRunner::start_reduce_transfer(AttemptId id, ReduceSource source) {
  const AttemptState& attempt = jobs_.get_attempt(id);
  const AttemptState::Reduce& state = attempt.reduce;
  const Bytes bytes =
      std::min(source == from_memory ? state.in_memory_bytes : state.fetched_bytes - state.in_memory_bytes,
               attempt.get_bytes_until_failure(state.fetched_bytes));
  const JobState& job = jobs_.get_job(attempt.job);
  const Path path =
      source == from_disk && !job.is_buffered ? Path{view_.cluster.vms[attempt.vm].disk} : Path{};
  Rate speed = job.actual_spec->reduce.speed;
  // Only the in-memory part pays for sorting here. The spilled part was sorted when it was spilled.
  if (source == from_memory && job.actual_spec->merge_speed != infinite_rate)
    speed = {1 / (1 / speed.value + 1 / job.actual_spec->merge_speed.value)};
  transfers_.start_computing(
      {id, TransferType::reduce, bytes, path, get_reducer_speed(attempt, speed), source}, attempt);
}

Rate ReduceRunner::get_reducer_speed(const AttemptState& attempt, Rate nominal_speed) const {
  const JobProfile::Reducer* recorded_reducer =
      jobs_.get_job(attempt.job).actual_spec->find_recorded_reducer(attempt.task);
  return runtime_.get_task_speed(
      attempt,
      recorded_reducer == nullptr ? nominal_speed : nominal_speed * (1 / recorded_reducer->cost_factor),
      attempt.task.value);
}

}  // namespace pherosweep
