// Operators on what is not a number: unions, instances, whole arrays and Stored lists.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/check/arrays.hpp"
#include "frontend/check/objects.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

using ast::Comparison;
using ast::Operator;

std::string_view method_stem(Operator op) {
  constexpr std::array<std::string_view, 13> kStems{"add", "sub", "mul",     "matmul", "truediv",
                                                    "mod", "pow", "lshift",  "rshift", "or",
                                                    "xor", "and", "floordiv"};
  return kStems[static_cast<std::size_t>(op)];
}

std::string_view method_stem(Comparison op) {
  constexpr std::array<std::string_view, 6> kStems{"eq", "ne", "lt", "le", "gt", "ge"};
  return kStems[static_cast<std::size_t>(op)];
}

Comparison reflected(Comparison op) {
  constexpr std::array kReflected{Comparison::Eq,  Comparison::NotEq, Comparison::Gt,
                                  Comparison::GtE, Comparison::Lt,    Comparison::LtE};
  return kReflected[static_cast<std::size_t>(op)];
}

Value operator_function(std::string_view stem) {
  return Value::of(Kind::Native,
                   fmt::format("operator.{}{}", stem, stem == "or" || stem == "and" ? "_" : ""));
}

/// Calls a special method. Nothing if there is none, or it returns NotImplemented.
std::optional<Value> try_method(Context& ctx, const Operand& self, const std::string& name,
                                std::vector<Operand> arguments, Span span) {
  const std::optional<Value> method = find_method(self.value, name);
  if (!method) return std::nullopt;
  Value result = call(ctx, *method, std::move(arguments), span);
  if (result.is(Kind::Native) && result.text() == "builtins.NotImplemented") return std::nullopt;
  return result;
}

/// Python asks the left operand first, unless the right one is of a subclass.
std::optional<Value> try_both(Context& ctx, const Operand& left, const std::string& name,
                              const Operand& right, const std::string& reflection,
                              bool is_comparison, Span span) {
  const ClassPtr a = class_of(left.value);
  const ClassPtr b = class_of(right.value);
  const bool is_same = a && b && a->identity() == b->identity();
  bool right_first = a && b && !is_same && b->derives_from(*a);
  if (right_first && !is_comparison) {
    const std::optional<Member> own = find_member(b, reflection);
    right_first = own && !a->derives_from(*own->owner);
  }
  Operand first = left;
  // NumPy's scalars hand themselves to another class's method as Python's numbers.
  const std::optional<Member> defers = b ? find_member(b, "__array_ufunc__") : std::nullopt;
  if (left.value.is_scalar() && !left.value.weak && !defers) {
    if (find_method(right.value, "__len__") && find_method(right.value, "__getitem__")) {
      fail(span, fmt::format("NumPy would turn this {} into an array", b->name),
           "put it on the left, or give its class __array_ufunc__ = None");
    }
    first.value = as_python_number(left.value);
  }
  std::optional<Value> result =
      right_first ? try_method(ctx, right, reflection, {first}, span) : std::nullopt;
  if (!result) result = try_method(ctx, left, name, {right}, span);
  if (!result && !right_first && (is_comparison || !is_same))
    result = try_method(ctx, right, reflection, {first}, span);
  return result;
}

bool is_int_member(const Value& value) { return value.is(Kind::Object) && class_of(value)->is_int; }

/// What stands in for an operand that has no operators of its own.
Operand plain(Context& ctx, const Operand& operand) {
  return {is_int_member(operand.value) ? operand.value.items()[0] : load_list(ctx, operand.value),
          operand.span};
}

/// To NumPy, only `int` itself is weak. A member of an IntEnum is an int64.
Operand plain_beside(Context& ctx, const Operand& operand, const Value& other) {
  Operand result = plain(ctx, operand);
  if (is_int_member(operand.value) && (other.is_array() || (other.is_scalar() && !other.weak)))
    result.value.weak = false;
  return result;
}

bool needs_plain(const Value& value) { return is_int_member(value) || value.is(Kind::Stored); }

/// Whether NumPy does the operation, element by element.
bool is_elementwise(const Value& left, const Value& right) {
  const bool meets_named_tuple =
      left.is_scalar() && !left.weak && right.is(Kind::Tuple) && class_of(right);
  return left.is_array() || meets_named_tuple || (right.is_array() && !left.is(Kind::Object));
}

bool is_choice_of_views(const Value& value) {
  return value.is(Kind::Union) && std::ranges::all_of(value.items(), [](const Value& item) {
           return item.is(Kind::Array) || item.is(Kind::Absent);
         });
}

std::optional<Value> dispatch_either(Context& ctx, const Operand& left, const Operand& right,
                                     ir::Callback<Value(const Operand&, const Operand&)> f) {
  if (is_choice_of_views(left.value)) return f({as_array(ctx, left), left.span}, right);
  if (is_choice_of_views(right.value)) return f(left, {as_array(ctx, right), right.span});
  if (left.value.is(Kind::Union))
    return dispatch(ctx, left, [&](const Operand& one) { return f(one, right); });
  if (right.value.is(Kind::Union))
    return dispatch(ctx, right, [&](const Operand& one) { return f(left, one); });
  return std::nullopt;
}

