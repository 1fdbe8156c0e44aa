// The items of a view with a Geometry are the root's starts, then an extent and a step for each
// axis, then a Fused's Formula. Without one, they are the fixed indices of the leading axes.
#include "frontend/view.hpp"

#include <algorithm>
#include "frontend/budget.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

const Field& field_at(DType record, char position) {
  return record.record->fields[static_cast<unsigned char>(position)];
}

void add_whole_axis(View& view) {
  view.axes.push_back({{static_cast<int>(view.starts.size())}, nullptr, ir::index_constant(1)});
  view.starts.push_back(ir::index_constant(0));
}

/// Whether the axes are the root's last ones, whole and in order.
bool is_row(const View& view) {
  auto root = static_cast<int>(view.starts.size()) - view.rank();
  return std::ranges::all_of(
      view.axes, [&](const View::Axis& axis) { return !axis.extent && axis.root == root++; });
}

struct HeldTable {
  explicit HeldTable(Table given) : table(std::move(given)) {}

  Table table;
  const Held held{table.values.size() / kElementsPerItem};
};

Value whole_view(Value base, std::shared_ptr<Table> table, std::size_t rank, const Value* formula) {
  Geometry geometry{.table = std::move(table)};
  std::vector<Value> items(rank, Value::integer(Int128{0}));
  for (std::size_t axis = 0; axis < rank; ++axis) {
    geometry.axes.push_back({static_cast<int>(axis)});
    items.insert(items.end(), {Value(), Value::integer(Int128{1})});
  }
  if (formula != nullptr) items.push_back(*formula);
  base.payload = std::make_shared<const Geometry>(std::move(geometry));
  return base.with_items(std::move(items));
}

}  // namespace

bool Geometry::operator==(const Geometry& other) const {
  const bool same_table =
      table == other.table ||
      (table && other.table && table->scalar == other.table->scalar &&
       table->shape == other.table->shape && table->values == other.table->values);
  return same_table && axes == other.axes && path == other.path;
}

View::View(const Value& array) : base(array.with_items({})) {
  base.payload = {};
  std::span<const Value> items = array.items();
  const Geometry* geometry = array.geometry();
  if (geometry == nullptr) {
    for (const Value& index : items) starts.push_back(index.expr);
    while (std::ssize(starts) < array.expr->type->rank()) add_whole_axis(*this);
    return;
  }
  table = geometry->table;
  path = geometry->path;
  if (array.is(Kind::Fused)) {
    formula = items.back();
    items = items.first(items.size() - 1);
  }
  std::size_t next = 0;
  while (next < items.size() - 2 * geometry->axes.size()) starts.push_back(items[next++].expr);
  for (const Geometry::Axis& axis : geometry->axes) {
    axes.push_back({axis, items[next].expr, items[next + 1].expr});
    next += 2;
  }
}

Value View::value() const {
  if (!base.expr || !path.empty() || !is_row(*this)) return spelled_out(false);
  std::vector<Value> indices;
  for (std::size_t i = 0; i < starts.size() - axes.size(); ++i)
    indices.push_back(Value::integer(starts[i]));
  return base.with_items(std::move(indices));
}

Value View::spelled_out(bool explicit_extents) const {
  Geometry geometry{.path = path, .table = table};
  std::vector<Value> items;
  for (const ExprPtr& start : starts) items.push_back(Value::integer(start));
  for (int axis = 0; axis < rank(); ++axis) {
    geometry.axes.push_back(axes[axis]);
    items.push_back(axes[axis].extent || explicit_extents ? Value::integer(extent(axis)) : Value());
    items.push_back(Value::integer(axes[axis].step));
  }
  if (base.is(Kind::Fused)) items.push_back(formula);
  Value result = base.with_items(std::move(items));
  result.payload = std::make_shared<const Geometry>(std::move(geometry));
  return result;
}

ExprPtr View::extent(int axis) const {
  return axes[axis].extent ? axes[axis].extent : root_extent(axes[axis].root);
}

