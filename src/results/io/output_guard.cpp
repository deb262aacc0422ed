#include "results/io/output_guard.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/string_utils.hpp"
#include "results/format/format_names.hpp"
#include "results/io/path_utils.hpp"
#include "results/journal/journal.hpp"
#include "sweep/parser/sweep_file.hpp"

namespace pherosweep {
namespace {

Paths list_sweep_files(const SweepSource& source) {
  Paths paths{source.working_directory / source.file_name};
  if (source.included_text) paths.push_back(find_included_path(source));
  return paths;
}

}  // namespace

Paths list_input_paths(const Sweep& sweep, const InputFileCache& inputs) {
  Paths paths = list_sweep_files(sweep.source);
  for (const auto& [path, hash] : inputs.get_file_hashes()) paths.push_back(path);
  return paths;
}

Paths list_input_paths(const ResultsReader& results) {
  Paths paths = list_sweep_files(results.get_source());
  paths.insert(paths.end(), {results.get_path(), get_journal_path(resolve_path(results.get_path()))});
  const nlohmann::json hashes =
      nlohmann::json::parse(results.read_attribute(root_attribute::input_hashes), nullptr, false);
  for (const auto& entry : hashes.items())
    paths.push_back(results.get_source().working_directory / entry.key());
  return paths;
}

void check_output_is_not_input(const std::filesystem::path& output, const Paths& inputs) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code ignored_error;
    if (!std::filesystem::equivalent(input, output, ignored_error)) continue;
    throw InputError(
        fmt::format("the output {} is an input of this command or of its sweep; choose another output",
                    quote(output.string())));
  }
}

void check_output_file_kind(const std::filesystem::path& output, std::string_view kind,
                            const std::function<bool(std::string_view)>& is_expected_header) {
  constexpr std::size_t max_header_size = std::size_t{1} << 16;
  if (!std::filesystem::exists(output)) return;
  if (std::filesystem::is_regular_file(output)) {
    const std::string prefix = File(output, O_RDONLY).read(0, max_header_size);
    std::string_view text = prefix;
    if (text.empty() || is_expected_header(consume_line(text))) return;
  }
  throw InputError(fmt::format("the output {} exists and is not {}; choose another output, or remove it",
                               quote(output.string()), kind));
}

InputError make_foreign_output_error(const ForeignFileError& error) {
  return InputError{
      fmt::format("{}; choose another output, since --overwrite replaces only results files", error.what())};
}

void check_output_is_results_file(const std::filesystem::path& output) try {
  if (!std::filesystem::exists(output)) return;
  const ResultsReader file(output);
} catch (const ForeignFileError& error) {
  throw make_foreign_output_error(error);
} catch (const InputError&) {
  if (access(output.c_str(), R_OK) != 0) throw;
}

}  // namespace pherosweep
