#include "results/format/user_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "results/format/format_names.hpp"
#include "results/io/hdf5_copy.hpp"
#include "scenario/parameter_registry.hpp"

namespace pherosweep {
namespace {

const std::string job_table_path = fmt::format("/{}/", table_name::per_job);
const std::string round_table_path = fmt::format("/{}/", table_name::per_round);
const std::map<std::string, std::string> index_paths_by_table{
    {"/", fmt::format("/{}", column_name::run)},
    {job_table_path, job_table_path + column_name::row},
    {round_table_path, round_table_path + column_name::row}};

std::set<std::string> list_axis_columns(const Sweep& sweep) {
  std::set<std::string> names;
  for (const Axis& axis : sweep.axes) {
    if (!axis.name.empty()) names.insert(axis.name);
    for (const SharedSetting& setting : axis.representatives) names.insert(setting->parameter->name);
  }
  return names;
}

/// Returns the columns of kind "parameter", as a fallback when this release cannot parse the stored sweep.
std::set<std::string> list_parameter_columns(const Hdf5Object& root) {
  std::set<std::string> names;
  for (const std::string& name : root.list_columns()) {
    const Hdf5Object column = root.open_child(name);
    if (column.has_attribute(column_attribute::kind) &&
        column.read_string_attribute(column_attribute::kind) == column_kind::parameter)
      names.insert(name);
  }
  return names;
}

/// Returns whether the program writes a column `name` to `table` regardless of the sweep's axes.
bool is_standard_column(const std::string& table, std::string_view name) {
  const auto is_metric = [&](const auto& columns) {
    return std::ranges::any_of(columns, [&](const auto& column) { return column.name == name; });
  };
  if (table == job_table_path)
    return std::ranges::contains(column_name::job_table_columns, name) || is_metric(get_job_columns());
  if (table == round_table_path)
    return std::ranges::contains(column_name::round_table_columns, name) || is_metric(get_round_columns());
  return std::ranges::contains(column_name::run_table_columns, name) || is_metric(get_metric_columns());
}

/// Returns whether the program writes an attribute `name` to the table or standard column at `path`.
bool is_standard_attribute(const std::string& path, std::string_view name) {
  if (path != "/") return !path.ends_with('/') && std::ranges::contains(column_attribute::all, name);
  const auto has_name = [&](const Parameter* parameter) { return parameter->name == name; };
  return std::ranges::contains(root_attribute::all, name) ||
         name.starts_with(root_attribute::source_hash_prefix) ||
         std::ranges::any_of(get_all_parameters(), has_name) ||
         std::ranges::any_of(get_sweep_option_parameters(), has_name);
}

std::string get_parent_path(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1);
}

std::vector<std::int64_t> read_run_column(const Hdf5Object& root, const std::string& table) {
  const Hdf5Object column = root.open_child(table + column_name::run);
  return column.read_as<std::int64_t>(0, column.get_length());
}

}  // namespace

UserData::UserData(ResultsReader file, const RunIndex& runs) : file_(std::move(file)) {
  const std::optional<Sweep> stored_sweep = file_.read_stored_sweep();
  file_.with_root([&](const Hdf5Object& root) {
    const std::set<std::string> axis_columns =
        stored_sweep ? list_axis_columns(*stored_sweep) : list_parameter_columns(root);
    scan_table(root, "/", axis_columns);
    check_compatibility(runs, axis_columns);
  });
}

InputError UserData::make_preservation_error(const std::string& path, const std::string& reason) const {
  return InputError{fmt::format("cannot keep {}, which was added to {}: {}; move it to another file",
                                quote(path), quote(file_.get_path().string()), reason)};
}

void UserData::scan_table(const Hdf5Object& root, const std::string& table,
                          const std::set<std::string>& axis_columns) {
  const Hdf5Object group = root.open_child(table);
  scan_attributes(group, table, false);
  for (const std::string& name : group.list_child_names()) {
    const std::string path = table + name;
    const bool is_reserved = is_standard_column(table, name) || axis_columns.contains(name);
    if (index_paths_by_table.contains(path + "/")) {
      if (!root.has_child(index_paths_by_table.at(path + "/")))
        throw make_preservation_error(path, "its name is reserved for a table");
      scan_table(root, path + "/", {});
    } else if (!is_reserved) {
      scan_object(root, path);
    } else if (group.is_hard_link(name) && group.open_child(name).has_attribute(column_attribute::kind)) {
      scan_attributes(group.open_child(name), path, false);
    } else {
      throw make_preservation_error(path, "this release writes a column of that name");
    }
  }
}

