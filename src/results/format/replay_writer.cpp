#include "results/format/replay_writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "results/io/path_utils.hpp"

namespace pherosweep {
namespace {

constexpr double microseconds_per_second = 1e6;

std::filesystem::path check_replay_path(const std::filesystem::path& path, const Paths& inputs,
                                        std::string_view header_line) {
  check_output_is_not_input(path, inputs);
  check_output_file_kind(path, "a file from replay",
                         [&](std::string_view header) { return header == header_line; });
  return resolve_path(path);
}

}  // namespace

ReplayWriter::OutputFile::OutputFile(const std::filesystem::path& path, const Paths& inputs,
                                     std::string_view header_line)
    : file_(check_replay_path(path, inputs, header_line)) {
  write_line("{}", header_line);
}

void ReplayWriter::OutputFile::flush() try {
  if (write_error_) std::rethrow_exception(write_error_);
  file_.get_file().write({buffer_.data(), buffer_.size()});
  buffer_.clear();
} catch (const std::system_error&) {
  write_error_ = std::current_exception();
  throw;
}

ReplayWriter::ReplayWriter(const std::filesystem::path& output_directory, const Paths& inputs)
    : vms_(output_directory / "vms.csv", inputs, "vm,host,rack,flavour,vcpus,memory,role,frequency,disk"),
      tasks_(output_directory / "tasks.csv", inputs,
             "job,task,kind,attempt,vm,start,end,outcome,vcpus,memory,round,backup,lender"),
      phases_(output_directory / "phases.csv", inputs,
              "job,task,kind,attempt,vm,phase,start,end,vcpus,memory"),
      node_failures_(output_directory / "losses.csv", inputs, "vm,time"),
      reads_(output_directory / "reads.csv", inputs, "job,task,block,bytes,vm,source_vm,replicas,round"),
      resources_(output_directory / "resources.csv", inputs, "resource,time,capacity"),
      flows_(output_directory / "flows.csv", inputs, "start,end,bytes,cap,resources,purpose"),
      colony_(output_directory / "colony.csv", inputs, "decision,colony,iteration,best,mean"),
      timeline_(output_directory / "timeline.json", inputs, R"({"displayTimeUnit":"ms","traceEvents":[)") {}

void ReplayWriter::on_cluster_built(const Cluster& cluster, const ClusterSpec& spec) {
  resource_names_ = cluster.make_resource_names();
  track_end_times_.resize(cluster.vms.size());
  nominal_capacities_ = cluster.capacities;
  for (const ResourceId id : nominal_capacities_.get_ids()) pending_capacities_[id] = nominal_capacities_[id];
  for (const VmId id : cluster.vms.get_ids()) {
    const Vm& vm = cluster.vms[id];
    const std::string& flavor_name = spec.flavours[vm.flavour_index].name;
    vms_.write_line("{},{},{},{},{},{},{},{},{}", id.value, vm.host.value, vm.rack.value, flavor_name,
                    vm.resources.vcpus, vm.resources.memory.value,
                    id.value < cluster.worker_count ? "worker" : "master", cluster.hosts[vm.host].frequency,
                    resource_names_[vm.disk]);
    timeline_.write_line(
        R"json({}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":"VM {} ({}, host {}, rack {})"}}}})json",
        id.value == 0 ? "" : ",", id.value + 1, id.value, flavor_name, vm.host.value, vm.rack.value);
  }
}

void ReplayWriter::write_capacities() {
  for (const auto& [id, capacity] : pending_capacities_)
    resources_.write_line("{},{},{}", resource_names_[id], last_change_time_.value, capacity.value);
  pending_capacities_.clear();
}

void ReplayWriter::on_capacity_changed(ResourceId resource, Seconds time, Rate capacity) {
  has_capacity_changes_ = true;
  if (time > last_change_time_) write_capacities();
  last_change_time_ = time;
  pending_capacities_[resource] = capacity;
}

void ReplayWriter::on_vm_lost(VmId vm, Seconds time) {
  node_failures_.write_line("{},{}", vm.value, time.value);
}

