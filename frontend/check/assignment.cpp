#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/objects.hpp"

namespace clyth::frontend {
namespace {

/// What a name, subscript or attribute refers to, with its parts evaluated.
struct Place {
  enum class Form : std::uint8_t {
    Plain,      ///< `value`, which cannot be assigned to.
    Variable,   ///< `name`
    View,       ///< `value` is a view of an array, whose indices have been checked.
    Attribute,  ///< `name` of `base`
    Item,       ///< `index` of `base`
  };
  Form form = Form::Plain;
  Value value;  ///< Of an Attribute or an Item, only once it has been read.
  std::string name;
  Operand base;
  Operand index;
  std::optional<Value> mask;
  std::string lanes;                   ///< Of a vector in any of them; empty for the whole.
  ExprPtr chosen;                      ///< A run-time position among `lanes`.
  std::shared_ptr<const Place> field;  ///< Of an Item of an array in a Structure: that array.

  [[nodiscard]] bool is_element() const { return form == Form::View && value.rank() == 0; }
  [[nodiscard]] bool is_in_memory() const { return is_element() && value.expr; }
  [[nodiscard]] DType dtype() const {
    return form == Form::View ? value.dtype() : value.expr->type->dtype;
  }
  [[nodiscard]] ExprPtr whole() const {
    return form == Form::View ? element_of(value) : value.expr;
  }
  [[nodiscard]] bool is_vector() const {
    if (!lanes.empty()) return lanes.size() > 1 && !chosen;
    return form == Form::View ? is_in_memory() && dtype().lanes > 1 : value.is_vector();
  }
};
using Form = Place::Form;

/// Reads an Attribute or an Item, on the way to a target or to update it.
void fetch(Context& ctx, Place& place, Span span) {
  if (!place.lanes.empty()) return;
  if (place.form == Form::Attribute)
    place.value = attribute(ctx, place.base, place.name, place.index.span);
  if (place.form == Form::Item) place.value = subscript(ctx, place.base, place.index, span, true);
  check_usable({place.value, span});
}

Value read_place(Context& ctx, const Place& place, Span span) {
  if (place.lanes.empty())
    return place.form == Form::View ? read_array(ctx, place.value) : place.value;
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
  const DType whole = place.dtype();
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

Place view_of(Context& ctx, const Operand& array, const Operand& index, Span span) {
  // NumPy stores into a copy, where a second index follows an index array.
  if (array.value.is(Kind::Fused))
    fail(span, "this stores into an array that nothing keeps",
         "give all the indices in one bracket");
  if (array.value.is(Kind::Array) && is_mask(index.value))
    return {.form = Form::View, .value = array.value, .mask = index.value};
  return {Form::View, narrow_array(ctx, array, index, span)};
}

/// Such an array is held as a tuple, and a store to an item replaces it.
bool is_structure_array(const Place& place) {
  const ClassPtr type = place.form == Form::Attribute ? class_of(place.base.value) : nullptr;
  return place.value.is(Kind::Tuple) &&
         (place.field || (type && type->form == Class::Form::Structure));
}

Place resolve(Context& ctx, const ast::Expr& node) {
  const auto* item = node.as<ast::Subscript>();
  const auto* member = node.as<ast::Attribute>();
  if (item == nullptr && member == nullptr) {
    const auto* name = node.as<ast::Name>();
    return {name != nullptr ? Form::Variable : Form::Plain, evaluate(ctx, node),
            std::string(name != nullptr ? name->id : "")};
  }
  const ast::Expr& inner = item != nullptr ? *item->value : *member->value;
  Place place = resolve(ctx, inner);
  fetch(ctx, place, inner.span);
  if (place.mask)
    fail(inner.span, "this stores into an array that nothing keeps", "give the mask last");
  if (place.is_vector()) {
    item != nullptr
        ? index_lanes(ctx, place, evaluate_index(ctx, *item->slice))
        : select_lanes(place, swizzle_lanes(vector_type(place), member->attr, member->attr_span));
    return place;
  }
  const Operand base{read_place(ctx, place, inner.span), inner.span};
  if (item != nullptr) {
    const Operand index = evaluate_index(ctx, *item->slice);
    if (is_structure_array(place))
      return {.form = Form::Item,
              .base = base,
              .index = index,
              .field = std::make_shared<const Place>(place)};
    if (base.value.is_array() || base.value.is(Kind::Flat))
      return view_of(ctx, base, index, node.span);
    return {.form = Form::Item, .base = base, .index = index};
  }
  if (std::optional<Value> field =
          base.value.is(Kind::Array) ? record_field(base.value, member->attr) : std::nullopt) {
    return {Form::View, std::move(*field)};
  }
  return {.form = Form::Attribute,
          .name = mangle(ctx.frame->owner.get(), member->attr),
          .base = base,
          .index = {{}, member->attr_span}};
}

void set_item(Context& ctx, const Operand& stale_base, const Operand& index, const Operand& value,
              Span span) {
  const Operand base = refresh(ctx, stale_base);
  check_usable(base);
  if (base.value.is(Kind::Union)) {
    dispatch(ctx, base, [&](const Operand& one) {
      set_item(ctx, one, index, value, span);
      return Value();
    });
  } else if (base.value.is(Kind::Array)) {
    store_array(ctx, narrow_array(ctx, base, index, span), value, span);
  } else if (base.value.is_list()) {
    set_list_item(ctx, base, index, value, span);
  } else if (const std::optional<Value> method = find_method(base.value, "__setitem__")) {
    call(ctx, *method, {index, value}, span);
  } else {
    fail(span, fmt::format("cannot assign to a part of {}", describe(base.value)),
         base.value.is(Kind::Tuple)    ? "use a list"
         : base.value.is(Kind::Object) ? "give the class a __setitem__ method"
                                       : "");
  }
}

void store_whole(Context& ctx, const Place& place, const Operand& value, Span span) {
  if (place.field) {
    Place array = *place.field;
    fetch(ctx, array, span);
    const auto items = array.value.items();
    SlotScope slots(ctx);
    const int slot =
        slots.pin(fresh(Value::of(Kind::List, std::vector(items.begin(), items.end()))), "items");
    set_list_item(ctx, {ctx.locals[slot].value, span}, place.index, value, span);
    return store_whole(ctx, array, {ctx.locals[slot].value, value.span}, span);
  }
  switch (place.form) {
    case Form::Variable: return bind_name(ctx, place.name, value.value, value.span);
    case Form::Attribute: return set_attribute(ctx, place.base, place.name, value, span);
    case Form::Item: return set_item(ctx, place.base, place.index, value, span);
    case Form::View:
      return store_array(ctx, place.value, value, span, place.mask ? &*place.mask : nullptr);
    case Form::Plain: break;
  }
}

void store_lanes(Context& ctx, const Place& place, const Operand& value, Span span) {
  std::string sorted = place.lanes;
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end())
    fail(span, "this assigns to the same lane twice");
  const int slot = place.form == Form::Variable ? slot_of(ctx, place.name) : -1;
  if (place.form == Form::Plain || (place.form == Form::Variable && slot < 0)) {
    fail(span, "this vector is a value that cannot be changed in place",
         "assign it to a variable of this function first");
  }
  const int count = place.chosen ? 1 : static_cast<int>(place.lanes.size());
  const ExprPtr stored =
      keep(ctx, cast(ctx, value, ir::number_type(place.dtype().scalar, count), Cast::Store));

  ExprPtr whole = place.whole();
  if (place.form != Form::View) {
    const ir::VarId id =
        slot >= 0 ? home(ctx, slot, place.name, whole->type)
                  : ctx.function.add_variable("vector", whole->type, ir::Variable::Role::Named);
    assign_variable(ctx, id, slot >= 0 ? read_name(ctx, place.name, span).expr : whole);
    whole = ctx.function.read(id);
  }
  const auto write = [&](const std::string& lanes) -> ir::Stmt::Node {
    if (place.form != Form::View) return ir::Assign{whole->index, ir::insert(whole, stored, lanes)};
    return ir::Store{ir::swizzle(whole, lanes), stored};
  };
  if (!place.chosen) {
    const Override quiet(ctx.logs_stores, false);
    emit(ctx, write(place.lanes));
  }
  for (int i = 0; place.chosen && i < std::ssize(place.lanes); ++i) {
    emit(ctx, ir::If{ir::binary(ir::Op::Equal, place.chosen, ir::index_constant(i)),
                     {{write(place.lanes.substr(i, 1)), ctx.span}}});
  }
  place.form == Form::View ? note_change(ctx, place.value, span)
                           : store_whole(ctx, place, {Value::number(whole, false), span}, span);
}

void store(Context& ctx, const Place& place, const Operand& value, Span span) {
  place.lanes.empty() ? store_whole(ctx, place, value, span) : store_lanes(ctx, place, value, span);
}

void check_masked_value(const Place& place, const Operand& value) {
  if (place.mask && is_array_like(value.value)) {
    fail(value.span, "in a kernel, only a number can be stored through a mask",
         "write a[...] = np.where(mask, b, a)");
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
  std::vector<Value> items =
      items_of(ctx, value, star == wanted ? std::optional(wanted) : std::nullopt);
  const auto spare = std::ssize(items) - wanted;
  if (star == wanted ? spare != 0 : spare < -1) {
    fail(value.span,
         fmt::format("{} values to unpack (expected {}{}, got {})",
                     spare > 0 ? "too many" : "not enough", star == wanted ? "" : "at least ",
                     star == wanted ? wanted : wanted - 1, items.size()));
  }
  if (star < wanted) {
    const auto first = items.begin() + star;
    Value rest = fresh(Value::of(Kind::List, std::vector<Value>(first, first + spare + 1)));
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
    const Place place = resolve(ctx, target);
    check_masked_value(place, value);
    return store(ctx, place, value, target.span);
  }
  const auto* tuple = target.as<ast::Tuple>();
  const ast::Exprs targets = tuple != nullptr ? tuple->elements : target.to<ast::List>().elements;
  std::vector<Value> items = unpack(ctx, targets, value);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto* name = targets[i]->as<ast::Name>();
    if (!ctx.frame->stands_for && items[i].is(Kind::Fused) && can_be_kept(items[i]))
      items[i] = settle(ctx, items[i], value.span);
    items[i] = keep(ctx, items[i], name != nullptr ? fmt::format("next.{}", name->id) : "t");
  }
  for (std::size_t i = 0; i < items.size(); ++i) assign(ctx, *targets[i], {items[i], value.span});
}

void check_assign(Context& ctx, const ast::Assign& node) {
  Operand value = operand(ctx, *node.value);
  if (node.targets.size() > 1)
    value.value = keep(ctx, settle(ctx, value.value, value.span), "value");
  const auto* name = node.targets[0]->as<ast::Name>();
  const auto* sum = node.value->as<ast::BinOp>();
  if (name != nullptr && sum != nullptr && sum->left->span.text() == name->id) {
    warn_of_small_accumulator(ctx, name->id, sum->op, value.value, node.span);
  }
  for (const ast::Expr* target : node.targets) assign(ctx, *target, value);
}

void check_augmented(Context& ctx, const ast::AugAssign& node) {
  const Span span = node.target->span;
  Place place = resolve(ctx, *node.target);
  fetch(ctx, place, span);
  const Operand old{read_place(ctx, place, span), span};
  const Operand value = operand(ctx, *node.value);
  if (place.form == Form::View && old.value.is_array()) {
    check_masked_value(place, value);
    return update_array(ctx, node.op, old, value, node.span, place.mask ? &*place.mask : nullptr);
  }
  const Operand result{operate_in_place(ctx, node.op, old, value, node.span), node.span};
  if (old.value.is(Kind::Array)) return;  // it is still the same array
  if (place.form == Form::Variable && place.lanes.empty())
    warn_of_small_accumulator(ctx, place.name, node.op, result.value, node.span);
  store(ctx, place, result, span);
}

}  // namespace clyth::frontend
