#include "workloads.hpp"

#include <random>

namespace clyth::bench {
namespace {

template <class T>
Array zeros(const Harness& harness, Shape shape) {
  return Array::zeros(harness.queue(), dtype_of<T>, std::move(shape));
}

std::int32_t narrow(std::int64_t n) { return static_cast<std::int32_t>(n); }

Problem saxpy(Harness& harness, std::int64_t n, Sizes) {
  const Array x = harness.floats({n}, -1, 1);
  return {harness.floats({n}, -1, 1), {x, weak(1.5)}, {x, 1.5F}, {n}};
}

Problem jacobi(Harness& harness, std::int64_t n, Sizes) {
  const Array u = harness.floats({n, n}, -1, 1);
  return {zeros<float>(harness, {n, n}), {u}, {u, narrow(n), narrow(n)}, {n, n}};
}

Problem mandelbrot(Harness& harness, std::int64_t n, Sizes) {
  Problem problem{zeros<std::int32_t>(harness, {n, n}), {weak(200)}, {narrow(n), 200}, {n, n}};
  // Either side may fuse a multiply and an add, which changes the count at the set's very edge.
  problem.tolerance.outliers = 1e-4;
  return problem;
}

Problem matmul(Harness& harness, std::int64_t n, Sizes) {
  const Array a = harness.floats({n, n}, -1, 1);
  const Array b = harness.floats({n, n}, -1, 1);
  Problem problem{zeros<float>(harness, {n, n}), {a, b}, {a, b, narrow(n)}, {n, n}, {16, 16}};
  problem.tolerance.absolute = 1e-6F * static_cast<float>(n);
  return problem;
}

Problem nbody(Harness& harness, std::int64_t n, Sizes) {
  const Array bodies = harness.floats({n, 4}, 0, 1);
  Problem problem{zeros<float>(harness, {n, 4}), {bodies}, {bodies, narrow(n)}, {n}};
  // A force is a sum of n terms of about one, which partly cancel.
  problem.tolerance = {.absolute = 2e-5F * static_cast<float>(n), .relative = 1e-4F};
  return problem;
}

Problem histogram(Harness& harness, std::int64_t n, Sizes sizes) {
  const std::int64_t groups = sizes == Sizes::Gpu ? 1056 : sizes == Sizes::Cpu ? 8 : 3;
  const Array data = harness.bytes({n}, 256);
  const Shape global{groups * 256};
  return {zeros<std::int32_t>(harness, {256}), {data}, {data, narrow(n)}, global, {256}, {global}};
}

Problem spmv(Harness& harness, std::int64_t n, Sizes) {
  std::minstd_rand random;
  std::vector<std::int32_t> offsets(n + 1);
  for (std::int64_t row = 0; row < n; ++row) {
    offsets[row + 1] = offsets[row] + 4 + static_cast<std::int32_t>(random() % 9);
  }
  const Array starts = to_device(harness.queue(), offsets);
  const std::vector<Argument> inputs{starts, harness.banded_columns(starts, offsets.back(), 500),
                                     harness.floats({offsets.back()}, -1, 1),
                                     harness.floats({n}, -1, 1)};
  // The size is given because the first array that the id indexes, `starts`, is one too long.
  return {zeros<float>(harness, {n}), inputs, inputs, {n}, {}, {.global = {n}}};
}

Problem life(Harness& harness, std::int64_t n, Sizes) {
  const Array board = harness.bytes({n, n}, 2);
  return {zeros<std::uint8_t>(harness, {n, n}), {board}, {board, narrow(n), narrow(n)}, {n, n}};
}

Problem black_scholes(Harness& harness, std::int64_t n, Sizes) {
  const std::vector<Argument> inputs{harness.floats({n}, 5, 30), harness.floats({n}, 1, 100),
                                     harness.floats({n}, 0.25F, 10), 0.02F, 0.3F};
  Problem problem{zeros<float>(harness, {n}), inputs, inputs, {n}};
  problem.tolerance.absolute = 2e-4F;
  return problem;
}

Problem ray_tracer(Harness& harness, std::int64_t n, Sizes) {
  constexpr int kSide = 4;
  std::minstd_rand random;
  const auto unit = [&] { return static_cast<float>(random() % 1000) / 1000; };
  // A row is a centre, a radius and a colour. The spheres float apart, above the floor.
  std::vector<float> rows;
  for (int across = 0; across < kSide; ++across) {
    for (int back = 0; back < kSide; ++back) {
      rows.insert(rows.end(),
                  {static_cast<float>(across) - 1.5F, 2 * unit() - 0.5F, static_cast<float>(back),
                   0.25F + unit() / 5, unit(), unit(), unit()});
    }
  }
  const Array spheres = to_device(harness.queue(), rows).reshape({std::int64_t{kSide} * kSide, 7});
  Problem problem{zeros<float>(harness, {n, n, 3}), {spheres, weak(3)}};
  // A ray that grazes an edge may hit on one side only, and each bounce magnifies rounding.
  problem.tolerance = {.absolute = 1e-3F, .outliers = 2e-3};
  return problem;
}

Problem neighbours(Harness& harness, std::int64_t n, Sizes) {
  return {zeros<float>(harness, {n, n}), {harness.floats({n, n}, -1, 1)}};
}

}  // namespace

std::span<const Workload> workloads() {
  static const std::vector<Workload> all{
      {"saxpy", {1 << 28, 1 << 24, 10007}, {"y=float32[:]", "x=float32[:]", "a=float"}, saxpy},
      {"jacobi", {16384, 2048, 131}, {"out=float32[:, :]", "u=float32[:, :]"}, jacobi},
      {"mandelbrot", {4096, 512, 131}, {"image=int32[:, :]", "iterations=int"}, mandelbrot},
      {"matmul",
       {4096, 512, 48},
       {"c=float32[:, :]", "a=float32[:, :]", "b=float32[:, :]"},
       matmul},
      {"nbody", {65536, 4096, 263}, {}, nbody},
      {"histogram", {1 << 28, 1 << 24, 10007}, {"counts=int32[:]", "data=uint8[:]"}, histogram},
      {"spmv",
       {1 << 23, 1 << 19, 1531},
       {"y=float32[:]", "starts=int32[:]", "columns=int32[:]", "values=float32[:]", "x=float32[:]"},
       spmv},
      {"life", {16384, 2048, 131}, {"out=uint8[:, :]", "board=uint8[:, :]"}, life},
      {"black_scholes",
       {1 << 26, 1 << 22, 10007},
       {"price=float32[:]", "spot=float32[:]", "strike=float32[:]", "years=float32[:]"},
       black_scholes},
  };
  return all;
}

std::span<const Workload> pairs() {
  static const std::vector<Workload> all{
      {"ray_tracer", {4096, 384, 67}, {}, ray_tracer},
      {"neighbours", {16384, 2048, 131}, {}, neighbours},
  };
  return all;
}

}  // namespace clyth::bench
