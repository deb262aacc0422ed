#include <algorithm>
#include <utility>

#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Hadoop's BlockPlacementPolicyDefault. Departures: there are no checks of free space and load, and if the
/// racks are too small for the limit on replicas per rack, that limit is exceeded and the replication is
/// kept.
class RackAwarePlacement : public Placement {
 public:
  explicit RackAwarePlacement(const SchedulerInputs& inputs) : cluster_(inputs.view.cluster) {
    for (const VmId vm : cluster_.get_workers()) workers_.push_back(vm);
    for (const Rack& rack : cluster_.racks) nonempty_rack_count_ += rack.workers.empty() ? 0 : 1;
  }

  void choose_targets(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas) override {
    replicas[0] = writer ? *writer : workers_[random.uniform_index(workers_.size())];
    for (std::size_t count = 1; count < replicas.size(); ++count) {
      replicas[count] =
          choose_next_replica(replicas.first(count), get_max_replicas_per_rack(replicas.size()), random);
    }
    // Order the write pipeline so that each replica sends to the nearest remaining one.
    for (auto sender = replicas.begin(); sender + 1 < replicas.end(); ++sender) {
      const auto same_rack_replica = std::find_if(sender + 1, replicas.end(),
                                                  [&](VmId vm) { return get_rack(vm) == get_rack(*sender); });
      if (same_rack_replica != replicas.end()) std::iter_swap(sender + 1, same_rack_replica);
    }
  }

 private:
  RackId get_rack(VmId vm) const { return cluster_.vms[vm].rack; }

  std::size_t get_max_replicas_per_rack(std::size_t replica_count) const {
    if (nonempty_rack_count_ == 1) return replica_count;
    const std::size_t max_per_rack = (replica_count - 1) / nonempty_rack_count_ + 2;
    return max_per_rack == replica_count ? max_per_rack - 1 : max_per_rack;
  }

  VmId choose_next_replica(std::span<const VmId> chosen_vms, std::size_t max_per_rack,
                           RandomStream& random) const {
    const auto is_unused = [&](VmId vm) { return !std::ranges::contains(chosen_vms, vm); };
    const auto is_within_rack_limit = [&](VmId vm) {
      const auto rack_replica_count = std::count_if(chosen_vms.begin(), chosen_vms.end(), [&](VmId other_vm) {
        return get_rack(other_vm) == get_rack(vm);
      });
      return is_unused(vm) && std::cmp_less(rack_replica_count, max_per_rack);
    };
    std::optional<VmId> vm;
    if (chosen_vms.size() == 2 && get_rack(chosen_vms[0]) != get_rack(chosen_vms[1])) {
      vm = choose_random_vm(cluster_.racks[get_rack(chosen_vms[1])].workers, random, is_within_rack_limit);
    } else if (chosen_vms.size() <= 2 && nonempty_rack_count_ > 1) {
      vm = choose_random_vm(workers_, random,
                            [&](VmId other_vm) { return get_rack(other_vm) != get_rack(chosen_vms[0]); });
    }
    if (!vm) vm = choose_random_vm(workers_, random, is_within_rack_limit);
    return vm ? *vm : choose_random_vm(workers_, random, is_unused).value();
  }

  /// Returns a uniformly random element of `vms` that satisfies `is_allowed`, or nullopt if none does.
  /// Rejection sampling is tried first, because it is fastest unless few VMs are allowed.
  template <class Predicate>
  static std::optional<VmId> choose_random_vm(const std::vector<VmId>& vms, RandomStream& random,
                                              Predicate is_allowed) {
    constexpr int max_rejection_samples = 8;
    for (int attempt = 0; attempt < max_rejection_samples; ++attempt) {
      if (const VmId vm = vms[random.uniform_index(vms.size())]; is_allowed(vm)) return vm;
    }
    std::vector<VmId> allowed_vms;
    std::copy_if(vms.begin(), vms.end(), std::back_inserter(allowed_vms), is_allowed);
    return allowed_vms.empty() ? std::nullopt
                               : std::optional(allowed_vms[random.uniform_index(allowed_vms.size())]);
  }

  const Cluster& cluster_;
  std::vector<VmId> workers_;
  std::size_t nonempty_rack_count_ = 0;
};

PlacementPolicy describe_policy() {
  return {{.name = "rack_aware",
           .help = "Hadoop's default: the second and third replicas share a rack other than the first's."},
          make_policy<RackAwarePlacement, Placement>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
