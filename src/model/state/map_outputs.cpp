#include "model/state/map_outputs.hpp"

#include <utility>

namespace pherosweep {

void MapOutputs::add(TaskId map, VmId vm, Bytes bytes) {
  map_by_output_.push_back(map);
  if (const auto lost_entry = lost_outputs_.extract(map)) {
    // Reusing the lost output's prefix sums gives each reducer a partition of the same size as before.
    const OutputLocation location = lost_entry.mapped();
    const Bytes start_offset = get_cumulative_bytes(location.source, location.index);
    source_by_output_.push_back(sources_.add({vm, {start_offset, start_offset + bytes}, location}));
    return;
  }
  const auto [entry, is_new] = source_by_vm_.try_emplace(vm, sources_.size());
  if (is_new) sources_.push_back({vm});
  std::vector<Bytes>& cumulative_bytes = sources_[entry->second].cumulative_bytes;
  cumulative_bytes.push_back(cumulative_bytes.back() + bytes);
  source_by_output_.push_back(entry->second);
}

std::vector<TaskId> MapOutputs::invalidate_vm(VmId vm) {
  std::map<SourceId, std::uint32_t> next_index_by_source;
  for (const SourceId id : sources_.get_ids()) {
    if (sources_[id].vm == vm && !std::exchange(sources_[id].is_lost, true)) next_index_by_source[id] = 0;
  }
  std::vector<TaskId> maps;
  for (std::size_t output_index = 0; output_index < source_by_output_.size() && !next_index_by_source.empty();
       ++output_index) {
    const auto it = next_index_by_source.find(source_by_output_[output_index]);
    if (it == next_index_by_source.end()) continue;
    lost_outputs_[maps.emplace_back(map_by_output_[output_index])] = {it->first, it->second++};
  }
  return maps;
}

}  // namespace pherosweep
