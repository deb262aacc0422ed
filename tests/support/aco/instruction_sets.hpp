#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace pherosweep {

/// Calls `action` once for each SIMD instruction set that both the build and the CPU support.
template <class Action>
void for_each_instruction_set(Action action) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    action();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace pherosweep
