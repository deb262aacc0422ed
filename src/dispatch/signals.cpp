#include "dispatch/signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace pherosweep {
namespace {

std::atomic<bool> has_stop_signal = false;

}  // namespace

void install_stop_signal_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1})
    std::signal(signal, [](int) { has_stop_signal = true; });
}

bool is_stop_requested() {
  return has_stop_signal;
}

void throw_if_stop_requested() {
  if (has_stop_signal) throw StopRequested();
}

}  // namespace pherosweep
