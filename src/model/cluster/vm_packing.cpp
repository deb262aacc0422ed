#include "model/cluster/vm_packing.hpp"

#include <algorithm>
#include <optional>

namespace pherosweep {
namespace {

using VmToHostMap = std::optional<IdVector<VmId, HostId>>;

struct HostBin {
  Resources free_resources;
  HostId host;

  bool operator<(const HostBin& rhs) const {
    return free_resources == rhs.free_resources ? host < rhs.host
                                                : ResourcesOrder{}(free_resources, rhs.free_resources);
  }
};

enum class PackingStrategy { best_fit, worst_fit, random_fit };

VmToHostMap pack_vms(const ClusterSpec& spec, PackingStrategy strategy, RandomStream random = {}) {
  std::vector<HostBin> bins;
  for (const HostType& type : spec.host_types) {
    for (std::size_t index = 0; index < type.count; ++index)
      bins.push_back({get_host_capacity(type, spec), HostId{bins.size()}});
  }
  const auto has_lower_priority = [strategy](const HostBin* lhs, const HostBin* rhs) {
    return strategy == PackingStrategy::best_fit ? *rhs < *lhs : *lhs < *rhs;
  };
  IdVector<VmId, HostId> host_by_vm;
  for (const Flavour& flavour : spec.flavours) {
    std::vector<HostBin*> open_bins;
    for (HostBin& bin : bins) {
      if (bin.free_resources.can_fit(flavour.resources)) open_bins.push_back(&bin);
    }
    if (strategy != PackingStrategy::random_fit) std::ranges::make_heap(open_bins, has_lower_priority);
    for (std::size_t placed_count = 0; placed_count < flavour.count; ++placed_count) {
      if (open_bins.empty()) return std::nullopt;
      if (strategy == PackingStrategy::random_fit) {
        std::swap(open_bins[random.uniform_index(open_bins.size())], open_bins.back());
      } else {
        std::ranges::pop_heap(open_bins, has_lower_priority);
      }
      host_by_vm.push_back(open_bins.back()->host);
      open_bins.back()->free_resources -= flavour.resources;
      if (!open_bins.back()->free_resources.can_fit(flavour.resources)) {
        open_bins.pop_back();
      } else if (strategy != PackingStrategy::random_fit) {
        std::ranges::push_heap(open_bins, has_lower_priority);
      }
    }
  }
  return host_by_vm;
}

VmToHostMap pack_deterministically(const ClusterSpec& spec) {
  return pack_vms(spec, PackingStrategy::worst_fit).or_else([&] {
    return pack_vms(spec, PackingStrategy::best_fit);
  });
}

}  // namespace

Resources get_host_capacity(const HostType& type, const ClusterSpec& spec) {
  // The margin keeps a product such as 20 x 1.15 from rounding down to 22.
  return {static_cast<std::int64_t>(static_cast<double>(type.resources.vcpus) * spec.overcommit + 1e-9),
          type.resources.memory};
}

bool can_pack_vms(const ClusterSpec& spec) {
  return pack_deterministically(spec).has_value();
}

IdVector<VmId, HostId> place_vms(const ClusterSpec& spec, RandomKey key) {
  if (!spec.nodes.empty()) {
    IdVector<VmId, HostId> host_by_vm;
    for (const HostId host : make_id_range<HostId>(spec.nodes.size())) host_by_vm.push_back(host);
    return host_by_vm;
  }
  // Random placement can fragment capacity that a tight mix needs, so retry, and then pack deterministically.
  constexpr std::uint64_t max_attempts = 20;
  for (std::uint64_t attempt = 0; attempt < max_attempts; ++attempt) {
    if (VmToHostMap host_by_vm = pack_vms(spec, PackingStrategy::random_fit, RandomStream(key / attempt)))
      return std::move(*host_by_vm);
  }
  return pack_deterministically(spec).value();
}

}  // namespace pherosweep
