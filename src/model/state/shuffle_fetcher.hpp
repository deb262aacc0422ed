#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/random.hpp"
#include "model/state/map_outputs.hpp"

namespace pherosweep {

/// Tracks which map outputs one reducer knows of and has fetched. It stores two counts for each source, so
/// that no state is kept for each pair of map and reducer.
class ShuffleFetcher {
 public:
  ShuffleFetcher() = default;
  /// `fraction` is this reducer's part of all map output. By default the partitions are equal.
  ShuffleFetcher(TaskId reducer, int reducer_count, std::optional<double> fraction = {})
      : reducer_index_(reducer.value), reducer_count_(reducer_count), fraction_(fraction) {}

  /// Returns this reducer's partition of `total`. Equal partitions sum to exactly `total` (Hermite's
  /// identity).
  Bytes get_partition_bytes(Bytes total) const {
    return fraction_ ? round_to_bytes(total.to_double() * *fraction_)
                     : Bytes{(total.value + reducer_index_) / reducer_count_};
  }

  /// Registers the outputs that were added to `outputs` since the last call.
  void update_map_outputs(const MapOutputs& outputs);
  /// Returns the number of map outputs fetched so far.
  std::size_t get_fetched_count() const { return fetched_count_; }
  /// Returns whether any idle source has a known output that has not been fetched.
  bool can_fetch() const { return !idle_sources_.empty(); }

  struct Fetch {
    SourceId source;
    Bytes bytes;
  };
  /// Starts a fetch of up to 20 outputs from a random idle source. The source is busy until end_fetch(), and
  /// so for ever if the fetch fails.
  Fetch begin_fetch(const MapOutputs& outputs, RandomStream& random);
  void end_fetch(SourceId source);

 private:
  struct Cursor {
    std::uint32_t known_count = 0;
    std::uint32_t fetched_count = 0;
    std::uint8_t in_flight_count = 0;
    bool is_pending = false;  ///< the source is in `idle_sources_` or is being fetched from
  };

  std::int64_t reducer_index_ = 0;
  std::int64_t reducer_count_ = 1;
  std::optional<double> fraction_;
  std::size_t known_count_ = 0;
  std::size_t fetched_count_ = 0;
  IdVector<SourceId, Cursor> cursors_;
  std::vector<SourceId> idle_sources_;
};

}  // namespace pherosweep
