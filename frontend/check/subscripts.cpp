#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "frontend/check/check.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

std::span<const Value> parts_of(const Value& index) {
  return index.is(Kind::Tuple) ? index.items() : std::span(&index, 1);
}

/// `float32[:, 3]`
Value array_annotation(Context& ctx, const Operand& element, const Operand& index) {
  TypeSpec type = element.value.type();
  if (type.shape) fail(element.span, "write the dimensions in one bracket: float32[:, :]");
  type.weak = type.is_dtype = false;
  type.shape.emplace();
  for (const Value& part : parts_of(index.value)) {
    const auto is_none = [](const Value& v) { return v.is(Kind::None); };
    const bool is_open = part.is(Kind::Slice) && std::ranges::all_of(part.items(), is_none);
    if (!is_open && part.constant_integer().value_or(-1) < 0) {
      fail(index.span, "each dimension of an array type is ':' or a constant size",
           part.is(Kind::Slice) ? "write ':' alone; each launch finds the array's layout" : "");
    }
    type.shape->push_back(is_open ? ir::kDynamic
                                  : to_constant_index(ctx, {part, index.span}, "a size"));
  }
  return Value::of(Kind::Type, std::move(type));
}

Value slice_sequence(Context& ctx, const Value& sequence, const Operand& slice) {
  const auto part = [&](std::size_t i) -> std::optional<std::int64_t> {
    if (slice.value.items()[i].is(Kind::None)) return std::nullopt;
    return to_constant_index(ctx, {slice.value.items()[i], slice.span}, "a tuple's slice");
  };
  const std::int64_t length = std::ssize(sequence.items());
  const std::int64_t step = std::clamp(part(2).value_or(1), -length - 1, length + 1);
  if (step == 0) fail(slice.span, "slice step cannot be zero");
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = low + length;
  const auto bound = [&](std::size_t i, std::int64_t otherwise) {
    const std::optional<std::int64_t> given = part(i);
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : otherwise;
  };
  const std::int64_t stop = bound(1, step > 0 ? high : low);
  std::vector<Value> items;
  for (std::int64_t i = bound(0, step > 0 ? low : high); step > 0 ? i < stop : i > stop;
       i += step) {
    items.push_back(sequence.items()[i]);
  }
  return sequence.with_items(std::move(items));
}

/// The items of nested sequences at one position in each.
Value column(const Value& rows, std::size_t position) {
  std::vector<Value> items;
  for (const Value& row : rows.items()) items.push_back(row.items()[position]);
  return rows.with_items(std::move(items));
}

Value look_up_in_table(Context& ctx, const Operand& sequence, const Value& merged,
                       const ExprPtr& position) {
  const ir::Type* type = merged.expr->type;
  std::vector<Number> values;
  for (const Value& item : sequence.value.items()) {
    values.push_back(cast(ctx, {item, sequence.span}, type, Cast::Operand)->value);
  }
  const std::string_view text = sequence.span.text();
  const bool is_named = text.find_first_of("([") == std::string_view::npos;
  const ExprPtr table =
      ctx.specializer.table(std::string(is_named ? text : "table"), type->dtype, std::move(values));
  return Value::number(keep(ctx, ir::load(table, {position})), merged.weak);
}

Value pick_by_halving(Context& ctx, const Operand& sequence, const ExprPtr& position,
                      std::int64_t first, std::int64_t last) {
  if (first == last) return sequence.value.items()[first];
  const std::int64_t middle = first + (last - first) / 2;
  return choose(
      ctx, ir::binary(Op::LessEqual, position, ir::index_constant(middle)),
      [&] { return pick_by_halving(ctx, sequence, position, first, middle); },
      [&] { return pick_by_halving(ctx, sequence, position, middle + 1, last); }, sequence.span);
}

void refuse_fancy_index(const Value& part, Span span) {
  if (part.is(Kind::Slice) || part.is(Kind::Ellipsis) || part.is(Kind::None)) {
    not_yet(span, "slices of arrays", "loop over range(start, stop, step) and index each element");
  }
  if (part.is(Kind::Array) || part.is_sequence()) {
    not_yet(span, "index arrays", "loop over the indices");
  }
  if (part.is(Kind::String)) not_yet(span, "record arrays", "pass one array for each field");
  if (part.is(Kind::Number) && part.expr->type->is(Scalar::Bool)) {
    fail(span, "a bool as an array's index is a mask in NumPy", "convert it with int(...)");
  }
}

}  // namespace

Operand evaluate_index(Context& ctx, const ast::Expr& node) {
  const Override in_index(ctx.in_index, true);
  return operand(ctx, node);
}

ExprPtr checked_position(Context& ctx, ExprPtr index, const ExprPtr& length, Span span,
                         std::string_view message) {
  index = reuse(ctx, index, "index");
  ExprPtr position = keep(ctx, ir::binary(Op::WrapIndex, index, length), "position");
  require(ctx, ir::binary(Op::Below, position, length), span, "IndexError", message,
          {index, length});
  return position;
}

Value fix_axis(const Value& array, ExprPtr index) {
  std::vector<Value> indices(array.items().begin(), array.items().end());
  indices.push_back(Value::integer(std::move(index)));
  return array.with_items(std::move(indices));
}

