#include <algorithm>

#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// The thesis's random placement. The writer stores the first replica. The others go to distinct, uniformly
/// random workers, regardless of rack and size.
class UniformPlacement : public Placement {
 public:
  explicit UniformPlacement(const SchedulerInputs& inputs)
      : worker_count_(inputs.view.cluster.worker_count) {}

  void choose_targets(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas) override {
    auto next = replicas.begin();
    if (writer) *next++ = *writer;
    while (next != replicas.end()) {
      const VmId vm{random.uniform_index(worker_count_)};
      if (std::find(replicas.begin(), next, vm) == next) *next++ = vm;
    }
  }

 private:
  std::size_t worker_count_;
};

PlacementPolicy describe_policy() {
  return {{.name = "uniform",
           .help = "Replicas go to uniformly random workers, as in the thesis. The first replica of a task's "
                   "output stays on its VM."},
          make_policy<UniformPlacement, Placement>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
