#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "core/enum_names.hpp"
#include "core/settings.hpp"

namespace pherosweep {

/// Converts `value`, which must hold a number, to the type of `field` and stores it there.
template <class Field>
void assign_field(const Value& value, Field& field) {
  const double number = std::get<double>(value);
  if constexpr (std::is_same_v<Field, Bytes>) {
    field = round_to_bytes(number);
  } else if constexpr (std::is_arithmetic_v<Field>) {
    field = static_cast<Field>(number);
  } else {
    field = Field{number};
  }
}

template <class Field>
void assign_field(const Value& value, std::optional<Field>& field) {
  assign_field(value, field.emplace());
}

/// Declares the parameters that fill the struct `Config`. One entry gives a parameter's specification and its
/// field, so the list of parameters and the code that reads them cannot disagree.
template <class Config>
class ParameterTable {
 public:
  /// Returns whether a run with these settings depends on a parameter.
  using Condition = bool (*)(const Settings&);

  class Entry {
   public:
    template <class Field>
    Entry(Field Config::* field, ParameterSpec spec, Condition is_used = nullptr)
        : Entry(field, std::make_shared<const Parameter>(std::move(spec)), is_used) {}

    /// For a parameter that other code refers to, which must outlive the table. Only its address is taken, so
    /// it may be a static object of another translation unit.
    template <class Field>
    Entry(Field Config::* field, const Parameter& parameter, Condition is_used = nullptr)
        : Entry(field, make_unowned_pointer(parameter), is_used) {}

    /// For a parameter that has no field: the table lists it, and other code reads it.
    Entry(const Parameter& parameter, Condition is_used = nullptr)
        : parameter_(make_unowned_pointer(parameter)), is_used_(is_used) {}

    /// For a choice among `names`, which sets the kind and the choices of `spec`.
    template <class Enum, std::size_t count>
    Entry(Enum Config::* field, EnumNames<Enum, count> names, ParameterSpec spec)
        : assign_([field, names](const Value& value, Config& config) {
            config.*field = names.find_value(std::get<std::string>(value)).value();
          }) {
      spec.kind = Kind::choice;
      spec.choices = names.get_names();
      parameter_ = std::make_shared<const Parameter>(std::move(spec));
    }

   private:
    friend ParameterTable;

    template <class Field>
    Entry(Field Config::* field, std::shared_ptr<const Parameter> parameter, Condition is_used)
        : parameter_(std::move(parameter)),
          is_used_(is_used),
          assign_([field](const Value& value, Config& config) { assign_field(value, config.*field); }) {}

    static std::shared_ptr<const Parameter> make_unowned_pointer(const Parameter& parameter) {
      return {std::shared_ptr<void>(), &parameter};
    }

    std::shared_ptr<const Parameter> parameter_;
    Condition is_used_ = nullptr;
    std::function<void(const Value&, Config&)> assign_;  ///< empty if the entry has no field
  };

  ParameterTable(std::initializer_list<Entry> entries) : entries_(entries) {}

  /// Returns the parameters on which a run with `settings` depends, or all of them if `settings` is null.
  Parameters get_parameters(const Settings* settings = nullptr) const {
    Parameters parameters;
    parameters.reserve(entries_.size());
    for (const Entry& entry : entries_) {
      if (settings == nullptr || entry.is_used_ == nullptr || entry.is_used_(*settings))
        parameters.push_back(entry.parameter_.get());
    }
    return parameters;
  }

  /// Returns `config` with each field set from `settings`, whatever its Condition. A field whose parameter is
  /// null keeps its value.
  Config read(const Settings& settings, Config config = {}) const {
    for (const Entry& entry : entries_) {
      if (!entry.assign_) continue;
      const Value& value = settings.get_value(*entry.parameter_);
      if (!std::holds_alternative<NullValue>(value)) entry.assign_(value, config);
    }
    return config;
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace pherosweep
