#include "model/workload/workload.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pherosweep {
namespace {

constexpr double default_shuffle_ratio = 0.1;
constexpr double default_output_ratio = 0.1;

struct BuiltinProfile {
  const char* name;
  int reducer_count;
  TaskProfile map;
  TaskProfile reduce;
};

/// A row of the thesis's table 3.1, whose task times are taken as uncontended, on blocks of 128 MiB.
struct BatchRow {
  int map_count;
  int reducer_count;
  Resources map_container;
  Resources reduce_container;
  Seconds map_time;
  Seconds reduce_time;

  BuiltinProfile to_profile(const char* name) const {
    const Bytes block_size = mebibyte * 128;
    const Bytes bytes_per_reducer =
        round_to_bytes(block_size.to_double() * map_count * default_shuffle_ratio / reducer_count);
    return {name,
            reducer_count,
            {map_container, block_size / map_time},
            {reduce_container, bytes_per_reducer / reduce_time}};
  }
};

const std::vector<BuiltinProfile> builtin_profiles{
    {"wordcount", 20, {{1, gibibyte * 2}, {20e6}}, {{1, gibibyte}, {50e6}}},
    BatchRow{1000, 20, {1, gibibyte * 2}, {1, gibibyte}, {21}, {39}}.to_profile("wordcount_batch"),
    BatchRow{500, 15, {1, gibibyte}, {2, gibibyte}, {18}, {33}}.to_profile("wordmean"),
    BatchRow{2000, 15, {1, mebibyte * 1536}, {2, gibibyte * 2}, {15}, {30}}.to_profile("wordmedian"),
    BatchRow{1500, 10, {2, mebibyte * 1536}, {2, mebibyte * 2560}, {21}, {60}}.to_profile("kmean")};

std::vector<std::string> get_profile_names() {
  std::vector<std::string> names(builtin_profiles.size());
  std::ranges::transform(builtin_profiles, names.begin(),
                         [](const BuiltinProfile& profile) { return profile.name; });
  return names;
}

/// The fields of a workload.job entry that override the profile of its maps or of its reducers.
struct TaskFields {
  explicit TaskFields(const std::string& kind)
      : vcpus({.name = kind + "_vcpus",
               .kind = Kind::whole,
               .minimum = "1",
               .maximum = "4096",
               .help = "vCPUs of each container."}),
        memory({.name = kind + "_memory",
                .dimension = Dimension::memory,
                .minimum = "1 MiB",
                .maximum = "64 TiB",
                .help = "Memory of each container."}),
        speed({.name = kind + "_speed",
               .dimension = Dimension::rate,
               .minimum = "1 kB/s",
               .maximum = "100 TB/s",
               .help = "Input that a task processes per second at 2.4 GHz."}),
        startup({.name = kind + "_startup",
                 .dimension = Dimension::time,
                 .minimum = "0",
                 .maximum = "1 d",
                 .help = "Compute time of a task at 2.4 GHz before it reads any input."}) {}

  TaskProfile apply_overrides(const Record& record, TaskProfile task) const {
    if (const auto value = get_numeric_field(record, vcpus))
      task.container.vcpus = static_cast<std::int64_t>(*value);
    if (const auto value = get_numeric_field(record, memory)) task.container.memory = round_to_bytes(*value);
    if (const auto value = get_numeric_field(record, speed)) task.speed = {*value};
    if (const auto value = get_numeric_field(record, startup)) task.startup_time = {*value};
    return task;
  }

