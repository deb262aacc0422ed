#pragma once

#include <memory>
#include <vector>

#include "core/random.hpp"
#include "core/settings.hpp"
#include "model/cluster/cluster.hpp"
#include "model/resource_monitor.hpp"

namespace pherosweep {

/// The recorded load of a real host, indexed by sample period. All series have the same length.
struct HostRecording {
  struct DiskUsage {
    double access_count = 0;
    Rate rate;
  };
  std::vector<std::vector<DiskUsage>> disks;
  std::vector<double> cpu_utilization;  ///< from 0 to 1
};

struct InterferenceConfig {
  bool is_random = false;
  Seconds persistence;
  double burst_probability = 0;
  double cpu_ratio = 0;
  std::shared_ptr<const HostRecording> recording;
};

/// Returns cluster.interference, which selects the interference model.
const Parameter& get_interference_parameter();
/// Returns the parameters of the model that `settings` selects, or of all models if `settings` is null.
Parameters get_interference_model_parameters(const Settings* settings);
/// Returns interference.interval, which applies only to a recording.
const Parameter& get_report_interval_parameter();
bool has_recorded_interference(const Settings& settings);
/// Sets every field except `recording`, which the caller loads.
InterferenceConfig read_interference_config(const Settings& settings);

/// The background load of other tenants' VMs on the hosts. The load is a pure function of the period, so
/// every policy sees the same load, and idle time can be skipped.
class InterferenceModel {
 public:
  virtual ~InterferenceModel() = default;
  virtual DiskSample sample_disk(const Vm& vm, std::int64_t period) const = 0;
  virtual double sample_cpu(HostId host, std::int64_t period) const = 0;
};

/// Returns null if `config` specifies no interference.
std::unique_ptr<InterferenceModel> make_interference_model(const InterferenceConfig& config,
                                                           Rate disk_bandwidth, RandomKey key);

}  // namespace pherosweep
