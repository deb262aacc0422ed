#include "model/yarn/job_submitter.hpp"

#include <algorithm>
#include <map>

#include "model/yarn/policy_validation.hpp"

namespace pherosweep {
namespace {

/// Returns the worker that represents each recorded node. Nodes are matched to the topology by name. If no
/// name matches and the counts are equal, the nodes become the workers in order of name. An unmatched node
/// gets nullopt, and the placement policy then places its blocks.
std::vector<std::optional<VmId>> map_recorded_nodes(const Workload::RecordedNodes& recorded_nodes,
                                                    const ClusterSpec& cluster_spec) {
  std::map<std::string_view, VmId> vm_by_name;
  for (std::size_t node = 0; node < cluster_spec.nodes.size(); ++node)
    vm_by_name[cluster_spec.nodes[node].name] = VmId{node};
  const bool has_matching_names = std::ranges::any_of(
      recorded_nodes.names, [&](const std::string& name) { return vm_by_name.contains(name); });
  if (!has_matching_names &&
      recorded_nodes.count == cluster_spec.get_vm_count() - cluster_spec.master_count &&
      recorded_nodes.names.size() <= recorded_nodes.count) {
    vm_by_name.clear();
    for (const std::string& name : recorded_nodes.names) vm_by_name[name] = {};
    std::size_t next_vm_index = 0;
    for (auto& [name, vm] : vm_by_name) vm = VmId{next_vm_index++};
  }
  std::vector<std::optional<VmId>> vms;
  for (const std::string& name : recorded_nodes.names) {
    const auto it = vm_by_name.find(name);
    vms.push_back(it == vm_by_name.end() ? std::nullopt : std::optional(it->second));
  }
  return vms;
}

/// Returns `spec` with an independent log-normal factor on each quantity that a profile can only estimate.
JobSpec add_profile_error(JobSpec spec, double profile_error, RandomKey key) {
  const auto scale_bytes = [&](Bytes& bytes, const char* name) {
    constexpr double max_bytes = 0x1p62;
    bytes = round_to_bytes(
        std::min(max_bytes, std::ceil(bytes.to_double() * sample_cost_factor(profile_error, key / name))));
  };
  for (const auto& [task, name] : {std::pair{&spec.map, "map"}, {&spec.reduce, "reduce"}}) {
    task->speed = task->speed * (1 / sample_cost_factor(profile_error, key / name / "speed"));
    task->startup_time = task->startup_time * sample_cost_factor(profile_error, key / name / "startup");
  }
  spec.merge_speed = spec.merge_speed * (1 / sample_cost_factor(profile_error, key / "merge"));
  scale_bytes(spec.shuffle_bytes, "shuffle");
  scale_bytes(spec.output_bytes, "output");
  spec.recorded_profile = nullptr;
  return spec;
}

}  // namespace

JobSubmitter::JobSubmitter(View& view, JobTable& jobs, HdfsState& hdfs, const NodeLiveness& liveness,
                           const Scenario& scenario, const JobOrder& job_order, Grouping& grouping,
                           bool uses_phase_scheduling, RandomKey key)
    : view_(view),
      jobs_(jobs),
      hdfs_(hdfs),
      liveness_(liveness),
      job_order_(job_order),
      grouping_(grouping),
      uses_phase_scheduling_(uses_phase_scheduling),
      key_(key),
      estimator_(view_.cluster, view_.config) {
  if (scenario.workload->nodes)
    vm_by_recorded_node_ = map_recorded_nodes(*scenario.workload->nodes, scenario.cluster);
}

const JobState& JobSubmitter::submit_job(DatasetId dataset, const JobSpec& spec) {
  const SimulationConfig& config = view_.config;
  JobState& job = jobs_.add_job();
  view_.active_jobs.push_back(&job);
  job.spec = job.actual_spec = &spec;
  job.key = key_ / job.id.value;
  job.dataset = dataset;
  job.cost_key = key_ / dataset.value / "costs";
  job.submit_time = view_.now;
  job.queue = select_queue(spec, config.queues);
  job.reducer_count = spec.reducer_count;
  job.map_container = config.normalize_request(spec.map.container);
  job.reduce_container = config.normalize_request(spec.reduce.container);
  job.uses_phase_scheduling = uses_phase_scheduling_;
  job.is_buffered = job.is_predicted_buffered = fits_in_page_cache(spec, spec.recorded_profile != nullptr);
  if (spec.ends_in_failure) job.metrics.failed = 1;
  if (config.profile_error > 0) {
    job.estimated_spec = std::make_unique<JobSpec>(
        add_profile_error(spec, config.profile_error, key_ / dataset.value / "profile error"));
    job.spec = job.estimated_spec.get();
    job.is_predicted_buffered = fits_in_page_cache(*job.spec, spec.recorded_profile != nullptr);
  }
  prepare_input(job);
  job.waiting_maps = PendingMaps(job.input, view_.cluster);
  for (auto remaining_count = static_cast<std::size_t>(spec.reducer_count); remaining_count > 0;
       --remaining_count)
    job.pending_reducers.emplace_back(remaining_count - 1);
  for (const TaskKind kind : task_kinds) job.task_records[kind].resize(job.get_pending_count(kind));
  // The deadline and the metrics use the actual nominal time.
  job.stages = estimator_.estimate_stages(spec, job.input.get_split_count());
  job.metrics.nominal_time = job.get_nominal_time().value;
  job.deadline = job.submit_time + get_relative_deadline(job);
  if (job.estimated_spec) job.stages = estimator_.estimate_stages(*job.spec, job.input.get_split_count());
  job.priority = job_order_.get_priority(job);
  validate_priority(job.priority, job.id);

  job.metrics.submit = job.submit_time.value;
  job.metrics.input_bytes = spec.input_bytes.to_double();
  job.metrics.queue = job.queue.value;
  if (job.deadline != infinite_time) job.metrics.deadline = job.deadline.value;
  return job;
}

void JobSubmitter::prepare_input(JobState& job) {
  if (jobs_.get_round_index() == 0) {
    job.input = job.actual_spec->recorded_profile
                    ? make_recorded_input(*job.actual_spec->recorded_profile, job.key)
                    : InputFile(job.actual_spec->input_bytes, view_.config, hdfs_.get_replica_count(),
                                hdfs_.get_placement(), job.key);
    hdfs_.add_dataset(job);
  } else {
    hdfs_.restore_input(job);
  }
  if (!job.input.consume_regroup_flag()) return;
  std::vector<InputSplit> splits = grouping_.create_splits(job);
  if (splits.empty()) return;
  validate_splits(splits, job, view_.cluster);
  job.input.replace_splits(std::move(splits));
}

InputFile JobSubmitter::make_recorded_input(const JobProfile& profile, RandomKey key) {
  std::vector<Bytes> block_sizes;
  block_sizes.reserve(profile.blocks.size());
  for (const JobProfile::Block& block : profile.blocks) block_sizes.push_back(block.bytes);
  InputFile input(block_sizes, view_.config, hdfs_.get_replica_count(), hdfs_.get_placement(), key);
  std::vector<VmId> replica_vms;
  for (const BlockId block : make_id_range<BlockId>(block_sizes.size())) {
    replica_vms.clear();
    for (const std::uint32_t node : profile.blocks[block.value].replica_nodes) {
      if (const std::optional<VmId> vm = vm_by_recorded_node_[node]; vm && !liveness_.is_stopped(*vm))
        replica_vms.push_back(*vm);
    }
    input.set_replicas(block, replica_vms);
  }
  return input;
}

bool JobSubmitter::fits_in_page_cache(const JobSpec& spec, bool is_recorded) const {
  const double default_cache_bytes = is_recorded ? view_.capacity.memory.to_double() / 2 : 0;
  const double cache_bytes =
      view_.config.page_cache_size
          ? view_.config.page_cache_size->to_double() * static_cast<double>(view_.cluster.worker_count)
          : default_cache_bytes;
  return cache_bytes > 0 &&
         2 * spec.shuffle_bytes.to_double() +
                 spec.output_bytes.to_double() * static_cast<double>(hdfs_.get_replica_count()) <=
             cache_bytes;
}

Seconds JobSubmitter::get_relative_deadline(const Job& job) const {
  const SimulationConfig& config = view_.config;
  if (job.spec->deadline != infinite_time) return job.spec->deadline;
  return config.deadline_factor ? job.get_nominal_time() * *config.deadline_factor : config.deadline;
}

}  // namespace pherosweep
