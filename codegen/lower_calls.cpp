// What C's functions cannot do: own local memory, and return several values.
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

void lower_results(Program& program) {
  const auto pointer_to = [](const Type* type) {
    return array_type(type->dtype, Space::Private, {});
  };
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    std::vector<ExprPtr> outputs;
    if (function.results.size() > 1) {
      for (const Type* type : std::exchange(function.results, {})) {
        const std::string name = "result" + std::to_string(outputs.size());
        outputs.push_back(load(function.read(function.add_parameter(name, pointer_to(type))), {}));
      }
    }
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      if (auto* result = stmt.as<Return>()) {
        for (std::size_t i = 0; i < outputs.size(); ++i) {
          out.push_back({Store{outputs[i], result->values[i]}, stmt.span});
        }
        if (!outputs.empty()) result->values.clear();
      }
      auto* invoke = stmt.as<Invoke>();
      if (invoke != nullptr && invoke->targets.size() > 1) {
        std::vector<ExprPtr> operands = invoke->call->operands;
        for (const VarId id : std::exchange(invoke->targets, {})) {
          operands.push_back(address(function.read(id), pointer_to(function.variables[id].type)));
        }
        invoke->call = call(invoke->call->index, void_type(), std::move(operands));
      }
      out.push_back(std::move(stmt));
    });
    if (!outputs.empty() && !function.body.empty() &&
        function.body.back().as<Return>() != nullptr) {
      function.body.pop_back();
    }
  }
}

}  // namespace clyth::codegen
