#include "runtime/algorithms/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <mutex>

#include "runtime/errors.hpp"

namespace clyth::algorithms {
namespace {

constexpr std::int64_t kLargestGroup = 256;
constexpr std::int64_t kLongestPart = std::int64_t{1} << 30;

struct Assumption {
  std::mutex mutex;
  std::optional<Machine> machine;
};

Assumption& assumption() {
  static Assumption instance;
  return instance;
}

}  // namespace

Machine machine_of(const Queue& queue) {
  if (const std::lock_guard lock(assumption().mutex); assumption().machine)
    return *assumption().machine;
  const Target& target = queue.device().info().target;
  const auto group = static_cast<std::uint64_t>(
      std::min({kLargestGroup, target.max_group_size, target.max_group_shape[0]}));
  return {target.is_cpu, target.compute_units, static_cast<std::int64_t>(std::bit_floor(group)),
          target.local_memory};
}

void assume_machine(std::optional<Machine> machine) {
  const std::lock_guard lock(assumption().mutex);
  assumption().machine = machine;
}

Parts split(std::int64_t size, std::int64_t tile, std::int64_t wanted) {
  const std::int64_t tiles = divide_up(divide_up(size, tile), std::max<std::int64_t>(wanted, 1));
  const std::int64_t length = tile * std::clamp<std::int64_t>(tiles, 1, kLongestPart / tile);
  return {divide_up(size, length), length};
}

Source flat_source(const Array& array) {
  const auto size = static_cast<std::int64_t>(array.size());
  if (array.contiguous()) return source_of(array.reshape({size}));
  return {array.buffer().queue(), value("selection", "flat"), {array}, {size}};
}

void require_numbers(DType dtype, std::string_view action) {
  if (dtype.record != nullptr || dtype.lanes != 1)
    runtime::refuse("TypeError",
                    fmt::format("only numbers can be {}, not {}", action, dtype.name()));
}

void require_same_type(const Array& a, const Array& b) {
  if (a.dtype() != b.dtype()) {
    runtime::refuse("TypeError", fmt::format("the arrays must have one type, not {} and {}",
                                             a.dtype().name(), b.dtype().name()));
  }
}

}  // namespace clyth::algorithms
