#include "model/tasks/hdfs_writer.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace pherosweep {

void HdfsWriter::write_output(AttemptId id, Bytes bytes) {
  AttemptState& attempt = jobs_.get_attempt(id);
  attempt.output.remaining_bytes = bytes;
  attempt.random = RandomStream(jobs_.get_job(attempt.job).key / "output" / attempt.task.value);
  write_next_block(id);
}

void HdfsWriter::on_write_complete(AttemptId id) {
  if (--jobs_.get_attempt(id).active_transfer_count == 0) write_next_block(id);
}

void HdfsWriter::write_next_block(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  if (attempt.output.remaining_bytes.value == 0)
    return runtime_.post_transition(AttemptTransition::Kind::succeeded, id);
  const Bytes bytes = std::min(attempt.output.remaining_bytes, view_.config.block_size);
  attempt.output.remaining_bytes -= bytes;
  write_block(id, bytes);
}

/// A pipeline is one flow over all its hops. A flow may cross each resource only once, and at most
/// max_path_length of them, so a hop that would break either rule starts a second, parallel flow.
void HdfsWriter::write_block(AttemptId id, Bytes bytes) {
  AttemptState& attempt = jobs_.get_attempt(id);
  const Cluster& cluster = view_.cluster;
  boost::container::small_vector<VmId, 8> replicas(hdfs_.get_replica_count());
  hdfs_.get_placement().choose_targets(attempt.vm, attempt.random, {replicas.data(), replicas.size()});

  Transfer segment{id, TransferType::write, bytes, {}};
  const auto start_segment = [&] {
    ++attempt.active_transfer_count;
    runtime_.start_transfer(segment);
    segment.path.clear();
  };
  VmId sender = attempt.vm;
  for (const VmId replica : replicas) {
    Path hop;
    cluster.append_route(sender, replica, hop);
    for (const ResourceId disk :
         runtime_.prepare_write_path(jobs_.get_job(attempt.job), replica, bytes, TransferType::write))
      hop.push_back(disk);
    const bool has_duplicate_resource =
        std::find_first_of(hop.begin(), hop.end(), segment.path.begin(), segment.path.end()) != hop.end();
    if (has_duplicate_resource || segment.path.size() + hop.size() > max_path_length) start_segment();
    segment.path.insert(segment.path.end(), hop.begin(), hop.end());
    attempt.output.written_bytes += bytes;
    if (cluster.get_locality(sender, replica) == Locality::off_rack) attempt.output.off_rack_bytes += bytes;
    sender = replica;
  }
  start_segment();
}

}  // namespace pherosweep
