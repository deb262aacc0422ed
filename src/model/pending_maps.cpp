#include "model/pending_maps.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace pherosweep {

template <class GetLocation>
PendingMaps::LocationIndex::LocationIndex(const InputFile& input, std::size_t location_count,
                                          GetLocation get_location) {
  const auto maps = make_id_range<TaskId>(input.get_split_count());
  std::size_t entry_count = 0;
  for (const TaskId map : maps) entry_count += input.hints(map).size();
  entries_.resize(entry_count);
  heads_.assign(std::bit_ceil(std::min(entry_count, location_count)), end_of_chain);
  std::vector<std::uint32_t> bucket_ends(heads_.size());
  for (const TaskId map : maps) {
    for (const VmId vm : input.hints(map)) ++bucket_ends[get_bucket_index(get_location(vm))];
  }
  std::partial_sum(bucket_ends.begin(), bucket_ends.end(), bucket_ends.begin());
  for (std::size_t remaining_count = input.get_split_count(); remaining_count > 0; --remaining_count) {
    const TaskId map{remaining_count - 1};
    for (const VmId vm : input.hints(map))
      link_entry(--bucket_ends[get_bucket_index(get_location(vm))], get_location(vm), map);
  }
}

void PendingMaps::LocationIndex::push_front(std::uint32_t location, TaskId map) {
  entries_.emplace_back();
  link_entry(static_cast<std::uint32_t>(entries_.size() - 1), location, map);
}

PendingMaps::PendingMaps(const InputFile& input, const Cluster& cluster)
    : is_pending_(input.get_split_count()),
      count_(input.get_split_count()),
      by_vm_(input, cluster.worker_count, [](VmId vm) { return vm.value; }),
      by_rack_(input, cluster.racks.size(), [&](VmId vm) { return cluster.vms[vm].rack.value; }) {
  is_pending_.set();
}

void PendingMaps::remove(TaskId map) {
  is_pending_.reset(map.value);
  std::erase(failed_maps_, map);
  if (--count_ > 0 && map == first_) first_ = TaskId{is_pending_.find_next(map.value)};
}

void PendingMaps::requeue(TaskId map, const InputFile& input, const Cluster& cluster) {
  mark_pending(map);
  for (const VmId vm : input.hints(map)) {
    by_vm_.push_front(vm.value, map);
    by_rack_.push_front(cluster.vms[vm].rack.value, map);
  }
}

void PendingMaps::requeue_failed(TaskId map) {
  mark_pending(map);
  failed_maps_.push_back(map);
}

void PendingMaps::mark_pending(TaskId map) {
  is_pending_.set(map.value);
  first_ = count_++ == 0 ? map : std::min(first_, map);
}

}  // namespace pherosweep
