#include "model/hardware/transfer_manager.hpp"

#include <algorithm>
#include <utility>

#include "core/prefetch.hpp"

namespace pherosweep {

TransferManager::TransferManager(const Cluster& cluster, bool is_exact, Observer& observer)
    : observer_(observer),
      network_(cluster.capacities, is_exact ? Seconds{0} : FlowNetwork::default_time_tolerance),
      cpu_model_(cluster),
      computing_attempts_by_host_(cluster.hosts.size()),
      counters_{IdVector<ResourceId, double>(cluster.capacities.size())},
      has_dynamic_cpu_shares_(cluster.is_overcommit_allowed) {
  bandwidth_.reserve(cluster.capacities.size());
  for (const Rate capacity : cluster.capacities) bandwidth_.push_back({capacity, {}});
}

FlowId TransferManager::start_flow(const Transfer& transfer, bool is_reserved) {
  static const Path empty_path;
  const FlowId flow =
      network_.start_flow(is_reserved ? empty_path : transfer.path, transfer.bytes, transfer.max_rate);
  if (flow.value == active_flows_.size()) active_flows_.emplace_back();
  ActiveFlow& active_flow = active_flows_[flow];
  active_flow.transfer = transfer;
  active_flow.start_time = now_;
  active_flow.is_segment = false;
  active_flow.is_reserved = is_reserved;
  return flow;
}

void TransferManager::start_computing(const Transfer& transfer, const Attempt& attempt,
                                      Reservation reservation, double cost) {
  if (transfer.attempt.value >= computations_.size()) computations_.resize(transfer.attempt.value + 1);
  Computation& computation = computations_[transfer.attempt];
  const Bytes bytes = cost == 1 || transfer.bytes.value == 0
                          ? transfer.bytes
                          : std::max(Bytes{1}, round_to_bytes(transfer.bytes.to_double() * cost));
  computation = {.segment_flow = {},
                 .binding = cpu_model_.get_binding(attempt),
                 .vcpus = attempt.thread_count,
                 .full_speed = bytes == transfer.bytes ? transfer.max_rate
                                                       : transfer.max_rate * (bytes / transfer.bytes),
                 .logical_bytes = transfer.bytes,
                 .flow_bytes = bytes,
                 .remaining_bytes = bytes};
  if (has_dynamic_cpu_shares_)
    computing_attempts_by_host_[computation.binding.host].push_back(transfer.attempt);
  const Rate rate{std::ceil(reservation.rate.value)};
  if (rate.value > 0 &&
      std::ranges::all_of(transfer.path, [&](ResourceId id) { return bandwidth_[id].can_reserve(rate); })) {
    computation.reserved_rate = rate;
    computation.reserved_until = now_ + reservation.duration;
    change_reserved_rate(transfer.path, rate);
  }
  start_segment(computation, transfer);
}

void TransferManager::start_segment(Computation& computation, Transfer segment) {
  segment.bytes = computation.remaining_bytes;
  segment.max_rate = computation.full_speed * cpu_model_.get_cpu_share(computation.binding);
  if (computation.reserved_rate.value > 0) {
    const Rate max_rate = std::min(segment.max_rate, computation.reserved_rate);
    const double reservable_bytes = std::floor(max_rate.value * (computation.reserved_until - now_).value);
    if (reservable_bytes >= 1) {
      segment.bytes = round_to_bytes(std::min(segment.bytes.to_double(), reservable_bytes));
      segment.max_rate = max_rate;
    } else {
      release_reservation(computation, segment.path);
    }
  }
  computation.remaining_bytes -= segment.bytes;
  computation.is_truncated = false;
  computation.segment_flow = start_flow(segment, computation.reserved_rate.value > 0);
  active_flows_[*computation.segment_flow].is_segment = true;
}

/// A flow ends at a byte boundary, so that replaying its recorded size is exact.
void TransferManager::truncate_segment(Computation& computation) {
  if (computation.is_truncated) return;
  const FlowId flow = computation.segment_flow.value();
  Bytes& bytes = active_flows_[flow].transfer.bytes;
  const Bytes truncated_bytes = network_.truncate_flow(flow, bytes);
  bytes -= truncated_bytes;
  computation.remaining_bytes += truncated_bytes;
  computation.is_truncated = truncated_bytes.value > 0;
}

void TransferManager::truncate_host_segments(HostId host) {
  for (const AttemptId attempt : computing_attempts_by_host_[host]) truncate_segment(computations_[attempt]);
}

void TransferManager::change_busy_vcpus(const Attempt& attempt, int sign, double startup_threads) {
  const CpuModel::CpuBinding binding = cpu_model_.get_binding(attempt);
  if (cpu_model_.change_busy_vcpus(binding, sign * attempt.thread_count, startup_threads, now_))
    truncate_host_segments(binding.host);
}

void TransferManager::set_available_cpu(HostId host, double fraction) {
  if (cpu_model_.set_available_fraction(host, fraction)) truncate_host_segments(host);
}

void TransferManager::set_capacity(ResourceId resource, Rate capacity) {
  Bandwidth& bandwidth = bandwidth_[resource];
  if (capacity == bandwidth.capacity) return;
  for (auto it = computations_.begin(); bandwidth.reserved_rate > capacity * reservable_fraction; ++it) {
    if (it->reserved_rate.value == 0) continue;
    const Path& path = active_flows_[it->segment_flow.value()].transfer.path;
    if (!std::ranges::contains(path, resource)) continue;
    truncate_segment(*it);
    release_reservation(*it, path);
  }
  bandwidth.capacity = capacity;
  apply_bandwidth(resource);
}

void TransferManager::change_reserved_rate(const Path& path, Rate delta) {
  for (const ResourceId resource : path) {
    bandwidth_[resource].reserved_rate += delta;
    apply_bandwidth(resource);
  }
}

void TransferManager::release_reservation(Computation& computation, const Path& path) {
  if (computation.reserved_rate.value > 0)
    change_reserved_rate(path, std::exchange(computation.reserved_rate, {}) * -1);
}

void TransferManager::apply_bandwidth(ResourceId resource) {
  const Rate shared_capacity = bandwidth_[resource].capacity - bandwidth_[resource].reserved_rate;
  network_.set_capacity(resource, shared_capacity);
  observer_.on_capacity_changed(resource, now_, shared_capacity);
}

Bytes TransferManager::get_processed_bytes(AttemptId attempt) const {
  if (attempt.value >= computations_.size()) return {};
  const Computation& computation = computations_[attempt];
  if (!computation.segment_flow) return {};
  return computation.to_logical_bytes(
      std::max(Bytes{}, computation.flow_bytes - computation.remaining_bytes -
                            network_.get_remaining_bytes(*computation.segment_flow)));
}

std::vector<TransferManager::Cancellation> TransferManager::cancel_if(
    const std::function<bool(const Transfer&)>& should_cancel) {
  std::vector<Cancellation> cancellations;
  for (const FlowId flow : active_flows_.get_ids()) {
    ActiveFlow& active_flow = active_flows_[flow];
    if (active_flow.start_time == infinite_time || !should_cancel(active_flow.transfer)) continue;
    Bytes untransferred_bytes = std::min(network_.cancel_flow(flow), active_flow.transfer.bytes);
    active_flow.transfer.bytes -= untransferred_bytes;
    close_flow(active_flow);
    Bytes transferred_bytes = active_flow.transfer.bytes;
    if (active_flow.is_segment) {
      const Computation& computation = computations_[active_flow.transfer.attempt];
      untransferred_bytes += computation.remaining_bytes;
      transferred_bytes = computation.to_logical_bytes(computation.flow_bytes - untransferred_bytes);
    }
    cancellations.push_back({finish_transfer(active_flow, untransferred_bytes), transferred_bytes});
  }
  return cancellations;
}

void TransferManager::close_flow(ActiveFlow& active_flow) {
  const Transfer& transfer = active_flow.transfer;
  const Seconds start_time = std::exchange(active_flow.start_time, infinite_time);
  if (transfer.bytes.value == 0 || transfer.path.empty()) return;
  ++flow_count_;
  for (const ResourceId resource : transfer.path)
    counters_.bytes_by_resource[resource] += transfer.bytes.to_double();
  if (!active_flow.is_reserved) return observer_.on_transfer_ended(transfer, start_time, now_);
  counters_.reserved_bytes += transfer.bytes.to_double();
  Transfer pathless_transfer = transfer;
  pathless_transfer.path.clear();
  observer_.on_transfer_ended(pathless_transfer, start_time, now_);
}

TransferManager::Completion TransferManager::finish_transfer(const ActiveFlow& active_flow,
                                                             Bytes untransferred_bytes) {
  const Transfer& transfer = active_flow.transfer;
  if (!active_flow.is_segment)
    return {transfer.attempt, transfer.type, transfer.bytes + untransferred_bytes, transfer.tag};
  Computation& computation = computations_[transfer.attempt];
  computation.segment_flow.reset();
  release_reservation(computation, transfer.path);
  std::erase(computing_attempts_by_host_[computation.binding.host], transfer.attempt);
  cpu_model_.add_cpu_time(computation.binding.host, (computation.flow_bytes - untransferred_bytes) /
                                                        computation.full_speed *
                                                        static_cast<double>(computation.vcpus));
  return {transfer.attempt, transfer.type, computation.logical_bytes, transfer.tag};
}

std::optional<TransferManager::Completion> TransferManager::pop_finished() {
  while (const std::optional<FlowId> flow = network_.pop_finished()) {
    ActiveFlow& active_flow = active_flows_[*flow];
    prefetch(active_flow);
    if (active_flow.is_segment) prefetch(computations_[active_flow.transfer.attempt]);
    close_flow(active_flow);
    if (!active_flow.is_segment || computations_[active_flow.transfer.attempt].remaining_bytes.value == 0)
      return finish_transfer(active_flow, {});
    start_segment(computations_[active_flow.transfer.attempt], active_flow.transfer);
  }
  return std::nullopt;
}

TransferManager::UsageCounters TransferManager::take_counters() {
  counters_.dynamic_energy = cpu_model_.take_dynamic_energy();
  UsageCounters next_counters{IdVector<ResourceId, double>(bandwidth_.size())};
  for (const FlowId flow : active_flows_.get_ids()) {
    const ActiveFlow& active_flow = active_flows_[flow];
    if (active_flow.start_time == infinite_time) continue;
    // close_flow() will count the whole flow, so the part counted here is subtracted from the next round.
    const double transferred_bytes =
        std::max(Bytes{}, active_flow.transfer.bytes - network_.get_remaining_bytes(flow)).to_double();
    for (const ResourceId resource : active_flow.transfer.path) {
      counters_.bytes_by_resource[resource] += transferred_bytes;
      next_counters.bytes_by_resource[resource] -= transferred_bytes;
    }
  }
  return std::exchange(counters_, std::move(next_counters));
}

}  // namespace pherosweep
