#include "model/yarn/reducer_ramp.hpp"

#include <algorithm>
#include <cmath>

namespace pherosweep {
namespace {

constexpr double ramp_up_limit = 0.5;
constexpr double preemption_limit = 0.5;
constexpr Seconds unconditional_preemption_delay{300};

Resources scale_resources(Resources resources, double fraction) {
  return {static_cast<std::int64_t>(static_cast<double>(resources.vcpus) * fraction),
          {static_cast<std::int64_t>(resources.memory.to_double() * fraction)}};
}

Resources get_resource_limit(const JobProgress& job) {
  return job.headroom + job.map_container * job.running_map_count +
         job.reduce_container * job.running_reducer_count;
}

/// Returns the fewest containers of size `container` whose total covers `demand`.
std::int64_t count_covering_containers(Resources demand, Resources container) {
  return std::max(container.vcpus == 0 ? 0 : (demand.vcpus + container.vcpus - 1) / container.vcpus,
                  (demand.memory.value + container.memory.value - 1) / container.memory.value);
}

}  // namespace

/// Hadoop multiplies in single precision, where 0.07 x 100 is not above 7.
std::int64_t get_slowstart_threshold(std::int64_t map_count, double slowstart) {
  return std::min(map_count, static_cast<std::int64_t>(
                                 std::ceil(static_cast<float>(slowstart) * static_cast<float>(map_count))));
}

std::int64_t count_reducers_to_request(const JobProgress& job, double slowstart) {
  const std::int64_t unfinished_map_count = job.running_map_count + job.pending_map_count;
  const auto map_count = static_cast<double>(job.completed_map_count + unfinished_map_count);
  if (job.completed_map_count <
      get_slowstart_threshold(job.completed_map_count + unfinished_map_count, slowstart))
    return 0;
  if (job.pending_map_count == 0) return job.pending_reducer_count;

  const Resources limit = get_resource_limit(job);
  Resources reducer_limit = scale_resources(
      limit, std::min(static_cast<double>(job.completed_map_count) / map_count, ramp_up_limit));
  if ((limit - reducer_limit).count_fitting(job.map_container) >= unfinished_map_count)
    reducer_limit = limit - job.map_container * unfinished_map_count;
  return std::clamp(reducer_limit.count_fitting(job.reduce_container) - job.running_reducer_count,
                    std::int64_t{0}, job.pending_reducer_count);
}

std::int64_t count_reducers_to_preempt(const JobProgress& job, Seconds starvation_duration) {
  if (job.headroom.can_fit(job.map_container) && starvation_duration < unconditional_preemption_delay)
    return 0;
  const std::int64_t count_for_one_map = count_covering_containers(job.map_container, job.reduce_container);
  const std::int64_t count_for_limit = count_covering_containers(
      scale_resources(get_resource_limit(job), preemption_limit), job.reduce_container);
  const std::int64_t count_for_all_maps =
      count_covering_containers(job.map_container * job.pending_map_count, job.reduce_container);
  return std::min(
      {std::max(count_for_one_map, count_for_limit), count_for_all_maps, job.running_reducer_count});
}

}  // namespace pherosweep
