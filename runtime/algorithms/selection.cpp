#include "runtime/algorithms/selection.hpp"

#include "clyth/selection.hpp"
#include "runtime/algorithms/folds.hpp"
#include "runtime/algorithms/parts.hpp"
#include "runtime/errors.hpp"

namespace clyth {
namespace algorithms {
namespace {

constexpr std::int64_t kWordBits = 32;
constexpr std::int64_t kCpuTile = 1 << 15;
constexpr std::int64_t kLocalBytesPerItem = 36;

/// The result has the shape `(count, *item)`.
Array select(const Source& mask, const Source& values, DType dtype, Shape item) {
  const Queue& queue = mask.queue;
  const std::int64_t size = mask.shape.at(0);
  item.insert(item.begin(), 0);
  if (size == 0) return allocate(queue, dtype, item);

  const Machine machine = machine_of(queue);
  const Array words = allocate(queue, {Scalar::UInt32}, {divide_up(size, kWordBits)});

  if (machine.is_cpu) {
    const Parts parts = split(size, kCpuTile, 8 * machine.units);
    const Geometry geometry{.global = {parts.count}, .local = {1}};
    const Array counts = allocate(queue, {Scalar::Int64}, {parts.count});
    launch(queue, "selection", "mark_on_cpu", geometry,
           {words, counts, mask.argument(), weak(size), weak(parts.length)});
    for (const std::int64_t count : counts.get<std::int64_t>()) item[0] += count;
    Array result = allocate(queue, dtype, item);
    if (result.size() == 0) return result;
    launch(queue, "selection", "copy_on_cpu", geometry,
           {result, words, counts, values.argument(), weak(size), weak(parts.length)});
    return result;
  }

  std::int64_t group = machine.group;
  while (group > 1 && group * kLocalBytesPerItem > machine.local_memory / 2) group /= 2;
  const auto geometry = [&](std::int64_t each) {
    return Geometry{.global = {divide_up(size, each * group) * group}, .local = {group}};
  };
  launch(queue, "selection", "mark", geometry(kWordBits),
         {words, mask.argument(), weak(size), weak(group)});
  const Source counts{queue, value("selection", "bits_in"), {words}, {1, words.shape()[0], 1}};
  const bool is_small = size <= UINT32_MAX;
  const Array ends = scan(counts, Statistic::Sum, is_small ? Scalar::UInt32 : Scalar::Int64)
                         .reshape(words.shape());
  const Array last = ends.slice({.start = -1});
  item[0] = is_small ? last.item<std::uint32_t>() : last.item<std::int64_t>();
  Array result = allocate(queue, dtype, item);
  if (result.size() == 0) return result;
  launch(queue, "selection", "copy", geometry(8),
         {result, words, ends, values.argument(), weak(size), weak(group)});
  return result;
}

}  // namespace

Array extract(const Source& mask, const Source& values, DType dtype) {
  return select(mask, values, dtype, {});
}

Array argwhere(const Source& mask, const Shape& shape) {
  const DType index{Scalar::Int64};
  if (shape.size() == 1) {
    const Array found =
        select(mask, {mask.queue, value("selection", "position"), {}, {}}, index, {});
    return found.reshape({found.shape()[0], 1});
  }
  Source indices{mask.queue, value("selection", "coordinates"), {}, {}};
  for (const std::int64_t extent : shape) indices.operands.emplace_back(weak(extent));
  return select(mask, indices, index, {std::ssize(shape)});
}

}  // namespace algorithms

Array extract(const Array& mask, const Array& values) {
  if (mask.shape() != values.shape())
    runtime::refuse("IndexError", "the mask and the values have different shapes");
  return algorithms::extract(algorithms::flat_source(mask), algorithms::flat_source(values),
                             values.dtype());
}

Array flatnonzero(const Array& array) {
  const algorithms::Source mask = algorithms::flat_source(array);
  const Array found = algorithms::argwhere(mask, mask.shape);
  return found.reshape({found.shape()[0]});
}

Array argwhere(const Array& array) {
  if (!array.shape().empty())
    return algorithms::argwhere(algorithms::flat_source(array), array.shape());
  return Array::empty(array.buffer().queue(), {Scalar::Int64}, {flatnonzero(array).shape()[0], 0});
}

}  // namespace clyth
