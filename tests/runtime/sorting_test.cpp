// Selection, sorting and products from C++. tests/python/array has every type and shape of kernel.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "support.hpp"

namespace clyth::test {
namespace {

using Indices = std::vector<std::int64_t>;

Array on_device(const Ints& values) { return to_device(queue(), values); }

TEST(Sorting, AgreesWithAStableSort) {
  std::mt19937 random(1);
  Ints values(1001);
  for (std::int32_t& value : values) value = static_cast<std::int32_t>(random() % 600) - 300;
  const Array array = on_device(values);

  Indices order = iota<std::int64_t>(values.size());
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::int64_t i) { return values[static_cast<std::size_t>(i)]; });
  EXPECT_EQ(argsort(array, {.descending = true}).get<std::int64_t>(), order);
  EXPECT_EQ(array.get<std::int32_t>(), values);
  std::ranges::sort(values);
  EXPECT_EQ(sort(array).get<std::int32_t>(), values);
}

TEST(Sorting, TakesAnyAxis) {
  const Array sorted = sort(to_device(queue(), Ints{5, 1, 9, 2, 7, 3}, {2, 3}), {.axis = 0});
  EXPECT_EQ(sorted.shape(), (Shape{2, 3}));
  EXPECT_EQ(sorted.get<std::int32_t>(), (Ints{2, 1, 3, 5, 7, 9}));
}

TEST(Sorting, SearchesAndCounts) {
  const Array table = on_device({1, 3, 3, 4});
  const Array wanted = on_device({3, 0, 5});
  EXPECT_EQ(searchsorted(table, wanted).get<std::int64_t>(), (Indices{1, 0, 4}));
  EXPECT_EQ(searchsorted(table, wanted, Side::Right).get<std::int64_t>(), (Indices{3, 0, 4}));
  EXPECT_EQ(bincount(table, 6).get<std::int64_t>(), (Indices{0, 1, 0, 2, 1, 0}));
  EXPECT_EQ(bincount(table, on_device({10, 20, 30, 40})).get<double>(),
            (std::vector<double>{0, 10, 0, 50, 40}));
}

TEST(Selection, KeepsWhatIsNotZero) {
  const Array mask = to_device(queue(), Ints{0, 7, 0, -1, 0, 2}, {2, 3});
  EXPECT_EQ(extract(mask, to_device(queue(), iota(6), {2, 3})).get<std::int32_t>(),
            (Ints{1, 3, 5}));
  EXPECT_EQ(flatnonzero(mask).get<std::int64_t>(), (Indices{1, 3, 5}));
  const Array found = argwhere(mask);
  EXPECT_EQ(found.shape(), (Shape{3, 2}));
  EXPECT_EQ(found.get<std::int64_t>(), (Indices{0, 1, 1, 0, 1, 2}));
}

TEST(Products, MultiplyMatricesAndVectors) {
  const Array a = to_device(queue(), iota(6), {2, 3});
  EXPECT_EQ(matmul(a, a.reshape({3, 2})).get<std::int32_t>(), (Ints{10, 13, 28, 40}));
  const Array vector = matmul(a, on_device({1, 0, -1}));
  EXPECT_EQ(vector.shape(), Shape{2});
  EXPECT_EQ(vector.get<std::int32_t>(), (Ints{-2, -2}));
}

TEST(Sorting, RefusesWhatDoesNotFit) {
  const Array line = on_device({1, -2, 3});
  const Array floats = to_device(queue(), Floats{1, 2, 3});
  const auto message = [](auto action) { return std::string(thrown<Error>(action).what()); };
  EXPECT_TRUE(has(message([&] { return sort(line, {.axis = 1}); }), "axis 1 is out of bounds"));
  EXPECT_TRUE(has(message([&] { return searchsorted(line, floats); }), "one type"));
  EXPECT_TRUE(has(message([&] { return bincount(floats); }), "only integers"));
  EXPECT_TRUE(has(message([&] { return bincount(line); }), "must not be negative"));
  EXPECT_TRUE(has(message([&] { return extract(line, on_device({1})); }), "different shapes"));
  EXPECT_TRUE(has(message([&] { return matmul(line, on_device({1})); }), "do not match"));
}

}  // namespace
}  // namespace clyth::test
