#pragma once

#include <string_view>
#include <vector>

#include "policies/policy.hpp"

namespace pherosweep {

/// Registers a policy when the program starts. Define one constant at namespace scope in the policy's file:
///
///     const PolicyRegistration registration(describe_policy);
///
/// `describe` is not called until the registry is first read, so it may use the statics of other files.
template <class Interface>
class PolicyRegistration {
 public:
  /// Throws std::logic_error if the policies of this kind have already been read.
  explicit PolicyRegistration(PolicyDescriptor<Interface> (*describe)());
};

/// Returns the registered policies that implement `Interface`, sorted by name, so that the order does not
/// depend on the linker. Throws std::logic_error if two have the same name.
template <class Interface>
const std::vector<PolicyDescriptor<Interface>>& get_policies();

/// Returns the policy called `name`. Throws InputError, with the valid names, if there is none.
template <class Interface>
const PolicyDescriptor<Interface>& get_policy(std::string_view name);

}  // namespace pherosweep
