// Python's floats are doubles, so `x[i] * (1 - a)` subtracts in double precision even where `x` is
// float32. Done on the host, that costs nothing and needs no device with doubles.
#include <algorithm>

#include "ir/evaluate.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// Limits that keep the host's work, and the kernel's arguments, small.
constexpr int kLargestHoisted = 768;  // room for `cmath.exp(1j * t)`, or a complex division
constexpr std::size_t kMostParameters = 64;
constexpr std::size_t kMostCopies = 1 << 10;

bool is_double(const Type* type) {
  return type->is(Scalar::Float64) || type->is(Scalar::Complex128);
}

/// The same value, computed by the host.
struct Uniform {
  ExprPtr host;  ///< Null if it cannot be.
  int size = 0;
  bool uses_doubles = false;
};

class Hoister {
 public:
  explicit Hoister(Program& program) : program_(program), kernel_(program.kernel()) {}

  void run() {
    std::vector<Uniform> arguments;
    for (const VarId id : kernel_.parameters) {
      const Variable& parameter = kernel_.variables[id];
      arguments.push_back(parameter.type->is_vector()
                              ? Uniform()
                              : Uniform{parameter.host, 1, is_double(parameter.type)});
    }
    Function rewritten = kernel_;
    visit_function(rewritten, arguments);
    kernel_.body = std::move(rewritten.body);
    for (Function& copy : copies_) program_.functions.push_back(std::move(copy));
    pass_outer_variables(program_);
  }

 private:
  using Values = std::vector<Uniform>;

  ExprPtr parameter_for(const Uniform& value, const ExprPtr& fallback) {
    const bool is_worth_it = value.host && value.uses_doubles;
    if (!is_worth_it) return fallback;
    if (value.host->is_constant()) return value.host;
    for (const VarId id : kernel_.parameters) {
      if (same(*kernel_.variables[id].host, *value.host))
        return leaf(Op::Outer, value.host->type, id);
    }
    if (kernel_.parameters.size() >= kMostParameters) return fallback;
    std::string name = "value";
    for (const VarId id : kernel_.parameters) {
      const Variable& source = kernel_.variables[id];
      if (!any_node(*value.host, [&](const Expr& e) { return same(e, *source.host); })) continue;
      name = source.name + (value.size > 2 ? ".derived" : "");
      break;
    }
    return leaf(Op::Outer, value.host->type,
                kernel_.add_parameter(name, value.host->type, value.host));
  }

  /// Gives the expression's uniform value, or hoists the largest uniform parts of it.
  Uniform visit(ExprPtr& expr, const Values& values) {
    if (expr->is_constant()) return {expr, 1};
    if (expr->op == Op::Read) return values[expr->index];
    if (expr->op == Op::Query && expr->query == Query::GlobalSize) return {expr, 1};
    if (expr->operands.empty()) return {};

    std::vector<ExprPtr> operands = expr->operands;
    Values parts;
    Uniform whole{nullptr, 1, is_double(expr->type)};
    for (ExprPtr& operand : operands) {
      const Uniform& part = parts.emplace_back(visit(operand, values));
      whole.size += part.size;
      whole.uses_doubles = whole.uses_doubles || part.uses_doubles;
    }
    const bool is_uniform = whole.size <= kLargestHoisted &&
                            (expr->op == Op::Extent || is_host_operation(*expr)) &&
                            std::ranges::all_of(parts, [](const Uniform& u) { return !!u.host; });
    for (std::size_t i = 0; i < operands.size(); ++i) {
      operands[i] = is_uniform ? parts[i].host : parameter_for(parts[i], operands[i]);
    }
    (is_uniform ? whole.host : expr) = rebuild(expr, std::move(operands));
    return whole;
  }

  Uniform hoist(ExprPtr& expr, const Values& values) {
    Uniform value = visit(expr, values);
    expr = parameter_for(value, expr);
    return value;
  }

  void visit_invoke(Invoke& invoke, Values& values) {
    Values results;
    std::vector<ExprPtr> operands = invoke.call->operands;
    Values arguments;
    for (ExprPtr& operand : operands) arguments.push_back(hoist(operand, values));
    invoke.call = rebuild(invoke.call, operands);
    if (invoke.call->op == Op::Call && copies_.size() < kMostCopies) {
      Function copy = program_.functions[invoke.call->index];
      results = visit_function(copy, arguments);
      invoke.call = call(static_cast<int>(program_.functions.size() + copies_.size()),
                         invoke.call->type, std::move(operands));
      copies_.push_back(std::move(copy));
    }
    results.resize(invoke.targets.size());
    for (std::size_t i = 0; i < results.size(); ++i) values[invoke.targets[i]] = results[i];
  }

  void visit_if(const Stmt& stmt, If& branch, Values& values) {
    const Uniform test = hoist(branch.condition, values);
    const std::vector<VarId> assigned = assigned_in(stmt);
    Values other;
    for (const VarId id : assigned) other.push_back(values[id]);
    visit_body(branch.then, values);
    for (std::size_t i = 0; i < assigned.size(); ++i) std::swap(other[i], values[assigned[i]]);
    visit_body(branch.orelse, values);
    for (std::size_t i = 0; i < assigned.size(); ++i) {
      const Uniform& yes = other[i];
      Uniform& no = values[assigned[i]];
      const int size = test.size + yes.size + no.size;
      const bool is_uniform =
          test.host && yes.host && no.host && no.host->type->is_scalar() && size <= kLargestHoisted;
      no = is_uniform ? Uniform{select(test.host, yes.host, no.host), size,
                                yes.uses_doubles || no.uses_doubles}
                      : Uniform();
    }
  }

  void visit_body(Body& body, Values& values) {
    for (Stmt& stmt : body) {
      if (auto* assign = stmt.as<Assign>()) {
        values[assign->target] = hoist(assign->value, values);
      } else if (auto* invoke = stmt.as<Invoke>()) {
        visit_invoke(*invoke, values);
      } else if (auto* branch = stmt.as<If>()) {
        visit_if(stmt, *branch, values);
      } else {
        const std::vector<VarId> assigned = assigned_in(stmt);
        const auto forget = [&] {
          for (const VarId id : assigned) values[id] = {};
        };
        if (stmt.as<Block>() == nullptr) forget();
        for_each_expr(stmt, [&](ExprPtr& expr) { hoist(expr, values); });
        for_each_body(stmt, [&](Body& inner) { visit_body(inner, values); });
        forget();
      }
    }
  }

  /// Gives the function's results.
  Values visit_function(Function& function, const Values& arguments) {
    Values values(function.variables.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
      values[function.parameters[i]] = arguments[i];
    const Return* only = only_return(function);
    std::vector<ExprPtr> returned = only != nullptr ? only->values : std::vector<ExprPtr>();
    visit_body(function.body, values);
    Values results;
    for (ExprPtr& value : returned) results.push_back(visit(value, values));
    return results;
  }

  Program& program_;
  Function& kernel_;
  std::vector<Function> copies_;
};

}  // namespace

void hoist_to_host(Program& program) {
  bool has_doubles = false;
  for (const int index : callees_first(program)) {
    const Function& function = program.functions[index];
    has_doubles =
        has_doubles || std::ranges::any_of(function.variables, is_double, &Variable::type);
    walk_exprs(function.body,
               [&](const Expr& e) { has_doubles = has_doubles || is_double(e.type); });
  }
  if (has_doubles) Hoister(program).run();
}

}  // namespace clyth::ir
