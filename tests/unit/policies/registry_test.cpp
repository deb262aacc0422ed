#include "policies/registry.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

template <class Interface>
std::vector<std::string> get_policy_names() {
  std::vector<std::string> names;
  for (const PolicyDescriptor<Interface>& policy : get_policies<Interface>())
    names.push_back(policy.info.name);
  return names;
}

template <class Interface>
void expect_sorted_policy_names() {
  const std::vector<std::string> names = get_policy_names<Interface>();
  EXPECT_GE(names.size(), 2);
  EXPECT_THAT(names, testing::WhenSorted(testing::ElementsAreArray(names)));
}

SchedulerPolicy describe_unregistered_policy() {
  return {{.name = "unregistered", .help = ""}, get_policy<Scheduler>("fifo").make};
}

TEST(PolicyRegistry, SortsPoliciesByName) {
  expect_sorted_policy_names<Placement>();
  expect_sorted_policy_names<Grouping>();
  expect_sorted_policy_names<JobOrder>();
  expect_sorted_policy_names<Scheduler>();
  expect_sorted_policy_names<Speculator>();
}

TEST(PolicyRegistry, ListsTheValidNamesForAnUnknownPolicy) {
  const std::string error = get_input_error([] { get_policy<Scheduler>("no_such_policy"); });
  EXPECT_THAT(error, HasSubstr("unknown policy 'no_such_policy'"));
  EXPECT_THAT(error, HasSubstr(fmt::format("allowed: {}", fmt::join(get_policy_names<Scheduler>(), ", "))));
}

TEST(PolicyRegistry, RejectsARegistrationAfterTheFirstRead) {
  ASSERT_FALSE(get_policies<Scheduler>().empty());
  EXPECT_THAT([] { const PolicyRegistration registration(describe_unregistered_policy); },
              testing::ThrowsMessage<std::logic_error>(HasSubstr("'unregistered' was registered after")));
}

TEST(PolicyRegistry, PolicyCannotReadAnUndeclaredParameter) {
  const SchedulerPolicy policy({.name = "undeclared", .help = ""}, get_policy<Scheduler>("fair").make);
  EXPECT_THROW(Arena{policy}, std::logic_error);
}

}  // namespace
}  // namespace pherosweep
