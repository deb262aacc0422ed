#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Hadoop's FifoPolicy: jobs go in order of submission. A job runs its nearest map and never declines an
/// offer.
class FifoScheduler : public OrderedScheduler {
 public:
  explicit FifoScheduler(const SchedulerInputs& inputs) : OrderedScheduler(inputs.view) {}

 private:
  double rank(const Job& job) const override { return job.submit_time.value; }
};

SchedulerPolicy describe_policy() {
  return {{.name = "fifo", .help = "Hadoop's FifoPolicy: the earliest job that can use a container gets it."},
          make_scheduler<FifoScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
