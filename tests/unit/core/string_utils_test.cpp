#include "core/string_utils.hpp"

#include <gmock/gmock.h>

namespace pherosweep {
namespace {

TEST(ParseNumber, RejectsASecondSign) {
  EXPECT_EQ(parse_number("+5"), 5.0);
  EXPECT_EQ(parse_number("-5"), -5.0);
  for (const char* text : {"+-5", "-+5", "++5", "--5", "+"})
    EXPECT_FALSE(parse_number(text).has_value()) << text;
}

}  // namespace
}  // namespace pherosweep
