#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pherosweep {

/// An error in the user's input, whose message says what is allowed. Any other exception is a bug or a system
/// failure.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns `function()`. If that throws InputError, rethrows it with `context` as a prefix.
template <class Function>
auto with_error_context(const std::string& context, Function function) {
  try {
    return function();
  } catch (const InputError& error) {
    throw InputError(context + ": " + error.what());
  }
}

/// Returns "did you mean 'x'? " if one of `valid_names` is within a small edit distance of `name`, and
/// otherwise an empty string.
std::string suggest_closest_name(std::string_view name, const std::vector<std::string>& valid_names);

/// Returns an error that quotes `name`, suggests the closest valid name and lists all `valid_names`.
InputError make_unknown_name_error(std::string_view category, std::string_view name,
                                   const std::vector<std::string>& valid_names);

/// Returns user-supplied `text` in single quotes, with spaces for control characters. Long text is truncated
/// at a UTF-8 character boundary.
std::string quote(std::string_view text);

}  // namespace pherosweep
