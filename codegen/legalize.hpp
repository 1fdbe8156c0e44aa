// The steps from optimized IR to IR that says exactly what OpenCL C will, in their order.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ir/program.hpp"
#include "ir/text.hpp"

namespace clyth::codegen {

/// Makes each print append a record to an output buffer, which becomes a parameter of the kernel.
/// Gives the texts, which records number from one.
std::vector<std::shared_ptr<const ir::Text>> lower_prints_to_buffer(ir::Program& program);
/// Makes each print calls of `printf`, whose text comes as near to Python's as C allows.
void lower_prints_to_printf(ir::Program& program);

/// Makes loads, stores and extents of images calls of built-ins. Throws CompileError for what
/// OpenCL cannot do with an image.
void lower_images(ir::Program& program);

/// A check that is left. The kernel reports its position in the list, counted from one.
struct Site {
  int fault = 0;
  std::vector<Scalar> value_types;
};

/// Makes each check a branch that records the fault and stops the work-item, without leaving its
/// group waiting at a barrier. Adds the kernel's error buffer if there is any, or `always`.
std::vector<Site> lower_checks(ir::Program& program, bool always);

/// Only a kernel may declare local memory, so each call passes its callee's down.
void hoist_local_arrays(ir::Program& program);

/// How the kernel's global arrays lie in their buffers.
enum class Layout : std::uint8_t {
  Dense,    ///< In C order from the buffer's start, with vectors aligned.
  Rows,     ///< Anywhere and with any strides, except that the last axis is contiguous.
  Strided,  ///< Any way at all.
};

struct ArrayOptions {
  Layout layout = Layout::Dense;
  bool small = false;        ///< Offsets and extents fit 32 bits.
  bool unaliased = false;    ///< No array that is written overlaps another.
  bool all_extents = false;  ///< The kernel takes even those that its types fix.
};

/// Makes each array a pointer and separate extents and strides, and each index a single offset.
/// The error buffer stays the last parameter.
void lower_arrays(ir::Program& program, const ArrayOptions& options);

/// What a program needs of a device, with the first place that needs it.
struct Requirements {
  std::optional<ir::Span> doubles;
  std::optional<ir::Span> long_atomics;
  std::optional<ir::Span> float_division;  ///< A float32 division or square root.
  std::optional<ir::Span> solid_image_writes;
  /// One call of each function that the user wrote in OpenCL C.
  std::vector<ir::ExprPtr> externs;
  std::optional<ir::Span> extended_long_atomics;
  std::int64_t local_bytes = 0;
  std::int64_t constant_bytes = 0;
  std::int64_t private_bytes = 0;  ///< Of each work-item.
};
Requirements find_requirements(const ir::Program& program);
std::vector<std::string> extensions_of(const Requirements& needs);

/// Forbids the unrolling of loops whose addresses NVIDIA's compiler would then get wrong.
void keep_loops_rolled(ir::Program& program);
/// Tests the counter for equality in loops that NVIDIA's compiler could otherwise end too soon.
void end_loops_at_equality(ir::Program& program);

/// Rounds float32 quotients and square roots correctly, for a device that does not.
void round_divisions(ir::Program& program);

/// Leaves only operations that mean in C what they mean in the IR, and calls of the prelude.
void lower_arithmetic(ir::Program& program);

/// Makes structs of the parts of each instance, union or tuple. Then passes by reference the
/// instances that a function changes, and its other results if it has several.
void lower_results(ir::Program& program);

/// Leaves only the jumps that C has: `break` and `continue` of the innermost loop or block.
void lower_jumps(ir::Program& program);

/// Declares each variable in the innermost block that can hold it.
void declare_variables(ir::Program& program);

/// Bytes between the elements of a local, private or constant array. A float3 takes 16.
inline int padded_size(DType element) {
  return element.unit() * (element.lanes == 3 ? 4 : element.lanes);
}

}  // namespace clyth::codegen