  Parameter vcpus;
  Parameter memory;
  Parameter speed;
  Parameter startup;
};

const Parameter job_input_parameter({.name = "input",
                                     .dimension = Dimension::size,
                                     .minimum = "0",
                                     .maximum = "1 PiB",
                                     .help = "Input size of the job, instead of workload.input."});
const Parameter job_reducers_parameter({.name = "reducers",
                                        .kind = Kind::whole,
                                        .minimum = "0",
                                        .maximum = "10000",
                                        .help = "Number of reducers, instead of the profile's."});
const Parameter job_submit_parameter({.name = "submit",
                                      .dimension = Dimension::time,
                                      .fallback = "0",
                                      .minimum = "0",
                                      .maximum = "365 d",
                                      .help = "Submission time of the job."});
const Parameter job_count_parameter({.name = "count",
                                     .kind = Kind::whole,
                                     .fallback = "1",
                                     .minimum = "1",
                                     .maximum = std::to_string(max_job_count),
                                     .help = "Number of copies of the job."});
const Parameter job_interval_parameter({.name = "interval",
                                        .dimension = Dimension::time,
                                        .fallback = "0",
                                        .minimum = "0",
                                        .maximum = "1 d",
                                        .help = "Time between the submissions of two copies."});
const Parameter shuffle_ratio_parameter({.name = "shuffle_ratio",
                                         .fallback = fmt::format("{}", default_shuffle_ratio),
                                         .minimum = "0",
                                         .maximum = "50",
                                         .help = "Map output per byte of input."});
const Parameter output_ratio_parameter({.name = "output_ratio",
                                        .fallback = fmt::format("{}", default_output_ratio),
                                        .minimum = "0",
                                        .maximum = "50",
                                        .help = "Reduce output per byte shuffled."});
const Parameter job_deadline_parameter({.name = "deadline",
                                        .dimension = Dimension::time,
                                        .minimum = "1 ms",
                                        .maximum = "365 d",
                                        .help = "Deadline of the job, relative to its submission."});
const Parameter job_queue_parameter({.name = "queue",
                                     .kind = Kind::word,
                                     .help = "Queue of the job; see yarn.queues."});
const TaskFields map_fields("map");
const TaskFields reduce_fields("reduce");

const Parameter job_parameter(
    {.name = "workload.job",
     .kind = Kind::list,
     .fallback = "wordcount",
     .choices = get_profile_names(),
     .fields = {&job_input_parameter, &job_reducers_parameter, &job_submit_parameter, &job_count_parameter,
                &job_interval_parameter, &job_deadline_parameter, &job_queue_parameter,
                &shuffle_ratio_parameter, &output_ratio_parameter, &map_fields.vcpus, &map_fields.memory,
                &map_fields.speed, &map_fields.startup, &reduce_fields.vcpus, &reduce_fields.memory,
                &reduce_fields.speed, &reduce_fields.startup},
     .role = ParameterRole::condition,
     .help = "A job profile, or a list of jobs."});
const Parameter input_parameter({.name = "workload.input",
                                 .dimension = Dimension::size,
                                 .fallback = "1 TiB",
                                 .minimum = "0",
                                 .maximum = "1 PiB",
                                 .role = ParameterRole::condition,
                                 .help = "Input size of each job."});
const Parameter reducers_parameter(
    {.name = "workload.reducers",
     .kind = Kind::whole,
     .minimum = "0",
     .maximum = "10000",
     .null_keyword = "own",
     .help = "Number of reducers of each job that shuffles, instead of the job's own number."});
const Parameter trace_parameter({.name = "workload.trace",
                                 .kind = Kind::file,
                                 .null_keyword = "none",
                                 .supersedes = {&job_parameter, &input_parameter},
                                 .role = ParameterRole::condition,
                                 .help = "A SWIM, Rumen or SLS trace, a CSV file of jobs, a job history or a "
                                         "directory of histories, whose jobs run instead of workload.job."});

void insert_unique(std::vector<Resources>& containers, Resources container) {
  const auto it = std::ranges::lower_bound(containers, container, ResourcesOrder{});
  if (it == containers.end() || *it != container) containers.insert(it, container);
}

}  // namespace

