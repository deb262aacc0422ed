#pragma once

#include "model/attempt.hpp"

namespace pherosweep {

inline bool is_same_attempt(const Attempt& lhs, const Attempt& rhs) {
  return lhs.task == rhs.task && lhs.job == rhs.job && lhs.kind == rhs.kind &&
         lhs.attempt_number == rhs.attempt_number;
}

}  // namespace pherosweep
