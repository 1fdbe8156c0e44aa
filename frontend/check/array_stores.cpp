// Storing into arrays, and making new ones.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/objects.hpp"
#include "frontend/limits.hpp"
#include "ir/evaluate.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;
using Body = ir::Callback<void(const Extents&)>;

/// A few statements read better than a loop, and leave the driver nothing to unroll.
constexpr std::int64_t kMostUnrolledElements = 4;

/// Elements that may be copied aside, because a store would overwrite them too early.
constexpr std::int64_t kMostBuffered = 1024;
constexpr std::string_view kOverlap =
    "this stores into elements that it has yet to read, and they are too many to set aside; store "
    "into a second array";

/// The number of elements, as far as it matters, if it is known at compile time.
std::optional<std::int64_t> static_size(const Extents& shape) {
  Int128 size = 1;
  for (const ExprPtr& extent : shape) {
    if (!extent->is_constant()) return std::nullopt;
    size = std::min<Int128>(size * extent->value.integer, Int128{1} << 40);
  }
  return static_cast<std::int64_t>(size);
}

void for_each_index(Context& ctx, const Extents& shape, bool backward, Body body,
                    const Extents& outer = {}) {
  if (outer.size() == shape.size()) return body(outer);
  const ExprPtr& extent = shape[outer.size()];
  const auto enter = [&](const ExprPtr& count) {
    const Step step(ctx.span);
    Extents indices = outer;
    indices.push_back(
        backward ? ir::exact(Op::Sub, ir::exact(Op::Sub, extent, ir::index_constant(1)), count)
                 : count);
    for_each_index(ctx, shape, backward, body, indices);
  };
  const std::optional<std::int64_t> size = static_size(shape);
  if (!size || (*size > kMostUnrolledElements && !ctx.evaluating()))
    return emit_counted(ctx, extent, enter);
  for (std::int64_t i = 0; *size > 0 && i < extent->value.integer; ++i)
    enter(ir::index_constant(i));
}

void when(Context& ctx, const ExprPtr& test, ir::Callback<void()> work) {
  const auto run = [&] {
    work();
    return Value();
  };
  choose(
      ctx, test, run, [] { return Value(); }, ctx.span);
}

void write(Context& ctx, const Value& target, const Operand& value, Cast mode,
           bool backward = false, const Value* mask = nullptr);

void write_record(Context& ctx, const Value& target, const Operand& value) {
  const std::vector<Field>& fields = target.dtype().record->fields;
  const ClassPtr type = class_of(value.value);
  std::vector<Value> items(fields.size(), value.value);
  if (type && type->form == Class::Form::Structure) {
    items.assign(value.value.items().begin(), value.value.items().end());
  } else if (value.value.is(Kind::Tuple) || value.value.is(Kind::Array)) {
    items = items_of(ctx, value);
  } else if (!value.value.is_scalar()) {
    fail(value.span, fmt::format("a record cannot be made of {}", describe(value.value)),
         "give a tuple of its fields");
  }
  if (items.size() != fields.size()) {
    fail(value.span,
         fmt::format("the record has {} fields, and this gives {}", fields.size(), items.size()));
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    // A Structure holds its arrays as tuples, and here a tuple would be one record.
    if (type && type->form == Class::Form::Structure && items[i].is(Kind::Tuple))
      items[i] =
          Value::of(Kind::List, std::vector(items[i].items().begin(), items[i].items().end()));
    // It may be a view of the very field.
    if (value.value.is(Kind::Tuple) && items[i].is_array() && static_shape(items[i]))
      items[i] = copy_array(ctx, {items[i], value.span});
    write(ctx, *record_field(target, fields[i].name), {items[i], value.span},
          value.value.is(Kind::Array) ? Cast::Explicit : Cast::Store);
  }
}

void write_element(Context& ctx, const Value& target, const Operand& value, Cast mode) {
  if (target.is(Kind::Fused)) return write_element(ctx, gathered_element(ctx, target), value, mode);
  if (target.dtype().record != nullptr) return write_record(ctx, target, value);
  const Operand number{value.value.is_array() ? read_array(ctx, value.value) : value.value,
                       value.span};
  ExprPtr stored = cast(ctx, number, ir::number_type(target.dtype()), mode);
  if (target.expr) return emit(ctx, ir::Store{element_of(target), std::move(stored)});
  const View view(target);
  if (!stored->is_constant()) fail(value.span, "this cannot be worked out at compile time");
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < view.starts.size(); ++axis) {
    position = position * view.table->shape[axis] + view.starts[axis]->value.integer;
  }
  view.table->values[position] = stored->value;
}