Value negated_if(Context& ctx, bool negates, const Value& test, Span span) {
  const ExprPtr holds = truth(ctx, {test, span});
  return Value::number(negates ? ir::unary(ir::Op::Not, holds) : holds, true);
}

std::optional<Value> test_identity(Context& ctx, const Value& a, const Value& b, Span span) {
  const ClassPtr type = class_of(a);
  const bool is_enum = type && type->form == Class::Form::Enum;
  if (is_enum && same_head(a, b))
    return compare(ctx, Comparison::Eq, {a.items()[0], span}, {b.items()[0], span}, span);
  const bool are_instances =
      a.is(Kind::Object) && b.is(Kind::Object) && type->identity() == class_of(b)->identity();
  if (are_instances || (a.is_list() && b.is_list()))
    return Value::boolean(are_one_object(ctx, a, b, span));
  if (a.is(Kind::Object) || b.is(Kind::Object)) return Value::boolean(false);
  return std::nullopt;
}

std::optional<Value> test_membership(Context& ctx, const Operand& item, const Operand& among,
                                     Span span) {
  if (std::optional<Value> result = try_method(ctx, among, "__contains__", {item}, span))
    return result;
  const ClassPtr type = class_of(among.value);
  if (type && type->is_flag) {
    return compare(ctx, Comparison::Eq,
                   {binary_operation(ctx, Operator::BitAnd, item, among, span), span}, item, span);
  }
  if (among.value.is_sequence() || among.value.is(Kind::Range) || among.value.is(Kind::String) ||
      among.value.is_numeric())
    return std::nullopt;
  return call(ctx, written_function("operator.contains"), {among, item}, span);
}

std::optional<Value> compare_instances(Context& ctx, Comparison op, const Operand& left,
                                       const Operand& right, Span span) {
  const auto name = [](Comparison which) { return fmt::format("__{}__", method_stem(which)); };
  if (std::optional<Value> result =
          try_both(ctx, left, name(op), right, name(reflected(op)), true, span))
    return result;
  if (op == Comparison::NotEq) {
    const std::optional<Value> equal = try_both(ctx, left, "__eq__", right, "__eq__", true, span);
    if (equal) return negated_if(ctx, true, *equal, span);
  }
  if (needs_plain(left.value) || needs_plain(right.value))
    return compare(ctx, op, plain(ctx, left), plain(ctx, right), span);
  if (!left.value.is(Kind::Object) && !right.value.is(Kind::Object)) return std::nullopt;
  if (op == Comparison::Eq || op == Comparison::NotEq) {
    return negated_if(ctx, op == Comparison::NotEq,
                      *test_identity(ctx, left.value, right.value, span), span);
  }
  fail(span,
       fmt::format("'{}' is not supported between {} and {}", ast::spelling(op),
                   describe(left.value), describe(right.value)),
       fmt::format("give the class a {} method", name(op)));
}

}  // namespace

std::optional<Value> overloaded_binary(Context& ctx, Operator op, const Operand& stale_left,
                                       const Operand& right, Span span) {
  const Operand left = refresh(ctx, stale_left);
  const auto again = [&](const Operand& a, const Operand& b) {
    return binary_operation(ctx, op, a, b, span);
  };
  if (std::optional<Value> result = dispatch_either(ctx, left, right, again)) return result;
  const std::string_view stem = method_stem(op);
  const bool has_method = find_method(left.value, fmt::format("__{}__", stem)).has_value();
  if (!has_method && is_elementwise(left.value, right.value)) {
    if (op == Operator::MatMult)
      return call(ctx, written_function("numpy.matmul"), {left, right}, span);
    return map_arrays(ctx, operator_function(stem),
                      {plain_beside(ctx, left, right.value), plain_beside(ctx, right, left.value)},
                      span);
  }
  if (class_of(left.value) || class_of(right.value)) {
    std::optional<Value> result = try_both(ctx, left, fmt::format("__{}__", stem), right,
                                           fmt::format("__r{}__", stem), false, span);
    if (!result) result = combine_flags(ctx, op, left, right, span);
    if (result) return result;
  }
  if (needs_plain(left.value) || needs_plain(right.value))
    return again(plain_beside(ctx, left, right.value), plain_beside(ctx, right, left.value));
  if (!left.value.is(Kind::Object) && !right.value.is(Kind::Object)) return std::nullopt;
  const bool is_left = left.value.is(Kind::Object);
  fail(span,
       fmt::format("unsupported operand types for {}: {} and {}", ast::spelling(op),
                   describe(left.value), describe(right.value)),
       fmt::format("give {} a __{}{}__ method", describe((is_left ? left : right).value),
                   is_left ? "" : "r", stem));
}

