// `_clyth`: what the library's own Python needs, and the language lacks.
#include <algorithm>

#include "frontend/answer.hpp"
#include "frontend/check/arrays.hpp"
#include "frontend/check/generators.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/native.hpp"

namespace clyth::frontend {
namespace {

Extents extents_of(Context& ctx, const Operand& shape) {
  Extents extents;
  for (const Value& extent : shape.value.items())
    extents.push_back(reuse(ctx, to_index(ctx, {extent, shape.span}, "a size"), "count"));
  return extents;
}

Value refuse(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  fail(call.span, given[0].value.text(), given[1].value.text());
}

Value ask(const NativeCall& call) {
  if (call.name == "is_exact")
    return Value::boolean(call.ctx.specializer.settings.is_exact || call.ctx.evaluating());
  const Value& value = call.only().value;
  if (call.name == "is_constant") return Value::boolean(is_static(value));
  if (call.name == "is_number") return Value::boolean(value.is_numeric());
  if (call.name == "is_array") return Value::boolean(value.is_array());
  return Value::boolean(value.is(Kind::Generator) ||
                        (value.is(Kind::Iterator) && !is_run_time_slice(value)));
}

/// `tabulate(shape, function, *operands)`
Value tabulate_array(const NativeCall& call) {
  const auto& given = call.positional(2, kAnyNumber);
  std::vector<Value> operands;
  for (const Operand& operand : std::span(given).subspan(2)) operands.push_back(operand.value);
  return tabulate(call.ctx, extents_of(call.ctx, given[0]), given[1].value, std::move(operands),
                  call.span);
}

/// `map(function, *operands)`
Value map(const NativeCall& call) {
  const auto& given = call.positional(2, kAnyNumber);
  return map_arrays(call.ctx, given[0].value, {given.begin() + 1, given.end()}, call.span);
}

/// A view of a row's elements, in C order, with another shape.
Value split_axis(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  View view(given[0].value);
  view.split(extents_of(call.ctx, given[1]));
  return view.value();
}

/// `sized_like(row, array)`: a row with all of an array's elements can be kept if that can.
Value sized_like(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const View whole(given[1].value);
  View row(given[0].value);
  if (!can_be_kept(given[1].value)) return given[0].value;
  Int128 size = 1;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    size = std::min<Int128>(
        size * ir::constant_integer(*whole.extent(axis)).value_or(whole.axes[axis].expected),
        INT32_MAX);
    row.axes[0].is_window = row.axes[0].is_window || whole.axes[axis].is_window;
  }
  row.axes[0].expected = static_cast<std::int64_t>(size);
  return row.value();
}

Value kept(const NativeCall& call) {
  Value copy = fresh(copy_array(call.ctx, call.only()));
  copy.is_copy = false;
  return copy;
}

/// `view_like(result, array)`, where NumPy would give a view of the array.
Value view_of(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const Value& array = given[1].value;
  const bool is_temporary = array.is(Kind::Fused) && !View(array).formula.formula().is_view;
  return is_temporary ? given[0].value : view_like(given[0].value);
}

Value permute(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  View view(given[0].value);
  std::vector<std::int64_t> order = to_shape(call.ctx, given[1]);
  std::vector<View::Axis> axes;
  axes.reserve(order.size());
  for (const std::int64_t axis : order) axes.push_back(view.axes[axis]);
  std::ranges::sort(order);
  if (order.size() != view.axes.size() || std::ranges::adjacent_find(order) != order.end()) {
    fail(call.span, "the axes must name each of the array's once");
  }
  view.axes = std::move(axes);
  return view.value();
}

/// The items of a tuple or the fields of an instance, or else None.
Value parts(const NativeCall& call) {
  const Value& whole = call.only().value;
  if (!whole.is(Kind::Tuple) && !whole.is(Kind::Object)) return {};
  return Value::of(Kind::Tuple, std::vector(whole.items().begin(), whole.items().end()));
}

/// `with_parts(whole, parts)`: another tuple or instance of that class. No constructor runs.
Value with_parts(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const Value& whole = given[0].value;
  const auto items = given[1].value.items();
  if (items.size() != whole.items().size()) fail(call.span, "the number of parts differs");
  Value made = whole.with_items({items.begin(), items.end()});
  return whole.is(Kind::Object) ? fresh(std::move(made)) : made;
}

/// `below(index, count)`: the index, on trust that `0 <= index < count`. Range analysis knows
/// nothing else of it, so which variant a launch needs does not depend on how it was computed.
Value below(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(2, 2);
  const ExprPtr index = to_index(ctx, given[0], "an index");
  if (index->is_constant()) return Value::integer(index);
  const ExprPtr count = to_index(ctx, given[1], "a count");
  const ir::VarId id =
      ctx.function.add_variable("index", index->type, ir::Variable::Role::Temporary);
  emit(ctx, ir::Assign{id, index});
  // Range analysis takes a check with no exception for granted.
  require(ctx, ir::binary(ir::Op::Below, ctx.function.read(id), count), call.span, "", "", {});
  return Value::integer(ctx.function.read(id));
}

Value answer(const NativeCall& call) {
  if (!is_static(call.only().value)) fail(call.span, "an answer is a compile-time value");
  throw Answer{freeze(call.only().value, "")};
}

}  // namespace

std::span<const Native> primitive_functions() {
  static constexpr Native kFunctions[] = {
      {"refuse", refuse},
      {"is_exact is_constant is_number is_array is_iterator", ask},
      {"tabulate", tabulate_array},
      {"map", map},
      {"split_axis", split_axis},
      {"permute", permute},
      {"sized_like", sized_like},
      {"advance", [](const NativeCall& call) { return advance(call.ctx, call.only()); }},
      {"as_array", [](const NativeCall& call) { return as_array(call.ctx, call.only()); }},
      {"computed",
       [](const NativeCall& call) { return settle_if_possible(call.ctx, call.only()); }},
      {"kept", kept},
      {"parts", parts},
      {"with_parts", with_parts},
      {"answer", answer},
      {"below", below},
      {"describe",
       [](const NativeCall& call) { return Value::of(Kind::String, describe(call.only().value)); }},
      {"view_like", view_of},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
