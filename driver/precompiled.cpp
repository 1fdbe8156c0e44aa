#include "driver/precompiled.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "driver/geometry.hpp"
#include "driver/launch_rules.hpp"
#include "driver/overlap.hpp"
#include "ir/images.hpp"

namespace clyth::driver {
namespace {

/// Whether a variant that assumes `assumed` can run a launch that meets `met`.
bool serves(const LaunchKind& assumed, const LaunchKind& met) {
  return assumed.dimensions == met.dimensions && assumed.is_cpu == met.is_cpu &&
         assumed.layout >= met.layout && (met.small || !assumed.small) &&
         (met.no_offset || !assumed.no_offset) && (met.unaliased || !assumed.unaliased) &&
         (met.aligned || !assumed.aligned) &&
         (assumed.group_capacity == 0 || assumed.group_capacity >= met.group_capacity);
}

const Compiled& variant_for(const Precompiled& kernel, const LaunchArguments& arguments,
                            const Target& target, const Plan& plan) {
  const LaunchKind kind =
      classify(kernel.usage, arguments, plan, general_kind(kernel.facts, target, plan));
  for (const Compiled& compiled : kernel.variants) {
    if (serves(compiled.kind, kind) && has_room(compiled, target, plan) &&
        compiled.conditions.fit(arguments) != ir::LaunchConditions::Fit::Wrong) {
      return compiled;
    }
  }
  const int dimensions = kernel.variants.back().kind.dimensions;
  kernel.facts.refuse(
      "ValueError",
      fmt::format("{}() was compiled for launches of {} dimension{}, and this has {}",
                  kernel.facts.name, dimensions, dimensions == 1 ? "" : "s", kind.dimensions));
}

}  // namespace

PrecompiledArguments::PrecompiledArguments(const Precompiled& kernel,
                                           std::span<const CallArgument> arguments, Plan& plan)
    : LaunchArguments(arguments, plan), kernel_(kernel) {
  plan.values.resize(kernel.usage.uses.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    plan.values[kernel.parameters[i].index].argument = i;
    take(kernel.parameters[i], arguments[i]);
  }
  for (const Precompiled::Parameter& parameter : kernel.parameters) fall_back(parameter.index);
}

const Precompiled::Parameter& PrecompiledArguments::declared(std::size_t parameter) const {
  return kernel_.parameters[*plan_.values[parameter].argument];
}

std::string PrecompiledArguments::name(std::size_t parameter) const {
  return declared(parameter).name;
}

Location PrecompiledArguments::place(std::size_t parameter) const {
  return declared(parameter).location;
}

void PrecompiledArguments::take(const Precompiled::Parameter& parameter,
                                const CallArgument& argument) {
  Plan::Parameter& value = plan_.values[parameter.index];
  const ir::Type& type = *parameter.type;
  const auto contradict = [&](const std::string& given, std::string hint) {
    refuse(
        parameter.index, "TypeError",
        fmt::format("argument '{}' must be {}, and it is {}", parameter.name, type.name(), given),
        std::move(hint));
  };
  if (const auto* number = std::get_if<Number>(&argument.value)) value.number = *number;
  if (const auto* vector = std::get_if<VectorValue>(&argument.value)) value.vector = *vector;
  if (type.is_array()) value.element = type.dtype;
  if (const auto* shared = std::get_if<Shared>(&argument.value)) {
    if (shared->dtype != type.dtype)
      contradict(fmt::format("shared({})", shared->dtype.name()), {});
    if (shared->size.value_or(0) < 0) {
      refuse(parameter.index, "ValueError",
             fmt::format("argument '{}' has a negative size", parameter.name));
    }
    value.shared_size = shared->size.value_or(ir::kDynamic);
  }
  const auto* layout = std::get_if<ArrayLayout>(&argument.value);
  if (layout == nullptr) return;
  if (layout->image) {
    if (*layout->image != ir::image_of(type)) contradict(layout->image->name(), {});
  } else if (auto hint = misfit(*layout, type.dtype, type.shape)) {
    contradict(ir::array_type(layout->dtype, type.space, layout->shape)->name(), std::move(*hint));
  }
}

void PrecompiledArguments::fall_back(std::size_t parameter) {
  Plan::Parameter& value = plan_.values[parameter];
  if (given<Group>(parameter) == nullptr || value.number || value.shared_size) return;
  if (std::ranges::count(waiting_, parameter) > 0) {
    refuse(parameter, "TypeError",
           fmt::format("the value bound to '{}' depends on itself", name(parameter)));
  }
  waiting_.push_back(parameter);
  const Number number = evaluate(declared(parameter).fallback, declared(parameter).name).front();
  waiting_.pop_back();
  if (value.element) {
    value.shared_size = number.integer;
  } else {
    value.number = number;
  }
}

void PrecompiledArguments::fall_back_for(const ir::Expr& expr) {
  if (expr.op == ir::Op::Argument) fall_back(expr.index);
  for (const ir::ExprPtr& operand : expr.operands) fall_back_for(*operand);
}

std::vector<Number> PrecompiledArguments::evaluate(const Formula& formula,
                                                   std::string_view subject) {
  const auto value_of = [&](const ir::ExprPtr& expr) {
    fall_back_for(*expr);
    return ir::evaluate(*expr, *this);
  };
  for (const auto& [condition, exception] : formula.raises) {
    if (value_of(condition).integer == 0) continue;
    throw ArgumentError(
        exception, {.message = fmt::format("the value bound to '{}' raises {}", subject, exception),
                    .location = formula.location});
  }
  std::vector<Number> values(formula.values.size());
  std::ranges::transform(formula.values, values.begin(), value_of);
  return values;
}

void PrecompiledArguments::bind_sizes(std::size_t which, Shape& sizes) {
  for (const Number& size : evaluate(kernel_.sizes[which], kSizeNames[which]))
    sizes.push_back(size.integer);
}

Plan plan(const Precompiled& kernel, std::span<const CallArgument> arguments,
          const Geometry& geometry, const Target& target) {
  const KernelFacts& facts = kernel.facts;
  Plan made{.access = std::vector<Access>(arguments.size()), .location = facts.location};
  PrecompiledArguments bound(kernel, arguments, made);
  note_access(facts, kernel.usage, bound, made);
  require_apart(facts, kernel.usage, bound, made);
  settle_geometry(facts, kernel.usage, geometry, target, bound, made);
  if (std::ranges::count(made.geometry.global, 0) > 0) return made;

  const Compiled& compiled = variant_for(kernel, bound, target, made);
  lay_out_launch(facts, compiled, target, bound, made);
  make_slots(compiled, made);
  for (std::size_t i = 0; i < made.slots.size(); ++i)
    fill_slot(made.slots[i], compiled.parameters[i], bound, made);
  return made;
}

}  // namespace clyth::driver
