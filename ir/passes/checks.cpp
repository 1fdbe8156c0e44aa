#include "ir/linkage.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {

void remove_checks(Program& program) {
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      const auto* check = stmt.as<Check>();
      if (check == nullptr) return out.push_back(std::move(stmt));
      if (is_constant(*check->condition, 0)) out.push_back({return_zeros(function), stmt.span});
    });
  }
}

void report_work_items(Program& program, int dimensions) {
  for (const int index : callees_first(program)) {
    walk(program.functions[index].body, [&](Stmt& stmt) {
      auto* check = stmt.as<Check>();
      for (int d = 0; check != nullptr && d < dimensions; ++d) {
        check->values.push_back(query(Query::GlobalId, d));
      }
    });
  }
}

void report_printers(Program& program, int dimensions) {
  for (const int index : callees_first(program)) {
    walk(program.functions[index].body, [&](Stmt& stmt) {
      auto* invoke = stmt.as<Invoke>();
      if (invoke == nullptr || !is_print(*invoke->call)) return;
      std::vector<ExprPtr> operands = invoke->call->operands;
      for (int d = 0; d < dimensions; ++d) operands.push_back(query(Query::GlobalId, d));
      invoke->call = rebuild(invoke->call, std::move(operands));
    });
  }
}

}  // namespace clyth::ir
