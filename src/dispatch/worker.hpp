#pragma once

#include <functional>

#include "dispatch/communicator.hpp"
#include "dispatch/thread_config.hpp"
#include "sweep/spec/sweep.hpp"

namespace pherosweep {

/// The main loop of every rank but 0: simulates the runs that the master sends until Tag::stop arrives. If
/// `load_sweep` throws, the error is sent to the master, which reports it.
void run_worker(Communicator& communicator, ThreadConfig thread_config,
                const std::function<Sweep()>& load_sweep);

}  // namespace pherosweep
