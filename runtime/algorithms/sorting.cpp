#include "runtime/algorithms/sorting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clyth/sorting.hpp"
#include "runtime/algorithms/folds.hpp"
#include "runtime/algorithms/parts.hpp"
#include "runtime/errors.hpp"

namespace clyth {
namespace algorithms {
namespace {

constexpr DType kIndex{Scalar::Int64};
constexpr int kDigitBits = 8;
constexpr std::int64_t kDigits = 1 << kDigitBits;
/// A CPU ranks by comparing every pair up to here.
constexpr std::int64_t kLongestRanked = 96;
constexpr std::int64_t kCpuTile = 1 << 15;
constexpr std::int64_t kLeastInspected = 1 << 18;

/// A work-group, and the elements that each of its work-items holds.
struct Tile {
  std::int64_t group;
  std::int64_t each;
  [[nodiscard]] std::int64_t size() const { return group * each; }
};

Tile merge_tile(const Machine& machine, DType dtype, std::int64_t length) {
  Tile tile{machine.group, length <= 2 * machine.group ? 2 : 8};
  while (tile.size() > 1 && tile.size() * std::max(dtype.size(), 4) > machine.local_memory * 3 / 4)
    (tile.each > 1 ? tile.each : tile.group) /= 2;
  return tile;
}

/// `each` is odd, so that the work-items' runs start in different banks.
Tile radix_tile(const Machine& machine, DType dtype, DType place) {
  const auto bytes = [&](const Tile& tile) {
    const std::int64_t tags = std::max<std::int64_t>(tile.each, 9) + 2;  // with the scan's memory
    return tile.size() * dtype.size() + 4 * tags * tile.group + kDigits * (3 + place.size());
  };
  Tile tile{machine.group, 15};
  while (tile.size() > 1 && bytes(tile) > machine.local_memory) {
    if (tile.each > 3 || tile.group == 1) {
      tile.each -= 2;
    } else {
      tile.group /= 2;
    }
  }
  return tile;
}

Array sort_short_rows(const Array& items, const RowSort& how, std::optional<Tile> tile) {
  const Queue& queue = items.buffer().queue();
  Array out = how.is_scratch && !how.positions
                  ? items
                  : allocate(queue, how.positions ? kIndex : items.dtype(), items.shape());
  const std::int64_t rows = (tile ? tile->size() : kCpuTile / 8) / items.shape()[1];
  const std::int64_t groups = divide_up(items.shape()[0], rows);
  if (tile) {
    launch(queue, "sorting", "merge", {.global = {groups * tile->group}, .local = {tile->group}},
           {out, items, weak(how.descending), weak(rows), weak(tile->group), weak(tile->each),
            weak(how.positions)});
  } else {
    launch(
        queue, "sorting", "rank_on_cpu", {.global = {groups}, .local = {1}},
        {out, items, weak(how.descending), weak(rows), weak(kLongestRanked), weak(how.positions)});
  }
  return out;
}

/// At least one. Integers of 64 bits seldom use them all, which is worth a wait to find out.
int bits_that_differ(const Array& items) {
  const DType dtype = items.dtype();
  const auto size = static_cast<std::int64_t>(items.size());
  if (dtype.size() < 8 || is_inexact(dtype.scalar) || size < kLeastInspected)
    return 8 * dtype.size();
  const Source differences{items.buffer().queue(),
                           value("sorting", "difference"),
                           {items.reshape({size})},
                           {1, size, 1}};
  const auto most = reduce(differences, Statistic::Max, Scalar::UInt64).item<std::uint64_t>();
  return static_cast<int>(std::bit_width(most | 1));
}

Array sort_long_rows(const Array& input, const RowSort& how, const Machine& machine) {
  const Queue& queue = input.buffer().queue();
  const std::int64_t rows = input.shape()[0];
  const std::int64_t length = input.shape()[1];
  const DType place{length <= UINT32_MAX ? Scalar::UInt32 : Scalar::UInt64};
  const Tile tile = machine.is_cpu ? Tile{1, kCpuTile} : radix_tile(machine, input.dtype(), place);
  const Parts parts =
      split(length, tile.size(), divide_up(machine.units * (machine.is_cpu ? 4 : 32), rows));
  const int bits = how.key_bits != 0 ? how.key_bits : bits_that_differ(input);
  const auto passes = static_cast<int>(divide_up(bits, kDigitBits));

  // Each pass reads what the last one wrote, and writes over what that one read.
  const auto like = [&](DType dtype, bool is_used) {
    return allocate(queue, dtype, is_used ? input.shape() : Shape{1, 1});
  };
  const int moves = how.positions ? passes - 1 : passes;
  const std::array buffers{like(input.dtype(), moves > 0),
                           how.is_scratch ? input : like(input.dtype(), moves > 1)};
  const std::array trails{like(place, how.positions && moves > 0),
                          like(place, how.positions && moves > 1)};
  const Array positions = like(kIndex, how.positions);

  Array items = input;
  for (int pass = 0; pass < passes; ++pass) {
    const auto run = [&](const std::string& kernel, std::vector<Argument> arguments) {
      arguments.insert(arguments.end(),
                       {items, weak(how.descending), static_cast<std::uint32_t>(pass * kDigitBits),
                        weak(parts.length), weak(parts.count)});
      if (!machine.is_cpu) arguments.insert(arguments.end(), {weak(tile.group), weak(tile.each)});
      launch(queue, "sorting", machine.is_cpu ? kernel + "_on_cpu" : kernel,
             {.global = {rows * parts.count * tile.group}, .local = {tile.group}}, arguments);
    };
    // A CPU has so few parts that each adds up the counts for itself.
    Argument totals = Constant::none();
    if (!machine.is_cpu) {
      const Array counts = allocate(queue, place, {rows, kDigits * parts.count});
      run("count", {counts});
      const Array columns = counts.reshape({rows, kDigits * parts.count, 1});
      totals = scan(source_of(columns), Statistic::Sum, place.scalar).reshape(counts.shape());
    } else if (length > kCpuTile) {
      totals = allocate(queue, place, {rows, parts.count, kDigits});
      run("count", {totals});
    }
    const auto side = static_cast<std::size_t>(pass % 2);
    Argument trail = Constant::none();
    if (how.positions) {
      trail = std::tuple(positions, trails.at(side), trails.at(1 - side), weak(pass == 0),
                         weak(pass == passes - 1));
    }
    run("scatter", {buffers.at(side), trail, totals});
    items = buffers.at(side);
  }
  return how.positions ? positions : items;
}

Array swap_with_last(const Array& array, std::size_t axis) {
  Shape shape = array.shape();
  Shape strides = array.strides();
  std::swap(shape[axis], shape.back());
  std::swap(strides[axis], strides.back());
  return {array.buffer(), array.dtype(), shape, strides, array.offset()};
}

Array packed(const Array& array) {
  if (array.contiguous()) return array;
  return gather(flat_source(array), array.dtype()).reshape(array.shape());
}

Array sort_along(const Array& array, const SortOptions& options, bool positions) {
  const auto rank = static_cast<int>(array.shape().size());
  if (options.axis < -rank || options.axis >= rank) {
    runtime::refuse("ValueError", fmt::format("axis {} is out of bounds for array of dimension {}",
                                              options.axis, rank));
  }
  const auto axis = static_cast<std::size_t>((options.axis + rank) % rank);
  const Array lines = swap_with_last(array, axis);
  const RowSort how{options.descending, positions, !lines.contiguous()};
  return packed(swap_with_last(sort_rows(packed(lines), how), axis));
}

}  // namespace

Array sort_rows(const Array& array, const RowSort& how) {
  require_numbers(array.dtype(), "sorted");
  const Queue& queue = array.buffer().queue();
  if (array.size() == 0)
    return allocate(queue, how.positions ? kIndex : array.dtype(), array.shape());
  const std::int64_t length = array.shape().back();
  const Array items = array.reshape({static_cast<std::int64_t>(array.size()) / length, length});
  const Machine machine = machine_of(queue);
  std::optional<Tile> tile;
  if (!machine.is_cpu) tile = merge_tile(machine, array.dtype(), length);
  const bool is_short = length <= (tile ? tile->size() : kLongestRanked);
  return (is_short ? sort_short_rows(items, how, tile) : sort_long_rows(items, how, machine))
      .reshape(array.shape());
}

Array gather(const Source& source, DType dtype) {
  Array out = allocate(source.queue, dtype, source.shape);
  launch(source.queue, "sorting", "gather", {}, {out, source.argument()});
  return out;
}

Array searchsorted(const Source& table, const Source& wanted, bool is_right) {
  Array out = allocate(table.queue, kIndex, wanted.shape);
  launch(table.queue, "sorting", "search", {.global = wanted.shape},
         {out, table.argument(), weak(table.shape.at(0)), wanted.argument(), weak(is_right)});
  return out;
}

}  // namespace algorithms

Array sort(const Array& array, const SortOptions& options) {
  return algorithms::sort_along(array, options, false);
}

Array argsort(const Array& array, const SortOptions& options) {
  return algorithms::sort_along(array, options, true);
}

Array searchsorted(const Array& sorted, const Array& values, Side side) {
  algorithms::require_numbers(sorted.dtype(), "searched");
  if (sorted.shape().size() != 1)
    runtime::refuse("ValueError", "the sorted array must have one axis");
  algorithms::require_same_type(sorted, values);
  return algorithms::searchsorted(algorithms::source_of(sorted), algorithms::flat_source(values),
                                  side == Side::Right)
      .reshape(values.shape());
}

}  // namespace clyth
