#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"

namespace clyth::frontend {
namespace {

/// What a subscript or attribute refers to, with its indices evaluated and checked.
struct Place {
  Value value;                      ///< An array with some or all axes fixed, or any plain value.
  const ast::Name* name = nullptr;  ///< The variable that holds `value`, if it is a vector.
  std::string lanes;                ///< Of a vector in either; empty for the whole.
  ExprPtr chosen;                   ///< A run-time position among `lanes`.

  [[nodiscard]] bool is_element() const { return value.is(Kind::Array) && value.rank() == 0; }
  [[nodiscard]] ExprPtr whole() const { return is_element() ? element_of(value) : value.expr; }
  [[nodiscard]] bool is_vector() const {
    if (!lanes.empty()) return lanes.size() > 1 && !chosen;
    return name != nullptr || (is_element() && value.expr->type->lanes() > 1);
  }
};

Value read_place(Context& ctx, const Place& place, Span span) {
  if (place.lanes.empty()) {
    return place.value.is(Kind::Array) ? read_array(ctx, place.value) : place.value;
  }
  const ExprPtr lanes = keep(ctx, ir::swizzle(place.whole(), place.lanes));
  if (!place.chosen) return Value::number(lanes, false);
  return item_at(ctx, {Value::number(lanes, false), span}, place.chosen);
}

void select_lanes(Place& place, std::string lanes) {
  if (!place.lanes.empty()) {
    for (char& lane : lanes) lane = place.lanes[lane];
  }
  place.lanes = std::move(lanes);
}

const ir::Type& vector_type(const Place& place) {
  const DType whole = place.value.expr->type->dtype;
  return *ir::number_type(whole.scalar,
                          place.lanes.empty() ? whole.lanes : static_cast<int>(place.lanes.size()));
}

void index_lanes(Context& ctx, Place& place, const Operand& index) {
  const int count = vector_type(place).lanes();
  const ExprPtr position =
      checked_position(ctx, to_index(ctx, index, "an index"), ir::index_constant(count), index.span,
                       "index {} is out of bounds for a vector of {}");
  std::string lanes;
  for (int lane = 0; lane < count; ++lane) {
    if (!position->is_constant() || ir::is_constant(*position, lane)) {
      lanes += static_cast<char>(lane);
    }
  }
  select_lanes(place, std::move(lanes));
  if (!position->is_constant()) place.chosen = position;
}

[[noreturn]] void refuse_change(const Operand& base, Span span) {
  check_usable(base);
  if (base.value.is(Kind::List)) {
    not_yet(span, "changes to a list", "use clrt.private_array(n, dtype)");
  }
  if (base.value.is_vector()) {
    fail(span, "this vector is a value that cannot be changed in place",
         "assign it to a variable of this function first");
  }
  fail(span, fmt::format("cannot assign to a part of {}", describe(base.value)),
       base.value.is(Kind::Tuple) ? "build a new tuple, or use clrt.private_array(n, dtype)" : "");
}

/// `is_target` is false for the expressions that lead up to the target, which are only read.
Place resolve(Context& ctx, const ast::Expr& node, bool is_target) {
  if (const auto* item = node.as<ast::Subscript>()) {
    Place place = resolve(ctx, *item->value, false);
    // A named array with no axes is still an array, and `a[()]` is its element.
    const bool is_whole =
        item->value->kind != ast::Kind::Subscript && place.lanes.empty() && place.name == nullptr;
    const bool is_vector = !is_whole && place.is_vector();
    const Operand base{is_whole || is_vector ? place.value : read_place(ctx, place, node.span),
                       item->value->span};
    const Operand index = evaluate_index(ctx, *item->slice);
    if (is_vector) {
      index_lanes(ctx, place, index);
      return place;
    }
    if (base.value.is(Kind::Array) || base.value.is(Kind::Flat)) {
      return {narrow_array(ctx, base, index, node.span)};
    }
    if (is_target) refuse_change(base, node.span);
    return {subscript(ctx, base, index, node.span)};
  }
  if (const auto* member = node.as<ast::Attribute>()) {
    Place place = resolve(ctx, *member->value, false);
    if (place.is_vector()) {
      select_lanes(place, swizzle_lanes(vector_type(place), member->attr, member->attr_span));
      return place;
    }
    const Operand base{read_place(ctx, place, node.span), member->value->span};
    if (is_target) refuse_change(base, node.span);
    return {attribute(ctx, base, member->attr, member->attr_span)};
  }
  Place place{evaluate(ctx, node)};
  const auto* name = node.as<ast::Name>();
  if (name != nullptr && place.value.is_vector() && ctx.scope->find(name->id) >= 0) {
    place.name = name;
  }
  return place;
}

void store_lanes(Context& ctx, const Place& place, const Operand& value, Span span) {
  const Scalar scalar = place.value.expr->type->scalar();
  std::string sorted = place.lanes;
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) {
    fail(span, "this assigns to the same lane twice");
  }
  const int count = place.chosen ? 1 : static_cast<int>(place.lanes.size());
  const ExprPtr stored = keep(ctx, cast(ctx, value, ir::number_type(scalar, count), Cast::Store));