/// Whether it is a row of numbers, or a list of records, that can be stored one by one.
bool is_plain_row(const Value& target, const Value& value) {
  if (target.dtype().record != nullptr) {
    const bool is_broadcast = value.items().size() == 1 && !ir::is_constant(*target.extent(0), 1);
    return target.rank() == 1 && value.is(Kind::List) && !value.has(Kind::Array) && !is_broadcast;
  }
  const bool is_lanes = value.is_vector() && target.dtype().lanes == 1;
  const bool has_items = value.is_sequence() && value.items().size() > 1 &&
                         !value.has(Kind::Array) &&
                         std::ranges::none_of(value.items(), is_array_like);
  return target.rank() == 1 && (is_lanes || has_items);
}

/// An array's `value` has the target's shape already.
void write(Context& ctx, const Value& target, const Operand& value, Cast mode, bool backward,
           const Value* mask) {
  if (value.value.is(Kind::Union)) {
    dispatch(ctx, value, [&](const Operand& one) {
      write(ctx, target, one, mode, backward, mask);
      return Value();
    });
    return;
  }
  if (target.rank() == 0) return write_element(ctx, target, value, mode);
  const Extents shape = View(target).shape();
  const DType dtype = target.dtype();
  if (is_plain_row(target, value.value)) {
    const std::vector<Value> items = items_of(ctx, value);
    require(ctx, ir::binary(Op::Equal, shape[0], ir::index_constant(std::ssize(items))), ctx.span,
            "ValueError",
            fmt::format("could not broadcast input array from shape ({},) into shape ({{}},)",
                        items.size()),
            {shape[0]});
    for (std::int64_t i = 0; i < std::ssize(items); ++i) {
      write_element(ctx, fix_axis(target, ir::index_constant(i)), {items[i], value.span},
                    Cast::Store);
    }
    return;
  }
  Operand source = value;
  const bool is_element =
      !is_array_like(value.value) || (value.value.is(Kind::Tuple) && dtype.record != nullptr);
  if (!is_element) {
    source.value = broadcast_to(ctx, {as_array(ctx, value, dtype), value.span}, shape);
  } else if (dtype.record == nullptr) {
    if (source.value.is_array()) source.value = read_array(ctx, source.value);
    source.value =
        Value::number(reuse(ctx, cast(ctx, source, ir::number_type(dtype), mode), "value"), false);
  }
  for_each_index(ctx, shape, backward, [&](const Extents& indices) {
    const auto store = [&] {
      const Value element =
          is_element ? source.value : read_array(ctx, fix_axes(source.value, indices));
      write_element(ctx, fix_axes(target, indices), {element, value.span}, Cast::Explicit);
    };
    mask != nullptr ? when(ctx, read_array(ctx, fix_axes(*mask, indices)).expr, store) : store();
  });
}

/// The array in memory that a store through a view goes to.
Value destination(const Value& target, Span span) {
  const View view(target);
  if (target.is(Kind::Fused)) {
    if (view.formula.formula().form == Formula::Form::Gather)
      return destination(view.formula.items()[2], span);
    fail(span, "this stores into an array that nothing keeps",
         "assign the array to a variable first");
  }
  if (view.table && view.table->is_frozen) {
    fail(span, "this array is a constant, which a kernel cannot change",
         "pass it to the kernel as an argument, or change a .copy()");
  }
  return target;
}

Value checked_mask(Context& ctx, const Value& target, const Value& mask, Span span) {
  Value array = as_array(ctx, {mask, span});
  if (array.rank() != target.rank())
    fail(span, "in a kernel, a mask needs one dimension for each of the array's");
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (ir::same(*array.extent(axis), *target.extent(axis))) continue;
    require(ctx, ir::binary(Op::Equal, array.extent(axis), target.extent(axis)), span, "IndexError",
            "boolean index did not match indexed array: the axis has {} elements, and the mask {}",
            {target.extent(axis), array.extent(axis)});
  }
  return array;
}

