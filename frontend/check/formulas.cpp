// Arrays whose elements are computed where they are used.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

/// Where the operands start among a Formula's items.
constexpr std::size_t kFirstOperand = 2;

ExprPtr is_one(const ExprPtr& extent) {
  return ir::binary(Op::Equal, extent, ir::index_constant(1));
}

/// The array with a shape that it is known to broadcast to. Leading axes that are too many are 1.
Value stretch(Context& ctx, const Value& array, const Extents& shape) {
  View view(array);
  const auto same = [](const ExprPtr& a, const ExprPtr& b) { return ir::same(*a, *b); };
  if (std::ranges::equal(view.shape(), shape, same)) return array;
  // The operands stay in step with the result, which tells a store how they may overlap it.
  if (array.is(Kind::Fused) && view.is_whole() &&
      view.formula.formula().form == Formula::Form::Map) {
    std::vector<Value> operands;
    for (const Value& operand : view.formula.items().subspan(kFirstOperand)) {
      operands.push_back(operand.is_array() ? stretch(ctx, operand, shape) : operand);
    }
    return make_fused(view.formula.formula(), shape, view.formula.items()[1], std::move(operands));
  }
  while (view.rank() > std::ssize(shape)) view.fix(0, ir::index_constant(0));
  view.axes.insert(view.axes.begin(), shape.size() - view.axes.size(),
                   {{}, ir::index_constant(1), ir::index_constant(0)});
  for (int axis = 0; axis < view.rank(); ++axis) {
    const ExprPtr own = view.extent(axis);
    if (same(own, shape[axis])) continue;
    View::Axis& stretched = view.axes[axis];
    stretched.step =
        keep(ctx, ir::select(is_one(own), ir::index_constant(0), stretched.step), "step");
    stretched.extent = shape[axis];
    stretched.expected = -1;
  }
  return view.value();
}

ExprPtr broadcast_extents(Context& ctx, const ExprPtr& a, const ExprPtr& b, Span span,
                          const char* exception) {
  if (ir::same(*a, *b) || ir::is_constant(*b, 1)) return a;
  if (ir::is_constant(*a, 1)) return b;
  require(
      ctx,
      ir::binary(Op::Or, ir::binary(Op::Equal, a, b), ir::binary(Op::Or, is_one(a), is_one(b))),
      span, exception,
      "operands could not be broadcast together: an axis has {} elements in one and {} in another",
      {a, b});
  return b->is_constant() ? b : keep(ctx, ir::select(is_one(a), b, a), "count");
}

/// Gives the arrays among the operands one shape, and returns its axes.
std::vector<View::Axis> broadcast(Context& ctx, std::vector<Operand>& operands, Span span,
                                  const char* exception) {
  std::vector<View::Axis> axes;
  for (const Operand& operand : operands) {
    if (!operand.value.is_array()) continue;
    const View view(operand.value);
    if (view.rank() > std::ssize(axes))
      axes.insert(axes.begin(), view.axes.size() - axes.size(), {{}, ir::index_constant(1)});
    for (int axis = 0; axis < view.rank(); ++axis) {
      View::Axis& common = axes[axes.size() - view.axes.size() + axis];
      common.extent = broadcast_extents(ctx, common.extent, view.extent(axis), span, exception);
      common.expected =
          std::max(common.expected, view.axes[axis].expected > 1 ? view.axes[axis].expected : -1);
      common.is_window = common.is_window || view.axes[axis].is_window;
    }
  }
  Extents shape;
  for (const View::Axis& axis : axes) shape.push_back(axis.extent);
  for (Operand& operand : operands) {
    if (operand.value.is_array()) operand.value = stretch(ctx, operand.value, shape);
  }
  return axes;
}

