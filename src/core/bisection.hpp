#pragma once

#include <numeric>

namespace pherosweep {

template <class Number>
struct Bracket {
  Number low;
  Number high;
};

/// Halves `bracket` until `is_converged(low, high)`, and returns the result. `is_sufficient` must be false at
/// `bracket.low` and true at `bracket.high`; the returned bracket keeps that invariant.
template <class Number>
Bracket<Number> bisect(Bracket<Number> bracket, auto is_sufficient, auto is_converged) {
  using std::midpoint;
  while (!is_converged(bracket.low, bracket.high)) {
    const Number middle = midpoint(bracket.low, bracket.high);
    (is_sufficient(middle) ? bracket.high : bracket.low) = middle;
  }
  return bracket;
}

}  // namespace pherosweep