  ExprPtr whole = place.whole();
  if (place.name != nullptr) {
    const ir::VarId id = home(ctx, std::string(place.name->id), whole->type);
    assign_variable(ctx, id, read_name(ctx, place.name->id, span).expr);
    whole = ctx.function.read(id);
    bind_name(ctx, place.name->id, Value::number(whole, false), span);
  }
  const auto write = [&](const std::string& lanes) -> ir::Stmt::Node {
    if (place.name != nullptr) return ir::Assign{whole->index, ir::insert(whole, stored, lanes)};
    return ir::Store{ir::swizzle(whole, lanes), stored};
  };
  if (!place.chosen) return emit(ctx, write(place.lanes));
  for (int i = 0; i < std::ssize(place.lanes); ++i) {
    emit(ctx, ir::If{ir::binary(ir::Op::Equal, place.chosen, ir::index_constant(i)),
                     {{write(place.lanes.substr(i, 1)), ctx.span}}});
  }
}

void store(Context& ctx, const Place& place, const Operand& value, Span span) {
  if (!place.lanes.empty()) return store_lanes(ctx, place, value, span);
  if (place.is_element()) {
    const ExprPtr element = place.whole();
    return emit(ctx, ir::Store{element, cast(ctx, value, element->type, Cast::Store)}, span);
  }
  if (!value.value.is_sequence() || place.value.rank() != 1 || value.value.items().size() < 2) {
    not_yet(span, "assignments to a whole row, except of a tuple of its length,",
            fmt::format("the array has {} dimensions; index each of them",
                        place.value.expr->type->rank()));
  }
  const auto count = std::ssize(value.value.items());
  const ExprPtr extent = place.value.extent(0);
  require(ctx, ir::binary(ir::Op::Equal, extent, ir::index_constant(count)), span, "ValueError",
          fmt::format("could not broadcast input array from shape ({},) into shape ({{}},)", count),
          {extent});
  for (std::int64_t i = 0; i < count; ++i) {
    store(ctx, {fix_axis(place.value, ir::index_constant(i))}, {value.value.items()[i], value.span},
          span);
  }
}

void warn_of_small_accumulator(Context& ctx, ast::Identifier name, ast::Operator op,
                               const Value& total, Span span) {
  const bool accumulates = op == ast::Operator::Add || op == ast::Operator::Mult;
  if (!accumulates || !total.is(Kind::Number) || total.weak) return;
  const Scalar scalar = total.expr->type->scalar();
  if (!is_integer(scalar) || size_of(scalar) > 2) return;
  warn(ctx, span,
       fmt::format("'{}' accumulates in {}, which wraps past {}", name, name_of(scalar),
                   to_string(ir::highest(scalar))),
       "convert each term with int(...) if the total can be larger");
}

}  // namespace