Value fuse(Formula formula, const std::vector<View::Axis>& axes, const Value& function,
           const std::vector<Operand>& operands) {
  Extents shape;
  for (const View::Axis& axis : axes) shape.push_back(axis.extent);
  std::vector<Value> values;
  for (const Operand& operand : operands) {
    values.push_back(operand.value);
    formula.operands.push_back(operand.span);
  }
  View view(make_fused(std::move(formula), shape, function, std::move(values)));
  for (int axis = 0; axis < view.rank(); ++axis) {
    view.axes[axis].expected = axes[axis].expected;
    view.axes[axis].is_window = axes[axis].is_window;
  }
  return view.value();
}

ExprPtr unknown(Context& ctx, const ir::Type* type) {
  return ctx.function.read(
      ctx.function.add_variable("unknown", type, ir::Variable::Role::Temporary));
}

/// The type of what `work` computes, without its code.
DType probe(Context& ctx, Span span, ir::Callback<Value()> work) {
  ir::Body discarded;
  const Override out(ctx.out, &discarded);
  const Value element = work();
  if (!element.is_numeric()) {
    fail(span, fmt::format("this gives {} for each element, which an array cannot hold",
                           describe(element)));
  }
  return held_type(ctx, element)->dtype;
}

Value call_with_indices(Context& ctx, const Value& function, const Extents& indices,
                        std::span<const Value> operands, Span span) {
  std::vector<Value> items;
  for (const ExprPtr& index : indices) items.push_back(Value::integer(index));
  std::vector<Operand> arguments{{Value::of(Kind::Tuple, std::move(items)), span}};
  for (const Value& operand : operands) arguments.push_back({operand, span});
  return call(ctx, function, std::move(arguments), span);
}

/// The numbers in nested sequences, and their shape.
struct Literal {
  std::vector<std::int64_t> shape;
  std::vector<Value> numbers;

  void add(Context& ctx, const Operand& part, std::size_t depth) {
    const bool has_items = is_array_like(part.value);
    const bool is_first = numbers.empty() && depth == shape.size();
    const std::vector<Value> items = has_items ? items_of(ctx, part) : std::vector<Value>();
    if (has_items && is_first) shape.push_back(std::ssize(items));
    if (has_items ? depth >= shape.size() || shape[depth] != std::ssize(items)
                  : depth != shape.size()) {
      fail(part.span, "the rows of an array must have one length");
    }
    for (const Value& item : items) add(ctx, {item, part.span}, depth + 1);
    if (has_items) return;
    const Operand number{overloaded_number(ctx, part, "").value_or(part.value), part.span};
    check_number(number, "an array's element");
    numbers.push_back(number.value);
    check_item_count(numbers.size(), part.span);
  }

  /// Python's own numbers count as int64 and float64 here.
  [[nodiscard]] DType dtype(const Context& ctx) const {
    if (numbers.empty()) return {ctx.real()};
    DType element = held_type(ctx, numbers[0])->dtype;
    for (const Value& number : numbers) {
      element.scalar =
          ir::promote({element.scalar}, {scalar_type(ctx, number).scalar}, ctx.real()).scalar;
    }
    return element;
  }
};

}  // namespace

bool is_array_like(const Value& value) {
  return value.is_sequence() || value.is(Kind::Stored) || value.is(Kind::Range) ||
         (value.is_array() && value.rank() > 0);
}