void UserData::scan_object(const Hdf5Object& root, const std::string& path) {
  constexpr int max_depth = 32;
  if (std::ranges::count(path, '/') > max_depth)
    throw make_preservation_error(
        path, fmt::format("its groups form a cycle, or are nested over {} deep", max_depth));
  if (!root.is_hard_link(path)) return objects_.push_back({path, ObjectKind::link});
  const Hdf5Object object = root.open_child(path);
  scan_attributes(object, path, true);
  objects_.push_back({path, object.is_group() ? ObjectKind::group : ObjectKind::other});
  if (object.is_group()) {
    for (const std::string& name : object.list_child_names())
      scan_object(root, fmt::format("{}/{}", path, name));
  } else if (object.is_dataset()) {
    if (dataset_has_references(object)) throw make_preservation_error(path, "it holds object references");
    Object& dataset = objects_.back();
    dataset.scales = list_dimension_scales(object);
    dataset.table = find_table(root, dataset);
    if (dataset.table.empty()) return;
    if (!object.has_available_filters())
      throw make_preservation_error(path, "it needs a filter that this HDF5 library lacks");
    dataset.kind = ObjectKind::column;
  }
}

void UserData::scan_attributes(const Hdf5Object& object, const std::string& path, bool is_user_object) {
  for (const std::string& name : list_attributes(object)) {
    if (is_dimension_link(name) || (!is_user_object && is_standard_attribute(path, name))) continue;
    if (attribute_has_references(object, name))
      throw make_preservation_error(name,
                                    fmt::format("this attribute of {} holds object references", quote(path)));
    attributes_.push_back({path, name});
  }
}

/// Returns the path of the table of which `dataset` is a column, or an empty string. A dataset is a column if
/// its first dimension has the table's length, and it is in the table's group or attached to the table's
/// index.
std::string UserData::find_table(const Hdf5Object& root, const Object& dataset) const {
  if (root.open_child(dataset.path).has_attribute(not_a_column_attribute)) return "";
  const std::vector<std::size_t> shape = root.open_child(dataset.path).get_shape();
  std::string matching_table;
  for (const auto& [table, index_path] : index_paths_by_table) {
    for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
      const bool is_attached = std::ranges::contains(dataset.scales[dimension], index_path);
      if (is_attached && dimension > 0)
        throw make_preservation_error(dataset.path, "the table's rows are not its first dimension");
      const bool is_in_table =
          dimension == 0 && dataset.scales[0].empty() && get_parent_path(dataset.path) == table;
      if ((is_attached || is_in_table) && shape[0] == root.open_child(index_path).get_length())
        matching_table = table;
    }
  }
  return matching_table;
}

void UserData::check_compatibility(const RunIndex& runs, const std::set<std::string>& stored_axis_columns) {
  const std::set<std::string> axis_columns = list_axis_columns(runs.get_sweep());
  // The table per_round exists only while a finished run has several rounds, so any user data in it requires
  // that the stored rows are kept.
  const auto require_rows = [&](const std::string& path, bool is_column) {
    if (!run_rows_.empty() || !(is_column || path.starts_with(round_table_path))) return;
    std::optional<RowMapping> mapping = map_run_rows(file_, runs);
    if (!mapping)
      throw make_preservation_error(path, "it describes rows that this sweep would drop or replace");
    run_rows_ = std::move(*mapping);
  };
  for (const Attribute& attribute : attributes_) {
    require_rows(attribute.path, false);
    const std::string column = attribute.path.substr(1);
    if (stored_axis_columns.contains(column) && !axis_columns.contains(column))
      throw make_preservation_error(attribute.name,
                                    fmt::format("this sweep has no column {}", quote(column)));
  }
  for (const Object& object : objects_) {
    if (axis_columns.contains(object.path.substr(1)))
      throw make_preservation_error(object.path, "this sweep has a column of that name");
    require_rows(object.path, object.kind == ObjectKind::column);
  }
}

void UserData::copy_to(const Hdf5Object& target) const {
  const Hdf5Object& source = file_.get_root();
  std::map<std::string, RowMapping> mappings{{"/", run_rows_}};
  for (const Object& object : objects_) {
    if (object.kind == ObjectKind::group) target.add_group(object.path);
    if (object.kind == ObjectKind::link) copy_link(source, target, object.path);
    if (object.kind == ObjectKind::other) copy_object(source, target, object.path);
    if (object.kind != ObjectKind::column) continue;
    if (!mappings.contains(object.table)) {
      mappings[object.table] = map_child_rows(run_rows_, read_run_column(target, object.table),
                                              read_run_column(source, object.table));
    }
    copy_rows(source, target, object.path, mappings[object.table]);
  }
  for (const auto& [path, name] : attributes_)
    copy_attribute(source.open_child(path), target.open_child(path), name);
  for (const Object& object : objects_) {
    if (object.kind == ObjectKind::other && !object.scales.empty() && !find_table(target, object).empty())
      target.open_child(object.path).set_attribute(not_a_column_attribute, 1);
    for (unsigned dimension = 0; dimension < object.scales.size(); ++dimension) {
      for (const std::string& scale : object.scales[dimension])
        target.open_child(object.path).attach_scale(target.open_child(scale), dimension);
    }
  }
}

}  // namespace pherosweep
