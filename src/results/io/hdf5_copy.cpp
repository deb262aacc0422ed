#include "results/io/hdf5_copy.hpp"

#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>

#include "results/io/hdf5_internal.hpp"

namespace pherosweep {
namespace {

/// A buffer for the values of a dataspace. The destructor frees the variable-length data that HDF5 allocated
/// when it read them.
class ValueBuffer {
 public:
  ValueBuffer(Hdf5Object type, Hdf5Object dataspace)
      : type_(std::move(type)),
        dataspace_(std::move(dataspace)),
        bytes_(H5Tget_size(type_.get_id()) *
               static_cast<std::size_t>(check_hdf5(H5Sget_simple_extent_npoints(dataspace_.get_id())))) {}
  ValueBuffer(const ValueBuffer&) = delete;
  ValueBuffer& operator=(const ValueBuffer&) = delete;
  ~ValueBuffer() {
    if (!empty()) H5Dvlen_reclaim(type_.get_id(), dataspace_.get_id(), H5P_DEFAULT, data());
  }

  bool empty() const { return bytes_.empty(); }
  char* data() { return bytes_.data(); }

 private:
  Hdf5Object type_;
  Hdf5Object dataspace_;
  std::vector<char> bytes_;
};

/// Returns a copy of `type` that is not tied to a named datatype of the source file.
Hdf5Object detach_type(hid_t type) {
  return Hdf5Object(H5Tcopy(Hdf5Object(type).get_id()));
}

Hdf5Object open_attribute(const Hdf5Object& object, const std::string& name) {
  return Hdf5Object(H5Aopen(object.get_id(), name.c_str(), H5P_DEFAULT));
}

bool type_has_references(hid_t type) {
  return check_hdf5(H5Tdetect_class(Hdf5Object(type).get_id(), H5T_REFERENCE)) > 0;
}

/// Returns whether the values of `dataset` are stored in its own file, with filters that this HDF5 library
/// has.
bool has_internal_storage(const Hdf5Object& dataset) {
  const Hdf5Object creation_properties(H5Dget_create_plist(dataset.get_id()));
  return H5Pget_layout(creation_properties.get_id()) != H5D_VIRTUAL &&
         check_hdf5(H5Pget_external_count(creation_properties.get_id())) == 0 &&
         dataset.has_available_filters();
}

void copy_chunks(const Hdf5Object& source, const Hdf5Object& target, const Hdf5Object& dataspace) {
  hsize_t chunk_count = 0;
  check_hdf5(H5Dget_num_chunks(source.get_id(), dataspace.get_id(), &chunk_count));
  std::vector<hsize_t> offset(source.get_shape().size());
  for (hsize_t index = 0; index < chunk_count; ++index) {
    check_hdf5(H5Dget_chunk_info(source.get_id(), dataspace.get_id(), index, offset.data(), nullptr, nullptr,
                                 nullptr));
    copy_chunk(source, offset.data(), target, offset.data());
  }
}

void read_missing_value(const Hdf5Object& dataset, const Hdf5Object& type, char* value) {
  constexpr const char* netcdf_fill_value = "_FillValue";
  if (dataset.has_attribute(netcdf_fill_value)) {
    const Hdf5Object attribute = open_attribute(dataset, netcdf_fill_value);
    if (H5Sget_simple_extent_npoints(Hdf5Object(H5Aget_space(attribute.get_id())).get_id()) == 1) {
      check_hdf5(H5Aread(attribute.get_id(), type.get_id(), value));
      return;
    }
  }
  const Hdf5Object creation_properties(H5Dget_create_plist(dataset.get_id()));
  if (H5Tget_class(type.get_id()) != H5T_FLOAT) {
    H5D_fill_value_t state = H5D_FILL_VALUE_UNDEFINED;
    check_hdf5(H5Pfill_value_defined(creation_properties.get_id(), &state));
    if (state == H5D_FILL_VALUE_USER_DEFINED)
      check_hdf5(H5Pget_fill_value(creation_properties.get_id(), type.get_id(), value));
    return;
  }
  std::vector<double> number(H5Tget_size(type.get_id()), std::numeric_limits<double>::quiet_NaN());
  check_hdf5(H5Tconvert(H5T_NATIVE_DOUBLE, type.get_id(), 1, number.data(), nullptr, H5P_DEFAULT));
  std::memcpy(value, number.data(), H5Tget_size(type.get_id()));
}

}  // namespace

std::vector<std::string> list_attributes(const Hdf5Object& object) {
  std::vector<std::string> names;
  const auto add_name = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check_hdf5(H5Aiterate2(object.get_id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_name, &names));
  return names;
}

bool is_dimension_link(const std::string& name) {
  return name == "DIMENSION_LIST" || name == "REFERENCE_LIST";
}

bool attribute_has_references(const Hdf5Object& object, const std::string& name) {
  return type_has_references(H5Aget_type(open_attribute(object, name).get_id()));
}

bool dataset_has_references(const Hdf5Object& dataset) {
  return type_has_references(H5Dget_type(dataset.get_id()));
}

std::vector<std::vector<std::string>> list_dimension_scales(const Hdf5Object& dataset) {
  std::vector<std::vector<std::string>> scales(dataset.get_shape().size());
  const auto add_path = [](hid_t /*dataset*/, unsigned /*dimension*/, hid_t scale, void* list) {
    const ssize_t length = H5Iget_name(scale, nullptr, 0);
    if (length <= 0) return herr_t{0};  // The scale was deleted.
    std::string& path = static_cast<std::vector<std::string>*>(list)->emplace_back(length, '\0');
    return H5Iget_name(scale, path.data(), path.size() + 1) < 0 ? herr_t{-1} : herr_t{0};
  };
  for (unsigned dimension = 0; dimension < scales.size(); ++dimension)
    check_hdf5(H5DSiterate_scales(dataset.get_id(), dimension, nullptr, add_path, &scales[dimension]));
  return scales;
}

void copy_attribute(const Hdf5Object& source, const Hdf5Object& target, const std::string& name) {
  const Hdf5Object original = open_attribute(source, name);
  const Hdf5Object type = detach_type(H5Aget_type(original.get_id()));
  const Hdf5Object dataspace(H5Aget_space(original.get_id()));
  const Hdf5Object copy(
      H5Acreate2(target.get_id(), name.c_str(), type.get_id(), dataspace.get_id(), H5P_DEFAULT, H5P_DEFAULT));
  ValueBuffer values(type, dataspace);
  if (values.empty()) return;
  check_hdf5(H5Aread(original.get_id(), type.get_id(), values.data()));
  check_hdf5(H5Awrite(copy.get_id(), type.get_id(), values.data()));
}

void copy_link(const Hdf5Object& source, const Hdf5Object& target, const std::string& path) {
  H5L_info_t link{};
  check_hdf5(H5Lget_info(source.get_id(), path.c_str(), &link, H5P_DEFAULT));
  std::string value(link.u.val_size, '\0');
  check_hdf5(H5Lget_val(source.get_id(), path.c_str(), value.data(), value.size(), H5P_DEFAULT));
  check_hdf5(link.type == H5L_TYPE_SOFT
                 ? H5Lcreate_soft(value.c_str(), target.get_id(), path.c_str(), H5P_DEFAULT, H5P_DEFAULT)
                 : H5Lcreate_ud(target.get_id(), path.c_str(), link.type, value.data(), value.size(),
                                H5P_DEFAULT, H5P_DEFAULT));
}

void copy_object(const Hdf5Object& source, const Hdf5Object& target, const std::string& path) {
  const Hdf5Object original = source.open_child(path);
  if (!original.is_dataset() || !has_internal_storage(original)) {
    const Hdf5Object options(H5Pcreate(H5P_OBJECT_COPY));
    check_hdf5(H5Pset_copy_object(options.get_id(), H5O_COPY_WITHOUT_ATTR_FLAG));
    check_hdf5(
        H5Ocopy(source.get_id(), path.c_str(), target.get_id(), path.c_str(), options.get_id(), H5P_DEFAULT));
    return;
  }
  // In HDF5 1.10, H5Ocopy crashes if it fails to write a dataset's values.
  const Hdf5Object type = detach_type(H5Dget_type(original.get_id()));
  const Hdf5Object dataspace(H5Dget_space(original.get_id()));
  const Hdf5Object creation_properties(H5Dget_create_plist(original.get_id()));
  const Hdf5Object copy(H5Dcreate2(target.get_id(), path.c_str(), type.get_id(), dataspace.get_id(),
                                   H5P_DEFAULT, creation_properties.get_id(), H5P_DEFAULT));
  const H5T_class_t type_class = H5Tget_class(type.get_id());
  const bool may_use_heap = is_variable_length(type) || type_class == H5T_COMPOUND || type_class == H5T_ARRAY;
  if (H5Pget_layout(creation_properties.get_id()) == H5D_CHUNKED && !may_use_heap)
    return copy_chunks(original, copy, dataspace);
  ValueBuffer values(type, dataspace);
  if (values.empty()) return;
  check_hdf5(H5Dread(original.get_id(), type.get_id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  check_hdf5(H5Dwrite(copy.get_id(), type.get_id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
}

void copy_rows(const Hdf5Object& source, const Hdf5Object& target, const std::string& path,
               std::span<const std::int64_t> source_rows) {
  const Hdf5Object original = source.open_child(path);
  const Hdf5Object type = detach_type(H5Dget_type(original.get_id()));
  ValueBuffer values(type, Hdf5Object(H5Dget_space(original.get_id())));
  if (!values.empty())
    check_hdf5(H5Dread(original.get_id(), type.get_id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  ValueBuffer missing_value(type, Hdf5Object(H5Screate(H5S_SCALAR)));
  read_missing_value(original, type, missing_value.data());

  std::vector<std::size_t> shape = original.get_shape();
  const std::size_t value_size = H5Tget_size(type.get_id());
  const std::size_t row_size =
      std::ranges::fold_left(std::span(shape).subspan(1), value_size, std::multiplies());
  std::string rows;
  rows.reserve(row_size * source_rows.size());
  for (const std::int64_t row : source_rows) {
    if (row >= 0) rows.append(values.data() + static_cast<std::size_t>(row) * row_size, row_size);
    for (std::size_t size = 0; row < 0 && size < row_size; size += value_size)
      rows.append(missing_value.data(), value_size);
  }
  shape.front() = source_rows.size();
  const Hdf5Object copy = target.add_dataset(path, type, shape);
  if (!rows.empty())
    check_hdf5(H5Dwrite(copy.get_id(), type.get_id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data()));
}

}  // namespace pherosweep
