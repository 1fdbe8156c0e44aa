// Reading and binding names, and the functions that capture them.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;
using State = Binding::State;

const Value* find_in_comprehension(const Context& ctx, ast::Identifier name) {
  const auto found = std::find_if(ctx.comprehension.rbegin(), ctx.comprehension.rend(),
                                  [&](const auto& entry) { return entry.first == name; });
  return found != ctx.comprehension.rend() ? &found->second : nullptr;
}

int find_local(const Context& ctx, ast::Identifier name) {
  return ctx.scope != nullptr ? ctx.scope->find(name) : -1;
}

std::optional<Value> find_captured(const Context& ctx, ast::Identifier name) {
  if (!ctx.self.is(Kind::Function)) return std::nullopt;
  const Closure& closure = ctx.self.closure();
  const auto found = std::ranges::find(closure.captured, name);
  if (found == closure.captured.end()) return std::nullopt;
  const Value& value =
      ctx.self.items()[closure.defaulted.size() + (found - closure.captured.begin())];
  return value.is(Kind::Itself) ? ctx.self : value;
}

Value read_local(Context& ctx, int local, Span span) {
  const Binding& binding = ctx.locals[local];
  const ast::Identifier name = ctx.scope->locals[local];
  if (binding.state == State::Conflict) {
    const Value& both = binding.value;
    fail(span,
         fmt::format("'{}' is {} on one path to here and {} on another", name,
                     describe(both.items()[0]), describe(both.items()[1])),
         merge_hint(both.items()[0], both.items()[1]));
  }
  if (binding.state != State::Bound) {
    const std::string message = fmt::format(
        "cannot access local variable '{}' where it is not associated with a value", name);
    if (binding.state == State::Maybe) {
      require(ctx, ctx.function.read(bound_flag(ctx, local)), span, "UnboundLocalError", message);
    } else {
      Diagnostic error = ir::error_at(span, fmt::format("'{}' is read before it is assigned", name),
                                      "it is local because this function assigns to it");
      if (ctx.loops.empty() || ctx.evaluating()) throw CompileError(std::move(error));
      ctx.doubts.push_back(std::move(error));  // an earlier iteration may have assigned it
      raise(ctx, {"UnboundLocalError", {message}, span}, {});
    }
  }
  if (ctx.scope->walrus_targets[local]) return keep(ctx, binding.value, std::string(name));
  return binding.value;
}

[[noreturn]] void fail_undefined(Context& ctx, ast::Identifier name, Span span) {
  std::string hint = ctx.visible->explain_missing(name);
  if (hint.empty()) hint = import_hint(name);
  if (hint.empty()) {
    std::vector<std::string> known = ctx.visible->names();
    if (ctx.scope != nullptr) {
      known.insert(known.begin(), ctx.scope->locals.begin(), ctx.scope->locals.end());
    }
    for (std::string& builtin : python_builtins().names()) known.push_back(std::move(builtin));
    hint = ir::did_you_mean(name, known);
  }
  fail(span, fmt::format("name '{}' is not defined", name), std::move(hint));
}

bool contains(const Value& value, Kind kind) {
  return value.is(kind) || std::ranges::any_of(value.items(), [&](const Value& item) {
           return contains(item, kind);
         });
}

/// For a value that is stored or passed on, which takes time in proportion to its size.
void check_storable(Context& ctx, const Value& value, Span span) {
  constexpr std::size_t kItemsPerStep = 16;
  ctx.specializer.steps += value.weight / kItemsPerStep;
  if (contains(value, Kind::Iterator)) {
    not_yet(span, "iterators that are stored or passed on",
            "use it directly in a 'for' loop, or wrap it in tuple(...)");
  }
}

int call_depth(const Context& ctx) { return static_cast<int>(ctx.specializer.calls.size()); }

struct Closing {
  Span span;
  bool is_loan = false;
  std::vector<const ast::Node*> under_way;
};

/// The depth of the running function that owns a variable which is about to be captured.
std::optional<int> lender_of(const Context& ctx, ast::Identifier name, bool is_loan) {
  if (find_local(ctx, name) >= 0) return is_loan ? std::optional(call_depth(ctx)) : std::nullopt;
  for (const auto& [borrowed, depth] : ctx.self.closure().borrowed) {
    if (borrowed == name) return depth;
  }
  return std::nullopt;
}

Value close_functions(Context& ctx, const Value& value, Closing& closing) {
  if (!contains(value, Kind::Function)) return value;
  std::vector<Value> items;
  for (const Value& item : value.items()) items.push_back(close_functions(ctx, item, closing));
  if (!value.is(Kind::Function) || !value.closure().open) return value.with_items(std::move(items));

  Closure closure = value.closure();
  if (std::ranges::count(closing.under_way, closure.node) > 0) {
    not_yet(closing.span, "nested functions that call each other",
            "move them to the module's top level");
  }
  closing.under_way.push_back(closure.node);
  closure.open = false;
  for (const ast::Identifier name : ctx.specializer.scope_of(*closure.node).free) {
    if (std::ranges::count(closure.captured, name) > 0) continue;
    const int local = find_local(ctx, name);
    std::optional<Value> captured = find_captured(ctx, name);
    if (local >= 0) {
      captured = ctx.locals[local].state == State::Unbound
                     ? Value::of(Kind::Opaque, fmt::format("'{}', which is not assigned yet", name))
                     : read_local(ctx, local, closing.span);
    }
    if (!captured) continue;
    closure.captured.push_back(name);
    if (const auto lender = lender_of(ctx, name, closing.is_loan)) {
      closure.borrowed.emplace_back(name, *lender);
    }
    items.push_back(identical(*captured, value) ? Value{Kind::Itself}
                                                : close_functions(ctx, *captured, closing));
  }
  closing.under_way.pop_back();
  return Value::function(std::move(closure), std::move(items));
}

