// Python's variables have function scope, so two loops that each use a `t` share one. Apart, each
// can be declared where it is used, or folded away, and lanes need not preserve its old value.
#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// Walks the function twice in the same way: to see which variables can be split, then to do it.
class Splitter {
 public:
  explicit Splitter(Function& function) : function_(function), states_(function.variables.size()) {}

  void run() {
    visit(function_.body);
    bool has_work = false;
    for (State& state : states_) {
      state = {.is_whole = state.is_whole || state.lives < 2};
      has_work = has_work || !state.is_whole;
    }
    renames_ = true;
    if (has_work) visit(function_.body);
  }

 private:
  /// A life starts with an assignment, and lasts to the end of that statement's body.
  struct State {
    const Body* home = nullptr;
    VarId current = -1;
    int lives = 0;
    bool is_whole = false;  ///< It is read outside a life, so it stays one variable.
  };

  [[nodiscard]] bool is_alive(const State& state) const {
    return std::ranges::count(path_, state.home) > 0;
  }

  /// With `is_fresh`, the new value does not come from the old one.
  void define(VarId& id, bool is_fresh) {
    State& state = states_[id];
    const Variable& variable = function_.variables[id];
    if (variable.role != Variable::Role::Named || !variable.type->is_number()) return;
    if (!is_alive(state) || (variable.is_implicit && is_fresh && state.home == path_.back())) {
      state.home = path_.back();
      state.current = id;
      if (++state.lives > 1 && renames_ && !state.is_whole) {
        state.current = static_cast<VarId>(function_.variables.size());
        function_.variables.push_back(Variable(variable));
      }
    }
    id = state.current;
  }

  void use(ExprPtr& root) {
    if (!renames_) {
      return walk_exprs(*root, [&](const Expr& expr) {
        if (expr.op == Op::Read && !is_alive(states_[expr.index]))
          states_[expr.index].is_whole = true;
      });
    }
    root = rewrite(root, [&](const ExprPtr& expr) {
      if (expr->op != Op::Read || expr->index >= std::ssize(states_)) return expr;
      const State& state = states_[expr->index];
      if (state.is_whole || state.current == expr->index) return expr;
      return with_proofs(function_.read(state.current), expr->no_wrap, expr->fits_int32);
    });
  }

  void visit(Body& body) {
    path_.push_back(&body);
    for (Stmt& stmt : body) {
      auto* assign = stmt.as<Assign>();
      const bool is_fresh = assign != nullptr && function_.variables[assign->target].is_implicit &&
                            !reads(*assign->value, assign->target);
      for_each_expr(stmt, [&](ExprPtr& root) { use(root); });
      if (assign != nullptr) define(assign->target, is_fresh);
      if (auto* invoke = stmt.as<Invoke>()) {
        for (VarId& id : invoke->targets) define(id, false);
      }
      if (const auto* loop = stmt.as<For>()) states_[loop->counter].is_whole = true;
      for_each_body(stmt, [&](Body& inner) { visit(inner); });
    }
    path_.pop_back();
  }

  Function& function_;
  std::vector<State> states_;
  std::vector<const Body*> path_;
  bool renames_ = false;
};

}  // namespace

void split_variables(Function& function) { Splitter(function).run(); }

}  // namespace clyth::ir