bool is_small(const Value& array) {
  return static_size(View(array).shape()).value_or(kMostBuffered + 1) <= kMostBuffered;
}

/// The orders in which a source can be stored. One that overlaps the target is copied if it can be.
Orders separate(Context& ctx, const Value& target, Value& source, Span span) {
  const Extents shape = View(target).shape();
  if (ctx.evaluating()) source = copy_array(ctx, {source, span});
  const Value whole = broadcast_to(ctx, {source, span}, shape);
  Orders orders = safe_orders(ctx, target, whole, span);
  const bool copies = !ir::is_constant(*orders.forward, 1) && is_small(source);
  source = copies ? broadcast_to(ctx, {copy_array(ctx, {source, span}), span}, shape) : whole;
  return copies ? safe_orders(ctx, target, source, span) : orders;
}

/// Goes through a row from both ends, and reads two elements before it stores them.
void write_in_pairs(Context& ctx, const Value& target, const Operand& source) {
  const ExprPtr one = ir::index_constant(1);
  const ExprPtr last = keep(ctx, ir::exact(Op::Sub, target.extent(0), one), "last");
  const ExprPtr pairs = ir::binary(Op::ShiftRight, ir::exact(Op::Add, target.extent(0), one), one);
  emit_counted(ctx, pairs, [&](const ExprPtr& front) {
    const ExprPtr back = keep(ctx, ir::exact(Op::Sub, last, front), "back");
    const Value first = keep(ctx, read_array(ctx, fix_axis(source.value, front)), "first");
    const Value second = keep(ctx, read_array(ctx, fix_axis(source.value, back)), "second");
    write_element(ctx, fix_axis(target, front), {first, source.span}, Cast::Explicit);
    write_element(ctx, fix_axis(target, back), {second, source.span}, Cast::Explicit);
  });
}

void write_through_buffer(Context& ctx, const Value& target, const Operand& source,
                          const Value* mask) {
  const Extents shape = View(target).shape();
  ExprPtr size = ir::index_constant(1);
  for (const ExprPtr& extent : shape) size = ir::exact(Op::Mul, size, extent);
  require(ctx, ir::binary(Op::LessEqual, size, ir::index_constant(kMostBuffered)), ctx.span,
          "NotImplementedError", kOverlap);
  View buffer(new_array(ctx, ir::Space::Private, target.dtype(), {kMostBuffered}, source.span));
  ctx.function.variables[buffer.base.expr->index].name = "aside";
  buffer.split(shape);
  write(ctx, buffer.value(), source, Cast::Store);
  write(ctx, target, {buffer.value(), source.span}, Cast::Store, false, mask);
}

/// `others` are the orders that suit the mask and the target's index arrays.
void write_in_safe_order(Context& ctx, const Value& target, Operand source, const Orders& others,
                         const Value* mask) {
  const bool may_mirror =
      mask == nullptr && target.rank() == 1 && source.value.rank() == 1 &&
      target.dtype().record == nullptr &&
      !ir::is_constant(*safe_orders(ctx, target, source.value, ctx.span).mirrored, 0);
  const Orders orders = separate(ctx, target, source.value, source.span);
  const auto either = [&](const ExprPtr& test, ir::Callback<void()> first,
                          ir::Callback<void()> otherwise) {
    const auto run = [](ir::Callback<void()> work) {
      work();
      return Value();
    };
    choose(
        ctx, test, [&] { return run(first); }, [&] { return run(otherwise); }, ctx.span);
  };
  const auto unless_tried = [&](const ExprPtr& test) {
    return ir::same(*test, *orders.forward) ? ir::boolean(false) : test;
  };
  const auto in_no_order = [&] {
    either(
        may_mirror ? unless_tried(orders.mirrored) : ir::boolean(false),
        [&] { write_in_pairs(ctx, target, source); },
        [&] { write_through_buffer(ctx, target, source, mask); });
  };
  either(
      orders.forward, [&] { write(ctx, target, source, Cast::Store, false, mask); },
      [&] {
        either(
            ir::binary(Op::And, unless_tried(orders.backward), others.backward),
            [&] { write(ctx, target, source, Cast::Store, true, mask); }, in_no_order);
      });
}

