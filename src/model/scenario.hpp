#pragma once

#include <functional>
#include <memory>

#include "model/cluster/cluster_spec.hpp"
#include "model/cluster/interference.hpp"
#include "model/hdfs/grouping.hpp"
#include "model/hdfs/placement.hpp"
#include "model/job_order.hpp"
#include "model/scheduler.hpp"
#include "model/simulation_config.hpp"
#include "model/speculator.hpp"
#include "model/workload/workload.hpp"

namespace pherosweep {

template <class Policy>
using PolicyFactory = std::function<std::unique_ptr<Policy>(const View&, PolicyServices&)>;

/// All inputs of a run except its random seed.
struct Scenario {
  ClusterSpec cluster;
  SimulationConfig config;
  std::shared_ptr<const Workload> workload;
  InterferenceConfig interference;
  PolicyFactory<Placement> make_placement{};
  PolicyFactory<Grouping> make_grouping{};
  PolicyFactory<JobOrder> make_job_order{};
  PolicyFactory<Scheduler> make_scheduler{};
  PolicyFactory<Speculator> make_speculator{};
};

}  // namespace pherosweep
