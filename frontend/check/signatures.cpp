#include "frontend/check/signatures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/specializer.hpp"
#include "frontend/object.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;

/// `Vec.__add__` is `Vec.add`.
std::string function_name(const Closure& closure) {
  std::string_view name = closure.name();
  if (!closure.owner) return std::string(name);
  if (name.size() > 4 && name.starts_with("__") && name.ends_with("__"))
    name = name.substr(2, name.size() - 4);
  return fmt::format("{}.{}", closure.owner->name, name);
}

Value identify_arrays(const Value& value) {
  if (!value.has(Kind::Array)) return value;
  Value result = map_items(value, [](const Value& item) { return identify_arrays(item); });
  if (value.is(Kind::Array) && value.expr && value.id == 0) result.id = value.expr->index + 1;
  return result;
}

/// Arrays change in memory, and need not be returned.
bool holds_objects(const Value& value) {
  return value.has_identity() && ((value.id > 0 && !value.is(Kind::Array)) ||
                                  std::ranges::any_of(value.items(), holds_objects));
}

const Value* find_passed(const Context& ctx, const Locals& locals, Identity id, bool in_unions) {
  for (std::size_t slot = 0; slot < ctx.slots.size(); ++slot) {
    if (ctx.slots[slot].frame != nullptr || locals[slot].state != Binding::State::Bound) continue;
    if (const Value* found = find_identity(locals[slot].value, id, in_unions)) return found;
  }
  return nullptr;
}

/// One of the caller's objects, as a path leaves it.
Value final_state(const Context& ctx, const Edge& edge, const Locals& entry, Identity id) {
  for (const bool in_unions : {false, true}) {
    if (const Value* found = find_passed(ctx, edge.locals, id, in_unions)) return *found;
  }
  // On this path the union that brought it has turned out to hold something else.
  if (find_passed(ctx, entry, id, false) == nullptr && aliases_of(ctx, id).empty())
    return *find_passed(ctx, entry, id, true);
  Value lost = Value::of(
      Kind::Lost,
      fmt::format("'{}' may have changed this object, and only run time knows", ctx.function.name));
  lost.id = id;
  return lost;
}

/// The parameter through which an object came.
std::string name_of(const Context& ctx, const Locals& entry, Identity id) {
  for (std::size_t slot = 0; slot < ctx.root.scope->locals.size(); ++slot) {
    if (find_identity(entry[slot].value, id, true) != nullptr) return ctx.slots[slot].name;
  }
  return "captured";
}

void add_changed_objects(const Context& ctx, std::vector<Edge>& returns, const Locals& entry) {
  for (Edge& edge : returns) edge.value = Value::of(Kind::Tuple, std::vector{edge.value});
  for (const Identity id : ctx.changed_parameters) {
    const Value* original = find_passed(ctx, entry, id, true);
    const auto returns_it = [&](const Edge& edge) {
      return find_identity(edge.value, id, false) != nullptr;
    };
    if (original == nullptr || original->is(Kind::Array) ||
        std::ranges::all_of(returns, returns_it))
      continue;
    for (Edge& edge : returns) {
      std::vector<Value> items(edge.value.items().begin(), edge.value.items().end());
      items.push_back(final_state(ctx, edge, entry, id));
      edge.value = edge.value.with_items(std::move(items));
    }
  }
}

[[noreturn]] void fail_to_merge(const Context& ctx, const std::vector<Edge>& returns,
                                const Edge& edge, const Value& others) {
  const Value& own = edge.value.items()[0];
  const Value& other = others.items()[0];
  Diagnostic error = ir::error_at(
      edge.span,
      fmt::format("this returns {}, but another 'return' gives {}", describe(own), describe(other)),
      merge_hint(edge.value, others));
  if (are_alike(own, other) && !own.children) {
    error.message =
        fmt::format("'{}' leaves an object with other types here than at its first 'return'",
                    ctx.function.name);
  }
  error.notes.push_back({"the first 'return' is here", returns.front().span.location()});
  throw CompileError(std::move(error));
}

