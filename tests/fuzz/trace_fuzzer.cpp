// A libFuzzer target for every trace reader, and for the summary and the job selection that use the parsed
// trace. tests/fuzz/run builds and runs it.

#include <algorithm>
#include <cstdlib>

#include "traces/formats/iostat.hpp"
#include "traces/job_selection.hpp"
#include "traces/trace_reader.hpp"
#include "traces/trace_summary.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  using namespace pherosweep;
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  if (text.contains("Device") || text.contains("sysstat")) {
    const HostRecording recording =
        read_iostat(text, "input", size % 2 == 0 ? std::optional(Seconds{5}) : std::nullopt);
    const auto is_valid = [](double utilization) { return utilization >= 0; };
    if (recording.cpu_utilization.empty() || recording.disks.empty() ||
        !std::ranges::all_of(recording.cpu_utilization, is_valid))
      std::abort();
    return 0;
  }
  Trace trace;
  TextStream stream(text, "input");
  append_from_stream(trace, stream);
  summarize_trace(trace);
  static const JobSelection selection = read_job_selection(Settings());
  const Workload workload = select_jobs(trace, selection);
  for (const JobSpec& job : workload.jobs) {
    const bool is_valid_job = job.submit_time.value >= 0 && job.input_bytes.value >= 0 &&
                              job.map.speed.value > 0 && job.reduce.speed.value > 0 &&
                              job.merge_speed.value > 0 && job.map.startup_time.value >= 0 &&
                              job.reduce.startup_time.value >= 0;
    if (!is_valid_job) std::abort();
  }
  return 0;
} catch (const pherosweep::InputError&) {
  return 0;
}
