// Enumerations. A member is an instance that holds one int, so members merge as numbers do.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/objects.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

Value next_automatic(const Class& type, Span span) {
  Int128 highest = 0;
  for (const auto& [name, value] : type.enumerators) {
    if (!value.constant_integer()) fail(span, "auto() can follow only integers");
    highest = std::max(highest, *value.constant_integer());
  }
  Int128 bit = 1;
  while (bit <= highest) bit *= 2;
  return Value::integer(type.is_flag ? bit : highest + 1);
}

std::optional<std::size_t> position_of(const Class& type, const Value& value) {
  for (std::size_t i = 0; i < type.enumerators.size(); ++i) {
    if (identical(type.enumerators[i].second, value)) return i;
  }
  return std::nullopt;
}

/// A member's position among Class::enumerators.
ExprPtr position_of(const Class& type, const ExprPtr& held) {
  if (!holds_own_value(type)) return held;
  ExprPtr position = ir::index_constant(0);
  for (std::int64_t i = 1; i < std::ssize(type.enumerators); ++i) {
    position = ir::select(ir::binary(Op::Equal, held, type.enumerators[i].second.expr),
                          ir::index_constant(i), position);
  }
  return position;
}

/// What an Enum's `__init__` sets as an attribute of each member, or nothing.
std::optional<Value> initialized(Context& ctx, const ClassPtr& type, std::string_view name,
                                 Span span) {
  if (type->is_flag || !find_member(type, "__init__")) return std::nullopt;
  Class plain = *type;
  plain.form = Class::Form::Plain;
  const auto stand_in = std::make_shared<const Class>(std::move(plain));
  std::vector<Value> all;
  for (const auto& [own, value] : type->enumerators) {
    Arguments arguments{.span = span};
    for (const Value& part : value.is(Kind::Tuple) ? value.items() : std::span(&value, 1))
      arguments.positional.push_back({part, span});
    const Value member = instantiate(ctx, stand_in, arguments);
    const int field = member.layout()->find(name);
    if (field < 0) return std::nullopt;
    all.push_back(freeze(member.items()[field], ""));
  }
  return Value::of(Kind::Tuple, std::move(all));
}

std::int64_t all_flags(const Class& type) {
  std::int64_t bits = 0;
  for (const auto& [name, value] : type.enumerators) bits |= value.expr->value.integer;
  return bits;
}

}  // namespace

void define_members(Class& type, MemberTable& members, const std::vector<std::string>& names,
                    Span span) {
  for (const std::string& name : names) {
    if (name == "__new__" || name == "_missing_") {
      outside_subset(span, fmt::format("an Enum with '{}'", name),
                     "give each member a tuple, which __init__ can take apart");
    }
    Value value = name.starts_with('_') ? Value{Kind::Descriptor} : *members.find(name);
    if (value.is(Kind::Function) || value.is(Kind::Descriptor)) continue;
    if (value.is(Kind::Native) && value.text() == "enum.auto") value = next_automatic(type, span);
    members.entries[name] = value;
    if (!position_of(type, value)) type.enumerators.emplace_back(name, std::move(value));
  }
  if ((type.is_int || type.is_flag) && !holds_own_value(type))
    fail(span, fmt::format("the members of {} must be integers", type.name));
}

Value members_of(const ClassPtr& enumeration) {
  std::vector<Value> members;
  for (std::size_t i = 0; i < enumeration->enumerators.size(); ++i) {
    // A Flag leaves out those that are not single bits.
    const Int128 bits =
        enumeration->is_flag ? *enumeration->enumerators[i].second.constant_integer() : 1;
    if (bits > 0 && (bits & (bits - 1)) == 0) members.push_back(enum_member_at(enumeration, i));
  }
  return Value::of(Kind::Tuple, std::move(members));
}

