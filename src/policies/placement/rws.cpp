#include <functional>

#include "policies/placement/roulette_wheel.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// The roulette-wheel selection (RWS) that the thesis cites as a baseline, reconstructed from the thesis's
/// description: a VM gets blocks in proportion to its vCPUs times its host's frequency.
class RwsPlacement : public Placement {
 public:
  explicit RwsPlacement(const SchedulerInputs& inputs) {
    const Cluster& cluster = inputs.view.cluster;
    IdVector<VmId, double> capacities;
    for (const VmId vm : cluster.get_workers()) {
      capacities.push_back(static_cast<double>(cluster.vms[vm].resources.vcpus) *
                           cluster.hosts[cluster.vms[vm].host].frequency);
    }
    wheel_ = RouletteWheel(std::move(capacities));
  }

  void choose_targets(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas) override {
    wheel_.sample_replicas(writer, random, replicas, std::equal_to());
  }

 private:
  RouletteWheel wheel_;
};

PlacementPolicy describe_policy() {
  return {
      {.name = "rws", .help = "Replicas go to workers in proportion to their vCPUs times their frequency."},
      make_policy<RwsPlacement, Placement>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
