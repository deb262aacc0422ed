#include "model/faults/live_node_placement.hpp"

#include <algorithm>

namespace pherosweep {

void LiveNodePlacement::choose_targets(std::optional<VmId> writer, RandomStream& random,
                                       std::span<VmId> replicas) {
  policy_.choose_targets(writer, random, replicas);
  for (VmId& replica : replicas) {
    if (liveness_.is_stopped(replica)) replica = choose_additional_target(writer, replicas, random).value();
  }
}

std::size_t LiveNodePlacement::get_max_replicas() const {
  return std::min(policy_.get_max_replicas(), liveness_.get_live_count());
}

std::vector<BlockCopy> LiveNodePlacement::plan_rebalancing(std::span<const Dataset> datasets) {
  std::vector<BlockCopy> moves = policy_.plan_rebalancing(datasets);
  std::erase_if(moves, [&](const BlockCopy& move) {
    return liveness_.is_stopped(move.from) || liveness_.is_stopped(move.to);
  });
  return moves;
}

std::optional<VmId> LiveNodePlacement::choose_additional_target(std::optional<VmId> writer,
                                                                std::span<const VmId> replicas,
                                                                RandomStream& random) {
  const auto is_eligible = [&](VmId vm) {
    return !liveness_.is_stopped(vm) && !std::ranges::contains(replicas, vm);
  };
  const auto is_on_new_host = [&](VmId vm) {
    return is_eligible(vm) && std::ranges::none_of(replicas, [&](VmId replica_vm) {
             return !liveness_.is_stopped(replica_vm) &&
                    cluster_.vms[replica_vm].host == cluster_.vms[vm].host;
           });
  };
  constexpr int max_attempts = 4;
  std::vector<VmId> candidates(replicas.size());
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    policy_.choose_targets(writer, random, candidates);
    if (const auto it = std::ranges::find_if(candidates, is_on_new_host); it != candidates.end()) return *it;
  }
  std::optional<VmId> fallback_vm;
  const std::size_t start_index = random.uniform_index(cluster_.worker_count);
  for (std::size_t offset = 0; offset < cluster_.worker_count; ++offset) {
    const VmId vm{(start_index + offset) % cluster_.worker_count};
    if (is_on_new_host(vm)) return vm;
    if (!fallback_vm && is_eligible(vm)) fallback_vm = vm;
  }
  return fallback_vm;
}

}  // namespace pherosweep
