#include "model/faults/node_failure_injector.hpp"

#include <ranges>
#include <vector>

namespace pherosweep {
namespace {

/// The NameNode's timeout is ten DataNode heartbeats longer than the ResourceManager's.
constexpr Seconds datanode_extra_timeout{30};

}  // namespace

void NodeFailureInjector::schedule_failures(Seconds start_time, RandomKey key) {
  const FaultConfig& faults = view_.config.faults;
  auto failure_order = std::ranges::to<std::vector>(view_.cluster.get_workers());
  RandomStream(key / "victims").shuffle(failure_order);
  for (std::size_t index = 0; index < faults.node_failure_count; ++index) {
    events_.schedule(
        start_time + faults.first_failure_time + faults.failure_interval * static_cast<double>(index),
        {.kind = Event::Kind::node_failure, .vm = failure_order[index]});
  }
}

/// A write pipeline is not interrupted, because HDFS recovers it.
bool NodeFailureInjector::depends_on_vm(const Transfer& transfer, VmId vm) const {
  if (transfer.attempt == write_behind_attempt) return false;
  if (transfer.attempt == no_attempt) {
    const BlockCopy& copy = copier_.get_copy(transfer);
    return copy.from == vm || copy.to == vm;
  }
  const AttemptState& attempt = jobs_.get_attempt(transfer.attempt);
  if (transfer.type == TransferType::read) return attempt.map.sources.back() == vm;
  return transfer.type == TransferType::fetch &&
         jobs_.get_job(attempt.job).map_outputs.get_vm(SourceId{transfer.tag}) == vm;
}

void NodeFailureInjector::fail_node(VmId vm) {
  liveness_.mark_stopped(vm);
  ++metrics_.nodes_lost;
  observer_.on_vm_lost(vm, view_.now);
  resource_manager_.on_node_failure(vm);
  for (const TransferManager::Cancellation& interrupted_transfer :
       transfers_.cancel_if([&](const Transfer& transfer) { return depends_on_vm(transfer, vm); })) {
    if (interrupted_transfer.type == TransferType::read) {
      maps_.on_read_complete(interrupted_transfer.attempt, interrupted_transfer.transferred_bytes);
    } else if (interrupted_transfer.type == TransferType::fetch) {
      reducers_.on_fetch_failed(interrupted_transfer);
    } else if (interrupted_transfer.type == TransferType::repair) {
      replication_monitor_.on_copy_ended(interrupted_transfer, interrupted_transfer.transferred_bytes);
    } else {
      copier_.end_copy(interrupted_transfer, interrupted_transfer.transferred_bytes);
    }
  }
  const Seconds expiry_time = view_.now + view_.config.faults.node_timeout;
  events_.schedule(expiry_time, {.kind = Event::Kind::node_timeout, .vm = vm});
  events_.schedule(expiry_time + datanode_extra_timeout, {.kind = Event::Kind::replication, .vm = vm});
}

}  // namespace pherosweep
