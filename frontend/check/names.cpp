// Reading and binding names.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"
#include "frontend/object.hpp"
#include "frontend/view.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;
using State = Binding::State;

const Value* find_in_comprehension(const Frame& frame, ast::Identifier name) {
  const auto found = std::find_if(frame.comprehension.rbegin(), frame.comprehension.rend(),
                                  [&](const auto& entry) { return entry.first == name; });
  return found != frame.comprehension.rend() ? &found->second : nullptr;
}

int find_local(const Frame& frame, ast::Identifier name) {
  return frame.scope != nullptr ? frame.scope->find(name) : -1;
}

std::optional<Variable> find_captured(const Context& ctx, const Frame& frame,
                                      ast::Identifier name) {
  if (frame.self < 0) return std::nullopt;
  const Value& self = ctx.locals[frame.self].value;
  const Closure& closure = self.closure();
  const auto found = std::ranges::find(closure.captured, name);
  if (found == closure.captured.end()) return std::nullopt;
  const Value& value = self.items()[closure.defaulted.size() + (found - closure.captured.begin())];
  const auto loan =
      std::ranges::find(closure.borrowed, name, &std::pair<ast::Identifier, int>::first);
  // A method of a class that a function defines is closed before the class has its name.
  if (value.is(Kind::Opaque) && frame.owner && frame.owner->name == name)
    return Variable{class_value(frame.owner)};
  return Variable{value.is(Kind::Itself) ? self : value,
                  loan != closure.borrowed.end() ? loan->second : 0};
}

Value read_slot(Context& ctx, int slot, Span span) {
  const Binding& binding = ctx.locals[slot];
  const std::string& name = ctx.slots[slot].name;
  if (binding.state == State::Conflict) {
    const Value& both = binding.value;
    fail(span,
         fmt::format("'{}' is {} on one path to here and {} on another", name,
                     describe(both.items()[0]), describe(both.items()[1])),
         merge_hint(both.items()[0], both.items()[1]));
  }
  if (binding.state == State::Bound) return binding.value;
  const std::string message = fmt::format(
      "cannot access local variable '{}' where it is not associated with a value", name);
  if (binding.state == State::Maybe) {
    require(ctx, ctx.function.read(bound_flag(ctx, slot)), span, "UnboundLocalError", message);
    return binding.value;
  }
  Diagnostic error = ir::error_at(span, fmt::format("'{}' is read before it is assigned", name),
                                  "it is local because this function assigns to it");
  if (ctx.loops == 0 || ctx.evaluating()) throw CompileError(std::move(error));
  ctx.doubts.push_back(std::move(error));  // an earlier iteration may have assigned it
  raise(ctx, {"UnboundLocalError", {message}, span}, {});
}

[[noreturn]] void fail_undefined(Context& ctx, ast::Identifier name, Span span) {
  const Frame& frame = *ctx.frame;
  std::string hint = frame.visible->explain_missing(name);
  if (hint.empty()) hint = import_hint(name);
  if (hint.empty()) {
    std::vector<std::string> known = frame.visible->names();
    for (const Frame* inner = &frame; inner != nullptr && inner->scope != nullptr;
         inner = inner->parent) {
      known.insert(known.begin(), inner->scope->locals.begin(), inner->scope->locals.end());
    }
    for (std::string& builtin : python_builtins().names()) known.push_back(std::move(builtin));
    hint = ir::did_you_mean(name, known);
  }
  fail(span, fmt::format("name '{}' is not defined", name), std::move(hint));
}

/// Gives each leaf of a value the variable that the slot keeps it in.
/// Its variables are no variables of the function that it is written in.
bool is_generator_expression(const Frame& frame) {
  const auto* def = frame.node != nullptr ? frame.node->as<ast::FunctionDef>() : nullptr;
  return def != nullptr && def->name == kExpressionName;
}

Value hold(Context& ctx, int slot, const Value& value) {
  const std::string root = ctx.slots[slot].name;
  if (value.has(Kind::Fused)) return keep(ctx, value, root);
  // One leaf's new value may read another's old one.
  const Value safe = value.children ? keep(ctx, value, "next." + root) : value;
  return map_leaves(safe, root, [&](const ExprPtr& leaf, const std::string& leaf_name) {
    if (leaf->type->is_array()) {
      const Role role = ctx.function.variables[leaf->index].role;
      if (role == Role::Parameter || role == Role::Storage) {
        std::string& hint = ctx.function.variables[leaf->index].name;
        if (hint.empty()) hint = leaf_name;
        return leaf;
      }
    }
    const ir::VarId id = home(ctx, slot, leaf_name, leaf->type);
    ir::Variable& variable = ctx.function.variables[id];
    if ((value.is_array() || value.has(Kind::Generator)) && leaf->type->is_number() &&
        variable.role == Role::Named) {
      variable.is_implicit = true;
    }
    assign_variable(ctx, id, leaf);
    return ctx.function.read(id);
  });
}

}  // namespace

