#pragma once

#include <set>
#include <string>
#include <vector>

#include "results/format/row_mapping.hpp"

namespace pherosweep {

/// The groups, datasets, links and attributes that a user has added to a results file.
class UserData {
 public:
  /// Keeps `file` open. Throws InputError if a results file of `runs` could not hold all of the user's data.
  UserData(ResultsReader file, const RunIndex& runs);

  bool empty() const { return objects_.empty() && attributes_.empty(); }
  /// Adds the user's data to a complete results file of the sweep, with each column in that file's row order.
  void copy_to(const Hdf5Object& target) const;

 private:
  enum class ObjectKind { group, link, column, other };
  struct Object {
    std::string path;
    ObjectKind kind;
    std::string table{};  ///< for a column, the path of the table's group with a trailing slash
    /// For a dataset, the paths of the scales attached to each dimension.
    std::vector<std::vector<std::string>> scales{};
  };
  struct Attribute {
    std::string path;
    std::string name;
  };

  void scan_table(const Hdf5Object& root, const std::string& table,
                  const std::set<std::string>& axis_columns);
  void scan_object(const Hdf5Object& root, const std::string& path);
  void scan_attributes(const Hdf5Object& object, const std::string& path, bool is_user_object);
  std::string find_table(const Hdf5Object& root, const Object& dataset) const;
  void check_compatibility(const RunIndex& runs, const std::set<std::string>& stored_axis_columns);
  InputError make_preservation_error(const std::string& path, const std::string& reason) const;

  ResultsReader file_;
  std::vector<Object> objects_;  ///< each group precedes its children
  std::vector<Attribute> attributes_;
  RowMapping run_rows_;  ///< empty unless the user data depends on the row order
};

}  // namespace pherosweep
