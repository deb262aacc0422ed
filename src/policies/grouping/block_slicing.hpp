#pragma once

#include <vector>

#include "model/hdfs/input_file.hpp"

namespace pherosweep {

/// Returns the blocks of `input` in file order. As in CombineFileInputFormat, a block larger than `max_size`
/// is cut into slices of `max_size`, except that a remainder between one and two times `max_size` is halved.
inline std::vector<BlockSlice> slice_blocks(const InputFile& input, Bytes max_size) {
  std::vector<BlockSlice> slices;
  for (const BlockId block : make_id_range<BlockId>(input.get_block_count())) {
    for (Bytes remaining = input.get_block_size(block); remaining.value > 0;
         remaining -= slices.back().bytes) {
      slices.push_back({block, max_size < remaining && remaining < max_size * 2
                                   ? Bytes{remaining.value / 2}
                                   : std::min(max_size, remaining)});
    }
  }
  return slices;
}

}  // namespace pherosweep
