#include "model/workload/job_queues.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pherosweep {
namespace {

constexpr std::size_t max_queue_count = 1000;

const Parameter queue_weight_parameter(
    {.name = "weight",
     .fallback = "1",
     .minimum = "0.000001",
     .maximum = "1000000000",
     .help = "The queue's weight under fair, its capacity relative to the sum of all weights under capacity, "
             "and its bid under dynamic_priority."});
const Parameter queue_minimum_parameter(
    {.name = "minimum",
     .fallback = "0",
     .minimum = "0",
     .maximum = "1",
     .help = "Under fair, the fraction of memory below which the queue has priority."});
const Parameter queue_maximum_parameter(
    {.name = "maximum",
     .fallback = "1",
     .minimum = "0.000001",
     .maximum = "1",
     .help = "Fraction of memory at which the queue gets no more containers."});
const Parameter queue_budget_parameter(
    {.name = "budget",
     .minimum = "0",
     .maximum = "1e18",
     .null_keyword = "none",
     .help = "Under dynamic_priority, the queue's credit. Each vCPU costs the queue's weight per second."});
const Parameter queue_largest_input_parameter(
    {.name = "largest_input",
     .dimension = Dimension::size,
     .fallback = "1 PiB",
     .minimum = "0",
     .maximum = "1 PiB",
     .help = "Maximum input size. A job that names no queue joins the first queue that admits its input, or "
             "else the last."});
const Parameter queues_parameter(
    {.name = "yarn.queues",
     .kind = Kind::table,
     .null_keyword = "none",
     .fields = {&queue_weight_parameter, &queue_minimum_parameter, &queue_maximum_parameter,
                &queue_budget_parameter, &queue_largest_input_parameter},
     .help = "The queues among which fair, capacity and dynamic_priority share the cluster. With none, each "
             "queue that a job names has weight 1."});

JobQueues read_declared_queues(const Settings& settings, const Workload& workload) {
  JobQueues queues;
  std::vector<std::string> names;
  for (const Record& record : settings.get_records(queues_parameter)) {
    names.push_back(record.name);
    queues.push_back({record.name, get_numeric_field(record, queue_weight_parameter).value(),
                      get_numeric_field(record, queue_minimum_parameter).value(),
                      get_numeric_field(record, queue_maximum_parameter).value(),
                      get_numeric_field(record, queue_budget_parameter).value_or(Queue().budget),
                      round_to_bytes(get_numeric_field(record, queue_largest_input_parameter).value())});
    if (queues.back().min_share <= queues.back().max_share) continue;
    throw settings.make_conflict_error(
        {&queues_parameter},
        fmt::format("the minimum of {} is above its maximum ({} > {})", quote(record.name),
                    queues.back().min_share, queues.back().max_share));
  }
  for (const std::string& name : workload.queue_names) {
    if (std::ranges::contains(names, name)) continue;
    throw settings.make_conflict_error({&queues_parameter},
                                       make_unknown_name_error("queue of a job", name, names).what());
  }
  return queues;
}

}  // namespace

const Parameter& get_queues_parameter() {
  return queues_parameter;
}

JobQueues read_queues(const Settings& settings, const Workload& workload) {
  const bool is_declared = settings.has_value(queues_parameter);
  if (std::max(workload.queue_names.size(), is_declared ? settings.get_records(queues_parameter).size() : 0) >
      max_queue_count)
    throw settings.make_conflict_error({&queues_parameter},
                                       fmt::format("the limit is {} queues", max_queue_count));
  if (is_declared) return read_declared_queues(settings, workload);
  JobQueues queues{{"default"}};
  for (const std::string& name : workload.queue_names) {
    if (name != queues.front().name) queues.push_back({name});
  }
  return queues;
}

QueueId select_queue(const JobSpec& job, const JobQueues& queues) {
  const auto it = std::find_if(queues.begin(), queues.end() - 1, [&](const Queue& queue) {
    return job.queue.empty() ? job.input_bytes <= queue.max_input : job.queue == queue.name;
  });
  return QueueId{static_cast<std::size_t>(it - queues.begin())};
}

}  // namespace pherosweep
