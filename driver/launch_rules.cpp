#include "driver/launch_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "driver/geometry.hpp"
#include "driver/overlap.hpp"
#include "ir/ranges/ranges.hpp"

namespace clyth::driver {
namespace {

/// The size of the widest vector, at a multiple of which every buffer of a device starts.
constexpr std::uintptr_t kVectorAlignment = 128;
/// Groups up to this size share their variants.
constexpr std::int64_t kLeastCapacity = 256;

codegen::Layout layout_of(const ArrayView& view) {
  const ArrayLayout& layout = *view.layout;
  const int lanes = view.element.lanes;
  const bool is_aligned = lanes == 1 || lanes == 3 || layout.origin % view.element.size() == 0;
  if (layout.strides.empty() && layout.offset == 0 && is_aligned) return codegen::Layout::Dense;
  const int last = lanes > 1 ? view.rank : view.rank - 1;
  const bool is_contiguous = last < 0 || view.stride(last) == 1 || layout.shape[last] <= 1;
  return is_contiguous ? codegen::Layout::Rows : codegen::Layout::Strided;
}

ir::Int128 local_bytes(const Compiled& compiled, const Plan& plan) {
  ir::Int128 bytes = compiled.requirements.local_bytes;
  for (const Plan::Parameter& value : plan.values) {
    if (value.shared_size)
      bytes += ir::Int128{*value.shared_size} * codegen::padded_size(*value.element);
  }
  return bytes;
}

void check_device(const KernelFacts& kernel, const Compiled& compiled, const Target& target,
                  const Plan& plan) {
  const codegen::Requirements& needs = compiled.requirements;
  const std::string_view device =
      target.name.empty() ? std::string_view("the device") : target.name;
  const auto require = [&](const std::optional<ir::Span>& place, bool is_present,
                           std::string_view what, std::string_view hint) {
    if (!place || is_present) return;
    throw CompileError(ir::error_at(
        *place, fmt::format("this needs {}, which {} lacks", what, device), std::string(hint)));
  };
  require(needs.doubles, target.fp64, "double precision (cl_khr_fp64)",
          "use float32 arrays, and real=float32 for Python's float");
  require(needs.long_atomics, target.int64_atomics, "64-bit atomics (cl_khr_int64_base_atomics)",
          "use a 32-bit array");
  require(needs.extended_long_atomics, target.int64_extended_atomics,
          "64-bit atomic min, max and logic (cl_khr_int64_extended_atomics)", "use a 32-bit array");
  // Code that was compiled for this device rounds by itself.
  require(needs.float_division,
          target.exact_divide_sqrt ||
              compiled.variant->build_options.find("correctly") == std::string::npos,
          "correctly rounded float32 division and square roots", R"(use fp="default", or float64)");
  require(needs.solid_image_writes, target.image3d_writes,
          "writes to images of three dimensions (cl_khr_3d_image_writes)",
          "write to an image2d_array, or to an array");
  const auto limit = [&](ir::Int128 bytes, std::int64_t most, std::string_view space) {
    if (bytes <= most) return;
    kernel.refuse("ValueError",
                  fmt::format("{}() needs {} bytes of {} memory, and the limit on {} is {}",
                              kernel.name, bytes, space, device, most));
  };
  limit(local_bytes(compiled, plan), target.local_memory, "local");
  limit(needs.constant_bytes, target.constant_memory, "constant");
}

void check_private_memory(const KernelFacts& kernel, const Compiled& compiled, const Target& target,
                          const Plan& plan) {
  const auto items = static_cast<std::int64_t>(plan.local[0] * plan.local[1] * plan.local[2]);
  const std::int64_t each = compiled.requirements.private_bytes;
  if (each > target.private_memory_each) {
    kernel.refuse("ValueError",
                  fmt::format("{}() needs {} bytes of private memory for each work-item, and the "
                              "limit on {} is {}",
                              kernel.name, each, target.name, target.private_memory_each),
                  "pass the arrays as arguments");
  }
  if (each <= target.private_memory / items) return;
  kernel.refuse(
      "ValueError",
      fmt::format("{}() needs {} bytes of private memory for a work-group of {}, and the "
                  "limit on {} is {}",
                  kernel.name, ir::Int128{each} * items, items,
                  target.name.empty() ? "the device" : target.name, target.private_memory),
      items > 1 ? "use smaller work-groups, or pass the arrays as arguments"
                : "pass the arrays as arguments");
}

Slot slot_for(const ir::Variable& parameter, Plan& plan) {
  const ir::Type& type = *parameter.type;
  if (!parameter.host)
    return {type.scalar() == Scalar::Int64 ? Slot::Kind::Output : Slot::Kind::Faults};
  if (type.is_array() || type.is_image()) {
    const Plan::Parameter& value = plan.values[parameter.host->index];
    if (value.shared_size) return {Slot::Kind::Local};
    return {Slot::Kind::Buffer, *value.argument};
  }
  const Slot slot{.start = plan.bytes.size(),
                  .size = static_cast<std::size_t>(codegen::padded_size(type.dtype))};
  plan.bytes.resize(slot.start + slot.size);
  return slot;
}

}  // namespace

void note_access(const KernelFacts& kernel, const Usage& usage, const LaunchArguments& arguments,
                 Plan& plan) {
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    const ArrayView view = arguments.array(i);
    if (view.layout == nullptr) continue;
    plan.access[*plan.values[i].argument] = {usage.uses[i].read, usage.uses[i].written};
    for (std::size_t j = 0; view.layout->image && j < plan.values.size(); ++j) {
      const ArrayView other = arguments.array(j);
      if (other.layout == nullptr || usage.uses[i].written == usage.uses[j].written ||
          !overlap(view, other))
        continue;
      arguments.refuse(
          i, "ValueError",
          fmt::format("arguments '{}' and '{}' are the same {}, and {}() writes to one",
                      arguments.name(std::min(i, j)), arguments.name(std::max(i, j)),
                      other.layout->image ? "image" : "memory", kernel.name),
          "a kernel either reads an image or writes it");
    }
    if (usage.uses[i].written && !view.layout->writable) {
      arguments.refuse(i, "ValueError",
                       fmt::format("argument '{}' is read-only, and {}() writes to it",
                                   arguments.name(i), kernel.name));
    }
  }
}

