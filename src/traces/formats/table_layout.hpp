#pragma once

#include <optional>

#include "traces/formats/job_columns.hpp"
#include "traces/io/text_stream.hpp"

namespace pherosweep {

/// The position of a table's first job row, and the table's columns.
struct TableLayout {
  RowReader rows;  ///< positioned after the titles and the header
  char separator = ' ';
  std::optional<JobColumns> columns{};  ///< nullopt if there is no header
  std::vector<std::string> warnings{};
};

/// Throws InputError, located in `stream`, if the table has an invalid header.
TableLayout detect_layout(std::string_view text, const TextStream& stream);

}  // namespace pherosweep
