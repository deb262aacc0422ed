#include "results/journal/record_codec.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>

#include "core/hash.hpp"
#include "model/workload/workload.hpp"
#include "results/journal/release_0_4_layout.hpp"

namespace pherosweep {
namespace {

/// A record consists of this header, the metrics of the last round, the metrics of any earlier rounds, the
/// job metrics and the error message. Sizes are in bytes.
struct RecordHeader {
  std::uint64_t checksum;  ///< covers the rest of the record
  SimulationId simulation;
  std::uint32_t metrics_size;
  std::uint32_t error_size;
  std::uint64_t jobs_size;
};
static_assert(sizeof(RecordHeader) == record_header_size);

template <class Item>
std::string_view to_byte_view(std::span<const Item> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

/// Copies as many of `bytes` as fit into `items`. The sizes differ for a record from a build with different
/// metrics; its simulation id differs too, so its values are never used.
template <class Item>
void copy_from_bytes(std::span<Item> items, std::string_view bytes) {
  std::copy_n(bytes.begin(), std::min(bytes.size(), items.size_bytes()),
              reinterpret_cast<char*>(items.data()));
}

/// Decodes rows that consist of `members`, in that order. The other `columns` are NaN.
template <class Row>
std::vector<Row> decode_rows(std::string_view bytes, std::span<double Row::* const> members,
                             std::span<const MetricColumn<Row>> columns) {
  std::vector<Row> rows(bytes.size() / (members.size() * sizeof(double)));
  for (Row& row : rows) {
    for (const auto& column : columns) row.*column.member = no_value;
    for (const auto member : members) {
      copy_from_bytes<double>({&(row.*member), 1}, bytes);
      bytes.remove_prefix(sizeof(double));
    }
  }
  return rows;
}

RunResult decode_release_0_4(std::string_view metrics, std::string_view jobs) {
  RunResult result{{},
                   decode_rows<JobMetrics>(jobs, release_0_4_job_metrics, get_job_columns()),
                   decode_rows<Metrics>(metrics, release_0_4_metrics, get_metric_columns())};
  if (result.earlier_rounds.empty()) return result;
  result.metrics = result.earlier_rounds.front();
  result.earlier_rounds.erase(result.earlier_rounds.begin());
  return result;
}

RunResult decode_current(std::string_view metrics, std::string_view jobs) {
  RunResult result{{}, std::vector<JobMetrics>(jobs.size() / sizeof(JobMetrics))};
  copy_from_bytes<Metrics>({&result.metrics, 1}, metrics);
  if (metrics.size() > sizeof(Metrics)) {
    result.earlier_rounds.resize(metrics.size() / sizeof(Metrics) - 1);
    copy_from_bytes<Metrics>(result.earlier_rounds, metrics.substr(sizeof(Metrics)));
  }
  copy_from_bytes<JobMetrics>(result.jobs, jobs);
  return result;
}

RecordHeader decode_header(std::string_view bytes) {
  RecordHeader header{};
  copy_from_bytes<RecordHeader>({&header, 1}, bytes);
  return header;
}

}  // namespace

void encode_record(const RunRecord& record, std::string& bytes) {
  const std::string_view metrics = to_byte_view<Metrics>({&record.result.metrics, 1});
  const std::string_view rounds = to_byte_view<Metrics>(record.result.earlier_rounds);
  const std::string_view jobs = to_byte_view<JobMetrics>(record.result.jobs);
  const RecordHeader header{0, record.simulation, static_cast<std::uint32_t>(metrics.size() + rounds.size()),
                            static_cast<std::uint32_t>(record.error.size()), jobs.size()};
  const std::size_t record_start = bytes.size();
  bytes.append(to_byte_view<RecordHeader>({&header, 1}))
      .append(metrics)
      .append(rounds)
      .append(jobs)
      .append(record.error);
  const std::uint64_t checksum =
      hash_string(std::string_view(bytes).substr(record_start + sizeof header.checksum));
  std::memcpy(bytes.data() + record_start, &checksum, sizeof checksum);
}

std::uint64_t get_encoded_size(std::string_view bytes) {
  if (bytes.size() < sizeof(RecordHeader)) return sizeof(RecordHeader);
  const RecordHeader header = decode_header(bytes);
  // The limit keeps a corrupted `jobs_size` from overflowing the sum.
  return sizeof header + header.metrics_size + header.error_size +
         std::min(header.jobs_size, std::numeric_limits<std::uint64_t>::max() / 2);
}

bool has_plausible_header(std::string_view bytes, bool tolerates_damage) {
  constexpr std::size_t max_plausible_rounds = 1024;
  if (bytes.size() < sizeof(RecordHeader)) return false;
  const RecordHeader header = decode_header(bytes);
  const auto matches_layout = [&](std::size_t metrics_size, std::size_t job_size) {
    const bool has_metrics = header.metrics_size > 0 && header.metrics_size % metrics_size == 0 &&
                             header.metrics_size / metrics_size <= max_plausible_rounds;
    const bool has_jobs = header.jobs_size % job_size == 0 && header.jobs_size / job_size <= max_job_count;
    if (has_metrics && has_jobs) return true;
    const bool is_success = has_jobs && header.jobs_size > 0 && header.error_size == 0;
    return tolerates_damage && (is_success || header.metrics_size == metrics_size);
  };
  return matches_layout(sizeof(Metrics), sizeof(JobMetrics)) ||
         matches_layout(release_0_4_metrics.size() * sizeof(double),
                        release_0_4_job_metrics.size() * sizeof(double));
}

std::optional<RunRecord> decode_record(std::string_view& bytes, RecordLayout layout) {
  const std::uint64_t size = get_encoded_size(bytes);
  if (size > bytes.size()) return std::nullopt;
  const RecordHeader header = decode_header(bytes);
  if (hash_string(bytes.substr(0, size).substr(sizeof header.checksum)) != header.checksum)
    return std::nullopt;

  const auto decode_result = layout == RecordLayout::current ? decode_current : decode_release_0_4;
  RunRecord record{header.simulation, std::string(bytes.substr(size - header.error_size, header.error_size)),
                   decode_result(bytes.substr(sizeof header, header.metrics_size),
                                 bytes.substr(sizeof header + header.metrics_size, header.jobs_size))};
  bytes.remove_prefix(size);
  return record;
}

}  // namespace pherosweep
