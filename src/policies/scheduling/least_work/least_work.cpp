#include <algorithm>
#include <map>
#include <set>

#include "core/enum_names.hpp"
#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"
#include "policies/scheduling/least_work/node_queues.hpp"

namespace pherosweep {
namespace {

constexpr auto rule_names =
    make_enum_names<NodeQueues::Rule>({{NodeQueues::Rule::least_work, "least_work"},
                                       {NodeQueues::Rule::round_robin, "round_robin"},
                                       {NodeQueues::Rule::least_weight, "least_weight"}});

const Parameter rule_parameter(
    {.name = "least_work.rule",
     .kind = Kind::choice,
     .fallback = "least_work",
     .choices = rule_names.get_names(),
     .help = "The node at which a map is queued: the one with the fewest tasks, the next in round-robin "
             "order, or the one with the lowest CPU, memory and disk utilization."});
const Parameter queue_parameter({.name = "least_work.queue",
                                 .kind = Kind::whole,
                                 .fallback = "4",
                                 .minimum = "1",
                                 .maximum = "10000",
                                 .help = "Maximum number of maps in one node's queue."});
const Parameter ready_parameter(
    {.name = "least_work.ready",
     .fallback = "0",
     .minimum = "0",
     .maximum = "1",
     .help =
         "Fraction of the workers that are ready nodes, which stay on standby until all queues are full."});
const Parameter start_delay_parameter({.name = "least_work.start_delay",
                                       .dimension = Dimension::time,
                                       .fallback = "10 s",
                                       .minimum = "0",
                                       .maximum = "365 d",
                                       .help = "Startup time of a ready node."});
const Parameter cooldown_parameter(
    {.name = "least_work.calm",
     .dimension = Dimension::time,
     .fallback = "30 s",
     .minimum = "0",
     .maximum = "365 d",
     .help = "Time without overload after which ready nodes return to standby."});
const Parameter check_interval_parameter({.name = "least_work.interval",
                                          .dimension = Dimension::time,
                                          .fallback = "1 s",
                                          .minimum = "10 ms",
                                          .maximum = "365 d",
                                          .help = "Interval between two overload checks."});
const Parameter shedding_parameter(
    {.name = "least_work.shedding",
     .fallback = "0",
     .minimum = "0",
     .maximum = "0.95",
     .help = "Maximum fraction of a job's maps that is skipped under overload."});
const Parameter dropping_parameter(
    {.name = "least_work.dropping",
     .kind = Kind::flag,
     .fallback = "false",
     .help = "Drop a job that is still overloaded after shedding, instead of raising an alert."});

constexpr double shedding_step = 0.05;
/// A ready node may be drained if its queue has at most this many entries.
constexpr std::size_t max_drain_queue_length = 1;

/// The query scheduling of Sugandhi and others, "Energy Efficient Scheduling of MapReduce over Big Data",
/// III.A to III.D.2. A query is a job, and its sub-queries are its maps.
///
/// A map is queued at the node that least_work.rule chooses. If that queue is full, the map is relocated to
/// the least loaded node whose queue is not full, or else to a ready node. If no ready node is left, the job
/// is overloaded: each check sheds another 5 percentage points of its maps, up to least_work.shedding, and
/// then the job is dropped or raises an alert. Maps that are neither shed nor dropped wait for space in any
/// queue.
///
/// Departure: the paper has no reducers. Here they run on any node in service.
class LeastWorkScheduler : public OrderedScheduler {
 public:
  explicit LeastWorkScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view),
        pool_(inputs.view, inputs.settings.get_number(ready_parameter),
              inputs.settings.get_seconds(start_delay_parameter)),
        queues_(inputs.view, pool_, rule_names.find_value(inputs.settings.get_string(rule_parameter)).value(),
                static_cast<std::size_t>(inputs.settings.get_integer(queue_parameter))),
        cooldown_(inputs.settings.get_seconds(cooldown_parameter)),
        interval_(inputs.settings.get_seconds(check_interval_parameter)),
        max_shed_fraction_(inputs.settings.get_number(shedding_parameter)),
        is_dropping_enabled_(inputs.settings.flag(dropping_parameter)) {}

  void on_job_changed(JobId id) override {
    pool_.begin_round();
    if (!overloaded_since_.contains(get_priority_key(id)) || count_unqueued_maps(id) <= 0) dispatch_maps(id);
    review_by(view().now + interval_);
    OrderedScheduler::on_job_changed(id);
  }

  void on_job_finished(JobId id) override {
    for (const VmId vm :
         make_id_range<VmId>(queries_[id].queued_count > 0 ? view().cluster.worker_count : 0)) {
      if (!queues_.extract_if(vm, [&](JobId job) { return job == id; }).empty()) refill_queue(vm);
    }
    queries_.erase(id);
  }

