// OpenCL C's built-in functions as one table. The checker, the verifier, the printer's reserved
// names and the reference page all read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clyth/dtype.hpp"

namespace clyth::ir {

enum class BuiltinEffect : std::uint8_t {
  None,         ///< A function of its arguments.
  GlobalQuery,  ///< get_global_id, get_global_size, get_global_offset, get_work_dim.
  GroupQuery,   ///< get_local_id, get_local_size, get_group_id, get_num_groups.
  Barrier,
  Fence,
  Atomic,  ///< Reads and writes the array element that is its first operand.
};

struct Builtin {
  /// As in OpenCL C and in `clyth.runtime`.
  std::string_view name;
  /// The overloads in the specification's notation, separated by ';', as in
  /// "gentype(gentype, gentype); gentype(gentype, sgentype)". overloads.cpp defines the terms.
  std::string_view signatures;
  BuiltinEffect effect = BuiltinEffect::None;
  /// The heading that it stands under in the reference.
  std::string_view section;
};

/// One overload. The types are exactly OpenCL C's, with two exceptions. Scalar tests, such as
/// `isnan(x)` and `any(v)`, give Bool. Work-item queries take and give Int64.
struct Overload {
  std::optional<DType> result;  ///< Empty for void.
  /// For an atomic, the first is the type of the element.
  std::vector<DType> parameters;
};

/// An argument as overload matching sees it. A weak one is Python's bool, int or float.
struct ArgumentType {
  DType dtype;
  bool weak = false;
};

std::span<const Builtin> builtins();
/// Null when there is none of that name.
const Builtin* find_builtin(std::string_view name);
/// The signatures, expanded. Computed on first use; safe to call from several threads.
const std::vector<Overload>& overloads_of(const Builtin& builtin);

/// The overload that a call means, or null. The caller converts each argument to its parameter.
///
/// Arguments that share a `gentype` promote as in NumPy 2, with weak ones yielding to sized ones
/// and scalars spreading over vectors. An integer where only floats are taken becomes `real`, as
/// do weak floats on their own, unless the function exists for float32 alone. Vectors never
/// convert.
const Overload* match_overload(const Builtin& builtin, std::span<const ArgumentType> arguments,
                               Scalar real);

/// OpenCL's named constants, such as CLK_LOCAL_MEM_FENCE, M_PI_F and INT_MAX.
struct BuiltinConstant {
  std::string_view name;
  Number value;
};
std::span<const BuiltinConstant> builtin_constants();

/// The values of the fence flags in the IR. The printer writes them by name.
inline constexpr std::int64_t kLocalFence = 1;
inline constexpr std::int64_t kGlobalFence = 2;

/// Whether generated code may not use this name: a keyword, type, built-in or macro of OpenCL C or
/// C99, or of a known implementation's headers. Appending an underscore frees any name that does
/// not start with one.
bool is_reserved_name(std::string_view name);

}  // namespace clyth::ir