std::optional<Value> overloaded_unary(Context& ctx, ast::UnaryOperator op, const Operand& operand,
                                      Span span) {
  const std::string_view stem = op == ast::UnaryOperator::Invert ? "invert"
                                : op == ast::UnaryOperator::USub ? "neg"
                                                                 : "pos";
  const auto again = [&](const Operand& one) { return unary_operation(ctx, op, one, span); };
  if (operand.value.is(Kind::Union)) return dispatch(ctx, operand, again);
  if (operand.value.is_array()) return map_arrays(ctx, operator_function(stem), {operand}, span);
  if (std::optional<Value> result = try_method(ctx, operand, fmt::format("__{}__", stem), {}, span))
    return result;
  if (operand.value.is(Kind::Object) && class_of(operand.value)->is_flag && stem == "invert")
    return invert_flags(operand.value);
  return is_int_member(operand.value) ? std::optional(again(plain(ctx, operand))) : std::nullopt;
}

std::optional<Value> overloaded_comparison(Context& ctx, Comparison op, const Operand& stale_left,
                                           const Operand& right, Span span) {
  const Operand left = refresh(ctx, stale_left);
  const auto again = [&](const Operand& a, const Operand& b) {
    return compare(ctx, op, a, b, span);
  };
  if (std::optional<Value> result = dispatch_either(ctx, left, right, again)) return result;
  if (op > Comparison::GtE) {
    const bool is_identity = op == Comparison::Is || op == Comparison::IsNot;
    const std::optional<Value> result = is_identity
                                            ? test_identity(ctx, left.value, right.value, span)
                                            : test_membership(ctx, left, right, span);
    if (!result) return std::nullopt;
    return negated_if(ctx, op == Comparison::IsNot || op == Comparison::NotIn, *result, span);
  }
  if (left.value.is_array() || (right.value.is_array() && !left.value.is(Kind::Object))) {
    return map_arrays(ctx, operator_function(method_stem(op)),
                      {plain(ctx, left), plain(ctx, right)}, span);
  }
  if (class_of(left.value) || class_of(right.value))
    return compare_instances(ctx, op, left, right, span);
  if (needs_plain(left.value) || needs_plain(right.value))
    return again(plain(ctx, left), plain(ctx, right));
  return std::nullopt;
}

ExprPtr overloaded_truth(Context& ctx, const Operand& operand) {
  const Value& value = operand.value;
  if (value.is(Kind::Union)) {
    return dispatch(ctx, operand,
                    [&](const Operand& one) { return Value::number(truth(ctx, one), true); })
        .expr;
  }
  if (value.is(Kind::Stored)) return ir::boolean(value.expr->type->size() > 0);
  if (value.is_array() && value.rank() == 0 && value.dtype().record == nullptr)
    return truth(ctx, {read_array(ctx, value), operand.span});
  for (const char* name : {"__bool__", "__len__"}) {
    if (const std::optional<Value> result = try_method(ctx, operand, name, {}, operand.span))
      return truth(ctx, {*result, operand.span});
  }
  const bool holds_bits =
      value.is(Kind::Object) && (class_of(value)->is_int || class_of(value)->is_flag);
  return holds_bits ? truth(ctx, {value.items()[0], operand.span}) : nullptr;
}

std::optional<Value> overloaded_number(Context& ctx, const Operand& operand,
                                       std::string_view method) {
  const Value& value = operand.value;
  if (value.is(Kind::Union)) {
    return dispatch(ctx, operand, [&](const Operand& one) {
      const Operand number{overloaded_number(ctx, one, method).value_or(one.value), one.span};
      check_number(number, "this");
      return number.value;
    });
  }
  if (value.is_array() && value.rank() == 0 && value.dtype().record == nullptr)
    return read_array(ctx, value);
  for (const std::string_view name : {method, std::string_view("__index__")}) {
    if (std::optional<Value> result = try_method(ctx, operand, std::string(name), {}, operand.span))
      return result;
  }
  return is_int_member(value) ? std::optional(value.items()[0]) : std::nullopt;
}

Value operate_in_place(Context& ctx, Operator op, const Operand& stale_left, const Operand& right,
                       Span span) {
  const Operand left = refresh(ctx, stale_left);
  if (left.value.is(Kind::Union)) {
    return dispatch(
        ctx, left, [&](const Operand& one) { return operate_in_place(ctx, op, one, right, span); });
  }
  if (left.value.is_list())
    outside_subset(span, "lists that grow",
                   "build a new tuple, or use a private array and a count");
  if (left.value.is(Kind::Fused)) {
    fail(span, "changing this array needs a shape that is known at compile time",
         "use the operator without '=', in the expression that needs it");
  }
  if (left.value.is(Kind::Array)) {
    update_array(ctx, op, left, right, span);
    return left.value;
  }
  const std::optional<Value> result =
      try_method(ctx, left, fmt::format("__i{}__", method_stem(op)), {right}, span);
  return result ? *result : binary_operation(ctx, op, left, right, span);
}

}  // namespace clyth::frontend
