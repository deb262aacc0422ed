#include <algorithm>
#include <cmath>
#include <set>

#include "core/enum_names.hpp"
#include "policies/placement/pbdbp/disk_forecast.hpp"
#include "policies/placement/roulette_wheel.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// The part of a disk's predicted bandwidth to which its VMs' shares of the blocks are proportional.
enum class ShareBasis { free_bandwidth, used_bandwidth };
constexpr auto share_basis_names =
    make_enum_names<ShareBasis>({{ShareBasis::free_bandwidth, "free"}, {ShareBasis::used_bandwidth, "used"}});

const Parameter share_parameter(
    {.name = "pbdbp.share",
     .kind = Kind::choice,
     .fallback = "free",
     .choices = share_basis_names.get_names(),
     .help = "Whether a VM's share of the blocks is proportional to its disk's predicted free bandwidth or, "
             "as printed in the thesis, its used bandwidth."});
const Parameter drift_parameter({.name = "pbdbp.drift",
                                 .fallback = "0.25",
                                 .minimum = "0",
                                 .maximum = "1",
                                 .null_keyword = "never",
                                 .help = "Replicas move when a VM's replica count deviates from its target "
                                         "by more than this fraction, beyond random variation."});

constexpr Seconds rebalancing_period{30};
/// With blocks of 128 MiB, this limits rebalancing to about a tenth of a VM's disk bandwidth.
constexpr int max_moves_per_vm = 2;
/// Gives an idle disk a nonzero probability under `pbdbp.share: used`, the rule printed in the thesis.
constexpr double min_weight = 0.01;

/// PBDBP's placement (thesis, 3.4.1). A VM's share of the blocks is proportional to the predicted bandwidth
/// of its disk (3.2), and no host gets two replicas of a block. The thesis redistributes blocks on "too much
/// variation"; the threshold and the rate of rebalancing are our choices.
class PbdbpPlacement : public Placement {
 public:
  explicit PbdbpPlacement(const SchedulerInputs& inputs)
      : view_(inputs.view),
        forecast_(view_),
        share_basis_(share_basis_names.find_value(inputs.settings.get_string(share_parameter)).value()),
        imbalance_threshold_(inputs.settings.has_value(drift_parameter)
                                 ? std::optional(inputs.settings.get_number(drift_parameter))
                                 : std::nullopt),
        host_count_(view_.cluster.select_one_worker_per(&Vm::host).size()) {}

  void choose_targets(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas) override {
    if (view_.now >= next_forecast_time_) update_weights();
    wheel_.sample_replicas(writer, random, replicas,
                           [&](VmId lhs, VmId rhs) { return get_host(lhs) == get_host(rhs); });
  }

  std::size_t get_max_replicas() const override { return host_count_; }
  Seconds get_rebalancing_period() const override {
    return imbalance_threshold_ && view_.monitor->has_interference() ? rebalancing_period : infinite_time;
  }

  std::vector<BlockCopy> plan_rebalancing(std::span<const Dataset> datasets) override {
    update_weights();
    std::vector<VmUsage> usages = collect_vm_usage(datasets);
    std::vector<BlockCopy> moves;
    std::set<DatasetBlock> moving_blocks;
    // Move replicas from the fullest VM, relative to its target, to the emptiest, while either is imbalanced.
    std::ranges::stable_sort(usages, [](const VmUsage& lhs, const VmUsage& rhs) {
      return lhs.replica_count / lhs.target_count > rhs.replica_count / rhs.target_count;
    });
    for (auto source = usages.begin(), target = usages.end() - 1; source < target;) {
      if (source->replica_count < source->target_count + 1 ||
          target->replica_count + 1 > target->target_count ||
          !(is_imbalanced(*source) || is_imbalanced(*target)))
        break;
      if (const std::optional<DatasetBlock> block = choose_block(*source, target->vm, moving_blocks)) {
        moves.push_back({*block, source->vm, target->vm});
        moving_blocks.insert(*block);
        --source->replica_count;
        ++target->replica_count;
        if (--target->remaining_moves == 0) --target;
        if (--source->remaining_moves == 0) ++source;
      } else {
        ++source;
      }
    }
    return moves;
  }

