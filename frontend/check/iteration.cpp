// Everything that can be iterated has a length and an item at each position. Loops, unpacking and
// comprehensions are all built on those two.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

ExprPtr range_length(const Value& range) {
  const ExprPtr& start = range.items()[0].expr;
  const ExprPtr& stop = range.items()[1].expr;
  const ExprPtr& step = range.items()[2].expr;
  const ExprPtr zero = ir::index_constant(0);
  if (ir::is_constant(*step, 1))
    return ir::binary(Op::Sub, ir::binary(Op::Max, stop, start), start);
  // The distance between two int64 always fits a uint64.
  const auto count = [&](const ExprPtr& low, const ExprPtr& high, const ExprPtr& stride) {
    const auto bits = [](const ExprPtr& e) { return ir::convert(e, Scalar::UInt64); };
    const ExprPtr last = ir::binary(Op::Sub, ir::binary(Op::Sub, high, low), ir::index_constant(1));
    const ExprPtr steps =
        ir::convert(ir::binary(Op::FloorDivide, bits(last), bits(stride)), Scalar::Int64);
    return ir::select(ir::binary(Op::Less, low, high),
                      ir::binary(Op::Add, steps, ir::index_constant(1)), zero);
  };
  return ir::select(ir::binary(Op::Greater, step, zero), count(start, stop, step),
                    count(stop, start, ir::unary(Op::Negate, step)));
}

/// What an `enumerate`, `zip` or `reversed` draws from.
std::span<const Value> sources_of(const Value& iterator) {
  return iterator.text() == "enumerate" ? iterator.items().first(1) : iterator.items();
}

Value iterator_item(Context& ctx, const Operand& iterator, const ExprPtr& position) {
  const Value& value = iterator.value;
  const Span span = iterator.span;
  if (value.text() == "reversed") {
    const ExprPtr last = ir::exact(Op::Sub, length_of(ctx, iterator), ir::index_constant(1));
    return item_at(ctx, {value.items()[0], span},
                   reuse(ctx, ir::exact(Op::Sub, last, position), "index"));
  }
  std::vector<Value> items;
  if (value.text() == "enumerate") {
    items.push_back(Value::integer(ir::binary(Op::Add, position, value.items()[1].expr)));
  }
  for (const Value& source : sources_of(value)) {
    items.push_back(item_at(ctx, {source, span}, position));
  }
  return Value::of(Kind::Tuple, std::move(items));
}

Value lanes_of(Context& ctx, const Value& vector) {
  const ExprPtr whole = reuse(ctx, vector.expr);
  std::vector<Value> lanes;
  lanes.reserve(whole->type->lanes());
  for (int i = 0; i < whole->type->lanes(); ++i) {
    lanes.push_back(Value::number(ir::lane(whole, i), false));
  }
  return Value::of(Kind::Tuple, std::move(lanes));
}

}  // namespace

ExprPtr length_of(Context& ctx, const Operand& iterable) {
  const Value& value = iterable.value;
  check_usable(iterable);
  if (value.is_sequence()) return ir::index_constant(std::ssize(value.items()));
  if (value.is_vector()) return ir::index_constant(value.expr->type->lanes());
  if (value.is(Kind::Range)) return range_length(value);
  if (value.is(Kind::Array) && value.rank() > 0) return value.extent(0);
  if (value.is(Kind::Outline) && !value.type().shape->empty()) {
    return ir::index_constant(value.type().shape->front());
  }
  if (value.is(Kind::Flat)) {
    return attribute(ctx, {value.items()[0], iterable.span}, "size", iterable.span).expr;
  }
  if (value.is(Kind::Iterator)) {
    ExprPtr shortest;
    for (const Value& source : sources_of(value)) {
      const ExprPtr length = length_of(ctx, {source, iterable.span});
      shortest = shortest ? ir::binary(Op::Min, shortest, length) : length;
    }
    return shortest ? shortest : ir::index_constant(0);
  }
  fail(iterable.span, fmt::format("{} has no length and no items", describe(value)),
       value.is_scalar() && ctx.span.text().starts_with("for") ? "loop over range(...)" : "");
}

Value item_at(Context& ctx, const Operand& iterable, const ExprPtr& position) {
  const Value& value = iterable.value;
  switch (value.kind) {
    case Kind::Number: return pick_item(ctx, {lanes_of(ctx, value), iterable.span}, position);
    case Kind::Array: return read_array(ctx, fix_axis(value, position));
    case Kind::Flat: return read_array(ctx, unravel(ctx, value.items()[0], position));
    case Kind::Iterator: return iterator_item(ctx, iterable, position);
    case Kind::Outline: fail(iterable.span, "only this array's shape is known here");
    case Kind::Range:
      return Value::integer(ir::binary(Op::Add, value.items()[0].expr,
                                       ir::binary(Op::Mul, position, value.items()[2].expr)));
    default: return pick_item(ctx, iterable, position);
  }
}

std::optional<std::size_t> unrolled_length(Context& ctx, const Operand& iterable) {
  const Value& value = iterable.value;
  if (value.is_sequence()) return value.items().size();
  if (value.is_vector()) return value.expr->type->lanes();
  if (!value.is(Kind::Iterator)) return std::nullopt;
  std::optional<std::size_t> most;
  for (const Value& source : sources_of(value)) {
    if (const auto length = unrolled_length(ctx, {source, iterable.span})) {
      most = std::min(*length, most.value_or(*length));
    }
  }
  return most;
}

std::vector<Value> items_of(Context& ctx, const Operand& iterable) {
  if (iterable.value.is_sequence()) {
    return {iterable.value.items().begin(), iterable.value.items().end()};
  }
  const ExprPtr length = length_of(ctx, iterable);
  if (!length->is_constant()) {
    if (iterable.value.is(Kind::Array) || iterable.value.is(Kind::Flat)) {
      not_yet(iterable.span, "operations on whole arrays of a size that only run time knows",
              "use a 'for' loop, or fix the size in the array's annotation: float32[:, 3]");
    }
    fail(iterable.span, "the number of items must be known at compile time", "use a 'for' loop");
  }
  if (length->value.integer > static_cast<std::int64_t>(kMostItems)) {
    fail(iterable.span, fmt::format("a tuple or list can have at most {} items", kMostItems),
         "use a 'for' loop");
  }
  const Operand kept{keep(ctx, iterable.value), iterable.span};
  std::vector<Value> items;
  for (std::int64_t i = 0; i < length->value.integer; ++i) {
    items.push_back(item_at(ctx, kept, ir::index_constant(i)));
  }
  return items;
}

}  // namespace clyth::frontend
