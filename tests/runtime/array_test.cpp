// Arrays and their views, with no kernel involved.
#include <cstring>
#include <limits>

#include "support.hpp"

namespace clyth::test {
namespace {

constexpr DType kInt = dtype_of<std::int32_t>;

TEST(Array, RoundTripsWithItsShapeAndType) {
  const Array a = to_device(queue(), iota<double>(6), {2, 3});
  EXPECT_EQ(a.dtype(), DType{Scalar::Float64});
  EXPECT_EQ(a.shape(), (Shape{2, 3}));
  EXPECT_EQ(a.strides(), (Shape{24, 8}));
  EXPECT_EQ(a.size(), 6U);
  EXPECT_EQ(a.get<double>(), iota<double>(6));
}

TEST(Array, HoldsBoolsVectorsAndSingleItems) {
  const std::array flags{true, false, true, true, false};
  EXPECT_EQ(to_device(queue(), flags).get<bool>(), std::vector<bool>(flags.begin(), flags.end()));

  using Float3 = std::array<float, 3>;
  const Array points = to_device(queue(), std::vector<Float3>{{0, 1, 2}, {3, 4, 5}});
  EXPECT_EQ(points.dtype(), (DType{Scalar::Float32, 3}));
  EXPECT_EQ(points.get<float>(), iota<float>(6));
  points.fill(Float3{7, 8, 9});
  EXPECT_EQ(points.get<float>(), (Floats{7, 8, 9, 7, 8, 9}));

  EXPECT_EQ(to_device(queue(), Ints{42}, {}).item<std::int32_t>(), 42);
}

TEST(Array, SlicesAsPythonDoes) {
  const Array a = to_device(queue(), iota(7));
  const auto slice = [&](Slice s) { return a.slice(s).get<std::int32_t>(); };
  constexpr auto kMin = std::numeric_limits<std::int64_t>::min();
  EXPECT_EQ(slice({2, 5}), (Ints{2, 3, 4}));
  EXPECT_EQ(slice({-2}), (Ints{5, 6}));
  EXPECT_EQ(slice({1, 100, 3}), (Ints{1, 4}));
  EXPECT_EQ(slice({.step = -1}), (Ints{6, 5, 4, 3, 2, 1, 0}));
  EXPECT_EQ(slice({5, 0, -2}), (Ints{5, 3, 1}));
  EXPECT_EQ(slice({100, -100, -3}), (Ints{6, 3, 0}));
  EXPECT_EQ(slice({.step = kMin}), Ints{6});
  EXPECT_EQ(slice({4, 2}), Ints{});
  EXPECT_THROW(slice({.step = 0}), ArgumentError);
  EXPECT_THROW((void)a.slice({}, 1), ArgumentError);
}

TEST(Array, ViewsWriteOnlyTheirOwnElements) {
  const Array a = to_device(queue(), iota(12), {3, 4});
  EXPECT_EQ(a.transpose().get<std::int32_t>(), (Ints{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}));

  a.slice({.step = -2}, 0).slice({1, {}, 2}, 1).set(Ints{-1, -2, -3, -4});
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{0, -3, 2, -4, 4, 5, 6, 7, 8, -1, 10, -2}));
  a.slice({0, 1}, 1).fill(50);
  a.slice({1, 2}).fill(60);
  EXPECT_EQ(a.reshape({12}).get<std::int32_t>(),
            (Ints{50, -3, 2, -4, 60, 60, 60, 60, 50, -1, 10, -2}));
}

TEST(Array, MapsToTheHost) {
  const Array a = to_device(queue(), iota(6));
  {
    const Array view = a.slice({4, 0, -1});
    const Mapping mapping = view.map();
    ASSERT_EQ(mapping.bytes().size(), 16U);
    const std::int32_t value = 99;
    std::memcpy(mapping.bytes().data() + view.first_in_mapping(), &value, sizeof value);
  }
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{0, 1, 2, 3, 99, 5}));
}

TEST(Array, MayBeEmpty) {
  const Array a = zeros({3, 0});
  EXPECT_EQ(a.buffer().handle(), nullptr);
  a.set(Ints{});
  a.fill(1);
  EXPECT_TRUE(a.map().bytes().empty());
  EXPECT_EQ(a.transpose().shape(), (Shape{0, 3}));
  EXPECT_EQ(a.get<std::int32_t>(), Ints{});
}

TEST(Array, MustLieWithinItsBuffer) {
  const Buffer buffer(queue(), 16);
  constexpr auto kHuge = std::int64_t{1} << 62;
  EXPECT_NO_THROW(Array(buffer, kInt, {4}, {-4}, 12));
  EXPECT_NO_THROW(Array(buffer, kInt, {1000}, {0}, 12));
  EXPECT_TRUE(has(thrown<ArgumentError>([&] { Array(buffer, kInt, {5}); }).what(), "16 bytes"));
  EXPECT_THROW(Array(buffer, kInt, {4}, {}, 4), ArgumentError);
  EXPECT_THROW(Array(buffer, kInt, {4}, {-4}, 8), ArgumentError);
  EXPECT_THROW(Array(buffer, kInt, {5}, {kHuge}), ArgumentError);
  EXPECT_THROW(Array(buffer, kInt, {kHuge, 4}), ArgumentError);
  EXPECT_THROW(Array(buffer, kInt, {-1}), ArgumentError);
  EXPECT_THROW(Array(buffer, kInt, {2}, {6}), ArgumentError);
  EXPECT_THROW(Array(buffer, kInt, {2}, {}, 2), ArgumentError);
  EXPECT_THROW(Array(buffer, kInt, {2, 2}, {4}), ArgumentError);
}

TEST(Array, RefusesTheWrongHostTypeOrSize) {
  const Array a = to_device(queue(), iota(4));
  EXPECT_EQ(thrown<ArgumentError>([&] { return a.get<float>(); }).exception(), "TypeError");
  EXPECT_EQ(thrown<ArgumentError>([&] { a.set(Ints{1, 2}); }).exception(), "ValueError");
  EXPECT_THROW(a.fill(1.0), ArgumentError);
  EXPECT_THROW((void)a.item<std::int32_t>(), ArgumentError);
  EXPECT_THROW((void)a.reshape({3}), ArgumentError);
  EXPECT_THROW((void)a.slice({.step = 2}).reshape({2}), ArgumentError);
  std::array<std::byte, 8> bytes{};
  EXPECT_THROW(a.buffer().write(bytes, 12), ArgumentError);
  EXPECT_EQ(a.get<std::int32_t>(), iota(4));
}

TEST(Array, TooLargeGivesTheSizeAndHarmsNothing) {
  const Array kept = to_device(queue(), iota(4));
  const auto error = thrown<MemoryError>([] { return zeros({std::int64_t{1} << 48}); });
  EXPECT_EQ(error.bytes(), std::size_t{1} << 50);
  EXPECT_TRUE(has(error.what(), "1125899906842624 bytes"));
  EXPECT_EQ(kept.get<std::int32_t>(), iota(4));
}

}  // namespace
}  // namespace clyth::test
