#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "results/io/hdf5_object.hpp"

namespace pherosweep {

// Functions that copy objects of any type from one HDF5 file to another. Failures throw Hdf5Error.

std::vector<std::string> list_attributes(const Hdf5Object& object);
/// Returns whether `name` is an attribute with which HDF5 links dimension scales to datasets.
bool is_dimension_link(const std::string& name);
/// Both return whether the values include object references, which are valid only in their own file.
bool attribute_has_references(const Hdf5Object& object, const std::string& name);
bool dataset_has_references(const Hdf5Object& dataset);
/// Returns the paths of the dimension scales that are attached to each dimension.
std::vector<std::vector<std::string>> list_dimension_scales(const Hdf5Object& dataset);

void copy_attribute(const Hdf5Object& source, const Hdf5Object& target, const std::string& name);

// In the functions below, `source` and `target` are root groups and `path` is absolute. They do not copy
// attributes.

/// Copies a soft or external link.
void copy_link(const Hdf5Object& source, const Hdf5Object& target, const std::string& path);
/// Copies a dataset or a named datatype.
void copy_object(const Hdf5Object& source, const Hdf5Object& target, const std::string& path);
/// Copies a dataset so that row `i` is the source's row `source_rows[i]`. A row with a negative index is
/// filled with the attribute `_FillValue` if the dataset has one, else with NaN for floats, else with the
/// dataset's fill value.
void copy_rows(const Hdf5Object& source, const Hdf5Object& target, const std::string& path,
               std::span<const std::int64_t> source_rows);

}  // namespace pherosweep
