#include "driver/overlap.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clyth::driver {
namespace {

ir::Int128 address_of(const ArrayView& view) {
  return static_cast<ir::Int128>(view.layout->origin) + view.layout->offset;
}

/// In bytes. Zero for an axis that never moves.
std::int64_t step_of(const ArrayView& view, int axis) {
  return view.layout->shape[axis] > 1 ? view.stride(axis) * view.element.unit() : 0;
}

/// The bytes that an array spans, leaving out the axes that move by whole periods.
ir::Interval span_within(const ArrayView& view, std::int64_t period) {
  ir::Interval span{address_of(view), address_of(view) + view.layout->dtype.size()};
  for (int axis = 0; axis < std::ssize(view.layout->shape); ++axis) {
    const std::int64_t step = step_of(view, axis);
    if (step % period != 0)
      (step < 0 ? span.low : span.high) += ir::Int128{step} * (view.layout->shape[axis] - 1);
  }
  return span;
}

/// Whether they take turns in each step along an axis of `a`, as the columns of a matrix do.
bool interleave(const ArrayView& a, const ArrayView& b) {
  for (int axis = 0; axis < std::ssize(a.layout->shape); ++axis) {
    const std::int64_t period = std::abs(step_of(a, axis));
    if (period == 0) continue;
    const ir::Interval first = span_within(a, period);
    const ir::Interval second = span_within(b, period);
    const ir::Int128 start = ((second.low - first.low) % period + period) % period;
    if (first.high - first.low <= start && start + second.high - second.low <= period) return true;
  }
  return false;
}

}  // namespace

ir::Interval reach_of(const ArrayView& view) {
  const ArrayLayout& layout = *view.layout;
  const ir::Int128 origin = layout.offset / view.element.unit();
  ir::Interval reach{origin, origin + layout.dtype.lanes};
  for (int axis = 0; axis < std::ssize(layout.shape); ++axis) {
    if (layout.shape[axis] == 0) return {origin, origin};
    const ir::Int128 span = ir::Int128{layout.shape[axis] - 1} * view.stride(axis);
    (span < 0 ? reach.low : reach.high) += span;
  }
  return reach;
}

bool overlap(const ArrayView& a, const ArrayView& b) {
  if (a.layout->allocation != b.layout->allocation) return false;
  const auto bytes = [](const ArrayView& view) {
    const ir::Int128 size = view.element.unit();
    const auto origin = static_cast<ir::Int128>(view.layout->origin);
    return reach_of(view) * ir::Interval{size, size} + ir::Interval{origin, origin};
  };
  const ir::Interval both = bytes(a).intersection(bytes(b));
  return both.low < both.high;
}

bool coincide(const ArrayView& a, const ArrayView& b) {
  if (a.layout->allocation != b.layout->allocation || address_of(a) != address_of(b) ||
      a.element != b.element || a.layout->shape != b.layout->shape) {
    return false;
  }
  for (int axis = 0; axis < std::ssize(a.layout->shape); ++axis) {
    if (step_of(a, axis) != step_of(b, axis)) return false;
  }
  return true;
}

void require_apart(const KernelFacts& kernel, const Usage& usage, const LaunchArguments& arguments,
                   const Plan& plan) {
  if (!usage.assumes_apart) return;
  const auto is_used = [&](std::size_t i) {
    return arguments.array(i).layout != nullptr && (usage.uses[i].read || usage.uses[i].written);
  };
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    for (std::size_t j = 0; is_used(i) && usage.uses[i].written && j < plan.values.size(); ++j) {
      if (!is_used(j) || arguments.first_twin(i) == arguments.first_twin(j)) continue;
      const ArrayView a = arguments.array(i);
      const ArrayView b = arguments.array(j);
      if (!overlap(a, b) || interleave(a, b) || interleave(b, a)) continue;
      throw ArgumentError(
          "ValueError",
          ir::error_at(
              *usage.assumes_apart,
              fmt::format(
                  "arguments '{}' and '{}' of {}() overlap, and line {} needs them to lie apart",
                  arguments.name(i), arguments.name(j), kernel.name,
                  usage.assumes_apart->location().line),
              "pass a copy of one, or pass the whole array and slice it in the kernel"));
    }
  }
}

}  // namespace clyth::driver
