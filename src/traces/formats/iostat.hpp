#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/cluster/interference.hpp"

namespace pherosweep {

/// Reads the text or JSON output of sysstat's iostat, of any version, layout, unit and locale, and averages
/// it over sample periods. Ignores the first report, which is the mean since boot, and a truncated last
/// report. `interval` is the time between reports, and is used only if they lack timestamps. Throws
/// InputError with `file_name`, the line and the cause.
HostRecording read_iostat(std::string_view text, const std::string& file_name,
                          std::optional<Seconds> interval = {});

}  // namespace pherosweep
