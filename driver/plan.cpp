// From a call to a plan: a specialization for its types, then a variant for its sizes and layouts.
//
// A variant is compiled for the launch that first needs it. The optimizer may assume anything that
// launch meets, and records each question with its answer. A later launch that gives the same
// answers shares the variant, so exact sizes never matter.
#include <algorithm>
#include <list>

#include "driver/answers.hpp"
#include "driver/arguments.hpp"
#include "driver/compile.hpp"
#include "driver/explain.hpp"
#include "driver/geometry.hpp"
#include "driver/launch_rules.hpp"
#include "driver/overlap.hpp"
#include "driver/planned_call.hpp"
#include "frontend/answer.hpp"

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

const Compiled& variant_for(const State& kernel, Specialization& specialization,
                            const Target& target, const BoundArguments& arguments, const Plan& plan,
                            bool may_serialize) {
  using Fit = ir::LaunchConditions::Fit;
  const LaunchKind general = general_kind(kernel, target, plan);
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
  return variants.emplace_back(compile(kernel, specialization.checked, kind,
                                       kind.general ? nullptr : &arguments,
                                       [&](int i) { return arguments.name(i); }));
}

/// `compiled` is null if there is nothing to run.
void fill_slots(const Compiled* compiled, Derivation& derivation, Plan& plan) {
  derivation.compiled = compiled;
  if (compiled == nullptr || compiled->variant != plan.variant) {
    plan.variant.reset();
    plan.slots.clear();
    plan.bytes.clear();
    if (compiled != nullptr) make_slots(*compiled, plan);
    derivation.inputs.resize(plan.slots.size());
  }
  if (compiled == nullptr) return;
  for (std::size_t i = 0; i < plan.slots.size(); ++i) {
    derivation.bound.consulted = 0;
    fill_slot(plan.slots[i], compiled->parameters[i], derivation.bound, plan);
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
    if (!has_room(*chosen, target, plan))
      chosen = &variant_for(kernel, specialization, target, bound, plan, false);
    lay_out_launch(kernel, *chosen, target, bound, plan);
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
