#include "results/io/hdf5_object.hpp"

#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <ranges>
#include <utility>

#include "core/errors.hpp"
#include "results/format/format_names.hpp"
#include "results/io/hdf5_internal.hpp"

namespace pherosweep {
namespace {

/// The first error from closing an object since write_file() began, which the destructor could not throw.
thread_local std::optional<Hdf5Error> close_error;

void close_identifier(hid_t id) {
  // Unlike H5Idec_ref, H5Dclose releases the identifier even if the dataset's last write fails.
  const int status = H5Iget_type(id) == H5I_DATASET ? H5Dclose(id) : H5Idec_ref(id);
  if (status < 0 && !close_error) close_error = get_last_hdf5_error();
}

void initialize_library() {
  // After a write has failed, HDF5's clean-up at exit crashes on the file that it could not close.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// Higher compression levels take several times as long, for files that are only a few percent smaller.
constexpr unsigned deflate_level = 1;

void add_filters(const Hdf5Object& creation_properties, const Hdf5Object& type) {
  // A chunk of variable-length values holds 16-byte references to the global heap. HDF5 accepts only optional
  // filters for it, and does not tell the shuffle filter their size.
  const bool is_variable = is_variable_length(type);
  const unsigned reference_size = 16;
  const bool may_hold_variable = is_variable || H5Tget_class(type.get_id()) == H5T_COMPOUND;
  check_hdf5(is_variable ? H5Pset_filter(creation_properties.get_id(), H5Z_FILTER_SHUFFLE, H5Z_FLAG_OPTIONAL,
                                         1, &reference_size)
                         : H5Pset_shuffle(creation_properties.get_id()));
  check_hdf5(H5Pset_deflate(creation_properties.get_id(), deflate_level));
  check_hdf5(H5Pset_filter(creation_properties.get_id(), H5Z_FILTER_FLETCHER32,
                           may_hold_variable ? H5Z_FLAG_OPTIONAL : H5Z_FLAG_MANDATORY, 0, nullptr));
}

std::string take_hdf5_string(char* text) {
  const std::unique_ptr<char, decltype(&H5free_memory)> owner(text, H5free_memory);
  return text == nullptr ? "" : text;
}

}  // namespace

Hdf5Error get_last_hdf5_error() {
  std::string description;
  const auto store_innermost_error = [](unsigned position, const H5E_error2_t* error, void* text) {
    if (position == 0) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, store_innermost_error, &description);
  return Hdf5Error(description);
}

void copy_chunk(const Hdf5Object& source, const hsize_t* source_offset, const Hdf5Object& target,
                const hsize_t* target_offset) {
  hsize_t stored_size = 0;
  check_hdf5(H5Dget_chunk_storage_size(source.get_id(), source_offset, &stored_size));
  std::size_t size = stored_size;  // NOLINT(misc-const-correctness): HDF5 2 takes its address.
  std::vector<char> chunk(size);
  std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  check_hdf5(
      H5Dread_chunk2(source.get_id(), H5P_DEFAULT, source_offset, &skipped_filters, chunk.data(), &size));
#else
  check_hdf5(H5Dread_chunk(source.get_id(), H5P_DEFAULT, source_offset, &skipped_filters, chunk.data()));
#endif
  check_hdf5(
      H5Dwrite_chunk(target.get_id(), H5P_DEFAULT, skipped_filters, target_offset, size, chunk.data()));
}

bool is_variable_length(const Hdf5Object& type) {
  return check_hdf5(H5Tis_variable_str(type.get_id())) > 0 ||
         check_hdf5(H5Tdetect_class(type.get_id(), H5T_VLEN)) > 0;
}

Hdf5Error::Hdf5Error(const std::string& description) : std::runtime_error("HDF5: " + description) {
  constexpr std::string_view label = "errno = ";
  const std::size_t label_offset = description.find(label);
  if (label_offset != std::string::npos)
    std::from_chars(description.data() + label_offset + label.size(), description.data() + description.size(),
                    error_number);
}

Hdf5Object::Hdf5Object(std::int64_t id)
    : id_(new hid_t(check_hdf5(id)), [](const hid_t* handle) {
        close_identifier(*handle);
        delete handle;
      }) {}

Hdf5Object Hdf5Object::create_string_type() {
  Hdf5Object type(H5Tcopy(H5T_C_S1));
  check_hdf5(H5Tset_size(type.get_id(), H5T_VARIABLE));
  check_hdf5(H5Tset_cset(type.get_id(), H5T_CSET_UTF8));
  return type;
}

/// Returns creation properties that track link order, so that readers list columns in creation order.
Hdf5Object Hdf5Object::create_ordered_properties(std::int64_t property_class) {
  Hdf5Object properties(H5Pcreate(property_class));
  check_hdf5(H5Pset_link_creation_order(properties.get_id(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return properties;
}

Hdf5Object Hdf5Object::create_value_type(const Values& values) {
  const std::array numeric_types{H5T_NATIVE_DOUBLE, H5T_NATIVE_INT64, H5T_NATIVE_INT8};
  return values.index() < numeric_types.size() ? Hdf5Object(H5Tcopy(numeric_types[values.index()]))
                                               : create_string_type();
}

Hdf5Object Hdf5Object::create_dataspace(std::size_t length) {
  const hsize_t size = length;
  return Hdf5Object(H5Screate_simple(1, &size, nullptr));
}

Hdf5Object Hdf5Object::select_hyperslab(std::size_t first_row, std::size_t count) const {
  const hsize_t start = first_row;
  const hsize_t size = count;
  Hdf5Object dataspace(H5Dget_space(get_id()));
  if (const int rank = H5Sget_simple_extent_ndims(dataspace.get_id()); rank != 1)
    throw Hdf5Error(fmt::format("dataset {} has {} dimensions; expected 1", quote(get_path()), rank));
  check_hdf5(H5Sselect_hyperslab(dataspace.get_id(), H5S_SELECT_SET, &start, nullptr, &size, nullptr));
  return dataspace;
}

/// Returns file access properties without HDF5's locking, which fails on some cluster file systems. Locking
/// is unnecessary because a file is never modified after it is renamed to its final path.
Hdf5Object Hdf5Object::create_lockless_access() {
  Hdf5Object access_properties(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
  check_hdf5(H5Pset_file_locking(access_properties.get_id(), false, true));
#endif
  return access_properties;
}

bool Hdf5Object::is_hdf5(const std::filesystem::path& path) {
  initialize_library();
  return std::filesystem::is_regular_file(path) && H5Fis_hdf5(path.c_str()) > 0;
}

void Hdf5Object::write_file(const std::filesystem::path& path,
                            const std::function<void(const Hdf5Object&)>& write) {
  initialize_library();
  close_error.reset();
  const Hdf5Object access_properties = create_lockless_access();
  // In the format of HDF5 1.10, object headers and chunk indexes have checksums.
  check_hdf5(H5Pset_libver_bounds(access_properties.get_id(), H5F_LIBVER_V110, H5F_LIBVER_V110));
  // With H5F_CLOSE_SEMI, closing the file fails instead of being deferred if an object is still open.
  check_hdf5(H5Pset_fclose_degree(access_properties.get_id(), H5F_CLOSE_SEMI));
  write(Hdf5Object(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, create_ordered_properties(H5P_FILE_CREATE).get_id(),
                             access_properties.get_id())));
  if (close_error) throw Hdf5Error(*close_error);
}

Hdf5Object Hdf5Object::open_file(const std::filesystem::path& path) {
  initialize_library();
  return Hdf5Object(H5Fopen(path.c_str(), H5F_ACC_RDONLY, create_lockless_access().get_id()));
}

void Hdf5Object::flush() const {
  check_hdf5(H5Fflush(get_id(), H5F_SCOPE_GLOBAL));
}

Hdf5Object Hdf5Object::add_group(const std::string& name) const {
  return Hdf5Object(H5Gcreate2(get_id(), name.c_str(), H5P_DEFAULT,
                               create_ordered_properties(H5P_GROUP_CREATE).get_id(), H5P_DEFAULT));
}

Hdf5Object Hdf5Object::add_dataset(const std::string& name, const Hdf5Object& type,
                                   const std::vector<std::size_t>& shape) const {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  const auto rank = static_cast<int>(sizes.size());
  const Hdf5Object creation_properties(H5Pcreate(H5P_DATASET_CREATE));
  check_hdf5(H5Pset_obj_track_times(creation_properties.get_id(), false));
  if (!std::ranges::contains(sizes, 0)) {
    std::vector<hsize_t> chunk = sizes;
    const hsize_t row_length = std::ranges::fold_left(sizes, hsize_t{1}, std::multiplies()) / sizes.front();
    chunk.front() = std::clamp<hsize_t>(rows_per_block / row_length, 1, sizes.front());
    check_hdf5(H5Pset_chunk(creation_properties.get_id(), rank, chunk.data()));
    add_filters(creation_properties, type);
  }
  // Chunks are written whole and once, so a cache would only take memory and defer errors.
  const Hdf5Object access_properties(H5Pcreate(H5P_DATASET_ACCESS));
  check_hdf5(H5Pset_chunk_cache(access_properties.get_id(), 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT));
  const Hdf5Object dataspace(H5Screate_simple(rank, sizes.data(), nullptr));
  return Hdf5Object(H5Dcreate2(get_id(), name.c_str(), type.get_id(), dataspace.get_id(), H5P_DEFAULT,
                               creation_properties.get_id(), access_properties.get_id()));
}

Hdf5Object Hdf5Object::add_column(const std::string& name, const Values& type, std::size_t length) const {
  return add_dataset(name, create_value_type(type), {length});
}

void Hdf5Object::repeat_block(std::size_t first_row) const {
  const hsize_t source_offset = first_row - rows_per_block;
  const hsize_t target_offset = first_row;
  copy_chunk(*this, &source_offset, *this, &target_offset);
}

void Hdf5Object::write(std::size_t first_row, const Values& values) const {
  const auto write_items = [&](const auto& items) {
    if (items.empty()) return;
    check_hdf5(H5Dwrite(get_id(), create_value_type(values).get_id(), create_dataspace(items.size()).get_id(),
                        select_hyperslab(first_row, items.size()).get_id(), H5P_DEFAULT,
                        static_cast<const void*>(items.data())));
  };
  const auto* strings = std::get_if<std::vector<std::string>>(&values);
  if (strings == nullptr) return std::visit(write_items, values);
  std::vector<const char*> c_strings(strings->size());
  // A null pointer takes no space in the global heap, and reads as an empty string.
  std::ranges::transform(*strings, c_strings.begin(),
                         [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); });
  write_items(c_strings);
}

void Hdf5Object::make_dimension_scale(const std::string& name) const {
  check_hdf5(H5DSset_scale(get_id(), name.c_str()));
}

void Hdf5Object::attach_scale(const Hdf5Object& scale, unsigned dimension) const {
  check_hdf5(H5DSattach_scale(get_id(), scale.get_id(), dimension));
}

void Hdf5Object::write_attribute(const std::string& name, std::int64_t type, const void* value,
                                 const Hdf5Object& dataspace) const {
  const Hdf5Object attribute(
      H5Acreate2(get_id(), name.c_str(), type, dataspace.get_id(), H5P_DEFAULT, H5P_DEFAULT));
  check_hdf5(H5Awrite(attribute.get_id(), type, value));
}

void Hdf5Object::set_attribute(const std::string& name, const std::string& text) const {
  const char* c_string = text.c_str();
  write_attribute(name, create_string_type().get_id(), static_cast<const void*>(&c_string),
                  Hdf5Object(H5Screate(H5S_SCALAR)));
}

void Hdf5Object::set_attribute(const std::string& name, std::int64_t number) const {
  write_attribute(name, H5T_NATIVE_INT64, &number, Hdf5Object(H5Screate(H5S_SCALAR)));
}

void Hdf5Object::set_attribute(const std::string& name, const std::vector<std::int64_t>& numbers) const {
  write_attribute(name, H5T_NATIVE_INT64, numbers.data(), create_dataspace(numbers.size()));
}

std::string Hdf5Object::get_path() const {
  std::string path(static_cast<std::size_t>(check_hdf5(H5Iget_name(get_id(), nullptr, 0))), '\0');
  check_hdf5(H5Iget_name(get_id(), path.data(), path.size() + 1));
  return path;
}

bool Hdf5Object::has_child(const std::string& path) const {
  return check_hdf5(H5LTpath_valid(get_id(), path.c_str(), true)) > 0;
}

Hdf5Object Hdf5Object::open_child(const std::string& path) const {
  return Hdf5Object(H5Oopen(get_id(), path.c_str(), H5P_DEFAULT));
}

std::vector<std::string> Hdf5Object::list_child_names() const {
  using Links = std::vector<std::pair<std::int64_t, std::string>>;
  const auto add_link = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* list) {
    static_cast<Links*>(list)->emplace_back(link->corder_valid ? link->corder : 0, name);
    return herr_t{0};
  };
  // In any other order HDF5 1.10 builds a table of the links, and crashes in freeing it if a checksum fails.
  Links links;
  check_hdf5(H5Literate(get_id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_link, &links));
  std::ranges::sort(links);
  return links | std::views::values | std::ranges::to<std::vector>();
}

std::vector<std::string> Hdf5Object::list_columns() const {
  std::vector<std::string> names = list_child_names();
  std::erase_if(names, [&](const std::string& name) {
    if (!is_hard_link(name)) return true;
    const Hdf5Object object = open_child(name);
    if (!object.is_dataset() || object.get_shape().size() != 1 ||
        object.has_attribute(not_a_column_attribute))
      return true;
    if (!object.has_available_filters()) return true;
    const H5T_class_t type_class = H5Tget_class(Hdf5Object(H5Dget_type(object.get_id())).get_id());
    return !std::ranges::contains(std::array{H5T_INTEGER, H5T_FLOAT, H5T_STRING, H5T_ENUM}, type_class);
  });
  return names;
}

bool Hdf5Object::is_hard_link(const std::string& path) const {
  H5L_info_t link{};
  check_hdf5(H5Lget_info(get_id(), path.c_str(), &link, H5P_DEFAULT));
  return link.type == H5L_TYPE_HARD;
}

bool Hdf5Object::is_dataset() const {
  return H5Iget_type(get_id()) == H5I_DATASET;
}

bool Hdf5Object::has_available_filters() const {
  return check_hdf5(H5Pall_filters_avail(Hdf5Object(H5Dget_create_plist(get_id())).get_id())) > 0;
}

bool Hdf5Object::is_boolean() const {
  const Hdf5Object type(H5Dget_type(get_id()));
  if (H5Tget_size(type.get_id()) != 1) return false;
  return H5Tget_class(type.get_id()) == H5T_ENUM ? H5Tget_nmembers(type.get_id()) == 2
                                                 : has_attribute(column_attribute::dtype);
}

std::vector<std::size_t> Hdf5Object::get_shape() const {
  const Hdf5Object dataspace(H5Dget_space(get_id()));
  std::vector<hsize_t> sizes(
      static_cast<std::size_t>(check_hdf5(H5Sget_simple_extent_ndims(dataspace.get_id()))));
  check_hdf5(H5Sget_simple_extent_dims(dataspace.get_id(), sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

bool Hdf5Object::is_group() const {
  return H5Iget_type(get_id()) == H5I_GROUP;
}

std::size_t Hdf5Object::get_length() const {
  return static_cast<std::size_t>(
      check_hdf5(H5Sget_simple_extent_npoints(Hdf5Object(H5Dget_space(get_id())).get_id())));
}

template <class Item>
std::vector<Item> Hdf5Object::read_items(std::size_t first_row, std::size_t count, std::int64_t type) const {
  std::vector<Item> items(count * H5Tget_size(type) / sizeof(Item));
  if (count == 0) return items;
  check_hdf5(H5Dread(get_id(), type, create_dataspace(count).get_id(),
                     select_hyperslab(first_row, count).get_id(), H5P_DEFAULT,
                     static_cast<void*>(items.data())));
  return items;
}

std::vector<std::string> Hdf5Object::read_strings(std::size_t first_row, std::size_t count) const {
  const Hdf5Object type(H5Dget_type(get_id()));
  std::vector<std::string> strings(count);
  if (check_hdf5(H5Tis_variable_str(type.get_id())) > 0) {
    std::ranges::transform(read_items<char*>(first_row, count, type.get_id()), strings.begin(),
                           take_hdf5_string);
    return strings;
  }
  const std::size_t width = H5Tget_size(type.get_id());
  const std::vector<char> characters = read_items<char>(first_row, count, type.get_id());
  for (std::size_t index = 0; index < count; ++index)
    strings[index].assign(&characters[index * width], strnlen(&characters[index * width], width));
  return strings;
}

Hdf5Object::Values Hdf5Object::read(std::size_t first_row, std::size_t count) const {
  count = std::min(count, get_length() - std::min(first_row, get_length()));
  const H5T_class_t type_class = H5Tget_class(Hdf5Object(H5Dget_type(get_id())).get_id());
  if (type_class == H5T_STRING) return read_strings(first_row, count);
  if (is_boolean()) return read_items<std::int8_t>(first_row, count, H5T_NATIVE_INT8);
  if (type_class == H5T_INTEGER || type_class == H5T_ENUM)
    return read_items<std::int64_t>(first_row, count, H5T_NATIVE_INT64);
  return read_items<double>(first_row, count, H5T_NATIVE_DOUBLE);
}

Hdf5Error Hdf5Object::make_type_error(const Values& actual, const Values& expected) const {
  const auto get_type_name = []<class Item>(const std::vector<Item>& /*items*/) {
    if (std::is_same_v<Item, double>) return "float64";
    if (std::is_same_v<Item, std::int64_t>) return "int64";
    return std::is_same_v<Item, std::int8_t> ? "bool" : "string";
  };
  return Hdf5Error(fmt::format("dataset {} has type {}; expected {}", quote(get_path()),
                               std::visit(get_type_name, actual), std::visit(get_type_name, expected)));
}

bool Hdf5Object::has_attribute(const std::string& name) const {
  return check_hdf5(H5Aexists(get_id(), name.c_str())) > 0;
}

std::string Hdf5Object::read_string_attribute(const std::string& name) const {
  char* c_string = nullptr;
  check_hdf5(H5Aread(Hdf5Object(H5Aopen(get_id(), name.c_str(), H5P_DEFAULT)).get_id(),
                     create_string_type().get_id(), static_cast<void*>(&c_string)));
  return take_hdf5_string(c_string);
}

std::int64_t Hdf5Object::read_integer_attribute(const std::string& name) const {
  const std::vector<std::int64_t> numbers = read_array_attribute(name);
  if (numbers.size() != 1)
    throw Hdf5Error(
        fmt::format("attribute {} has {} values; expected one integer", quote(name), numbers.size()));
  return numbers.front();
}

std::vector<std::int64_t> Hdf5Object::read_array_attribute(const std::string& name) const {
  const Hdf5Object attribute(H5Aopen(get_id(), name.c_str(), H5P_DEFAULT));
  const Hdf5Object dataspace(H5Aget_space(attribute.get_id()));
  std::vector<std::int64_t> numbers(
      static_cast<std::size_t>(check_hdf5(H5Sget_simple_extent_npoints(dataspace.get_id()))));
  check_hdf5(H5Aread(attribute.get_id(), H5T_NATIVE_INT64, numbers.data()));
  return numbers;
}

}  // namespace pherosweep