  void on_attempt_started(const Attempt& attempt) override {
    queues_.update_running_count(attempt, 1);
    if (attempt.kind == TaskKind::reduce) relocate_unrunnable_maps(attempt.vm);
    refill_queue(attempt.vm);
  }

  void on_attempt_ended(const Attempt& attempt) override {
    queues_.update_running_count(attempt, -1);
    if (queues_.get_running_count(attempt.vm) == 0) pool_.mark_standby(attempt.vm);
    refill_queue(attempt.vm);
  }

  std::optional<Grant> offer(VmId vm) override {
    if (!pool_.can_run(vm)) return std::nullopt;
    if (std::optional<Grant> grant = OrderedScheduler::offer(vm)) return grant;
    while (!queues_.get_queue(vm).empty()) {
      const Job& job = view().job(queues_.get_queue(vm).front());
      if (!view().free_resources[vm].can_fit(job.map_container)) break;
      queues_.pop(vm);
      --queries_[job.id].queued_count;
      // The entry is stale if no map is pending, because a failed map was retried on another VM.
      if (job.waiting_maps.count() > 0)
        return Grant{job.id, TaskKind::map, nearest_map(job, vm, view().cluster).map};
      refill_queue(vm);
    }
    return std::nullopt;
  }

  void on_node_lost(VmId vm) override { relocate_unrunnable_maps(vm); }

  Resources get_headroom(const Job& job, const View& view) const override {
    return view.get_headroom(job.map_container) - pool_.get_standby_headroom(job.map_container);
  }

  SchedulerMetrics take_metrics() override {
    pool_.end_round(metrics_);
    return std::exchange(metrics_, {});
  }

 private:
  struct Query {
    std::int64_t queued_count = 0;
    int shedding_step_count = 0;
    bool has_alerted = false;
  };
  using PriorityKey = std::pair<double, JobId>;

  double rank(const Job& job) const override { return job.submit_time.value; }
  bool can_choose_map(VmId /*vm*/) const override { return false; }
  std::optional<TaskId> choose_map(JobId /*id*/, VmId /*vm*/) override { return std::nullopt; }

  PriorityKey get_priority_key(JobId id) const { return {view().job(id).priority, id}; }
  std::int64_t count_unqueued_maps(JobId id) {
    return static_cast<std::int64_t>(view().job(id).waiting_maps.count()) - queries_[id].queued_count;
  }

  void enqueue(JobId id, VmId vm) {
    queues_.push(view().job(id), vm);
    ++queries_[id].queued_count;
    metrics_.longest_queue =
        std::max(metrics_.longest_queue, static_cast<double>(queues_.get_queue(vm).size()));
  }

  void dispatch_maps(JobId id) {
    const Job& job = view().job(id);
    while (count_unqueued_maps(id) > 0) {
      std::optional<VmId> vm = queues_.choose_node(job);
      if (!vm || !queues_.has_queue_capacity(*vm)) {
        const bool is_relocated = vm.has_value();
        vm = queues_.choose_fallback_node(job);
        if (!vm) last_overload_time_ = view().now;
        if (!vm) vm = pool_.activate_node(job.map_container);
        if (!vm || !queues_.can_fit_map(job.map_container, *vm)) return mark_overloaded(id);
        metrics_.relocations += is_relocated ? 1 : 0;
      }
      enqueue(id, *vm);
    }
    overloaded_since_.erase(get_priority_key(id));
  }

  void mark_overloaded(JobId id) {
    if (overloaded_since_.try_emplace(get_priority_key(id), view().now).second)
      unalerted_jobs_.insert(get_priority_key(id));
  }

  /// Fills the queue of `vm` with maps of the overloaded jobs, in order of priority.
  void refill_queue(VmId vm) {
    if (!queues_.can_fit_map(get_min_map_container(), vm)) return;
    for (auto entry = overloaded_since_.begin();
         entry != overloaded_since_.end() && queues_.has_queue_capacity(vm);) {
      const JobId id = entry->first.second;
      while (count_unqueued_maps(id) > 0 && queues_.has_queue_capacity(vm) &&
             queues_.can_fit_map(view().job(id).map_container, vm))
        enqueue(id, vm);
      entry = count_unqueued_maps(id) > 0 ? std::next(entry) : overloaded_since_.erase(entry);
    }
  }

  /// Dispatches again the queued maps that `vm` can no longer run.
  void relocate_unrunnable_maps(VmId vm) {
    const std::vector<JobId> unrunnable_jobs = queues_.extract_if(
        vm, [&](JobId job) { return !queues_.can_fit_map(view().job(job).map_container, vm); });
    for (const JobId job : unrunnable_jobs) --queries_[job].queued_count;
    for (const JobId job : unrunnable_jobs) dispatch_maps(job);
    metrics_.relocations += static_cast<double>(unrunnable_jobs.size());
  }

