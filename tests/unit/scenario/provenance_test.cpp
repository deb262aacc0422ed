#include "scenario/provenance.hpp"

#include <gtest/gtest.h>

#include <map>

#include "scenario/parameter_registry.hpp"
#include "scenario/policy_selection.hpp"

namespace pherosweep {
namespace {

TEST(Provenance, GivesEachPolicySourceFileADistinctHash) {
  std::map<std::uint64_t, std::string> files_by_hash{{get_model_source_hash(), "the model"}};
  for (const PolicyKind& kind : get_policy_kinds()) {
    for (const PolicyInfo* policy : kind.policies) {
      EXPECT_EQ(files_by_hash.emplace(get_source_hash(*policy), policy->source_file).first->second,
                policy->source_file)
          << policy->name;
    }
  }
}

}  // namespace
}  // namespace pherosweep
