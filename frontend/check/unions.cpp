// Values whose sort only run time knows: None on some paths, or instances of several classes.
#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/syntax/name_uses.hpp"

namespace clyth::frontend {
namespace {

using Handler = ir::Callback<Value(const Operand&)>;

Value apply_to_item(Context& ctx, const Operand& item, Handler f, std::string_view exception) {
  check_usable(item);
  if (!item.value.is(Kind::None)) return f(item);
  const std::size_t calls = ctx.specializer.calls.size();
  try {
    return f(item);
  } catch (const CompileError& error) {
    ctx.specializer.calls.resize(calls);
    raise(ctx, {std::string(exception), {error.diagnostics().back().message}, item.span}, {});
  }
}

Value dispatch_among(Context& ctx, const Operand& choice, std::span<const std::size_t> positions,
                     Handler f, std::string_view exception) {
  const Step step(choice.span);
  const auto first = [&] {
    return apply_to_item(ctx, {choice.value.items()[positions[0]], choice.span}, f, exception);
  };
  if (positions.size() == 1) return first();
  return choose(
      ctx, holds_item(choice.value, positions[0]), first,
      [&] { return dispatch_among(ctx, choice, positions.subspan(1), f, exception); }, choice.span);
}

/// The variable that an expression gives the value of, or "".
ast::Identifier subject_of(const ast::Expr& node) {
  if (const auto* walrus = node.as<ast::NamedExpr>()) return subject_of(*walrus->target);
  const auto* name = node.as<ast::Name>();
  return name != nullptr ? name->id : ast::Identifier();
}

bool binds(ast::Exprs nodes, ast::Identifier name) {
  std::vector<ast::NameUse> uses;
  for (const ast::Expr* node : nodes) ast::collect_uses(*node, uses);
  return std::ranges::any_of(
      uses, [&](const ast::NameUse& use) { return use.changes() && use.name == name; });
}

bool is_none(const ast::Expr& node) {
  const auto* singleton = node.as<ast::Singleton>();
  return singleton != nullptr && singleton->value == ast::SingletonValue::None;
}

/// Whether evaluating it again does nothing.
bool only_names(const ast::Expr& node) {
  if (const auto* member = node.as<ast::Attribute>()) return only_names(*member->value);
  const auto* tuple = node.as<ast::Tuple>();
  if (tuple == nullptr) return node.kind == ast::Kind::Name;
  return std::ranges::all_of(tuple->elements,
                             [](const ast::Expr* item) { return only_names(*item); });
}

}  // namespace

ExprPtr holds_item(const Value& choice, std::size_t position) {
  return ir::binary(ir::Op::Equal, choice.expr,
                    ir::constant(choice.expr->type, static_cast<Int128>(position)));
}

Value dispatch(Context& ctx, const Operand& choice, Handler f, std::string_view exception) {
  const Operand current = refresh(ctx, choice);
  const auto items = current.value.items();
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].is(Kind::Absent)) continue;
    positions.insert(items[i].is(Kind::None) ? positions.begin() : positions.end(), i);
  }
  return dispatch_among(ctx, current, positions, f, exception);
}

Value filter_union(const Value& choice, ir::Callback<bool(const Value&)> test) {
  const Value filtered = map_items(choice, [&](const Value& item) {
    return item.is(Kind::Absent) || item.is(Kind::Lost) || test(item) ? item : Value{Kind::Absent};
  });
  const auto is_left = [](const Value& item) { return !item.is(Kind::Absent); };
  const auto left = std::ranges::count_if(filtered.items(), is_left);
  if (left == 1) return *std::ranges::find_if(filtered.items(), is_left);
  return left == 0 ? choice : filtered;
}

void Narrowing::narrow(Context& ctx, const ast::Expr& test, bool outcome, ast::Exprs later) {
  if (const auto* unary = test.as<ast::UnaryOp>();
      unary != nullptr && unary->op == ast::UnaryOperator::Not) {
    return narrow(ctx, *unary->operand, !outcome, later);
  }
  if (const auto* logical = test.as<ast::BoolOp>()) {
    for (std::size_t i = 0; logical->is_and == outcome && i < logical->values.size(); ++i) {
      std::vector<const ast::Expr*> rest(
          logical->values.begin() + static_cast<std::ptrdiff_t>(i) + 1, logical->values.end());
      rest.insert(rest.end(), later.begin(), later.end());
      narrow(ctx, *logical->values[i], outcome, rest);
    }
    return;
  }
  const auto* comparison = test.as<ast::Compare>();
  const auto* asked = test.as<ast::Call>();
  const bool tests_none =
      comparison != nullptr && comparison->ops.size() == 1 &&
      is_none(*comparison->comparators[0]) &&
      (comparison->ops[0] == ast::Comparison::Is || comparison->ops[0] == ast::Comparison::IsNot);
  const bool tests_class = asked != nullptr && asked->func->span.text() == "isinstance" &&
                           asked->args.size() == 2 && only_names(*asked->args[1]);
  const ast::Identifier name = subject_of(tests_none    ? *comparison->left
                                          : tests_class ? *asked->args[0]
                                                        : test);
  const int slot = name.empty() ? -1 : slot_of(ctx, name);
  if (slot < 0 || !ctx.reachable || ctx.locals[slot].state != Binding::State::Bound) return;
  const Value whole = ctx.locals[slot].value;
  if (!whole.is(Kind::Union) || binds(later, name)) return;

  const Value part = filter_union(whole, [&](const Value& item) {
    if (tests_none)
      return item.is(Kind::None) == (outcome == (comparison->ops[0] == ast::Comparison::Is));
    if (!tests_class) return !outcome || !item.is(Kind::None);
    const Operand function = operand(ctx, *asked->func);
    if (!function.value.is(Kind::Native)) return true;
    const Value answer =
        call(ctx, function.value, {{item, test.span}, operand(ctx, *asked->args[1])}, test.span);
    return answer.constant_integer() != (outcome ? 0 : 1);
  });
  entries_.push_back({slot, whole, part});
  ctx.locals[slot].value = part;
}

void Narrowing::undo(Locals& locals) const {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    Binding& binding = locals[entry->slot];
    if (binding.state == Binding::State::Bound && identical(binding.value, entry->part))
      binding.value = entry->whole;
  }
}

}  // namespace clyth::frontend