/// `a[indices] += x` changes each element once, however often the indices name it.
void update_scattered(Context& ctx, const Value& target, const Value& result, Span span) {
  const View view(target);
  const auto operands = view.formula.items().subspan(2);
  if (operands.size() != 2 || operands[1].rank() != 1 || !view.is_whole()) {
    fail(span, "an update through several index arrays needs their shape at compile time",
         "write a loop");
  }
  const auto position = [&](const ExprPtr& at) {
    const Value index = read_array(ctx, fix_axis(operands[1], at));
    return keep(ctx,
                ir::binary(Op::WrapIndex, reuse(ctx, to_index(ctx, {index, span}, "an index")),
                           operands[0].extent(0)),
                "position");
  };
  const ExprPtr count = operands[1].extent(0);
  emit_counted(ctx, count, [&](const ExprPtr& at) {
    const ExprPtr own = position(at);
    const ir::VarId is_last = ctx.function.add_variable("is_last", ir::number_type(Scalar::Bool),
                                                        ir::Variable::Role::Named);
    emit(ctx, ir::Assign{is_last, ir::boolean(true)});
    const ExprPtr next = ir::exact(Op::Add, at, ir::index_constant(1));
    emit_counted(ctx, ir::exact(Op::Sub, count, next), [&](const ExprPtr& later) {
      const ExprPtr differs =
          ir::binary(Op::NotEqual, position(ir::exact(Op::Add, next, later)), own);
      emit(ctx, ir::Assign{is_last, ir::binary(Op::And, ctx.function.read(is_last), differs)});
    });
    when(ctx, ctx.function.read(is_last), [&] {
      write(ctx, fix_axis(target, at), {read_array(ctx, fix_axis(result, at)), span},
            Cast::Explicit);
    });
  });
}

/// NumPy's order of kinds: an operation in place may not go down it.
int kind_of(Scalar scalar) {
  if (is_inexact(scalar)) return is_complex(scalar) ? 4 : 3;
  return scalar == Scalar::Bool ? 0 : is_unsigned(scalar) ? 1 : 2;
}

}  // namespace

Value new_array(Context& ctx, ir::Space space, DType element, std::vector<std::int64_t> shape,
                Span span) {
  Int128 bytes = element.size();
  for (const std::int64_t extent : shape) {
    bytes *= std::max<std::int64_t>(extent, 1);
    if (bytes > static_cast<Int128>(kMostArrayBytes)) {
      fail(span, fmt::format("this array needs more than {} bytes", kMostArrayBytes),
           "allocate it on the host and pass it in");
    }
  }
  if (!ctx.evaluating())
    return fresh(Value::array(add_storage(ctx, ir::array_type(element, space, std::move(shape)))));
  if (element.record != nullptr || element.lanes > 1 || space != ir::Space::Private) {
    fail(span, "an array outside a kernel must be a table of scalars",
         "pass it to the kernel as an argument");
  }
  const bool is_empty = std::ranges::count(shape, 0) > 0;
  const auto count = static_cast<std::size_t>(is_empty ? 0 : bytes / element.size());
  return make_table({"", element.scalar, std::move(shape),
                     std::vector(count, ir::make_number(element.scalar, 0)), false});
}

