#pragma once

#include <fmt/format.h>

#include <exception>
#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/observer.hpp"
#include "results/io/atomic_file.hpp"
#include "results/io/output_guard.hpp"

namespace pherosweep {

/// Writes every event of a run to a directory, as the CSV files and the timeline that docs/results.md
/// describes.
class ReplayWriter : public Observer {
 public:
  /// Throws InputError if a file would replace one of `inputs`, or a file that no replay wrote.
  ReplayWriter(const std::filesystem::path& output_directory, const Paths& inputs);

  void on_cluster_built(const Cluster& cluster, const ClusterSpec& spec) override;
  void on_round_started(int round) override { round_ = round; }
  void on_capacity_changed(ResourceId resource, Seconds time, Rate capacity) override;
  void on_vm_lost(VmId vm, Seconds time) override;
  void on_phase_ended(const Attempt& attempt, const PhaseSpan& span) override;
  void on_attempt_ended(const Attempt& attempt, Seconds end, AttemptOutcome outcome) override;
  void on_block_read(const Attempt& map, const BlockRead& read) override;
  void on_transfer_ended(const Transfer& transfer, Seconds start, Seconds end) override;
  void on_aco_finished(std::span<const IterationRecord> history) override;

  /// Flushes and commits the files. Must be called after the run; no existing file is modified before.
  void finish();

 private:
  class OutputFile {
   public:
    OutputFile(const std::filesystem::path& path, const Paths& inputs, std::string_view header_line);

    template <class... Values>
    void write_line(fmt::format_string<Values...> format, Values&&... values) {
      constexpr std::size_t flush_threshold = std::size_t{1} << 16;
      fmt::format_to(fmt::appender(buffer_), format, std::forward<Values>(values)...);
      buffer_.push_back('\n');
      if (buffer_.size() > flush_threshold) flush();
    }
    void flush();
    void commit() { file_.commit(); }

   private:
    AtomicFile file_;
    /// Rethrown by finish(), because execute_run() catches the exceptions of observers.
    std::exception_ptr write_error_;
    fmt::memory_buffer buffer_;
  };

  void write_capacities();

  OutputFile vms_;
  OutputFile tasks_;
  OutputFile phases_;
  OutputFile node_failures_;
  OutputFile reads_;
  OutputFile resources_;
  OutputFile flows_;
  OutputFile colony_;
  OutputFile timeline_;
  IdVector<ResourceId, std::string> resource_names_;
  /// The end time of the last attempt on each timeline track of a VM. Attempts on one track never overlap.
  IdVector<VmId, std::vector<Seconds>> track_end_times_;
  IdVector<ResourceId, Rate> nominal_capacities_;
  bool has_capacity_changes_ = false;
  /// Buffered until time advances, since a capacity may change again at the same time.
  std::map<ResourceId, Rate> pending_capacities_;
  Seconds last_change_time_;
  /// The vCPUs of each attempt that had a phase with a smaller allocation than its container.
  std::map<std::tuple<JobId, TaskKind, TaskId, int>, std::int64_t> min_vcpus_;
  int decision_count_ = 0;
  int round_ = 0;
};

}  // namespace pherosweep
