// When NVIDIA's compiler unrolls a loop, it derives some addresses from others in the same array.
// If the one that it starts from moves by a run-time stride and has a constant term, as that of
// `m[k, 1]` does, it can leave the term in an address that moves in another way, such as that of
// `m[order[k], 0]`. Such loops are marked to stay as they are.
#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

/// How a value changes from one iteration to the next. A sum moves as the last of its terms here.
enum class Motion : std::uint8_t { Still, ByConstant, ByStride, Irregular };

class Roller {
 public:
  void run(Function& function) {
    walk(function.body, [&](Stmt& stmt) {
      if (const auto* assign = stmt.as<Assign>(); assign != nullptr && is_shifted(*assign->value))
        shifted_.insert(assign->target);
      auto* loop = stmt.as<For>();
      if (loop == nullptr) return;
      const Expr& start = *loop->start;
      if (start.is_constant() ? start.value.integer != 0 : is_shifted(start))
        shifted_.insert(loop->counter);
    });
    walk(function.body, [&](Stmt& stmt) {
      auto* loop = stmt.as<For>();
      const auto is_loop = [](const Stmt& s) { return s.as<For>() || s.as<While>(); };
      if (loop != nullptr && !any_stmt(loop->body, is_loop) && is_at_risk(stmt)) loop->unroll = 1;
    });
  }

 private:
  /// Whether it may have a constant term.
  [[nodiscard]] bool is_shifted(const Expr& expr) const {
    return any_node(expr, [&](const Expr& node) {
      if (node.op == Op::Read) return shifted_.contains(node.index);
      return (node.op == Op::Add || node.op == Op::Sub) &&
             (node[0]->is_constant() || node[1]->is_constant());
    });
  }

  [[nodiscard]] Motion motion(const Expr& expr) const {
    if (expr.op == Op::Read) {
      const auto found = motions_.find(expr.index);
      return found == motions_.end() ? Motion::Still : found->second;
    }
    Motion most = Motion::Still;
    int moving = 0;
    for (const ExprPtr& operand : expr.operands) {
      const Motion part = motion(*operand);
      most = std::max(most, part);
      moving += part != Motion::Still ? 1 : 0;
    }
    if (moving == 0 || expr.op == Op::Add || expr.op == Op::Sub || expr.op == Op::Negate ||
        expr.op == Op::Convert)
      return most;
    if (expr.op != Op::Mul || moving > 1) return Motion::Irregular;
    const bool is_scaled = expr[0]->is_constant() || expr[1]->is_constant();
    return is_scaled ? most : std::max(most, Motion::ByStride);
  }

  bool is_at_risk(const Stmt& stmt) {
    const For& loop = *stmt.as<For>();
    motions_.clear();
    for (const VarId id : assigned_in(stmt)) motions_[id] = Motion::Irregular;
    motions_[loop.counter] = loop.step->is_constant() ? Motion::ByConstant : Motion::ByStride;
    std::vector<const Expr*> leaders;
    std::vector<const Expr*> followers;
    walk(loop.body, [&](const Stmt& inner) {
      for_each_expr(inner, [&](const ExprPtr& root) {
        walk_exprs(*root, [&](const Expr& load) {
          if (load.op != Op::Load || load.operands.size() != 2) return;
          const Motion moves = motion(*load[1]);
          if (moves == Motion::ByStride && is_shifted(*load[1])) leaders.push_back(load[0].get());
          if (moves != Motion::ByStride && moves != Motion::Still)
            followers.push_back(load[0].get());
        });
      });
      if (const auto* assign = inner.as<Assign>())
        motions_[assign->target] = motion(*assign->value);
    });
    const auto same_array = [](const Expr* a, const Expr* b) { return same(*a, *b); };
    return std::ranges::find_first_of(leaders, followers, same_array) != leaders.end();
  }

  std::set<VarId> shifted_;
  std::map<VarId, Motion> motions_;  ///< Of the variables that the current loop assigns.
};

}  // namespace

void keep_loops_rolled(ir::Program& program) {
  for (const int index : callees_first(program)) Roller().run(program.functions[index]);
}

}  // namespace clyth::codegen
