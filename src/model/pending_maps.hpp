#pragma once

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/hdfs/input_file.hpp"

namespace pherosweep {

/// The maps of a job that have no container. A query returns the lowest-numbered matching map, in amortized
/// constant time, except that find_local() returns requeued maps first.
class PendingMaps {
 public:
  PendingMaps() = default;
  PendingMaps(const InputFile& input, const Cluster& cluster);

  std::size_t count() const { return count_; }
  bool contains(TaskId map) const { return is_pending_[map.value]; }
  /// Returns the lowest-numbered pending map. Requires count() > 0.
  TaskId get_first() const { return first_; }
  /// Returns a pending map with a preferred host that is `vm`, or is in `rack`.
  std::optional<TaskId> find_local(VmId vm) const { return find_local(vm, accept_any); }
  std::optional<TaskId> find_local(RackId rack) const { return find_local(rack, accept_any); }

  // These overloads return only a map that satisfies `predicate`, and test at most `max_probe_count` maps.
  template <class Predicate>
  std::optional<TaskId> find_local(VmId vm, Predicate predicate) const {
    return by_vm_.find(vm.value, *this, predicate);
  }
  template <class Predicate>
  std::optional<TaskId> find_local(RackId rack, Predicate predicate) const {
    return by_rack_.find(rack.value, *this, predicate);
  }
  template <class Predicate>
  std::optional<TaskId> find_any(Predicate predicate) const {
    std::size_t map_index = first_.value;
    for (std::size_t probe_count = 0; probe_count < std::min(count_, max_probe_count); ++probe_count) {
      if (probe_count > 0) map_index = is_pending_.find_next(map_index);
      if (predicate(TaskId{map_index})) return TaskId{map_index};
    }
    return std::nullopt;
  }

  /// Returns a pending map whose last attempt failed. Its retry precedes the job's other tasks, and ignores
  /// locality.
  std::optional<TaskId> get_failed_map() const {
    return failed_maps_.empty() ? std::nullopt : std::optional(failed_maps_.front());
  }

  void remove(TaskId map);
  /// Makes `map` pending again, ahead of the other maps at its preferred hosts.
  void requeue(TaskId map, const InputFile& input, const Cluster& cluster);
  void requeue_failed(TaskId map);

 private:
  static constexpr std::size_t max_probe_count = 64;
  static bool accept_any(TaskId /*map*/) { return true; }

  /// A chained hash table from a location (VM or rack) to maps, sized for the job rather than the cluster.
  /// find() lazily unlinks the maps that are no longer pending.
  class LocationIndex {
   public:
    LocationIndex() = default;
    /// Inserts each map at `get_location(vm)` for each of its preferred hosts. Each chain is contiguous in
    /// memory, for cache locality.
    template <class GetLocation>
    LocationIndex(const InputFile& input, std::size_t location_count, GetLocation get_location);
    void push_front(std::uint32_t location, TaskId map);
    template <class Predicate>
    std::optional<TaskId> find(std::uint32_t location, const PendingMaps& maps, Predicate predicate) {
      std::size_t probe_count = 0;
      for (std::uint32_t* next = &get_head(location);
           *next != end_of_chain && probe_count < max_probe_count;) {
        Entry& entry = entries_[*next];
        if (!maps.contains(entry.map)) {
          *next = entry.next;
          continue;
        }
        if (entry.location == location && predicate(entry.map)) return entry.map;
        probe_count += entry.location == location ? 1 : 0;
        next = &entry.next;
      }
      return std::nullopt;
    }

   private:
    static constexpr std::uint32_t end_of_chain = UINT32_MAX;
    struct Entry {
      std::uint32_t location;
      TaskId map;
      std::uint32_t next;
    };
    std::size_t get_bucket_index(std::uint32_t location) const { return location & (heads_.size() - 1); }
    std::uint32_t& get_head(std::uint32_t location) { return heads_[get_bucket_index(location)]; }
    void link_entry(std::uint32_t entry_index, std::uint32_t location, TaskId map) {
      entries_[entry_index] = {location, map, std::exchange(get_head(location), entry_index)};
    }

    std::vector<std::uint32_t> heads_;
    std::vector<Entry> entries_;
  };

  void mark_pending(TaskId map);

  boost::dynamic_bitset<> is_pending_;
  std::vector<TaskId> failed_maps_;
  std::size_t count_ = 0;
  TaskId first_;
  mutable LocationIndex by_vm_;
  mutable LocationIndex by_rack_;
};

}  // namespace pherosweep
