#include "model/hardware/transfer_manager.hpp"

#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

/// Returns the end times of a 160 MB read at up to 80 MB/s with `reservation`, and of an unreserved 100 MB
/// flow on the same disk. At 1 s the disk's capacity changes from 100 MB/s to `reduced_capacity`.
std::vector<double> get_transfer_end_times(Reservation reservation, Rate reduced_capacity = {100e6}) {
  const Cluster cluster(read_cluster_spec(make_settings(single_vm_cluster)), RandomKey());
  const Path disk_path{cluster.vms.front().disk};
  Observer null_observer;
  TransferManager transfers(cluster, true, null_observer);
  transfers.start_computing({AttemptId{0}, TransferType::read, {160'000'000}, disk_path, {80e6}}, {},
                            reservation);
  transfers.start({AttemptId{1}, TransferType::spill, {100'000'000}, disk_path});
  transfers.get_next_event_time();
  transfers.advance_to({1});
  transfers.set_capacity(disk_path.front(), reduced_capacity);
  std::vector<double> end_times(2);
  for (Seconds now = transfers.get_next_event_time(); now != infinite_time;
       now = transfers.get_next_event_time()) {
    transfers.advance_to(now);
    while (const auto finished_transfer = transfers.pop_finished())
      end_times[finished_transfer->attempt.value] = now.value;
  }
  return end_times;
}

TEST(TransferManager, HonorsAReservationForItsDurationIfCapacityAllows) {
  const auto match_end_times = [](double read_end_time, double spill_end_time) {
    return testing::Pointwise(testing::DoubleNear(1e-6), {read_end_time, spill_end_time});
  };
  EXPECT_THAT(get_transfer_end_times({}), match_end_times(2 + 60.0 / 80, 2));
  EXPECT_THAT(get_transfer_end_times({{80e6}, {2}}), match_end_times(2, 2.6));
  EXPECT_THAT(get_transfer_end_times({{80e6}, {1}}), match_end_times(2.6, 2.6));
  EXPECT_THAT(get_transfer_end_times({{91e6}, {2}}), match_end_times(2 + 60.0 / 80, 2));
  EXPECT_THAT(get_transfer_end_times({{80e6}, {2}}, {50e6}), match_end_times(4.2, 4.2));
}

}  // namespace
}  // namespace pherosweep
