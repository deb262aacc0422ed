#pragma once

#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>

namespace pherosweep {

/// A number with a unit. Quantities with different tags cannot be added or compared.
template <class Tag, class Number>
struct Quantity {
  Number value{};

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity operator+(Quantity rhs) const { return {value + rhs.value}; }
  constexpr Quantity operator-(Quantity rhs) const { return {value - rhs.value}; }
  constexpr Quantity operator*(Number factor) const { return {value * factor}; }
  /// Deleted, because the factor would be truncated: `bytes * 0.5` would be 0. Use round_to_bytes().
  template <std::floating_point Factor>
    requires std::integral<Number>
  Quantity operator*(Factor factor) const = delete;
  constexpr Quantity& operator+=(Quantity rhs) { return *this = *this + rhs; }
  constexpr Quantity& operator-=(Quantity rhs) { return *this = *this - rhs; }
  constexpr double operator/(Quantity rhs) const { return to_double() / rhs.to_double(); }
  constexpr double to_double() const { return static_cast<double>(value); }
};

/// The counterpart of std::midpoint, which bisect() finds by argument-dependent lookup.
template <class Tag, std::floating_point Number>
constexpr Quantity<Tag, Number> midpoint(Quantity<Tag, Number> lhs, Quantity<Tag, Number> rhs) {
  return (lhs + rhs) * 0.5;
}

using Seconds = Quantity<struct SecondsTag, double>;
using Bytes = Quantity<struct BytesTag, std::int64_t>;
/// Bytes per second.
using Rate = Quantity<struct RateTag, double>;

inline constexpr Seconds infinite_time{std::numeric_limits<double>::infinity()};
inline constexpr Rate infinite_rate{std::numeric_limits<double>::infinity()};
inline constexpr Bytes mebibyte{std::int64_t{1} << 20};
inline constexpr Bytes gibibyte{std::int64_t{1} << 30};

constexpr Rate operator/(Bytes bytes, Seconds time) {
  return {bytes.to_double() / time.value};
}

constexpr Seconds operator/(Bytes bytes, Rate rate) {
  return {bytes.to_double() / rate.value};
}

inline Bytes round_to_bytes(double bytes) {
  return {std::llround(bytes)};
}

/// Returns the earliest `origin` + k * `period`, for an integer k, that is not before `time`.
inline Seconds get_next_tick(Seconds time, Seconds origin, Seconds period) {
  const Seconds tick = origin + period * std::ceil((time - origin) / period);
  return tick < time ? time : tick;
}

}  // namespace pherosweep
