#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "results/journal/journal_rows.hpp"

namespace pherosweep {

/// Writes `table` ("runs" or the name of a group), merged with `journal_rows`, as RFC 4180 CSV with LF line
/// endings. Numbers round-trip exactly, and NaN is an empty cell. A string that a spreadsheet would interpret
/// as a formula is prefixed with an apostrophe.
void export_csv(const ResultsReader& results, const std::string& table, const JournalRows& journal_rows,
                const std::function<void(std::string_view)>& write);

/// Returns whether `line` is the header of a table that export_csv() wrote.
bool is_export_header(std::string_view line);

}  // namespace pherosweep
