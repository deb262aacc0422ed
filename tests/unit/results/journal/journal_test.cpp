#include "results/journal/journal.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "support/run_records.hpp"

namespace pherosweep {
namespace {

class JournalFile : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(journal_path); }
  static std::vector<SimulationId> recover_simulation_ids(Journal& journal) {
    std::vector<SimulationId> simulations;
    journal.recover([&](const RunRecord& record, RecordLocation location) {
      simulations.push_back(record.simulation);
      EXPECT_EQ(journal.read(location).result.jobs.size(), record.simulation);
    });
    return simulations;
  }

  const std::filesystem::path output_path = testing::TempDir() + "pherosweep-" + std::to_string(getpid());
  const std::filesystem::path journal_path = get_journal_path(output_path);
};

TEST_F(JournalFile, DiscardsATornTailAtAnyOffsetAndAppendsAfterIt) {
  for (std::size_t retained_byte_count = 0; retained_byte_count < 400; retained_byte_count += 7) {
    const RecordLocation last_location =
        Journal(output_path).append(std::vector{make_numbered_record(1), make_numbered_record(4)}).back();
    std::filesystem::resize_file(journal_path, last_location.offset + retained_byte_count);
    Journal journal(output_path);
    ASSERT_EQ(recover_simulation_ids(journal), std::vector<SimulationId>{1});
    journal.append(std::vector{make_numbered_record(2)});
    ASSERT_EQ(recover_simulation_ids(journal), (std::vector<SimulationId>{1, 2}));
    journal.mark_for_removal();
  }
}

TEST_F(JournalFile, RecoversRecordsOfAnySizeBeforeAZeroFilledTail) {
  std::vector<SimulationId> simulation_ids(3000, 6);
  simulation_ids[1500] = simulation_ids.back() = 40'000;  // Over two megabytes each.
  std::vector<RunRecord> records(simulation_ids.size());
  std::ranges::transform(simulation_ids, records.begin(), make_numbered_record);
  Journal(output_path).append(records);
  std::filesystem::resize_file(journal_path, std::filesystem::file_size(journal_path) + 4096);
  Journal journal(output_path);
  EXPECT_EQ(recover_simulation_ids(journal), simulation_ids);
}

TEST_F(JournalFile, LosesOnlyTheRecordWithACorruptedByteAndReportsIt) {
  std::string bytes;
  std::vector<SimulationId> simulation_by_position;
  for (std::size_t simulation_id = 1; simulation_id <= 3; ++simulation_id) {
    encode_record(make_numbered_record(simulation_id), bytes);
    simulation_by_position.resize(bytes.size(), simulation_id);
  }
  for (std::size_t position = 0; position < bytes.size(); ++position) {
    std::string corrupted_bytes = bytes;
    corrupted_bytes[position] = static_cast<char>(corrupted_bytes[position] ^ (1 << position % 8));
    std::ofstream(journal_path, std::ios::binary) << corrupted_bytes;
    std::vector<SimulationId> expected{1, 2, 3};
    std::erase(expected, simulation_by_position[position]);
    std::vector<SimulationId> recovered_ids;
    const JournalScan scan =
        read_journal(output_path, [&](const RunRecord& record, RecordLocation /*location*/) {
          recovered_ids.push_back(record.simulation);
        });
    ASSERT_EQ(recovered_ids, expected) << position;
    ASSERT_EQ(scan.describe_damage(output_path).size(), 1) << position;
  }
}

TEST_F(JournalFile, IsReadableWhileLockedAndLeavesNoEmptyFile) {
  std::size_t record_count = 0;
  const auto count_record = [&](const RunRecord& /*record*/, RecordLocation /*location*/) { ++record_count; };
  {
    Journal journal(output_path);
    journal.append(std::vector{make_numbered_record(2)});
    EXPECT_TRUE(read_journal(output_path, count_record).is_being_written);
  }
  EXPECT_FALSE(read_journal(output_path, count_record).is_being_written);
  EXPECT_EQ(record_count, 2);
  Journal(output_path).clear();
  EXPECT_FALSE(std::filesystem::exists(journal_path));
}

}  // namespace
}  // namespace pherosweep
