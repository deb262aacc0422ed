#include "support/scenario_generator.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/power.hpp"
#include "core/string_utils.hpp"
#include "scenario/parameter_registry.hpp"
#include "scenario/policy_selection.hpp"
#include "support/scenario_cost.hpp"
#include "sweep/parser/overrides.hpp"

namespace pherosweep {
namespace {

const Parameter& get_parameter(std::string_view name) {
  return *find_parameter(get_all_parameters(), name);
}

std::string format_yaml(const Parameter& parameter, const Value& value) {
  const auto* records = std::get_if<Records>(&value);
  if (records == nullptr) return parameter.format(value);
  const bool is_list = parameter.kind == Kind::list;
  std::vector<std::string> entries;
  for (const Record& record : *records) {
    std::vector<std::string> fields;
    if (is_list) fields.push_back("profile: " + record.name);
    for (const auto& [name, number] : record.numeric_fields)
      fields.push_back(name + ": " + find_parameter(parameter.fields, name)->format(number));
    for (const auto& [name, text] : record.string_fields) fields.push_back(fmt::format("{}: {}", name, text));
    entries.push_back(fmt::format("{}{{{}}}", is_list ? "" : record.name + ": ", fmt::join(fields, ", ")));
  }
  return fmt::format("{}{}{}", is_list ? "[" : "{", fmt::join(entries, ", "), is_list ? "]" : "}");
}

class ScenarioGenerator {
 public:
  ScenarioGenerator(std::uint64_t seed, const Assignments& overrides)
      : random_(RandomKey(seed) / "scenario"),
        overrides_(overrides),
        override_settings_(Overrides(overrides, ".").parameters) {
    constexpr double default_max_cost = 1e4;
    max_cost_ = default_max_cost * (random_.uniform_index(100) == 0 ? 30 : 1);
  }

  Assignments generate() {
    do {
      draw_base_scenario();
    } while (!is_acceptable());
    const double mutation_probability = draw_log_uniform(0.05, 0.6);
    // A second pass reaches the parameters that the first has enabled, such as a fault's timeouts.
    std::set<const Parameter*> visited_parameters;
    for (int pass = 0; pass < 2; ++pass) {
      Parameters parameters = get_used_parameters(build_settings());
      random_.shuffle(parameters);
      for (const Parameter* parameter : parameters) {
        if (visited_parameters.insert(parameter).second) mutate_parameter(*parameter, mutation_probability);
      }
    }
    Assignments assignments;
    for (const auto& [name, value] : values_)
      assignments.push_back(name + "=" + format_yaml(get_parameter(name), value));
    assignments.append_range(overrides_);
    return assignments;
  }

 private:
  double draw_log_uniform(double low, double high) {
    return low * reproducible_power(high / low, random_.uniform_real());
  }

  double draw_integer(double low, double high) { return std::floor(draw_log_uniform(low, high + 1)); }

  /// Returns the minimum or the maximum of `parameter` with a probability of 10% each. Between them,
  /// fractions are uniform and other values are log-uniform.
  double draw_number(const Parameter& parameter) {
    const double low = parse_quantity(parameter.minimum, parameter.dimension);
    const double high = parse_quantity(parameter.maximum, parameter.dimension);
    const std::size_t decile = random_.uniform_index(10);
    if (decile < 2) return decile == 0 ? low : high;
    if (high <= 2) return low + (high - low) * random_.uniform_real();
    const double number = draw_log_uniform(low > 0 ? low : parameter.is_integer() ? 1 : 1e-3, high);
    return parameter.is_integer() ? std::round(number)
                                  : std::clamp(round_to_significant_digits(number, 4), low, high);
  }

  Value draw_value(const Parameter& parameter) {
    if (parameter.is_number()) return draw_number(parameter);
    if (parameter.kind == Kind::flag) return static_cast<double>(random_.uniform_index(2));
    return parameter.choices[random_.uniform_index(parameter.choices.size())];
  }

  Records draw_records(std::size_t max_count, const std::function<Record(std::string)>& draw_record) {
    Records records;
    for (std::size_t count = 1 + random_.uniform_index(max_count); count > 0; --count)
      records.push_back(draw_record(std::string(1, static_cast<char>('a' + records.size()))));
    return records;
  }