LaunchKind general_kind(const KernelFacts& kernel, const Target& target, const Plan& plan) {
  const Tuning::Style style = kernel.tuning.style;
  return {.dimensions = static_cast<int>(plan.geometry.global.size()),
          .is_cpu = style == Tuning::Style::Automatic ? target.is_cpu : style == Tuning::Style::Cpu,
          .exact_divide_sqrt = target.exact_divide_sqrt};
}

LaunchKind classify(const Usage& usage, const LaunchArguments& arguments, const Plan& plan,
                    LaunchKind kind) {
  kind.general = false;
  kind.layout = codegen::Layout::Dense;
  kind.small = kind.no_offset = kind.unaliased = true;
  kind.aligned = !kind.is_cpu && !usage.cooperative;
  for (int d = 0; d < kind.dimensions; ++d) {
    kind.no_offset = kind.no_offset && plan.geometry.offset[d] == 0;
    kind.small = kind.small && plan.geometry.offset[d] + plan.geometry.global[d] <= ir::kSmall;
  }
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    const ArrayView view = arguments.array(i);
    if (view.layout == nullptr) continue;
    kind.layout = std::max(kind.layout, layout_of(view));
    kind.aligned = kind.aligned && view.layout->origin % kVectorAlignment == 0;
    kind.small = kind.small && reach_of(view).high <= ir::kSmall &&
                 std::ranges::all_of(view.shape(), [](std::int64_t n) { return n <= ir::kSmall; });
    for (std::size_t j = 0; j < i; ++j) {
      const ArrayView other = arguments.array(j);
      const bool is_written = usage.uses[i].written || usage.uses[j].written;
      if (is_written && other.layout != nullptr && overlap(view, other)) kind.unaliased = false;
    }
  }
  kind.aligned = kind.aligned && kind.no_offset && kind.layout == codegen::Layout::Dense;
  if (const Shape& local = plan.geometry.local; kind.is_cpu && !local.empty()) {
    const auto items =
        std::accumulate(local.begin(), local.end(), std::int64_t{1}, std::multiplies<>());
    kind.group_capacity = kLeastCapacity;
    while (kind.group_capacity < items) kind.group_capacity *= 2;
    // A size that the compiler chose follows the arrays', which must not pick the variant.
    kind.row = plan.chose_local || local[0] >= 16 || local[0] < 4 ? 16 : local[0] < 8 ? 4 : 8;
    if (items == 1 && !plan.chose_local) kind.row = 1;
  }
  return kind;
}

bool has_room(const Compiled& compiled, const Target& target, const Plan& plan) {
  return !compiled.is_serialized || local_bytes(compiled, plan) <= target.local_memory;
}

void lay_out_launch(const KernelFacts& kernel, const Compiled& compiled, const Target& target,
                    LaunchArguments& arguments, Plan& plan) {
  check_device(kernel, compiled, target, plan);
  lay_out_work_items(compiled.mapping, compiled.coarsening, kernel.tuning.group, target, arguments,
                     plan);
  if (compiled.is_serialized) make_groups_work_items(plan);
  check_private_memory(kernel, compiled, target, plan);
}

void make_slots(const Compiled& compiled, Plan& plan) {
  plan.variant = compiled.variant;
  plan.slots.reserve(compiled.parameters.size());
  plan.bytes.reserve(compiled.parameters.size() * sizeof(std::int64_t));
  for (const ir::Variable& parameter : compiled.parameters)
    plan.slots.push_back(slot_for(parameter, plan));
}

void fill_slot(Slot& slot, const ir::Variable& parameter, const LaunchArguments& arguments,
               Plan& plan) {
  if (slot.kind == Slot::Kind::Local) {
    // OpenCL refuses local memory of size zero.
    slot.size = std::max<std::int64_t>(*plan.values[parameter.host->index].shared_size, 1) *
                codegen::padded_size(parameter.type->dtype);
  }
  if (slot.kind != Slot::Kind::Bytes) return;
  std::byte* bytes = &plan.bytes[slot.start];
  if (parameter.type->is_scalar()) return ir::evaluate(*parameter.host, arguments).store(bytes);
  for (const Number& lane : plan.values[parameter.host->index].vector->lanes) {
    lane.store(bytes);
    bytes += size_of(lane.scalar);
  }
}

}  // namespace clyth::driver
