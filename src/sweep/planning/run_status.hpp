#pragma once

#include <cstdint>

#include "core/enum_names.hpp"

namespace pherosweep {

/// The state of a run, or of a row of a results file. A row is `dropped` if a stopping rule or a race did not
/// require it. Results files store the numeric values.
enum class RunStatus : std::uint8_t { pending = 0, ok = 1, failed = 2, dropped = 3 };

inline constexpr auto run_status_names = make_enum_names<RunStatus>({{RunStatus::pending, "pending"},
                                                                     {RunStatus::ok, "ok"},
                                                                     {RunStatus::failed, "failed"},
                                                                     {RunStatus::dropped, "dropped"}});

inline bool is_finished(RunStatus status) {
  return status == RunStatus::ok || status == RunStatus::failed;
}

}  // namespace pherosweep
