#include <algorithm>

#include "policies/pooled_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter allocation_interval_parameter(
    {.name = "dynamic_priority.interval",
     .dimension = Dimension::time,
     .fallback = "20 s",
     .minimum = "100 ms",
     .maximum = "365 d",
     .help = "Interval at which the queues' spending is deducted from their budgets."});
const Parameter preemption_parameter({.name = "dynamic_priority.preemption",
                                      .kind = Kind::flag,
                                      .fallback = "false",
                                      .help = "At each dynamic_priority.interval, kill tasks of queues above "
                                              "their share for queues below their share."});

/// Dynamic priority scheduling (Sandholm and Lai), reconstructed from the survey in the paper on time-based
/// scheduling at phase level. A queue's weight is its bid. Its share is its bid divided by the sum of the
/// bids, and it pays its bid for each vCPU-second that it uses. A queue whose budget is spent gets only
/// unused capacity. Within a queue, jobs go in order of submission.
class DynamicPriorityScheduler : public PooledScheduler {
 public:
  explicit DynamicPriorityScheduler(const SchedulerInputs& inputs)
      : PooledScheduler(inputs.view),
        interval_(inputs.settings.get_seconds(allocation_interval_parameter)),
        is_preemption_enabled_(inputs.settings.flag(preemption_parameter)),
        spending_(inputs.view.config.queues.size()) {}

  void on_job_changed(JobId id) override {
    charge_queue(view().job(id).queue);
    PooledScheduler::on_job_changed(id);
    review_by(view().now + interval_);
  }

 private:
  struct QueueSpending {
    double total_cost = 0;
    double settled_cost = 0;  ///< `total_cost` at the last settlement
    Seconds charged_until;
  };

  double rank(const Job& job) const override { return job.submit_time.value; }
  bool has_budget(QueueId id) const { return spending_[id].settled_cost < get_queue(id).budget; }

  std::pair<int, double> get_queue_rank(QueueId id) const override {
    const double usage = get_queue_state(id).usage.memory.to_double();
    return has_budget(id) ? std::pair(0, usage / get_queue(id).weight) : std::pair(1, usage);
  }

  /// Charges queue `id` for its usage up to now: per vCPU-second, or per GiB-second if vCPUs are not counted.
  void charge_queue(QueueId id) {
    const Resources usage = get_queue_state(id).usage;
    const Seconds elapsed = view().now - std::exchange(spending_[id].charged_until, view().now);
    spending_[id].total_cost +=
        get_queue(id).weight *
        (view().config.counts_vcpus ? static_cast<double>(usage.vcpus) : usage.memory / gibibyte) *
        elapsed.value;
  }

  Orders review() override {
    for (const QueueId id : spending_.get_ids()) {
      charge_queue(id);
      spending_[id].settled_cost = spending_[id].total_cost;
    }
    if (!get_active_queues().empty()) review_by(view().now + interval_);
    return is_preemption_enabled_ ? preempt(compute_fair_shares()) : Orders{};
  }

  /// Distributes each queue's share to its jobs in order of id. A queue that already uses its share has no
  /// starved job.
  std::vector<FairShare> compute_fair_shares() const {
    double total_bid = 0;
    for (const QueueId id : get_active_queues()) total_bid += has_budget(id) ? get_queue(id).weight : 0;
    std::vector<FairShare> fair_shares;
    for (const QueueId id : get_active_queues()) {
      const Bytes share = round_to_bytes(
          has_budget(id)
              ? to_memory_bytes(std::min(get_queue(id).weight / total_bid, get_queue(id).max_share))
              : 0);
      Bytes deficit = std::max(Bytes{}, share - get_queue_state(id).usage.memory);
      Bytes remaining_share = share;
      for (const JobId job : get_queue_state(id).jobs) {
        const Bytes used_memory = view().job(job).usage.memory;
        const Bytes retained_memory = std::min(remaining_share, used_memory);
        const Bytes additional_memory = std::min(deficit, view().job(job).get_demand().memory - used_memory);
        fair_shares.push_back({job, retained_memory + additional_memory, additional_memory.value > 0});
        remaining_share -= retained_memory;
        deficit -= additional_memory;
      }
    }
    return fair_shares;
  }

  Seconds interval_;
  bool is_preemption_enabled_;
  IdVector<QueueId, QueueSpending> spending_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "dynamic_priority",
           .help = "Queues share the cluster in proportion to their bids, which they pay from their budgets.",
           .parameters = {&allocation_interval_parameter, &preemption_parameter}},
          make_scheduler<DynamicPriorityScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
