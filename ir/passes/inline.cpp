#include "ir/passes/inline.hpp"

#include <algorithm>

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

}  // namespace

void inline_call(const Invoke& invoke, Span span, const Function& callee, Function& caller,
                 Body& out, Label shortcut) {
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

  if (shortcut >= 0) {
    walk(block.body, [&](Stmt& stmt) {
      if (stmt.as<Return>() != nullptr && &stmt != &block.body.back()) stmt.node = Jump{shortcut};
    });
  }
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

bool early_returns_skip(const Program& program, const Function& caller, const Stmt& stmt,
                        const Stmt& next) {
  const auto* invoke = stmt.as<Invoke>();
  const auto* test = next.as<If>();
  if (invoke == nullptr || invoke->call->op != Op::Call || test == nullptr || !test->orelse.empty())
    return false;
  const Function& callee = program.functions[invoke->call->index];
  if (callee.results.empty() || only_return(callee) != nullptr ||
      callee.body.back().as<Return>() == nullptr) {
    return false;
  }
  const std::vector<VarId>& targets = invoke->targets;
  const auto may_pass = [&](const Stmt& inner) {
    const auto* early = inner.as<Return>();
    if (early == nullptr || &inner == &callee.body.back()) return false;
    const ExprPtr outcome = rewrite(test->condition, [&](const ExprPtr& e) {
      const auto i = std::ranges::find(targets, e->index) - targets.begin();
      const bool is_known =
          e->op == Op::Read && i < std::ssize(targets) && early->values[i]->is_constant();
      return is_known ? early->values[i] : e;
    });
    return !is_constant(*outcome, 0);
  };
  const auto count_reads = [&](const auto& code) {
    int count = 0;
    walk(code, [&](const Stmt& inner) {
      for_each_expr(inner, [&](const ExprPtr& root) {
        for (const VarId id : targets) count += reads(*root, id) ? 1 : 0;
      });
    });
    return count;
  };
  return !any_stmt(callee.body, may_pass) && count_reads(next) == count_reads(caller.body);
}

}  // namespace clyth::ir
