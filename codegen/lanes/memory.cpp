// Widening of loads, stores and other effects. A lane that is not running touches no memory.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "codegen/lanes/prelude.hpp"
#include "codegen/lanes/widener.hpp"
#include "codegen/print_expr.hpp"
#include "ir/analysis/effects.hpp"

namespace clyth::codegen::lanes {
namespace {

using namespace ir;

/// Of one lane, where each has an address of its own.
constexpr double kGatherCost = 5;
constexpr double kAtomicCost = 20;
/// Of a work-item that uses one element of a cache line, and moves on.
constexpr double kMissCost = 20;

/// A call of the prelude's function for one kind of access.
ExprPtr access_function(std::string_view kind, const Type* vector, const ExprPtr& value,
                        std::vector<ExprPtr> operands) {
  constexpr std::array kSpaces{"global", "local", "constant", "private"};
  std::string name =
      fmt::format("{}{}{}_{}_{}_{}_{}", kPrefix, value ? "store" : "load", kind,
                  kSpaces[static_cast<int>(operands[0]->type->space)], c_type(*operands[1]->type),
                  opencl_name(vector->scalar()), vector->lanes());
  if (value) operands.push_back(value);
  return external(std::move(name), value ? void_type() : vector, std::move(operands));
}

}  // namespace

ExprPtr Widener::Access::at(const ExprPtr& offset) const {
  Expr place = *element;
  place.operands = {pointer, offset};
  place.operands.insert(place.operands.end(), inner.begin(), inner.end());
  return std::make_shared<const Expr>(std::move(place));
}

Widener::Access Widener::locate(const Expr& element) {
  const Wide pointer = evaluate(element[0]);
  if (!pointer.is_uniform()) throw Declined();
  Access access{pointer.parts[0], evaluate(element[1]), &element};
  for (const ExprPtr& index : std::span(element.operands).subspan(2)) {
    const Wide inner = evaluate(index);
    if (!inner.is_uniform()) throw Declined();
    access.inner.push_back(keep(inner.parts[0]));
  }
  if (!access.index.is_uniform() && pointer.type->space == Space::Global)
    findings_.widest_element = std::max(findings_.widest_element, element.type->dtype.size());
  return access;
}

Widener::Parts Widener::elements_of(const Access& access) {
  Parts elements = lanes_of(access.index);
  for (ExprPtr& element : elements) element = access.at(element);
  if (access.index.variance.seems_consecutive || access.index.is_linear())
    ++findings_.split_accesses;
  charge(layout_.lanes);
  return elements;
}

bool Widener::is_aligned(const Access& access) const {
  const Expr& pointer = *access.pointer;
  const Wide& index = access.index;
  return layout_.aligned && !mask() && index.is_linear() && index.variance.stride == 1 &&
         index.early && same(*convert(index.early, first_->type), *first_) &&
         pointer.op == Op::Read && pointer.type->space == Space::Global &&
         kernel_.variables[pointer.index].role == Variable::Role::Parameter;
}

bool Widener::is_one_transfer(const Access& access) const {
  const Expr& element = *access.element;
  return element.text.empty() && element.type->is_scalar() &&
         element.type->scalar() <= Scalar::Float64 && (layout_.packed || is_aligned(access));
}

ExprPtr Widener::transfer(const Access& access, const ExprPtr& value) {
  const Wide& index = access.index;
  const Type* type = number_type(access.pointer->type->scalar(), layout_.lanes);
  const VarId result = kernel_.add_variable("loaded", type, Variable::Role::Named);
  const auto statement = [&](std::string_view kind, Parts operands) -> Stmt {
    operands.insert(operands.begin(), access.pointer);
    ExprPtr call = access_function(kind, type, value, std::move(operands));
    if (value) return {Invoke{{}, std::move(call)}, span_};
    return {Assign{result, std::move(call)}, span_};
  };
  if (!layout_.packed) {
    out_->push_back(statement("aligned", index.parts));
    return kernel_.read(result);
  }

  const ExprPtr running = components_of(evaluate(mask() ? mask() : boolean(true)))[0];
  const auto contiguous = [&](const ExprPtr& first) {
    charge(mask() ? 4 : 2);
    if (mask()) return statement("masked", {first, running});
    const bool is_stream = loops_ == 0 && access.pointer->type->space == Space::Global;
    findings_.streams += is_stream ? 1 : 0;
    return statement(is_stream ? "stream" : "", {first});
  };
  if (index.is_linear() && index.variance.stride == 1) {
    if (strides_far_) findings_.scalar_cost += kMissCost * scalar_weight_;
    out_->push_back(contiguous(index.parts[0]));
    return kernel_.read(result);
  }
  const ExprPtr indices = keep(components_of(index)[0], "indices");
  Stmt apart = statement("apart", {indices, running});
  if (!index.variance.seems_consecutive) {
    charge(kGatherCost * layout_.lanes);
    out_->push_back(std::move(apart));
    return kernel_.read(result);
  }
  const ExprPtr first = lane(indices, 0);
  const ExprPtr expected = binary(Op::Add, convert(first, indices->type), steps(*index.type, 1));
  charge(6);
  findings_.hinders_driver = true;
  emit(If{
      any_lane(binary(Op::NotEqual, indices, expected)), {std::move(apart)}, {contiguous(first)}});
  return kernel_.read(result);
}

Wide Widener::load(const Expr& element) {
  const Access access = locate(element);
  if (access.index.is_uniform()) {
    charge(1);
    return uniform(access.at(access.index.parts[0]));
  }
  if (is_one_transfer(access)) {
    const Wide value = packed(element.type, {transfer(access, nullptr)});
    return layout_.packed ? value : separate(lanes_of(value));
  }
  // Each load gets a name, so that all are under way before the first is used.
  Parts values = elements_of(access);
  const Parts running = lanes_of(evaluate(mask() ? mask() : boolean(true)));
  for (int k = 0; k < layout_.lanes; ++k)
    values[k] = keep(select(running[k], values[k], constant(element.type, 0)), "loaded");
  return separate(std::move(values));
}

/// Runs the first statement if the first lane is running, and so on.
void Widener::in_each_lane(Body statements) {
  const Parts running = mask() ? lanes_of(evaluate(mask())) : Parts();
  for (int k = 0; k < layout_.lanes; ++k) {
    if (running.empty()) {
      emit(std::move(statements[k].node));
    } else {
      emit(If{running[k], {std::move(statements[k])}});
    }
  }
}

void Widener::store(const Store& store) {
  const Expr& element = element_of(store);
  const Wide value = compute(store.value);
  const Access access = locate(element);
  findings_.scalar_cost += 2 * scalar_weight_;
  if (access.pointer->type->space != Space::Private) has_written_ = true;
  const auto place = [&](const ExprPtr& whole) {
    return store.place->op == Op::Load ? whole : swizzle(whole, store.place->text);
  };
  if (access.index.is_uniform() && value.is_uniform())
    return emit(Store{place(access.at(access.index.parts[0])), value.parts[0]});
  if (is_one_transfer(access)) {
    transfer(access, keep(components_of(value)[0]));
    return;
  }
  const Parts values = lanes_of(kept(value));
  const Parts elements = elements_of(access);
  Body stores;
  for (int k = 0; k < layout_.lanes; ++k)
    stores.push_back({Store{place(elements[k]), values[k]}, span_});
  in_each_lane(std::move(stores));
}

void Widener::invoke(const Invoke& invoke) {
  const bool is_atomic = invoke.call->op == Op::Intrinsic;
  std::vector<Parts> operands;
  for (const ExprPtr& operand : invoke.call->operands) {
    operands.push_back(is_atomic && operands.empty() ? elements_of(locate(*operand))
                                                     : lanes_of(kept(compute(operand))));
  }
  has_written_ = true;
  // On a CPU, those on local memory will become plain updates.
  const bool locks = is_atomic && (*(*invoke.call)[0])[0]->type->space == Space::Global;
  const double cost = locks ? kAtomicCost : 2;
  findings_.scalar_cost += cost * scalar_weight_;
  charge(cost * layout_.lanes);

  Body calls;
  Parts results;
  for (int k = 0; k < layout_.lanes; ++k) {
    Parts own;
    for (const Parts& lanes : operands) own.push_back(lanes[k]);
    Invoke call{{}, rebuild(invoke.call, std::move(own))};
    if (!invoke.targets.empty()) {
      call.targets = {kernel_.add_variable("old", invoke.call->type, Variable::Role::Named)};
      results.push_back(kernel_.read(call.targets[0]));
    }
    calls.push_back({std::move(call), span_});
  }
  in_each_lane(std::move(calls));
  if (!results.empty())
    assign(invoke.targets[0], separate(std::move(results)), must_blend(invoke.targets[0]));
}

void Widener::raise(const Invoke& invoke) {
  // The original loop can run these lanes again, if nothing has changed yet.
  if (!has_written_) return emit(Jump{retreat_});
  const Findings before = findings_;
  const Parts running = lanes_of(evaluate(mask() ? mask() : boolean(true)));
  Parts operands;
  for (const ExprPtr& operand : invoke.call->operands) {
    const Wide value = evaluate(operand);
    const Parts lanes = value.is_uniform() ? value.parts : lanes_of(value);
    ExprPtr of_first_running = lanes.back();
    for (std::size_t k = lanes.size() - 1; k-- > 0;)
      of_first_running = select(running[k], lanes[k], of_first_running);
    operands.push_back(std::move(of_first_running));
  }
  emit(Invoke{{}, rebuild(invoke.call, std::move(operands))});
  emit(Return{});
  findings_ = before;
}

}  // namespace clyth::codegen::lanes