std::vector<ExprPtr> View::shape() const {
  std::vector<ExprPtr> extents;
  extents.reserve(axes.size());
  for (int axis = 0; axis < rank(); ++axis) extents.push_back(extent(axis));
  return extents;
}

ExprPtr View::root_extent(int root_axis) const {
  if (table) return ir::index_constant(table->shape[root_axis]);
  if (base.is(Kind::Fused)) return formula.items()[0].items()[root_axis].expr;
  const ir::Type& type = *base.expr->type;
  if (root_axis < type.rank()) return ir::measure(Op::Extent, base.expr, root_axis);
  std::vector<std::int64_t> inner;
  DType element = type.dtype;
  for (const char position : path) {
    const Field& field = field_at(element, position);
    inner.insert(inner.end(), field.shape.begin(), field.shape.end());
    element = field.dtype;
  }
  return ir::index_constant(inner[root_axis - type.rank()]);
}

DType View::dtype() const {
  if (table) return {table->scalar};
  if (base.is(Kind::Fused)) return formula.formula().dtype;
  DType element = base.expr->type->dtype;
  for (const char position : path) element = field_at(element, position).dtype;
  return element;
}

bool View::is_whole() const {
  return path.empty() && axes.size() == starts.size() && is_row(*this);
}

void View::advance(int axis, const ExprPtr& count) {
  if (axes[axis].root < 0) return;
  ExprPtr& start = starts[axes[axis].root];
  start = ir::exact(Op::Add, start, ir::exact(Op::Mul, count, axes[axis].step));
}

void View::fix(int axis, const ExprPtr& index) {
  advance(axis, index);
  axes.erase(axes.begin() + axis);
}

void View::split(const std::vector<ExprPtr>& shape) {
  Axis axis = axes[0];
  axis.expected = -1;
  axes.clear();
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    axis.extent = *extent;
    axes.insert(axes.begin(), axis);
    axis.step = ir::binary(Op::Mul, axis.step, *extent);
  }
}

void View::enter_field(std::size_t field) {
  const std::size_t inner_axes = dtype().record->fields[field].shape.size();
  path += static_cast<char>(field);
  for (std::size_t i = 0; i < inner_axes; ++i) add_whole_axis(*this);
}

Value make_table(Table table) {
  const std::size_t rank = table.shape.size();
  const auto held = std::make_shared<HeldTable>(std::move(table));
  return whole_view({Kind::Array}, {held, &held->table}, rank, nullptr);
}

Value make_fused(Formula formula, const std::vector<ExprPtr>& shape, Value function,
                 std::vector<Value> operands) {
  std::vector<Value> extents;
  extents.reserve(shape.size());
  for (const ExprPtr& extent : shape) extents.push_back(Value::integer(extent));
  operands.insert(operands.begin(),
                  {Value::of(Kind::Tuple, std::move(extents)), std::move(function)});
  const Value head{.kind = Kind::Formula,
                   .payload = std::make_shared<const Formula>(std::move(formula))};
  const Value root = head.with_items(std::move(operands));
  return whole_view({Kind::Fused}, nullptr, shape.size(), &root);
}

Value view_like(const Value& fused) {
  if (!fused.is(Kind::Fused)) return fused;
  View view(fused);
  Formula formula = view.formula.formula();
  formula.is_view = true;
  view.formula.payload = std::make_shared<const Formula>(std::move(formula));
  return view.value();
}

bool can_be_kept(const Value& array) {
  const View view(array);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.axes[axis].expected < 0 && !view.extent(axis)->is_constant()) return false;
  }
  return true;
}

std::optional<std::vector<std::int64_t>> static_shape(const Value& array) {
  std::vector<std::int64_t> shape;
  for (const ExprPtr& extent : View(array).shape()) {
    if (!extent->is_constant()) return std::nullopt;
    shape.push_back(extent->value.integer);
  }
  return shape;
}

}  // namespace clyth::frontend
