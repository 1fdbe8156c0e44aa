// The passes. Each is a function from a valid program to one that computes the same.
#pragma once

#include <array>

#include "ir/analysis/work_items.hpp"
#include "ir/program.hpp"

namespace clyth::ir {

/// Takes out the blocks, jumps and branches that are not needed, and turns the rest into what a
/// person would write.
void simplify_control(Function& function);

/// Makes several variables of one that separate bodies use for values of their own.
void split_variables(Function& function);

/// Puts temporaries back into the expressions that use them.
void fold_temporaries(Function& function);

/// Removes what has no effect on memory or on results, and the parameters that nothing reads.
void remove_dead_code(Program& program, bool keep_kernel_parameters);

/// Splits variables, and then runs the other three above until they find nothing more.
void simplify(Program& program, bool keep_kernel_parameters);

/// Makes equal functions one, and drops those that the kernel does not reach.
void merge_functions(Program& program);

/// Has the host compute what depends on double arguments alone, and pass the results instead.
void hoist_to_host(Program& program);

/// Drops the checks. Where a kernel raises unconditionally, it returns.
void remove_checks(Program& program);

/// Adds the work-item's ids to the values of each check.
void report_work_items(Program& program, int dimensions);
/// Adds the same ids to the operands of each print.
void report_printers(Program& program, int dimensions);

/// Makes 32-bit what range analysis has shown to fit.
void narrow_integers(Program& program);

/// How the indices of a free kernel lie on the hardware.
struct Mapping {
  int dimensions = 1;
  /// The kernel's dimension on each of the hardware's, the fastest first.
  std::array<int, kMostDimensions> order{0, 1, 2};
  /// Each work-item loops over a box of Query::ChunkSize indices. Otherwise it takes one index, and
  /// those beyond the global size return at once.
  bool chunked = false;
  bool no_offset = false;
  bool small = false;
  /// Some accesses run across the fastest dimension, so indices go in square tiles.
  bool is_tiled = false;
};
void map_work_items(Program& program, const Mapping& mapping);
/// Has a kernel that runs as launched take its global offsets from arguments.
void pass_offsets(Program& program, int dimensions);

/// How a CPU runs the work-groups of a cooperative kernel.
struct Serialization {
  int dimensions = 1;
  std::int64_t capacity = 0;  ///< No group has more work-items.
  bool small = false;
};
/// Has one work-item run a whole group, with a loop over the group for each stretch between
/// barriers. False, with nothing changed, if it cannot.
bool serialize_groups(Program& program, const Serialization& options);
/// Makes atomics on local memory plain updates, where each group is one work-item.
void lower_local_atomics(Program& program);
/// Puts the functions that reach a barrier into their callers.
void inline_barriers(Program& program);

/// For GPUs: in a loop, has a callee's early returns jump past a branch that keeps its results.
void thread_returns(Program& program);

struct Batching {
  int copies = 0;          ///< Zero to choose.
  bool unaliased = false;  ///< No array that is written overlaps another.
};
/// Has innermost loops make the loads of several iterations before they use any.
void batch_loads(Program& program, const Batching& options);

/// Divides by multiplying, where the launch fixes the divisor. Arrays must have been lowered.
void hoist_divisors(Program& program);

/// For GPUs: asks the driver to unroll further the loops that only load and compute. `copies`
/// is zero to choose.
void unroll_loading_loops(Program& program, int copies);

/// Turns each Op::Outer into a read of the kernel's variable, or of a parameter that carries it.
void pass_outer_variables(Program& program);

}  // namespace clyth::ir
