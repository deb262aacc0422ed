#pragma once

#include <boost/container/small_vector.hpp>
#include <cmath>
#include <vector>

#include "model/attempt.hpp"
#include "model/fault_config.hpp"
#include "model/hdfs/input_file.hpp"
#include "model/state/shuffle_fetcher.hpp"

namespace pherosweep {

/// The full state of an attempt from its grant to its end. Policies see only the base class.
struct alignas(64) AttemptState : Attempt {
  /// Distinguishes this attempt's events from those of an earlier attempt with the same id. Zero once the
  /// attempt has stopped.
  std::uint64_t serial = 0;
  std::size_t running_index = 0;  ///< a map's index in JobState::running_attempts
  Resources allocation;
  Phase phase = Phase::launch;
  Seconds phase_start_time;
  Seconds launch_time;
  Seconds report_time;
  double reported_progress = 0;
  InjectedFault injected_fault;
  bool is_computing = false;
  Bytes processed_bytes;  ///< input bytes processed by transfers that have ended
  RandomStream random;
  int active_transfer_count = 0;

  struct Output {
    Bytes remaining_bytes;
    Bytes written_bytes;  ///< summed over all replicas
    Bytes off_rack_bytes;
  } output;

  struct Map {
    boost::container::small_vector<VmId, 2> sources;  ///< the source of each slice started so far
    /// The replicas of those slices when they were read, concatenated.
    boost::container::small_vector<VmId, 4> replica_vms;
    std::vector<Reservation> reservations;
    std::vector<ReadAssignment> read_assignments;
    Bytes slice_end_offset;  ///< `processed_bytes` at the end of the current slice
    Seconds read_duration;
  } map;

  struct Reduce {
    ShuffleFetcher fetcher;
    Bytes fetched_bytes;
    Bytes off_rack_bytes;
    Bytes in_memory_bytes;  ///< fetched, and not yet being spilled
    Bytes reserved_bytes;   ///< shuffle buffer in use: being fetched, in memory or being spilled
    bool is_spilling = false;
  } reduce;

  /// Returns the bytes of `input` until the injected failure, or the remaining bytes + 1 if none is injected.
  Bytes get_bytes_until_failure(Bytes input) const {
    if (injected_fault.failure_fraction == 1) return input - processed_bytes + Bytes{1};
    return round_to_bytes(std::floor(input.to_double() * injected_fault.failure_fraction)) - processed_bytes;
  }
};

}  // namespace pherosweep
