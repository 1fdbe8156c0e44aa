// Indexing arrays: integers, slices, new axes, fields and index arrays.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "frontend/check/arrays.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

/// A sum of multiples of expressions, and of 1, which is the null one.
using Terms = std::vector<std::pair<const ir::Expr*, Int128>>;

void add_terms(const ir::Expr& expr, Int128 factor, Terms& terms) {
  constexpr Int128 kLargest = Int128{1} << 40;
  const auto small = [&](const ExprPtr& e) {
    const Int128 value = ir::constant_integer(*e).value_or(kLargest);
    return value > -kLargest && value < kLargest && factor > -kLargest && factor < kLargest;
  };
  if (expr.op == Op::Add || expr.op == Op::Sub) {
    add_terms(*expr[0], factor, terms);
    return add_terms(*expr[1], expr.op == Op::Add ? factor : -factor, terms);
  }
  for (std::size_t side = 0; expr.op == Op::Mul && side < 2; ++side) {
    if (small(expr[side]))
      return add_terms(*expr[1 - side], factor * expr[side]->value.integer, terms);
  }
  if (expr.is_constant()) {
    terms[0].second += factor * expr.value.integer;
    return;
  }
  const auto known = std::find_if(terms.begin() + 1, terms.end(),
                                  [&](const auto& term) { return ir::same(*term.first, expr); });
  (known != terms.end() ? *known : terms.emplace_back(&expr, 0)).second += factor;
}

/// The length of `[start:stop:step]` in an array that is long enough, or -1.
std::int64_t expected_extent(const Value& start, const Value& stop, const ExprPtr& step) {
  const auto is_index = [](const Value& v) {
    return v.is(Kind::None) || (v.is(Kind::Number) && v.expr->type->is_integer());
  };
  if (!step->is_constant() || step->value.integer < 0 || !is_index(start) || !is_index(stop))
    return -1;
  const std::optional<Int128> first = start.is(Kind::None) ? 0 : start.constant_integer();
  const std::optional<Int128> last = stop.constant_integer();
  if (stop.is(Kind::None) ? first.value_or(0) >= 0 : first && last && (*first < 0) != (*last < 0))
    return -1;
  Terms terms{{nullptr, 0}};
  if (stop.expr) add_terms(*stop.expr, 1, terms);
  if (start.expr) add_terms(*start.expr, -1, terms);
  const bool varies = std::any_of(terms.begin() + 1, terms.end(),
                                  [](const auto& term) { return term.second != 0; });
  if (varies || terms[0].second <= 0 || terms[0].second > std::numeric_limits<int>::max())
    return -1;
  return static_cast<std::int64_t>((terms[0].second - 1) / step->value.integer + 1);
}

/// One of a slice's three numbers, given what None stands for and what a number becomes.
ExprPtr slice_part(Context& ctx, const Operand& part, const ExprPtr& otherwise,
                   ir::Callback<ExprPtr(ExprPtr)> adjust) {
  if (part.value.is(Kind::Union)) {
    return dispatch(ctx, part,
                    [&](const Operand& one) {
                      return Value::integer(slice_part(ctx, one, otherwise, adjust));
                    })
        .expr;
  }
  return part.value.is(Kind::None) ? otherwise : adjust(to_index(ctx, part, "a slice's bound"));
}

