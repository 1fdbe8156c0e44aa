// Arrays as values. An Array or a Fused is a view: an affine map from its axes to those of a root.
//
// The root of an Array is memory, which `expr` names, or a constant Table. That of a Fused is a
// Formula, whose elements are computed where they are used. Views exist only in the front end, so
// the IR sees plain indices into whole arrays.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/value.hpp"

namespace clyth::frontend {

/// The elements of a constant array, in C order. Code that runs at compile time may change them
/// until they are frozen.
struct Table {
  std::string name;
  Scalar scalar = Scalar::Float64;
  std::vector<std::int64_t> shape;
  std::vector<Number> values;
  bool is_frozen = true;
};

/// A Formula's items are its shape, its function and its operands.
struct Formula {
  enum class Form : std::uint8_t {
    Map,       ///< The function of the operands' elements. Arrays among them have its shape.
    Tabulate,  ///< The function of a tuple of indices and the operands.
    Gather,    ///< The first operand, with the others as the indices of its leading axes.
  };
  Form form = Form::Map;
  DType dtype;
  std::size_t stores = 0;  ///< Context::stores when it was made.
  Span span;
  std::vector<Span> operands;
  bool is_view = false;  ///< NumPy would give a view of its operand, and not a new array.
};

/// The part of a view that is known at compile time. Whole arrays and their rows need none.
struct Geometry {
  struct Axis {
    int root = -1;               ///< The axis of the root that it moves along, if any.
    std::int64_t expected = -1;  ///< The extent of a slice, unless the array's end cuts it short.
    bool is_window = false;      ///< It moves at run time, so that being cut short is usual.
    bool operator==(const Axis&) const = default;
  };
  std::vector<Axis> axes;
  std::string path;  ///< Of a record's field, as in ir::load_field. Its axes follow the root's.
  std::shared_ptr<Table> table;

  bool operator==(const Geometry& other) const;
};

/// An Array or a Fused, taken apart.
struct View {
  struct Axis : Geometry::Axis {
    ExprPtr extent;  ///< Null when the axis is all of the root's.
    ExprPtr step;
  };

  explicit View(const Value& array);
  /// In the simplest form that can hold it.
  [[nodiscard]] Value value() const;
  /// With each part as an item, and each extent too if `explicit_extents`.
  [[nodiscard]] Value spelled_out(bool explicit_extents) const;

  [[nodiscard]] int rank() const { return static_cast<int>(axes.size()); }
  [[nodiscard]] ExprPtr extent(int axis) const;
  [[nodiscard]] std::vector<ExprPtr> shape() const;
  [[nodiscard]] ExprPtr root_extent(int root_axis) const;
  [[nodiscard]] DType dtype() const;
  /// Whether it is all of its root, in the root's order.
  [[nodiscard]] bool is_whole() const;
  /// Moves the first element along an axis.
  void advance(int axis, const ExprPtr& count);
  /// Takes an axis away, at an index known to exist.
  void fix(int axis, const ExprPtr& index);
  /// Gives the elements of a row, in C order, another shape.
  void split(const std::vector<ExprPtr>& shape);
  /// Narrows a view of records to one of their fields.
  void enter_field(std::size_t field);

  Value base;  ///< The value without its items.
  Value formula;
  std::shared_ptr<Table> table;
  std::string path;
  std::vector<ExprPtr> starts;  ///< The root's indices at the first element.
  std::vector<Axis> axes;
};

Value make_table(Table table);
Value make_fused(Formula formula, const std::vector<ExprPtr>& shape, Value function,
                 std::vector<Value> operands);
/// Marks a Fused as standing for a view, so that a copy of it cannot change unnoticed.
Value view_like(const Value& fused);
/// Whether each extent is a constant, or is expected to be one.
bool can_be_kept(const Value& array);
/// The extents, if all are constants.
std::optional<std::vector<std::int64_t>> static_shape(const Value& array);

}  // namespace clyth::frontend
