#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/enum_names.hpp"
#include "core/quantity_format.hpp"

namespace pherosweep {

/// One entry of a mix, table or list: its name and the fields that the user set, in base units.
struct Record {
  std::string name;
  std::map<std::string, double> numeric_fields;
  std::map<std::string, std::string> string_fields{};
  bool operator==(const Record&) const = default;
};

using Records = std::vector<Record>;
using NullValue = std::monostate;
using Value = std::variant<NullValue, double, std::string, Records>;

enum class Kind {
  flag,    ///< true or false, stored as 1 or 0
  whole,   ///< an integer
  real,    ///< a number, with a unit if it has a dimension
  choice,  ///< one of `choices`
  word,    ///< a user-defined name; see is_valid_name()
  curve,   ///< one of `choices`, or non-decreasing numbers stored as a ';'-separated string
  file,    ///< a path, or one of `choices`
  mix,     ///< {name: weight, ...}, stored as records with the field "weight"
  table,   ///< {name: {field: value, ...}, ...}
  list,    ///< [choice, {profile: choice, field: value, ...}, ...]
};

/// How an analysis of results treats a parameter.
enum class ParameterRole {
  decision,   ///< a value that the cluster's operator chooses, so one value can be the best
  condition,  ///< defines the problem (workload, hardware, faults), so no value is the best
  policy,     ///< selects a policy
};
inline constexpr auto parameter_role_names =
    make_enum_names<ParameterRole>({{ParameterRole::decision, "decision"},
                                    {ParameterRole::condition, "condition"},
                                    {ParameterRole::policy, "policy"}});

class Parameter;
using Parameters = std::vector<const Parameter*>;

/// The declaration of a parameter. Values are strings in the syntax that users write.
struct ParameterSpec {
  std::string name;
  Kind kind = Kind::real;
  Dimension dimension = Dimension::none;
  std::string fallback{};  ///< the default value
  std::string minimum{};
  std::string maximum{};
  std::string null_keyword{};  ///< the keyword, if any, that sets the value to null
  std::vector<std::string> choices{};
  Parameters fields{};      ///< the fields of each record of a table or list
  Parameters supersedes{};  ///< parameters that are ignored while this one has a value
  ParameterRole role = ParameterRole::decision;
  std::string help;
};

class Parameter : public ParameterSpec {
 public:
  explicit Parameter(ParameterSpec spec);

  const Value& get_default_value() const { return default_value_; }
  bool is_number() const { return kind == Kind::whole || kind == Kind::real; }
  bool is_file_path(const Value& value) const;
  /// Returns true for counts and for sizes in bytes.
  bool is_integer() const {
    return kind == Kind::whole || dimension == Dimension::size || dimension == Dimension::memory;
  }

  /// Parses a scalar: a name, a path or a quantity. Throws InputError with `text` and the allowed values.
  Value parse(std::string_view text) const;
  /// Returns `value` as one line, such as "128 MiB" or "small=3,extra_large=1".
  std::string format(const Value& value) const;
  std::string describe_allowed_values() const;

 private:
  double parse_in_range(std::string_view text) const;
  std::string parse_curve(std::string_view text) const;
  std::string format_record(const Record& record) const;

  Value default_value_;
};

std::vector<std::string> get_parameter_names(const Parameters& parameters);
/// Returns the parameter called `name`, or null.
const Parameter* find_parameter(const Parameters& parameters, std::string_view name);
/// Returns the value of `field` in `record`, or else the field's default, or else nullopt.
std::optional<double> get_numeric_field(const Record& record, const Parameter& field);
/// Returns the value of the non-numeric `field` in `record`, or nullopt if it is not set.
std::optional<std::string> get_string_field(const Record& record, const Parameter& field);
/// Returns the points of `curve`, a Kind::curve value that is not one of its parameter's choices.
std::vector<double> parse_curve_points(const std::string& curve);

/// Returns whether `name` has only `valid_name_characters`, in lower case, and no leading '-'. Names appear
/// unquoted in CSV files and in values such as small=3,large=1.
bool is_valid_name(std::string_view name);
inline constexpr std::string_view valid_name_characters = "letters, digits, _ . and -";

}  // namespace pherosweep
