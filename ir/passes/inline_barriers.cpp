#include <algorithm>

#include "ir/analysis/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// Gives a callee's statements the caller's variables and labels.
void renumber(Body& body, VarId variables, Label labels) {
  walk(body, [&](Stmt& stmt) {
    std::visit(Cases{
                   [&](Assign& s) { s.target += variables; },
                   [&](Invoke& s) {
                     for (VarId& id : s.targets) id += variables;
                   },
                   [&](For& s) {
                     s.counter += variables;
                     s.label += labels;
                   },
                   [&](auto& s) {
                     if constexpr (requires { s.label; }) s.label += labels;
                   },
               },
               stmt.node);
  });
}

ExprPtr renamed(const ExprPtr& expr, const std::vector<ExprPtr>& names) {
  if (expr->op == Op::Read) return names[expr->index];
  return map_operands(expr, [&](const ExprPtr& operand) { return renamed(operand, names); });
}

void inline_call(const Invoke& invoke, Span span, const Function& callee, Function& caller,
                 Body& out) {
  const auto first = static_cast<VarId>(caller.variables.size());
  std::vector<ExprPtr> names;
  for (const Variable& variable : callee.variables) {
    const bool is_parameter = variable.role == Variable::Role::Parameter;
    names.push_back(caller.read(caller.add_variable(
        variable.name, variable.type, is_parameter ? Variable::Role::Named : variable.role)));
  }
  Block block{callee.labels, callee.body};
  const std::vector<VarId> assigned = assigned_in({block});
  for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
    const VarId id = callee.parameters[i];
    const ExprPtr& argument = (*invoke.call)[i];
    if (argument->operands.empty() && !std::binary_search(assigned.begin(), assigned.end(), id)) {
      names[id] = argument;
    } else {
      out.push_back({Assign{first + id, argument}, span});
    }
  }
  walk(block.body, [&](Stmt& stmt) {
    for_each_expr(stmt, [&](ExprPtr& expr) { expr = renamed(expr, names); });
  });
  renumber(block.body, first, caller.labels);
  block.label += caller.labels;
  caller.labels = block.label + 1;

  // A target may also be an argument, which a later result still reads.
  std::vector<VarId> results;
  for (const Type* type : callee.results)
    results.push_back(caller.add_variable("result", type, Variable::Role::Temporary));
  expand(block.body, [&](Stmt&& stmt, Body& inner) {
    const auto* result = stmt.as<Return>();
    if (result == nullptr) return inner.push_back(std::move(stmt));
    for (std::size_t i = 0; i < results.size(); ++i)
      inner.push_back({Assign{results[i], result->values[i]}, stmt.span});
    inner.push_back({Jump{block.label}, stmt.span});
  });
  out.push_back({std::move(block), span});
  for (std::size_t i = 0; i < invoke.targets.size(); ++i)
    out.push_back({Assign{invoke.targets[i], caller.read(results[i])}, span});
}

}  // namespace

void inline_barriers(Program& program) {
  const EffectAnalysis effects(program);
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    bool has_changed = false;
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      const auto* invoke = stmt.as<Invoke>();
      if (invoke == nullptr || invoke->call->op != Op::Call ||
          !effects.of_function(invoke->call->index).synchronizes) {
        return out.push_back(std::move(stmt));
      }
      inline_call(*invoke, stmt.span, program.functions[invoke->call->index], function, out);
      has_changed = true;
    });
    if (has_changed) simplify_control(function);
  }
}

}  // namespace clyth::ir
