#include "core/quantity_format.hpp"

#include <gmock/gmock.h>

#include "core/random.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

TEST(QuantityFormat, ParsesIntoBaseUnits) {
  EXPECT_EQ(parse_quantity("128 MiB", Dimension::size), 134217728);
  EXPECT_EQ(parse_quantity("128mb", Dimension::size), 128e6);
  EXPECT_EQ(parse_quantity("1.5 GB", Dimension::memory), 1610612736);
  EXPECT_EQ(parse_quantity("2.5 Gb/s", Dimension::rate), 312.5e6);
  EXPECT_EQ(parse_quantity("1 Gbps", Dimension::rate), 125e6);
  EXPECT_EQ(parse_quantity("100 Mbit/s", Dimension::rate), 12.5e6);
  EXPECT_EQ(parse_quantity("100 MB/s", Dimension::rate), 100e6);
  EXPECT_EQ(parse_quantity("2 min", Dimension::time), 120);
  EXPECT_EQ(parse_quantity("3", Dimension::time), 3);
  EXPECT_EQ(parse_quantity("2.4 GHz", Dimension::frequency), 2.4e9);
  EXPECT_EQ(parse_quantity("1e3", Dimension::none), 1000);
}

TEST(QuantityFormat, RejectsAmbiguousOrInvalidTextWithTheCause) {
  const auto get_error = [](const char* text, Dimension dimension) {
    return get_input_error([&] { parse_quantity(text, dimension); });
  };
  EXPECT_THAT(get_error("128", Dimension::size), HasSubstr("needs a unit"));
  EXPECT_THAT(get_error("100 mb/s", Dimension::rate), HasSubstr("bits or bytes"));
  EXPECT_THAT(get_error("1,5 GB", Dimension::size), HasSubstr("comma"));
  EXPECT_THAT(get_error("100 MB", Dimension::rate), HasSubstr("wrong unit"));
  EXPECT_THAT(get_error("nan", Dimension::none), HasSubstr("not a number"));
  EXPECT_THAT(get_error("1e999", Dimension::none), HasSubstr("not a number"));
}

TEST(QuantityFormat, RoundTripsThroughFormatAndParse) {
  EXPECT_EQ(format_quantity(134217728, Dimension::size), "128 MiB");
  EXPECT_EQ(format_quantity(125e6, Dimension::rate), "1 Gb/s");
  RandomStream random{RandomKey(1)};
  for (int trial = 0; trial < 2000; ++trial) {
    const auto dimension = static_cast<Dimension>(random.uniform_index(6));
    const double value = static_cast<double>(random.uniform_index(5000)) *
                         (trial % 2 == 0 ? 1 << random.uniform_index(30) : 125000);
    ASSERT_EQ(parse_quantity(format_quantity(value, dimension), dimension), value)
        << format_quantity(value, dimension);
  }
}

}  // namespace
}  // namespace pherosweep
