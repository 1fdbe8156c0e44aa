// Passes over the program's functions as a whole.
#include <map>
#include <unordered_map>

#include "ir/dump.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

ExprPtr redirect(const ExprPtr& expr, const std::vector<int>& renumbered) {
  ExprPtr result = map_operands(expr, [&](const ExprPtr& e) { return redirect(e, renumbered); });
  if (expr->op != Op::Call) return result;
  return call(renumbered[expr->index], expr->type, result->operands);
}

}  // namespace

void merge_functions(Program& program) {
  if (program.functions.size() == 1) return;
  std::vector<Function> kept(1);
  std::vector<int> renumbered(program.functions.size());
  std::unordered_map<std::string, int> by_text;
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    walk(function.body, [&](Stmt& stmt) {
      for_each_expr(stmt, [&](ExprPtr& root) { root = redirect(root, renumbered); });
    });
    if (index == 0) {
      kept[0] = std::move(function);
      continue;
    }
    // Equal code may give instances of different classes.
    std::string text = dump(function);
    for (const std::string& name : function.result_names) text += " " + name;
    const auto [entry, added] = by_text.try_emplace(std::move(text), static_cast<int>(kept.size()));
    if (added) kept.push_back(std::move(function));
    renumbered[index] = entry->second;
  }
  program.functions = std::move(kept);
}

void pass_outer_variables(Program& program) {
  // For each function: the kernel's variables that it needs, and its parameters for them.
  std::vector<std::map<VarId, VarId>> carried(program.functions.size());
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    std::map<VarId, VarId>& own = carried[index];
    walk_exprs(function.body, [&](const Expr& expr) {
      if (expr.op == Op::Outer) own[expr.index] = expr.index;
      if (expr.op != Op::Call) return;
      for (const auto& entry : carried[expr.index]) own[entry.first] = entry.first;
    });
    if (own.empty()) continue;
    for (auto& [outer, parameter] : own) {
      if (index == 0) break;
      const Variable& variable = program.kernel().variables[outer];
      parameter = function.add_parameter(variable.name, variable.type);
      function.variables[parameter].fits_int32 = variable.fits_int32;
    }
    rewrite(function.body, [&](const ExprPtr& expr) {
      if (expr->op == Op::Outer) return function.read(own.at(expr->index));
      if (expr->op != Op::Call ||
          expr->operands.size() == program.functions[expr->index].parameters.size()) {
        return expr;
      }
      std::vector<ExprPtr> operands = expr->operands;
      for (const auto& entry : carried[expr->index])
        operands.push_back(function.read(own.at(entry.first)));
      return call(expr->index, expr->type, std::move(operands));
    });
  }
}

}  // namespace clyth::ir