std::vector<Value> unpack(Context& ctx, ast::Exprs targets, const Operand& value) {
  const auto is_star = [](const ast::Expr* e) { return e->kind == ast::Kind::Starred; };
  const auto star = std::ranges::find_if(targets, is_star) - targets.begin();
  const auto wanted = std::ssize(targets);
  if (std::ranges::count_if(targets, is_star) > 1) {
    fail(targets[star]->span, "multiple starred expressions in assignment");
  }
  std::vector<Value> items;
  const ExprPtr length = reuse(ctx, length_of(ctx, value));
  if (star == wanted && !length->is_constant()) {
    require(ctx, ir::binary(ir::Op::Equal, length, ir::index_constant(wanted)), value.span,
            "ValueError", fmt::format("expected {} values to unpack, got {{}}", wanted), {length});
    for (std::int64_t i = 0; i < wanted; ++i) {
      items.push_back(item_at(ctx, value, ir::index_constant(i)));
    }
    return items;
  }
  items = items_of(ctx, value);
  const auto spare = std::ssize(items) - wanted;
  if (star == wanted ? spare != 0 : spare < -1) {
    fail(value.span,
         fmt::format("{} values to unpack (expected {}{}, got {})",
                     spare > 0 ? "too many" : "not enough", star == wanted ? "" : "at least ",
                     star == wanted ? wanted : wanted - 1, items.size()));
  }
  if (star < wanted) {
    const auto first = items.begin() + star;
    Value rest = Value::of(Kind::List, std::vector<Value>(first, first + spare + 1));
    items.insert(items.erase(first, first + spare + 1), std::move(rest));
  }
  return items;
}

void assign(Context& ctx, const ast::Expr& target, const Operand& value) {
  if (const auto* name = target.as<ast::Name>()) {
    return bind_name(ctx, name->id, value.value, value.span);
  }
  if (const auto* starred = target.as<ast::Starred>()) return assign(ctx, *starred->value, value);
  if (target.kind == ast::Kind::Subscript || target.kind == ast::Kind::Attribute) {
    return store(ctx, resolve(ctx, target, true), value, target.span);
  }
  const auto* tuple = target.as<ast::Tuple>();
  const ast::Exprs targets = tuple != nullptr ? tuple->elements : target.to<ast::List>().elements;
  std::vector<Value> items = unpack(ctx, targets, value);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto* name = targets[i]->as<ast::Name>();
    items[i] = keep(ctx, items[i], name != nullptr ? fmt::format("next.{}", name->id) : "t");
  }
  for (std::size_t i = 0; i < items.size(); ++i) assign(ctx, *targets[i], {items[i], value.span});
}

void check_assign(Context& ctx, const ast::Assign& node) {
  Operand value = operand(ctx, *node.value);
  if (node.targets.size() > 1) value.value = keep(ctx, value.value, "value");
  const auto* name = node.targets[0]->as<ast::Name>();
  const auto* sum = node.value->as<ast::BinOp>();
  if (name != nullptr && sum != nullptr && sum->left->span.text() == name->id) {
    warn_of_small_accumulator(ctx, name->id, sum->op, value.value, node.span);
  }
  for (const ast::Expr* target : node.targets) assign(ctx, *target, value);
}

void check_augmented(Context& ctx, const ast::AugAssign& node) {
  const auto* name = node.target->as<ast::Name>();
  const Place place = resolve(ctx, *node.target, true);
  const Operand old{read_place(ctx, place, node.target->span), node.target->span};
  if (old.value.is(Kind::List)) {
    outside_subset(node.span, "lists that grow", "build a new tuple, or use a private array");
  }
  const Operand result{binary_operation(ctx, node.op, old, operand(ctx, *node.value), node.span),
                       node.span};
  if (name == nullptr) return store(ctx, place, result, node.target->span);
  warn_of_small_accumulator(ctx, name->id, node.op, result.value, node.span);
  bind_name(ctx, name->id, result.value, node.span);
}

}  // namespace clyth::frontend
