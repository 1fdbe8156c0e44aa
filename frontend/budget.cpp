#include "frontend/budget.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <cstdint>
#include <string>
#include <utility>

#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

struct Meters {
  int budgets = 0;
  int nesting = 0;
  std::size_t work = 0;  ///< In items.
  /// Since the outermost Budget began. Older values that die take it below zero.
  std::int64_t held = 0;
};
thread_local Meters meters;

struct HeldItems {
  explicit HeldItems(std::vector<Value> values) : items(std::move(values)) {}

  const std::vector<Value> items;
  const Held held{items.size()};
};

/// The lowest address of this thread's stack, or zero if it is not known.
std::uintptr_t find_end_of_stack() {
  void* end = nullptr;
#ifdef __linux__
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &end, &size);
    pthread_attr_destroy(&attributes);
  }
#endif
  return reinterpret_cast<std::uintptr_t>(end);
}

/// The usual 8 MiB hold kMostNesting levels. A small thread's stack, or a debug build's, may not.
bool stack_is_low() {
  // Finding the main thread's stack reads a file, which few kernels need pay for.
  constexpr int kSafeNesting = 16;
  constexpr std::uintptr_t kReserve = 128 << 10;
  if (meters.nesting < kSafeNesting) return false;
  thread_local const std::uintptr_t end = find_end_of_stack();
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - end < kReserve;
}

[[noreturn]] void refuse(Span span, std::string message, std::string hint) {
  throw CompileError(ir::error_at(span, std::move(message), std::move(hint)));
}

}  // namespace

Budget::Budget() : outer_work_(std::exchange(meters.work, 0)) {
  if (meters.budgets++ == 0) meters.held = 0;
}

Budget::~Budget() {
  --meters.budgets;
  meters.work = outer_work_;
}

Step::Step(Span span) {
  count_work(kItemsPerStep);
  if (meters.work > kMostSteps * kItemsPerStep) {
    refuse(
        span, fmt::format("this takes more than {} steps to work out at compile time", kMostSteps),
        "use a loop over range() in the kernel, or compute the values on the host and pass them");
  }
  if (std::cmp_greater(meters.held, kMostHeldItems)) {
    refuse(span,
           fmt::format("compile-time values can hold at most {} items at once", kMostHeldItems),
           "pass arrays to the kernel");
  }
  if (meters.nesting >= kMostNesting || stack_is_low())
    refuse(span, "this is nested too deeply", "name some of its parts, or use a loop");
  ++meters.nesting;
}

Step::~Step() { --meters.nesting; }

Held::Held(std::size_t items) : items_(items) { meters.held += static_cast<std::int64_t>(items); }
Held::~Held() { meters.held -= static_cast<std::int64_t>(items_); }

void count_work(std::size_t items) { meters.work += items; }

std::shared_ptr<const std::vector<Value>> hold_items(std::vector<Value> items) {
  count_work(items.size());
  const auto held = std::make_shared<const HeldItems>(std::move(items));
  return {held, &held->items};
}

}  // namespace clyth::frontend
