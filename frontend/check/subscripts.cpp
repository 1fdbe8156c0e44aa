#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "frontend/check/arrays.hpp"
#include "frontend/check/objects.hpp"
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
  const Value result = Value::of(sequence.kind, std::move(items));
  return result.is(Kind::List) ? fresh(result) : result;
}

/// The items of nested sequences at one position in each.
Value column(const Value& rows, std::size_t position) {
  std::vector<Value> items;
  for (const Value& row : rows.items()) items.push_back(row.items()[position]);
  return Value::of(Kind::Tuple, std::move(items));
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

/// Whether a run-time index gives a union of the items themselves, and not a copy of one.
bool keeps_identities(std::span<const Value> items, bool to_change) {
  constexpr std::size_t kMostKept = 64;
  const auto may_change = [&](const Value& item) {
    return item.id > 0 && (item.is_list() || (item.is(Kind::Object) &&
                                              (to_change || changes_itself(class_of(item)))));
  };
  return items.size() > 1 && items.size() <= kMostKept && std::ranges::all_of(items, may_change);
}

Value subscript_class(Context& ctx, const Operand& base, const Operand& index) {
  if (base.value.cls()->form != Class::Form::Enum) return base.value;  // `Box[float]`
  std::optional<Value> member =
      index.value.is(Kind::String) ? enum_attribute(ctx, base, index.value.text()) : std::nullopt;
  if (!member)
    fail(index.span,
         fmt::format("{} has no member {}", base.value.cls()->name, represent(index.value)));
  return std::move(*member);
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

Value pick_item(Context& ctx, const Operand& sequence, const ExprPtr& position, bool to_change) {
  const std::span<const Value> items = sequence.value.items();
  if (position->is_constant()) {
    const Value& item = items[position->value.integer];
    return sequence.value.id > 0 ? keep(ctx, item, "item") : item;
  }
  if (items.empty()) {
    raise(ctx, {"IndexError", {"index out of range"}, sequence.span}, {});
  }
  if (keeps_identities(items, to_change)) {
    const Value choice{.kind = Kind::Union, .expr = ir::convert(position, Scalar::Int32)};
    return keep(ctx, choice.with_items({items.begin(), items.end()}), "item");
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
  const auto is_alike = [&](const Value& item) { return same_head(item, merged); };
  if ((merged.is_sequence() || merged.is(Kind::Object)) && std::ranges::all_of(items, is_alike)) {
    std::vector<Value> fields;
    for (std::size_t i = 0; i < merged.items().size(); ++i) {
      fields.push_back(pick_item(ctx, {column(sequence.value, i), sequence.span}, position));
    }
    return merged.with_items(std::move(fields));
  }
  // Drivers may define NAN and INFINITY as calls, which a table's initializer cannot hold.
  const auto is_literal = [](const Value& item) {
    const std::optional<Number> number = item.constant_number();
    return item.is(Kind::BigInt) ||
           (number && std::hypot(number->real, number->imag) <= std::numeric_limits<float>::max());
  };
  if (merged.is_scalar() && std::ranges::all_of(items, is_literal)) {
    return look_up_in_table(ctx, sequence, merged, position);
  }
  const Value item = pick_by_halving(ctx, sequence, position, 0, std::ssize(items) - 1);
  return sequence.value.id > 0 ? keep(ctx, item, "item") : item;
}

Value subscript(Context& ctx, const Operand& stale_base, const Operand& index, Span span,
                bool to_change) {
  const Operand base = refresh(ctx, stale_base);
  const Value& value = base.value;
  check_usable(base);
  if (value.is(Kind::Union)) {
    return dispatch(
        ctx, base, [&](const Operand& one) { return subscript(ctx, one, index, span, to_change); });
  }
  if (const std::optional<Value> method = find_method(value, "__getitem__"))
    return call(ctx, *method, {index}, span);
  if (value.is(Kind::Class)) return subscript_class(ctx, base, index);
  if (value.is(Kind::Object) && class_of(value)->form == Class::Form::Structure &&
      index.value.is(Kind::String)) {
    return attribute(ctx, base, index.value.text(), index.span);
  }
  if (value.is_array() || value.is(Kind::Flat)) {
    const Override here(ctx.span, span);
    check_current(ctx, base);
    return read_array(ctx, narrow_array(ctx, base, index, span));
  }
  if (value.is(Kind::Type)) return array_annotation(ctx, base, index);
  if (value.is(Kind::Native) && ctx.evaluating()) {
    refuse_missing_type(base);
    const auto is_slice = [](const Value& part) { return part.is(Kind::Slice); };
    if (std::ranges::none_of(parts_of(index.value), is_slice)) return value;  // `tuple[int, int]`
    check_callable(base);                                                     // a misspelt type
  }
  const bool is_sequence = value.is_sequence() || value.is(Kind::Stored);
  if (is_sequence && index.value.is(Kind::Slice) && !is_static(index.value))
    return slice_at_run_time(ctx, base, index);
  if (is_sequence && index.value.is(Kind::Slice))
    return slice_sequence(ctx, keep(ctx, load_list(ctx, value)), index);
  if (!is_sequence && !is_run_time_slice(value) && !value.is_vector() && !value.is(Kind::Range)) {
    fail(base.span, fmt::format("{} cannot be indexed", describe(value)),
         value.is(Kind::Outline)  ? "only its shape is known here"
         : value.is(Kind::Object) ? "give the class a __getitem__ method"
                                  : "");
  }
  const Operand items{value.is_sequence() ? value : keep(ctx, value), base.span};
  const ExprPtr position =
      checked_position(ctx, to_index(ctx, index, "an index"), reuse(ctx, length_of(ctx, items)),
                       span, "index {} is out of range for length {}");
  return value.is_sequence() ? pick_item(ctx, items, position, to_change)
                             : item_at(ctx, items, position);
}

}  // namespace clyth::frontend