int slot_of(const Context& ctx, ast::Identifier name) {
  const int local = find_local(*ctx.frame, name);
  return local < 0 || find_in_comprehension(*ctx.frame, name) != nullptr ? -1
                                                                         : ctx.frame->base + local;
}

std::optional<Variable> find_variable(Context& ctx, const Frame& frame, ast::Identifier name,
                                      Span span) {
  if (const Value* value = find_in_comprehension(frame, name)) {
    return Variable{refresh(ctx, *value, span), frame.serial};
  }
  if (const int local = find_local(frame, name); local >= 0) {
    const int slot = frame.base + local;
    if (ctx.locals[slot].state != State::Unbound)
      return Variable{read_slot(ctx, slot, span), frame.serial};
    return Variable{Value::of(Kind::Opaque, fmt::format("'{}', which is not assigned yet", name)),
                    frame.serial};
  }
  if (std::optional<Variable> captured = find_captured(ctx, frame, name)) return captured;
  if (frame.parent == nullptr) return std::nullopt;
  const std::vector<ast::Identifier>& wanted = ctx.locals[frame.self].value.closure().wanted;
  if (!wanted.empty() && std::ranges::count(wanted, name) == 0) return std::nullopt;
  return find_variable(ctx, *frame.parent, name, span);
}

Value read_name(Context& ctx, ast::Identifier name, Span span) {
  const Frame& frame = *ctx.frame;
  std::optional<Value> value;
  if (const int slot = slot_of(ctx, name); slot >= 0) {
    value = read_slot(ctx, slot, span);
    if (frame.scope->walrus_targets[slot - frame.base] && !value->is(Kind::Cell)) {
      value = keep(ctx, *value, std::string(name));
    }
  } else if (std::optional<Variable> outer = find_variable(ctx, frame, name, span)) {
    value = std::move(outer->value);
  } else {
    with_note(
        [&] {
          return Note{fmt::format("'{}' is needed here", name), span.location()};
        },
        [&] { value = frame.visible->find(name); });
  }
  if (!value) value = python_builtins().find(name);
  if (!value) fail_undefined(ctx, name, span);
  return value->is(Kind::Cell) ? keep(ctx, value->items()[0], std::string(name))
                               : std::move(*value);
}

ir::VarId home(Context& ctx, int slot, const std::string& name, const ir::Type* type) {
  const int serial = ctx.slots[slot].serial;
  const auto [entry, added] = ctx.homes.try_emplace(
      {serial == ctx.root.serial ? name : fmt::format("{}#{}", name, serial), type});
  if (added) {
    entry->second = ctx.function.add_variable(name, type, Role::Named);
    const Frame* frame = ctx.slots[slot].frame;
    ctx.function.variables.back().is_implicit =
        frame != nullptr && (frame->stands_for || is_generator_expression(*frame)) &&
        type->is_number();
  }
  return entry->second;
}

ir::VarId bound_flag(Context& ctx, int slot) {
  return home(ctx, slot, ctx.slots[slot].name + ".bound", ir::number_type(Scalar::Bool));
}

void assign_variable(Context& ctx, ir::VarId target, ExprPtr value) {
  if (value->op == ir::Op::Read && value->index == target) return;
  if (value->type->is_array()) {
    const ir::VarId newest = ctx.newest_storage[value->index];
    ctx.newest_storage[target] = std::max(ctx.newest_storage[target], newest);
  }
  emit(ctx, ir::Assign{target, std::move(value)});
}

void bind_name(Context& ctx, ast::Identifier name, const Value& value, Span span) {
  const Frame& frame = *ctx.frame;
  // An expression over arrays can be named without being kept. Each use checks that it still holds.
  const bool stays_lazy = frame.stands_for || (value.is(Kind::Fused) && !can_be_kept(value));
  const Value settled = stays_lazy ? refresh(ctx, value, span) : settle(ctx, value, span);
  const int local = find_local(frame, name);
  if (local >= 0 && !frame.scope->cells[local]) {
    Value held = hold(ctx, frame.base + local, settled);
    ctx.locals[frame.base + local] = {State::Bound, std::move(held)};
    return;
  }
  const std::optional<Variable> cell = find_variable(ctx, frame, name, span);
  if (cell) check_usable({cell->value, span});
  if (!cell || !cell->value.is(Kind::Cell)) {
    fail(span, fmt::format("cannot assign to '{}' here", name),
         "a kernel can assign only the variables of its own functions");
  }
  const Value kept = keep(ctx, settle(ctx, settled, span), std::string(name));
  change(ctx, cell->value, span, [&](const Value& old) { return old.with_items({kept}); });
}

void delete_name(Context& ctx, ast::Identifier name, Span span) {
  read_name(ctx, name, span);
  const int slot = slot_of(ctx, name);
  if (slot < 0 || ctx.locals[slot].value.is(Kind::Cell)) {
    outside_subset(span, "'del' of a 'nonlocal' variable", "assign None to it");
  }
  ctx.locals[slot] = {};
}

}  // namespace clyth::frontend
