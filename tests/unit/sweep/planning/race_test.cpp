#include "sweep/planning/race.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/sweep/run_tracker_helpers.hpp"
#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;

/// Returns get_status_codes() for a race of four repeats. `latencies` is grouped by candidate.
std::string get_race_status_codes(const std::string& rule, const std::vector<double>& latencies) {
  return get_status_codes(
      fmt::format("4\nrace: {}\nsweep: {{split.blocks: {{from: 1, to: {}}}}}", rule, latencies.size() / 4),
      latencies);
}

TEST(Race, EliminatesACandidateThatCannotBeatTheLeaderByTheMargin) {
  // The second candidate trails by 1, 3 and 2. After two repeats, its lead is at most -2 + 6.314 x 1 = 4.314,
  // which is 2.876% of the leader's 150. After three, its lead is at most -2 + 2.920 x 0.577 = -0.314.
  const std::vector<double> values{100, 200, 300, 400, 101, 203, 302, 402};
  EXPECT_EQ(get_race_status_codes("{first: 2, margin: 2.88%}", values), "ooddoodd");
  EXPECT_EQ(get_race_status_codes("{first: 2, margin: 2.87%}", values), "ooodoood");
  EXPECT_EQ(get_race_status_codes("{first: 2, margin: 0}", values), "ooodoood");
  // At 99%, t is 6.965 after three repeats, which gives 2.021.
  EXPECT_EQ(get_race_status_codes("{first: 2, margin: 0, confidence: 99%}", values), "oooooooo");
  EXPECT_EQ(get_race_status_codes("{first: 4}", values), "oooooooo");
}

TEST(Race, RespectsGoalAndBudgetAndEliminatesTiesAndFailures) {
  const std::vector<double> values{10, 12, 10, 12, 12, 10, 12, 10, 50, 50, 50, 50};
  EXPECT_EQ(get_race_status_codes("{first: 2}", values), "oooooooooodd");
  EXPECT_EQ(get_race_status_codes("{first: 2, goal: max}", values), "ooddooddoodd");
  EXPECT_EQ(get_race_status_codes("{first: 2, budget: 67%}", values), "ooodooodoodd");
  EXPECT_EQ(get_race_status_codes("{first: 2, budget: 66%}", values), "ooddooddoodd");
  EXPECT_EQ(get_race_status_codes("{first: 2, margin: 0}", {5, 6, 7, 8, 5, 6, 7, 8}), "ooddoodd");
  EXPECT_EQ(get_race_status_codes("{first: 2}", {1, NAN, 1, 1, 10, 12, 10, 12, 12, 10, 12, 10}),
            "ofddoooooooo");
  EXPECT_EQ(get_race_status_codes("{first: 2}", {NAN, 1, 1, 1, 1, NAN, 1, 1}), "foddofdd");
}

/// Returns the ranking of a race of split.blocks 1, 2, ... `latencies` and `completions` are grouped by
/// candidate.
std::vector<Race::Candidate> get_race_ranking(std::size_t repeat_count, const std::vector<double>& latencies,
                                              const std::vector<double>& completions) {
  const SweepFixture fixture(
      fmt::format("repeats: {}\nrace: {{first: 2}}\nsweep: {{split.blocks: {{from: 1, to: {}}}}}",
                  repeat_count, latencies.size() / repeat_count));
  Race race(fixture.validated_sweep);
  while (!race.is_finished()) race.eliminate_candidates({latencies, completions});
  return race.get_ranking();
}

TEST(Race, PrefersTheCandidateWithHigherCompletion) {
  const auto ranking = get_race_ranking(3, {1, 1, 1, 9, 9, 9}, {0.5, 0.5, 0.5, 1, 1, 1});
  EXPECT_EQ(ranking[0].first_combination, 1);
  EXPECT_FALSE(ranking[1].is_alive);
  EXPECT_EQ(ranking[1].repeat_count, 2);
}

TEST(Race, ReadmitsACandidateWhenTheCompletionOfTheLeaderDrops) {
  // The slow third candidate is eliminated after two repeats. The other two each fail a job in the third
  // repeat.
  const auto ranking = get_race_ranking(4, {10, 12, 10, 12, 12, 10, 12, 10, 50, 50, 50, 50},
                                        {1, 1, 0.5, 1, 1, 1, 0.5, 1, 1, 1, 1, 1});
  EXPECT_EQ(ranking[0].first_combination, 2);
  EXPECT_EQ(ranking[0].repeat_count, 4);
}

TEST(Race, IsReevaluatedAfterARetry) {
  const SweepFixture fixture("repeats: 3\nrace: {first: 2}\nsweep: {split.blocks: [1, 2]}");
  RunTracker tracker(fixture.validated_sweep);
  for (const auto& [run, latency] : {std::pair{0, 10.0}, {1, NAN}, {3, 12}, {4, 10}})
    record_latency(tracker, run, latency);
  EXPECT_EQ(tracker.get_pending_count(), 0);
  record_latency(tracker, 1, 12);
  EXPECT_EQ(tracker.get_pending_count(), 2);
}

TEST(Race, AveragesCandidatesAcrossAnAxisAndMergesIdenticalCandidates) {
  const SweepFixture fixture(
      "repeats: 2\nrace: {first: 2, across: Load}\nsweep: {split.blocks: [1, 2], aco.ants: [1, 2]}\n"
      "cases: {load: {small: {workload.input: 1 GB}, large: {workload.input: 9 GB}}}");
  Race race(fixture.validated_sweep);
  EXPECT_THAT(race.get_running_combinations(), ElementsAre(0, 1, 4, 5));
  race.eliminate_candidates(
      {std::vector<double>{1, 1, 90, 90, 0, 0, 0, 0, 3, 3, 70, 70, 0, 0, 0, 0}, std::vector(16, 1.0)});
  const std::vector<Race::Candidate> ranking = race.get_ranking();
  ASSERT_EQ(ranking.size(), 2);
  EXPECT_EQ(ranking[0].first_combination, 4);
  EXPECT_EQ(ranking[0].mean, 36.5);
  EXPECT_FALSE(ranking[1].is_alive);
}

TEST(Race, RejectsInvalidConfigurations) {
  using testing::HasSubstr;
  const std::string axes = "sweep: {split.blocks: [1, 2], hdfs.replication: [1, 2]}\n";
  EXPECT_THAT(get_sweep_error("race: {metric: nnle}"), HasSubstr("a race needs repeats"));
  EXPECT_FALSE(make_sweep("repeats: 9\nrace: {metric: nnle}", {"repeats=1"}).race);
  EXPECT_EQ(make_sweep("repeats: 2\nrace: {first: 5}").get_min_repeats(), 2);
  EXPECT_THAT(get_sweep_error("repeats: {max: 9}\nrace: {metric: nnle}"), HasSubstr("stopping rule"));
  EXPECT_THAT(get_sweep_error("repeats: 9\nrace: {metric: cpu_time}"), HasSubstr("cpu_time"));
  EXPECT_THAT(get_sweep_error(axes + "repeats: 9\nrace: {across: split.block}"),
              HasSubstr("did you mean 'split.blocks'"));
  const std::string across = axes + "repeats: 9\nrace: {across: split.blocks}\n";
  EXPECT_THAT(get_sweep_error(across + "exclude: [{split.blocks: 1, hdfs.replication: 2}]"),
              HasSubstr("whole candidates"));
  EXPECT_EQ(get_sweep_error(across + "exclude: [{hdfs.replication: 2}]"), "accepted");
}

}  // namespace
}  // namespace pherosweep
