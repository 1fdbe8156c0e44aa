// C's functions return one value. The others go through pointers, and so does an instance that a
// function both takes and gives back changed.
#include <algorithm>
#include <set>

#include "codegen/classes/form_structs.hpp"
#include "codegen/classes/in_place.hpp"
#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {

using namespace ir;
using Role = Variable::Role;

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
    // Beside objects that have changed, what Python returns is what C returns.
    if (function.results.empty() && (!has_several || function.result_names[i] == "result")) {
      function.results.push_back(results[i]);
      continue;
    }
    outputs.parameters[i] = static_cast<int>(function.parameters.size());
    const VarId id = function.add_parameter(function.result_names[i], results[i]);
    function.variables[id].by_reference = true;
  }
  return outputs;
}

/// `whole = value`, as assignments to the members that change, if some do not.
void update(const Function& function, VarId whole, const ExprPtr& value, Span span, Body& out) {
  const ExprPtr old = function.read(whole);
  Body parts;
  std::vector<ExprPtr> changed;
  bool is_apart = value->op == Op::Struct && value->operands.size() == value->type->members.size();
  for (int i = 0; is_apart && i < std::ssize(value->operands); ++i) {
    const ExprPtr& part = (*value)[i];
    if (same(*part, *member(old, i))) continue;
    is_apart = std::ranges::none_of(
        changed, [&](const ExprPtr& e) { return classes::reads_place(*part, *e); });
    changed.push_back(member(old, i));
    parts.push_back({Assign{whole, insert(old, part, std::string(1, static_cast<char>(i)))}, span});
  }
  if (is_apart && (parts.size() == 1 || parts.size() < value->operands.size()))
    return append(out, std::move(parts));
  out.push_back({Assign{whole, value}, span});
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
    if (changes(i)) update(function, target(i), values[i], stmt.span, out);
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

/// What is known of a caller's variables.
struct Targets {
  std::set<VarId> in_place;  ///< They have given way to the operand that they update.
  std::set<VarId> read;
};

void lower_invoke(Function& function, const Outputs& outputs, const Targets& known, Stmt&& stmt,
                  Body& out) {
  Invoke& invoke = *stmt.as<Invoke>();
  std::vector<ExprPtr> operands = invoke.call->operands;
  const std::vector<VarId> targets = std::exchange(invoke.targets, {});
  const Type* type = void_type();
  Body after;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const int position = outputs.parameters[i];
    ExprPtr place = function.read(targets[i]);
    if (position < 0) {
      if (known.read.contains(targets[i])) invoke.targets.push_back(targets[i]);
      type = place->type;
    } else if (position >= outputs.inputs) {
      operands.push_back(reference(place, false));
    } else {
      if (known.in_place.contains(targets[i])) place = operands[position];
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
    Targets known;
    if (program.functions.size() > 1) {
      known.in_place = classes::update_in_place(function, [&](const Expr& call, std::size_t i) {
        const Outputs& callee = outputs[call.index];
        return callee.parameters[i] < callee.inputs ? callee.parameters[i] : -1;
      });
      walk_exprs(function.body, [&](const Expr& expr) {
        if (expr.op == Op::Read) known.read.insert(expr.index);
      });
    }
    outputs[index] = add_outputs(function);
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      if (stmt.as<Return>() != nullptr)
        return lower_return(function, outputs[index], std::move(stmt), out);
      const auto* invoke = stmt.as<Invoke>();
      if (invoke == nullptr || invoke->call->op != Op::Call) return out.push_back(std::move(stmt));
      lower_invoke(function, outputs[invoke->call->index], known, std::move(stmt), out);
    });
    if (function.results.empty() && !function.body.empty() &&
        function.body.back().as<Return>() != nullptr) {
      function.body.pop_back();
    }
  }
}

}  // namespace clyth::codegen
