#include "runtime/algorithms/selection.hpp"

#include <utility>

#include "clyth/selection.hpp"
#include "runtime/algorithms/parts.hpp"
#include "runtime/errors.hpp"

namespace clyth {
namespace algorithms {
namespace {

constexpr std::int64_t kWordBits = 32;
constexpr std::int64_t kCpuTile = 1 << 15;
/// Flags, and the scratch memory of a reduction.
constexpr std::int64_t kLocalBytesPerItem = 48;

/// The result has the shape `(count, *item)`.
Array select(const Source& mask, const Source& values, DType dtype, Shape item) {
  const Queue& queue = mask.queue;
  const std::int64_t size = mask.shape.at(0);
  item.insert(item.begin(), 0);
  if (size == 0) return allocate(queue, dtype, item);

  const Machine machine = machine_of(queue);
  std::int64_t group = machine.is_cpu ? 1 : machine.group;
  while (group > 1 && group * kLocalBytesPerItem > machine.local_memory / 2) group /= 2;
  const Parts parts = machine.is_cpu ? split(size, kCpuTile, 8 * machine.units)
                                     : split(size, kWordBits * group, 64 * machine.units);
  const auto run = [&](const std::string& kernel, std::vector<Argument> arguments) {
    arguments.insert(arguments.end(), {weak(size), weak(parts.length)});
    if (!machine.is_cpu) arguments.emplace_back(weak(group));
    launch(queue, "selection", machine.is_cpu ? kernel + "_on_cpu" : kernel,
           {.global = {parts.count * group}, .local = {group}}, arguments);
  };

  const Array words =
      allocate(queue, {Scalar::UInt32}, {divide_up(size, kWordBits * group) * group});
  const Array counts = allocate(queue, {Scalar::Int64}, {parts.count});
  run("mark", {words, counts, mask.argument()});
  std::vector<std::int64_t> starts = counts.get<std::int64_t>();
  for (std::int64_t& start : starts) item[0] += std::exchange(start, std::int64_t{item[0]});

  Array result = allocate(queue, dtype, item);
  if (result.size() == 0) return result;
  counts.set(starts);
  run("copy", {result, words, counts, values.argument()});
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
