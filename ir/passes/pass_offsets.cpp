// NVIDIA's driver cuts a launch's global offset to an int32. It does so alike in `get_global_id`
// and in `get_global_offset`, so their difference is right, and the host can pass the true offset.
#include <fmt/core.h>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {

void pass_offsets(Program& program, int dimensions) {
  const Type* type = number_type(Scalar::Int64);
  std::vector<ExprPtr> offsets;
  for (int d = 0; d < dimensions; ++d) {
    const VarId id = program.kernel().add_parameter(fmt::format("offset{}", d), type,
                                                    query(Query::GlobalOffset, d));
    offsets.push_back(leaf(Op::Outer, type, id));
  }
  for (const int index : callees_first(program)) {
    rewrite(program.functions[index].body, [&](const ExprPtr& expr) {
      if (expr->op != Op::Query || expr->index >= dimensions) return expr;
      const int d = expr->index;
      if (expr->query == Query::GlobalOffset) return offsets[d];
      if (expr->query != Query::GlobalId) return expr;
      const ExprPtr place =
          exact(Op::Sub, query(Query::GlobalId, d), query(Query::GlobalOffset, d));
      return exact(Op::Add, place, offsets[d]);
    });
  }
  pass_outer_variables(program);
}

}  // namespace clyth::ir
