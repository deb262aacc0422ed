#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pherosweep {

template <class Enum>
struct EnumName {
  Enum value;
  const char* name;
};

/// Maps the enumerators of `Enum` to and from their names in settings and files. The entries may be in any
/// order.
template <class Enum, std::size_t count>
class EnumNames {
 public:
  constexpr explicit EnumNames(const std::array<EnumName<Enum>, count>& entries) : entries_(entries) {}

  /// Throws std::out_of_range if `value` has no entry.
  constexpr const char* get_name(Enum value) const {
    const auto it = std::ranges::find(entries_, value, &EnumName<Enum>::value);
    return entries_.at(static_cast<std::size_t>(it - entries_.begin())).name;
  }
  constexpr std::optional<Enum> find_value(std::string_view name) const {
    const auto it = std::ranges::find(entries_, name, &EnumName<Enum>::name);
    return it == entries_.end() ? std::nullopt : std::optional(it->value);
  }
  /// Returns the names in the order of the entries, as for ParameterSpec::choices.
  std::vector<std::string> get_names() const {
    std::vector<std::string> names;
    names.reserve(count);
    for (const EnumName<Enum>& entry : entries_) names.emplace_back(entry.name);
    return names;
  }
  static constexpr std::size_t size() { return count; }

 private:
  std::array<EnumName<Enum>, count> entries_;
};

/// Usage: make_enum_names<Color>({{Color::red, "red"}, {Color::green, "green"}}).
template <class Enum, std::size_t count>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): only an array parameter deduces its size from a braced list
constexpr EnumNames<Enum, count> make_enum_names(const EnumName<Enum> (&entries)[count]) {
  return EnumNames<Enum, count>(std::to_array(entries));
}

}  // namespace pherosweep