void apply_slice(Context& ctx, View& view, int axis, const Operand& slice) {
  const auto parts = slice.value.items();
  if (std::ranges::all_of(parts, [](const Value& part) { return part.is(Kind::None); })) return;
  const ExprPtr zero = ir::index_constant(0);
  const ExprPtr one = ir::index_constant(1);
  const ExprPtr length = reuse(ctx, view.extent(axis), "length");
  const ExprPtr step = slice_part(ctx, {parts[2], slice.span}, one, [&](ExprPtr given) {
    const ExprPtr most = ir::index_constant(std::int64_t{1} << 62);
    return keep(
        ctx,
        ir::binary(Op::Min, ir::binary(Op::Max, std::move(given), ir::unary(Op::Negate, most)),
                   most),
        "step");
  });
  require(ctx, ir::binary(Op::NotEqual, step, zero), slice.span, "ValueError",
          "slice step cannot be zero");

  const ExprPtr is_forward = ir::binary(Op::Greater, step, zero);
  const ExprPtr low = ir::select(is_forward, zero, ir::index_constant(-1));
  const ExprPtr high = ir::exact(Op::Add, length, low);
  const auto clamp = [&](ExprPtr given) {
    if (given->is_constant() && given->value.integer < 0)
      return ir::binary(Op::Max, ir::exact(Op::Add, length, given), low);
    if (ir::is_constant(*given, 0) && ir::is_constant(*low, 0)) return given;
    given = ir::binary(Op::WrapIndex, reuse(ctx, given, "bound"), length);
    return ir::binary(Op::Min, given->is_constant() ? given : ir::binary(Op::Max, given, low),
                      high);
  };
  const ExprPtr start =
      keep(ctx, slice_part(ctx, {parts[0], slice.span}, ir::select(is_forward, low, high), clamp),
           "start");
  const ExprPtr stop =
      slice_part(ctx, {parts[1], slice.span}, ir::select(is_forward, high, low), clamp);
  const ExprPtr end = step->is_constant() ? stop : reuse(ctx, stop, "stop");
  const ExprPtr distance = ir::binary(
      Op::Max,
      ir::select(is_forward, ir::exact(Op::Sub, end, start), ir::exact(Op::Sub, start, end)), zero);
  const ExprPtr stride = ir::unary(Op::Abs, step);
  const ExprPtr count = ir::binary(
      Op::Quotient, ir::exact(Op::Add, distance, ir::exact(Op::Sub, stride, one)), stride);

  view.advance(axis, start);
  View::Axis& sliced = view.axes[axis];
  sliced.extent = keep(ctx, count, "count");
  sliced.step = ir::binary(Op::Mul, sliced.step, step);
  sliced.expected = count->is_constant() ? -1 : expected_extent(parts[0], parts[1], step);
  sliced.is_window = sliced.expected >= 0 && !is_static(slice.value);
}

/// Takes each of an array's axes in turn.
class Indexer {
 public:
  Indexer(Context& ctx, const Value& array, Span span) : ctx_(ctx), view_(array), span_(span) {}

  Value apply(std::span<const Value> parts, Span index_span) {
    const auto uses_axis = [](const Value& part) {
      return !part.is(Kind::None) && !part.is(Kind::Ellipsis);
    };
    const int rank = view_.rank();
    const auto used = static_cast<int>(std::ranges::count_if(parts, uses_axis));
    if (used > rank) {
      fail(span_, fmt::format("too many indices: the array has {} dimension{}, and this gives {}",
                              rank, rank == 1 ? "" : "s", used));
    }
    if (std::ranges::count(parts, Kind::Ellipsis, &Value::kind) > 1)
      fail(index_span, "an index can have only one '...'");
    const auto added = std::ranges::count(parts, Kind::None, &Value::kind);
    if (rank - used + added > kMostAxes)
      fail(index_span, fmt::format("an array can have at most {} axes", kMostAxes));
    for (const Value& part : parts) add({part, index_span}, rank - used);
    return arrays_.empty() ? view_.value() : finish_gather();
  }

 private:
  void add(const Operand& part, int spare) {
    const Value& value = part.value;
    const bool is_basic = value.is(Kind::None) || value.is(Kind::Ellipsis) || value.is(Kind::Slice);
    // NumPy puts the index arrays' axes where they stand, unless a slice comes between them.
    if (!is_basic && first_ < 0) first_ = axis_;
    is_split_ = is_split_ || (!is_basic && has_gap_);
    has_gap_ = has_gap_ || (is_basic && first_ >= 0);
    if (value.is(Kind::None)) {
      view_.axes.insert(view_.axes.begin() + axis_++,
                        {{}, ir::index_constant(1), ir::index_constant(0)});
      return;
    }
    if (value.is(Kind::Ellipsis)) {
      axis_ += spare;
      original_ += spare;
      return;
    }
    if (value.is(Kind::Slice)) {
      apply_slice(ctx_, view_, axis_++, part);
    } else if (is_mask(value) || (value.is(Kind::Number) && value.expr->type->is(Scalar::Bool))) {
      fail(part.span, "a mask selects a number of elements that only run time knows",
           value.is(Kind::Number)
               ? "convert it with int(...)"
               : "use np.where(mask, a, 0), or a loop with an 'if'; a[mask] = number works");
    } else if (is_array_like(value)) {
      arrays_.push_back({as_array(ctx_, part), part.span});
      array_axes_.push_back(axis_++);
    } else {
      view_.fix(axis_, checked_position(
                           ctx_, to_index(ctx_, part, "an index"), view_.extent(axis_), span_,
                           fmt::format("index {{}} is out of bounds for axis {} with size {{}}",
                                       original_)));
    }
    ++original_;
  }

