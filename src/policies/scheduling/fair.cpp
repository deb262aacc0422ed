#include <algorithm>
#include <map>

#include "core/bisection.hpp"
#include "policies/common/dominant_share.hpp"
#include "policies/pooled_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter delay_parameter(
    {.name = "fair.delay",
     .fallback = "0",
     .minimum = "0",
     .maximum = "1",
     .help = "Offers that a job may decline at each locality level, as a fraction of the worker count. 0 "
             "disables delay scheduling, as in Hadoop."});
const Parameter fair_preemption_parameter(
    {.name = "fair.preemption",
     .dimension = Dimension::time,
     .minimum = "0",
     .maximum = "365 d",
     .null_keyword = "never",
     .help = "Time for which a job may be starved before other jobs' tasks are marked for preemption. They "
             "are killed 15 s later."});

constexpr Seconds preemption_interval{5};
constexpr Seconds wait_before_kill{15};
constexpr double preemption_utilization_threshold = 0.8;
/// A job is starved below this fraction of its fair share.
constexpr double starvation_threshold = 0.5;

/// Hadoop's FairScheduler with the fair policy among queues and among the jobs of each, and the delay
/// scheduling of FSAppAttempt. Departures: only heartbeats of VMs in which the job's map fits count as
/// offers, and victims are chosen when they are killed, not 15 s before.
class FairScheduler : public PooledScheduler {
 public:
  explicit FairScheduler(const SchedulerInputs& inputs)
      : PooledScheduler(inputs.view),
        locality_threshold_(inputs.settings.get_number(delay_parameter) *
                            static_cast<double>(inputs.view.cluster.worker_count)),
        preemption_timeout_(inputs.settings.has_value(fair_preemption_parameter)
                                ? inputs.settings.get_seconds(fair_preemption_parameter) + wait_before_kill
                                : infinite_time) {}

  void on_job_changed(JobId id) override {
    PooledScheduler::on_job_changed(id);
    if (preemption_timeout_ != infinite_time) review_by(view().now + preemption_interval);
  }

 private:
  struct DelaySchedulingState {
    Locality allowed_locality = Locality::node;
    double offer_count = 0;
  };

  double get_min_share(QueueId id) const {
    return std::min(to_memory_bytes(get_queue(id).min_share), get_queue_state(id).demand.memory.to_double());
  }

  std::pair<int, double> get_queue_rank(QueueId id) const override {
    const double usage = get_queue_state(id).usage.memory.to_double();
    return usage < get_min_share(id) ? std::pair(0, usage / get_min_share(id))
                                     : std::pair(1, usage / get_queue(id).weight);
  }

  std::optional<TaskId> choose_map(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    const NearestMap nearest = nearest_map(job, vm, view().cluster);
    if (locality_threshold_ == 0 || job.input.hints(nearest.map).empty()) return nearest.map;

    if (id.value >= delay_states_.size()) delay_states_.resize(view().active_jobs.size());
    DelaySchedulingState& delay_state = delay_states_[id];
    if (++delay_state.offer_count > locality_threshold_ &&
        delay_state.allowed_locality != Locality::off_rack) {
      delay_state = {delay_state.allowed_locality == Locality::node ? Locality::rack : Locality::off_rack, 0};
    }
    if (nearest.locality > delay_state.allowed_locality) return std::nullopt;
    delay_state.allowed_locality = nearest.locality;
    return nearest.map;
  }

  double compute_share(QueueId id, double weight_to_share_ratio) const {
    return std::clamp(weight_to_share_ratio * get_queue(id).weight, get_queue(id).min_share,
                      get_queue(id).max_share);
  }

  /// Hadoop's ComputeFairShares. Returns the share per unit of weight at which the active queues fill the
  /// cluster, or the upper end of the search if their maximums sum to less than the cluster.
  double compute_weight_to_share_ratio() const {
    constexpr int bisection_step_count = 100;
    double max_ratio = 0;
    for (const QueueId id : get_active_queues()) max_ratio = std::max(max_ratio, 1 / get_queue(id).weight);
    const auto fills_cluster = [&](double ratio) {
      double total_share = 0;
      for (const QueueId id : get_active_queues()) total_share += compute_share(id, ratio);
      return total_share >= 1;
    };
    int step_count = 0;
    const auto is_converged = [&](double /*low*/, double /*high*/) {
      return step_count++ == bisection_step_count;
    };
    return bisect(Bracket<double>{0, max_ratio}, fills_cluster, is_converged).high;
  }

  bool is_above_preemption_threshold() const {
    const Resources used = view().capacity - view().headroom;
    return compute_dominant_share(used, view().capacity) > preemption_utilization_threshold;
  }

  Orders review() override {
    const std::map<JobId, Seconds> previous_starved_since = std::exchange(starved_since_, {});
    if (get_runnable_jobs().empty()) return {};
    const Seconds now = view().now;
    review_by(now + preemption_interval);
    const double weight_to_share_ratio = compute_weight_to_share_ratio();
    std::vector<FairShare> fair_shares;
    for (const QueueId id : get_active_queues()) {
      const double share = to_memory_bytes(compute_share(id, weight_to_share_ratio)) /
                           static_cast<double>(get_queue_state(id).jobs.size());
      const double threshold =
          get_queue_state(id).usage.memory.to_double() < get_min_share(id) ? 1 : starvation_threshold;
      for (const JobId job : get_queue_state(id).jobs) {
        fair_shares.push_back({job, round_to_bytes(share)});
        if (view().job(job).usage.memory.to_double() >=
            std::min(threshold * share, view().job(job).get_demand().memory.to_double()))
          continue;
        const auto it = previous_starved_since.find(job);
        const Seconds starved_since = starved_since_[job] =
            it == previous_starved_since.end() ? now : it->second;
        fair_shares.back().is_starved = now >= starved_since + preemption_timeout_;
      }
    }
    return is_above_preemption_threshold() ? preempt(fair_shares) : Orders{};
  }

  double locality_threshold_;
  Seconds preemption_timeout_;
  IdVector<JobId, DelaySchedulingState> delay_states_;
  std::map<JobId, Seconds> starved_since_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "fair",
           .help = "Hadoop's FairScheduler: the next container goes to the queue, and within it the job, "
                   "that uses least memory relative to its weight.",
           .parameters = {&delay_parameter, &fair_preemption_parameter}},
          make_scheduler<FairScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
