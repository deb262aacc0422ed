#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace pherosweep {

/// The MPI tags of the messages between the master and the workers.
enum class Tag {
  ready,         ///< to the master: the worker's thread count
  error,         ///< to the master: the error that stopped the worker
  runs,          ///< to a worker: runs to simulate
  last_runs,     ///< to a worker: runs to simulate, after which no unassigned run remains
  results,       ///< to the master: encoded run records
  revoke,        ///< to a worker: return the queued runs that have not started
  revoked_runs,  ///< to the master: the runs returned in response to `revoke`
  signaled,      ///< to the master: the worker received a stop signal
  stop,          ///< to a worker: abandon all runs and exit
  stopped,       ///< to the master: the worker's last message
};

/// The interval at which the master and the workers poll for messages.
inline constexpr Seconds poll_period{0.004};
/// How long a rank with queued runs buffers its records, to send them in one message.
inline constexpr Seconds report_period{0.025};

inline std::string pack_runs(std::span<const std::size_t> runs) {
  return {reinterpret_cast<const char*>(runs.data()), runs.size_bytes()};
}

inline std::vector<std::size_t> unpack_runs(std::string_view bytes) {
  std::vector<std::size_t> runs(bytes.size() / sizeof(std::size_t));
  bytes.copy(reinterpret_cast<char*>(runs.data()), runs.size() * sizeof(std::size_t));
  return runs;
}

}  // namespace pherosweep
