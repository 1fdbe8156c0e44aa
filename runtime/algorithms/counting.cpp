#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "clyth/sorting.hpp"
#include "runtime/algorithms/folds.hpp"
#include "runtime/algorithms/parts.hpp"
#include "runtime/algorithms/sorting.hpp"
#include "runtime/errors.hpp"

namespace clyth {
namespace algorithms {
namespace {

constexpr DType kCounter{Scalar::UInt32};
constexpr DType kWeight{Scalar::Float64};
constexpr std::int64_t kBlock = 128;
constexpr int kLevels = 4;

/// One more than the greatest.
std::int64_t bins_used(const Source& bins) {
  if (bins.shape[0] == 0) return 0;
  // A negative bin wraps to more than any other.
  const Source unsigned_bins{
      bins.queue, value("counting", "bin_to_reduce"), {bins.argument()}, {1, bins.shape[0], 1}};
  const auto greatest = reduce(unsigned_bins, Statistic::Max, Scalar::UInt64).item<std::uint64_t>();
  if (greatest > INT64_MAX) runtime::refuse("ValueError", "the bins must not be negative");
  if (greatest == INT64_MAX) runtime::refuse("ValueError", "the greatest bin is too large");
  return static_cast<std::int64_t>(greatest) + 1;
}

void add_weights(const Array& out, const Source& bins, DType dtype, const Source& weights) {
  const Queue& queue = bins.queue;
  const int bits = std::max<int>(std::bit_width(out.size() - 1), 1);
  const Array order =
      sort_rows(gather(bins, dtype), {.positions = true, .is_scratch = true, .key_bits = bits});
  Array level = gather(
      {queue, value("counting", "weight_of"), {order, weights.argument()}, bins.shape}, kWeight);
  std::vector<Argument> levels{level};
  while (levels.size() < kLevels) {
    const Array sums = allocate(queue, kWeight, {divide_up(level.shape()[0], kBlock)});
    launch(queue, "counting", "add_blocks", {}, {sums, level, weak(kBlock)});
    levels.emplace_back(level = sums);
  }
  launch(queue, "counting", "add_runs", {},
         {out, bins.argument(), order, Argument(Group::Kind::Tuple, levels), weak(kBlock)});
}

}  // namespace

Array bincount(const Source& bins, DType dtype, const Source* weights, std::int64_t min_length) {
  require_numbers(dtype, "counted");
  if (is_inexact(dtype.scalar))
    runtime::refuse("TypeError", "only integers can be counted, not " + dtype.name());
  if (min_length < 0) runtime::refuse("ValueError", "'minlength' must not be negative");
  if (weights != nullptr && weights->shape != bins.shape)
    runtime::refuse("ValueError", "the weights and the bins have different lengths");

  const Queue& queue = bins.queue;
  const Machine machine = machine_of(queue);
  const std::int64_t size = bins.shape[0];
  const std::int64_t used = bins_used(bins);
  // NumPy gives integers for no elements, also with weights.
  Array result = allocate(queue, weights != nullptr && size > 0 ? kWeight : DType{Scalar::Int64},
                          {std::max(used, min_length)});
  result.fill_bytes(std::array<std::byte, sizeof(std::int64_t)>{});
  if (size == 0) return result;

  const Array out = result.slice({0, used});
  const Array halves(result.buffer(), kCounter, {used, 2});
  if (weights == nullptr && used * kCounter.size() <= machine.local_memory / 2) {
    const std::int64_t group = machine.is_cpu ? 1 : machine.group;
    const Parts parts = split(size, std::max(used, 16 * machine.group), 8 * machine.units);
    launch(queue, "counting", "count_in_groups",
           {.global = {parts.count * group}, .local = {group}},
           {halves, bins.argument(), weak(size), weak(parts.length), Shared{kCounter, used}});
  } else if (machine.is_cpu) {
    launch(queue, "counting", "count_on_cpu", {},
           {out, bins.argument(), weights != nullptr ? weights->argument() : Constant::none(),
            weak(size)});
  } else if (weights == nullptr) {
    launch(queue, "counting", "count_directly", {.global = {size}}, {halves, bins.argument()});
  } else {
    add_weights(out, bins, dtype, *weights);
  }
  return result;
}

}  // namespace algorithms

namespace {

algorithms::Source line_of(const Array& array) {
  if (array.shape().size() != 1) runtime::refuse("ValueError", "bincount takes arrays of one axis");
  return algorithms::source_of(array);
}

}  // namespace

Array bincount(const Array& bins, std::int64_t min_length) {
  return algorithms::bincount(line_of(bins), bins.dtype(), nullptr, min_length);
}

Array bincount(const Array& bins, const Array& weights, std::int64_t min_length) {
  algorithms::require_numbers(weights.dtype(), "weights");
  if (is_complex(weights.dtype().scalar)) runtime::refuse("TypeError", "weights must be real");
  const algorithms::Source source = line_of(weights);
  return algorithms::bincount(line_of(bins), bins.dtype(), &source, min_length);
}

}  // namespace clyth
