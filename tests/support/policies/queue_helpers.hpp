#pragma once

#include <string>
#include <vector>

#include "support/arena.hpp"

namespace pherosweep {

/// The replicas of eight blocks, each stored on all four VMs of an Arena.
inline const std::vector<std::vector<int>> eight_local_maps(8, {0, 1, 2, 3});

inline void submit_to_queue(Arena& arena, std::size_t queue) {
  arena.submit(eight_local_maps, 0, [&](Job& job) { job.queue = QueueId{queue}; });
}

/// Offers each of `vms` and returns the job that gets each offer, such as "01-1", where "-" is a declined
/// offer.
inline std::string get_granted_jobs(Arena& arena, const std::vector<int>& vms = {0, 0, 1, 1, 2, 2, 3, 3}) {
  std::string jobs;
  for (const int vm : vms) {
    const std::string response = arena.offer(vm);
    jobs += response == "pass" ? '-' : response[4];
  }
  return jobs;
}

}  // namespace pherosweep
