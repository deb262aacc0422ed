#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/errors.hpp"
#include "core/parameter.hpp"
#include "core/units.hpp"

namespace pherosweep {

/// A value that the user gave to a parameter.
struct Setting {
  const Parameter* parameter;
  Value value;
  std::string origin;                      ///< "file:line" or "--set"
  std::filesystem::path base_directory{};  ///< against which a relative path is resolved
};

using SharedSetting = std::shared_ptr<const Setting>;
using SettingList = std::vector<SharedSetting>;

/// The value of every parameter in one run: the user's setting, or else the default.
class Settings {
 public:
  /// Adds `setting`, and removes the earlier settings that conflict with it; see are_conflicting().
  void apply(SharedSetting setting);
  void apply(const SettingList& settings);
  /// Like apply(), without sharing ownership. `settings` must outlive this object and its copies.
  void apply_unowned(const SettingList& settings);

  /// Returns a copy that throws std::logic_error on reading any parameter outside `readable_parameters`,
  /// which must outlive the copy.
  Settings make_restricted_copy(const Parameters& readable_parameters) const;

  const Value& get_value(const Parameter& parameter) const;
  bool has_value(const Parameter& parameter) const {
    return !std::holds_alternative<NullValue>(get_value(parameter));
  }
  double get_number(const Parameter& parameter) const { return std::get<double>(get_value(parameter)); }
  int get_integer(const Parameter& parameter) const { return static_cast<int>(get_number(parameter)); }
  bool flag(const Parameter& parameter) const { return get_number(parameter) != 0; }
  Bytes get_bytes(const Parameter& parameter) const { return round_to_bytes(get_number(parameter)); }
  Rate get_rate(const Parameter& parameter) const { return {get_number(parameter)}; }
  Seconds get_seconds(const Parameter& parameter) const { return {get_number(parameter)}; }
  const std::string& get_string(const Parameter& parameter) const {
    return std::get<std::string>(get_value(parameter));
  }
  /// Returns the index of the parameter's value in `parameter.choices`.
  std::size_t get_choice_index(const Parameter& parameter) const;
  const Records& get_records(const Parameter& parameter) const {
    return std::get<Records>(get_value(parameter));
  }
  std::filesystem::path get_path(const Parameter& parameter) const {
    return find_setting(parameter)->base_directory / get_string(parameter);
  }

  bool is_set(const Parameter& parameter) const { return find_setting(parameter) != nullptr; }
  /// Returns whether a setting supersedes `parameter`, as split.size supersedes split.blocks.
  bool is_superseded(const Parameter& parameter) const;

  /// Returns an error about incompatible values. The message gives `reason`, and the origin and value of each
  /// of `related_parameters` that is set.
  InputError make_conflict_error(const Parameters& related_parameters, const std::string& reason) const;

 private:
  const Setting* find_setting(const Parameter& parameter) const;

  struct Entry {
    const Parameter* parameter;  ///< copy of `setting->parameter`, for fast lookup
    SharedSetting setting;
  };
  std::vector<Entry> entries_;
  bool has_superseding_ = false;
  const Parameters* readable_parameters_ = nullptr;
};

/// Returns a non-owning pointer to `setting`. Updating a reference count that threads share would cost more
/// than a very short run.
inline SharedSetting make_unowned(const SharedSetting& setting) {
  return {SharedSetting(), setting.get()};
}

/// Returns whether `lhs` and `rhs` set the same parameter, or one supersedes the other (split.size and
/// split.blocks).
bool are_conflicting(const Setting& lhs, const Setting& rhs);

}  // namespace pherosweep
