#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "results/format/results_reader.hpp"
#include "scenario/input_file_cache.hpp"

namespace pherosweep {

using Paths = std::vector<std::filesystem::path>;

/// Returns the sweep file, the file that it includes, and each of `inputs` that has been read.
Paths list_input_paths(const Sweep& sweep, const InputFileCache& inputs);
/// Returns the results file, its journal, and the input files of the sweep that it stores.
Paths list_input_paths(const ResultsReader& results);

/// Throws InputError if `output` is the same file as one of `inputs`, even through a link.
void check_output_is_not_input(const std::filesystem::path& output, const Paths& inputs);

/// Throws InputError if `output` is a non-empty file whose first line fails `is_expected_header`. `kind`
/// describes the expected file, such as "a table from export".
void check_output_file_kind(const std::filesystem::path& output, std::string_view kind,
                            const std::function<bool(std::string_view)>& is_expected_header);

/// Returns the error for an output that exists and is not a results file.
InputError make_foreign_output_error(const ForeignFileError& error);

/// Throws InputError unless --overwrite may replace `output`: it must be absent, or be a results file, which
/// may be damaged or of any version.
void check_output_is_results_file(const std::filesystem::path& output);

}  // namespace pherosweep
