#include "core/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pherosweep {
namespace {

bool contains(const Parameters& parameters, const Parameter* parameter) {
  return std::ranges::contains(parameters, parameter);
}

bool does_supersede(const Setting& setting, const Parameter* parameter) {
  return !std::holds_alternative<NullValue>(setting.value) &&
         contains(setting.parameter->supersedes, parameter);
}

}  // namespace

bool are_conflicting(const Setting& lhs, const Setting& rhs) {
  return lhs.parameter == rhs.parameter || does_supersede(lhs, rhs.parameter) ||
         does_supersede(rhs, lhs.parameter);
}

void Settings::apply(SharedSetting setting) {
  constexpr std::size_t initial_capacity = 16;
  entries_.reserve(initial_capacity);
  const Parameter* parameter = setting->parameter;
  has_superseding_ = has_superseding_ || !parameter->supersedes.empty();
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.parameter == parameter || (has_superseding_ && are_conflicting(*entry.setting, *setting));
  });
  entries_.push_back({parameter, std::move(setting)});
}

void Settings::apply_unowned(const SettingList& settings) {
  for (const SharedSetting& setting : settings) apply(make_unowned(setting));
}

void Settings::apply(const SettingList& settings) {
  for (const SharedSetting& setting : settings) apply(setting);
}

Settings Settings::make_restricted_copy(const Parameters& readable_parameters) const {
  Settings copy = *this;
  copy.readable_parameters_ = &readable_parameters;
  return copy;
}

const Setting* Settings::find_setting(const Parameter& parameter) const {
  for (const Entry& entry : entries_) {
    if (entry.parameter == &parameter) return entry.setting.get();
  }
  return nullptr;
}

const Value& Settings::get_value(const Parameter& parameter) const {
  if (readable_parameters_ != nullptr && !contains(*readable_parameters_, &parameter)) {
    throw std::logic_error(fmt::format("a policy read {}, which it does not declare", parameter.name));
  }
  const Setting* setting = find_setting(parameter);
  return setting == nullptr ? parameter.get_default_value() : setting->value;
}

std::size_t Settings::get_choice_index(const Parameter& parameter) const {
  const std::vector<std::string>& choices = parameter.choices;
  return static_cast<std::size_t>(std::ranges::find(choices, get_string(parameter)) - choices.begin());
}

bool Settings::is_superseded(const Parameter& parameter) const {
  return has_superseding_ && std::ranges::any_of(entries_, [&](const Entry& entry) {
           return does_supersede(*entry.setting, &parameter);
         });
}

InputError Settings::make_conflict_error(const Parameters& related_parameters,
                                         const std::string& reason) const {
  std::string message;
  for (const Parameter* parameter : related_parameters) {
    const Setting* setting = find_setting(*parameter);
    if (setting == nullptr) continue;
    const std::string description =
        fmt::format("{}: {}: {}", setting->origin, parameter->name, quote(parameter->format(setting->value)));
    message += message.empty() ? fmt::format("{}: {}", description, reason) : "\n  with " + description;
  }
  return InputError{message.empty() ? reason : message};
}

}  // namespace pherosweep
