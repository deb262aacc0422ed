#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <optional>
#include <vector>

#include "model/attempt.hpp"
#include "model/cluster/cluster.hpp"

namespace pherosweep {

/// Models the hosts' cores: the fraction of a core that each busy vCPU gets when its host or its VM is
/// oversubscribed, and the dynamic energy.
class CpuModel {
 public:
  /// Where an attempt computes. `vm` is empty for an attempt with loaned vCPUs, which it does not share with
  /// the VM's other tasks.
  struct CpuBinding {
    HostId host;
    std::optional<VmId> vm;
  };

  explicit CpuModel(const Cluster& cluster)
      : cluster_(cluster), hosts_(cluster.hosts.size()), vms_(cluster.worker_count) {}

  CpuBinding get_binding(const Attempt& attempt) const {
    return {cluster_.vms[attempt.vm].host,
            attempt.source_vm == attempt.vm ? std::optional(attempt.vm) : std::nullopt};
  }
  double get_cpu_share(CpuBinding binding) const {
    const HostCpuState& host = hosts_[binding.host];
    return binding.vm ? host.cpu_share * vms_[*binding.vm].cpu_share : host.cpu_share;
  }

  // The next two functions return whether any CPU share on the host has changed.
  /// A task in its start-up phase keeps `startup_threads` of its VM's vCPUs busy.
  bool change_busy_vcpus(CpuBinding binding, std::int64_t delta, double startup_threads, Seconds now);
  bool set_available_fraction(HostId host, double fraction);

  /// Adds core-seconds of actual computation, which excludes the time that a busy vCPU waits for data.
  void add_cpu_time(HostId host, Seconds cpu_time) { hosts_[host].cpu_time += cpu_time; }
  /// Returns the joules above idle power since the last call. No vCPU may be busy. A host's load at each
  /// moment is its number of busy cores, times the fraction of their busy time that was actual computation.
  double take_dynamic_energy();

 private:
  struct HostCpuState {
    std::int64_t busy_vcpus = 0;
    double available_fraction = 1;
    double cpu_share = 1;
    Seconds last_change_time;
    Seconds cpu_time;
    boost::container::small_vector<Seconds, 8> time_by_busy_cores;  ///< index 0 is for one busy core
  };

  struct VmCpuState {
    std::int64_t busy_vcpus = 0;
    std::int64_t startup_millicores = 0;  ///< beyond `busy_vcpus`; an integer, so that sums are exact
    double cpu_share = 1;
  };

  bool update_cpu_share(HostId host);

  const Cluster& cluster_;
  IdVector<HostId, HostCpuState> hosts_;
  IdVector<VmId, VmCpuState> vms_;
};

}  // namespace pherosweep