Workload::Workload(std::vector<JobSpec> unsorted_jobs, std::shared_ptr<const RecordedNodes> recorded_nodes)
    : nodes(std::move(recorded_nodes)) {
  jobs.swap(unsorted_jobs);
  std::ranges::stable_sort(
      jobs, [](const auto& lhs, const auto& rhs) { return lhs.submit_time < rhs.submit_time; });
  for (const JobSpec& spec : jobs) {
    insert_unique(map_containers, spec.map.container);
    if (spec.reducer_count > 0) insert_unique(reduce_containers, spec.reduce.container);
    has_startup_times = has_startup_times || spec.recorded_profile ||
                        (spec.map.startup_time + spec.reduce.startup_time).value > 0;
    if (!spec.queue.empty()) queue_names.insert(spec.queue);
    max_file_size = std::max({max_file_size, spec.input_bytes,
                              spec.reducer_count > 0 ? spec.output_bytes : spec.get_map_output_bytes()});
  }
}

Parameters get_workload_parameters() {
  return {&job_parameter, &input_parameter, &reducers_parameter, &trace_parameter};
}

const Parameter& get_trace_parameter() {
  return trace_parameter;
}

const Parameter& get_job_parameter() {
  return job_parameter;
}

JobSpec read_job_spec(const Record& record, Bytes default_input) {
  const BuiltinProfile& profile = *std::ranges::find_if(
      builtin_profiles, [&](const BuiltinProfile& candidate) { return candidate.name == record.name; });
  const double input_bytes =
      get_numeric_field(record, job_input_parameter).value_or(default_input.to_double());
  const double shuffle_bytes = input_bytes * get_numeric_field(record, shuffle_ratio_parameter).value();
  return {.submit_time = {get_numeric_field(record, job_submit_parameter).value()},
          .input_bytes = round_to_bytes(input_bytes),
          .shuffle_bytes = round_to_bytes(shuffle_bytes),
          .output_bytes =
              round_to_bytes(shuffle_bytes * get_numeric_field(record, output_ratio_parameter).value()),
          .reducer_count = static_cast<int>(
              get_numeric_field(record, job_reducers_parameter).value_or(profile.reducer_count)),
          .map = map_fields.apply_overrides(record, profile.map),
          .reduce = reduce_fields.apply_overrides(record, profile.reduce),
          .deadline = {get_numeric_field(record, job_deadline_parameter).value_or(infinite_time.value)},
          .queue = get_string_field(record, job_queue_parameter).value_or("")};
}

JobSpec make_default_job() {
  JobSpec spec;
  spec.map = builtin_profiles.front().map;
  spec.reduce = builtin_profiles.front().reduce;
  return spec;
}

Workload read_listed_jobs(const Settings& settings) {
  std::vector<JobSpec> jobs;
  for (const Record& record : settings.get_records(job_parameter)) {
    const auto count = static_cast<std::size_t>(get_numeric_field(record, job_count_parameter).value());
    if (jobs.size() + count > max_job_count) {
      throw settings.make_conflict_error({&job_parameter},
                                         fmt::format("the limit is {} jobs", max_job_count));
    }
    const JobSpec first_job = read_job_spec(record, settings.get_bytes(input_parameter));
    for (std::size_t index = 0; index < count; ++index) {
      jobs.push_back(first_job);
      jobs.back().submit_time +=
          Seconds{get_numeric_field(record, job_interval_parameter).value()} * static_cast<double>(index);
    }
  }
  return Workload(std::move(jobs));
}

std::shared_ptr<const Workload> override_reducer_count(std::shared_ptr<const Workload> workload,
                                                       const Settings& settings) {
  if (!settings.has_value(reducers_parameter)) return workload;
  std::vector<JobSpec> jobs = workload->jobs;
  for (JobSpec& spec : jobs) {
    if (spec.shuffle_bytes.value > 0 || spec.reducer_count > 0)
      spec.reducer_count = settings.get_integer(reducers_parameter);
  }
  return std::make_shared<Workload>(std::move(jobs), workload->nodes);
}

}  // namespace pherosweep
