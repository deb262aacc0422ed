#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Gives all jobs the same priority, as Hadoop does by default, so each scheduler's own order applies.
class ArrivalOrder : public JobOrder {
 public:
  double get_priority(const Job& /*job*/) const override { return 0; }
};

JobOrderPolicy describe_policy() {
  return {
      {.name = "arrival",
       .help =
           "All jobs have equal priority: the scheduler's own rule decides, and then the order of arrival."},
      make_policy<ArrivalOrder, JobOrder>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