void ReplayWriter::on_phase_ended(const Attempt& attempt, const PhaseSpan& span) {
  if (span.allocation != attempt.container)
    min_vcpus_[{attempt.job, attempt.kind, attempt.task, attempt.attempt_number}] = span.allocation.vcpus;
  if (span.end == span.start) return;
  phases_.write_line("{},{},{},{},{},{},{},{},{},{}", attempt.job.value, attempt.task.value,
                     task_kind_names.get_name(attempt.kind), attempt.attempt_number, attempt.vm.value,
                     phase_names.get_name(span.phase), span.start.value, span.end.value,
                     span.allocation.vcpus, span.allocation.memory.value);
}

void ReplayWriter::on_attempt_ended(const Attempt& attempt, Seconds end, AttemptOutcome outcome) {
  const char* kind = task_kind_names.get_name(attempt.kind);
  const char* outcome_name = attempt_outcome_names.get_name(outcome);
  const auto min_vcpus_entry =
      min_vcpus_.extract({attempt.job, attempt.kind, attempt.task, attempt.attempt_number});
  tasks_.write_line("{},{},{},{},{},{},{},{},{},{},{},{:d},{}", attempt.job.value, attempt.task.value, kind,
                    attempt.attempt_number, attempt.vm.value, attempt.grant_time.value, end.value,
                    outcome_name, min_vcpus_entry ? min_vcpus_entry.mapped() : attempt.container.vcpus,
                    attempt.container.memory.value, round_, attempt.is_speculative, attempt.source_vm.value);

  std::vector<Seconds>& end_times = track_end_times_[attempt.vm];
  auto track =
      std::ranges::find_if(end_times, [&](Seconds end_time) { return end_time <= attempt.grant_time; });
  if (track == end_times.end()) track = end_times.emplace(track);
  *track = end;
  // Use integer microseconds, so that rounding cannot make two attempts on one track overlap.
  const std::int64_t start = std::llround(attempt.grant_time.value * microseconds_per_second);
  timeline_.write_line(
      R"(,{{"ph":"X","name":"job {0} {1}","cat":"{1}","pid":{2},"tid":{3},"ts":{4},"dur":{5},"args":{{"task":{6},"attempt":{7},"outcome":"{8}"}}}})",
      attempt.job.value, kind, attempt.vm.value + 1, track - end_times.begin() + 1, start,
      std::llround(end.value * microseconds_per_second) - start, attempt.task.value, attempt.attempt_number,
      outcome_name);
}

void ReplayWriter::on_block_read(const Attempt& map, const BlockRead& read) {
  std::vector<std::uint32_t> replicas;
  for (const VmId vm : read.replicas) replicas.push_back(vm.value);
  reads_.write_line("{},{},{},{},{},{},{},{}", map.job.value, map.task.value, read.block.value,
                    read.bytes.value, map.vm.value, read.source.value, fmt::join(replicas, " "), round_);
}

void ReplayWriter::on_transfer_ended(const Transfer& transfer, Seconds start, Seconds end) {
  std::vector<std::string_view> names;
  for (const ResourceId id : transfer.path) names.emplace_back(resource_names_[id]);
  // SimGrid would limit a flow without a rate cap to the capacity at its start time, so write the nominal
  // capacity as its cap.
  Rate rate_limit = transfer.max_rate;
  for (const ResourceId id : transfer.path) {
    if (has_capacity_changes_ && transfer.max_rate == infinite_rate)
      rate_limit = std::min(rate_limit, nominal_capacities_[id]);
  }
  const std::string rate_cap_text = rate_limit == infinite_rate ? "" : fmt::to_string(rate_limit.value);
  flows_.write_line("{},{},{},{},{},{}", start.value, end.value, transfer.bytes.value, rate_cap_text,
                    fmt::join(names, " "), transfer_type_names.get_name(transfer.type));
}

void ReplayWriter::on_aco_finished(std::span<const IterationRecord> history) {
  for (const IterationRecord& record : history) {
    colony_.write_line("{},{},{},{},{}", decision_count_, record.colony, record.iteration, record.best,
                       record.mean);
  }
  ++decision_count_;
}

void ReplayWriter::finish() {
  write_capacities();
  timeline_.write_line("]}}");
  const std::array outputs{&vms_,       &tasks_, &phases_, &node_failures_, &reads_,
                           &resources_, &flows_, &colony_, &timeline_};
  for (OutputFile* output : outputs) output->flush();
  for (OutputFile* output : outputs) output->commit();
}

}  // namespace pherosweep
