#pragma once

#include <boost/container/flat_map.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/units.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// Identifies, within one job, a source: the map outputs on one VM.
using SourceId = Id<struct SourceTag>;

/// The outputs of a job's finished maps, grouped into sources by the VM that stores them.
class MapOutputs {
 public:
  /// The index of an output within its source.
  struct OutputLocation {
    SourceId source;
    std::uint32_t index;
  };

  /// Adds the output of `map`. An output that replaces a lost one becomes a separate source, so that only the
  /// reducers that lack it fetch it.
  void add(TaskId map, VmId vm, Bytes bytes);
  /// Marks the outputs on `vm` as lost, and returns their maps. A second call returns none.
  std::vector<TaskId> invalidate_vm(VmId vm);

  std::size_t size() const { return source_by_output_.size(); }
  std::size_t get_source_count() const { return sources_.size(); }
  SourceId get_source(std::size_t output_index) const { return source_by_output_[output_index]; }
  VmId get_vm(SourceId source) const { return sources_[source].vm; }
  std::optional<OutputLocation> get_replaced_output(SourceId source) const {
    return sources_[source].replaced_output;
  }
  /// Returns a prefix sum: the source's base offset plus the sizes of its first `output_count` outputs.
  Bytes get_cumulative_bytes(SourceId source, std::size_t output_count) const {
    return sources_[source].cumulative_bytes[output_count];
  }

 private:
  struct Source {
    VmId vm;
    std::vector<Bytes> cumulative_bytes{Bytes{}};
    std::optional<OutputLocation> replaced_output{};
    bool is_lost = false;
  };

  IdVector<SourceId, Source> sources_;
  boost::container::flat_map<VmId, SourceId> source_by_vm_;
  std::vector<SourceId> source_by_output_;
  std::vector<TaskId> map_by_output_;  ///< parallel to `source_by_output_`
  std::map<TaskId, OutputLocation> lost_outputs_;
};

}  // namespace pherosweep
