// All that can be iterated, generators apart, has a length and an item at each position. Loops,
// unpacking and comprehensions are built on those two.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/objects.hpp"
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
  return iterator.text() == "enumerate" || iterator.text() == kRunTimeSlice
             ? iterator.items().first(1)
             : iterator.items();
}

Value iterator_item(Context& ctx, const Operand& iterator, const ExprPtr& position) {
  const Value& value = iterator.value;
  const Span span = iterator.span;
  if (value.text() == kRunTimeSlice) {
    return item_at(ctx, {value.items()[1], span},
                   reuse(ctx, item_at(ctx, {value.items()[0], span}, position).expr, "index"));
  }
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

bool is_record(const Value& value) {
  return value.is(Kind::Array) && value.rank() == 0 && value.dtype().record != nullptr;
}

/// The number of items that it has unless some array's end cuts it short.
std::optional<std::int64_t> expected_length(Context& ctx, const Operand& iterable) {
  const Value& value = iterable.value;
  const ExprPtr length = length_of(ctx, iterable);
  if (length->is_constant()) return length->value.integer;
  if (value.is_array() && View(value).axes[0].expected >= 0) return View(value).axes[0].expected;
  std::optional<std::int64_t> least;
  for (const Value& source :
       value.is(Kind::Iterator) ? sources_of(value) : std::span<const Value>()) {
    if (const auto own = expected_length(ctx, {source, iterable.span}))
      least = std::min(*own, least.value_or(*own));
  }
  return least;
}

std::vector<Value> collect(Context& ctx, const Operand& generator) {
  std::vector<Value> items;
  const int conditions = ctx.conditions;
  const auto outer = static_cast<std::ptrdiff_t>(ctx.exits.size());
  iterate(ctx, generator, {generator.span, nullptr, kMostUnrolled}, [&](const Value& item, Exits&) {
    const bool may_have_left =
        std::any_of(ctx.exits.begin() + outer, ctx.exits.end(),
                    [](const Exits* exits) { return !exits->edges.empty(); });
    if (ctx.conditions != conditions || may_have_left) {
      fail(generator.span, "the number of items that this yields must be known at compile time",
           "use a 'for' loop, or sum(), min() or max()");
    }
    items.push_back(keep(ctx, item, "item"));
    check_item_count(items.size(), generator.span);
  });
  if (!ctx.reachable) throw PathEnded{};
  for (Value& item : items) item = refresh(ctx, item, generator.span);
  return items;
}

}  // namespace

Operand to_iterable(Context& ctx, const Operand& value) {
  Operand current = refresh(ctx, value);
  check_usable(current);
  if (current.value.is(Kind::Class) && current.value.cls()->form == Class::Form::Enum)
    return {members_of(current.value.cls()), value.span};
  if (const std::optional<Value> method = find_method(current.value, "__iter__")) {
    current.value = call(ctx, *method, {}, value.span);
    if (current.value.is(Kind::Object))
      outside_subset(value.span, "'__next__'", "write __iter__ as a generator, with 'yield'");
  } else if (current.value.is(Kind::Object)) {
    fail(value.span, fmt::format("{} cannot be iterated", describe(current.value)),
         "give the class an __iter__ method that yields its items");
  }
  return current;
}

ExprPtr length_of(Context& ctx, const Operand& iterable) {
  if (iterable.value.is(Kind::Union) && iterable.value.has(Kind::Array)) {
    const auto each = [&](const Operand& one) { return Value::integer(length_of(ctx, one)); };
    return dispatch(ctx, iterable, each).expr;
  }
  const Value& value = iterable.value;
  check_usable(iterable);
  if (value.is_sequence()) return ir::index_constant(std::ssize(value.items()));
  if (value.is_vector()) return ir::index_constant(value.expr->type->lanes());
  if (value.is(Kind::Range)) return range_length(value);
  if (value.is_array() && value.rank() > 0) return value.extent(0);
  if (value.is(Kind::Stored)) return ir::index_constant(value.expr->type->size());
  if (is_record(value)) return ir::index_constant(std::ssize(value.dtype().record->fields));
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
  if (iterable.value.is(Kind::Union))
    return dispatch(ctx, iterable, [&](const Operand& one) { return item_at(ctx, one, position); });
  const Value& value = iterable.value;
  check_usable(iterable);
  switch (value.kind) {
    case Kind::Number: return pick_item(ctx, {lanes_of(ctx, value), iterable.span}, position);
    case Kind::Fused:
    case Kind::Array:
      if (is_record(value))
        return read_array(
            ctx,
            narrow_array(ctx, iterable, {Value::integer(position), iterable.span}, iterable.span));
      return read_array(ctx, fix_axis(value, position));
    case Kind::Stored:
      return Value::number(keep(ctx, ir::load(value.expr, {position}), "item"), value.weak);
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
  if (is_record(value)) return value.dtype().record->fields.size();
  if (!value.is(Kind::Iterator)) return std::nullopt;
  std::optional<std::size_t> most;
  for (const Value& source : sources_of(value)) {
    if (const auto length = unrolled_length(ctx, {source, iterable.span})) {
      most = std::min(*length, most.value_or(*length));
    }
  }
  return most;
}

std::int64_t fixed_length(Context& ctx, const Operand& iterable, std::optional<std::int64_t> wanted,
                          std::string_view exception) {
  const ExprPtr length = reuse(ctx, length_of(ctx, iterable));
  if (length->is_constant()) {
    check_item_count(static_cast<std::size_t>(length->value.integer), iterable.span);
    return length->value.integer;
  }
  if (!wanted) wanted = expected_length(ctx, iterable);
  if (!wanted) {
    const bool is_array = iterable.value.has(Kind::Array);
    fail(iterable.span, "the number of items must be known at compile time",
         is_array ? "use a 'for' loop, or fix the size in the array's annotation: float32[:, 3]"
                  : "use a 'for' loop");
  }
  check_item_count(static_cast<std::size_t>(*wanted), iterable.span);
  require(ctx, ir::binary(Op::Equal, length, ir::index_constant(*wanted)), iterable.span,
          std::string(exception), fmt::format("expected {} values to unpack, got {{}}", *wanted),
          {length});
  return *wanted;
}

std::vector<Value> items_of(Context& ctx, const Operand& iterable,
                            std::optional<std::int64_t> wanted, std::string_view exception) {
  Operand source = to_iterable(ctx, iterable);
  if (source.value.is(Kind::Generator)) return collect(ctx, source);
  if (source.value.is(Kind::Union)) {
    source.value = dispatch(ctx, source, [&](const Operand& one) {
      return Value::of(Kind::Tuple, items_of(ctx, one, wanted, exception));
    });
  }
  if (source.value.id > 0 || !source.value.is_sequence()) source.value = keep(ctx, source.value);
  if (source.value.is_sequence()) return {source.value.items().begin(), source.value.items().end()};
  check_current(ctx, source);
  const std::int64_t length = fixed_length(ctx, source, wanted, exception);
  spend(ctx, source);
  std::vector<Value> items;
  for (std::int64_t i = 0; i < length; ++i)
    items.push_back(item_at(ctx, source, ir::index_constant(i)));
  return items;
}

}  // namespace clyth::frontend
