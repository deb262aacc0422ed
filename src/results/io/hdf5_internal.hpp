#pragma once

#include <hdf5.h>

#include "results/io/hdf5_object.hpp"

namespace pherosweep {

// Helpers for the source files that call HDF5's C API.

/// Copies a stored chunk without decoding it. The offsets are the coordinates of its first element.
void copy_chunk(const Hdf5Object& source, const hsize_t* source_offset, const Hdf5Object& target,
                const hsize_t* target_offset);
bool is_variable_length(const Hdf5Object& type);

/// Returns the innermost error on HDF5's error stack.
Hdf5Error get_last_hdf5_error();

/// Returns `status`, the result of a call of HDF5's C interface, or throws Hdf5Error if it is negative.
template <class Status>
Status check_hdf5(Status status) {
  if (status < 0) throw get_last_hdf5_error();
  return status;
}

}  // namespace pherosweep
