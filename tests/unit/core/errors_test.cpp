#include "core/errors.hpp"

#include <gmock/gmock.h>

#include <cstddef>
#include <string>

namespace pherosweep {
namespace {

TEST(Quote, TruncatesAtACharacterBoundary) {
  const std::string four_byte_character = "\xF0\x9F\x90\x9C";
  for (std::size_t prefix_length = 197; prefix_length <= 200; ++prefix_length) {
    const std::string prefix(prefix_length, 'a');
    EXPECT_EQ(quote(prefix + four_byte_character), "'" + prefix + "...'");
  }
  const std::string max_length_text = std::string(196, 'a') + four_byte_character;
  EXPECT_EQ(quote(max_length_text), "'" + max_length_text + "'");
}

}  // namespace
}  // namespace pherosweep
