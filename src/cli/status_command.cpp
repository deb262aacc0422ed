#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "core/string_utils.hpp"
#include "results/io/json_format.hpp"
#include "results/resume/status_summary.hpp"

namespace pherosweep {
namespace {

const char* get_state_name(const StatusSummary& summary) {
  if (summary.is_running) return "running";
  return summary.get_count(RunStatus::pending) == 0 && summary.journal_only_count == 0 ? "finished"
                                                                                       : "stopped";
}

/// slurm/sweep.sbatch, which users copy and edit, matches the text `"done": N, "failed": N`. So the members
/// keep their order, and the spaces that nlohmann omits.
std::string format_status_json(const StatusSummary& summary) {
  nlohmann::ordered_json json{{"state", get_state_name(summary)},
                              {"rows", summary.row_count},
                              {"done", summary.get_count(RunStatus::ok)},
                              {"failed", summary.get_count(RunStatus::failed)},
                              {"left", summary.get_count(RunStatus::pending)},
                              {"dropped", summary.get_count(RunStatus::dropped)}};
  if (!summary.warnings.empty()) json["warnings"] = summary.warnings;
  std::vector<std::string> members;
  for (const auto& [key, value] : json.items())
    members.push_back(fmt::format(R"("{}": {})", key, format_json(value)));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace

ExitStatus execute_status_command(const std::filesystem::path& results, bool as_json) {
  const StatusSummary summary = read_status_summary(results);
  if (as_json) {
    fmt::print("{}\n", format_status_json(summary));
    return ExitStatus::success;
  }
  print_warnings(summary.warnings);
  if (summary.row_count == 0) {
    fmt::print("{}: running; the first snapshot is not written yet\n", results.string());
    return ExitStatus::success;
  }
  const std::size_t pending_count = summary.get_count(RunStatus::pending);
  const std::size_t dropped_count = summary.get_count(RunStatus::dropped);
  fmt::print("{}: {}\n{}: {} done, {} failed, {}{} left{}\n", results.string(), get_state_name(summary),
             format_count(summary.row_count, "row"), summary.get_count(RunStatus::ok),
             summary.get_count(RunStatus::failed), summary.is_adaptive && pending_count > 0 ? "at most " : "",
             pending_count,
             dropped_count == 0 ? "" : fmt::format(", {} dropped as not needed", dropped_count));
  for (const auto& [row, reason] : summary.first_failures)
    fmt::print("Run {} failed: {}\n", row, replace_control_characters(reason));
  if (summary.journal_only_count > 0) {
    fmt::print("The journal has {} that will be written to the results file {}.\n",
               format_count(summary.journal_only_count, "row"),
               summary.is_running ? "at the next snapshot" : "on resuming");
  }
  if (!summary.is_running && (pending_count > 0 || summary.journal_only_count > 0))
    fmt::print("Run the same command, without --overwrite, to resume.\n");
  return ExitStatus::success;
}

}  // namespace pherosweep
