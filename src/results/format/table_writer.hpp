#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "results/format/format_names.hpp"
#include "results/io/hdf5_object.hpp"

namespace pherosweep {

struct ColumnDescription {
  std::string name;
  std::string_view units;
  std::string long_name;
  const char* kind;
  const char* direction = nullptr;  ///< "min" or "max" for a metric
  const char* role = nullptr;       ///< a name in parameter_role_names, for the column of a parameter
  const char* bound = nullptr;      ///< for a metric, the column that holds its lower bound
};

/// Writes a column sequentially, one block at a time. Pushing the last value flushes the final block.
template <class Item>
class ColumnWriter {
 public:
  ColumnWriter(const Hdf5Object& group, const ColumnDescription& description, std::size_t length)
      : dataset_(group.add_column(description.name, block_, length)), length_(length) {
    dataset_.set_attribute(column_attribute::units, std::string(description.units));
    dataset_.set_attribute(column_attribute::long_name, description.long_name);
    dataset_.set_attribute(column_attribute::kind, description.kind);
    if (description.direction != nullptr)
      dataset_.set_attribute(column_attribute::direction, description.direction);
    if (description.role != nullptr) dataset_.set_attribute(column_attribute::role, description.role);
    if (description.bound != nullptr) dataset_.set_attribute(column_attribute::bound, description.bound);
  }

  const Hdf5Object& get_dataset() const { return dataset_; }

  template <class Value>
  void push(Value&& value) {
    auto& items = std::get<std::vector<Item>>(block_);
    items.push_back(static_cast<Item>(std::forward<Value>(value)));
    if (items.size() < rows_per_block && written_count_ + items.size() < length_) return;
    is_repeated_block(items) ? dataset_.repeat_block(written_count_) : dataset_.write(written_count_, block_);
    written_count_ += items.size();
    items.clear();
  }

 private:
  /// Returns whether all values of `items` and of the preceding block are bitwise equal, as in most columns
  /// of a sweep.
  bool is_repeated_block(const std::vector<Item>& items) {
    if constexpr (std::is_arithmetic_v<Item>) {
      const auto get_bits = [](Item item) { return std::bit_cast<std::array<char, sizeof(Item)>>(item); };
      const auto equals_first = [&](Item item) { return get_bits(item) == get_bits(items.front()); };
      const bool is_constant = std::ranges::all_of(items, equals_first);
      const bool is_repeated = is_constant && previous_constant_ && equals_first(*previous_constant_);
      previous_constant_ = is_constant ? std::optional(items.front()) : std::nullopt;
      return is_repeated;
    } else {
      return false;
    }
  }

  std::optional<Item> previous_constant_;
  Hdf5Object::Values block_ = std::vector<Item>();
  Hdf5Object dataset_;
  std::size_t length_;
  std::size_t written_count_ = 0;
};

/// Writes columns of equal length to one group, and attaches them to an index column of row numbers.
class TableWriter {
 public:
  TableWriter(Hdf5Object group, const ColumnDescription& index, std::size_t row_count)
      : group_(std::move(group)), row_count_(row_count), index_(group_, index, row_count) {
    for (std::size_t row = 0; row < row_count; ++row) index_.push(row);
    index_.get_dataset().make_dimension_scale(index.name);
  }

  template <class Item>
  ColumnWriter<Item> add_column(const ColumnDescription& description) const {
    ColumnWriter<Item> column(group_, description, row_count_);
    column.get_dataset().attach_scale(index_.get_dataset());
    return column;
  }

  /// Adds a column and fills it with `get_value(row)` for each row.
  template <class Item, class Getter>
  Hdf5Object write_column(const ColumnDescription& description, Getter get_value) const {
    ColumnWriter<Item> column = add_column<Item>(description);
    for (std::size_t row = 0; row < row_count_; ++row) column.push(get_value(row));
    return column.get_dataset();
  }

 private:
  Hdf5Object group_;
  std::size_t row_count_;
  ColumnWriter<std::int64_t> index_;
};

}  // namespace pherosweep
