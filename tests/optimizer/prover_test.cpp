#include "ir/ranges/prover.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace clyth::ir {
namespace {

constexpr Interval kRange{-4, 5};
using Point = std::array<Int128, 3>;

Int128 value_at(const Polynomial& p, const Point& point) {
  return p.bounds([&](SymbolId id) { return Interval{point[id - 1], point[id - 1]}; }).low;
}

std::vector<Point> every_point() {
  std::vector<Point> points;
  for (Int128 x = kRange.low; x <= kRange.high; ++x) {
    for (Int128 y = kRange.low; y <= kRange.high; ++y) {
      for (Int128 z = kRange.low; z <= kRange.high; ++z) points.push_back({x, y, z});
    }
  }
  return points;
}

TEST(Prover, ProvesOnlyWhatHoldsAtEveryPoint) {
  std::mt19937 random(1);  // NOLINT(cert-msc*): the cases are to be the same in every run
  const auto small = [&](int most) { return static_cast<int>(random() % (2 * most + 1)) - most; };
  int needed_facts = 0;
  for (int round = 0; round < 300; ++round) {
    Prover prover(nullptr);
    const Polynomial x = prover.add_symbol({kRange});
    const Polynomial y = prover.add_symbol({kRange});
    const Polynomial z = prover.add_symbol({kRange});
    const auto any = [&] {
      const Polynomial linear = x * small(2) + y * small(3) + z * small(1) + small(6);
      return random() % 4 == 0 ? linear + x * z * small(1) : linear;
    };
    std::vector<Point> points = every_point();
    for (int i = 0; i < 3; ++i) {
      const Polynomial fact = any();
      prover.learn(fact);
      std::erase_if(points, [&](const Point& point) { return value_at(fact, point) < 0; });
    }
    for (int i = 0; i < 10; ++i) {
      const Polynomial goal = any();
      if (!prover.proves(goal)) continue;
      if (prover.bounds(goal).low < 0) ++needed_facts;
      ASSERT_TRUE(std::ranges::all_of(points, [&](auto& p) { return value_at(goal, p) >= 0; }))
          << "round " << round;
    }
  }
  EXPECT_GT(needed_facts, 200);
}

TEST(Prover, BoundsAFlatIndex) {
  Prover prover(nullptr);
  const Interval size{0, 1 << 20};
  const Polynomial rows = prover.add_symbol({size});
  const Polynomial columns = prover.add_symbol({size});
  const Polynomial i = prover.add_symbol({size});
  const Polynomial j = prover.add_symbol({size});
  const Polynomial room = rows * columns - 1 - (i * columns + j);
  prover.learn(rows - 1 - i);
  const std::size_t outer = prover.mark();
  prover.learn(columns - 1 - j);
  EXPECT_TRUE(prover.proves(room));
  EXPECT_FALSE(prover.proves(room - 1));
  prover.forget(outer);
  EXPECT_FALSE(prover.proves(room));
}

}  // namespace
}  // namespace clyth::ir
