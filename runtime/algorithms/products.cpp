#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "clyth/linalg.hpp"
#include "runtime/algorithms/folds.hpp"
#include "runtime/algorithms/parts.hpp"
#include "runtime/algorithms/sorting.hpp"
#include "runtime/errors.hpp"

namespace clyth {
namespace algorithms {
namespace {

/// Tiles would be mostly empty for a matrix with fewer rows or columns.
constexpr std::int64_t kNarrowest = 8;
/// Terms that one work-item adds up, where there are no tiles.
constexpr std::int64_t kMostDirect = 64;
/// Longer sums are cut into parts, which keeps them accurate.
constexpr std::int64_t kLongestRun = 4096;
/// And shorter ones, down to this, to give an idle device work.
constexpr std::int64_t kShortestRun = 256;
/// What stays in a CPU's first cache.
constexpr std::int64_t kPanelBytes = 32768;

/// `count` products of `m` by `k` with `k` by `n`. The operands have the same leading axes.
struct Product {
  Array a, b;
  std::int64_t count, m, k, n;
  DType sum;  ///< The type in which terms are added.
};

Array with_axis(const Array& vector, bool is_row) {
  const std::int64_t size = vector.shape()[0];
  const std::int64_t step = vector.strides()[0];
  return {vector.buffer(), vector.dtype(), is_row ? Shape{1, size} : Shape{size, 1},
          Shape{is_row ? size * step : step, step}, vector.offset()};
}

/// Has at least one leading axis.
Array broadcast_stack(const Array& array, const Shape& leading) {
  Shape shape = leading.empty() ? Shape{1} : leading;
  shape.insert(shape.end(), array.shape().end() - 2, array.shape().end());
  Shape strides = array.strides();
  for (std::size_t axis = 0; axis + 2 < strides.size(); ++axis) {
    if (array.shape()[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), shape.size() - strides.size(), 0);
  return {array.buffer(), array.dtype(), shape, strides, array.offset()};
}

Shape leading_axes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  const Shape& longer = a.size() < b.size() ? b : a;
  Shape leading(longer.begin(), longer.end() - 2);
  for (std::size_t axis = 0; axis + 2 < shorter.size(); ++axis) {
    std::int64_t& extent = leading[axis + longer.size() - shorter.size()];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != extent && shorter[axis] != 1) {
      runtime::refuse("ValueError",
                      fmt::format("operands could not be broadcast together with shapes ({}) ({})",
                                  fmt::join(a, ","), fmt::join(b, ",")));
    }
  }
  return leading;
}

bool runs_along_last_axis(const Array& array) {
  const Shape strides = array.strides();
  return std::abs(strides.back()) <= std::abs(strides[strides.size() - 2]);
}

/// A kernel, the tiles of the result that its groups take, and its last arguments.
struct Tiling {
  const char* kernel;
  std::int64_t tiles;
  std::int64_t group;
  std::vector<Argument> layout;
};

std::int64_t count_tiles(const Product& product, std::int64_t height, std::int64_t width) {
  return product.count * divide_up(product.m, height) * divide_up(product.n, width);
}

Tiling cpu_tiling(const Product& product, const Machine& machine) {
  const std::int64_t height = 256;
  const std::int64_t lanes = std::min<std::int64_t>(16, machine.group);
  const std::int64_t each = product.sum.size() <= 4 ? 2 : 1;
  const std::int64_t depth = std::clamp<std::int64_t>(
      std::min(kPanelBytes, machine.local_memory) / (lanes * each * product.sum.size()), 1, 256);
  return {"tiles_on_cpu",
          count_tiles(product, height, lanes * each),
          lanes,
          {weak(height), weak(lanes), weak(each), weak(depth)}};
}

Tiling gpu_tiling(const Product& product, const Machine& machine) {
  const std::int64_t depth = 16;
  const auto fits = [&](std::int64_t size) {
    return 2 * depth * (size + 4) * product.sum.size() <= machine.local_memory;
  };
  std::int64_t side = 1;
  while (4 * side * side <= machine.group && fits(4 * side)) side *= 2;
  std::int64_t each = product.sum.size() <= 4 ? 8 : 4;
  if (count_tiles(product, side * each, side * each) < machine.units) each = 4;
  while (each > 1 && (side * each >= 2 * std::min(product.m, product.n) || !fits(side * each)))
    each /= 2;
  return {"tiles",
          count_tiles(product, side * each, side * each),
          side * side,
          {weak(side), weak(each), weak(depth), weak(runs_along_last_axis(product.a)),
           weak(!runs_along_last_axis(product.b))}};
}

/// Sums of the type `product.sum`.
Array multiply_tiles(const Product& product) {
  const auto& [a, b, count, m, k, n, sum] = product;
  const Queue& queue = a.buffer().queue();
  const Machine machine = machine_of(queue);
  auto [kernel, tiles, group, layout] =
      machine.is_cpu ? cpu_tiling(product, machine) : gpu_tiling(product, machine);

  // The parts' sums take no more memory than an operand.
  const std::int64_t for_accuracy =
      is_inexact(sum.scalar) ? k / std::max(kLongestRun, std::min(m, n)) : 1;
  const std::int64_t for_speed = std::min(2 * machine.units / tiles, k / kShortestRun);
  const Parts parts = split(k, kShortestRun, std::max(for_accuracy, for_speed));
  Array out = allocate(queue, sum, {parts.count, count, m, n});
  layout.insert(layout.begin(), {out, a, b, weak(parts.length)});
  launch(queue, "products", kernel, {.global = {parts.count * tiles * group}, .local = {group}},
         layout);
  if (parts.count == 1) return out;
  return reduce(source_of(out.reshape({1, parts.count, count * m * n})), Statistic::Sum,
                sum.scalar);
}

Array multiply(const Product& product) {
  const auto& [a, b, count, m, k, n, sum] = product;
  const Queue& queue = a.buffer().queue();
  const std::int64_t size = count * m * n;
  const bool is_thin = std::min(m, n) < kNarrowest;
  if (size == 0 || k < kNarrowest || (is_thin && k <= kMostDirect)) {
    Array out = allocate(queue, a.dtype(), {size});
    launch(queue, "products", "direct", {.global = {size}}, {out, a, b});
    return out;
  }
  // Neighbouring results are summed together where that reads the larger operand along memory.
  const bool is_across = n > m ? runs_along_last_axis(b) : !runs_along_last_axis(a);
  const std::int64_t inner = !is_across ? 1 : n > m ? n : m * n;
  const Source terms{
      queue, value("products", "term_of_sum"), {a, b, weak(inner)}, {size / inner, k, inner}};
  Array sums = (is_thin ? reduce(terms, Statistic::Sum, sum.scalar) : multiply_tiles(product))
                   .reshape({size});
  if (sum == a.dtype()) return sums;
  return gather({queue, value("products", "narrowed"), {sums}, {size}}, a.dtype());
}

}  // namespace
}  // namespace algorithms

