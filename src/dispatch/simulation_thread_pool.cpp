#include "dispatch/simulation_thread_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace pherosweep {

SimulationThreadPool::SimulationThreadPool(const Sweep& sweep, InputFileCache& inputs,
                                           ThreadConfig thread_config)
    : sweep_(sweep),
      inputs_(inputs),
      thread_config_(thread_config),
      free_core_count_(thread_config.count),
      idle_thread_count_(static_cast<std::size_t>(thread_config.count)) {
  try {
    for (int index = 0; index < thread_config.count; ++index)
      threads_.emplace_back([this, index] { run_thread(index == 0); });
  } catch (const std::system_error& error) {
    stop();
    throw InputError(fmt::format("cannot start {} threads: {}; pass a smaller --threads", thread_config.count,
                                 error.what()));
  }
}

void SimulationThreadPool::stop() {
  const std::scoped_lock lock(mutex_);
  stop_source_.request_stop();
  work_added_.notify_all();
}

void SimulationThreadPool::submit_runs(std::span<const std::size_t> runs, bool is_last) {
  {
    const std::scoped_lock lock(mutex_);
    queued_runs_.append_range(runs);
    unstarted_count_ += runs.size();
    is_last_batch_ = is_last;
  }
  work_added_.notify_all();
}

std::vector<std::size_t> SimulationThreadPool::revoke_queued_runs() {
  const std::scoped_lock lock(mutex_);
  const auto first =
      queued_runs_.begin() + static_cast<std::ptrdiff_t>(std::min(idle_thread_count_, queued_runs_.size()));
  std::vector<std::size_t> revoked_runs(first, queued_runs_.end());
  queued_runs_.erase(first, queued_runs_.end());
  unstarted_count_ -= revoked_runs.size();
  return revoked_runs;
}

bool SimulationThreadPool::wait_for_results(Seconds timeout) {
  std::unique_lock lock(mutex_);
  return result_ready_.wait_for(lock, std::chrono::duration<double>(timeout.value),
                                [&] { return queued_runs_.empty() && !records_.empty(); });
}

std::vector<RunRecord> SimulationThreadPool::collect_results() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(records_, {});
}

int SimulationThreadPool::acquire_cores(bool uses_colonies) {
  std::unique_lock lock(mutex_);
  const int required_cores =
      uses_colonies && thread_config_.prefers_colony_parallelism ? thread_config_.count : 1;
  cores_freed_.wait(lock, [&] { return free_core_count_ >= required_cores; });
  const int spare_cores =
      uses_colonies && is_last_batch_
          ? static_cast<int>(static_cast<std::size_t>(free_core_count_) / unstarted_count_)
          : 0;
  const int core_count = std::max(required_cores, spare_cores);
  free_core_count_ -= core_count;
  --unstarted_count_;
  return core_count;
}

std::optional<RunRecord> SimulationThreadPool::try_run(std::size_t run, ScenarioCache& cache, bool is_leader,
                                                       int& core_count) {
  if (!cache.prepared || cache.combination != run / sweep_.repeat_count) {
    try {
      cache = {run / sweep_.repeat_count,
               prepare_scenario(sweep_.get_settings(run / sweep_.repeat_count), inputs_)};
    } catch (const std::exception& error) {
      // The master validated this scenario, so this rank must have different inputs. Simulation id 0 makes
      // the master report the mismatch.
      core_count = acquire_cores(false);
      return RunRecord{0, error.what(), {}};
    }
  }
  const PreparedScenario& prepared = *cache.prepared;
  if (prepared.uses_colonies && thread_config_.prefers_colony_parallelism && !is_leader) return std::nullopt;
  core_count = acquire_cores(prepared.uses_colonies);
  set_team_affinity(core_count);
  return execute_run(prepared, sweep_, run,
                     {.thread_count = core_count, .stop_token = stop_source_.get_token()});
}

void SimulationThreadPool::run_thread(bool is_leader) {
  ScenarioCache cache;
  std::unique_lock lock(mutex_);
  const auto get_queue = [&]() -> auto& {
    return is_leader && !leader_runs_.empty() ? leader_runs_ : queued_runs_;
  };
  while (true) {
    work_added_.wait(lock, [&] { return stop_source_.stop_requested() || !get_queue().empty(); });
    if (stop_source_.stop_requested()) return;
    const std::size_t run = get_queue().front();
    get_queue().pop_front();
    --idle_thread_count_;
    lock.unlock();
    int core_count = 0;
    std::optional<RunRecord> record = try_run(run, cache, is_leader, core_count);
    lock.lock();

    ++idle_thread_count_;
    free_core_count_ += core_count;
    cores_freed_.notify_all();
    if (!record) {
      leader_runs_.push_back(run);
      work_added_.notify_all();
    } else if (!stop_source_.stop_requested()) {
      records_.push_back(std::move(*record));
      if (queued_runs_.empty()) result_ready_.notify_one();
    }
  }
}

}  // namespace pherosweep
