#include "traces/io/text_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t chunk_size = std::size_t{1} << 18;
constexpr std::size_t max_file_size = std::size_t{1} << 37;

}  // namespace

TextStream::TextStream(const std::filesystem::path& path) : name_(path.lexically_normal().string()) {
  std::error_code error;
  static_cast<void>(std::filesystem::file_size(path, error));
  gzFile handle = error ? nullptr : gzopen(path.c_str(), "rbe");
  if (handle == nullptr) {
    throw InputError(fmt::format("cannot read {}: {}", quote(path.string()),
                                 error ? error.message() : std::generic_category().message(errno)));
  }
  // The bytes before an error are returned first. `code` saves the error, because since version 1.3.2 zlib
  // clears it by the next read.
  read_chunk_ = [file = std::shared_ptr<gzFile_s>(handle, gzclose), code = Z_OK](
                    char* bytes, std::size_t byte_count) mutable {
    const int read_count = code == Z_OK ? gzread(file.get(), bytes, static_cast<unsigned>(byte_count)) : 0;
    if (code == Z_OK) gzerror(file.get(), &code);
    if (read_count > 0 || code == Z_OK) return static_cast<std::size_t>(read_count);
    if (code == Z_ERRNO) throw InputError(std::generic_category().message(errno));
    throw InputError(code == Z_BUF_ERROR ? "the compressed file is truncated"
                                         : "the compressed file is corrupt");
  };
  if (peek(byte_order_mark.size()) == byte_order_mark) consume(byte_order_mark.size());
}

TextStream::TextStream(std::string_view text, std::string name) : name_(std::move(name)), buffer_(text) {}

InputError TextStream::make_error_at(std::size_t line, const std::string& message) const {
  return InputError{fmt::format("{}:{}: {}", replace_control_characters(name_), line, message)};
}

bool TextStream::fill_buffer(std::size_t offset) {
  if (offset > max_record_size)
    throw make_error_at(line_number_, "a line, an object or a table is larger than the limit of 1 GiB");
  buffer_.erase(0, std::exchange(read_offset_, 0));
  while (read_chunk_ && offset >= buffer_.size()) {
    const std::size_t size = buffer_.size();
    buffer_.resize(size + chunk_size);
    try {
      buffer_.resize(size + read_chunk_(&buffer_[size], chunk_size));
    } catch (const InputError& error) {
      throw make_error_at(
          line_number_ + static_cast<std::size_t>(std::count(buffer_.begin(), buffer_.end(), '\n')),
          error.what());
    }
    hash_.update(std::string_view(buffer_).substr(size));
    if (buffer_.size() == size) read_chunk_ = nullptr;
    total_bytes_ += buffer_.size() - size;
    if (total_bytes_ > max_file_size)
      throw make_error_at(line_number_, "the file is larger than the limit of 128 GiB");
  }
  return offset < buffer_.size();
}

std::string_view TextStream::consume(std::size_t byte_count) {
  const std::string_view record = std::string_view(buffer_).substr(read_offset_, byte_count);
  read_offset_ += record.size();
  record_line_number_ = line_number_;
  line_number_ += static_cast<std::size_t>(std::count(record.begin(), record.end(), '\n'));
  return record;
}

std::string_view TextStream::peek(std::size_t byte_count) {
  has_byte_at(byte_count - 1);
  return std::string_view(buffer_).substr(read_offset_, byte_count);
}

std::optional<std::string_view> TextStream::read_line() {
  if (!has_byte_at(0)) return std::nullopt;
  std::size_t length = 0;
  while (has_byte_at(length) && get_byte(length) != '\n' && get_byte(length) != '\r') ++length;
  const bool is_crlf = has_byte_at(length + 1) && get_byte(length) == '\r' && get_byte(length + 1) == '\n';
  const std::string_view terminated_line = consume(length + (is_crlf ? 2 : 1));
  if (terminated_line.ends_with('\r')) ++line_number_;
  return terminated_line.substr(0, length);
}

std::optional<std::string_view> TextStream::read_json_object() {
  while (has_byte_at(0) && std::string_view(" \t\r\n[,]").contains(get_byte(0))) consume(1);
  if (!has_byte_at(0)) return std::nullopt;
  if (get_byte(0) != '{')
    throw make_error_at(line_number_,
                        fmt::format("has {} where a JSON object should begin", quote(peek(20))));
  std::size_t length = 0;
  bool is_in_string = false;
  for (std::size_t depth = 0; (length == 0 || depth > 0) && has_byte_at(length); ++length) {
    const char character = get_byte(length);
    if (character == '"') is_in_string = !is_in_string;
    if (is_in_string && character == '\\') ++length;
    if (!is_in_string) depth += (character == '{' ? 1 : 0) - (character == '}' ? 1 : 0);
  }
  return consume(length);
}

std::string_view TextStream::read_remaining() {
  while (has_byte_at(buffer_.size() - read_offset_)) continue;
  return consume(buffer_.size() - read_offset_);
}

}  // namespace pherosweep
