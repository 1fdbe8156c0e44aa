// The checker's handlers for whole arrays.
//
// An operation on arrays emits only its checks of shapes, and gives a Fused. Its elements are
// computed in the loop of whatever consumes it: a store, a reduction, or the copy into a private
// array that keeping it takes.
#pragma once

#include "frontend/check/check.hpp"
#include "frontend/view.hpp"

namespace clyth::frontend {

using Extents = std::vector<ExprPtr>;

// formulas.cpp
/// Whether NumPy would take it as an array with axes.
bool is_array_like(const Value& value);
/// An array as it is, or nested sequences as a new array. `dtype` is that of the new one.
Value as_array(Context& ctx, const Operand& operand, std::optional<DType> dtype = {});
/// Applies a function of scalars to each element of its broadcast operands.
Value map_arrays(Context& ctx, const Value& function, std::vector<Operand> operands, Span span);
/// The array whose elements are `function(indices, *operands)`.
Value tabulate(Context& ctx, const Extents& shape, const Value& function,
               std::vector<Value> operands, Span span);
/// An array whose leading axes are indexed by arrays of integers.
Value gather(Context& ctx, const Value& array, std::vector<Operand> indices, Span span);
/// The array with the shape of a target that it is stored into.
Value broadcast_to(Context& ctx, const Operand& array, const Extents& shape);
/// Of a Fused with no axes.
Value compute_element(Context& ctx, const Value& fused);
/// Of a Gather with no axes: the element that it refers to.
Value gathered_element(Context& ctx, const Value& fused);
/// Fixes the leading axes.
Value fix_axes(const Value& array, const Extents& indices);
/// Refuses a Fused whose arrays may have changed since Python would have computed it.
void check_current(Context& ctx, const Operand& operand);

// array_stores.cpp
/// Fresh memory, or at compile time a table of zeros.
Value new_array(Context& ctx, ir::Space space, DType element, std::vector<std::int64_t> shape,
                Span span);
/// A private array with the same elements. The shape must be known at compile time.
Value copy_array(Context& ctx, const Operand& array);
/// Computes the Fused arrays in a value whose shapes are known at compile time.
Value settle_if_possible(Context& ctx, const Operand& operand);
/// Stores into an array that nothing else refers to yet.
void initialize(Context& ctx, const Value& target, const Operand& value);
/// `target[...] = value`, or with a mask of the target's shape `target[mask] = value`.
void store_array(Context& ctx, const Value& target, const Operand& value, Span span,
                 const Value* mask = nullptr);
/// `target op= value`
void update_array(Context& ctx, ast::Operator op, const Operand& target, const Operand& value,
                  Span span, const Value* mask = nullptr);

// overlap.cpp
/// The orders in which a store can go through its elements and give NumPy's result, which is as if
/// all were read first.
struct Orders {
  ExprPtr forward;
  ExprPtr backward;
  ExprPtr mirrored;  ///< Of a row: each element together with the one as far from the other end.
};
/// `source` has the shape of `target`.
Orders safe_orders(Context& ctx, const Value& target, const Value& source, Span span);

// indexing.cpp
bool is_mask(const Value& index);
/// `range(length)[slice]`
Value slice_positions(Context& ctx, std::int64_t length, const Operand& slice);

}  // namespace clyth::frontend
