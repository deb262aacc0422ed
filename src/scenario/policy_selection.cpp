#include "scenario/policy_selection.hpp"

#include <algorithm>
#include <string>

#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// The parameter that selects one of the registered policies of a kind.
template <class Interface>
class PolicySelector {
 public:
  PolicySelector(const char* name, const char* default_policy, const char* help)
      : policies_(get_policies<Interface>()),
        parameter_({.name = name,
                    .kind = Kind::choice,
                    .fallback = default_policy,
                    .choices = get_policy_names(),
                    .role = ParameterRole::policy,
                    .help = help}) {}

  PolicyKind get_kind() const {
    PolicyKind kind{parameter_, {}};
    for (const auto& policy : policies_) kind.policies.push_back(&policy.info);
    return kind;
  }

  const PolicyDescriptor<Interface>& get_selected_policy(const Settings& settings) const {
    return policies_[settings.get_choice_index(parameter_)];
  }

  PolicyFactory<Interface> make_factory(const Settings& settings) const {
    const auto& policy = get_selected_policy(settings);
    // Most policies read no parameters, and copying `settings` would be a large part of a tiny run's time.
    static const Settings defaults;
    const Settings& source = policy.info.parameters.empty() ? defaults : settings;
    return [&policy, policy_settings = source.make_restricted_copy(policy.info.parameters)](
               const View& view, PolicyServices& services) {
      return policy.make({view, policy_settings, services});
    };
  }

 private:
  std::vector<std::string> get_policy_names() const {
    std::vector<std::string> names;
    names.reserve(policies_.size());
    for (const auto& policy : policies_) names.push_back(policy.info.name);
    return names;
  }

  const std::vector<PolicyDescriptor<Interface>>& policies_;
  Parameter parameter_;
};

struct PolicySelectors {
  PolicySelector<Placement> placement{"hdfs.placement", "uniform",
                                      "Policy that places the replicas of each block."};
  PolicySelector<Grouping> grouping{"split.grouping", "contiguous",
                                    "Policy that groups blocks into input splits."};
  PolicySelector<JobOrder> order{"jobs.order", "arrival",
                                 "Policy that orders the jobs, under any scheduler."};
  PolicySelector<Scheduler> scheduler{"scheduler", "fair", "Policy that assigns tasks to free containers."};
  PolicySelector<Speculator> speculation{"speculation", "none",
                                         "Policy that selects running tasks for speculative attempts."};
};

const PolicySelectors& get_selectors() {
  static const PolicySelectors selectors;
  return selectors;
}

}  // namespace

const std::vector<PolicyKind>& get_policy_kinds() {
  static const std::vector kinds{get_selectors().placement.get_kind(), get_selectors().grouping.get_kind(),
                                 get_selectors().order.get_kind(), get_selectors().scheduler.get_kind(),
                                 get_selectors().speculation.get_kind()};
  return kinds;
}

void set_policy_factories(const Settings& settings, Scenario& scenario) {
  scenario.make_placement = get_selectors().placement.make_factory(settings);
  scenario.make_grouping = get_selectors().grouping.make_factory(settings);
  scenario.make_job_order = get_selectors().order.make_factory(settings);
  scenario.make_scheduler = get_selectors().scheduler.make_factory(settings);
  scenario.make_speculator = get_selectors().speculation.make_factory(settings);
}

const PolicyInfo& PolicyKind::get_selected_policy(const Settings& settings) const {
  return *policies[settings.get_choice_index(parameter)];
}

bool uses_colonies(const Settings& settings) {
  return std::any_of(get_policy_kinds().begin(), get_policy_kinds().end(), [&](const PolicyKind& kind) {
    return kind.get_selected_policy(settings).uses_colonies;
  });
}

YarnDefaults get_yarn_defaults(const Settings& settings) {
  return get_selectors().scheduler.get_selected_policy(settings).info.yarn_defaults;
}

}  // namespace pherosweep