/// Python evaluates annotations at the `def`, where they see a factory's parameters. Only a
/// kernel's matter, so a failure is left for annotation_of to meet again and report.
void evaluate_annotations(Context& ctx, Closure& closure) {
  const std::size_t calls = ctx.specializer.calls.size();
  try {
    std::vector<std::pair<std::string, Value>> annotations;
    for (const ast::Parameter& parameter : closure.parameters()) {
      if (parameter.annotation == nullptr) continue;
      annotations.emplace_back(parameter.name, evaluate(ctx, *parameter.annotation));
    }
    closure.annotations = std::move(annotations);
  } catch (const CompileError&) {
    ctx.specializer.calls.resize(calls);
  }
}

}  // namespace

Value read_name(Context& ctx, ast::Identifier name, Span span) {
  if (const Value* value = find_in_comprehension(ctx, name)) return *value;
  if (const int local = find_local(ctx, name); local >= 0) return read_local(ctx, local, span);
  std::optional<Value> value = find_captured(ctx, name);
  if (!value) {
    with_note(
        [&] {
          return Note{fmt::format("'{}' is needed here", name), span.location()};
        },
        [&] { value = ctx.visible->find(name); });
  }
  if (!value) value = python_builtins().find(name);
  if (!value) fail_undefined(ctx, name, span);
  return std::move(*value);
}

ir::VarId home(Context& ctx, const std::string& name, const ir::Type* type) {
  const auto [entry, added] = ctx.homes.try_emplace({name, type});
  if (added) entry->second = ctx.function.add_variable(name, type, Role::Named);
  return entry->second;
}

ir::VarId bound_flag(Context& ctx, int local) {
  return home(ctx, fmt::format("{}.bound", ctx.scope->locals[local]),
              ir::number_type(Scalar::Bool));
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
  const int local = find_local(ctx, name);
  if (local < 0) {
    fail(span, fmt::format("cannot assign to '{}' here", name),
         "only a function's own variables can be assigned");
  }
  check_storable(ctx, value, span);
  const std::string root(name);
  // One leaf's new value may read another's old one.
  const Value safe = value.children ? keep(ctx, value, "next." + root) : value;
  Value held = map_leaves(safe, root, [&](const ExprPtr& leaf, const std::string& leaf_name) {
    if (leaf->type->is_array()) {
      const Role role = ctx.function.variables[leaf->index].role;
      if (role == Role::Parameter || role == Role::Storage) {
        std::string& hint = ctx.function.variables[leaf->index].name;
        if (hint.empty()) hint = leaf_name;
        return leaf;
      }
    }
    const ir::VarId id = home(ctx, leaf_name, leaf->type);
    assign_variable(ctx, id, leaf);
    return ctx.function.read(id);
  });
  ctx.locals[local] = {State::Bound, std::move(held)};
}

Value define_function(Context& ctx, const ast::Node& node) {
  Closure closure{ctx.tree, &node, ctx.globals};
  closure.open = ctx.scope != nullptr;
  std::vector<Value> defaults;
  for (const ast::Parameter& parameter : closure.parameters()) {
    if (parameter.default_value == nullptr) continue;
    closure.defaulted.push_back(parameter.name);
    defaults.push_back(evaluate(ctx, *parameter.default_value));
  }
  const auto* def = node.as<ast::FunctionDef>();
  if (ctx.evaluating() && def != nullptr && (closure.open || !def->decorators.empty())) {
    evaluate_annotations(ctx, closure);
  }
  if (!ctx.comprehension.empty()) {
    for (const ast::Identifier name : ctx.specializer.scope_of(node).free) {
      if (find_in_comprehension(ctx, name) == nullptr) continue;
      not_yet(node.span, "lambdas that capture a comprehension's variable",
              fmt::format("bind it as a default: lambda ..., {0}={0}: ...", name));
    }
  }
  return Value::function(std::move(closure), std::move(defaults));
}

Value define_decorated(Context& ctx, const ast::FunctionDef& node) {
  std::vector<Operand> decorators = evaluate_all(ctx, node.decorators);
  Value function = define_function(ctx, node);
  for (; !decorators.empty(); decorators.pop_back()) {
    const Span span = decorators.back().span;
    function = call(ctx, decorators.back(), {{{function, node.name_span}}, {}, span});
  }
  return function;
}

Value close_over(Context& ctx, const Value& value, Span span) {
  check_storable(ctx, value, span);
  Closing closing{span, false};
  return close_functions(ctx, value, closing);
}

Value lend(Context& ctx, const Value& value, Span span) {
  check_storable(ctx, value, span);
  Closing closing{span, true};
  return close_functions(ctx, value, closing);
}

Value take_back(const Context& ctx, const Value& result) {
  if (!contains(result, Kind::Function)) return result;
  std::vector<Value> items;
  for (const Value& item : result.items()) items.push_back(take_back(ctx, item));
  if (!result.is(Kind::Function)) return result.with_items(std::move(items));

  Closure closure = result.closure();
  for (const auto& loan : result.closure().borrowed) {
    if (loan.second != call_depth(ctx)) continue;
    const auto name = std::ranges::find(closure.captured, loan.first);
    items.erase(items.end() - (closure.captured.end() - name));
    closure.captured.erase(name);
    std::erase(closure.borrowed, loan);
    closure.open = true;
  }
  return Value::function(std::move(closure), std::move(items));
}

}  // namespace clyth::frontend
