// What C's functions cannot do: own local memory, and return several values.
#include <algorithm>
#include <set>

#include "codegen/classes/form_structs.hpp"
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

namespace {

/// How a function gives its results.
struct Outputs {
  /// For each result: the position of the parameter that it goes to, or -1 if it is returned.
  std::vector<int> parameters;
  int inputs = 0;  ///< Parameters before this position also bring a value in.
};

Outputs add_outputs(Function& function) {
  Outputs outputs{.inputs = static_cast<int>(function.parameters.size())};
  const std::vector<const Type*> results = std::exchange(function.results, {});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto updated = std::ranges::find_if(function.parameters, [&](VarId id) {
      const Variable& own = function.variables[id];
      return own.by_reference && own.type == results[i] && own.name == function.result_names[i];
    });
    outputs.parameters.push_back(updated == function.parameters.end()
                                     ? -1
                                     : static_cast<int>(updated - function.parameters.begin()));
  }
  const bool has_several = std::ranges::count(outputs.parameters, -1) > 1;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (outputs.parameters[i] >= 0) continue;
    if (!has_several) {
      function.results.push_back(results[i]);
      continue;
    }
    outputs.parameters[i] = static_cast<int>(function.parameters.size());
    const VarId id = function.add_parameter(function.result_names[i], results[i]);
    function.variables[id].by_reference = true;
  }
  return outputs;
}

/// `whole = value`, as an assignment to one member if the others stay as they are.
Assign update(const Function& function, VarId whole, const ExprPtr& value) {
  const ExprPtr old = function.read(whole);
  if (value->op != Op::Struct || value->operands.size() != value->type->members.size())
    return {whole, value};
  std::string changed;
  for (const char index : value->text) {
    if (!same(*member(value, index), *member(old, index))) changed += index;
  }
  return {whole, changed.size() == 1 ? insert(old, member(value, changed[0]), changed) : value};
}

void lower_return(Function& function, const Outputs& outputs, Stmt&& stmt, Body& out) {
  std::vector<ExprPtr> values = std::exchange(stmt.as<Return>()->values, {});
  const auto target = [&](std::size_t i) {
    return outputs.parameters[i] < 0 ? -1 : function.parameters[outputs.parameters[i]];
  };
  const auto changes = [&](std::size_t i) {
    return target(i) >= 0 && !same(*values[i], *function.read(target(i)));
  };
  // A value must not see what another result leaves in a parameter.
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t other = 0; other < values.size(); ++other) {
      const bool comes_first = other < i || target(i) < 0;
      if (!comes_first || !changes(other) || !reads(*values[i], target(other))) continue;
      const VarId id = function.add_variable("result", values[i]->type, Role::Named);
      out.push_back({Assign{id, std::exchange(values[i], function.read(id))}, stmt.span});
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (changes(i)) out.push_back({update(function, target(i), values[i]), stmt.span});
    if (target(i) < 0) stmt.as<Return>()->values.push_back(values[i]);
  }
  out.push_back(std::move(stmt));
}

/// `is_read` becomes the Address's index, which tells declare_variables that a value goes in.
ExprPtr reference(ExprPtr place, bool is_read) {
  const Type* type = place->type;
  return std::make_shared<const Expr>(Expr{
      .op = Op::Address, .type = type, .operands = {std::move(place)}, .index = is_read ? 1 : 0});
}

void lower_invoke(Function& function, const Outputs& outputs, Stmt&& stmt, Body& out) {
  Invoke& invoke = *stmt.as<Invoke>();
  std::vector<ExprPtr> operands = invoke.call->operands;
  const std::vector<VarId> targets = std::exchange(invoke.targets, {});
  const Type* type = void_type();
  Body after;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const int position = outputs.parameters[i];
    ExprPtr place = function.read(targets[i]);
    if (position < 0) {
      invoke.targets.push_back(targets[i]);
      type = place->type;
    } else if (position >= outputs.inputs) {
      operands.push_back(reference(place, false));
    } else {
      if (!same(*operands[position], *place)) {
        if (reads(*invoke.call, targets[i])) {
          place = function.read(function.add_variable("changed", place->type, Role::Named));
          after.push_back({Assign{targets[i], place}, stmt.span});
        }
        out.push_back({Assign{place->index, operands[position]}, stmt.span});
      }
      operands[position] = reference(place, true);
    }
  }
  invoke.call = call(invoke.call->index, type, std::move(operands));
  out.push_back(std::move(stmt));
  append(out, std::move(after));
}

}  // namespace

void lower_results(Program& program) {
  form_structs(program);
  std::vector<Outputs> outputs(program.functions.size());
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    outputs[index] = add_outputs(function);
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      if (stmt.as<Return>() != nullptr)
        return lower_return(function, outputs[index], std::move(stmt), out);
      const auto* invoke = stmt.as<Invoke>();
      if (invoke == nullptr || invoke->call->op != Op::Call) return out.push_back(std::move(stmt));
      lower_invoke(function, outputs[invoke->call->index], std::move(stmt), out);
    });
    if (function.results.empty() && !function.body.empty() &&
        function.body.back().as<Return>() != nullptr) {
      function.body.pop_back();
    }
  }
}

}  // namespace clyth::codegen
