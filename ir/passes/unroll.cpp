// A GPU hides the latency of a loop's loads by issuing those of several iterations at once, which
// it can do only as far as the loop is unrolled. Drivers stop at four or so.
#include <algorithm>
#include <bit>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// Operations in the unrolled body. More would spill registers.
constexpr int kMostOperations = 512;
constexpr int kMostCopies = 16;
constexpr int kDriversCopies = 4;

int copies_for(const For& loop, int wanted) {
  // A loop that starts where the data says is usually short, and the driver sees a fixed length.
  if (!loop.start->is_constant() || loop.stop->is_constant()) return 0;
  const auto only_computes = [](const Stmt& stmt) { return stmt.as<Assign>() != nullptr; };
  if (!std::ranges::all_of(loop.body, only_computes)) return 0;
  // With an odd count, NVIDIA's compiler can run iterations past the end.
  if (wanted > 0) return static_cast<int>(std::bit_floor(static_cast<unsigned>(wanted)));
  int operations = 0;
  bool loads = false;
  walk_exprs(loop.body, [&](const Expr& expr) {
    loads = loads || expr.op == Op::Load;
    if (expr.op == Op::Call) operations += kMostOperations / kMostCopies;
    if (!is_atom(expr)) ++operations;
  });
  int copies = kMostCopies;
  while (copies * operations > kMostOperations) copies /= 2;
  return loads && copies > kDriversCopies ? copies : 0;
}

}  // namespace

void unroll_loading_loops(Program& program, int copies) {
  for (const int index : callees_first(program)) {
    walk(program.functions[index].body, [&](Stmt& stmt) {
      auto* loop = stmt.as<For>();
      if (loop != nullptr && loop->unroll == 0) loop->unroll = copies_for(*loop, copies);
    });
  }
}

}  // namespace clyth::ir
