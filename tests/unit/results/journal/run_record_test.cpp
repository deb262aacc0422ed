#include "results/journal/record_codec.hpp"

#include <gtest/gtest.h>

#include "support/run_records.hpp"

namespace pherosweep {
namespace {

TEST(RunRecord, RoundTripsAndRejectsAnyCorruptedOrTruncatedEncoding) {
  std::string bytes;
  encode_record(make_numbered_record(3), bytes);
  std::string_view remaining_bytes = bytes;
  const RunRecord decoded_record = decode_record(remaining_bytes).value();
  EXPECT_TRUE(remaining_bytes.empty());
  EXPECT_EQ(decoded_record.simulation, 3);
  EXPECT_EQ(decoded_record.error, "injected error");
  EXPECT_EQ(decoded_record.result.metrics.makespan, 0.1 * 3);
  EXPECT_EQ(decoded_record.result.jobs.at(2).latency, 7);
  for (std::size_t position = 0; position < bytes.size(); ++position) {
    std::string corrupted_bytes = bytes;
    corrupted_bytes[position] = static_cast<char>(~corrupted_bytes[position]);
    std::string_view view = corrupted_bytes;
    ASSERT_FALSE(decode_record(view)) << position;
    view = std::string_view(bytes).substr(0, position);
    ASSERT_FALSE(decode_record(view)) << position;
  }
}

}  // namespace
}  // namespace pherosweep
