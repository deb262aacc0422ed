#pragma once

#include <boost/container/static_vector.hpp>
#include <cstddef>

#include "core/ids.hpp"

namespace pherosweep {

using ResourceId = Id<struct ResourceTag>;
using FlowId = Id<struct FlowTag>;

inline constexpr std::size_t max_path_length = 16;

/// The resources that a flow crosses, each at most once.
using Path = boost::container::static_vector<ResourceId, max_path_length>;

}  // namespace pherosweep
