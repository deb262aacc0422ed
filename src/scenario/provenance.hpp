#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "policies/policy.hpp"

namespace pherosweep {

std::string_view get_version();
/// Returns the git commit of this build, with "-dirty" appended if the sources differ from it. Empty outside
/// a repository.
std::string_view get_commit();

/// These return hashes of the source files that determine results, which cmake/SourceHashes.cmake computes at
/// build time.
std::uint64_t get_model_source_hash();
std::uint64_t get_source_hash(const PolicyInfo& policy);
/// Returns all source hashes, under names such as "model" and "scheduler.fair".
std::vector<std::pair<std::string, std::uint64_t>> get_source_hashes();

}  // namespace pherosweep
