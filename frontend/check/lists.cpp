// Changing lists. A list's items are values like any other until a run-time index stores to one.
// From then on a list of numbers is Stored: its items are in a private array of their common type.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

/// A store to one of other items is a choice for each of them.
constexpr std::size_t kMostChosenItems = 256;

void store_item(Context& ctx, const Value& list, const ExprPtr& position, const Operand& item) {
  const Override quiet(ctx.logs_stores, false);
  emit(ctx, ir::Store{ir::load(list.expr, {position}),
                      cast(ctx, item, ir::number_type(list.expr->type->dtype), Cast::Operand)});
}

void replace_items(Context& ctx, const Value& list, const Value& replacement, Span span) {
  Value kept = keep(ctx, replacement, "item");
  kept.id = list.id;
  change(ctx, list, span, [&](const Value&) { return kept; });
}

void set_slice(Context& ctx, const Operand& list, const Operand& slice, const Operand& value,
               Span span) {
  if (!is_static(slice.value)) {
    const Operand positions{slice_positions(ctx, length_of(ctx, list)->value.integer, slice),
                            slice.span};
    const Operand items =
        value.value.is_list()
            ? Operand{slice_at_run_time(ctx, value,
                                        {Value::of(Kind::Slice, std::vector<Value>(3)), span}),
                      value.span}
            : value;
    call(ctx, written_function("list.assign"), {list, positions, items}, span);
    return;
  }
  const Value old = load_list(ctx, list.value);
  std::vector<Value> items(old.items().begin(), old.items().end());
  std::vector<Value> positions;
  for (Int128 i = 0; i < std::ssize(items); ++i) positions.push_back(Value::integer(i));
  const Value chosen =
      subscript(ctx, {Value::of(Kind::Tuple, std::move(positions)), list.span}, slice, span);
  const std::vector<Value> given = items_of(ctx, value, std::ssize(chosen.items()));
  if (given.size() != chosen.items().size())
    outside_subset(span, "lists that change their length", "build a new list");
  for (std::size_t i = 0; i < given.size(); ++i)
    items[chosen.items()[i].expr->value.integer] = settle(ctx, given[i], span);
  replace_items(ctx, list.value, Value::of(Kind::List, std::move(items)), span);
}

}  // namespace

Value load_list(Context& ctx, const Value& list) {
  if (!list.is(Kind::Stored)) return list;
  return Value::of(Kind::List, items_of(ctx, {list, ctx.span}));
}

std::optional<Value> stored_form(Context& ctx, std::span<const Value> lists) {
  std::optional<Value> common;
  std::int64_t length = 0;
  for (const Value& list : lists) {
    const bool is_stored = list.is(Kind::Stored);
    length = std::max(length, is_stored ? list.expr->type->size() : std::ssize(list.items()));
    const Value sample =
        is_stored
            ? Value::number(ir::leaf(ir::Op::Read, ir::number_type(list.expr->type->dtype), 0),
                            list.weak)
            : Value();
    for (const Value& item : is_stored ? std::span(&sample, 1) : list.items()) {
      if (!item.is_numeric() || (common && !are_alike(*common, item))) return std::nullopt;
      common = common ? merge_values(ctx, *common, item) : item;
    }
  }
  if (!common) return std::nullopt;
  const ir::Type* type =
      ir::array_type(held_type(ctx, *common)->dtype, ir::Space::Private, {length});
  return Value{.kind = Kind::Stored, .weak = common->weak, .expr = ir::leaf(ir::Op::Read, type, 0)};
}

void copy_list(Context& ctx, const Operand& from, const Value& to) {
  const auto items = from.value.items();
  const bool is_uniform =
      std::ranges::all_of(items, [&](const Value& item) { return identical(item, items[0]); });
  if (is_uniform) {
    return emit_counted(
        ctx, ir::index_constant(to.expr->type->size()), [&](const ExprPtr& position) {
          store_item(ctx, to, position,
                     {items.empty() ? item_at(ctx, from, position) : items[0], from.span});
        });
  }
  for (std::int64_t i = 0; i < std::ssize(items); ++i)
    store_item(ctx, to, ir::index_constant(i), {items[i], from.span});
}

Value slice_at_run_time(Context& ctx, const Operand& sequence, const Operand& slice) {
  Value copy = keep(ctx, sequence.value, "item");
  copy.id = 0;
  if (copy.is(Kind::Stored)) {
    copy.expr = add_storage(ctx, copy.expr->type);
    copy_list(ctx, sequence, copy);
  }
  const Value positions = slice_positions(ctx, length_of(ctx, sequence)->value.integer, slice);
  return Value::of(Kind::Iterator, std::string(kRunTimeSlice)).with_items({positions, copy});
}

void set_list_item(Context& ctx, const Operand& list, const Operand& index, const Operand& value,
                   Span span) {
  if (index.value.is(Kind::Slice)) return set_slice(ctx, list, index, value, span);
  const ExprPtr position =
      checked_position(ctx, to_index(ctx, index, "an index"), length_of(ctx, list), span,
                       "list assignment index {} is out of range for length {}");
  const Value item = keep(ctx, settle(ctx, value.value, value.span), "item");
  if (list.value.is(Kind::List) && position->is_constant()) {
    return change(ctx, list.value, span, [&](const Value& old) {
      std::vector<Value> items(old.items().begin(), old.items().end());
      items[position->value.integer] = item;
      return old.with_items(std::move(items));
    });
  }
  if (std::optional<Value> stored =
          stored_form(ctx, std::vector{list.value, Value::of(Kind::List, std::vector{item})})) {
    if (list.value.is(Kind::Stored) && list.value.expr->type == stored->expr->type) {
      stored->expr = list.value.expr;
    } else {
      stored->expr = add_storage(ctx, stored->expr->type);
      copy_list(ctx, list, *stored);
    }
    store_item(ctx, *stored, position, {item, value.span});
    return replace_items(ctx, list.value, *stored, span);
  }
  const Value old = load_list(ctx, list.value);
  if (old.items().size() > kMostChosenItems) {
    fail(span,
         fmt::format("a run-time index can change a list of at most {} items that are not numbers",
                     kMostChosenItems),
         "use a private array of records");
  }
  std::int64_t at = 0;
  const Value chosen = map_items(old, [&](const Value& other) {
    const ExprPtr is_here = ir::binary(ir::Op::Equal, position, ir::index_constant(at++));
    return choose(
        ctx, is_here, [&] { return Value(item); }, [&] { return other; }, span);
  });
  replace_items(ctx, list.value, chosen, span);
}

}  // namespace clyth::frontend
