#include "model/state/metrics_collector.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace pherosweep {

MapReport MetricsCollector::record_map_success(const AttemptState& attempt) {
  record_output(attempt);
  ++jobs_.get_job(attempt.job).metrics.maps;
  map_latencies_.push_back((view_.now - attempt.grant_time).value);
  return record_map_reads(attempt);
}

void MetricsCollector::record_reduce_success(const AttemptState& attempt) {
  record_output(attempt);
  ++jobs_.get_job(attempt.job).metrics.reduces;
  metrics_.reduce_latency += (view_.now - attempt.grant_time).value;
  metrics_.shuffle_bytes += attempt.reduce.fetched_bytes.to_double();
  metrics_.shuffle_cross_rack += attempt.reduce.off_rack_bytes.to_double();
}

void MetricsCollector::record_output(const AttemptState& attempt) {
  metrics_.output_bytes += attempt.output.written_bytes.to_double();
  metrics_.output_cross_rack += attempt.output.off_rack_bytes.to_double();
}

MapReport MetricsCollector::record_map_reads(const AttemptState& attempt) {
  JobState& job = jobs_.get_job(attempt.job);
  MapReport report{attempt.job,
                   attempt.vm,
                   view_.now - attempt.grant_time,
                   attempt.map.read_duration,
                   attempt.processed_bytes,
                   {},
                   {}};
  const std::span<const BlockSlice> slices = job.input.get_slices(attempt.task);
  boost::container::small_vector<VmId, 64> replica_vms;
  for (std::size_t index = 0; index < slices.size(); ++index) {
    const BlockSlice& slice = slices[index];
    const VmId source = attempt.map.sources[index];
    const std::size_t replica_count = attempt.map.replica_vms.size() / slices.size();
    const VmId* first_replica = &attempt.map.replica_vms[index * replica_count];
    boost::container::small_vector<VmId, 8> slice_replicas(first_replica, first_replica + replica_count);
    if (!std::ranges::contains(slice_replicas, source)) {
      ++metrics_.blocks_cached;
      slice_replicas.push_back(source);
    }
    observer_.on_block_read(
        attempt, {slice.block, slice.bytes, source, {slice_replicas.data(), slice_replicas.size()}});
    if (slices.size() > 1) {
      replica_vms.insert(replica_vms.end(), slice_replicas.begin(), slice_replicas.end());
      for (const VmId vm : job.input.get_cached_vms(slice.block)) {
        if (!std::ranges::contains(slice_replicas, vm)) replica_vms.push_back(vm);
      }
    }
    const Locality locality = view_.cluster.get_locality(source, attempt.vm);
    if (locality == Locality::node) {
      ++metrics_.blocks_node_local;
      report.local_bytes += slice.bytes;
      continue;
    }
    if (locality == Locality::off_rack) report.off_rack_bytes += slice.bytes;
    ++job.metrics.nnle;
    ++(locality == Locality::rack ? metrics_.blocks_rack_local : metrics_.blocks_off_rack);
    (locality == Locality::rack ? metrics_.abc_rack : metrics_.abc_cross_rack) += slice.bytes.to_double();
  }
  if (slices.size() > 1)
    metrics_.nnle_bound +=
        static_cast<double>(count_min_remote_slices(slices.size(), {replica_vms.data(), replica_vms.size()}));
  return report;
}

std::size_t MetricsCollector::count_min_remote_slices(std::size_t slice_count,
                                                      std::span<const VmId> replica_vms) {
  std::uint32_t max_local_count = 0;
  for (const VmId vm : replica_vms)
    max_local_count = std::max(max_local_count, ++scratch_replica_counts_[vm]);
  for (const VmId vm : replica_vms) scratch_replica_counts_[vm] = 0;
  return slice_count - max_local_count;
}

}  // namespace pherosweep