  /// Draws a small cluster and workload. Sizes that must be compatible share one scale factor, which is
  /// usually 1.
  void draw_base_scenario() {
    const auto draw_scale = [&](double low, double high) {
      return random_.uniform_index(4) == 0 ? draw_log_uniform(low, high) : 1;
    };
    const double vcpus = std::floor(draw_scale(1, 256));
    const double memory =
        std::floor(mebibyte.to_double() * 1024 * draw_scale(1.0 / 1024, 1024) / mebibyte.to_double()) *
        mebibyte.to_double();
    const double block_size = std::floor(mebibyte.to_double() * 128 * draw_scale(1e6 / 0x1p27, 8192));
    values_ = {{"cluster.racks", draw_integer(1, 4)},
               {"cluster.hosts_per_rack", draw_integer(1, 8)},
               {"cluster.vms", draw_integer(1, 24)},
               {"cluster.masters", 0.0},
               {"hdfs.block_size", std::max(1e6, block_size)},
               {"split.blocks", draw_integer(1, 4)},
               {"yarn.memory_increment", memory},
               {"aco.iterations", 2.0}};
    values_["cluster.host_types"] = draw_records(3, [&](std::string name) {
      return Record{std::move(name),
                    {{"frequency", 1e8 * draw_integer(19, 34)},
                     {"cores", vcpus * draw_integer(4, 16)},
                     {"memory", memory * draw_integer(16, 64)},
                     {"disks", draw_integer(1, 3)}}};
    });
    values_["cluster.flavours"] = draw_records(3, [&](std::string name) {
      return Record{std::move(name),
                    {{"vcpus", vcpus * draw_integer(1, 8)}, {"memory", memory * draw_integer(2, 16)}}};
    });
    const bool has_queues = random_.uniform_index(4) == 0;
    if (has_queues)
      values_["yarn.queues"] =
          Records{{"a", {{"weight", 1}}}, {"b", {{"weight", 2}}}, {"c", {{"weight", 1}}}};
    values_["workload.job"] =
        draw_records(random_.uniform_index(2) == 0 ? 1 : 3, [&](const std::string& queue) {
          const std::vector<std::string>& profiles = get_job_parameter().choices;
          Record job{profiles[random_.uniform_index(profiles.size())],
                     {{"input", std::round(block_size * draw_log_uniform(1, 256))},
                      {"reducers", draw_integer(1, 16) - 1},
                      {"map_vcpus", vcpus * draw_integer(1, 2)},
                      {"map_memory", memory * draw_integer(1, 4)},
                      {"reduce_vcpus", vcpus * draw_integer(1, 3)},
                      {"reduce_memory", memory * draw_integer(1, 4)}}};
          if (has_queues) job.string_fields["queue"] = queue;
          return job;
        });
    for (const PolicyKind& kind : get_policy_kinds())
      values_[kind.parameter.name] = draw_value(kind.parameter);
    if (random_.uniform_index(2) == 0) values_["speculation"] = "none";
    if (random_.uniform_index(3) == 0) values_["faults.lost_nodes"] = draw_integer(1, 4);
  }

  void mutate_parameter(const Parameter& parameter, double probability) {
    if (parameter.kind == Kind::mix || (parameter.kind == Kind::file && parameter.choices.empty())) return;
    if (parameter.fields.empty()) {
      if (random_.uniform_real() < probability)
        try_mutation([&] { set_value(parameter, draw_value(parameter)); });
      return;
    }
    if (!values_.contains(parameter.name)) return;
    const auto get_records = [&] -> Records& { return std::get<Records>(values_[parameter.name]); };
    // A rejected mutation replaces the records, so they are addressed by index.
    const std::size_t record_count = get_records().size();
    for (std::size_t index = 0; index < record_count; ++index) {
      for (const Parameter* field : parameter.fields) {
        if (!field->is_number() || random_.uniform_real() >= probability) continue;
        try_mutation([&] { get_records()[index].numeric_fields[field->name] = draw_number(*field); });
      }
    }
  }

  void set_value(const Parameter& parameter, Value value) {
    std::erase_if(values_, [&](const auto& entry) {
      return are_conflicting({&get_parameter(entry.first), entry.second, ""}, {&parameter, value, ""});
    });
    values_[parameter.name] = std::move(value);
  }

  void try_mutation(const std::function<void()>& mutate) {
    constexpr int max_attempts = 3;
    const auto previous_values = values_;
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      mutate();
      if (is_acceptable()) return;
      values_ = previous_values;
    }
  }

  Settings build_settings() const {
    Settings settings;
    for (const auto& [name, value] : values_)
      settings.apply(std::make_shared<const Setting>(Setting{&get_parameter(name), value, "generated"}));
    settings.apply(override_settings_);
    return settings;
  }

  bool is_acceptable() const {
    const Settings settings = build_settings();
    if (estimate_setup_cost(settings) > max_cost_) return false;
    try {
      InputFileCache input_files;
      return estimate_run_cost(build_scenario(settings, input_files), settings) <= max_cost_;
    } catch (const InputError&) {
      return false;
    }
  }

  RandomStream random_;
  const Assignments& overrides_;
  SettingList override_settings_;
  double max_cost_;
  std::map<std::string, Value> values_;
};

}  // namespace

Assignments generate_scenario(std::uint64_t seed, const Assignments& overrides) {
  return ScenarioGenerator(seed, overrides).generate();
}

}  // namespace pherosweep
