#include "sweep/parser/sweep_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/string_utils.hpp"
#include "core/text_file.hpp"
#include "model/metrics.hpp"
#include "scenario/parameter_registry.hpp"
#include "sweep/parser/case_grid.hpp"
#include "sweep/parser/exclusions.hpp"
#include "sweep/parser/overrides.hpp"
#include "sweep/parser/range.hpp"
#include "sweep/parser/sample.hpp"
#include "sweep/spec/race_axis.hpp"

namespace pherosweep {
namespace {

constexpr Bytes max_sweep_file_size = mebibyte * 4;

using Entry = YamlDocument::Entry;

bool is_available_column_name(const std::string& name) {
  const auto is_name_character = [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '_' || character == '-' || character > 127;
  };
  std::vector<std::string> reserved_names{"run",    "repeat", "repeats", "seed",     "simulation",
                                          "status", "error",  "per_job", "per_round"};
  for (const auto& column : get_metric_columns()) reserved_names.emplace_back(column.name);
  return !name.empty() && std::ranges::all_of(name, is_name_character) &&
         !std::ranges::contains(reserved_names, name) &&
         find_parameter(get_all_parameters(), name) == nullptr;
}

void check_row_limit(const Sweep& sweep) {
  std::size_t row_count = sweep.repeat_count;
  for (const Axis& axis : sweep.axes) {
    row_count *= axis.size();
    if (row_count <= max_rows) continue;
    throw InputError(fmt::format("{}: with this axis the sweep has more than the limit of {} rows",
                                 axis.origin, max_rows));
  }
}

class SweepReader {
 public:
  explicit SweepReader(Sweep& sweep)
      : sweep_(sweep),
        document_(sweep.source.text, sweep.source.file_name, true, sweep.source.directory),
        entries_(document_.get_entries(document_.get_root(), "the file")) {}

  void read() {
    if (document_.get_root().IsNull()) {
      throw InputError(sweep_.source.file_name + ": is empty; the shortest sweep is 'repeats: 1'");
    }
    std::vector<std::string> axis_names;
    for (const Entry& entry : document_.get_entries(find_value("cases"), "cases"))
      axis_names.push_back(entry.name);
    const Overrides overrides(sweep_.source.overrides, sweep_.source.working_directory, axis_names);
    // The sweep options are read first, because `sample` needs the seed.
    static_cast<SweepOptions&>(sweep_) = read_sweep_options(collect_sweep_options(overrides));
    if (const YAML::Node file = find_value("include"); !file.IsNull()) read_included_file(file);
    for (const Entry& entry : entries_) read_section(entry);
    const Exclusions exclusions(document_, find_value("exclude"), sweep_);
    overrides.apply(sweep_);
    check_row_limit(sweep_);
    exclusions.apply(sweep_);
    sweep_.race_axis = find_race_axis(sweep_);
  }

 private:
  YAML::Node find_value(const std::string& name) const {
    const auto it = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.name == name; });
    return it == entries_.end() ? YAML::Node() : it->value;
  }

  Settings collect_sweep_options(const Overrides& overrides) const {
    std::vector<Assignment> assignments;
    for (const Entry& entry : entries_) {
      if (!is_sweep_option(entry.name)) continue;
      for (const Assignment& assignment : read_assignments(document_, entry, get_sweep_option_parameters()))
        assignments.push_back(assignment);
    }
    Settings settings;
    settings.apply(read_settings(document_, assignments));
    settings.apply(overrides.sweep_options);
    return settings;
  }

  /// Reads the `base` of the included `file`, which the sweep's own `base` overrides.
  void read_included_file(const YAML::Node& file) {
    if (!file.IsScalar())
      throw document_.make_error(file, fmt::format("include is {}; allowed: one file", describe_node(file)));
    const std::filesystem::path path = sweep_.source.directory / file.Scalar();
    std::optional<std::string>& text = sweep_.source.included_text;
    if (!text)
      text = with_error_context(document_.get_location(file),
                                [&] { return read_text_file(path, max_sweep_file_size); });
    const YamlDocument included_document(*text, file.Scalar(), true, path.parent_path());
    YamlDocument::Fields fields =
        included_document.get_fields(included_document.get_root(), "an included file", {"base"});
    sweep_.base =
        read_settings(included_document, read_assignments(included_document, fields["base"], "base"));
  }

