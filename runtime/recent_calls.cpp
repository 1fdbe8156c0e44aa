#include "runtime/recent_calls.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/errors.hpp"
#include "runtime/winners.hpp"

namespace clyth::runtime {

struct RecentCall {
  /// A short cut to one of the call's arguments.
  struct Seen {
    const ArrayLayout* layout;
    const Number* number;
    bool is_positional;
  };

  RecentCall(const KernelDefinition& kernel, const KernelDefinition& chosen,
             std::vector<CallArgument> arguments, const Geometry& geometry)
      : call(chosen, std::move(arguments), geometry) {
    // The kernel owns this, so this must not own the kernel.
    if (&chosen.state() != &kernel.state()) winner = chosen;
    for (CallArgument& argument : call.arguments) {
      seen.push_back({std::get_if<ArrayLayout>(&argument.value),
                      std::get_if<Number>(&argument.value), argument.keyword.empty()});
    }
  }

  std::optional<KernelDefinition> winner;
  driver::PlannedCall call;
  std::vector<Seen> seen;
  std::uint64_t digest = 0;    ///< Of the sizes, to pass over most calls at a glance.
  std::uint64_t programs = 0;  ///< The serial of the cache, which stands for a context and device.
  std::uint64_t searches = 0;
  /// False if the plan is unfinished, or has warnings that only one launch is to see.
  bool is_sound = false;
  std::shared_ptr<const Variant> variant;  ///< The one that `program` is for.
  Program* program = nullptr;
};

struct RecentCalls : driver::Shelf::Item {
  std::vector<std::unique_ptr<RecentCall>> calls;  ///< Latest first.
};

namespace {

using detail::Operand;

/// Enough for a few types and sizes that take turns, and few enough to search quickly.
constexpr std::size_t kMostRecent = 8;

enum class Likeness : std::uint8_t {
  None,
  Form,   ///< The same keywords, kinds and types, so the same parameters and the same winner.
  Sizes,  ///< And the same shapes, launch sizes and constants. Numbers and buffers may differ.
};

/// Shapes are too short for `memcmp` to pay.
inline bool same(const Shape& a, const Shape& b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

inline Likeness likeness(const ArrayLayout& now, const ArrayLayout* then) {
  if (then == nullptr || now.dtype != then->dtype || now.shape.size() != then->shape.size())
    return Likeness::None;
  const bool is_same = same(now.shape, then->shape) && same(now.strides, then->strides) &&
                       now.offset == then->offset && now.origin == then->origin &&
                       now.writable == then->writable;
  return is_same ? Likeness::Sizes : Likeness::Form;
}

/// Of anything but an array or a number.
Likeness likeness(const Argument& now, const CallArgument& earlier) {
  if (const auto* image = std::get_if<Image>(&now.value)) {
    const auto* then = std::get_if<ArrayLayout>(&earlier.value);
    if (then == nullptr || image->layout().image != then->image) return Likeness::None;
    return likeness(image->layout(), then);
  }
  if (const auto* group = std::get_if<Group>(&now.value)) {
    const auto* then = std::get_if<Group>(&earlier.value);
    const bool is_same = then != nullptr && group->kind == then->kind && group->size == then->size;
    return is_same ? Likeness::Sizes : Likeness::None;
  }
  if (const auto* vector = std::get_if<VectorValue>(&now.value)) {
    const auto* then = std::get_if<VectorValue>(&earlier.value);
    if (then == nullptr || vector->lanes.size() != then->lanes.size()) return Likeness::None;
    return vector->lanes == then->lanes ? Likeness::Sizes : Likeness::Form;
  }
  if (const auto* shared = std::get_if<Shared>(&now.value)) {
    const auto* then = std::get_if<Shared>(&earlier.value);
    if (then == nullptr) return Likeness::None;
    const bool is_same = shared->dtype == then->dtype && shared->size == then->size;
    return is_same ? Likeness::Sizes : Likeness::Form;
  }
  const auto* then = std::get_if<Constant>(&earlier.value);
  if (then == nullptr) return Likeness::None;
  return std::get<Constant>(now.value) == *then ? Likeness::Sizes : Likeness::Form;
}

Likeness likeness(Operands operands, const Geometry& geometry, const RecentCall& earlier) {
  if (operands.size() != earlier.seen.size()) return Likeness::None;
  const driver::PlannedCall& call = earlier.call;
  Likeness result = Likeness::Sizes;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& now = operands[i];
    const RecentCall::Seen& then = earlier.seen[i];
    if (now.whole != nullptr ? now.whole->keyword != call.arguments[i].keyword
                             : !then.is_positional)
      return Likeness::None;
    if (now.array != nullptr) {
      if (then.layout == nullptr || then.layout->image) return Likeness::None;
      result = std::min(result, likeness(now.array->layout(), then.layout));
    } else if (now.number == nullptr) {
      result = std::min(result, likeness(*now.whole, call.arguments[i]));
    } else if (then.number == nullptr || now.number->scalar != then.number->scalar ||
               now.number->weak != then.number->weak) {
      return Likeness::None;
    }
  }
  const bool is_same = same(geometry.global, call.geometry.global) &&
                       same(geometry.local, call.geometry.local) &&
                       same(geometry.offset, call.geometry.offset);
  return is_same ? result : std::min(result, Likeness::Form);
}

/// Equal for calls whose likeness is Sizes.
std::uint64_t digest_of(Operands operands, const Geometry& geometry) {
  constexpr std::uint64_t kOdd = 1'000'003;
  std::uint64_t digest = 0;
  for (const std::int64_t size : geometry.global) digest = digest * kOdd + size;
  for (const Operand& operand : operands) {
    if (operand.array != nullptr) digest = digest * kOdd + operand.array->size();
  }
  return digest;
}

/// Null unless it is an array or an image.
inline const ArrayLayout* layout_of(const Operand& operand) {
  if (operand.array != nullptr) return &operand.array->layout();
  const auto* image =
      operand.number == nullptr ? std::get_if<Image>(&operand.whole->value) : nullptr;
  return image != nullptr ? &image->layout() : nullptr;
}

void copy(const Operand& operand, CallArgument& to) {
  if (const ArrayLayout* layout = layout_of(operand)) {
    to.value = *layout;
  } else if (operand.number != nullptr) {
    to.value = *operand.number;
  } else {
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, Array> && !std::is_same_v<T, Image>) to.value = value;
        },
        operand.whole->value);
  }
}

