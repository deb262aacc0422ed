#include "traces/formats/foreign_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/errors.hpp"
#include "core/string_utils.hpp"
#include "traces/io/locale_text.hpp"
#include "traces/io/row_reader.hpp"

namespace pherosweep {
namespace {

using namespace std::string_view_literals;

constexpr const char* convert_to_csv_hint = "write its jobs as a CSV file with the columns submit and input";
constexpr const char* save_as_csv_hint = "save it as a CSV file";
constexpr const char* decompress_hint = "decompress it, or compress it with gzip";

struct FormatSignature {
  std::string_view magic_prefix;
  std::vector<std::string_view> fragments;  ///< substrings that must all occur in the file's prefix
  const char* name;
  const char* hint = convert_to_csv_hint;
};

const std::vector<FormatSignature> signatures{
    {"PK\x03\x04", {"[Content_Types].xml"}, "an Excel workbook", save_as_csv_hint},
    {"PK\x03\x04", {"xl/"}, "an Excel workbook", save_as_csv_hint},
    {"PK\x03\x04", {"opendocument"}, "an OpenDocument spreadsheet", save_as_csv_hint},
    {"PK\x03\x04", {}, "a ZIP archive", "extract it"},
    {"\xD0\xCF\x11\xE0", {}, "an Excel 97 workbook", save_as_csv_hint},
    {"", {"ustar\0"sv}, "a tar archive", "extract it"},
    {"", {"ustar  \0"sv}, "a tar archive", "extract it"},
    {"BZh", {"1AY&SY"}, "compressed with bzip2", decompress_hint},
    {"\xFD\x37zXZ", {}, "compressed with xz", decompress_hint},
    {"\x28\xB5\x2F\xFD", {}, "compressed with Zstandard", decompress_hint},
    {"\x04\x22\x4D\x18", {}, "compressed with LZ4", decompress_hint},
    {"LZ4Block", {}, "compressed with LZ4", decompress_hint},
    {"PAR1", {}, "a Parquet file"},
    {"ORC", {"\0"sv}, "an ORC file"},
    {"ARROW1", {}, "an Arrow file"},
    {"Obj\x01", {}, "an Avro container file"},
    {"SQLite format 3", {}, "an SQLite database"},
    {"\x89HDF", {}, "an HDF5 file", "if it holds results, use 'pherosweep status' or 'pherosweep export'"},
    {"Meta VERSION", {}, "a job history of Hadoop 1", "convert it with Rumen's TraceBuilder"},
    {"<", {"<configuration"}, "a Hadoop configuration file", "give the job's history, a file named *.jhist"},
    {"<", {"</"}, "XML or HTML"},
    {"{", {"\"SparkListener"}, "a Spark event log"},
    {"{",
     {"\"num_jobs\""},
     "an input of SLS's synthetic generator (SYNTH)",
     "give a trace in SLS's JSON format"},
    {"{",
     {"\"job_classes\""},
     "an input of SLS's synthetic generator (SYNTH)",
     "give a trace in SLS's JSON format"},
    {"{", {"\"nb_res\""}, "a Batsim workload"},
    {"{", {"\"schemaVersion\"", "\"workflow\""}, "a WfCommons workflow"},
    {"{", {"\"entitytype\""}, "a Tez or YARN timeline history"},
    {"{", {"\"apps\"", "\"app\""}, "a response of the YARN ResourceManager's REST API"},
    {"{",
     {"\"jobs\"", "\"mapsTotal\""},
     "a response of the JobHistory server's REST API",
     "give its *.jhist files"},
    {"{", {"\"sysstat\""}, "the output of iostat", "give it as cluster.interference"},
    {"", {"avg-cpu:"}, "the output of iostat", "give it as cluster.interference"},
    {"Linux ", {"Device"}, "the output of iostat", "give it as cluster.interference"},
    {"//", {"{"}, "JSON with a comment", "remove the comment"},
    {"/*", {"{"}, "JSON with a comment", "remove the comment"},
    {"```", {"{"}, "JSON in a Markdown code fence", "remove the fence"},
    {";", {"; Version:"}, "in the Standard Workload Format (SWF)"},
    {";", {"; Computer:"}, "in the Standard Workload Format (SWF)"},
    {"#", {"JobID", "WaitTime", "NProc"}, "in the Grid Workloads Format (GWF)"},
    {"JobID", {"Partition", "State"}, "the output of Slurm's sacct"},
    {"JobID", {"|Elapsed"}, "the output of Slurm's sacct"}};

/// Returns whether the first non-comment line has the 18 numbers of a Standard Workload Format (SWF) job.
bool starts_with_swf_job(std::string_view prefix) try {
  std::string_view line;
  while (!prefix.empty() && (line.empty() || line.starts_with(';'))) line = trim(consume_line(prefix));
  const Cells cells = RowReader(line).read_row(' ');
  return cells.size() == 18 && std::ranges::all_of(cells, is_numeric);
} catch (const InputError&) {
  return false;
}

}  // namespace

std::optional<std::string> describe_foreign_format(std::string_view prefix) {
  prefix = trim(prefix);
  const auto format_message = [](const char* name, const char* hint) {
    return fmt::format("is {}, which is not supported as a trace; {}", name, hint);
  };
  for (const FormatSignature& signature : signatures) {
    if (prefix.starts_with(signature.magic_prefix) &&
        std::ranges::all_of(signature.fragments,
                            [&](std::string_view text) { return prefix.contains(text); }))
      return format_message(signature.name, signature.hint);
  }
  if (starts_with_swf_job(prefix))
    return format_message("in the Standard Workload Format (SWF)", convert_to_csv_hint);
  return std::nullopt;
}

}  // namespace pherosweep
