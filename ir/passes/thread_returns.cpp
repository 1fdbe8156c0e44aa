// A search calls a function for each candidate, and keeps the few that it accepts:
//
//     for row in rows:
//         item = Item(row)
//         score = item.match(query)      # returns None early for most
//         if score is not None and score > best_score:
//             best, best_score = item, score
//
// A GPU's driver turns that branch into one select for each field, so every rejected candidate
// pays for the copy, and for loading fields that only the copy needs. Here the early returns jump
// past the branch, and what only the branch reads is loaded inside it.
#include <algorithm>

#include "ir/analysis/effects.hpp"
#include "ir/passes/inline.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// Fewer selects than this cost less than a branch.
constexpr std::size_t kFewestKept = 4;

/// A branch that ends the search counts too, as drivers make a slower loop of the two tests.
bool is_costly(const Stmt& stmt) {
  const auto* branch = stmt.as<If>();
  return branch != nullptr &&
         (assigned_in(stmt).size() >= kFewestKept || !falls_through(branch->then));
}

int count_reads(const Body& body, VarId variable) {
  int count = 0;
  walk_exprs(body, [&](const Expr& expr) {
    count += expr.op == Op::Read && expr.index == variable ? 1 : 0;
  });
  return count;
}

class Threader {
 public:
  Threader(const Program& program, const EffectAnalysis& effects, Function& function)
      : program_(program), effects_(effects), function_(function) {}

  bool run() {
    visit(function_.body, false);
    return has_changed_;
  }

 private:
  void visit(Body& body, bool in_loop) {
    for (Stmt& stmt : body) {
      const bool is_loop = stmt.as<For>() != nullptr || stmt.as<While>() != nullptr;
      for_each_body(stmt, [&](Body& inner) { visit(inner, in_loop || is_loop); });
    }
    for (std::size_t i = 0; in_loop && i + 1 < body.size(); ++i) {
      if (!is_costly(body[i + 1]) || !early_returns_skip(program_, function_, body[i], body[i + 1]))
        continue;
      load_late(std::span(body).first(i + 1), *body[i + 1].as<If>());
      const Invoke& invoke = *body[i].as<Invoke>();
      Block block{function_.add_label()};
      inline_call(invoke, body[i].span, program_.functions[invoke.call->index], function_,
                  block.body, block.label);
      block.body.push_back(std::move(body[i + 1]));
      body[i].node = std::move(block);
      body.erase(body.begin() + static_cast<std::ptrdiff_t>(i) + 1);
      has_changed_ = true;
    }
  }

  /// Repeats in the branch each statement that loads something for it alone. The driver then drops
  /// the first of those loads, and the second of any others.
  void load_late(std::span<const Stmt> before, If& branch) const {
    std::vector<VarId> changed;
    for (std::size_t i = before.size(); i-- > 0;) {
      const Stmt& stmt = before[i];
      const bool assigns = stmt.as<Assign>() != nullptr || stmt.as<Invoke>() != nullptr;
      if (!assigns || !effects_.of(stmt, function_).is_pure()) return;
      const std::vector<VarId> targets = assigned_in(stmt);
      const bool is_overwritten = std::ranges::find_first_of(targets, changed) != targets.end();
      changed.insert(changed.end(), targets.begin(), targets.end());

      bool loads = false;
      bool is_stale = is_overwritten;
      for_each_expr(stmt, [&](const ExprPtr& root) {
        loads = any_node(*root, [](const Expr& e) { return e.type->is_array(); });
        is_stale =
            is_stale || std::ranges::any_of(changed, [&](VarId v) { return reads(*root, v); });
      });
      const auto is_for_branch = [&](VarId id) {
        const int inside = count_reads(branch.then, id);
        return inside > 0 && inside == count_reads(function_.body, id);
      };
      if (loads && !is_stale && std::ranges::any_of(targets, is_for_branch))
        branch.then.insert(branch.then.begin(), stmt);
    }
  }

  const Program& program_;
  const EffectAnalysis& effects_;
  Function& function_;
  bool has_changed_ = false;
};

}  // namespace

void thread_returns(Program& program) {
  const EffectAnalysis effects(program);
  bool has_changed = false;
  for (const int index : callees_first(program)) {
    if (!Threader(program, effects, program.functions[index]).run()) continue;
    simplify_control(program.functions[index]);
    has_changed = true;
  }
  if (has_changed) simplify(program, false);
}

}  // namespace clyth::ir
