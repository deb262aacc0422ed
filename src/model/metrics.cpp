#include "model/metrics.hpp"

#include <array>

namespace pherosweep {
namespace {

#define METRIC_COLUMN(Row, id, units_string, help_string, ...) \
  MetricColumn<Row>{                                           \
      .name = #id, .member = &Row::id, .units = (units_string), .help = (help_string), __VA_ARGS__},

constexpr std::array all_metric_columns{
#define ROUND_METRIC(...) METRIC_COLUMN(Metrics, __VA_ARGS__)
#define SCHEDULER_METRIC(...) METRIC_COLUMN(Metrics, __VA_ARGS__)
#define RUN_METRIC(...) METRIC_COLUMN(Metrics, __VA_ARGS__)
#include "model/metrics.def"
};

constexpr std::array round_metric_columns{
#define ROUND_METRIC(...) METRIC_COLUMN(Metrics, __VA_ARGS__)
#define SCHEDULER_METRIC(...) METRIC_COLUMN(Metrics, __VA_ARGS__)
#include "model/metrics.def"
};

constexpr std::array job_metric_columns{
#define JOB_METRIC(id, initial_value, ...) METRIC_COLUMN(JobMetrics, id, __VA_ARGS__)
#include "model/metrics.def"
};

#undef METRIC_COLUMN

}  // namespace

std::span<const MetricColumn<Metrics>> get_metric_columns() {
  return all_metric_columns;
}

std::span<const MetricColumn<Metrics>> get_round_columns() {
  return round_metric_columns;
}

std::span<const MetricColumn<JobMetrics>> get_job_columns() {
  return job_metric_columns;
}

}  // namespace pherosweep
