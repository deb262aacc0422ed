#include "model/tasks/map_runner.hpp"

#include <algorithm>

namespace pherosweep {
namespace {

/// Sets the rate and path of `read` from the recorded block `id`. Returns the bytes that the flow moves for
/// each byte of the block.
double apply_recorded_profile(const JobProfile& profile, BlockId id, Transfer& read) {
  const JobProfile::Block& block = profile.blocks[id.value];
  read.max_rate = std::min(memory_bandwidth, block.bytes / block.cpu_time);
  // A flow's rate can change only at a byte boundary, so a task with almost no input computes on synthetic
  // bytes.
  if (block.bytes < min_read_block_size) {
    read.path.clear();
    return min_read_block_size / block.bytes;
  }
  if (block.disk_cost > 0) return block.disk_cost;
  read.path.erase(read.path.begin());
  return 1;
}

}  // namespace

void MapRunner::start_map(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  attempt.map.sources.clear();
  attempt.map.replica_vms.clear();
  attempt.map.slice_end_offset = {};
  runtime_.set_phase(attempt, Phase::map);
  on_read_complete(id, {});
}

void MapRunner::on_read_complete(AttemptId id, Bytes bytes) {
  AttemptState& attempt = jobs_.get_attempt(id);
  const InputFile& input = jobs_.get_job(attempt.job).input;
  attempt.processed_bytes += bytes;
  if (attempt.get_bytes_until_failure(input.get_split_size(attempt.task)).value == 0)
    return runtime_.post_transition(AttemptTransition::Kind::failed, id);
  if (attempt.processed_bytes < attempt.map.slice_end_offset) return read_slice(id, {});

  const std::span<const BlockSlice> slices = input.get_slices(attempt.task);
  const std::size_t started_count = attempt.map.sources.size();
  if (started_count > 0 && view_.config.cache_size.value > 0)
    cache_.on_slice_read(attempt, slices[started_count - 1], attempt.map.sources.back());
  if (started_count == slices.size()) return write_map_output(id);
  attempt.map.sources.push_back(attempt.vm);
  attempt.map.slice_end_offset += slices[started_count].bytes;
  read_slice(id, attempt.map.reservations.empty() ? Reservation{} : attempt.map.reservations[started_count]);
}

void MapRunner::read_slice(AttemptId id, Reservation reservation) {
  AttemptState& attempt = jobs_.get_attempt(id);
  const InputFile& input = jobs_.get_job(attempt.job).input;
  const BlockId block = input.get_slices(attempt.task)[attempt.map.sources.size() - 1].block;
  const std::optional<VmId> source = choose_read_source(attempt, block);
  if (!source) return runtime_.post_transition(AttemptTransition::Kind::failed, id);
  attempt.map.sources.back() = *source;
  const std::span<const VmId> replicas = input.get_replicas(block);
  attempt.map.replica_vms.resize((attempt.map.sources.size() - 1) * replicas.size());
  attempt.map.replica_vms.insert(attempt.map.replica_vms.end(), replicas.begin(), replicas.end());
  const Bytes bytes = std::min(attempt.map.slice_end_offset - attempt.processed_bytes,
                               attempt.get_bytes_until_failure(input.get_split_size(attempt.task)));
  const JobSpec& spec = *jobs_.get_job(attempt.job).actual_spec;
  Transfer read{id, TransferType::read, bytes, view_.cluster.get_read_path(*source, attempt.vm),
                spec.map.speed};
  const double cost = spec.recorded_profile ? apply_recorded_profile(*spec.recorded_profile, block, read) : 1;
  read.max_rate = runtime_.get_task_speed(attempt, read.max_rate, block.value);
  transfers_.start_computing(read, attempt, reservation, cost);
}

std::optional<VmId> MapRunner::choose_read_source(const AttemptState& attempt, BlockId block) const {
  const InputFile& input = jobs_.get_job(attempt.job).input;
  if (!attempt.map.read_assignments.empty()) {
    const VmId assigned_source = attempt.map.read_assignments[attempt.map.sources.size() - 1].source;
    const std::span<const VmId> replicas = input.get_replicas(block);
    if (std::ranges::contains(replicas, assigned_source) && !liveness_.is_stopped(assigned_source))
      return assigned_source;
  }
  return input.find_nearest_replica(block, attempt.vm, view_.cluster, liveness_.get_stopped_vms());
}

void MapRunner::write_map_output(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  const JobState& job = jobs_.get_job(attempt.job);
  const Bytes bytes = job.input.get_proportional_bytes(attempt.task, job.actual_spec->get_map_output_bytes());
  attempt.map.read_duration = view_.now - attempt.launch_time;
  runtime_.finish_computing(id, job.reducer_count == 0 ? Phase::write : Phase::merge);
  if (job.reducer_count == 0) return writer_.write_output(id, bytes);
  runtime_.start_transfer({id, TransferType::map_output, bytes,
                           runtime_.prepare_write_path(job, attempt.vm, bytes, TransferType::map_output)});
}

}  // namespace pherosweep
