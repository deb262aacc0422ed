#pragma once

#include "policies/scheduling/forager/load_forecast.hpp"
#include "policies/scheduling/forager/pending_block_index.hpp"

namespace pherosweep {

/// The earliest end of a job's pending maps, and the allocation that achieves it.
struct MapForecast {
  Seconds end = infinite_time;
  Bytes split_bytes;  ///< mean size of a pending split
  std::size_t slices_per_split = 1;
  /// A split counts as local on a VM that stores this many of its slices. It is the largest number that all
  /// splits can have at once.
  std::size_t min_local_slices = 1;
  double remote_split_count = 0;    ///< splits that must run remotely to finish by `end`
  double off_rack_split_count = 0;  ///< the part of `remote_split_count` that reads from other racks
  bool exceeds_remote_read_budget = false;
  IdVector<VmId, std::size_t> quotas;  ///< slices that each VM's disk can serve by `end`
};

/// Remote splits may read `remote_read_budget` slices remotely that would otherwise have been local; an
/// off-rack slice counts twice. The budget is exceeded only where it would lengthen the job by more than
/// `max_delay_fraction`.
struct TrafficLimit {
  double remote_read_budget;
  double max_delay_fraction;
};

/// Finds the earliest time by which the containers, disks, NICs and uplinks can process the slices in
/// `block_index`. Splits run locally where possible. Otherwise a free container is paired with an idle disk
/// in its own rack, or else in another rack. On a large cluster, only the racks that store the slices and a
/// few more are counted.
MapForecast forecast_maps(const Job& job, const PendingBlockIndex& block_index, const LoadForecast& load,
                          const View& view, TrafficLimit limit);

}  // namespace pherosweep
