// From a call to a plan: a specialization for its types, then a variant for its sizes and layouts.
//
// A variant is compiled for the launch that first needs it. The optimizer may assume anything that
// launch meets, and records each question with its answer. A later launch that gives the same
// answers shares the variant, so exact sizes never matter.
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <numeric>

#include "codegen/print.hpp"
#include "driver/answers.hpp"
#include "driver/explain.hpp"
#include "driver/geometry.hpp"
#include "driver/overlap.hpp"
#include "driver/planned_call.hpp"
#include "frontend/answer.hpp"
#include "ir/linkage.hpp"

namespace clyth {
namespace driver {

struct Specialization {
  std::vector<frontend::Value> signature;
  Checked checked;
  std::list<Compiled> variants;  ///< Each stays where it is, and never changes.
  bool has_warned = false;
  /// It does not compile, so some numbers in groups are to be compile-time values.
  bool needs_constants = false;
  std::optional<frontend::Value> answer;  ///< If there is one, there is no code.
};

/// How a plan came about.
struct Derivation {
  BoundArguments bound;
  std::shared_ptr<Specialization> specialization;
  const Compiled* compiled = nullptr;  ///< Null if there is nothing to run.
  ParameterSet steering = 0;           ///< What anything but the bytes of slots depends on.
  std::vector<ParameterSet> inputs;    ///< Of each slot.
};

namespace {

using State = KernelDefinition::State;

/// Launches that keep giving new answers share what there is, or else take the general variant.
constexpr std::ptrdiff_t kMostVariantsOfAKind = 8;
/// The size of the widest vector, at a multiple of which every buffer of a device starts.
constexpr std::uintptr_t kVectorAlignment = 128;
/// Groups up to this size share their variants.
constexpr std::int64_t kLeastCapacity = 256;
constexpr std::size_t kMostSpecializations = 1024;

/// A number in a group is a run-time value, unless the kernel needs it sooner, as for a shape.
const std::shared_ptr<Specialization>& specialization_for(State& kernel,
                                                          BoundArguments& arguments) {
  auto& known = kernel.specializations;
  const auto found =
      std::ranges::find_if(known, [&](const auto& s) { return arguments.matches(s->signature); });
  if (found != known.end()) {
    std::rotate(known.begin(), found, found + 1);
    if (!known.front()->needs_constants) return known.front();
    arguments.fix_numbers();
    return specialization_for(kernel, arguments);
  }
  auto made = std::make_shared<Specialization>(Specialization{arguments.signature()});
  try {
    made->checked = check(kernel, made->signature, kernel.checked);
  } catch (const frontend::Answer& answer) {
    made->answer = answer.value;
  } catch (const CompileError&) {
    if (!arguments.fix_numbers()) throw;
    made->needs_constants = true;
    specialization_for(kernel, arguments);
  }
  if (known.size() >= kMostSpecializations) known.pop_back();
  // The one with the numbers fixed stays in front.
  const auto place = known.begin() + (made->needs_constants ? 1 : 0);
  known.insert(place, std::move(made));
  return known.front();
}

codegen::Layout layout_of(const ArrayView& view) {
  const ArrayLayout& layout = *view.layout;
  const int lanes = view.element.lanes;
  const bool is_aligned = lanes == 1 || lanes == 3 || layout.origin % view.element.size() == 0;
  if (layout.strides.empty() && layout.offset == 0 && is_aligned) return codegen::Layout::Dense;
  const int last = lanes > 1 ? view.rank : view.rank - 1;
  const bool is_contiguous = last < 0 || view.stride(last) == 1 || layout.shape[last] <= 1;
  return is_contiguous ? codegen::Layout::Rows : codegen::Layout::Strided;
}

LaunchKind classify(const Checked& checked, const BoundArguments& arguments, const Plan& plan,
                    LaunchKind kind) {
  kind.general = false;
  kind.layout = codegen::Layout::Dense;
  kind.small = kind.no_offset = kind.unaliased = true;
  kind.aligned = !kind.is_cpu && !checked.cooperative;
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
      const bool is_written = checked.uses[i].written || checked.uses[j].written;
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

std::vector<std::string> describe(const BoundArguments& arguments, const Compiled& compiled) {
  std::vector<std::string> lines =
      compiled.conditions.describe([&](int i) { return arguments.name(i); });
  const LaunchKind& kind = compiled.kind;
  if (kind.layout == codegen::Layout::Dense) lines.emplace_back("arrays are contiguous");
  if (kind.layout == codegen::Layout::Rows)
    lines.emplace_back("the last axis of each array is contiguous");
  if (kind.aligned && compiled.coarsening.lanes > 1) lines.emplace_back("arrays are aligned");
  if (kind.small) lines.emplace_back("sizes fit 32 bits");
  if (kind.no_offset) lines.emplace_back("there is no global offset");
  if (kind.unaliased) lines.emplace_back("no array that is written overlaps another");
  return lines;
}

Compiled compile(const State& kernel, const Checked& checked, const LaunchKind& kind,
                 const BoundArguments& arguments) {
  Compiled compiled{kind};
  if (!checked.cooperative) {
    compiled.mapping = {kind.dimensions, order_dimensions(checked, kind.dimensions), kind.is_cpu,
                        kind.no_offset, kind.small};
    const std::array order = compiled.mapping->order;
    compiled.mapping->is_tiled = kind.dimensions > 1 && checked.work_items.along_rows[order[1]];
  }
  Recipe recipe{.ranges = {kind.general ? nullptr : &arguments, kind.small, kind.no_offset,
                           kind.dimensions, kernel.checked},
                .arrays = {kind.layout, kind.small, kind.unaliased},
                .mapping = compiled.mapping,
                .for_gpu = !kind.is_cpu,
                .reported_ids = kind.dimensions,
                .tuning = kind.general ? Tuning{.lanes = 1} : kernel.tuning,
                .aligned = kind.aligned,
                .ranged = &compiled.ranged};
  if (kind.group_capacity > 0 && !kernel.is_task) {
    recipe.serialization = {kind.dimensions, kind.group_capacity, kind.small};
    recipe.row = kind.row;
  }
  ir::Program optimized = optimize(checked, recipe, compiled.conditions);
  const Legal legal = legalize(std::move(optimized), recipe);
  compiled.is_serialized = recipe.serialization.has_value();
  compiled.requirements = legal.requirements;
  compiled.coarsening = legal.coarsening;
  const ir::Function& function = legal.program.kernel();
  for (const ir::VarId id : function.parameters)
    compiled.parameters.push_back(function.variables[id]);

  Variant variant{.kernel_name = codegen::legal_name(kernel.name),
                  .build_options = build_options(kernel.fp, kind.exact_divide_sqrt),
                  .sites = describe_sites(legal),
                  .conditions = describe(arguments, compiled),
                  .general = kind.general,
                  .prints = legal.prints};
  for (const ir::ExprPtr& call : legal.requirements.externs) {
    variant.externs.push_back({call->text, call->linkage->source, call->linkage->span.location()});
  }
  codegen::SourceFileWriter writer({variant.kernel_name});
  writer.add(legal.program,
             {variant.kernel_name, legal.requirements, kernel.fp != FloatMode::Exact},
             [](auto) { return std::vector<std::string>(); });
  variant.source = writer.finish({});
  compiled.variant = std::make_shared<const Variant>(std::move(variant));
  return compiled;
}

const Compiled& variant_for(const State& kernel, Specialization& specialization,
                            const Target& target, const BoundArguments& arguments, const Plan& plan,
                            bool may_serialize) {
  using Fit = ir::LaunchConditions::Fit;
  const Tuning::Style style = kernel.tuning.style;
  const LaunchKind general{
      .dimensions = static_cast<int>(plan.geometry.global.size()),
      .is_cpu = style == Tuning::Style::Automatic ? target.is_cpu : style == Tuning::Style::Cpu,
      .exact_divide_sqrt = target.exact_divide_sqrt};
  LaunchKind kind =
      kernel.optimize ? classify(specialization.checked, arguments, plan, general) : general;
  if (!may_serialize) kind.group_capacity = kind.row = 0;
  std::list<Compiled>& variants = specialization.variants;
  const Compiled* usable = nullptr;
  for (const Compiled& compiled : variants) {
    const Fit fit = compiled.kind == kind ? compiled.conditions.fit(arguments) : Fit::Wrong;
    if (fit == Fit::Best) return compiled;
    if (fit == Fit::Right) usable = &compiled;
  }
  if (std::ranges::count(variants, kind, &Compiled::kind) >= kMostVariantsOfAKind) {
    if (usable != nullptr) return *usable;
    kind = general;
    if (const auto found = std::ranges::find(variants, kind, &Compiled::kind);
        found != variants.end())
      return *found;
  }
  return variants.emplace_back(compile(kernel, specialization.checked, kind, arguments));
}

ir::Int128 local_bytes(const Compiled& compiled, const Plan& plan) {
  ir::Int128 bytes = compiled.requirements.local_bytes;
  for (const Plan::Parameter& value : plan.values) {
    if (value.shared_size)
      bytes += ir::Int128{*value.shared_size} * codegen::padded_size(*value.element);
  }
  return bytes;
}

void check_device(const State& kernel, const Compiled& compiled, const Target& target,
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
  require(needs.float_division, target.exact_divide_sqrt || kernel.fp != FloatMode::Exact,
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

void check_private_memory(const State& kernel, const Compiled& compiled, const Target& target,
                          const Plan& plan) {
  const auto items = static_cast<std::int64_t>(plan.local[0] * plan.local[1] * plan.local[2]);
  const std::int64_t each = compiled.requirements.private_bytes;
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

void note_access(const State& kernel, const Checked& checked, const BoundArguments& arguments,
                 Plan& plan) {
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    const ArrayView view = arguments.array(i);
    if (view.layout == nullptr) continue;
    plan.access[*plan.values[i].argument] = {checked.uses[i].read, checked.uses[i].written};
    for (std::size_t j = 0; view.layout->image && j < plan.values.size(); ++j) {
      const ArrayView other = arguments.array(j);
      if (other.layout == nullptr || checked.uses[i].written == checked.uses[j].written ||
          !overlap(view, other))
        continue;
      kernel.refuse("ValueError",
                    fmt::format("arguments '{}' and '{}' are the same {}, and {}() writes to one",
                                arguments.name(std::min(i, j)), arguments.name(std::max(i, j)),
                                other.layout->image ? "image" : "memory", kernel.name),
                    "a kernel either reads an image or writes it", &arguments.declared(i));
    }
    if (checked.uses[i].written && !view.layout->writable) {
      kernel.refuse("ValueError",
                    fmt::format("argument '{}' is read-only, and {}() writes to it",
                                arguments.name(i), kernel.name),
                    {}, &arguments.declared(i));
    }
  }
}

void fill_slot(const Slot& slot, const ir::Variable& parameter, const BoundArguments& arguments,
               Plan& plan) {
  std::byte* bytes = &plan.bytes[slot.start];
  if (parameter.type->is_scalar()) return ir::evaluate(*parameter.host, arguments).store(bytes);
  for (const Number& lane : plan.values[parameter.host->index].vector->lanes) {
    lane.store(bytes);
    bytes += size_of(lane.scalar);
  }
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

/// `compiled` is null if there is nothing to run.
void fill_slots(const Compiled* compiled, Derivation& derivation, Plan& plan) {
  derivation.compiled = compiled;
  if (compiled == nullptr || compiled->variant != plan.variant) {
    plan.variant.reset();
    plan.slots.clear();
    plan.bytes.clear();
    if (compiled != nullptr) {
      plan.variant = compiled->variant;
      plan.slots.reserve(compiled->parameters.size());
      plan.bytes.reserve(compiled->parameters.size() * sizeof(std::int64_t));
      for (const ir::Variable& parameter : compiled->parameters)
        plan.slots.push_back(slot_for(parameter, plan));
    }
    derivation.inputs.resize(plan.slots.size());
  }
  if (compiled == nullptr) return;
  for (std::size_t i = 0; i < plan.slots.size(); ++i) {
    Slot& slot = plan.slots[i];
    const ir::Variable& parameter = compiled->parameters[i];
    derivation.bound.consulted = 0;
    if (slot.kind == Slot::Kind::Bytes) fill_slot(slot, parameter, derivation.bound, plan);
    if (slot.kind == Slot::Kind::Local) {
      // OpenCL refuses local memory of size zero.
      slot.size = std::max<std::int64_t>(*plan.values[parameter.host->index].shared_size, 1) *
                  codegen::padded_size(parameter.type->dtype);
    }
    derivation.inputs[i] = derivation.bound.consulted;
  }
}

/// All that follows binding. The plan may be that of an earlier call.
void complete(State& kernel, const Geometry& geometry, const Target& target, Derivation& derivation,
              Plan& plan, std::string* explanation) {
  BoundArguments& bound = derivation.bound;
  derivation.specialization = specialization_for(kernel, bound);
  if (derivation.specialization->answer) kernel.refuse("TypeError", "this kernel cannot be run");
  if (derivation.specialization->checked.assumes_apart && bound.identify_twins())
    derivation.specialization = specialization_for(kernel, bound);
  Specialization& specialization = *derivation.specialization;
  const Checked& checked = specialization.checked;
  note_access(kernel, checked, bound, plan);
  require_apart(kernel, checked, bound, plan);
  settle_geometry(kernel, checked, geometry, target, bound, plan);

  plan.dimensions = 1;
  plan.global = plan.local = {1, 1, 1};
  plan.offset = {};
  const Compiled* chosen = nullptr;
  if (std::ranges::count(plan.geometry.global, 0) == 0) {
    chosen = &variant_for(kernel, specialization, target, bound, plan, true);
    // It keeps its work-items' variables in local memory.
    if (chosen->is_serialized && local_bytes(*chosen, plan) > target.local_memory)
      chosen = &variant_for(kernel, specialization, target, bound, plan, false);
    const Compiled& compiled = *chosen;
    check_device(kernel, compiled, target, plan);
    lay_out_work_items(compiled.mapping, compiled.coarsening, kernel.tuning.group, target, bound,
                       plan);
    if (compiled.is_serialized) make_groups_work_items(plan);
    check_private_memory(kernel, compiled, target, plan);
  }
  derivation.steering = bound.consulted;
  fill_slots(chosen, derivation, plan);
  plan.warnings.clear();
  if (explanation == nullptr) {
    if (!std::exchange(specialization.has_warned, true)) plan.warnings = checked.warnings;
  } else if (chosen != nullptr) {
    *explanation = explain_launch(kernel, checked, *chosen, plan);
  }
}

Plan blank_plan(const State& kernel, std::size_t arguments) {
  return {.access = std::vector<Access>(arguments), .location = kernel.location};
}

Plan make_plan(State& kernel, std::span<const CallArgument> arguments, const Geometry& geometry,
               const Target& target, std::string* explanation) {
  const std::lock_guard lock(kernel.mutex);
  Plan plan = blank_plan(kernel, arguments.size());
  Derivation derivation{{kernel, arguments, plan}};
  complete(kernel, geometry, target, derivation, plan, explanation);
  return plan;
}

}  // namespace

PlannedCall::PlannedCall(const KernelDefinition& kernel, std::vector<CallArgument> given,
                         Geometry sizes)
    : arguments(std::move(given)),
      geometry(std::move(sizes)),
      plan(blank_plan(kernel.state(), arguments.size())),
      kernel_(kernel.state()) {}

PlannedCall::~PlannedCall() = default;

void PlannedCall::make_plan(const Target& target) {
  const std::lock_guard lock(kernel_.mutex);
  if (derivation_) {
    derivation_->bound.rebind();
  } else {
    derivation_ = std::make_unique<Derivation>(Derivation{{kernel_, arguments, plan}});
  }
  complete(kernel_, geometry, target, *derivation_, plan, nullptr);
}

// This reads only what never changes in the kernel, so it needs no lock.
bool PlannedCall::set_number(std::size_t argument, const Number& number) {
  std::get<Number>(arguments[argument].value) = number;
  const auto value = std::ranges::find(plan.values, argument, &Plan::Parameter::argument);
  const std::size_t parameter = value - plan.values.begin();
  Derivation& derivation = *derivation_;
  if (!value->number || value->is_const || (derivation.steering & set_of(parameter)) != 0)
    return false;
  derivation.bound.renumber(parameter);
  for (std::size_t i = 0; i < derivation.inputs.size(); ++i) {
    if ((derivation.inputs[i] & set_of(parameter)) != 0)
      fill_slot(plan.slots[i], derivation.compiled->parameters[i], derivation.bound, plan);
  }
  return true;
}

}  // namespace driver

Plan KernelDefinition::plan(std::span<const CallArgument> arguments, const Geometry& geometry,
                            const Target& target) const {
  return driver::make_plan(*state_, arguments, geometry, target, nullptr);
}

Constant answer_of(const KernelDefinition& kernel, std::span<const CallArgument> arguments) {
  KernelDefinition::State& state = kernel.state();
  const std::lock_guard lock(state.mutex);
  Plan plan = driver::blank_plan(state, arguments.size());
  driver::BoundArguments bound(state, arguments, plan);
  const std::optional<frontend::Value>& answer = driver::specialization_for(state, bound)->answer;
  if (!answer) state.refuse("TypeError", "the function always raises");
  return Constant(*answer);
}

std::optional<DType> as_dtype(const Constant& type) {
  const frontend::Value& value = type.value();
  if (!value.is(frontend::Kind::Type) || value.type().shape) return std::nullopt;
  return value.type().dtype;
}

std::string KernelDefinition::explain(std::span<const CallArgument> arguments,
                                      const Geometry& geometry, const Target& target) const {
  std::string text = "The global size is zero, so nothing runs.\n";
  driver::make_plan(*state_, arguments, geometry, target, &text);
  return text;
}

}  // namespace clyth
