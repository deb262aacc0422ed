#include <limits>

#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Johnson's rule, as in steps iv to vii of the paper on time-based scheduling at phase level. A job's two
/// stage times are its map work divided by the map slots and its reduce work divided by the reduce slots.
/// Jobs whose map time is at most their reduce time go first, by increasing map time. The others follow, by
/// decreasing reduce time.
class JohnsonOrder : public JobOrder {
 public:
  double get_priority(const Job& job) const override {
    const Seconds map_time = job.stages.map.get_load_time();
    const Seconds reduce_time = job.stages.reduce.get_load_time();
    if (map_time <= reduce_time) return -1 / map_time.value;
    return reduce_time.value > 0 ? 1 / reduce_time.value : std::numeric_limits<double>::infinity();
  }
};

JobOrderPolicy describe_policy() {
  return {{.name = "johnson",
           .help = "Johnson's rule for a batch's makespan: jobs with a short map stage first, and jobs with "
                   "a short reduce stage last."},
          make_policy<JohnsonOrder, JobOrder>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
