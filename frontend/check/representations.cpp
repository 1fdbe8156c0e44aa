// What `str` and `repr` make of values other than scalars.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/objects.hpp"
#include "frontend/check/text.hpp"
#include "ir/format.hpp"

namespace clyth::frontend {
namespace {

[[noreturn]] void refuse(const Operand& operand, std::string hint) {
  fail(operand.span, fmt::format("a kernel cannot show {} as text", describe(operand.value)),
       std::move(hint));
}

/// `names` is empty, or has a keyword for each item.
Message enclose(Context& ctx, std::string opening, std::span<const Value> items, char conversion,
                std::string closing, Span span, std::span<const std::string> names = {}) {
  Message message(std::move(opening));
  for (std::size_t i = 0; i < items.size(); ++i) {
    message += Message((i > 0 ? ", " : "") + (names.empty() ? "" : names[i] + "="));
    message += show(ctx, {items[i], span}, conversion);
  }
  return message += Message(std::move(closing));
}

void read_elements(Context& ctx, const Value& array, std::vector<ExprPtr>& elements) {
  for (std::int64_t i = 0; array.rank() > 0 && i < array.extent(0)->value.integer; ++i) {
    read_elements(ctx, fix_axis(array, ir::index_constant(i)), elements);
  }
  if (array.rank() > 0) return;
  const Scalar scalar = array.dtype().scalar;
  const ExprPtr element = read_array(ctx, array).expr;
  elements.push_back(
      keep(ctx, ir::convert(element, scalar == Scalar::Float16 ? Scalar::Float32 : scalar)));
}

Message show_array(Context& ctx, const Operand& array, char conversion) {
  const DType dtype = array.value.dtype();
  const std::vector<std::int64_t> shape =
      static_shape(array.value).value_or(std::vector<std::int64_t>());
  Int128 size = shape.empty() ? 0 : 1;
  for (const std::int64_t extent : shape) size = std::min<Int128>(size * extent, INT32_MAX);
  if (size == 0 || size > ir::kMostShownElements || dtype.lanes > 1 || dtype.record != nullptr ||
      is_complex(dtype.scalar)) {
    refuse(array,
           "only a small array of real numbers, with a compile-time shape, is shown whole; print "
           "its elements in a loop");
  }
  if (array.value.is(Kind::Fused)) check_current(ctx, array);
  Message message;
  read_elements(ctx, array.value, message.values);
  message.text.append({.kind = ir::Text::Part::Kind::Array,
                       .text = conversion == 's' ? "s" : "r",
                       .scalar = dtype.scalar,
                       .shape = shape});
  return message;
}

bool has_return(const ast::Node& node) {
  bool found = node.kind == ast::Kind::Return;
  ast::for_each_child(node, [&](const ast::Node& child) { found = found || has_return(child); });
  return found;
}

/// Calls `__str__` or `__repr__`. If it returns only at its end, that may be run-time text.
Message call_for_text(Context& ctx, const Value& method, const Operand& self) {
  const auto* def =
      method.is(Kind::Function) ? method.closure().node->as<ast::FunctionDef>() : nullptr;
  const auto* last = def != nullptr ? def->body.back()->as<ast::Return>() : nullptr;
  if (last == nullptr || last->value == nullptr || def->parameters.size() != 1 ||
      std::ranges::count_if(def->body, [](const ast::Stmt* s) { return has_return(*s); }) > 1) {
    return show(ctx, {call(ctx, method, {self}, self.span), self.span}, 's');
  }
  Message message;
  Frame frame;
  run_in_place(ctx, frame, method, {&self.value, 1}, self.span, [&] {
    check_body(ctx, def->body.first(def->body.size() - 1));
    if (!ctx.reachable) return;
    check_path(ctx, [&] {
      message = show_string(ctx, *last->value);
      check_return(ctx, {}, last->span);
    });
  });
  if (!ctx.reachable) throw PathEnded{};
  return message;
}

Message show_member(Context& ctx, const Class& type, const Operand& member, char conversion) {
  const auto part = [&](std::string_view name, char how) {
    return show(ctx, {*enum_attribute(ctx, member, name), member.span}, how);
  };
  if (conversion == 's' && type.is_int) return part("value", 's');
  Message message((conversion == 's' ? "" : "<") + type.name + ".");
  message += part("name", 's');
  if (conversion == 's') return message;
  message += Message(": ");
  message += part("value", conversion);
  return message += Message(">");
}

Message show_instance(Context& ctx, const ClassPtr& type, const Operand& self, char conversion) {
  const bool is_enum = type->form == Class::Form::Enum;
  std::optional<Member> method = conversion == 's' ? find_member(type, "__str__") : std::nullopt;
  if (!method && !(is_enum && conversion == 's')) method = find_member(type, "__repr__");
  // The `__repr__` that Python writes for a class with fields is no function here.
  if (method && method->value.is(Kind::Function)) return call_for_text(ctx, method->value, self);
  if (is_enum) return show_member(ctx, *type, self, conversion);
  if (!type->is_dataclass && type->form != Class::Form::NamedTuple) {
    refuse(self, "give its class a __repr__ that returns an f-string");
  }
  std::vector<std::string> names;
  std::vector<Value> items;
  for (const Class::Field& field : (method ? method->owner : type)->fields) {
    if (!field.repr) continue;
    names.push_back(field.name);
    items.push_back(attribute(ctx, self, field.name, self.span));
  }
  return enclose(ctx, type->name + "(", items, conversion == 'a' ? 'a' : 'r', ")", self.span,
                 names);
}

}  // namespace

Message show_union(Context& ctx, const Operand& choice, ir::Callback<Message(const Operand&)> each,
                   std::size_t first) {
  const Step step(choice.span);
  const std::span<const Value> items = choice.value.items();
  const auto is_absent = [](const Value& item) { return item.is(Kind::Absent); };
  while (is_absent(items[first])) ++first;
  const auto this_one = [&] { return each({items[first], choice.span}); };
  if (std::ranges::all_of(items.subspan(first + 1), is_absent)) return this_one();
  return choose_message(
      ctx, holds_item(choice.value, first), this_one,
      [&] { return show_union(ctx, choice, each, first + 1); }, choice.span);
}

Message show_object(Context& ctx, const Operand& operand, char conversion) {
  const Value& value = operand.value;
  const Span span = operand.span;
  if (const ClassPtr type = class_of(value)) return show_instance(ctx, type, operand, conversion);
  if (value.is_array()) return show_array(ctx, operand, conversion);
  if (value.is_vector()) {
    return enclose(ctx, value.expr->type->name() + "(", items_of(ctx, operand), 's', ")", span);
  }
  const char inner = conversion == 'a' ? 'a' : 'r';
  const std::span<const Value> items = value.items();
  switch (value.kind) {
    case Kind::Ellipsis: return Message("Ellipsis");
    case Kind::Stored:
    case Kind::List: return enclose(ctx, "[", items_of(ctx, operand), inner, "]", span);
    case Kind::Tuple: return enclose(ctx, "(", items, inner, items.size() == 1 ? ",)" : ")", span);
    case Kind::Range: {
      Message message = enclose(ctx, "range(", items.first(2), inner, "", span);
      const ExprPtr is_unit = ir::binary(ir::Op::Equal, items[2].expr, ir::index_constant(1));
      return message += choose_message(
                 ctx, is_unit, [] { return Message(")"); },
                 [&] { return enclose(ctx, ", ", items.last(1), inner, ")", span); }, span);
    }
    case Kind::Type:
      if (value.type().weak) return Message(fmt::format("<class '{}'>", value.type().name()));
      break;
    default: break;
  }
  check_usable(operand);
  if (!is_static(value)) refuse(operand, "show its numbers one by one, or as a tuple");
  return Message(represent(value));
}

}  // namespace clyth::frontend
