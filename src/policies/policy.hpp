#pragma once

#include <memory>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/settings.hpp"
#include "model/hdfs/grouping.hpp"
#include "model/hdfs/placement.hpp"
#include "model/job_order.hpp"
#include "model/scheduler.hpp"
#include "model/speculator.hpp"

namespace pherosweep {

/// The metadata of a policy of any kind, used by sweeps, help texts and results.
struct PolicyInfo {
  std::string name;
  std::string help;
  /// All parameters that the policy may read. Combinations that differ only in other policies' parameters
  /// share one simulation.
  Parameters parameters{};
  bool uses_colonies = false;
  YarnDefaults yarn_defaults{};  ///< read only for a scheduler
  /// The file that registers the policy, set by PolicyDescriptor. The identity hash of the policy's runs
  /// covers that file and its dependencies.
  const char* source_file = "";
};

/// The constructor argument of a policy of any kind.
struct SchedulerInputs {
  const View& view;
  const Settings& settings;
  PolicyServices& colonies;
};

template <class Interface>
struct PolicyDescriptor {
  using Factory = std::unique_ptr<Interface> (*)(const SchedulerInputs&);

  PolicyDescriptor(PolicyInfo description, Factory factory,
                   std::source_location caller = std::source_location::current())
      : info((description.source_file = caller.file_name(), std::move(description))), make(factory) {}

  // Constant, so that a modified copy cannot keep the source_file of another policy.
  const PolicyInfo info;
  const Factory make;
};

using PlacementPolicy = PolicyDescriptor<Placement>;
using GroupingPolicy = PolicyDescriptor<Grouping>;
using JobOrderPolicy = PolicyDescriptor<JobOrder>;
using SchedulerPolicy = PolicyDescriptor<Scheduler>;
using SpeculationPolicy = PolicyDescriptor<Speculator>;

template <class Implementation, class Interface>
std::unique_ptr<Interface> make_policy(const SchedulerInputs& inputs) {
  if constexpr (std::is_constructible_v<Implementation, const SchedulerInputs&>) {
    return std::make_unique<Implementation>(inputs);
  } else {
    return std::make_unique<Implementation>();
  }
}

template <class Implementation>
inline constexpr auto make_scheduler = make_policy<Implementation, Scheduler>;

}  // namespace pherosweep
