#pragma once

#include <string>
#include <vector>

#include "scenario/parameter_registry.hpp"
#include "support/simulation_helpers.hpp"
#include "sweep/parser/sweep_file.hpp"

namespace pherosweep {

inline Sweep make_sweep(const std::string& yaml, const Assignments& overrides = {}) {
  return read_sweep({"sweep.yaml", yaml, ".", overrides, "."});
}

/// A validated sweep, with the objects that it references.
struct SweepFixture {
  explicit SweepFixture(const std::string& yaml, const Assignments& overrides = {})
      : sweep(make_sweep(yaml, overrides)) {}

  Sweep sweep;
  InputFileCache input_files;
  ValidatedSweep validated_sweep{RunIndex(sweep, input_files)};
};

/// Returns the error message for the sweep `yaml`, or "accepted".
inline std::string get_sweep_error(const std::string& yaml, const Assignments& overrides = {}) {
  return get_input_error([&] { const SweepFixture fixture(yaml, overrides); });
}

/// Returns the formatted value of `parameter_name` in each combination of `sweep`.
inline std::vector<std::string> get_parameter_values(const Sweep& sweep, const char* parameter_name) {
  const Parameter& parameter = *find_parameter(get_all_parameters(), parameter_name);
  std::vector<std::string> values;
  for (std::size_t index = 0; index < sweep.get_combination_count(); ++index) {
    values.push_back(parameter.format(sweep.get_settings(index).get_value(parameter)));
  }
  return values;
}

/// Returns the simulation ID of each row of the sweep that `text` describes.
inline std::vector<SimulationId> get_simulation_ids(const std::string& text) {
  const SweepFixture fixture(text);
  std::vector<SimulationId> ids(fixture.sweep.get_row_count());
  for (std::size_t row = 0; row < ids.size(); ++row)
    ids[row] = fixture.validated_sweep.get_simulation_id(row);
  return ids;
}

}  // namespace pherosweep