Value as_array(Context& ctx, const Operand& operand, std::optional<DType> dtype) {
  if (operand.value.is_array()) return operand.value;
  if (operand.value.is(Kind::Union)) {
    const Operand each{
        dispatch(ctx, operand, [&](const Operand& one) { return as_array(ctx, one, dtype); }),
        operand.span};
    // Views that go different ways, as a row and a column do, are chosen between at each element.
    if (!each.value.is(Kind::Union)) return each.value;
    return view_like(call(ctx, written_function("ndarray.chosen"), {each}, operand.span));
  }
  if (!is_array_like(operand.value)) {
    check_usable(operand);
    fail(operand.span,
         fmt::format("expected an array or a sequence of numbers, and this is {}",
                     describe(operand.value)),
         operand.value.is(Kind::Generator)
             ? "use a list comprehension, or Python's own sum(), min() or max()"
             : "");
  }
  Literal literal;
  literal.add(ctx, operand, 0);
  const DType element = dtype.value_or(literal.dtype(ctx));
  if (element.record != nullptr)
    fail(operand.span, "records cannot be made from a sequence here",
         "use np.zeros(n, dtype), and store into it");
  std::vector<ExprPtr> values;
  for (const Value& number : literal.numbers)
    values.push_back(cast(ctx, {number, operand.span}, ir::number_type(element), Cast::Store));
  if (std::ranges::all_of(values, &ir::Expr::is_constant)) {
    Table table{.scalar = element.scalar, .shape = literal.shape};
    for (const ExprPtr& value : values) table.values.push_back(value->value);
    return make_table(std::move(table));
  }
  Value array = new_array(ctx, ir::Space::Private, element, literal.shape, operand.span);
  for (std::size_t i = 0; i < values.size(); ++i) {
    initialize(ctx, unravel(ctx, array, ir::index_constant(static_cast<std::int64_t>(i))),
               {Value::number(values[i], false), operand.span});
  }
  return array;
}

Value fix_axes(const Value& array, const Extents& indices) {
  View view(array);
  for (const ExprPtr& index : indices) view.fix(0, index);
  return view.value();
}

Value map_arrays(Context& ctx, const Value& function, std::vector<Operand> operands, Span span) {
  span = ctx.locate(span);
  bool has_axes = false;
  for (Operand& operand : operands) {
    operand.span = ctx.locate(operand.span);
    check_current(ctx, operand);
    if (is_array_like(operand.value)) operand.value = as_array(ctx, operand);
    if (operand.value.is_array() && operand.value.dtype().record != nullptr) {
      fail(operand.span, "records have no arithmetic", "take one of their fields");
    }
    if (operand.value.is_array()) operand.value = read_array(ctx, operand.value);
    has_axes = has_axes || operand.value.is_array();
    if (!operand.value.is_array()) operand.value = keep(ctx, operand.value);
  }
  if (!has_axes) return call(ctx, function, std::move(operands), span);

  const std::vector<View::Axis> axes = broadcast(ctx, operands, span, "ValueError");
  const DType dtype = probe(ctx, span, [&] {
    std::vector<Operand> elements = operands;
    for (Operand& element : elements) {
      if (element.value.is_array())
        element.value = Value::number(unknown(ctx, ir::number_type(element.value.dtype())), false);
    }
    return call(ctx, function, std::move(elements), span);
  });
  return fuse({Formula::Form::Map, dtype, ctx.stores.size(), span}, axes, function, operands);
}

Value tabulate(Context& ctx, const Extents& shape, const Value& function,
               std::vector<Value> operands, Span span) {
  span = ctx.locate(span);
  for (Value& operand : operands) {
    check_current(ctx, {operand, span});
    operand = keep(ctx, operand);
  }
  if (shape.empty()) return call_with_indices(ctx, function, {}, operands, span);
  const DType dtype = probe(ctx, span, [&] {
    Extents indices;
    for (const ExprPtr& extent : shape)
      indices.push_back(ctx.evaluating() ? ir::index_constant(0) : unknown(ctx, extent->type));
    return call_with_indices(ctx, function, indices, operands, span);
  });
  return make_fused({Formula::Form::Tabulate, dtype, ctx.stores.size(), span}, shape, function,
                    std::move(operands));
}

Value gather(Context& ctx, const Value& array, std::vector<Operand> indices, Span span) {
  span = ctx.locate(span);
  check_current(ctx, {array, span});
  for (const Operand& index : indices) {
    check_current(ctx, index);
    const DType type = index.value.dtype();
    if (type.record != nullptr || type.lanes != 1 || !is_integer(type.scalar)) {
      fail(index.span, fmt::format("an array that is an index must hold integers, and this is a {}",
                                   describe(index.value)));
    }
  }
  std::vector<View::Axis> axes = broadcast(ctx, indices, span, "IndexError");
  const View view(array);
  for (auto axis = static_cast<int>(indices.size()); axis < view.rank(); ++axis)
    axes.push_back({view.axes[axis], view.extent(axis)});
  indices.insert(indices.begin(), {array, span});
  return fuse({Formula::Form::Gather, array.dtype(), ctx.stores.size(), span}, axes, {}, indices);
}

