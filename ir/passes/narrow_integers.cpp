// GPUs have no 64-bit integer units, and on CPUs 32-bit lanes are twice as many. An operation is
// narrowed when its operands and its result are all proven to fit. It is left as a 32-bit operation
// inside a conversion to 64 bits, which its user can then strip off.
#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

bool is_wide(const Expr& expr) { return expr.type->is(Scalar::Int64); }

bool fits(const Expr& expr) {
  if (const auto value = constant_integer(expr)) {
    return *value >= lowest(Scalar::Int32) && *value <= highest(Scalar::Int32);
  }
  return expr.fits_int32 || (expr.op == Op::Convert && !is_float(expr[0]->type->scalar()) &&
                             holds(Scalar::Int32, expr[0]->type->scalar()));
}

/// Whether it fits, and was not computed in 64 bits.
bool is_short(const Expr& expr) {
  const bool is_given = expr.is_constant() || expr.op == Op::Extent || expr.op == Op::Query;
  return fits(expr) &&
         (is_given || (expr.op == Op::Convert && size_of(expr[0]->type->scalar()) <= 4));
}

ExprPtr shorten(const ExprPtr& expr) { return convert(expr, Scalar::Int32); }

bool can_be_narrowed(const Expr& expr) {
  const bool compares = is_comparison(expr.op) || expr.op == Op::Below;
  const bool computes =
      (expr.op >= Op::Negate && expr.op <= Op::WrapIndex) || expr.op == Op::Select;
  if (compares ? !is_wide(*expr[0]) : !computes || !is_wide(expr) || !expr.fits_int32) return false;
  if (expr.op == Op::ShiftLeft || expr.op == Op::ShiftRight) {
    constexpr int kWidth = 32;
    if (constant_integer(*expr[1]).value_or(kWidth) >= kWidth) return false;
  }
  // Only a slow operation is worth the casts that its operands would need.
  const bool is_slow = expr.op >= Op::Mul && expr.op <= Op::Power;
  return std::ranges::all_of(expr.operands, [&](const ExprPtr& e) {
    return !is_wide(*e) || (is_slow ? fits(*e) : is_short(*e));
  });
}

class Narrower {
 public:
  Narrower(const Program& program, Function& function) : program_(program), function_(function) {}

  void run() {
    for (Variable& variable : function_.variables) {
      if (!variable.fits_int32) continue;
      variable.type = number_type(Scalar::Int32);
      if (variable.host) variable.host = shorten(variable.host);
    }
    // What a call gives has the callee's type, whatever this caller could prove.
    walk(function_.body, [&](const Stmt& stmt) {
      const auto* invoke = stmt.as<Invoke>();
      for (std::size_t i = 0; invoke != nullptr && i < invoke->targets.size(); ++i) {
        const Expr& callee = *invoke->call;
        function_.variables[invoke->targets[i]].type =
            callee.op == Op::Call ? result_type(callee.index, i) : callee.type;
      }
    });
    std::vector<bool> all_fit(function_.results.size(), true);
    walk(function_.body, [&](Stmt& stmt) {
      for_each_expr(stmt, [&](ExprPtr& expr) { expr = narrow(expr); });
      adapt(stmt);
      const auto* result = stmt.as<Return>();
      for (std::size_t i = 0; result != nullptr && i < all_fit.size(); ++i) {
        all_fit[i] = all_fit[i] && is_wide(*result->values[i]) && fits(*result->values[i]);
      }
    });
    for (std::size_t i = 0; i < all_fit.size(); ++i) {
      if (all_fit[i] && function_.results[i]->is(Scalar::Int64)) {
        function_.results[i] = number_type(Scalar::Int32);
      }
    }
    walk(function_.body, [&](Stmt& stmt) {
      auto* result = stmt.as<Return>();
      for (std::size_t i = 0; result != nullptr && i < all_fit.size(); ++i) {
        result->values[i] = convert(result->values[i], function_.results[i]);
      }
    });
  }

 private:
  [[nodiscard]] const Type* result_type(int callee, std::size_t i) const {
    return program_.functions[callee].results[i];
  }

  void adapt(Stmt& stmt) {
    if (auto* assign = stmt.as<Assign>()) {
      assign->value = convert(assign->value, function_.variables[assign->target].type);
    } else if (const auto* loop = stmt.as<For>()) {
      const Type* type = function_.variables[loop->counter].type;
      for_each_expr(stmt, [&](ExprPtr& bound) { bound = convert(bound, type); });
    }
  }

  ExprPtr narrow(const ExprPtr& expr) {
    if (expr->op == Op::Read) {
      if (function_.variables[expr->index].type == expr->type) return expr;
      return convert(function_.read(expr->index), expr->type);
    }
    if (expr->op == Op::Call) {
      const Function& callee = program_.functions[expr->index];
      std::vector<ExprPtr> operands;
      for (const VarId id : callee.parameters) {
        operands.push_back(convert(narrow((*expr)[operands.size()]), callee.variables[id].type));
      }
      return call(expr->index, callee.results.size() == 1 ? callee.results[0] : void_type(),
                  std::move(operands));
    }
    ExprPtr wide = map_operands(expr, [&](const ExprPtr& e) { return narrow(e); });
    if (wide->op == Op::Load) {
      return map_operands(
          wide, [](const ExprPtr& e) { return is_wide(*e) && is_short(*e) ? shorten(e) : e; });
    }
    if (wide->op == Op::Convert && is_wide(*(*wide)[0]) && fits(*(*wide)[0]) &&
        is_float(wide->type->scalar())) {
      return convert(shorten((*wide)[0]), wide->type);
    }
    if (!can_be_narrowed(*wide)) return wide;
    const ExprPtr a = wide->op == Op::Select ? shorten((*wide)[1]) : shorten((*wide)[0]);
    const ExprPtr b = shorten(wide->operands.back());
    const ExprPtr result = wide->op == Op::Select ? select((*wide)[0], a, b)
                           : wide->operands.size() == 2
                               ? exact(wide->op, a, b)
                               : with_proofs(unary(wide->op, a), true, false);
    return convert(result, wide->type);
  }

  const Program& program_;
  Function& function_;
};

}  // namespace

void narrow_integers(Program& program) {
  for (const int index : callees_first(program)) Narrower(program, program.functions[index]).run();
}

}  // namespace clyth::ir