void emit_return(Context& ctx, const Edge& edge, const Value& merged) {
  const Override out(ctx.out, &ctx.patches[edge.slot]);
  const Override span(ctx.span, edge.span);
  ir::Return stmt = ir::return_zeros(ctx.function);
  const auto first = static_cast<ir::VarId>(ctx.function.variables.size());
  const Value target =
      map_leaves(merged, "result", [&](const ExprPtr& leaf, const std::string& name) {
        if (leaf->op != ir::Op::Argument) return leaf;
        return ctx.function.read(ctx.function.add_variable(name, leaf->type, Role::Temporary));
      });
  ir::Body moves;
  {
    const Override inner(ctx.out, &moves);
    transfer(ctx, {edge.value, edge.span}, target);
  }
  const auto result_of = [&](const ir::Stmt& move) {
    const auto* assign = move.as<ir::Assign>();
    const bool is_result = assign != nullptr && assign->target >= first &&
                           assign->target < first + std::ssize(stmt.values);
    return is_result ? assign->target - first : -1;
  };
  for (ir::Stmt& move : moves) {
    if (const int result = result_of(move); result >= 0) {
      stmt.values[result] = move.as<ir::Assign>()->value;
      continue;
    }
    // What is assigned only under a condition is zero otherwise.
    ir::walk(move, [&](const ir::Stmt& inner) {
      const int result = result_of(inner);
      if (result < 0 || !is_static(*stmt.values[result])) return;
      emit(ctx, ir::Assign{first + result,
                           std::exchange(stmt.values[result], ctx.function.read(first + result))});
    });
    ctx.out->push_back(std::move(move));
  }
  emit(ctx, std::move(stmt));
}

}  // namespace

Crossing::Crossing(Context& caller, const Value& given, Span span)
    : caller_(caller), span_(span), signature_(renumber(given, ir::boolean(true))) {}

Value Crossing::renumber(const Value& value, const ExprPtr& is_there) {
  if (!value.has_identity()) return value;
  Identity id = value.id;
  if (id > 0) {
    const auto known =
        std::ranges::find(passed_, id, [](const Passed& passed) { return passed.value.id; });
    id = known - passed_.begin() + 1;
    if (known == passed_.end()) {
      passed_.push_back({value, is_there});
    } else {
      known->is_there = ir::binary(ir::Op::Or, known->is_there, is_there);
    }
  }
  std::size_t position = 0;
  Value result = map_items(value, [&](const Value& item) {
    if (!value.is(Kind::Union)) return renumber(item, is_there);
    return renumber(item, ir::binary(ir::Op::And, is_there, holds_item(value, position++)));
  });
  result.id = id;
  result.is_copy = false;
  return result;
}

void Crossing::require_apart(Span reason) const {
  for (const Passed& one : passed_) {
    const auto is_alias = [&](const Passed& other) {
      return may_alias(caller_, one.value.id, other.value.id);
    };
    const bool may_be_constant = !one.value.is(Kind::Array) && may_alias(caller_, one.value.id, 0);
    if (may_be_constant || std::ranges::any_of(passed_, is_alias)) {
      Diagnostic error = ir::error_at(
          span_, fmt::format("only run time knows which {} this passes", describe(one.value)),
          "make the call in each branch");
      error.notes.push_back({"it matters here", reason.location()});
      throw CompileError(std::move(error));
    }
    std::vector<Identity> ids = aliases_of(caller_, one.value.id);
    ids.push_back(one.value.id);
    if (!caller_.assumes_apart && std::ranges::any_of(ids, is_parameter))
      caller_.assumes_apart = reason;
  }
}

Value Crossing::restore(const Value& value) {
  if (!value.has_identity()) return value;
  Value result = map_items(value, [&](const Value& item) { return restore(item); });
  if (is_parameter(value.id)) {
    result.id = passed_[value.id - 1].value.id;
    result.is_copy = passed_[value.id - 1].value.is_copy;
  } else if (value.id > 0) {
    const auto [entry, added] = made_.try_emplace(value.id);
    result.id = added ? entry->second = new_identity() : entry->second;
  }
  return result;
}

void Crossing::write_back(const Passed& passed, const Value& values) {
  const Value& old = passed.value;
  for (const Passed& other : passed_) {
    const bool is_shared = old.is(Kind::Array) && !old.is_copy && !other.value.is_copy;
    if (is_shared || !may_alias(caller_, old.id, other.value.id)) continue;
    fail(span_,
         fmt::format("this changes a {} that may also be another of its arguments", describe(old)),
         "which object changes must be known at compile time; make the call in each branch");
  }
  if (old.is(Kind::Array)) return note_change(caller_, old, span_);
  const Value* now = find_identity(values, old.id, false);
  if (now == nullptr) now = find_identity(values, old.id, true);
  if (now == nullptr) return;
  const auto update = [&] {
    change(caller_, old, span_, [&](const Value&) { return *now; });
    return Value();
  };
  choose(
      caller_, passed.is_there, update, [] { return Value(); }, span_);
}

