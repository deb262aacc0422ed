#pragma once

#include <string>
#include <string_view>

namespace pherosweep {

/// The physical dimension of a number. `memory` differs from `size` in that its GB is 2^30 bytes, as in
/// Hadoop and Slurm.
enum class Dimension { none, size, memory, rate, time, frequency, power };

/// Parses "128 MiB", "2.5 Gb/s" or "500 ms" into bytes, bytes per second, seconds, hertz or watts. Throws
/// InputError with the cause.
double parse_quantity(std::string_view text, Dimension dimension);

/// Returns the shortest string that parse_quantity() parses back to exactly `value`.
std::string format_quantity(double value, Dimension dimension);

/// Returns the name, as in results files, of the unit in which parse_quantity() returns `dimension`.
std::string_view get_base_unit(Dimension dimension);

}  // namespace pherosweep