  void read_section(const Entry& entry) {
    const auto& [name, key, value] = entry;
    if (name == "base") {
      const SettingList base_settings = read_settings(document_, read_assignments(document_, value, name));
      sweep_.base.append_range(base_settings);
    } else if (name == "sweep") {
      for (const Assignment& assignment : read_assignments(document_, value, name)) read_axis({assignment});
    } else if (name == "zip") {
      for (const YAML::Node& group : get_items(value)) read_axis(read_assignments(document_, group, name));
    } else if (name == "cases") {
      for (const Entry& axis : document_.get_entries(value, name)) read_cases(axis);
    } else if (name == "sample") {
      if (!value.IsNull()) add_axis(read_sample(document_, entry, sweep_.seed));
    } else if (name != "exclude" && name != "include" && !is_sweep_option(entry.name)) {
      const char* hint =
          matches_any_parameter(name, get_all_parameters()) ? "; parameters go under base or sweep" : "";
      const InputError unknown_key_error =
          make_unknown_name_error("key", name,
                                  {"seed", "repeats", "race", "budget", "max_failures", "include", "base",
                                   "sweep", "cases", "zip", "sample", "exclude"});
      throw document_.make_error(key, unknown_key_error.what() + std::string(hint));
    }
  }

  /// Adds one axis along which all `assignments` advance together.
  void read_axis(const std::vector<Assignment>& assignments) {
    if (assignments.empty()) return;
    std::vector<ParameterSeries> series;
    for (const Assignment& assignment : assignments) {
      series.push_back(read_series(document_, assignment));
      if (series.back().size == series.front().size) continue;
      throw document_.make_error(
          assignment.key,
          fmt::format("{} has {} values, but {} in the same zip has {}", assignment.parameter.name,
                      series.back().size, assignments.front().parameter.name, series.front().size));
    }
    add_axis(make_series_axis(std::move(series)));
  }

  void read_cases(const Entry& entry) {
    if (!is_available_column_name(entry.name)) {
      throw document_.make_error(entry.key,
                                 fmt::format("an axis cannot be named {}; allowed: a word that is not "
                                             "the name of a parameter or of a column of the results",
                                             describe_node(entry.key)));
    }
    add_axis(read_cases_axis(document_, entry));
  }

  void add_axis(Axis axis) {
    // Different cases may set conflicting parameters, such as split.size and split.blocks. The series of one
    // axis apply together, so they may not.
    for (const SharedSetting& setting : axis.representatives) check_no_conflicts(swept_settings_, *setting);
    for (const SharedSetting& setting : axis.representatives) {
      if (!axis.series.empty()) check_no_conflicts(swept_settings_, *setting);
      swept_settings_.push_back(setting);
    }
    sweep_.axes.push_back(std::move(axis));
  }

  Sweep& sweep_;
  const YamlDocument document_;
  const std::vector<Entry> entries_;
  SettingList swept_settings_;
};

}  // namespace

SweepSource load_sweep_source(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  std::string text = read_text_file(file, max_sweep_file_size);
  return {file.string(), std::move(text), std::filesystem::absolute(file).parent_path(), overrides,
          std::filesystem::current_path()};
}

std::filesystem::path find_included_path(const SweepSource& source) {
  const YamlDocument document(source.text, source.file_name, true, source.directory);
  const std::vector<Entry> entries = document.get_entries(document.get_root(), "the file");
  const auto it = std::ranges::find(entries, "include", &Entry::name);
  return it == entries.end() ? std::filesystem::path() : source.directory / it->value.Scalar();
}

Sweep read_sweep(SweepSource source) {
  Sweep sweep;
  sweep.source = std::move(source);
  SweepReader(sweep).read();
  return sweep;
}

}  // namespace pherosweep
