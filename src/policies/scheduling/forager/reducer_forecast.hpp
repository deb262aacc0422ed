#pragma once

#include "policies/scheduling/forager/load_forecast.hpp"

namespace pherosweep {

struct ReducerForecast {
  Seconds maps_end;  ///< the end of the maps that this forecast assumes
  Seconds end;       ///< earliest end of all pending reducers; infinite_time if they do not fit
};

ReducerForecast forecast_reducers(const Job& job, const LoadForecast& load, const View& view,
                                  Seconds maps_end);

/// Returns the time from a grant on `vm` until the reducer has its input, if all of the job's reducers fetch
/// at once and every map has finished.
Seconds estimate_fetch_time(const Job& job, const LoadForecast& load, const View& view, VmId vm);

/// Returns the end time of a reducer of `job` for `grant`, a pair of VM and grant time.
Seconds estimate_reducer_end(const Job& job, const LoadForecast& load, const View& view,
                             std::pair<VmId, Seconds> grant, Seconds maps_end);

}  // namespace pherosweep
