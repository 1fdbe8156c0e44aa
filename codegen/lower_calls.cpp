// C's functions cannot own local memory.
#include <set>

#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {

using namespace ir;
using Role = Variable::Role;

void hoist_local_arrays(Program& program) {
  std::vector<std::vector<VarId>> hoisted(program.functions.size());
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    std::set<VarId> used;
    rewrite(function.body, [&](const ExprPtr& expr) {
      if (expr->op == Op::Read && expr->type->space == Space::Local &&
          function.variables[expr->index].role == Role::Storage) {
        used.insert(expr->index);
      }
      if (expr->op != Op::Call) return expr;
      const Function& callee = program.functions[expr->index];
      if (expr->operands.size() == callee.parameters.size()) return expr;
      std::vector<ExprPtr> operands = expr->operands;
      for (const VarId id : hoisted[expr->index]) {
        const Variable& array = callee.variables[id];
        const VarId own = function.add_variable(array.name, array.type, Role::Storage);
        used.insert(own);
        operands.push_back(function.read(own));
      }
      return call(expr->index, expr->type, std::move(operands));
    });
    if (index == 0) break;
    for (const VarId id : used) {
      function.variables[id].role = Role::Parameter;
      function.parameters.push_back(id);
      hoisted[index].push_back(id);
    }
  }
}

}  // namespace clyth::codegen
