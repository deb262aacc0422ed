// Prints, for each feasible random instance, the ratios of EMRSA-I's and EMRSA-II's energy to the optimum.
// Usage: emrsa_gap SEED CASES

#include <fmt/format.h>

#include <iostream>
#include <stdexcept>
#include <string>

#include "support/policies/emrsa_cases.hpp"

int main(int argument_count, char** arguments) try {
  using namespace pherosweep;
  if (argument_count != 3) throw std::invalid_argument("usage: emrsa_gap SEED CASES");
  const std::uint64_t case_count = std::stoul(arguments[2]);
  for (std::uint64_t case_index = 0; case_index < case_count; ++case_index) {
    const SmallEmrsaInstance instance(std::stoul(arguments[1]) * case_count + case_index);
    if (!instance.min_energy) continue;
    const auto compute_energy_ratio = [&, min_energy = *instance.min_energy](SlotRating rating) {
      return make_energy_plan(instance.problem, instance.deadline, rating).value().energy / min_energy;
    };
    fmt::print("{} {}\n", compute_energy_ratio(SlotRating::minimum), compute_energy_ratio(SlotRating::mean));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
