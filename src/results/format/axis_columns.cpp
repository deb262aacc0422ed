#include "results/format/axis_columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "results/format/format_names.hpp"

namespace pherosweep {

AxisColumns::AxisColumns(const Sweep& sweep) : sweep_(sweep) {
  for (std::size_t index = 0; index < sweep.axes.size(); ++index) {
    const Axis& axis = sweep.axes[index];
    if (!axis.name.empty()) columns_.push_back({index, nullptr});
    for (const Case& axis_case : axis.cases) columns_.back().strings.push_back(axis_case.label);

    const std::size_t first_column = columns_.size();
    for (const SharedSetting& setting : axis.representatives) columns_.push_back({index, setting->parameter});
    for (std::size_t point_index = 0; point_index < axis.size(); ++point_index) {
      const Settings settings = sweep.get_settings_at_point(axis, point_index);
      for (std::size_t column_index = first_column; column_index < columns_.size(); ++column_index) {
        const Parameter& parameter = *columns_[column_index].parameter;
        const bool is_superseded = settings.is_superseded(parameter);
        if (parameter.is_number() || parameter.kind == Kind::flag) {
          const bool has_value = !is_superseded && settings.has_value(parameter);
          columns_[column_index].numbers.push_back(has_value ? settings.get_number(parameter)
                                                             : std::numeric_limits<double>::quiet_NaN());
        } else {
          columns_[column_index].strings.push_back(
              is_superseded ? "" : parameter.format(settings.get_value(parameter)));
        }
      }
    }
  }
}

std::vector<AxisColumns::Group> AxisColumns::get_groups() const {
  std::vector<Group> groups;
  for (const Axis& axis : sweep_.axes) {
    Group& group = groups.emplace_back(std::vector<std::string>(), !axis.name.empty());
    if (group.is_case_axis) group.column_names.push_back(axis.name);
    for (const SharedSetting& setting : axis.representatives) {
      if (!std::ranges::contains(axis.parameters_swept_in_cases, setting->parameter))
        group.column_names.push_back(setting->parameter->name);
    }
    // A union of grids is stored as the product of its cases and these parameters, with exclusions.
    for (const Parameter* parameter : axis.parameters_swept_in_cases)
      groups.push_back({{parameter->name}, false});
  }
  return groups;
}

void AxisColumns::write(const TableWriter& table) const {
  for (const Column& column : columns_) write_column(table, column);
}

void AxisColumns::write_column(const TableWriter& table, const Column& column) const {
  const auto get_point_index = [&](std::size_t row) {
    return sweep_.get_axis_index(row / sweep_.repeat_count, column.axis_index);
  };
  const auto get_number = [&](std::size_t row) { return column.numbers[get_point_index(row)]; };
  const Parameter* parameter = column.parameter;
  const std::string& axis_name = sweep_.axes[column.axis_index].name;
  const ColumnDescription description{
      .name = parameter == nullptr ? axis_name : parameter->name,
      .units = column.numbers.empty() ? "" : get_base_unit(parameter->dimension),
      .long_name = parameter == nullptr ? axis_name : parameter->help,
      .kind = column_kind::parameter,
      .role = parameter == nullptr ? nullptr : parameter_role_names.get_name(parameter->role)};
  if (column.numbers.empty()) {
    table.write_column<std::string>(description,
                                    [&](std::size_t row) { return column.strings[get_point_index(row)]; });
  } else if (parameter->kind == Kind::flag) {
    table.write_column<std::int8_t>(description, get_number).set_attribute(column_attribute::dtype, "bool");
  } else if (parameter->is_integer() &&
             std::ranges::none_of(column.numbers, [](double value) { return std::isnan(value); })) {
    table.write_column<std::int64_t>(description, get_number);
  } else {
    table.write_column<double>(description, get_number);
  }
}

}  // namespace pherosweep