Value member_with_value(Context& ctx, const ClassPtr& type, const Operand& value) {
  const ClassPtr own = class_of(value.value);
  if (own && own->identity() == type->identity()) return value.value;
  if (value.value.has(Kind::Array) || value.value.is(Kind::Fused) || value.value.is_vector()) {
    fail(value.span,
         fmt::format("{}() takes one value, and this is {}", type->name, describe(value.value)),
         "index it");
  }
  const Operand given{keep(ctx, value.value), value.span};
  const std::string message =
      fmt::format("{} is not a valid {}", given.value.is_scalar() ? "{}" : "this", type->name);
  const std::vector<ExprPtr> shown =
      given.value.is_scalar() ? std::vector{given.value.expr} : std::vector<ExprPtr>();
  if (type->is_flag) {
    const ExprPtr bits = to_index(ctx, given, "a flag's value");
    const ExprPtr unknown =
        ir::binary(Op::BitAnd, bits, ir::index_constant(type->is_int ? 0 : ~all_flags(*type)));
    require(
        ctx,
        type->is_int ? ir::boolean(true) : ir::binary(Op::Equal, unknown, ir::index_constant(0)),
        value.span, "ValueError", message, shown);
    return make_enum_member(type, Value::integer(bits));
  }
  ExprPtr is_valid = ir::boolean(false);
  ExprPtr held = ir::index_constant(0);
  for (std::size_t i = 0; i < type->enumerators.size(); ++i) {
    const Value matches = compare(ctx, ast::Comparison::Eq, given,
                                  {type->enumerators[i].second, value.span}, value.span);
    is_valid = ir::binary(Op::Or, is_valid, matches.expr);
    held = ir::select(matches.expr, enum_member_at(type, i).items()[0].expr, held);
  }
  require(ctx, is_valid, value.span, "ValueError", message, shown);
  const bool is_own = holds_own_value(*type) && given.value.is_scalar() &&
                      is_integer(scalar_type(ctx, given.value).scalar);
  return make_enum_member(
      type, Value::integer(is_own ? to_index(ctx, given, "a value") : keep(ctx, held)));
}

std::optional<Value> enum_attribute(Context& ctx, const Operand& base, std::string_view name) {
  const bool is_class = base.value.is(Kind::Class);
  const ClassPtr type = is_class ? base.value.cls() : class_of(base.value);
  if (!is_class && (name == "value" || name == "name")) {
    const Value& held = base.value.items()[0];
    if (name == "value" && holds_own_value(*type)) return held;
    if (type->is_flag && !position_of(*type, held))
      fail(base.span, "the name of a combination of flags is a run-time string", "use .value");
    std::vector<Value> all;
    for (const auto& [own, value] : type->enumerators)
      all.push_back(name == "name" ? Value::of(Kind::String, own) : value);
    return pick_item(ctx, {Value::of(Kind::Tuple, std::move(all)), base.span},
                     keep(ctx, position_of(*type, held.expr)));
  }
  for (std::size_t i = 0; i < type->enumerators.size(); ++i) {
    if (type->enumerators[i].first == name) return enum_member_at(type, i);
  }
  if (const std::optional<Value> all = is_class || find_member(type, name)
                                           ? std::nullopt
                                           : initialized(ctx, type, name, base.span)) {
    return pick_item(ctx, {*all, base.span},
                     keep(ctx, position_of(*type, base.value.items()[0].expr)));
  }
  const std::optional<Value> alias =
      name.starts_with('_') ? std::nullopt : type->members->find(name);
  const std::optional<std::size_t> position = alias ? position_of(*type, *alias) : std::nullopt;
  if (position) return enum_member_at(type, *position);
  if (alias && type->is_flag && alias->constant_integer()) return make_enum_member(type, *alias);
  return std::nullopt;
}

std::optional<Value> combine_flags(Context& ctx, ast::Operator op, const Operand& a,
                                   const Operand& b, Span span) {
  const bool is_bitwise =
      op == ast::Operator::BitOr || op == ast::Operator::BitAnd || op == ast::Operator::BitXor;
  const ClassPtr type = class_of(a.value) ? class_of(a.value) : class_of(b.value);
  const auto fits = [&](const Value& value) {
    return class_of(value) ? class_of(value)->identity() == type->identity()
                           : type->is_int && value.is_scalar() && value.weak;
  };
  if (!is_bitwise || !type->is_flag || !fits(a.value) || !fits(b.value)) return std::nullopt;
  const auto bits = [](const Operand& side) {
    return Operand{side.value.is(Kind::Object) ? side.value.items()[0] : side.value, side.span};
  };
  return make_enum_member(type, binary_operation(ctx, op, bits(a), bits(b), span));
}

Value invert_flags(const Value& flags) {
  const ClassPtr type = class_of(flags);
  const ExprPtr rest = ir::binary(Op::BitAnd, ir::unary(Op::Invert, flags.items()[0].expr),
                                  ir::index_constant(all_flags(*type)));
  return make_enum_member(type, Value::integer(rest));
}

}  // namespace clyth::frontend
