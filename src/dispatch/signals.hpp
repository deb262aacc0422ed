#pragma once

#include <exception>

namespace pherosweep {

/// Makes SIGINT, SIGTERM and SIGUSR1 set the flag that is_stop_requested() returns, instead of terminating
/// the process.
void install_stop_signal_handlers();
bool is_stop_requested();

/// Thrown to abort a command that receives a stop signal before its first run.
struct StopRequested : std::exception {};
void throw_if_stop_requested();

}  // namespace pherosweep
