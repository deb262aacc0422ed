#include "model/state/shuffle_fetcher.hpp"

#include <algorithm>
#include <utility>

namespace pherosweep {
namespace {

constexpr std::uint32_t max_outputs_per_fetch = 20;

}  // namespace

void ShuffleFetcher::update_map_outputs(const MapOutputs& outputs) {
  cursors_.resize(outputs.get_source_count());
  for (; known_count_ < outputs.size(); ++known_count_) {
    const SourceId source = outputs.get_source(known_count_);
    Cursor& cursor = cursors_[source];
    ++cursor.known_count;
    const std::optional<MapOutputs::OutputLocation> location = outputs.get_replaced_output(source);
    if (location && cursors_[location->source].fetched_count > location->index) {
      cursor.fetched_count = cursor.known_count;
    } else if (!std::exchange(cursor.is_pending, true)) {
      idle_sources_.push_back(source);
    }
  }
}

ShuffleFetcher::Fetch ShuffleFetcher::begin_fetch(const MapOutputs& outputs, RandomStream& random) {
  const SourceId source =
      std::exchange(idle_sources_[random.uniform_index(idle_sources_.size())], idle_sources_.back());
  idle_sources_.pop_back();
  Cursor& cursor = cursors_[source];
  const auto get_prefix_bytes = [&](std::size_t count) {
    return get_partition_bytes(outputs.get_cumulative_bytes(source, count));
  };
  cursor.in_flight_count =
      static_cast<std::uint8_t>(std::min(cursor.known_count - cursor.fetched_count, max_outputs_per_fetch));
  return {source, get_prefix_bytes(cursor.fetched_count + cursor.in_flight_count) -
                      get_prefix_bytes(cursor.fetched_count)};
}

void ShuffleFetcher::end_fetch(SourceId source) {
  Cursor& cursor = cursors_[source];
  cursor.fetched_count += cursor.in_flight_count;
  fetched_count_ += cursor.in_flight_count;
  cursor.is_pending = cursor.fetched_count < cursor.known_count;
  if (cursor.is_pending) idle_sources_.push_back(source);
}

}  // namespace pherosweep
