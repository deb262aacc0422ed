#include <gmock/gmock.h>

#include "support/arena.hpp"
#include "support/policies/placement_helpers.hpp"

namespace pherosweep {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

TEST(RwsPlacement, DistributesBlocksByVcpusTimesFrequency) {
  Arena arena(get_policy<Scheduler>("fair"),
              {"cluster.host_types={slow: {frequency: 1 GHz, cores: 2, memory: 4 GB}, fast: {frequency: 3 "
               "GHz, cores: 2, memory: 4 GB}}",
               "cluster.flavours={two: {vcpus: 2, memory: 4 GB}, one: {vcpus: 1, memory: 4 GB}}",
               "cluster.vm_mix=two=3,one=1"});
  EXPECT_THAT(sample_block_fractions(*arena.make_policy(get_policy<Placement>("rws")), 4),
              Pointwise(DoubleNear(0.005), {2 / 13.0, 2 / 13.0, 6 / 13.0, 3 / 13.0}));
}

}  // namespace
}  // namespace pherosweep
