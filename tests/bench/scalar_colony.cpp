// The scalar baseline for the ACO benchmark: one ant at a time, cached weights, exact roulette-wheel
// selection.
// Usage: scalar_colony BLOCKS_PER_SPLIT REPLICATION. Prints nanoseconds per choice, and then a checksum.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <print>
#include <random>
#include <vector>

namespace {

constexpr int vm_count = 100;
constexpr int block_count = 8192;
constexpr int tour_count = 1600;
constexpr std::array vcpu_counts{1, 2, 4, 8, 12};

struct Candidate {
  int vm;
  int remote_block_count;
  float weight;
};

std::vector<std::vector<Candidate>> make_random_items(int blocks_per_split, int replication,
                                                      std::mt19937& random) {
  std::vector<int> vm_order(vm_count);
  std::ranges::iota(vm_order, 0);
  std::vector<std::vector<Candidate>> items(block_count / blocks_per_split);
  for (auto& candidates : items) {
    std::vector<int> local_block_counts(vm_count);
    for (int block = 0; block < blocks_per_split; ++block) {
      std::shuffle(vm_order.begin(), vm_order.end(), random);
      for (int replica = 0; replica < replication; ++replica) ++local_block_counts[vm_order[replica]];
    }
    for (int vm = 0; vm < vm_count; ++vm) {
      if (local_block_counts[vm] > 0) {
        candidates.push_back({vm, blocks_per_split - local_block_counts[vm],
                              std::pow(static_cast<float>(local_block_counts[vm]), 6.0F)});
      }
    }
  }
  return items;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): std::terminate prints the message, which is enough.
int main(int argument_count, char** arguments) {
  if (argument_count != 3) return 2;
  std::mt19937 random(1);
  const auto items = make_random_items(std::stoi(arguments[1]), std::stoi(arguments[2]), random);
  const auto split_count = static_cast<int>(items.size());

  long total_remote_blocks = 0;
  std::vector<float> bin_capacities(vm_count);
  std::vector<float> cumulative_weights(vm_count);
  const auto start_clock = std::clock();
  for (int tour = 0; tour < tour_count; ++tour) {
    for (int vm = 0; vm < vm_count; ++vm)
      bin_capacities[vm] = std::ceil(static_cast<float>(split_count * vcpu_counts[vm % 5]) / 540);
    for (const auto& candidates : items) {
      float sum = 0;
      for (std::size_t index = 0; index < candidates.size(); ++index) {
        cumulative_weights[index] = sum += candidates[index].weight * bin_capacities[candidates[index].vm];
      }
      const float threshold = sum * static_cast<float>(random() >> 8) * 0x1p-24F;
      std::size_t index = 0;
      while (index + 1 < candidates.size() && cumulative_weights[index] < threshold) ++index;
      bin_capacities[candidates[index].vm] = std::max(0.0F, bin_capacities[candidates[index].vm] - 1);
      total_remote_blocks += candidates[index].remote_block_count;
    }
  }
  std::println(
      "{:.2f} {}",
      1e9 * static_cast<double>(std::clock() - start_clock) / CLOCKS_PER_SEC / tour_count / split_count,
      total_remote_blocks / tour_count);
}