Array matmul(const Array& a, const Array& b) {
  using namespace algorithms;
  require_numbers(a.dtype(), "multiplied");
  require_same_type(a, b);
  if (a.shape().empty() || b.shape().empty())
    runtime::refuse("ValueError", "matmul: an operand does not have enough dimensions");
  const Array left = a.shape().size() == 1 ? with_axis(a, true) : a;
  const Array right = b.shape().size() == 1 ? with_axis(b, false) : b;
  const std::int64_t m = left.shape().end()[-2];
  const std::int64_t k = left.shape().back();
  const std::int64_t n = right.shape().back();
  if (const std::int64_t other = right.shape().end()[-2]; other != k) {
    runtime::refuse("ValueError", fmt::format("matmul: the operands' core dimensions do not match"
                                              " (size {} is different from {})",
                                              other, k));
  }

  Shape shape = leading_axes(left.shape(), right.shape());
  const DType sum = a.dtype().scalar == Scalar::Float16 ? DType{Scalar::Float32} : a.dtype();
  Product product{broadcast_stack(left, shape), broadcast_stack(right, shape), 1, m, k, n, sum};
  std::int64_t size = 0;
  bool overflows = __builtin_mul_overflow(m, n, &size);
  for (const std::int64_t extent : shape) {
    overflows |= __builtin_mul_overflow(product.count, extent, &product.count);
    overflows |= __builtin_mul_overflow(size, extent, &size);
  }
  if (overflows) runtime::refuse("ValueError", "the result's shape is too large");
  if (a.shape().size() > 1) shape.push_back(m);
  if (b.shape().size() > 1) shape.push_back(n);
  return multiply(product).reshape(shape);
}

}  // namespace clyth
