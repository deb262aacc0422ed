#include "model/cluster/interference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parameter_table.hpp"

namespace pherosweep {
namespace {

/// Below 1, because a hypervisor never starves a VM completely.
constexpr double max_interference_fraction = 0.95;

const Parameter interference_parameter(
    {.name = "cluster.interference",
     .kind = Kind::file,
     .null_keyword = "none",
     .choices = {"random"},
     .role = ParameterRole::condition,
     .help = "Background load of other tenants on disks and CPUs: random, or replayed from iostat output."});
const Parameter report_interval_parameter(
    {.name = "interference.interval",
     .dimension = Dimension::time,
     .minimum = "1 s",
     .maximum = "30 min",
     .null_keyword = "none",
     .role = ParameterRole::condition,
     .help = "Time between the reports of an iostat file that has no timestamps."});

bool has_random_interference(const Settings& settings) {
  return settings.has_value(interference_parameter) &&
         !interference_parameter.is_file_path(settings.get_value(interference_parameter));
}

const ParameterTable<InterferenceConfig> interference_table{
    // The default is long because the thesis's hosts kept their load levels for all 96 minutes of samples.
    {&InterferenceConfig::persistence,
     {.name = "interference.persistence",
      .dimension = Dimension::time,
      .fallback = "2 h",
      .minimum = "5 s",
      .maximum = "365 d",
      .role = ParameterRole::condition,
      .help = "Under random interference, the time after which a host's load level is resampled."},
     has_random_interference},
    {&InterferenceConfig::burst_probability,
     {.name = "interference.bursts",
      .fallback = "0.1",
      .minimum = "0",
      .maximum = "1",
      .role = ParameterRole::condition,
      .help = "Under random interference, the probability that a host has a burst in a given minute."},
     has_random_interference},
    {&InterferenceConfig::cpu_ratio,
     {.name = "interference.cpu",
      .fallback = "0.25",
      .minimum = "0",
      .maximum = "1",
      .role = ParameterRole::condition,
      .help = "Under random interference, the ratio of background CPU utilization to mean background disk "
              "utilization."},
     has_random_interference},
    {report_interval_parameter, has_recorded_interference}};

std::int64_t floor_divide(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

std::int64_t sample_index(RandomKey key, std::size_t count) {
  return static_cast<std::int64_t>(key.uniform_real() * static_cast<double>(count));
}

/// Each host is at one of three load levels, and each of its disks varies within that level's range. In a
/// burst, which lasts 10 to 30 s, the background load also takes half of the remaining capacity.
class RandomInterference : public InterferenceModel {
 public:
  RandomInterference(const InterferenceConfig& config, Rate disk_bandwidth, RandomKey key)
      : config_(config),
        disk_bandwidth_(disk_bandwidth),
        periods_per_level_(static_cast<std::size_t>(config.persistence / sample_period)),
        phase_key_(key / "phases"),
        level_key_(key / "levels"),
        burst_key_(key / "bursts"),
        sample_key_(key / "samples") {}

  DiskSample sample_disk(const Vm& vm, std::int64_t period) const override {
    constexpr double min_access_bytes = 64e3;
    constexpr double max_access_bytes = 256e3;
    constexpr double access_noise = 0.1;
    const RandomKey disk_key = sample_key_ / vm.disk.value;
    const LoadRange range = get_load_range(vm.host, period);
    const double utilization = apply_burst(
        range.low + (range.high - range.low) * (disk_key / period).uniform_real(), vm.host, period);
    const double access_bytes =
        (min_access_bytes + (max_access_bytes - min_access_bytes) * disk_key.uniform_real()) *
        (1 + access_noise * (2 * (disk_key / period / period).uniform_real() - 1));
    return {utilization * disk_bandwidth_.value * sample_period.value / access_bytes, utilization};
  }

  double sample_cpu(HostId host, std::int64_t period) const override {
    const LoadRange range = get_load_range(host, period);
    return config_.cpu_ratio * apply_burst((range.low + range.high) / 2, host, period);
  }

 private:
  struct LoadRange {
    double low;
    double high;
  };
  /// From section 3.5.2 of the thesis, as fractions of its 100 MB/s disk bandwidth.
  static constexpr std::array<LoadRange, 3> load_ranges{{{0.20, 0.39}, {0.55, 0.74}, {0.70, 0.89}}};

  LoadRange get_load_range(HostId host, std::int64_t period) const {
    const std::int64_t phase = sample_index(phase_key_ / host.value, periods_per_level_);
    const std::int64_t epoch = floor_divide(period + phase, static_cast<std::int64_t>(periods_per_level_));
    return load_ranges[static_cast<std::size_t>(
        sample_index(level_key_ / host.value / epoch, load_ranges.size()))];
  }

  double apply_burst(double utilization, HostId host, std::int64_t period) const {
    constexpr std::int64_t periods_per_minute = 12;
    const std::int64_t minute = floor_divide(period, periods_per_minute);
    const RandomKey key = burst_key_ / host.value / minute;
    if (key.uniform_real() >= config_.burst_probability) return utilization;
    const std::int64_t length = 2 + sample_index(key / "length", 5);
    const std::int64_t start =
        minute * periods_per_minute +
        sample_index(key / "start", static_cast<std::size_t>(periods_per_minute - length + 1));
    return start <= period && period < start + length ? (1 + utilization) / 2 : utilization;
  }

  const InterferenceConfig& config_;
  Rate disk_bandwidth_;
  std::size_t periods_per_level_;
  RandomKey phase_key_;
  RandomKey level_key_;
  RandomKey burst_key_;
  RandomKey sample_key_;
};

/// Each host replays the recording cyclically from a random offset, and each of its disks replays a random
/// recorded device.
class RecordedInterference : public InterferenceModel {
 public:
  RecordedInterference(const HostRecording& recording, Rate disk_bandwidth, RandomKey key)
      : recording_(recording),
        disk_bandwidth_(disk_bandwidth),
        offset_key_(key / "starts"),
        device_key_(key / "devices") {}

  DiskSample sample_disk(const Vm& vm, std::int64_t period) const override {
    const auto device_index =
        static_cast<std::size_t>(sample_index(device_key_ / vm.disk.value, recording_.disks.size()));
    const HostRecording::DiskUsage usage = recording_.disks[device_index][get_sample_index(vm.host, period)];
    return {usage.access_count, std::min(usage.rate / disk_bandwidth_, max_interference_fraction)};
  }

  double sample_cpu(HostId host, std::int64_t period) const override {
    return std::min(recording_.cpu_utilization[get_sample_index(host, period)], max_interference_fraction);
  }

 private:
  std::size_t get_sample_index(HostId host, std::int64_t period) const {
    const std::int64_t length = std::ssize(recording_.cpu_utilization);
    const std::int64_t shifted_period =
        period + sample_index(offset_key_ / host.value, recording_.cpu_utilization.size());
    return static_cast<std::size_t>(shifted_period - floor_divide(shifted_period, length) * length);
  }

  const HostRecording& recording_;
  Rate disk_bandwidth_;
  RandomKey offset_key_;
  RandomKey device_key_;
};

}  // namespace

const Parameter& get_interference_parameter() {
  return interference_parameter;
}

Parameters get_interference_model_parameters(const Settings* settings) {
  return interference_table.get_parameters(settings);
}

const Parameter& get_report_interval_parameter() {
  return report_interval_parameter;
}

bool has_recorded_interference(const Settings& settings) {
  return interference_parameter.is_file_path(settings.get_value(interference_parameter));
}

InterferenceConfig read_interference_config(const Settings& settings) {
  if (!has_random_interference(settings)) return {};
  InterferenceConfig config = interference_table.read(settings);
  config.is_random = true;
  return config;
}

std::unique_ptr<InterferenceModel> make_interference_model(const InterferenceConfig& config,
                                                           Rate disk_bandwidth, RandomKey key) {
  if (config.is_random) return std::make_unique<RandomInterference>(config, disk_bandwidth, key);
  if (config.recording) return std::make_unique<RecordedInterference>(*config.recording, disk_bandwidth, key);
  return nullptr;
}

}  // namespace pherosweep
