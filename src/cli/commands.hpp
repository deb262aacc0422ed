#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "results/format/format_names.hpp"

namespace pherosweep {

enum class ExitStatus { success = 0, failure = 1, bad_input = 2, stopped = 3 };

struct RunRequest {
  std::filesystem::path sweep;
  std::filesystem::path output;
  std::vector<std::string> overrides;
  bool overwrite = false;
  bool rerun_stale = false;
  std::optional<int> thread_count;
};

struct PlanRequest {
  std::filesystem::path sweep;
  std::filesystem::path output;  ///< empty if no results file was given
  std::vector<std::string> overrides;
  double pilot_seconds = 10;
  std::optional<int> core_count;
};

struct ReplayRequest {
  std::filesystem::path results;
  std::size_t row = 0;
  std::filesystem::path output_directory;
  std::vector<std::string> overrides;
};

struct ExportRequest {
  std::filesystem::path results;
  std::filesystem::path output;  ///< empty for standard output
  std::string table = table_name::runs;
  bool with_journal = false;
};

struct CalibrateRequest {
  std::filesystem::path sweep;
  std::vector<std::filesystem::path> histories;
  std::filesystem::path output;
  std::vector<std::string> overrides;
};

ExitStatus execute_run_command(const RunRequest& request);
ExitStatus execute_plan_command(const PlanRequest& request);
ExitStatus execute_status_command(const std::filesystem::path& results, bool as_json);
ExitStatus execute_export_command(const ExportRequest& request);
ExitStatus execute_replay_command(const ReplayRequest& request);
ExitStatus execute_inspect_command(const std::filesystem::path& path, bool as_json);
ExitStatus execute_calibrate_command(const CalibrateRequest& request);
ExitStatus execute_params_command(bool as_markdown);

/// Returns the exit status of `command`. If `command` throws, prints the error and returns bad_input for an
/// InputError or failure for any other exception.
ExitStatus run_and_report_errors(const std::function<ExitStatus()>& command);

}  // namespace pherosweep