Value broadcast_to(Context& ctx, const Operand& array, const Extents& shape) {
  const Extents own = View(array.value).shape();
  for (std::size_t back = 1; back <= own.size(); ++back) {
    const ExprPtr& extent = own[own.size() - back];
    const ExprPtr wanted =
        back <= shape.size() ? shape[shape.size() - back] : ir::index_constant(1);
    if (ir::same(*extent, *wanted)) continue;
    require(ctx, ir::binary(Op::Or, ir::binary(Op::Equal, extent, wanted), is_one(extent)),
            array.span, "ValueError",
            "could not broadcast input array from shape ({},) into shape ({},)", {extent, wanted});
  }
  return stretch(ctx, array.value, shape);
}

Value gathered_element(Context& ctx, const Value& fused) {
  const View view(fused);
  const Span span = view.formula.formula().span;
  const auto operands = view.formula.items().subspan(kFirstOperand);
  const auto rest = view.starts.begin() + operands[1].rank();
  Value array = operands[0];
  for (const Value& indices : operands.subspan(1)) {
    const Value index = read_array(ctx, fix_axes(indices, {view.starts.begin(), rest}));
    array = fix_axis(
        array, checked_position(ctx, to_index(ctx, {index, span}, "an index"), array.extent(0),
                                span, "index {} is out of bounds for an axis with size {}"));
  }
  return fix_axes(array, {rest, view.starts.end()});
}

Value compute_element(Context& ctx, const Value& fused) {
  const View view(fused);
  const Formula& formula = view.formula.formula();
  const Step step(formula.span);
  if (formula.form == Formula::Form::Gather) return read_array(ctx, gathered_element(ctx, fused));
  const Value& function = view.formula.items()[1];
  const auto operands = view.formula.items().subspan(kFirstOperand);
  Extents indices;
  for (const ExprPtr& start : view.starts) indices.push_back(reuse(ctx, start, "index"));
  Value element;
  if (formula.form == Formula::Form::Tabulate) {
    element = call_with_indices(ctx, function, indices, operands, formula.span);
  } else {
    std::vector<Operand> elements;
    for (const Value& operand : operands) {
      const Span span = formula.operands[elements.size()];
      elements.push_back(
          {operand.is_array() ? read_array(ctx, fix_axes(operand, indices)) : operand, span});
    }
    const Override in_index(ctx.in_index, false);
    element = call(ctx, function, std::move(elements), formula.span);
  }
  return Value::number(
      cast(ctx, {element, formula.span}, ir::number_type(formula.dtype), Cast::Explicit), false);
}

void check_current(Context& ctx, const Operand& operand) {
  if (!operand.value.has(Kind::Formula)) return;
  if (!operand.value.is(Kind::Formula)) {
    for (const Value& item : operand.value.items()) check_current(ctx, {item, operand.span});
    return;
  }
  const Formula& formula = operand.value.formula();
  for (const Identity stored : std::span(ctx.stores).subspan(formula.stores)) {
    walk(operand.value, [&](const Value& part) {
      if (!part.is(Kind::Array) || !part.expr) return;
      if (stored == 0 || stored == part.id || may_alias(ctx, stored, part.id)) {
        fail(formula.span, "an array in this expression may change before all of it has been used",
             "keep it in a variable whose shape is known at compile time (float32[:, 3]), or "
             "finish with it before the store");
      }
      if (is_parameter(stored) && is_parameter(part.id) && !ctx.assumes_apart)
        ctx.assumes_apart = formula.span;
    });
  }
}

}  // namespace clyth::frontend
