#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Hadoop with speculative execution disabled. The base class Speculator requests no attempts.
SpeculationPolicy describe_policy() {
  return {{.name = "none", .help = "No speculative execution: a task has at most one running attempt."},
          make_policy<Speculator, Speculator>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