 private:
  struct VmUsage {
    VmId vm;
    double replica_count = 0;
    double target_count = 0;
    int remaining_moves = max_moves_per_vm;
    std::vector<std::pair<const Dataset*, BlockId>> movable_blocks{};
  };

  HostId get_host(VmId vm) const { return view_.cluster.vms[vm].host; }

  void update_weights() {
    next_forecast_time_ = view_.now + rebalancing_period;
    if (!forecast_.update()) return;
    IdVector<VmId, double> weights;
    for (const VmId vm : view_.cluster.get_workers()) {
      const double utilization = forecast_.get_utilization(vm);
      weights.push_back(
          std::max(min_weight, share_basis_ == ShareBasis::used_bandwidth ? utilization : 1 - utilization));
    }
    wheel_ = RouletteWheel(std::move(weights));
  }

  /// Returns whether the VM deviates from its target by more than pbdbp.drift plus two standard deviations of
  /// random placement, which is about the square root of the target.
  bool is_imbalanced(const VmUsage& usage) const {
    return std::abs(usage.replica_count - usage.target_count) >
           *imbalance_threshold_ * usage.target_count + 2 * std::sqrt(usage.target_count);
  }

  /// A block whose map is pending is not movable, so that the map's preferred hosts stay valid.
  std::vector<VmUsage> collect_vm_usage(std::span<const Dataset> datasets) const {
    std::vector<VmUsage> usages;
    for (const VmId vm : view_.cluster.get_workers()) usages.push_back({vm});
    double total_replica_count = 0;
    for (const Dataset& dataset : datasets) {
      std::vector<bool> has_pending_map(dataset.input.get_block_count());
      for (const TaskId map :
           make_id_range<TaskId>(dataset.pending_maps == nullptr ? 0 : dataset.input.get_split_count())) {
        if (!dataset.pending_maps->contains(map)) continue;
        for (const BlockSlice& slice : dataset.input.get_slices(map))
          has_pending_map[slice.block.value] = true;
      }
      for (const BlockId block : make_id_range<BlockId>(has_pending_map.size())) {
        for (const VmId vm : dataset.input.get_replicas(block)) {
          ++total_replica_count;
          ++usages[vm.value].replica_count;
          if (!has_pending_map[block.value]) usages[vm.value].movable_blocks.emplace_back(&dataset, block);
        }
      }
    }
    const IdVector<VmId, double>& weights = wheel_.get_weights();
    const double replicas_per_weight =
        std::max(total_replica_count, 1.0) / std::accumulate(weights.begin(), weights.end(), 0.0);
    for (VmUsage& usage : usages) usage.target_count = weights[usage.vm] * replicas_per_weight;
    return usages;
  }

  /// Returns a block that can move from `source` to `target`, if any. The scan starts at a random index,
  /// which spreads the moves over the blocks of `source`, and so over the jobs.
  std::optional<DatasetBlock> choose_block(const VmUsage& source, VmId target,
                                           const std::set<DatasetBlock>& moving_blocks) {
    const std::size_t count = source.movable_blocks.size();
    const std::size_t start = count == 0 ? 0 : random_.uniform_index(count);
    for (std::size_t step = 0; step < count; ++step) {
      const auto [dataset, block] = source.movable_blocks[(start + step) % count];
      const std::span<const VmId> replicas = dataset->input.get_replicas(block);
      const bool has_host_conflict = std::ranges::any_of(
          replicas, [&](VmId vm) { return vm != source.vm && get_host(vm) == get_host(target); });
      if (!has_host_conflict && !moving_blocks.contains({dataset->id, block}))
        return DatasetBlock{dataset->id, block};
    }
    return std::nullopt;
  }

  const View& view_;
  DiskForecast forecast_;
  ShareBasis share_basis_;
  std::optional<double> imbalance_threshold_;
  std::size_t host_count_;
  RouletteWheel wheel_;
  Seconds next_forecast_time_;
  RandomStream random_{RandomKey()};
};

PlacementPolicy describe_policy() {
  return {{.name = "pbdbp",
           .help = "The thesis's placement: replicas go to distinct hosts in proportion to predicted disk "
                   "bandwidth, and are rebalanced when that changes.",
           .parameters = {&share_parameter, &drift_parameter}},
          make_policy<PbdbpPlacement, Placement>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
