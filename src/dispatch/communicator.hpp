#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/protocol.hpp"

namespace pherosweep {

struct Message {
  int source;
  Tag tag;
  std::string bytes;
};

/// Passes messages between the ranks of this job. MPI is initialized only if a launcher started several
/// tasks, because initialization is slow and can fail. After setup no call blocks on another rank, because
/// MPI's blocking calls busy-wait. Not thread-safe.
class Communicator {
 public:
  /// Throws InputError if srun started several tasks without an MPI plugin, or if the size of MPI_COMM_WORLD
  /// differs from the launcher's task count.
  Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  int get_rank() const { return rank_; }
  int size() const { return size_; }

  struct NodeLocalValues {
    std::vector<std::string> values;  ///< one from each rank on this node
    std::size_t local_rank;
  };
  /// Returns the `value` of each rank on this node. Collective: all ranks must pass values of equal length.
  NodeLocalValues gather_on_node(const std::string& value) const;

  void send(int destination, Tag tag, std::string bytes = {});
  /// Returns the next received message, if any. Messages from one rank arrive in order. Kills this process if
  /// mpirun has exited.
  std::optional<Message> receive();
  /// Returns whether every send has completed, which must be true before the Communicator is destroyed.
  bool are_sends_complete();

 private:
  struct PendingRequests;

  int rank_ = 0;
  int size_ = 1;
  int launcher_pid_ = 0;  ///< the PID of Open MPI's mpirun or its daemon, or 0 under any other parent
  std::unique_ptr<PendingRequests> pending_requests_;  ///< null without MPI
};

}  // namespace pherosweep
