#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dispatch/communicator.hpp"
#include "dispatch/load_balancer.hpp"
#include "dispatch/simulation_thread_pool.hpp"

namespace pherosweep {

/// Rank 0, which dispatches runs to every rank, including itself, and collects their records.
class Master {
 public:
  Master(Communicator& communicator, ThreadConfig thread_config);
  Master(const Master&) = delete;
  Master& operator=(const Master&) = delete;
  /// Stops the workers and waits for their acknowledgements, even if the sweep ended with an error.
  ~Master();

  /// Waits until every worker is ready, and returns the total thread count of all ranks. Throws InputError if
  /// a worker failed to start.
  std::size_t wait_for_workers();

  /// Receives finished runs and their records. It must record them in the run queue's RunTracker, and returns
  /// whether to continue the sweep.
  using ResultCallback = std::function<bool(std::span<const std::size_t>, std::span<const RunRecord>)>;
  /// Executes `run_queue` until it is complete, a stop signal arrives or `on_results` returns false. Calls
  /// `on_results` several times a second.
  void run(const ValidatedSweep& runs, RunQueue& run_queue, const ResultCallback& on_results);

 private:
  struct ResultBatch {
    std::vector<std::size_t> runs;
    std::vector<RunRecord> records;
  };

  void dispatch_runs(LoadBalancer& load_balancer, SimulationThreadPool& thread_pool);
  /// Handles the workers' control messages (ready, signaled, error), and returns the next other message, if
  /// any.
  std::optional<Message> receive_message();
  ResultBatch collect_results(LoadBalancer& load_balancer, SimulationThreadPool& thread_pool);
  void stop_workers();

  Communicator& communicator_;
  ThreadConfig thread_config_;
  std::vector<std::size_t> thread_counts_by_rank_;  ///< 0 until the rank is ready
  bool is_worker_signaled_ = false;
  bool has_sent_stop_ = false;
};

}  // namespace pherosweep
