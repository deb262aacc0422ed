#include "policies/common/replica_assignment.hpp"

#include <algorithm>

#include "policies/common/vm_bins.hpp"

namespace pherosweep {

std::vector<ReplicaAssignment> assign_replicas(const InputFile& input, std::span<const BlockSlice> slices,
                                               const IdVector<VmId, std::size_t>& quotas,
                                               PolicyServices& services, const AcoOptions& options) {
  std::vector<std::pair<std::size_t, std::size_t>> order;
  for (std::size_t slice_index = 0; slice_index < slices.size(); ++slice_index) {
    std::size_t total_quota = 0;
    for_each_replica_or_cache(input, slices[slice_index].block, [&](VmId vm) { total_quota += quotas[vm]; });
    order.emplace_back(total_quota, slice_index);
  }
  std::ranges::sort(order);

  VmBins bins(quotas.size());
  AssignmentProblem problem;
  std::vector<Candidate> item_candidates;
  for (const auto& [total_quota, slice_index] : order) {
    item_candidates.clear();
    for_each_replica_or_cache(input, slices[slice_index].block, [&](VmId vm) {
      if (quotas[vm] == 0) return;
      item_candidates.push_back({bins.get_or_add_bin(vm, static_cast<float>(quotas[vm]), problem), {}, 1});
    });
    problem.add_item(item_candidates, {1, 0});
  }
  const Tour tour = services.solve(problem, options);

  std::vector<ReplicaAssignment> assignments;
  assignments.reserve(order.size());
  for (std::size_t index = 0; index < order.size(); ++index) {
    assignments.push_back(
        {order[index].second, bins.find_chosen_vm(problem.get_candidates(index), tour.choices[index])});
  }
  return assignments;
}

}  // namespace pherosweep
