#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace pherosweep {

class Hdf5Error : public std::runtime_error {
 public:
  explicit Hdf5Error(const std::string& description);
  /// The errno of the failed system call, or 0 if the error has none.
  int error_number = 0;
};

/// A shared handle to an HDF5 file, group, dataset or other identifier. It wraps the C API, because the
/// parallel HDF5 builds on clusters lack the C++ API. Strings are variable-length UTF-8, which every reader
/// of the results can load. Only one thread of the process may use this class at a time.
class Hdf5Object {
 public:
  /// Consecutive values of a dataset.
  using Values = std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::int8_t>,
                              std::vector<std::string>>;

  /// Takes ownership of `id`. Throws Hdf5Error if `id` is negative, which is how HDF5 reports a failure.
  explicit Hdf5Object(std::int64_t id);
  std::int64_t get_id() const { return *id_; }

  static bool is_hdf5(const std::filesystem::path& path);
  /// Creates a file, passes it to `write`, and closes it. HDF5 writes when it closes an object, so this
  /// throws if closing the file or any object in it failed. `write` must not retain a handle to any of them.
  static void write_file(const std::filesystem::path& path,
                         const std::function<void(const Hdf5Object&)>& write);
  static Hdf5Object open_file(const std::filesystem::path& path);
  void flush() const;

  Hdf5Object add_group(const std::string& name) const;
  /// Creates a compressed and checksummed dataset whose chunks consist of whole rows.
  Hdf5Object add_dataset(const std::string& name, const Hdf5Object& type,
                         const std::vector<std::size_t>& shape) const;
  /// Creates a one-dimensional dataset. `type` is an empty vector that selects the element type.
  Hdf5Object add_column(const std::string& name, const Values& type, std::size_t length) const;
  /// Writes one block of a column. `first_row` must be a multiple of rows_per_block.
  void write(std::size_t first_row, const Values& values) const;
  /// Fills the block at `first_row` with the values of the preceding block, without compressing them again.
  void repeat_block(std::size_t first_row) const;
  /// Makes this column a dimension scale, so that the columns attached to it form one table.
  void make_dimension_scale(const std::string& name) const;
  void attach_scale(const Hdf5Object& scale, unsigned dimension = 0) const;
  void set_attribute(const std::string& name, const std::string& text) const;
  void set_attribute(const std::string& name, std::int64_t number) const;
  void set_attribute(const std::string& name, const std::vector<std::int64_t>& numbers) const;

  /// Returns the absolute path of this object within its file.
  std::string get_path() const;
  bool has_child(const std::string& path) const;
  Hdf5Object open_child(const std::string& path) const;
  /// Returns the names in creation order, or sorted by name if the group does not track creation order.
  std::vector<std::string> list_child_names() const;
  /// Returns the names of the children that are readable one-dimensional datasets of numbers or strings.
  std::vector<std::string> list_columns() const;
  bool is_hard_link(const std::string& path) const;
  bool is_group() const;
  bool is_dataset() const;
  /// Returns whether this HDF5 library can decode the dataset. For example, HDF5 lacks h5py's LZF filter.
  bool has_available_filters() const;
  /// Returns whether the dataset holds booleans, in the encoding of this program or of h5py.
  bool is_boolean() const;
  std::vector<std::size_t> get_shape() const;
  std::size_t get_length() const;
  /// Returns up to `count` values from `first_row`, as the alternative that matches the dataset's type.
  Values read(std::size_t first_row, std::size_t count) const;
  template <class Item>
  std::vector<Item> read_as(std::size_t first_row, std::size_t count) const {
    Values values = read(first_row, count);
    if (auto* items = std::get_if<std::vector<Item>>(&values)) return std::move(*items);
    throw make_type_error(values, std::vector<Item>());
  }
  bool has_attribute(const std::string& name) const;
  std::string read_string_attribute(const std::string& name) const;
  std::int64_t read_integer_attribute(const std::string& name) const;
  std::vector<std::int64_t> read_array_attribute(const std::string& name) const;

 private:
  static Hdf5Object create_string_type();
  static Hdf5Object create_value_type(const Values& values);
  static Hdf5Object create_ordered_properties(std::int64_t property_class);
  static Hdf5Object create_lockless_access();
  static Hdf5Object create_dataspace(std::size_t length);
  Hdf5Error make_type_error(const Values& actual, const Values& expected) const;
  Hdf5Object select_hyperslab(std::size_t first_row, std::size_t count) const;
  template <class Item>
  std::vector<Item> read_items(std::size_t first_row, std::size_t count, std::int64_t type) const;
  std::vector<std::string> read_strings(std::size_t first_row, std::size_t count) const;
  void write_attribute(const std::string& name, std::int64_t type, const void* value,
                       const Hdf5Object& dataspace) const;

  std::shared_ptr<const std::int64_t> id_;
};

/// The number of rows that are read or written at once, which bounds memory use for a table of any size.
inline constexpr std::size_t rows_per_block = 16'384;

}  // namespace pherosweep