  Orders review() override {
    if (!overloaded_since_.empty()) last_overload_time_ = view().now;
    if (view().now >= last_overload_time_ + cooldown_) drain_least_loaded_node();
    for (auto it = get_runnable_jobs().begin(); it != get_runnable_jobs().end() && pool_.has_inactive_node();
         ++it)
      activate_nodes_for(view().job(it->job));
    if (!queries_.empty() || !pool_.get_activated_nodes().empty()) review_by(view().now + interval_);

    Orders orders;
    for (auto key = unalerted_jobs_.begin(); key != unalerted_jobs_.end();) {
      const auto entry = overloaded_since_.find(*key);
      if (entry != overloaded_since_.end() && view().now >= entry->second + interval_)
        shed_load(key->second, orders);
      key = entry == overloaded_since_.end() || queries_[key->second].has_alerted ? unalerted_jobs_.erase(key)
                                                                                  : std::next(key);
    }
    return orders;
  }

  void drain_least_loaded_node() {
    const std::vector<VmId>& nodes = pool_.get_activated_nodes();
    const auto least_loaded_node = std::ranges::min_element(
        nodes, [&](VmId lhs, VmId rhs) { return queues_.get_task_count(lhs) < queues_.get_task_count(rhs); });
    if (least_loaded_node == nodes.end() ||
        queues_.get_queue(*least_loaded_node).size() > max_drain_queue_length ||
        view().now < pool_.get_start_time(*least_loaded_node) + cooldown_)
      return;
    const VmId vm = *least_loaded_node;
    // The node must get one heartbeat in service, so that it can start the task for which it was activated.
    if (view().now <= pool_.get_start_time(vm) + view().config.heartbeat_interval) return;
    pool_.drain_node(vm);
    relocate_unrunnable_maps(vm);
    if (queues_.get_running_count(vm) == 0) pool_.mark_standby(vm);
  }

  /// Activates a ready node if `job` is overloaded, or requests a container that fits in no node in service.
  void activate_nodes_for(const Job& job) {
    for (const TaskKind kind : task_kinds) {
      bool has_fitting_node = job.get_requested_count(kind) == 0;
      for (VmId vm; !has_fitting_node && vm.value < view().cluster.worker_count; ++vm.value)
        has_fitting_node =
            pool_.is_in_service(vm) && view().cluster.vms[vm].resources.can_fit(job.get_container(kind));
      if (has_fitting_node &&
          (kind == TaskKind::reduce || !overloaded_since_.contains(get_priority_key(job.id))))
        continue;
      if (const std::optional<VmId> vm = pool_.activate_node(job.get_container(kind))) refill_queue(*vm);
    }
  }

  /// One step of the paper's load scheduling algorithm: sheds maps, drops the job or raises an alert.
  void shed_load(JobId id, Orders& orders) {
    const Job& job = view().job(id);
    Query& query = queries_[id];
    if (query.shedding_step_count * shedding_step < max_shed_fraction_) {
      const double shed_fraction = std::min(max_shed_fraction_, ++query.shedding_step_count * shedding_step);
      const auto target_shed_count =
          static_cast<std::int64_t>(shed_fraction * static_cast<double>(job.input.get_split_count()) + 1e-9);
      orders.shed_maps.emplace_back(
          id, std::min(count_unqueued_maps(id),
                       target_shed_count - static_cast<std::int64_t>(job.shed_map_count)));
    } else if (is_dropping_enabled_) {
      orders.dropped_jobs.push_back(id);
    } else if (!std::exchange(query.has_alerted, true)) {
      ++metrics_.alerts;
    }
  }

  NodePool pool_;
  NodeQueues queues_;
  Seconds cooldown_;
  Seconds interval_;
  double max_shed_fraction_;
  bool is_dropping_enabled_;
  std::map<JobId, Query> queries_;
  /// The time since which each job has had maps that fit in no queue.
  std::map<PriorityKey, Seconds> overloaded_since_;
  /// The overloaded jobs that have not raised an alert. The alert is the last step of shed_load().
  std::set<PriorityKey> unalerted_jobs_;
  Seconds last_overload_time_;

  SchedulerMetrics metrics_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "least_work",
           .help = "Elastic query scheduling: maps wait in bounded per-node queues, and overload activates "
                   "ready nodes, sheds maps, drops jobs or raises alerts.",
           .parameters = {&rule_parameter, &queue_parameter, &ready_parameter, &start_delay_parameter,
                          &cooldown_parameter, &check_interval_parameter, &shedding_parameter,
                          &dropping_parameter}},
          make_scheduler<LeastWorkScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