  Value finish_gather() {
    for (std::size_t i = 0; i < array_axes_.size(); ++i) {
      const auto from = view_.axes.begin() + array_axes_[i];
      std::rotate(view_.axes.begin() + static_cast<std::ptrdiff_t>(i), from, from + 1);
    }
    const auto rest = view_.rank() - std::ssize(arrays_);
    View result(gather(ctx_, view_.value(), std::move(arrays_), span_));
    const auto indexed = result.axes.begin() + (result.rank() - rest);
    if (!is_split_) std::rotate(result.axes.begin(), indexed, indexed + first_);
    return result.value();
  }

  Context& ctx_;
  View view_;
  Span span_;
  int axis_ = 0;
  int original_ = 0;
  int first_ = -1;
  bool has_gap_ = false;
  bool is_split_ = false;
  std::vector<Operand> arrays_;
  std::vector<int> array_axes_;
};

Value index_field(const Operand& array, const Operand& name) {
  if (std::optional<Value> field = record_field(array.value, name.value.text()))
    return std::move(*field);
  const Record* record = array.value.dtype().record;
  if (record == nullptr) fail(name.span, fmt::format("{} has no fields", describe(array.value)));
  std::vector<std::string> names;
  for (const Field& field : record->fields) names.push_back(field.name);
  fail(name.span, fmt::format("the records have no field '{}'", name.value.text()),
       ir::did_you_mean(name.value.text(), names));
}

/// Drivers may define NAN and INFINITY as calls, which an initializer cannot hold. Such a table,
/// and one of a type that C lacks, holds the bits instead.
Value read_table(Context& ctx, const View& view) {
  const Table& table = *view.table;
  ExprPtr position = ir::index_constant(0);
  for (std::size_t axis = 0; axis < table.shape.size(); ++axis) {
    position =
        ir::exact(Op::Add, ir::exact(Op::Mul, position, ir::index_constant(table.shape[axis])),
                  view.starts[axis]);
  }
  const ir::Type* type = ir::number_type(table.scalar);
  if (table.values.empty())
    return Value::number(ir::constant(type, 0), false);  // a check has failed
  if (position->is_constant())
    return Value::number(ir::constant(table.values[position->value.integer]), false);

  const auto look_up = [&](const std::string& name, ir::Callback<ExprPtr(const Number&)> part) {
    std::vector<Number> values;
    for (const Number& value : table.values) values.push_back(part(value)->value);
    const ir::Type* real = ir::number_type(values[0].scalar);
    if (std::ranges::any_of(values,
                            [](const Number& value) { return !std::isfinite(value.real); })) {
      const Scalar bits = real->is(Scalar::Float32) ? Scalar::UInt32 : Scalar::UInt64;
      for (Number& value : values) {
        std::array<std::byte, sizeof(double)> bytes{};
        value.store(bytes.data());
        value = Number::load(bits, bytes.data());
      }
    }
    const DType element{values[0].scalar};
    return keep(ctx, ir::bitcast(ir::load(ctx.specializer.table(name, element, std::move(values)),
                                          {position}),
                                 real));
  };
  const std::string name = table.name.empty() ? "table" : table.name;
  if (is_complex(table.scalar)) {
    position = reuse(ctx, position, "position");
    const ExprPtr real = look_up(
        name + ".real", [](const Number& z) { return ir::part(Op::Real, ir::constant(z)); });
    return Value::number(ir::complex(real, look_up(name + ".imag",
                                                   [](const Number& z) {
                                                     return ir::part(Op::Imag, ir::constant(z));
                                                   })),
                         false);
  }
  const Scalar held = table.scalar == Scalar::Float16 ? Scalar::Float32
                      : table.scalar == Scalar::Bool  ? Scalar::UInt8
                                                      : table.scalar;
  return Value::number(
      ir::convert(
          look_up(name, [&](const Number& x) { return ir::convert(ir::constant(x), held); }), type),
      false);
}

}  // namespace

bool is_mask(const Value& index) {
  if (index.is_array()) return index.dtype() == DType{Scalar::Bool};
  return index.is(Kind::List) && index.children && index.items()[0].is(Kind::Number) &&
         index.items()[0].expr->type->is(Scalar::Bool);
}

