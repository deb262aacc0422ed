#include "core/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <system_error>

#include "core/errors.hpp"
#include "core/string_utils.hpp"

namespace pherosweep {

std::string read_text_file(const std::filesystem::path& path, Bytes max_size) {
  const auto make_read_error = [&](const std::string& reason) {
    return InputError(fmt::format("cannot read {}: {}", quote(path.string()), reason));
  };
  std::error_code error;
  const Bytes size{static_cast<std::int64_t>(std::filesystem::file_size(path, error))};
  if (error) throw make_read_error(error.message());
  if (size > max_size)
    throw make_read_error(fmt::format("it is larger than the limit of {} MiB", max_size / mebibyte));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw make_read_error(std::generic_category().message(errno));
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (const std::size_t valid_length = get_valid_utf8_length(text); valid_length < text.size()) {
    throw make_read_error(fmt::format("line {} is not UTF-8 text; save the file as UTF-8",
                                      1 + std::count(text.data(), text.data() + valid_length, '\n')));
  }
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

}  // namespace pherosweep
