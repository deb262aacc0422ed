#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "aco/assignment_problem.hpp"
#include "core/ids.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// Maps between VMs and the bins of an AssignmentProblem. Bins are numbered in order of first use, so a
/// problem has bins only for the VMs that are candidates.
class VmBins {
 public:
  explicit VmBins(std::size_t worker_count) : bin_by_vm_(worker_count, no_bin) {}

  /// Returns the bin of `vm`. The first call for `vm` adds a bin with `capacity` to `problem`.
  std::uint32_t get_or_add_bin(VmId vm, float capacity, AssignmentProblem& problem) {
    if (bin_by_vm_[vm] == no_bin) {
      bin_by_vm_[vm] = static_cast<std::uint32_t>(vms_.size());
      vms_.push_back(vm);
      problem.bin_capacities.push_back(capacity);
    }
    return bin_by_vm_[vm];
  }

  /// Returns the VM of each bin.
  const std::vector<VmId>& get_vms() const { return vms_; }

  /// Decodes `choice`, an item's entry in Tour::choices. Returns nullopt if the item is unassigned.
  std::optional<VmId> find_chosen_vm(std::span<const Candidate> candidates, std::size_t choice) const {
    return choice < candidates.size() ? std::optional(vms_[candidates[choice].bin]) : std::nullopt;
  }

 private:
  static constexpr std::uint32_t no_bin = UINT32_MAX;

  IdVector<VmId, std::uint32_t> bin_by_vm_;
  std::vector<VmId> vms_;
};

}  // namespace pherosweep
