#pragma once

#include <cstdint>

#include "core/enum_names.hpp"
#include "core/units.hpp"
#include "engine/flow_path.hpp"
#include "model/ids.hpp"

namespace pherosweep {

enum class TransferType {
  read,        ///< a map reads a block slice
  map_output,  ///< a map writes its output to the local disk
  fetch,       ///< a reducer fetches map output
  spill,       ///< a reducer writes fetched data to the local disk
  reduce,      ///< a reducer processes its input
  write,       ///< a task writes its output to HDFS
  cache_fill,  ///< a VM writes a remote block to its block cache
  migration,   ///< the placement policy moves a replica
  repair,      ///< HDFS replaces a replica of a lost node
  start,       ///< a task's start-up computation, which uses no disk or link
};
inline constexpr auto transfer_type_names =
    make_enum_names<TransferType>({{TransferType::read, "read"},
                                   {TransferType::map_output, "map_output"},
                                   {TransferType::fetch, "fetch"},
                                   {TransferType::spill, "spill"},
                                   {TransferType::reduce, "reduce"},
                                   {TransferType::write, "write"},
                                   {TransferType::cache_fill, "cache_fill"},
                                   {TransferType::migration, "migration"},
                                   {TransferType::repair, "repair"},
                                   {TransferType::start, "start"}});

/// A movement of `bytes` over `path`, during which `max_rate` is constant.
struct Transfer {
  AttemptId attempt;
  TransferType type = TransferType::read;
  Bytes bytes;
  Path path;
  Rate max_rate = infinite_rate;
  std::uint32_t tag = 0;  ///< opaque value, passed back to the code that started the transfer
};

}  // namespace pherosweep
