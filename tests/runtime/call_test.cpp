// Every kind of argument, as C++ writes it.
#include <cmath>
#include <complex>
#include <limits>

#include "support.hpp"

namespace clyth::test {
namespace {

TEST(Call, NumbersAreSizedUnlessWeak) {
  const Kernel product = kernel(R"(
@clyth.task
def product(out, x, a):
    out[0] = x[0] * a
)");
  const Warnings quiet;
  const Array out = Array::zeros(queue(), dtype_of<double>, {1});
  const Array x = to_device(queue(), Floats{3});
  product(out, x, 0.1);
  EXPECT_EQ(out.item<double>(), 3.0 * 0.1);
  product(out, x, weak(0.1));
  EXPECT_EQ(out.item<double>(), double{3.0F * 0.1F});

  const Array bytes = to_device(queue(), std::vector<std::uint8_t>{200});
  product(out, bytes, 2);
  EXPECT_EQ(out.item<double>(), 400);
  product(out, bytes, weak(2));
  EXPECT_EQ(out.item<double>(), 400 % 256);
}

TEST(Call, ScalarsKeepEveryBit) {
  const Kernel store = kernel(R"(
@clyth.task
def store(out, value):
    out[0] = value
)");
  const auto round_trip = [&]<class T>(T value) {
    const Array out = Array::zeros(queue(), dtype_of<T>, {1});
    store(out, value);
    EXPECT_EQ(out.item<T>(), value);
  };
  round_trip(true);
  round_trip(std::numeric_limits<std::int8_t>::min());
  round_trip(std::numeric_limits<std::uint64_t>::max());
  round_trip(std::nextafter(1.0, 2.0));
  round_trip(std::array<float, 4>{1, 2, 3, 4});
  round_trip(std::array<std::int16_t, 3>{-1, 2, -3});
}

TEST(Call, ComplexNumbersAndHalves) {
  const Kernel turn = kernel(R"(
@clyth.task
def turn(z, h, sized, weak, gain):
    z[0] = z[0] * weak + sized
    h[0] *= gain
)");
  using Complex = std::complex<float>;
  const Array z = to_device(queue(), std::vector<Complex>{{1, 2}});
  const Array h = to_device(queue(), std::vector{Half(683)});
  EXPECT_EQ(z.dtype().name(), "complex64");
  turn(z, h, Complex(0.5F, -1), weak(std::complex<double>(0, 3)), Half(3));
  EXPECT_EQ(z.item<Complex>(), Complex(1, 2) * Complex(0, 3) + Complex(0.5F, -1));
  EXPECT_EQ(static_cast<double>(h.item<Half>()), 2048);  // 2049 is a tie
}

TEST(Call, KeywordsAndDefaults) {
  const Kernel digits = kernel(R"(
@clyth.task
def digits(out, a, b=2, c=3):
    out[0] = 100 * a + 10 * b + c
)");
  const Array out = zeros({1});
  digits(out, 1);
  EXPECT_EQ(out.item<std::int32_t>(), 123);
  digits(keyword("c", 9), keyword("out", out), keyword("a", 4));
  EXPECT_EQ(out.item<std::int32_t>(), 429);
}

TEST(Call, FunctionsOfTheModule) {
  const Module parsed = module(R"(
def square(x):
    return x * x

@clyth.kernel
def apply(a, f):
    i = clrt.get_global_id(0)
    a[i] = f(a[i])
)");
  const Kernel apply(queue(), parsed.kernel("apply"));
  const Array a = to_device(queue(), iota(4));
  apply(a, parsed.evaluate("square"));
  apply(a, parsed.evaluate("lambda x: square(x) + 1"));
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{1, 2, 17, 82}));
}

TEST(Call, AWrongOneNamesTheParameterAndRunsNothing) {
  const Kernel typed = kernel(R"(
@clyth.kernel
def typed(target: int32[:], amount):
    target[clrt.get_global_id(0)] += amount
)");
  const Array a = zeros({4});
  const auto message = [&](const auto&... arguments) -> std::string {
    return thrown<ArgumentError>([&] { typed(arguments...); }).diagnostic().message;
  };
  EXPECT_TRUE(has(message(a), "amount"));
  EXPECT_TRUE(has(message(a, 1, keyword("extra", 1)), "extra"));
  EXPECT_TRUE(has(message(to_device(queue(), Floats{1}), 1), "target"));
  EXPECT_TRUE(has(message(a.reshape({2, 2}), 1), "target"));
  EXPECT_THROW(typed(a, 1, 2), ArgumentError);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4));
}

TEST(Call, SourceIsWhatRunsAndDoesNotDependOnTheSize) {
  const Kernel add = kernel(kAdd);
  const Array a = zeros({1 << 16});
  const std::string source = add.source(a, 1);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(1 << 16));
  EXPECT_EQ(add.launch(std::array<Argument, 2>{a, 1}).plan.variant->source, source);
  EXPECT_EQ(add.source(zeros({1 << 17}), 2), source);
}

TEST(Call, AWarningReachesTheHandlerOnce) {
  const Kernel halve = kernel(R"(
@clyth.task
def halve(a):
    a[4 / 2] = 1
)");
  const Warnings warnings;
  const Array a = zeros({3});
  halve(a);
  halve(a);
  ASSERT_EQ(warnings.seen.size(), 1U);
  EXPECT_EQ(warnings.seen[0].location.line, 4);
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{0, 0, 1}));
}

TEST(Call, ACompileErrorCarriesItsDiagnostics) {
  const auto error = thrown<CompileError>([] {
    kernel(R"(
@clyth.task
def broken(a):
    a[0] = missing
)")(zeros({1}));
  });
  EXPECT_EQ(error.diagnostics().at(0).location.line, 4);
  EXPECT_TRUE(has(error.what(), "missing"));
}

}  // namespace
}  // namespace clyth::test
