// For the files that implement provided functions.
#pragma once

#include <initializer_list>
#include <span>

#include "frontend/check/check.hpp"

namespace clyth::frontend {

struct NativeCall {
  Context& ctx;
  std::string_view name;  ///< Without its module.
  const Arguments& arguments;
  Span span;

  /// The arguments of a function that takes no keywords.
  [[nodiscard]] const std::vector<Operand>& positional(std::size_t least, std::size_t most) const;
  [[nodiscard]] const Operand& only() const { return positional(1, 1)[0]; }
  /// One entry for each parameter, of which the first `required` are present.
  [[nodiscard]] std::vector<const Operand*> bind(std::initializer_list<std::string_view> parameters,
                                                 std::size_t required) const;
};

inline constexpr std::size_t kAnyNumber = -1;

using NativeHandler = Value (*)(const NativeCall&);

struct Native {
  std::string_view names;  ///< Separated by spaces.
  NativeHandler handler;
};

/// Calls `visit` with each word.
void for_each_word(std::string_view words, ir::Callback<void(std::string_view)> visit);
bool has_word(std::string_view words, std::string_view word);

std::span<const Native> python_functions();
std::span<const Native> operator_functions();
std::span<const Native> math_functions();
/// Those of `math` that take and give integers.
std::span<const Native> integer_functions();
std::span<const Native> numpy_functions();
/// Whether `numpy.NAME` works on each element by itself. It is then provided for scalars.
bool is_elementwise(std::string_view name);
std::span<const Native> clyth_functions();
/// Those about classes, of any module.
std::span<const Native> class_functions(std::string_view module);
std::span<const Native> primitive_functions();
/// Those of clyth.runtime that are not rows of the built-in table.
std::span<const Native> runtime_functions();
/// For a row of the built-in table, `convert_*` or `as_*`. Otherwise null.
NativeHandler opencl_function(std::string_view name);

/// `float4`, `uint` and the like.
std::optional<DType> parse_opencl_type(std::string_view name);
/// A type, or NumPy's name for one, given as an argument.
DType to_dtype(Context& ctx, const Operand& operand);
/// Places a record's fields as C does, aligned to at most `pack` bytes unless that is zero.
DType lay_out(Record record, int pack, Span span);
std::vector<std::int64_t> to_shape(Context& ctx, const Operand& operand);
/// A new array with a compile-time shape, filled with a value unless that is null.
Value allocate(const NativeCall& call, ir::Space space, const Operand& shape, DType element,
               const Operand* fill);

}  // namespace clyth::frontend
