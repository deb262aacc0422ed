#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/errors.hpp"
#include "core/hash.hpp"

namespace pherosweep {

/// Reads a plain or gzipped file one record at a time. A returned view is valid until the next call.
class TextStream {
 public:
  /// The maximum size of a line, a JSON object, a table or a binary job history.
  static constexpr std::size_t max_record_size = std::size_t{1} << 30;

  explicit TextStream(const std::filesystem::path& path);
  TextStream(std::string_view text, std::string name);

  const std::string& get_name() const { return name_; }
  /// Returns the line on which the last record began.
  std::size_t get_line_number() const { return record_line_number_; }
  InputError make_error(const std::string& message) const {
    return make_error_at(record_line_number_, message);
  }
  InputError make_error_at(std::size_t line, const std::string& message) const;
  /// Returns what `action` returns, and adds the file name and `line` to an InputError that it throws.
  template <class Action>
  auto with_error_location(std::size_t line, Action action) const {
    try {
      return action();
    } catch (const InputError& error) {
      throw make_error_at(line, error.what());
    }
  }
  /// Uses the line on which the last record began.
  template <class Action>
  auto with_error_location(Action action) const {
    return with_error_location(record_line_number_, action);
  }
  /// Returns the hash of all bytes read so far, after decompression.
  std::uint64_t get_hash() const { return hash_.get_digest(); }

  /// Returns up to `byte_count` of the next bytes without consuming them.
  std::string_view peek(std::size_t byte_count);
  /// Returns the next line without its LF, CR or CR LF.
  std::optional<std::string_view> read_line();
  /// Returns the next object of a sequence or an array of JSON objects. Only its braces are checked, and a
  /// truncated object is returned as it is.
  std::optional<std::string_view> read_json_object();
  std::string_view read_remaining();

 private:
  /// Returns whether there are more than `offset` unread bytes.
  bool has_byte_at(std::size_t offset) {
    return read_offset_ + offset < buffer_.size() || fill_buffer(offset);
  }
  bool fill_buffer(std::size_t offset);
  char get_byte(std::size_t offset) const { return buffer_[read_offset_ + offset]; }
  std::string_view consume(std::size_t byte_count);

  std::string name_;
  std::function<std::size_t(char*, std::size_t)> read_chunk_;
  std::string buffer_;
  std::size_t read_offset_ = 0;
  std::size_t total_bytes_ = 0;
  std::size_t line_number_ = 1;
  std::size_t record_line_number_ = 1;
  IncrementalHash hash_;
};

}  // namespace pherosweep
