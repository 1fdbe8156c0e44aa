// Where the fields of records lie.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ir/expr.hpp"

namespace clyth::ir {

/// The bytes of a field, with its whole sub-array.
std::int64_t size_of(const Field& field);

/// The fields on the way from an element to a number, outermost first. See `load_field`.
std::vector<const Field*> fields_on(DType element, std::string_view path);

/// The Load's indices into the array itself, without those into sub-arrays.
std::span<const ExprPtr> array_indices(const Expr& load);

/// Whether a Load's address is a multiple of its scalar's size, whatever the indices. An atomic
/// needs that, and a field of a packed record may lack it.
bool is_aligned(const Expr& load);

}  // namespace clyth::ir
