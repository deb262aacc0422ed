#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/enum_names.hpp"

namespace pherosweep {

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// The metrics of a round that the scheduler reports. metrics.def lists and describes all metrics.
struct SchedulerMetrics {
#define SCHEDULER_METRIC(id, ...) double id = 0;
#include "model/metrics.def"
};

/// The metrics of one run, in seconds, bytes and joules.
struct Metrics : SchedulerMetrics {
#define ROUND_METRIC(id, ...) double id = 0;
#define RUN_METRIC(id, ...) double id = 0;
#include "model/metrics.def"
};

struct JobMetrics {
#define JOB_METRIC(id, initial_value, ...) double id = (initial_value);
#include "model/metrics.def"

  bool is_complete() const { return failed == 0 && dropped == 0; }
};

struct RunResult {
  Metrics metrics;               ///< of the last round
  std::vector<JobMetrics> jobs;  ///< of the last round
  std::vector<Metrics> earlier_rounds{};
};

/// Whether lower or higher values of a metric are better.
enum class Direction : std::uint8_t { minimize, maximize };
inline constexpr auto direction_names =
    make_enum_names<Direction>({{Direction::minimize, "min"}, {Direction::maximize, "max"}});

template <class Row>
struct MetricColumn {
  const char* name;
  double Row::* member;
  const char* units;
  const char* help;
  Direction direction = Direction::minimize;
  bool is_timing = false;       ///< depends on the host machine, so is not reproducible
  const char* bound = nullptr;  ///< name of the column that is a lower bound on this one, or null
};

std::span<const MetricColumn<Metrics>> get_metric_columns();
/// Returns the columns that describe one round. The others of get_metric_columns() cover the whole run.
std::span<const MetricColumn<Metrics>> get_round_columns();
std::span<const MetricColumn<JobMetrics>> get_job_columns();

}  // namespace pherosweep
