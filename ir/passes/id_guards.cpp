#include "ir/passes/id_guards.hpp"

#include <algorithm>
#include <map>

#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

class GuardExtractor {
 public:
  GuardExtractor(Function& kernel, std::span<const VarId> ids)
      : kernel_(kernel), ids_(ids), bounds_(ids.size()) {}

  std::vector<IdBounds> run(Body& body) {
    for (Stmt& stmt : body) {
      if (const auto* assign = stmt.as<Assign>()) {
        copies_[assign->target] = resolve(assign->value);
        continue;
      }
      auto* branch = stmt.as<If>();
      if (branch == nullptr || !branch->orelse.empty() || branch->then.empty()) break;
      const bool leaves = branch->then[0].as<Return>() != nullptr;
      if (!leaves && &stmt != &body.back()) break;
      branch->condition = extract(branch->condition, !leaves);
      if (!leaves) return run(branch->then);
    }
    return std::move(bounds_);
  }

 private:
  [[nodiscard]] std::ptrdiff_t dimension_of(const ExprPtr& value) const {
    if (!value || value->op != Op::Outer) return std::ssize(ids_);
    return std::ranges::find(ids_, value->index) - ids_.begin();
  }

  /// An id, or a value of the launch that is far from overflowing. Otherwise null.
  [[nodiscard]] ExprPtr resolve(const ExprPtr& expr) const {
    if (!expr->type->is(Scalar::Int64)) return nullptr;
    const auto is_parameter = [&](const Expr& e) {
      return e.op == Op::Read && kernel_.variables[e.index].role == Variable::Role::Parameter;
    };
    switch (expr->op) {
      case Op::Constant:
        return expr->value.integer == static_cast<std::int32_t>(expr->value.integer) ? expr
                                                                                     : nullptr;
      case Op::Outer: return expr;
      case Op::Extent: return is_parameter(*(*expr)[0]) ? with_proofs(expr, false, false) : nullptr;
      case Op::Convert:
        return is_parameter(*(*expr)[0]) && holds(Scalar::Int32, (*expr)[0]->type->scalar())
                   ? expr
                   : nullptr;
      case Op::Read:
        if (is_parameter(*expr)) return kernel_.variables[expr->index].fits_int32 ? expr : nullptr;
        return copies_.contains(expr->index) ? copies_.at(expr->index) : nullptr;
      case Op::Add:
      case Op::Sub: {
        const ExprPtr a = resolve((*expr)[0]);
        const ExprPtr b = resolve((*expr)[1]);
        const auto is_term = [&](const ExprPtr& e) {
          return e && is_atom(*e) && dimension_of(e) == std::ssize(ids_);
        };
        return is_term(a) && is_term(b) ? exact(expr->op, a, b) : nullptr;
      }
      default: return nullptr;
    }
  }

  /// What is left of a test that must have the outcome `needed`.
  ExprPtr extract(const ExprPtr& test, bool needed) {
    if (test->op == (needed ? Op::And : Op::Or)) {
      return map_operands(test, [&](const ExprPtr& part) { return extract(part, needed); });
    }
    if (test->op == Op::Not) return unary(Op::Not, extract((*test)[0], !needed));
    if (test->op < Op::Less || test->op > Op::GreaterEqual) return test;
    Op op = needed ? test->op : negated(test->op);
    ExprPtr id = resolve((*test)[0]);
    ExprPtr bound = resolve((*test)[1]);
    if (dimension_of(id) == std::ssize(ids_)) {
      std::swap(id, bound);
      op = mirrored(op);
    }
    if (!bound || dimension_of(id) == std::ssize(ids_) || dimension_of(bound) < std::ssize(ids_))
      return test;
    if (op == Op::LessEqual || op == Op::Greater) bound = exact(Op::Add, bound, index_constant(1));
    IdBounds& own = bounds_[dimension_of(id)];
    (op == Op::Less || op == Op::LessEqual ? own.highs : own.lows).push_back(bound);
    return boolean(needed);
  }

  Function& kernel_;
  std::span<const VarId> ids_;
  std::map<VarId, ExprPtr> copies_;
  std::vector<IdBounds> bounds_;
};

}  // namespace

std::vector<IdBounds> extract_id_guards(Function& kernel, std::span<const VarId> ids) {
  return GuardExtractor(kernel, ids).run(kernel.body);
}

}  // namespace clyth::ir
