#include "scenario/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "build_facts.hpp"
#include "scenario/policy_selection.hpp"

namespace pherosweep {
namespace {

/// Returns the hash of `source_file` and its dependencies. The compiler gives the path an arbitrary prefix.
std::uint64_t find_dependency_hash(std::string_view source_file) {
  const auto* it = std::ranges::find_if(
      build_facts::policy_sources, [&](const auto& source) { return source_file.ends_with(source.path); });
  if (it == build_facts::policy_sources.end())
    throw std::logic_error(fmt::format("{} registers a policy, but is not under src/policies", source_file));
  return it->dependency_hash;
}

}  // namespace

std::string_view get_version() {
  return build_facts::version;
}

std::string_view get_commit() {
  return build_facts::commit;
}

std::uint64_t get_model_source_hash() {
  return build_facts::model_hash;
}

std::uint64_t get_source_hash(const PolicyInfo& policy) {
  static const auto hash_by_policy = [] {
    std::map<const PolicyInfo*, std::uint64_t> result;
    for (const PolicyKind& kind : get_policy_kinds()) {
      for (const PolicyInfo* registered_policy : kind.policies)
        result[registered_policy] = find_dependency_hash(registered_policy->source_file);
    }
    return result;
  }();
  return hash_by_policy.at(&policy);
}

std::vector<std::pair<std::string, std::uint64_t>> get_source_hashes() {
  std::vector<std::pair<std::string, std::uint64_t>> result{{"model", get_model_source_hash()}};
  for (const PolicyKind& kind : get_policy_kinds()) {
    for (const PolicyInfo* policy : kind.policies)
      result.emplace_back(kind.parameter.name + "." + policy->name, get_source_hash(*policy));
  }
  return result;
}

}  // namespace pherosweep
