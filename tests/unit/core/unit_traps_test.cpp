#include <gmock/gmock.h>

#include <concepts>
#include <cstdint>

#include "core/units.hpp"
#include "model/cluster/resources.hpp"

namespace pherosweep {
namespace {

template <class Operand, class Factor>
concept Scalable = requires(Operand operand, Factor factor) { operand * factor; };

template <class Operand>
concept HasOrderingOperator = requires(Operand operand) { operand < operand; } || requires(Operand operand) {
  operand <= operand;
} || requires(Operand operand) { operand > operand; } || requires(Operand operand) { operand >= operand; };

static_assert(!Scalable<Bytes, double> && !Scalable<Bytes, float>);
static_assert(!Scalable<Resources, double> && !Scalable<Resources, float>);
static_assert(Scalable<Bytes, int> && Scalable<Resources, std::int64_t>);
static_assert(Scalable<Seconds, double> && Scalable<Rate, int>);
static_assert(!HasOrderingOperator<Resources> && std::equality_comparable<Resources>);
static_assert(HasOrderingOperator<Bytes>);

TEST(ResourcesOrder, ComparesVcpusBeforeMemory) {
  constexpr ResourcesOrder is_less;
  EXPECT_TRUE(is_less({1, gibibyte * 8}, {2, gibibyte}));
  EXPECT_TRUE(is_less({2, gibibyte}, {2, gibibyte * 2}));
  EXPECT_FALSE(is_less({2, gibibyte}, {1, gibibyte * 8}));
  EXPECT_FALSE(is_less({2, gibibyte}, {2, gibibyte}));
}

}  // namespace
}  // namespace pherosweep