Value slice_positions(Context& ctx, std::int64_t length, const Operand& slice) {
  View view(make_table({.shape = {length}}));
  apply_slice(ctx, view, 0, slice);
  const ExprPtr& step = view.axes[0].step;
  const ExprPtr stop =
      ir::binary(Op::Add, view.starts[0], ir::binary(Op::Mul, view.extent(0), step));
  return keep(ctx,
              Value::of(Kind::Range, {Value::integer(view.starts[0]), Value::integer(stop),
                                      Value::integer(step)}),
              "");
}

Value fix_axis(const Value& array, ExprPtr index) {
  if (array.geometry() != nullptr) return fix_axes(array, {std::move(index)});
  std::vector<Value> indices(array.items().begin(), array.items().end());
  indices.push_back(Value::integer(std::move(index)));
  return array.with_items(std::move(indices));
}

Value unravel(Context& ctx, Value array, ExprPtr position) {
  while (array.rank() > 1) {
    ExprPtr inner = array.extent(1);
    for (int axis = 2; axis < array.rank(); ++axis)
      inner = ir::exact(Op::Mul, inner, array.extent(axis));
    array = fix_axis(array, keep(ctx, ir::binary(Op::Quotient, position, inner), "index"));
    position = keep(ctx, ir::binary(Op::Remainder, position, inner), "index");
  }
  return array.rank() == 1 ? fix_axis(array, position) : array;
}

std::optional<Value> record_field(const Value& records, std::string_view name) {
  const Record* record = records.dtype().record;
  if (record == nullptr) return std::nullopt;
  const auto found = std::ranges::find(record->fields, name, &Field::name);
  if (found == record->fields.end()) return std::nullopt;
  View view(records);
  if (records.is(Kind::Array)) {
    view.enter_field(found - record->fields.begin());
    return view.value();
  }
  // Only a Gather holds records. The field of a gather is a gather of the field.
  std::vector<Value> items(view.formula.items().begin(), view.formula.items().end());
  std::vector<Value> shape(items[0].items().begin(), items[0].items().end());
  for (const std::int64_t extent : found->shape) {
    view.axes.push_back({{static_cast<int>(view.starts.size())}, nullptr, ir::index_constant(1)});
    view.starts.push_back(ir::index_constant(0));
    shape.push_back(Value::integer(Int128{extent}));
  }
  items[0] = items[0].with_items(std::move(shape));
  items[2] = *record_field(items[2], name);
  Formula formula = view.formula.formula();
  formula.dtype = found->dtype;
  view.formula = view.formula.with_items(std::move(items));
  view.formula.payload = std::make_shared<const Formula>(std::move(formula));
  return view.value();
}

Value narrow_array(Context& ctx, const Operand& array, const Operand& index, Span span) {
  if (array.value.is(Kind::Flat)) {
    const ExprPtr position = checked_position(ctx, to_index(ctx, index, "an index into .flat"),
                                              reuse(ctx, length_of(ctx, array)), span,
                                              "index {} is out of bounds for size {}");
    return unravel(ctx, array.value.items()[0], position);
  }
  if (index.value.is(Kind::String)) return index_field(array, index);
  if (const Record* record = array.value.dtype().record;
      record != nullptr && array.value.rank() == 0 && index.value.is_scalar()) {
    const ExprPtr given = ir::index_constant(to_constant_index(ctx, index, "a field's position"));
    const ExprPtr position =
        checked_position(ctx, given, ir::index_constant(std::ssize(record->fields)), span,
                         "field {} is out of range for {} fields");
    return *record_field(array.value, record->fields[position->value.integer].name);
  }
  const Value& parts = index.value;
  return Indexer(ctx, array.value, span)
      .apply(parts.is(Kind::Tuple) ? parts.items() : std::span(&parts, 1), index.span);
}

ExprPtr element_of(const Value& array) {
  const View view(array);
  return view.path.empty() ? ir::load(array.expr, view.starts)
                           : ir::load_field(array.expr, view.starts, view.path);
}

Value read_array(Context& ctx, const Value& array) {
  if (array.rank() > 0) return array;
  if (array.is(Kind::Fused)) return compute_element(ctx, array);
  if (!array.expr) return read_table(ctx, View(array));
  if (array.dtype().record != nullptr) return array;
  const std::string name = ctx.function.variables[array.expr->index].name + ".item";
  return Value::number(keep(ctx, element_of(array), name), false);
}

}  // namespace clyth::frontend
