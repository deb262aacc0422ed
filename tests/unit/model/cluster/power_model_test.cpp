#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

Metrics simulate_with_power_curve(const std::string& curve, Assignments overrides = {}) {
  overrides.push_back(
      "cluster.host_types={host: {frequency: 2.4 GHz, cores: 2, memory: 4 GB, power: " + curve + "}}");
  return RecordingObserver(make_scenario(single_vm_cluster, overrides), 1).result.metrics;
}

TEST(PowerModel, InterpolatesThePowerCurveAtTheHostLoad) {
  // One of two cores computes for 5 s of 6.1 s.
  EXPECT_NEAR(simulate_with_power_curve("[100, 200]").energy, 100 * 6.1 + 50 * 5, 1e-6);
  EXPECT_NEAR(simulate_with_power_curve("[100 W, 180 W, 0.2 kW]").dynamic_energy, 80 * 5, 1e-6);
  EXPECT_NEAR(simulate_with_power_curve("nearest").energy, 93.7 * 1.1 + 116 * 5, 1e-6);
  EXPECT_NEAR(simulate_with_power_curve("Dell_R720").energy, 51 * 1.1 + 120 * 5, 1e-6);
}

TEST(PowerModel, CountsEmptyHostsButNotIoWait) {
  EXPECT_NEAR(simulate_with_power_curve("[100, 200]", {"cluster.racks=3"}).energy, 3 * 100 * 6.1 + 50 * 5,
              1e-6);
  // The core computes for half of 10 s, which is a quarter of the host.
  EXPECT_NEAR(simulate_with_power_curve("[100, 180, 200]", {"cluster.disk=10 MB/s"}).dynamic_energy, 40 * 10,
              1e-6);
}

TEST(PowerModel, RejectsInvalidPowerCurves) {
  for (const char* curve :
       {"[100]", "[200, 100]", "[100, hot]", "[-1, 5]", "dell", "[[1, 2], 3]", "{idle: 1}", "[]"})
    EXPECT_THAT(get_input_error([&] { simulate_with_power_curve(curve); }),
                testing::HasSubstr("allowed: hp_ml110_g5"))
        << curve;
}

}  // namespace
}  // namespace pherosweep
