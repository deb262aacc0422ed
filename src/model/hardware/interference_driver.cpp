#include "model/hardware/interference_driver.hpp"

#include <fmt/format.h>
#include <stdexcept>

namespace pherosweep {

InterferenceDriver::InterferenceDriver(const View& view, TransferManager& transfers,
                                       std::unique_ptr<InterferenceModel> model)
    : view_(view), transfers_(transfers), model_(std::move(model)) {
  if (!model_) return;
  const Cluster& cluster = view_.cluster;
  disk_workers_ = cluster.select_one_worker_per(&Vm::disk);
  for (const VmId vm : cluster.select_one_worker_per(&Vm::host)) hosts_.push_back(cluster.vms[vm].host);
}

std::int64_t InterferenceDriver::get_latest_period() const {
  return static_cast<std::int64_t>(view_.now / sample_period) - 1;
}

DiskSample InterferenceDriver::get_disk_interference(VmId vm, std::int64_t period) const {
  if (period > get_latest_period())
    throw std::logic_error(fmt::format(
        "a policy requested the disk sample of period {}, which is in the future; the latest is {}", period,
        get_latest_period()));
  return model_ ? model_->sample_disk(view_.cluster.vms[vm], period) : DiskSample{};
}

double InterferenceDriver::get_cpu_interference(HostId host) const {
  return model_ ? model_->sample_cpu(host, get_latest_period()) : 0;
}

void InterferenceDriver::apply_current_period() {
  const Cluster& cluster = view_.cluster;
  const std::int64_t period = get_latest_period() + 1;
  next_change_time_ = sample_period * static_cast<double>(period + 1);
  for (const VmId id : disk_workers_) {
    const Vm& vm = cluster.vms[id];
    transfers_.set_capacity(
        vm.disk, model_->sample_disk(vm, period).get_remaining_bandwidth(cluster.capacities[vm.disk]));
  }
  for (const HostId host : hosts_) transfers_.set_available_cpu(host, 1 - model_->sample_cpu(host, period));
}

}  // namespace pherosweep