Value Crossing::receive(const Value& values, const std::set<Identity>& changed,
                        std::span<const std::pair<Identity, Identity>> aliases) {
  const Value own = take_back(caller_, restore(values));
  // What is Lost goes first, so that it stays only where nothing newer replaces its holder.
  for (const bool is_lost : {true, false}) {
    for (const Identity id : changed) {
      const Value* now = find_identity(own, passed_[id - 1].value.id, false);
      if (is_lost == (now != nullptr && now->is(Kind::Lost))) write_back(passed_[id - 1], own);
    }
  }
  for (const auto& [made, other] : aliases) {
    const Identity id = made_.at(made);
    const Identity alias = restore({.id = other}).id;
    for (const Identity further : aliases_of(caller_, alias)) add_alias(caller_, id, further);
    add_alias(caller_, id, alias);
  }
  return own.items()[0];
}

void enter_function(Context& ctx, const Value& signature, bool is_kernel) {
  const Closure& closure = signature.items()[0].closure();
  ctx.function.name = function_name(closure);
  ctx.function.span = ctx.span = closure.span();
  const ast::Scope& scope = ctx.specializer.scope_of(*closure.node);

  bool is_home = false;
  const auto declare = [&](const ExprPtr& leaf, const std::string& name) {
    if (ctx.evaluating()) return leaf;
    const ir::VarId id = ctx.function.add_parameter(name, leaf->type, is_kernel ? leaf : nullptr);
    if (is_home && leaf->type->is_number()) ctx.homes.emplace(std::pair(name, leaf->type), id);
    return ctx.function.read(id);
  };
  const auto is_reassigned = [&](std::size_t i) { return scope.rebound[i] || scope.cells[i]; };
  std::vector<Value> arguments;
  for (const Value& argument : signature.items().subspan(1)) {
    const std::size_t i = arguments.size();
    // The host reads a kernel's parameters too, so those must keep their values.
    is_home = !is_kernel && !(is_reassigned(i) && holds_objects(argument));
    arguments.push_back(map_leaves(is_kernel ? identify_arrays(argument) : argument,
                                   std::string(scope.locals[i]), declare));
  }
  is_home = false;
  open_frame(ctx, ctx.root, map_leaves(signature.items()[0], "", declare), arguments);

  // The caller's objects stay in slots that are always live, where each `return` finds them.
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!holds_objects(arguments[i])) continue;
    if (!is_reassigned(i)) {
      ctx.slots[i].frame = nullptr;
      continue;
    }
    ctx.add_slot({fmt::format("given.{}", scope.locals[i]), nullptr, ++ctx.specializer.serials},
                 {Binding::State::Bound, arguments[i]});
  }
}

std::optional<Value> merge_returns(Context& ctx, std::vector<Edge>& returns, const Locals& entry) {
  if (returns.empty()) return std::nullopt;
  add_changed_objects(ctx, returns, entry);
  if (ctx.evaluating()) return returns.front().value;
  Value merged = returns.front().value;
  for (const Edge& edge : returns) {
    // An array in a union is not met by the other path's, so each is first merged with itself.
    std::optional<Value> both = merge_values(ctx, merged, edge.value, true);
    if (both && both->has(Kind::Array)) both = merge_values(ctx, *both, *both, true);
    if (!both && merge_values(ctx, merged, edge.value)) throw MustRunInPlace{};
    if (!both) fail_to_merge(ctx, returns, edge, merged);
    merged = std::move(*both);
  }

  ir::Function& function = ctx.function;
  std::size_t position = 0;
  merged = map_items(merged, [&](const Value& item) {
    const std::string name = position++ == 0 ? "result" : name_of(ctx, entry, item.id);
    return map_leaves(item, name, [&](const ExprPtr& leaf, const std::string& leaf_name) {
      if (leaf->type->is_number()) {
        function.results.push_back(leaf->type);
        function.result_names.push_back(leaf_name);
        return ir::leaf(ir::Op::Argument, leaf->type,
                        static_cast<int>(function.results.size()) - 1);
      }
      // An array that outlives the call is allocated by the caller.
      if (function.variables[leaf->index].name.empty())
        function.variables[leaf->index].name = leaf_name;
      if (std::exchange(function.variables[leaf->index].role, Role::Parameter) == Role::Storage) {
        function.parameters.push_back(leaf->index);
      }
      return leaf;
    });
  });
  for (const Edge& edge : returns) emit_return(ctx, edge, merged);
  return merged;
}

}  // namespace clyth::frontend
