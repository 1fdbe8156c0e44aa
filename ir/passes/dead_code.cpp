#include <algorithm>

#include "ir/analysis/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// Marks the variables whose values reach something other than another variable.
std::vector<bool> find_live(const Function& function, const EffectAnalysis& effects) {
  std::vector<std::vector<const Expr*>> sources(function.variables.size());
  std::vector<const Expr*> pending;
  walk(function.body, [&](const Stmt& stmt) {
    const auto* invoke = stmt.as<Invoke>();
    const bool only_assigns =
        stmt.as<Assign>() != nullptr || (invoke != nullptr && effects.of(stmt, function).is_pure());
    for_each_expr(stmt, [&](const ExprPtr& expr) {
      if (!only_assigns) return pending.push_back(expr.get());
      for_each_target(stmt, [&](VarId target) { sources[target].push_back(expr.get()); });
    });
  });
  std::vector<bool> live(function.variables.size());
  while (!pending.empty()) {
    const Expr* next = pending.back();
    pending.pop_back();
    walk_exprs(*next, [&](const Expr& expr) {
      if (expr.op != Op::Read || live[expr.index]) return;
      live[expr.index] = true;
      pending.insert(pending.end(), sources[expr.index].begin(), sources[expr.index].end());
    });
  }
  return live;
}

void remove_dead_statements(Function& function, const std::vector<bool>& live,
                            const EffectAnalysis& effects) {
  expand(function.body, [&](Stmt&& stmt, Body& out) {
    if (const auto* assign = stmt.as<Assign>(); assign != nullptr && !live[assign->target]) return;
    if (auto* invoke = stmt.as<Invoke>()) {
      const bool is_used = std::ranges::any_of(invoke->targets, [&](VarId id) { return live[id]; });
      if (effects.of(stmt, function).is_pure()) {
        if (!is_used) return;
        if (invoke->targets.size() == 1) stmt.node = Assign{invoke->targets[0], invoke->call};
      } else if (!is_used && invoke->call->op != Op::Call) {
        invoke->targets.clear();
      }
    }
    out.push_back(std::move(stmt));
  });
}

std::size_t count_statements(const Program& program) {
  std::size_t count = 0;
  for (const int index : callees_first(program)) {
    walk(program.functions[index].body, [&](const Stmt&) { ++count; });
  }
  return count;
}

}  // namespace

void remove_dead_code(Program& program, bool keep_kernel_parameters) {
  const EffectAnalysis effects(program);
  std::vector<std::vector<bool>> passed(program.functions.size());
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    if (program.functions.size() > 1) {
      rewrite(function.body, [&](const ExprPtr& expr) {
        if (expr->op != Op::Call ||
            expr->operands.size() == program.functions[expr->index].parameters.size()) {
          return expr;
        }
        std::vector<ExprPtr> operands;
        for (std::size_t i = 0; i < expr->operands.size(); ++i) {
          if (passed[expr->index][i]) operands.push_back((*expr)[i]);
        }
        return call(expr->index, expr->type, std::move(operands));
      });
    }
    const std::vector<bool> live = find_live(function, effects);
    remove_dead_statements(function, live, effects);
    if (index == 0 && keep_kernel_parameters) continue;
    for (const VarId id : function.parameters) {
      passed[index].push_back(live[id]);
      if (!live[id]) function.variables[id].role = Variable::Role::Named;
    }
    std::erase_if(function.parameters, [&](VarId id) { return !live[id]; });
  }
}

void simplify(Program& program, bool keep_kernel_parameters) {
  // Each round undoes one level of `and`, `or` and conditional expressions.
  constexpr int kMostRounds = 16;
  for (const int index : callees_first(program)) split_variables(program.functions[index]);
  std::size_t size = count_statements(program);
  for (int round = 0; round < kMostRounds; ++round) {
    remove_dead_code(program, keep_kernel_parameters);
    for (const int index : callees_first(program)) {
      fold_temporaries(program.functions[index]);
      simplify_control(program.functions[index]);
    }
    const std::size_t before = std::exchange(size, count_statements(program));
    if (size == before) break;
  }
}

}  // namespace clyth::ir
