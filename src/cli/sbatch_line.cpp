#include "cli/sbatch_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

namespace pherosweep {
namespace {

std::string quote_for_shell(const std::string& argument) {
  constexpr std::string_view safe_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (argument.find_first_not_of(safe_characters) == std::string::npos) return argument;
  return fmt::format("'{}'", boost::replace_all_copy(argument, "'", R"('\'')"));
}

/// Returns the path of sweep.sbatch. The executable is in `build` of a checkout, or in `bin` of an
/// installation.
std::string find_batch_script() {
  const std::filesystem::path default_path = "slurm/sweep.sbatch";
  std::error_code ignored_error;
  const std::filesystem::path root =
      std::filesystem::read_symlink("/proc/self/exe", ignored_error).parent_path().parent_path();
  for (const std::filesystem::path& script :
       {root / default_path, root / "share/pherosweep" / default_path}) {
    if (std::filesystem::exists(script, ignored_error) &&
        !std::filesystem::equivalent(script, default_path, ignored_error))
      return script.string();
  }
  return default_path.string();
}

}  // namespace

std::string format_sbatch_line(const PlanRequest& request, const JobRequirements& requirements) {
  constexpr Seconds target_job_time{600};
  constexpr Seconds job_overhead_time{300};
  constexpr Seconds max_job_time{4 * 3600};  // The script requeues itself, and short jobs start sooner.
  constexpr double max_core_count = 512;
  constexpr double safety_factor = 1.5;
  const double default_core_count =
      std::min({std::ceil(requirements.cpu_time / std::max(target_job_time, requirements.max_run_time)),
                max_core_count, static_cast<double>(requirements.run_count)});
  const double core_count = request.core_count ? *request.core_count : default_core_count;
  const Seconds required_time =
      std::min((requirements.cpu_time * (1 / core_count) + requirements.max_run_time) * safety_factor,
               std::max(max_job_time, requirements.max_run_time * 3));
  const auto minutes = static_cast<int>(std::ceil(
      ((requirements.is_lower_bound ? max_job_time : required_time) + job_overhead_time).value / 60));

  const std::filesystem::path output =
      request.output.empty() ? request.sweep.filename().replace_extension(".h5") : request.output;
  std::vector<std::string> arguments{find_batch_script(), request.sweep.string(), output.string()};
  for (const std::string& assignment : request.overrides)
    arguments.insert(arguments.end(), {"--set", assignment});
  if (requirements.has_stale_runs) arguments.emplace_back("--rerun-stale");
  std::ranges::transform(arguments, arguments.begin(), quote_for_shell);
  return fmt::format("sbatch --ntasks={:.0f} --mem-per-cpu={:.0f}M --time={}:{:02}:00 {}", core_count,
                     100 * std::ceil(safety_factor * requirements.memory_bytes / mebibyte.to_double() / 100),
                     minutes / 60, minutes % 60, fmt::join(arguments, " "));
}

}  // namespace pherosweep
