#include "policies/registry.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <stdexcept>

#include "core/errors.hpp"

namespace pherosweep {
namespace {

template <class Interface>
struct Registrations {
  std::vector<PolicyDescriptor<Interface> (*)()> describe_functions;
  bool is_closed = false;
};

/// A local static, because registrations run during static initialization, in an unspecified order.
template <class Interface>
Registrations<Interface>& get_registrations() {
  static Registrations<Interface> registrations;
  return registrations;
}

template <class Interface>
std::vector<PolicyDescriptor<Interface>> describe_registered_policies() {
  Registrations<Interface>& registrations = get_registrations<Interface>();
  registrations.is_closed = true;
  std::map<std::string, PolicyDescriptor<Interface>> policy_by_name;
  for (const auto describe : registrations.describe_functions) {
    const PolicyDescriptor<Interface> policy = describe();
    if (const auto [it, is_new] = policy_by_name.emplace(policy.info.name, policy); !is_new) {
      throw std::logic_error(fmt::format("the policy name '{}' is registered in both {} and {}", it->first,
                                         it->second.info.source_file, policy.info.source_file));
    }
  }
  const auto policies = std::views::values(policy_by_name);
  return {policies.begin(), policies.end()};
}

}  // namespace

template <class Interface>
PolicyRegistration<Interface>::PolicyRegistration(PolicyDescriptor<Interface> (*describe)()) {
  Registrations<Interface>& registrations = get_registrations<Interface>();
  if (registrations.is_closed) {
    throw std::logic_error(
        fmt::format("the policy '{}' was registered after the registry was read", describe().info.name));
  }
  registrations.describe_functions.push_back(describe);
}

template <class Interface>
const std::vector<PolicyDescriptor<Interface>>& get_policies() {
  static const std::vector policies = describe_registered_policies<Interface>();
  return policies;
}

template <class Interface>
const PolicyDescriptor<Interface>& get_policy(std::string_view name) {
  std::vector<std::string> valid_names;
  for (const PolicyDescriptor<Interface>& policy : get_policies<Interface>()) {
    if (policy.info.name == name) return policy;
    valid_names.push_back(policy.info.name);
  }
  throw make_unknown_name_error("policy", name, valid_names);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define PHEROSWEEP_INSTANTIATE_REGISTRY(Interface)                         \
  template class PolicyRegistration<Interface>;                            \
  template const std::vector<PolicyDescriptor<Interface>>& get_policies(); \
  template const PolicyDescriptor<Interface>& get_policy(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)

PHEROSWEEP_INSTANTIATE_REGISTRY(Placement);
PHEROSWEEP_INSTANTIATE_REGISTRY(Grouping);
PHEROSWEEP_INSTANTIATE_REGISTRY(JobOrder);
PHEROSWEEP_INSTANTIATE_REGISTRY(Scheduler);
PHEROSWEEP_INSTANTIATE_REGISTRY(Speculator);

}  // namespace pherosweep
