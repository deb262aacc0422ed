#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <thread>
#include <vector>

#include "dispatch/thread_config.hpp"
#include "sweep/planning/execute_run.hpp"

namespace pherosweep {

/// The simulation threads of one rank. Together with the OpenMP threads of their ant colonies, they never use
/// more than ThreadConfig::count cores.
class SimulationThreadPool {
 public:
  SimulationThreadPool(const Sweep& sweep, InputFileCache& inputs, ThreadConfig thread_config);
  SimulationThreadPool(const SimulationThreadPool&) = delete;
  SimulationThreadPool& operator=(const SimulationThreadPool&) = delete;
  ~SimulationThreadPool() { stop(); }

  /// Queues `runs`. `is_last` means that no unassigned run remains, so these runs may divide the spare cores
  /// among their colonies.
  void submit_runs(std::span<const std::size_t> runs, bool is_last);
  /// Removes and returns the queued runs for which no thread is idle.
  std::vector<std::size_t> revoke_queued_runs();
  /// Returns true as soon as the queue is empty and a record is ready, or false after `timeout`.
  bool wait_for_results(Seconds timeout);
  std::vector<RunRecord> collect_results();
  /// Cancels the running simulations and discards their records.
  void stop();

 private:
  /// The prepared scenario of the last combination that a thread ran.
  struct ScenarioCache {
    std::size_t combination = 0;
    std::optional<PreparedScenario> prepared;
  };

  /// The main loop of a thread. Only the leader thread executes runs that use all cores, so that the rank has
  /// only one OpenMP thread team.
  void run_thread(bool is_leader);
  /// Executes `run` and sets `core_count` to the number of cores acquired. Returns nothing if the run must be
  /// passed to the leader thread.
  std::optional<RunRecord> try_run(std::size_t run, ScenarioCache& cache, bool is_leader, int& core_count);
  /// Blocks until the cores that a run requires are free, and returns the number acquired.
  int acquire_cores(bool uses_colonies);

  const Sweep& sweep_;
  InputFileCache& inputs_;
  const ThreadConfig thread_config_;
  std::stop_source stop_source_;
  std::mutex mutex_;
  std::condition_variable work_added_;
  std::condition_variable cores_freed_;
  std::condition_variable result_ready_;
  std::deque<std::size_t> queued_runs_;
  std::deque<std::size_t> leader_runs_;
  std::vector<RunRecord> records_;
  int free_core_count_;
  std::size_t idle_thread_count_;
  std::size_t unstarted_count_ = 0;  ///< runs that are queued, or dequeued but still waiting for cores
  bool is_last_batch_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace pherosweep
