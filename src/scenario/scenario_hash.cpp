#include "scenario/scenario_hash.hpp"

#include <algorithm>
#include <bit>

#include "core/hash.hpp"
#include "scenario/parameter_registry.hpp"
#include "scenario/policy_selection.hpp"
#include "scenario/provenance.hpp"

namespace pherosweep {
namespace {

std::uint64_t hash_record(const Record& record) {
  std::uint64_t hash = hash_string(record.name);
  for (const auto& [field, number] : record.numeric_fields) {
    hash = hash_combine({hash, hash_string(field), std::bit_cast<std::uint64_t>(number)});
  }
  for (const auto& [field, text] : record.string_fields)
    hash = hash_combine({hash, hash_string(field), hash_string(text)});
  return hash;
}

template <class FileHasher>
std::uint64_t hash_effective_settings(const Settings& settings, FileHasher hash_file) {
  std::uint64_t hash = 0;
  for (const Parameter* parameter : get_effective_parameters(settings)) {
    const Value& value = settings.get_value(*parameter);
    if (std::holds_alternative<NullValue>(value)) continue;
    hash += hash_combine({hash_string(parameter->name), parameter->is_file_path(value)
                                                            ? hash_file(*parameter)
                                                            : hash_value(*parameter, value)});
  }
  return hash;
}

}  // namespace

Parameters get_effective_parameters(const Settings& settings) {
  static const Parameter* const input_parameter = find_parameter(get_all_parameters(), "workload.input");
  const bool has_per_job_inputs =
      std::ranges::all_of(settings.get_records(get_job_parameter()),
                          [](const Record& job) { return job.numeric_fields.contains("input"); });
  Parameters parameters = get_used_parameters(settings);
  std::erase_if(parameters, [&](const Parameter* parameter) {
    return settings.is_superseded(*parameter) || (parameter == input_parameter && has_per_job_inputs);
  });
  return parameters;
}

std::uint64_t hash_value(const Parameter& parameter, const Value& value) {
  if (const auto* number = std::get_if<double>(&value))
    return hash_combine({std::bit_cast<std::uint64_t>(*number)});
  if (const auto* text = std::get_if<std::string>(&value)) return hash_string(*text);
  std::uint64_t hash = 0;
  if (const auto* records = std::get_if<Records>(&value)) {
    for (const Record& record : *records) {
      hash = parameter.kind == Kind::mix ? hash + hash_record(record)
                                         : hash_combine({hash, hash_record(record)});
    }
  }
  return hash;
}

std::uint64_t hash_scenario(const Settings& settings, InputFileCache& inputs) {
  const auto hash_contents = [&](const Parameter& file_parameter) {
    return inputs.get_contents(settings, file_parameter).hash;
  };
  std::uint64_t hash =
      hash_combine({hash_effective_settings(settings, hash_contents), get_model_source_hash()});
  for (const PolicyKind& kind : get_policy_kinds())
    hash = hash_combine({hash, get_source_hash(kind.get_selected_policy(settings))});
  return hash;
}

std::uint64_t hash_settings(const Settings& settings) {
  return hash_effective_settings(settings, [&](const Parameter& file_parameter) {
    return hash_string(
        std::filesystem::path(settings.get_string(file_parameter)).lexically_normal().string());
  });
}

}  // namespace pherosweep
