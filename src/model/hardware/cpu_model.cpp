#include "model/hardware/cpu_model.hpp"

#include <algorithm>
#include <utility>

namespace pherosweep {

bool CpuModel::change_busy_vcpus(CpuBinding binding, std::int64_t delta, double startup_threads,
                                 Seconds now) {
  constexpr double millicores_per_core = 1000;
  bool has_changed = false;
  if (binding.vm) {
    VmCpuState& vm_state = vms_[*binding.vm];
    const std::int64_t vcpus = cluster_.vms[*binding.vm].resources.vcpus;
    const std::int64_t previous_busy_vcpus = std::min(vm_state.busy_vcpus, vcpus);
    vm_state.busy_vcpus += delta;
    const double extra_threads = startup_threads - std::abs(static_cast<double>(delta));
    if (extra_threads > 0)
      vm_state.startup_millicores += (delta > 0 ? 1 : -1) * std::llround(extra_threads * millicores_per_core);
    const double requested_vcpus = static_cast<double>(vm_state.busy_vcpus) +
                                   static_cast<double>(vm_state.startup_millicores) / millicores_per_core;
    const double cpu_share =
        requested_vcpus > static_cast<double>(vcpus) ? static_cast<double>(vcpus) / requested_vcpus : 1;
    has_changed = std::exchange(vm_state.cpu_share, cpu_share) != cpu_share;
    delta = std::min(vm_state.busy_vcpus, vcpus) - previous_busy_vcpus;
  }
  const HostId host = binding.host;
  HostCpuState& host_state = hosts_[host];
  const auto busy_core_count =
      static_cast<std::size_t>(std::min(host_state.busy_vcpus, cluster_.hosts[host].core_count));
  if (busy_core_count > host_state.time_by_busy_cores.size())
    host_state.time_by_busy_cores.resize(busy_core_count);
  if (busy_core_count > 0)
    host_state.time_by_busy_cores[busy_core_count - 1] += now - host_state.last_change_time;
  host_state.last_change_time = now;
  host_state.busy_vcpus += delta;
  return update_cpu_share(host) || has_changed;
}

bool CpuModel::set_available_fraction(HostId host, double fraction) {
  hosts_[host].available_fraction = fraction;
  return update_cpu_share(host);
}

bool CpuModel::update_cpu_share(HostId host) {
  HostCpuState& host_state = hosts_[host];
  const std::int64_t core_count = cluster_.hosts[host].core_count;
  const double cpu_share = host_state.available_fraction * static_cast<double>(core_count) /
                           static_cast<double>(std::max(core_count, host_state.busy_vcpus));
  return std::exchange(host_state.cpu_share, cpu_share) != cpu_share;
}

double CpuModel::take_dynamic_energy() {
  double energy = 0;
  for (const HostId host : hosts_.get_ids()) {
    const auto busy_times = std::exchange(hosts_[host].time_by_busy_cores, {});
    const Seconds cpu_time = std::exchange(hosts_[host].cpu_time, {});
    Seconds busy_core_time;
    for (std::size_t core_count = 1; core_count <= busy_times.size(); ++core_count)
      busy_core_time += busy_times[core_count - 1] * static_cast<double>(core_count);
    if (busy_core_time.value == 0) continue;
    const double load_per_core =
        std::min(1.0, cpu_time / busy_core_time) / static_cast<double>(cluster_.hosts[host].core_count);
    const PowerCurve& power_curve = cluster_.get_power_curve(host);
    for (std::size_t core_count = 1; core_count <= busy_times.size(); ++core_count)
      energy += busy_times[core_count - 1].value *
                (power_curve.get_power(static_cast<double>(core_count) * load_per_core) -
                 power_curve.get_idle_power());
  }
  return energy;
}

}  // namespace pherosweep
