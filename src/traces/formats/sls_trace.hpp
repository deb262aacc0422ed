#pragma once

#include "traces/io/json_object.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// Adds the jobs of one object of an SLS trace. Keys, defaults and precedence are those of Hadoop 2.9 to 3.4
/// (SLSRunner and TaskContainerDefinition). A key that the model cannot represent is reported in
/// Trace::warnings.
void add_sls_jobs(Trace& trace, const JsonObject& object);

}  // namespace pherosweep
