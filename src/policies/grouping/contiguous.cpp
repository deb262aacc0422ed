#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Hadoop's FileInputFormat: blocks in file order. Every input starts with these splits, so none is replaced.
class ContiguousGrouping : public Grouping {
 public:
  explicit ContiguousGrouping(const SchedulerInputs& /*inputs*/) {}
  std::vector<InputSplit> create_splits(const Job& /*job*/) override { return {}; }
};

GroupingPolicy describe_policy() {
  return {{.name = "contiguous", .help = "Hadoop's FileInputFormat: blocks in file order."},
          make_policy<ContiguousGrouping, Grouping>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