/// A plan depends on which arrays share an allocation, and not on which allocation that is.
bool share_alike(Operands operands, std::span<const RecentCall::Seen> seen) {
  for (std::size_t i = 1; i < seen.size(); ++i) {
    for (std::size_t j = 0; seen[i].layout != nullptr && j < i; ++j) {
      if (seen[j].layout == nullptr) continue;
      if ((seen[i].layout->allocation == seen[j].layout->allocation) !=
          (layout_of(operands[i])->allocation == layout_of(operands[j])->allocation))
        return false;
    }
  }
  return true;
}

/// Takes in the numbers of a call of the same sizes. False if the plan must be made again.
bool patch(Operands operands, RecentCall& earlier) {
  bool has_moved = false;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& now = operands[i];
    const RecentCall::Seen& then = earlier.seen[i];
    if (then.layout != nullptr) {
      has_moved |= layout_of(now)->allocation != then.layout->allocation;
    } else if (then.number != nullptr && *now.number != *then.number &&
               !earlier.call.set_number(i, *now.number)) {
      return false;
    }
  }
  return !has_moved || share_alike(operands, earlier.seen);
}

std::unique_ptr<RecentCall> first_call(const KernelDefinition& kernel, const Device& device,
                                       Operands operands, const Geometry& geometry) {
  std::vector<CallArgument> arguments(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].whole != nullptr) arguments[i].keyword = operands[i].whole->keyword;
    copy(operands[i], arguments[i]);
  }
  const KernelDefinition winner = winner_for(kernel, device, arguments);
  return std::make_unique<RecentCall>(kernel, winner, std::move(arguments), geometry);
}

}  // namespace

PlanLoan::PlanLoan(const KernelDefinition& kernel, const Stream& stream, Operands operands,
                   const Geometry& geometry)
    : kernel_(kernel),
      shelf_(driver::shelf_of(kernel)),
      stream_(stream),
      recent_(static_cast<RecentCalls*>(shelf_.take().release())) {
  if (!recent_) recent_ = std::make_unique<RecentCalls>();
  auto& calls = recent_->calls;
  const std::uint64_t programs = stream.programs().serial();
  const std::uint64_t searches = searches_so_far();
  const auto likeness_of = [&](const RecentCall& earlier) {
    const bool is_usable =
        earlier.is_sound && earlier.programs == programs && earlier.searches == searches;
    return is_usable ? likeness(operands, geometry, earlier) : Likeness::None;
  };

  const std::uint64_t digest = digest_of(operands, geometry);
  auto found = calls.begin();
  while (found != calls.end() &&
         ((*found)->digest != digest || likeness_of(**found) != Likeness::Sizes))
    ++found;
  const bool has_sizes = found != calls.end();
  if (!has_sizes) {
    if (calls.size() < kMostRecent || likeness_of(*calls.back()) == Likeness::None) {
      if (calls.size() == kMostRecent) calls.pop_back();
      calls.push_back(first_call(kernel, stream.device(), operands, geometry));
      calls.back()->programs = programs;
      calls.back()->searches = searches;
    }
    found = calls.end() - 1;
  }
  for (; found != calls.begin(); --found) std::iter_swap(found, found - 1);
  RecentCall& latest = **found;
  call_ = &latest.call;
  if (has_sizes && patch(operands, latest)) return;

  latest.digest = digest;
  call_->geometry = geometry;
  for (std::size_t i = 0; i < operands.size(); ++i) copy(operands[i], call_->arguments[i]);
  make_plan(stream.device().info().target);
}

PlanLoan::~PlanLoan() { shelf_.put(std::move(recent_)); }

void PlanLoan::make_plan(const Target& target) {
  RecentCall& latest = *recent_->calls.front();
  latest.is_sound = false;
  call_->make_plan(target);
  for (const Diagnostic& warning : call_->plan.warnings) warn(warning);
  latest.is_sound = call_->plan.warnings.empty();
}

void PlanLoan::plan_for_groups_of(std::size_t most) {
  Target smaller = stream_.device().info().target;
  smaller.max_group_size = static_cast<std::int64_t>(most);
  make_plan(smaller);
}

Program& PlanLoan::program() {
  RecentCall& latest = *recent_->calls.front();
  if (latest.variant != call_->plan.variant) {
    latest.program = &stream_.programs().get(call_->plan.variant);
    latest.variant = call_->plan.variant;
  }
  return *latest.program;
}

}  // namespace clyth::runtime