Value unravel(Context& ctx, Value array, ExprPtr position) {
  while (array.rank() > 1) {
    ExprPtr inner = array.extent(1);
    for (int axis = 2; axis < array.rank(); ++axis) {
      inner = ir::exact(Op::Mul, inner, array.extent(axis));
    }
    array = fix_axis(array, keep(ctx, ir::binary(Op::Quotient, position, inner), "index"));
    position = keep(ctx, ir::binary(Op::Remainder, position, inner), "index");
  }
  return array.rank() == 1 ? fix_axis(array, position) : array;
}

Value narrow_array(Context& ctx, const Operand& array, const Operand& index, Span span) {
  if (array.value.is(Kind::Flat)) {
    refuse_fancy_index(index.value, index.span);
    const ExprPtr position =
        checked_position(ctx, to_index(ctx, index, "an index"), reuse(ctx, length_of(ctx, array)),
                         span, "index {} is out of bounds for size {}");
    return unravel(ctx, array.value.items()[0], position);
  }
  const std::span<const Value> parts = parts_of(index.value);
  for (const Value& part : parts) refuse_fancy_index(part, index.span);
  if (std::ssize(parts) > array.value.rank()) {
    fail(span, fmt::format("too many indices: the array has {} dimension{}, and this gives {}",
                           array.value.rank(), array.value.rank() == 1 ? "" : "s", parts.size()));
  }
  Value result = array.value;
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    const ExprPtr given = to_index(ctx, {parts[axis], index.span}, "an index");
    result = fix_axis(
        result, checked_position(
                    ctx, given, result.extent(0), span,
                    fmt::format("index {{}} is out of bounds for axis {} with size {{}}", axis)));
  }
  return result;
}

ExprPtr element_of(const Value& array) {
  std::vector<ExprPtr> indices;
  for (const Value& index : array.items()) indices.push_back(index.expr);
  return ir::load(array.expr, indices);
}

Value read_array(Context& ctx, const Value& array) {
  if (array.rank() > 0) return array;
  const std::string name = ctx.function.variables[array.expr->index].name + ".item";
  return Value::number(keep(ctx, element_of(array), name), false);
}

Value pick_item(Context& ctx, const Operand& sequence, const ExprPtr& position) {
  const std::span<const Value> items = sequence.value.items();
  if (position->is_constant()) return items[position->value.integer];
  if (items.empty()) {
    raise(ctx, {"IndexError", {"index out of range"}, sequence.span}, {});
  }
  Value merged = items[0];
  for (const Value& item : items) {
    std::optional<Value> both = merge_values(ctx, merged, item);
    if (!both) {
      fail(sequence.span,
           fmt::format("a run-time index cannot choose between {} and {}", describe(merged),
                       describe(item)),
           "loop over the tuple itself, which makes each item compile-time");
    }
    merged = std::move(*both);
  }
  if (is_static(merged)) return merged;
  if (merged.is_sequence()) {
    std::vector<Value> fields;
    for (std::size_t i = 0; i < merged.items().size(); ++i) {
      fields.push_back(pick_item(ctx, {column(sequence.value, i), sequence.span}, position));
    }
    return merged.with_items(std::move(fields));
  }
  // Drivers may define NAN and INFINITY as calls, which a table's initializer cannot hold.
  const auto is_literal = [](const Value& item) {
    return item.is(Kind::BigInt) ||
           (item.constant_number() &&
            std::fabs(item.constant_number()->real) <= std::numeric_limits<float>::max());
  };
  if (merged.is_scalar() && std::ranges::all_of(items, is_literal)) {
    return look_up_in_table(ctx, sequence, merged, position);
  }
  return pick_by_halving(ctx, sequence, position, 0, std::ssize(items) - 1);
}

Value subscript(Context& ctx, const Operand& base, const Operand& index, Span span) {
  const Value& value = base.value;
  check_usable(base);
  if (value.is(Kind::Array) || value.is(Kind::Flat)) {
    const Override here(ctx.span, span);
    return read_array(ctx, narrow_array(ctx, base, index, span));
  }
  if (value.is(Kind::Type)) return array_annotation(ctx, base, index);
  if (value.is(Kind::Native) && ctx.evaluating()) {
    refuse_missing_type(base);
    const auto is_slice = [](const Value& part) { return part.is(Kind::Slice); };
    if (std::ranges::none_of(parts_of(index.value), is_slice)) return value;  // `tuple[int, int]`
    check_callable(base);                                                     // a misspelt type
  }
  if (value.is_sequence() && index.value.is(Kind::Slice)) return slice_sequence(ctx, value, index);
  if (!value.is_sequence() && !value.is_vector() && !value.is(Kind::Range)) {
    fail(base.span, fmt::format("{} cannot be indexed", describe(value)),
         value.is(Kind::Outline) ? "only its shape is known here" : "");
  }
  const Operand items{value.is_sequence() ? value : keep(ctx, value), base.span};
  const ExprPtr position =
      checked_position(ctx, to_index(ctx, index, "an index"), reuse(ctx, length_of(ctx, items)),
                       span, "index {} is out of range for length {}");
  return item_at(ctx, items, position);
}

}  // namespace clyth::frontend
