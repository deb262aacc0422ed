#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "core/string_utils.hpp"
#include "results/io/json_format.hpp"
#include "traces/trace_reader.hpp"
#include "traces/trace_summary.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_listed_jobs = 20;

std::string format_json_value(const nlohmann::ordered_json& value) {
  if (value.is_string()) return replace_control_characters(value.get<std::string>());
  if (!value.is_object()) return value.dump();
  std::string text;
  for (auto it = value.begin(); it != value.end(); ++it)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", format_json_value(*it), it.key());
  return text;
}

void print_report(const nlohmann::ordered_json& report) {
  for (auto entry = report.begin(); entry != report.end(); ++entry) {
    if (!entry->is_array()) fmt::print("{:<14} {}\n", entry.key(), format_json_value(*entry));
  }
  std::size_t unsuccessful_count = 0;
  const nlohmann::ordered_json empty_json;
  for (const auto& job : report.contains("per_job") ? report["per_job"] : empty_json) {
    if (job["outcome"] != "succeeded" && unsuccessful_count++ < max_listed_jobs)
      fmt::print("{:<14} {}\n", format_json_value(job["outcome"]), format_json_value(job["id"]));
  }
  if (unsuccessful_count > max_listed_jobs)
    fmt::print("and {} more; --json lists every job\n", unsuccessful_count - max_listed_jobs);
  for (const auto& warning : report["notes"]) fmt::print("{:<14} {}\n", "note", format_json_value(warning));
}

}  // namespace

ExitStatus execute_inspect_command(const std::filesystem::path& path, bool as_json) {
  const Trace trace = read_trace(path);
  const nlohmann::ordered_json report = summarize_trace(trace);
  if (as_json) {
    fmt::print("{}\n", format_json(report));
  } else {
    print_report(report);
  }
  for (const std::string& message : trace.truncation_errors) print_error("pherosweep: {}\n", message);
  return trace.truncation_errors.empty() ? ExitStatus::success : ExitStatus::bad_input;
}

}  // namespace pherosweep
