#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <generated/kernels.hpp>
#include <type_traits>

namespace test {
namespace {

using clyth::ArrayOf;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Floats = std::vector<float>;
using Ints = std::vector<std::int32_t>;

const clyth::Queue& queue() {
  static const auto* const instance = new clyth::Queue();
  return *instance;
}

template <class... Args>
constexpr bool kSaxpyTakes = std::is_invocable_v<decltype(kernels::saxpy), clyth::Queue, Args...>;
static_assert(kSaxpyTakes<ArrayOf<float>, clyth::Array, float>);
static_assert(!kSaxpyTakes<ArrayOf<float>, ArrayOf<double>, float>);
static_assert(!kSaxpyTakes<ArrayOf<float>, float, float>);
static_assert(!kSaxpyTakes<ArrayOf<float>, ArrayOf<float>, ArrayOf<float>>);

TEST(Launcher, TakesTheVariantThatFitsEachLaunch) {
  const ArrayOf<float> x(queue(), Floats{1, 2, 3, 4});
  const auto y = ArrayOf<float>::zeros(queue(), {4});
  clyth::Plan dense;
  kernels::saxpy({queue(), {}, {}, &dense}, y, x);
  EXPECT_EQ(y.get(), (Floats{10, 20, 30, 40}));
  EXPECT_FALSE(dense.variant->general);
  EXPECT_TRUE(dense.variant->sites.empty());

  clyth::Plan reversed;
  kernels::saxpy({queue(), {}, {}, &reversed}, y, x.slice({.step = -1}), 1.0F);
  EXPECT_EQ(y.get(), (Floats{14, 23, 32, 41}));
  EXPECT_TRUE(reversed.variant->general);

  kernels::saxpy({queue(), {.global = {2}, .offset = {1}}}, y, y, 1.0F);
  EXPECT_EQ(y.get(), (Floats{14, 46, 64, 41}));
  kernels::saxpy(queue(), y.slice({0, 0}), x.slice({0, 0})).wait();

  // The variant with no checks must not serve a launch that reaches beyond an array.
  EXPECT_THAT(
      [&] {
        kernels::saxpy({queue(), {.global = {4}}}, y, x.slice({0, 3})).wait();
      },
      ThrowsMessage<clyth::KernelError>(HasSubstr("IndexError")));
}

TEST(Launcher, RunsTwoDimensions) {
  const ArrayOf<std::int32_t> a(queue(), Ints{1, 2, 3, 4, 5, 6}, {2, 3});
  const auto out = ArrayOf<std::int32_t>::zeros(queue(), {2, 3});
  kernels::twice(queue(), out, a);
  EXPECT_EQ(out.get(), (Ints{2, 4, 6, 8, 10, 12}));
  kernels::twice(queue(), out.reshape({3, 2}), a.transpose());
  EXPECT_EQ(out.get(), (Ints{2, 8, 4, 10, 6, 12}));
}

TEST(Launcher, RaisesAtThePythonLine) {
  const ArrayOf<std::int32_t> table(queue(), Ints{5, 6});
  const auto out = ArrayOf<std::int32_t>::zeros(queue(), {2});
  try {
    kernels::gather(queue(), out, table, ArrayOf<std::int32_t>(queue(), Ints{0, 7})).wait();
    FAIL();
  } catch (const clyth::KernelError& error) {
    EXPECT_EQ(error.exception(), "IndexError");
    EXPECT_THAT(error.what(), HasSubstr("kernels.py:17:"));
    EXPECT_THAT(error.what(), HasSubstr("out[i] = table[where[i]]"));
  }
  kernels::gather(queue(), out, table, ArrayOf<std::int32_t>(queue(), Ints{-1, 0}));
  EXPECT_EQ(out.get(), (Ints{6, 5}));
}

TEST(Launcher, WorksOutWhatIsBound) {
  const ArrayOf<std::int32_t> values(queue(), Ints{1, 2, 3, 4, 5});
  const auto sums = ArrayOf<std::int32_t>::zeros(queue(), {3});
  kernels::fold(queue(), sums, values, 2);
  EXPECT_EQ(sums.get(), (Ints{7, 27, 26}));
  sums.fill(0);
  kernels::fold(queue(), sums, values, 2, 4);
  EXPECT_EQ(sums.get(), (Ints{7, 27, 0}));
  EXPECT_THAT([&] { kernels::fold(queue(), sums, values, 0); },
              ThrowsMessage<clyth::ArgumentError>(HasSubstr("ZeroDivisionError")));
}

TEST(Launcher, PassesEveryKindOfValue) {
  using Vector = std::array<float, 4>;
  using Complex = std::complex<float>;
  const ArrayOf<Vector> v(queue(), std::vector{Vector{1, 2, 3, 4}});
  const ArrayOf<Complex> z(queue(), std::vector{Complex(1, 2)});
  const ArrayOf<float> x(queue(), Floats{1});
  testing::internal::CaptureStdout();
  kernels::mix(queue(), v, z, {4, 3, 2, 1}, {0, 1}, true, 0.5F, x);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "\"é\\?\?/ 1\n");
  EXPECT_EQ(v.get().front(), (Vector{5, 5, 5, 5}));
  EXPECT_EQ(z.get().front(), Complex(-2, 1));
  EXPECT_EQ(x.get(), Floats{1.5});
}

TEST(Launcher, RefusesAWrongCall) {
  const auto y = ArrayOf<float>::zeros(queue(), {4});
  const auto refuses = [](const char* text) {
    return ThrowsMessage<clyth::ArgumentError>(HasSubstr(text));
  };
  const auto doubles = clyth::Array::zeros(queue(), clyth::dtype_of<double>, {4});
  EXPECT_THAT([&] { kernels::saxpy(queue(), y, doubles); }, refuses("'x' must be float32[:]"));
  EXPECT_THAT([&] { kernels::saxpy(queue(), y, y.reshape({2, 2})); }, refuses("'x' must be"));
  EXPECT_THAT([&] { kernels::saxpy(queue(), y.read_only(), y); }, refuses("read-only"));
}

TEST(Launcher, RefusesTheHeaderOfAnotherRelease) {
  const std::array<std::string_view, 1> texts{"0.0.1"};
  EXPECT_THAT([&] { clyth::detail::Launcher({}, texts); },
              ThrowsMessage<clyth::Error>(HasSubstr("generate it again")));
}

}  // namespace
}  // namespace test
