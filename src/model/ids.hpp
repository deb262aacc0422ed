#pragma once

#include <array>

#include "core/enum_names.hpp"
#include "core/ids.hpp"

namespace pherosweep {

using RackId = Id<struct RackTag>;
using HostId = Id<struct HostTag>;
using VmId = Id<struct VmTag>;
/// Jobs are numbered in order of submission, across all rounds.
using JobId = Id<struct JobTag>;
/// Identifies a job's input, which is the same in every round. Equals the job's JobId in the first round.
using DatasetId = Id<struct DatasetTag>;
/// Identifies a map or a reducer within its job and kind.
using TaskId = Id<struct TaskTag>;
/// Identifies a block within its job's input.
using BlockId = Id<struct BlockTag>;
using AttemptId = Id<struct AttemptTag>;
using QueueId = Id<struct QueueTag>;

enum class TaskKind { map, reduce };
inline constexpr std::array task_kinds{TaskKind::map, TaskKind::reduce};
inline constexpr auto task_kind_names =
    make_enum_names<TaskKind>({{TaskKind::map, "map"}, {TaskKind::reduce, "reduce"}});

/// A pair of values, indexed by TaskKind.
template <class Value>
struct ByKind {
  Value map{};
  Value reduce{};

  Value& operator[](TaskKind kind) { return kind == TaskKind::map ? map : reduce; }
  const Value& operator[](TaskKind kind) const { return kind == TaskKind::map ? map : reduce; }
};

/// One flag per worker, such as whether it has failed.
using VmMask = IdVector<VmId, std::uint8_t>;

/// The location of data relative to a VM: on that VM, on another VM of its rack, or in another rack.
enum class Locality { node, rack, off_rack };

}  // namespace pherosweep
