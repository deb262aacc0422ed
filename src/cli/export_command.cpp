#include <fcntl.h>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "core/string_utils.hpp"
#include "results/format/csv_export.hpp"
#include "results/io/atomic_file.hpp"
#include "results/io/output_guard.hpp"
#include "results/io/path_utils.hpp"
#include "results/resume/status_summary.hpp"

namespace pherosweep {
namespace {

void check_export_path(const ResultsReader& results, const std::filesystem::path& output) {
  if (Hdf5Object::is_hdf5(output) || output.extension() == ".journal") {
    throw InputError(fmt::format("the output {} holds results; allowed: a name such as results.csv",
                                 quote(output.string())));
  }
  check_output_is_not_input(output, list_input_paths(results));
  check_output_file_kind(output, "a table from export", is_export_header);
}

void write_csv_file(const ResultsReader& results, const JournalRows& journal_rows,
                    const ExportRequest& request) try {
  const auto write_to = [&](File& file) {
    export_csv(results, request.table, journal_rows, [&](std::string_view text) { file.write(text); });
  };
  // A pipe or a terminal cannot be renamed over.
  if (std::filesystem::is_fifo(request.output) || std::filesystem::is_character_file(request.output)) {
    File stream(request.output, O_WRONLY);
    write_to(stream);
    return stream.close();
  }
  check_export_path(results, request.output);
  AtomicFile atomic_file(resolve_path(request.output));
  write_to(atomic_file.get_file());
  atomic_file.commit();
} catch (const std::system_error& error) {
  throw InputError(error.what());
}

}  // namespace

ExitStatus execute_export_command(const ExportRequest& request) {
  const StatusSummary summary = read_status_summary(request.results);
  print_warnings(summary.warnings);
  const ResultsReader results(request.results);
  const JournalRows journal_rows = request.with_journal ? read_journal_rows(results) : JournalRows();
  if (request.output.empty() || request.output == "-") {
    export_csv(results, request.table, journal_rows, [](std::string_view text) { fmt::print("{}", text); });
    flush_standard_output();
  } else {
    write_csv_file(results, journal_rows, request);
  }
  if (summary.journal_only_count > 0 && !request.with_journal)
    print_error("The journal has {} that the results file lacks; --with-journal includes them.\n",
                format_count(summary.journal_only_count, "row"));
  if (summary.get_count(RunStatus::pending) + summary.get_count(RunStatus::failed) > 0)
    print_error("Not all rows have metrics: some are pending or failed. See 'pherosweep status'.\n");
  return ExitStatus::success;
}

}  // namespace pherosweep
