#pragma once

#include <optional>

#include "model/pending_maps.hpp"

namespace pherosweep {

/// Returns a pending map that satisfies `predicate`: one with a preferred host in `rack`, or else any. Like
/// the PendingMaps queries, it tests a bounded number of maps.
template <class Predicate>
std::optional<TaskId> find_rack_local_or_any(const PendingMaps& maps, RackId rack, Predicate predicate) {
  if (const std::optional<TaskId> map = maps.find_local(rack, predicate)) return map;
  return maps.find_any(predicate);
}

}  // namespace pherosweep
