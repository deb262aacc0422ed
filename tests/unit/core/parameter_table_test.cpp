#include "core/parameter_table.hpp"

#include <gmock/gmock.h>

#include <memory>
#include <optional>

namespace pherosweep {
namespace {

enum class DemoMode { fast, exact };
constexpr auto demo_mode_names =
    make_enum_names<DemoMode>({{DemoMode::exact, "exact"}, {DemoMode::fast, "fast"}});

struct DemoConfig {
  Bytes size;
  int retry_count = -1;
  std::optional<Seconds> timeout;
  DemoMode mode = DemoMode::exact;
};

const Parameter demo_size_parameter({.name = "size",
                                     .dimension = Dimension::size,
                                     .fallback = "0",
                                     .minimum = "0",
                                     .maximum = "1 GiB",
                                     .help = ""});
const Parameter demo_label_parameter({.name = "label", .kind = Kind::word, .fallback = "demo", .help = ""});

bool has_demo_size(const Settings& settings) {
  return settings.get_number(demo_size_parameter) > 0;
}

const ParameterTable<DemoConfig> demo_table{
    {&DemoConfig::size, demo_size_parameter},
    {&DemoConfig::retry_count,
     {.name = "retries",
      .kind = Kind::whole,
      .minimum = "0",
      .maximum = "9",
      .null_keyword = "auto",
      .help = ""},
     has_demo_size},
    {&DemoConfig::timeout,
     {.name = "timeout",
      .dimension = Dimension::time,
      .minimum = "0",
      .maximum = "1 h",
      .null_keyword = "none",
      .help = ""}},
    {&DemoConfig::mode, demo_mode_names, {.name = "mode", .fallback = "fast", .help = ""}},
    {demo_label_parameter}};

void set_demo_parameter(Settings& settings, const char* name, const char* text) {
  const Parameter* parameter = find_parameter(demo_table.get_parameters(), name);
  settings.apply(std::make_shared<const Setting>(Setting{parameter, parameter->parse(text), "--set"}));
}

TEST(ParameterTable, ConvertsEachValueToItsFieldType) {
  Settings settings;
  set_demo_parameter(settings, "size", "2 MiB");
  set_demo_parameter(settings, "retries", "3");
  set_demo_parameter(settings, "timeout", "1 min");
  const DemoConfig config = demo_table.read(settings);
  EXPECT_EQ(config.size, mebibyte * 2);
  EXPECT_EQ(config.retry_count, 3);
  EXPECT_EQ(config.timeout, Seconds{60});
  EXPECT_EQ(config.mode, DemoMode::fast);
}

TEST(ParameterTable, KeepsTheFieldOfANullParameter) {
  DemoConfig initial_config;
  initial_config.retry_count = 7;
  const DemoConfig config = demo_table.read(Settings(), initial_config);
  EXPECT_EQ(config.retry_count, 7);
  EXPECT_FALSE(config.timeout.has_value());
}

TEST(ParameterTable, ListsAParameterOnlyIfItsConditionHolds) {
  Settings settings;
  EXPECT_THAT(get_parameter_names(demo_table.get_parameters(&settings)),
              testing::ElementsAre("size", "timeout", "mode", "label"));
  set_demo_parameter(settings, "size", "1 B");
  EXPECT_THAT(get_parameter_names(demo_table.get_parameters(&settings)),
              testing::ElementsAre("size", "retries", "timeout", "mode", "label"));
}

}  // namespace
}  // namespace pherosweep
