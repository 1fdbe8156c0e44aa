#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/check/messages.hpp"
#include "frontend/limits.hpp"
#include "frontend/object.hpp"

namespace clyth::frontend {
namespace {

Value integer_literal(const ast::Integer& node) {
  Int128 value = 0;
  for (const char digit : node.digits) {
    const int worth = digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
    if (__builtin_mul_overflow(value, node.base, &value) ||
        __builtin_add_overflow(value, worth, &value)) {
      fail(node.span, "this integer needs more than 128 bits", "write it as a float");
    }
  }
  return Value::integer(value);
}

Value singleton(ast::SingletonValue value) {
  if (value == ast::SingletonValue::None) return {};
  if (value == ast::SingletonValue::Ellipsis) return {Kind::Ellipsis};
  return Value::boolean(value == ast::SingletonValue::True);
}

Value sequence(Context& ctx, Kind kind, ast::Exprs elements) {
  std::vector<Value> items;
  for (Operand& element : evaluate_all(ctx, elements)) items.push_back(std::move(element.value));
  const Value result = Value::of(kind, std::move(items));
  if (kind == Kind::Tuple) return refresh(ctx, result, ctx.span);
  return fresh(ctx.frame->stands_for ? result : settle(ctx, result, ctx.span));
}

/// Evaluates where the outcome of a condition is known.
Value assuming(Context& ctx, const ast::Expr& test, bool outcome, ir::Callback<Value()> work) {
  const Narrowing narrowing(ctx, test, outcome);
  Value result = work();
  narrowing.undo(ctx.locals);
  return result;
}

/// The same once the first `count` operands of an `and` or `or` have not decided it.
Value past_operands(Context& ctx, ast::BoolOp node, std::size_t count, ir::Callback<Value()> work) {
  // Narrowing goes through them all, which a long chain cannot afford at each one.
  constexpr std::size_t kShortChain = 8;
  const auto is_union = [&](int slot) { return ctx.locals[slot].value.is(Kind::Union); };
  if (count > kShortChain && std::ranges::none_of(ctx.locals.in_use(), is_union)) return work();
  node.values = node.values.first(count);
  return assuming(ctx, node, node.is_and, work);
}

Value slice(Context& ctx, const ast::Slice& node) {
  std::vector<Value> parts;
  for (const ast::Expr* part : {node.lower, node.upper, node.step}) {
    parts.push_back(part != nullptr ? evaluate(ctx, *part) : Value());
  }
  return Value::of(Kind::Slice, std::move(parts));
}

Value as_bool(ExprPtr test) { return Value::number(std::move(test), true); }

/// `a and b and ...` for its truth.
ExprPtr logical_condition(Context& ctx, const ast::BoolOp& node) {
  ExprPtr result = condition(ctx, *node.values[0]);
  for (std::size_t i = 1; i < node.values.size(); ++i) {
    // The parser does not bound this chain, and later passes recurse down it.
    constexpr std::size_t kLongestChain = 64;
    if (i % kLongestChain == 0) result = keep(ctx, result, "so_far");
    const auto rest = [&] {
      return past_operands(ctx, node, i, [&] { return as_bool(condition(ctx, *node.values[i])); });
    };
    const auto decided = [&] { return Value::boolean(!node.is_and); };
    result = node.is_and ? choose(ctx, result, rest, decided, node.span).expr
                         : choose(ctx, result, decided, rest, node.span).expr;
  }
  return result;
}

/// `first and rest()`, or the same with `or`, for its value.
Value short_circuit(Context& ctx, bool is_and, Operand first, ir::Callback<Value()> rest) {
  const bool is_bool = first.value.is(Kind::Number) && first.value.expr->type->is(Scalar::Bool);
  if (!is_bool) first.value = keep(ctx, first.value);
  const ExprPtr test = truth(ctx, first);
  const auto decided = [&] {
    if (!is_and && first.value.is(Kind::Union))
      return filter_union(first.value, [](const Value& item) { return !item.is(Kind::None); });
    return is_bool ? Value::number(ir::boolean(!is_and), first.value.weak) : first.value;
  };
  return is_and ? choose(ctx, test, rest, decided, first.span)
                : choose(ctx, test, decided, rest, first.span);
}

Value logical_value(Context& ctx, const ast::BoolOp& node, std::size_t first) {
  const ast::Expr& own = *node.values[first];
  const Step step(own.span);
  if (first + 1 == node.values.size()) return evaluate(ctx, own);
  return short_circuit(ctx, node.is_and, operand(ctx, own), [&] {
    return assuming(ctx, own, node.is_and, [&] { return logical_value(ctx, node, first + 1); });
  });
}

Value comparison_chain(Context& ctx, const ast::Compare& node, const Operand& left,
                       std::size_t link) {
  const Step step(node.span);
  Operand right = operand(ctx, *node.comparators[link]);
  const bool is_last = link + 1 == node.ops.size();
  if (!is_last && right.value.is(Kind::Number)) right.value.expr = reuse(ctx, right.value.expr);
  const Span span{left.span.file, left.span.begin, right.span.end};
  Value result = compare(ctx, node.ops[link], left, right, span);
  if (is_last) return result;
  return short_circuit(ctx, true, {std::move(result), span},
                       [&] { return comparison_chain(ctx, node, right, link + 1); });
}

Value walrus(Context& ctx, const ast::NamedExpr& node) {
  const ast::Identifier name = node.target->to<ast::Name>().id;
  bind_name(ctx, name, evaluate(ctx, *node.value), node.span);
  return read_name(ctx, name, node.target->span);
}

[[noreturn]] void refuse_expression(const ast::Expr& node) {
  using enum ast::Kind;
  switch (node.kind) {
    case Yield:
    case YieldFrom:
      outside_subset(node.span, "the value of 'yield'", "write 'yield' as a statement");
    case Dict:
    case DictComp: outside_subset(node.span, "dicts", "use a tuple or an array, indexed by number");
    case Set:
    case SetComp: outside_subset(node.span, "sets", "use a tuple");
    case String:
      if (node.to<ast::String>().is_bytes)
        outside_subset(node.span, "bytes", "use a tuple of integers");
      fail(node.span, "this string names a character that clyth does not know",
           "write the character itself");
    case Starred: fail(node.span, "a starred expression cannot stand here");
    default: outside_subset(node.span, "this expression", {});
  }
}

Value binary_expression(Context& ctx, const ast::BinOp& node) {
  const Operand left = operand(ctx, *node.left);
  return binary_operation(ctx, node.op, left, operand(ctx, *node.right), node.span);
}

Value subscript_expression(Context& ctx, const ast::Subscript& node) {
  const Operand base = operand(ctx, *node.value);
  // `Optional[int]` and the like, which may stand in annotations.
  if (base.value.is(Kind::Opaque) && ctx.evaluating()) return base.value;
  return subscript(ctx, base, evaluate_index(ctx, *node.slice), node.span);
}

Value conditional_expression(Context& ctx, const ast::IfExp& node) {
  return choose(
      ctx, condition(ctx, *node.test),
      [&] { return assuming(ctx, *node.test, true, [&] { return evaluate(ctx, *node.body); }); },
      [&] { return assuming(ctx, *node.test, false, [&] { return evaluate(ctx, *node.orelse); }); },
      node.span);
}

Value unary_expression(Context& ctx, const ast::UnaryOp& node) {
  if (node.op == ast::UnaryOperator::Not) return as_bool(condition(ctx, node));
  return unary_operation(ctx, node.op, operand(ctx, *node.operand), node.span);
}

Value attribute_expression(Context& ctx, const ast::Attribute& node) {
  return attribute(ctx, operand(ctx, *node.value), mangle(ctx.frame->owner.get(), node.attr),
                   node.attr_span);
}

Value comparison(Context& ctx, const ast::Compare& node) {
  return comparison_chain(ctx, node, operand(ctx, *node.left), 0);
}

Value evaluate_by_kind(Context& ctx, const ast::Expr& node) {
  using K = ast::Kind;
  switch (node.kind) {
    case K::Name: return read_name(ctx, node.to<ast::Name>().id, node.span);
    case K::Integer: return integer_literal(node.to<ast::Integer>());
    case K::Singleton: return singleton(node.to<ast::Singleton>().value);
    case K::Float:
      if (node.to<ast::Float>().imaginary) {
        return Value::number(Number::python_complex(0, node.to<ast::Float>().value));
      }
      return Value::number(Number::python_float(node.to<ast::Float>().value));
    case K::String:
      if (node.to<ast::String>().is_bytes || node.to<ast::String>().has_unknown_character) break;
      return Value::of(Kind::String, std::string(node.to<ast::String>().value));
    case K::JoinedStr: return evaluate_fstring(ctx, node.to<ast::JoinedStr>());
    case K::Tuple: return sequence(ctx, Kind::Tuple, node.to<ast::Tuple>().elements);
    case K::List: return sequence(ctx, Kind::List, node.to<ast::List>().elements);
    case K::ListComp: return comprehend(ctx, node.to<ast::ListComp>());
    case K::GeneratorExp: return generator_expression(ctx, node);
    case K::Slice: return slice(ctx, node.to<ast::Slice>());
    case K::BinOp: return binary_expression(ctx, node.to<ast::BinOp>());
    case K::UnaryOp: return unary_expression(ctx, node.to<ast::UnaryOp>());
    case K::BoolOp: return logical_value(ctx, node.to<ast::BoolOp>(), 0);
    case K::Compare: return comparison(ctx, node.to<ast::Compare>());
    case K::IfExp: return conditional_expression(ctx, node.to<ast::IfExp>());
    case K::NamedExpr: return walrus(ctx, node.to<ast::NamedExpr>());
    case K::Attribute: return attribute_expression(ctx, node.to<ast::Attribute>());
    case K::Subscript: return subscript_expression(ctx, node.to<ast::Subscript>());
    case K::Call: return evaluate_call(ctx, node.to<ast::Call>());
    case K::Lambda: return define_function(ctx, node);
    default: break;
  }
  refuse_expression(node);
}

/// Values share their children, so `t = (t, t)` doubles one in a single step.
void check_size(const Value& value, Span span) {
  if (value.weight > kMostNestedItems) {
    fail(span, fmt::format("a value can hold at most {} items in all", kMostNestedItems),
         "pass an array to the kernel");
  }
  if (value.depth > kMostValueDepth) {
    fail(span, fmt::format("tuples, lists and closures can nest at most {} deep", kMostValueDepth));
  }
}

bool is_deeper(const ir::Expr& expr, int levels) {
  return levels == 0 || std::ranges::any_of(expr.operands, [&](const ExprPtr& operand) {
           return is_deeper(*operand, levels - 1);
         });
}

}  // namespace

Value evaluate(Context& ctx, const ast::Expr& node) {
  const Step step(node.span);
  Value value = evaluate_by_kind(ctx, node);
  check_size(value, node.span);
  if (value.is(Kind::Lost)) check_usable({value, node.span});
  // The passes recurse on expressions, and so do drivers, which allow as few as 256 brackets.
  constexpr int kDeepestExpression = 64;
  if (value.is(Kind::Number) && is_deeper(*value.expr, kDeepestExpression)) return keep(ctx, value);
  return value;
}

ExprPtr condition(Context& ctx, const ast::Expr& node) {
  const Step step(node.span);
  if (const auto* logical = node.as<ast::BoolOp>()) return logical_condition(ctx, *logical);
  const auto* unary = node.as<ast::UnaryOp>();
  if (unary != nullptr && unary->op == ast::UnaryOperator::Not) {
    return ir::unary(ir::Op::Not, condition(ctx, *unary->operand));
  }
  return truth(ctx, operand(ctx, node));
}

std::vector<Operand> evaluate_all(Context& ctx, ast::Exprs nodes,
                                  std::optional<std::size_t> count) {
  std::optional<std::int64_t> wanted;
  if (count && *count + 1 >= nodes.size() &&
      std::ranges::count(nodes, ast::Kind::Starred, &ast::Expr::kind) == 1) {
    wanted = static_cast<std::int64_t>(*count + 1 - nodes.size());
  }
  std::vector<Operand> operands;
  operands.reserve(nodes.size());
  for (const ast::Expr* node : nodes) {
    if (const auto* starred = node->as<ast::Starred>()) {
      for (Value& item : items_of(ctx, operand(ctx, *starred->value), wanted, "TypeError")) {
        operands.push_back({std::move(item), node->span});
      }
    } else {
      operands.push_back(operand(ctx, *node));
    }
    check_item_count(operands.size(), node->span);
  }
  return operands;
}

void check_item_count(std::size_t count, Span span) {
  if (count > kMostItems) {
    fail(span, fmt::format("a tuple or list can have at most {} items", kMostItems),
         "pass an array to the kernel");
  }
}

void check_usable(const Operand& operand) {
  if (operand.value.is(Kind::Lost)) {
    const std::string& text = operand.value.text();
    const std::size_t end = std::min(text.find('\n'), text.size());
    fail(operand.span, text.substr(0, end), text.substr(std::min(end + 1, text.size())));
  }
  if (operand.value.is(Kind::Keywords))
    outside_subset(operand.span, "dicts",
                   "'**kwargs' can only be passed on; name the parameters that you read");
  if (!operand.value.is(Kind::Opaque)) return;
  const std::string& what = operand.value.text();
  fail(operand.span, fmt::format("a kernel cannot use {}", what),
       what.starts_with("the module 'numba")
           ? "a helper needs no decorator, and grid(), barriers and atomics are in clyth.runtime"
       : what.starts_with("a dict") || what.starts_with("a set")
           ? "use a tuple, a dataclass or an array"
           : "");
}

}  // namespace clyth::frontend