Value copy_array(Context& ctx, const Operand& array) {
  check_current(ctx, array);
  View view(array.value);
  std::vector<std::int64_t> shape;
  for (int axis = 0; axis < view.rank(); ++axis) {
    const ExprPtr extent = view.extent(axis);
    shape.push_back(extent->is_constant() ? extent->value.integer : view.axes[axis].expected);
    if (extent->is_constant()) continue;
    if (shape.back() < 0) {
      fail(array.span, "keeping this array needs a shape that is known at compile time",
           "use it at once, in a store or a sum, or fix the size with @clyth.const or in the "
           "annotation: float32[:, 3]");
    }
    if (view.axes[axis].is_window) {
      require(ctx, ir::binary(Op::LessEqual, extent, ir::index_constant(shape.back())), array.span,
              "ValueError",
              fmt::format("this has {{}} elements along an axis, and keeping it has room for {}",
                          shape.back()),
              {extent});
      continue;
    }
    view.axes[axis].extent = ir::index_constant(shape.back());
    require(
        ctx, ir::binary(Op::Equal, extent, view.axes[axis].extent), array.span, "ValueError",
        fmt::format("the array's end cuts this slice to {{}} elements, and keeping it needs all {}",
                    shape.back()),
        {extent});
  }
  const bool is_record = shape.empty();
  Value copy = new_array(ctx, ir::Space::Private, view.dtype(),
                         is_record ? std::vector<std::int64_t>{1} : shape, array.span);
  if (is_record) copy = fix_axis(copy, ir::index_constant(0));
  // A window keeps the size that it has, in an array that could hold all of it.
  View room(copy);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.extent(axis)->is_constant()) continue;
    view.axes[axis].extent = reuse(ctx, view.extent(axis), "count");
    room.axes[axis] = {{axis, shape[axis], true}, view.axes[axis].extent, room.axes[axis].step};
  }
  copy = room.value();
  initialize(ctx, copy, {view.value(), array.span});
  if (array.value.is(Kind::Fused) && view.formula.formula().is_view) {
    copy.is_copy = true;
    walk(array.value, [&](const Value& part) {
      if (!part.is(Kind::Array) || !part.expr) return;
      for (const Identity other : aliases_of(ctx, part.id)) add_alias(ctx, copy.id, other);
      add_alias(ctx, copy.id, part.id);
    });
  }
  return copy;
}

Value settle_if_possible(Context& ctx, const Operand& operand) {
  const Value& value = operand.value;
  if (!value.has(Kind::Fused)) return value;
  if (value.is(Kind::Fused)) return is_small(value) ? copy_array(ctx, operand) : value;
  return map_items(value, [&](const Value& item) {
    return settle_if_possible(ctx, {item, operand.span});
  });
}

void initialize(Context& ctx, const Value& target, const Operand& value) {
  const Override quiet(ctx.logs_stores, false);
  write(ctx, target, value, Cast::Store);
}

void store_array(Context& ctx, const Value& target, const Operand& value, Span span,
                 const Value* mask) {
  if (value.value.is(Kind::Union) && value.value.has(Kind::Array)) {
    dispatch(ctx, value, [&](const Operand& one) {
      store_array(ctx, target, one, span, mask);
      return Value();
    });
    return;
  }
  const Value stored = destination(target, span);
  check_current(ctx, value);
  check_current(ctx, {target, span});
  const Override here(ctx.span, span);
  const Override quiet(ctx.logs_stores, false);
  Operand source = refresh(ctx, value);
  if (target.rank() == 0) {
    write(ctx, target, source, Cast::Store);
    return note_change(ctx, stored, span);
  }
  if (source.value.is_array()) source.value = read_array(ctx, source.value);
  Orders others = safe_orders(ctx, target, {}, span);
  Value selected;
  if (mask != nullptr) {
    selected = checked_mask(ctx, target, *mask, span);
    check_current(ctx, {selected, span});
    others = separate(ctx, target, selected, span);
    mask = &selected;
  }
  require(ctx, others.forward, span, "NotImplementedError", kOverlap);
  if (source.value.is_array()) {
    write_in_safe_order(ctx, target, source, others, mask);
  } else {
    write(ctx, target, source, Cast::Store, false, mask);
  }
  note_change(ctx, stored, span);
}

void update_array(Context& ctx, ast::Operator op, const Operand& target, const Operand& value,
                  Span span, const Value* mask) {
  const Value result = binary_operation(ctx, op, target, value, span);
  const Scalar to = target.value.dtype().scalar;
  const Scalar from = result.is_array() ? result.dtype().scalar : scalar_type(ctx, result).scalar;
  if (kind_of(from) > kind_of(to)) {
    fail(span,
         fmt::format("this gives {}, which NumPy will not store in place in an array of {}",
                     name_of(from), name_of(to)),
         "write a[...] = a + b, which converts");
  }
  if (!target.value.is(Kind::Fused) || is_small(target.value))
    return store_array(ctx, target.value, {result, span}, span, mask);
  const Value stored = destination(target.value, span);
  const Override quiet(ctx.logs_stores, false);
  require(ctx, safe_orders(ctx, target.value, value.value, span).forward, span,
          "NotImplementedError", kOverlap);
  update_scattered(ctx, target.value, broadcast_to(ctx, {result, span}, View(target.value).shape()),
                   span);
  note_change(ctx, stored, span);
}

}  // namespace clyth::frontend
