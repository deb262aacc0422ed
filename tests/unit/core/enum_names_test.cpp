#include "core/enum_names.hpp"

#include <gmock/gmock.h>

#include <stdexcept>

namespace pherosweep {
namespace {

enum class Color { red, green, blue };
constexpr auto color_names = make_enum_names<Color>({{Color::green, "green"}, {Color::red, "red"}});

TEST(EnumNames, MapsInBothDirectionsWhateverTheEntryOrder) {
  EXPECT_STREQ(color_names.get_name(Color::red), "red");
  EXPECT_EQ(color_names.find_value("green"), Color::green);
  EXPECT_THAT(color_names.get_names(), testing::ElementsAre("green", "red"));
}

TEST(EnumNames, ReportsMissingEntries) {
  EXPECT_FALSE(color_names.find_value("blue").has_value());
  EXPECT_THROW(color_names.get_name(Color::blue), std::out_of_range);
}

}  // namespace
}  // namespace pherosweep
