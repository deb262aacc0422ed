#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(HmjsScheduler, PacksBothResourceDimensionsAndPrefersALocalMap) {
  // A VM has 2 vCPUs and 4 GB. A container of job 0 leaves one vCPU unusable; one each of jobs 1 and 2 fill
  // the VM.
  Arena arena(get_policy<Scheduler>("hmjs"));
  for (const auto& [replica_vm, memory] : {std::pair{0, 4}, {1, 3}, {0, 1}}) {
    arena.submit({{replica_vm}});
    arena.get_job(arena.get_view().active_jobs.size() - 1).map_container = {1, gibibyte * memory};
  }
  EXPECT_EQ(arena.offer(0), "job 2 map 0");
  EXPECT_EQ(arena.offer(0), "job 1 map 0");
}

}  // namespace
}  // namespace pherosweep
