#include "model/bounds/job_demand.hpp"

#include <algorithm>

#include "model/tasks/map_runner.hpp"
#include "model/tasks/reduce_runner.hpp"

namespace pherosweep {
namespace {

Bytes scale_down(Bytes bytes, double factor) {
  return round_to_bytes(std::floor(bytes.to_double() * factor));
}

TaskDemand compute_slice_demand(const JobState& job, double skew, const BlockSlice& slice) {
  const double cost = job.get_cost_factor(skew, TaskKind::map, slice.block.value);
  const JobSpec& spec = *job.actual_spec;
  if (!spec.recorded_profile) return {slice.bytes / spec.map.speed * cost, slice.bytes, {}};
  const JobProfile::Block& block = spec.recorded_profile->blocks[slice.block.value];
  return {block.cpu_time * (cost * (slice.bytes / block.bytes)),
          block.bytes < min_read_block_size ? Bytes{} : scale_down(slice.bytes, block.disk_cost),
          {}};
}

Seconds get_min_map_startup(const JobSpec& spec) {
  if (!spec.recorded_profile) return spec.map.startup_time;
  Seconds min_startup = infinite_time;
  for (const JobProfile::Block& block : spec.recorded_profile->blocks)
    min_startup = std::min(min_startup, block.startup_time);
  return min_startup;
}

/// Returns the batch of the splits that are at least as large as the middle one. All bytes must have the same
/// CPU cost.
StageDemand::Batch make_large_split_batch(const JobState& job, Bytes written_bytes) {
  const InputFile& input = job.input;
  const Bytes bytes = input.get_split_size(TaskId{(input.get_split_count() - 1) / 2});
  std::size_t count = 0;
  for (const TaskId map : make_id_range<TaskId>(input.get_split_count()))
    count += input.get_split_size(map) >= bytes ? 1 : 0;
  return {count,
          {job.actual_spec->map.startup_time + bytes / job.actual_spec->map.speed, bytes,
           scale_down(written_bytes, bytes / job.actual_spec->input_bytes)}};
}

void add_map_demand(JobDemand& job_demand, const JobState& job, double skew,
                    std::int64_t output_replica_count) {
  const JobSpec& spec = *job.actual_spec;
  const Seconds startup = get_min_map_startup(spec);
  StageDemand& maps = job_demand.stages.map;
  maps = {job.map_container, spec.map.container.vcpus, job.input.get_split_count()};
  const auto map_count = static_cast<double>(maps.task_count);
  const Bytes written_bytes = job.is_buffered ? Bytes{} : spec.get_map_output_bytes();
  if (spec.input_bytes.value > 0 && !spec.recorded_profile && skew == 0) {
    job_demand.min_map_cpu_time = maps.cpu_time = spec.input_bytes / spec.map.speed;
    maps.disk_bytes = spec.input_bytes;
    maps.batches.push_back(make_large_split_batch(job, written_bytes));
  } else {
    TaskDemand largest_task;
    Seconds min_cpu_time = infinite_time;
    for (const TaskId map : make_id_range<TaskId>(maps.task_count)) {
      for (const BlockSlice& slice : job.input.get_slices(map)) {
        const TaskDemand demand = compute_slice_demand(job, skew, slice);
        maps.cpu_time += demand.cpu_time;
        maps.disk_bytes += demand.read_bytes;
        if (demand.cpu_time > largest_task.cpu_time) largest_task = demand;
        min_cpu_time = std::min(min_cpu_time, demand.cpu_time * (spec.input_bytes / slice.bytes));
      }
    }
    job_demand.min_map_cpu_time = std::min(min_cpu_time, maps.cpu_time);
    largest_task.cpu_time += startup;
    maps.batches.push_back({1, largest_task});
  }
  maps.cpu_time += startup * map_count;
  const TaskDemand mean_demand{maps.cpu_time * (1 / map_count), scale_down(maps.disk_bytes, 1 / map_count),
                               scale_down(written_bytes, 1 / map_count)};
  maps.batches.push_back({1, mean_demand});
  maps.disk_bytes += written_bytes * (job.reducer_count == 0 ? output_replica_count : 1);
}

TaskDemand compute_reducer_demand(const JobState& job, double skew, TaskId reducer) {
  const JobSpec& spec = *job.actual_spec;
  const JobProfile::Reducer* recorded_reducer = spec.find_recorded_reducer(reducer);
  const double fraction =
      recorded_reducer == nullptr ? 1.0 / job.reducer_count : recorded_reducer->shuffle_fraction;
  const double cost = (recorded_reducer == nullptr ? 1 : recorded_reducer->cost_factor) *
                      job.get_cost_factor(skew, TaskKind::reduce, reducer.value);
  const Bytes input = scale_down(spec.shuffle_bytes, fraction);
  const Seconds cpu_time = input / spec.reduce.speed * cost;
  if (job.is_buffered) return {cpu_time, {}, {}};
  return {cpu_time, std::max(Bytes{}, input - round_to_bytes(get_spill_threshold(job.reduce_container))),
          scale_down(spec.output_bytes, fraction)};
}

void add_reducer_demand(JobDemand& demand, const JobState& job, double skew,
                        std::int64_t output_replica_count) {
  StageDemand& reducers = demand.stages.reduce;
  reducers = {job.reduce_container, job.actual_spec->reduce.container.vcpus,
              static_cast<std::size_t>(job.reducer_count)};
  if (reducers.task_count == 0) return;
  TaskDemand& min_demand = demand.min_reducer_demand = compute_reducer_demand(job, skew, TaskId{0});
  TaskDemand largest_task;
  for (const TaskId reducer : make_id_range<TaskId>(reducers.task_count)) {
    const TaskDemand reducer_demand = compute_reducer_demand(job, skew, reducer);
    min_demand = {std::min(min_demand.cpu_time, reducer_demand.cpu_time),
                  std::min(min_demand.read_bytes, reducer_demand.read_bytes),
                  std::min(min_demand.written_bytes, reducer_demand.written_bytes)};
    if (reducer_demand.cpu_time > largest_task.cpu_time) largest_task = reducer_demand;
    reducers.cpu_time += reducer_demand.cpu_time;
    reducers.disk_bytes += reducer_demand.read_bytes + reducer_demand.written_bytes * output_replica_count;
    demand.shuffle_disk_bytes += reducer_demand.read_bytes;
  }
  reducers.batches = {{1, largest_task}, {reducers.task_count, min_demand}};
  if (!job.is_buffered) demand.shuffle_disk_bytes += job.actual_spec->shuffle_bytes;
}

/// A block with one replica is read from its disk at least once, even if only to be migrated. A block that is
/// already being copied may not be, so then there is no bound.
Bytes compute_max_single_disk_bytes(const JobState& job, const Cluster& cluster, HdfsSnapshot hdfs) {
  if (hdfs.replica_count > 1 || hdfs.has_active_copies || job.actual_spec->recorded_profile) return {};
  std::vector<std::pair<ResourceId, Bytes>> blocks;
  for (const BlockId block : make_id_range<BlockId>(job.input.get_block_count())) {
    if (job.input.get_cached_vms(block).empty())
      blocks.emplace_back(cluster.vms[job.input.get_replicas(block).front()].disk,
                          job.input.get_block_size(block));
  }
  std::ranges::sort(blocks);
  Bytes max_bytes;
  Bytes disk_bytes;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if (index > 0 && blocks[index].first != blocks[index - 1].first) disk_bytes = {};
    max_bytes = std::max(max_bytes, disk_bytes += blocks[index].second);
  }
  return max_bytes;
}

}  // namespace

JobDemand compute_job_demand(const JobState& job, const Cluster& cluster, const SimulationConfig& config,
                             HdfsSnapshot hdfs) {
  // An output block gets the fewest replicas after the last node failure.
  const auto output_replica_count = static_cast<std::int64_t>(
      std::min(hdfs.replica_count, cluster.worker_count - config.faults.node_failure_count));
  JobDemand demand;
  add_map_demand(demand, job, config.skew, output_replica_count);
  add_reducer_demand(demand, job, config.skew, output_replica_count);
  demand.max_single_disk_bytes = compute_max_single_disk_bytes(job, cluster, hdfs);
  return demand;
}

}  // namespace pherosweep
