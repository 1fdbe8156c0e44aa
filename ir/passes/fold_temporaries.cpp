// The front end names every load, index and argument, which fixes the order of evaluation. This
// pass moves each such value to where it is used, as long as nothing in between changes it.
#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

using Role = Variable::Role;

/// Larger expressions keep their names, which also bounds the depth of trees.
constexpr int kLargestFolded = 48;
/// One this small is as easy to read as a name, so it may be repeated.
constexpr int kLargestRepeated = 4;
/// Statements searched for a value's uses.
constexpr std::size_t kFarthest = 64;

/// What a value is made of.
struct Makeup {
  int size = 0;
  bool reads_memory = false;
  bool is_costly = false;
  std::vector<VarId> inputs;

  explicit Makeup(const Expr& value) {
    walk_exprs(value, [&](const Expr& expr) {
      size += expr.op == Op::Convert || expr.op == Op::Extent || expr.op == Op::Member ? 0 : 1;
      if (expr.op == Op::Read) inputs.push_back(expr.index);
      const bool is_call =
          expr.op == Op::Call || expr.op == Op::Intrinsic || expr.op == Op::External;
      const bool divides = expr.op >= Op::Divide && expr.op <= Op::Order;
      is_costly = is_costly || is_call || divides || expr.op == Op::Load || expr.op == Op::Query ||
                  expr.op == Op::WrapIndex;
      const auto is_array = [](const ExprPtr& e) { return e->type->is_array(); };
      reads_memory = reads_memory || expr.op == Op::Load ||
                     (is_call && std::ranges::any_of(expr.operands, is_array));
    });
  }

  [[nodiscard]] bool is_changed_by(const Stmt& stmt) const {
    return any_stmt(stmt, [&](const Stmt& inner) {
      bool changes =
          reads_memory && (inner.as<Store>() != nullptr || inner.as<Invoke>() != nullptr);
      for_each_target(inner,
                      [&](VarId id) { changes = changes || std::ranges::count(inputs, id) > 0; });
      return changes;
    });
  }
};

/// The reads of a variable in one statement.
struct Reads {
  int first = 0;  ///< In what it evaluates once, before it does anything.
  int later = 0;
  int looped = 0;  ///< Those of `later` that may run many times.

  Reads(const Stmt& stmt, VarId variable) { add(stmt, variable, true, false); }

 private:
  void add(const Stmt& stmt, VarId variable, bool is_outermost, bool in_loop) {
    const auto* counted = stmt.as<For>();
    const bool is_loop = counted != nullptr || stmt.as<While>() != nullptr;
    for_each_expr(stmt, [&](const ExprPtr& root) {
      const bool repeats = is_loop && (counted == nullptr || &root != &counted->start);
      walk_exprs(*root, [&](const Expr& expr) {
        if (expr.op != Op::Read || expr.index != variable) return;
        ++(is_outermost && !repeats ? first : later);
        looped += in_loop || repeats ? 1 : 0;
      });
    });
    for_each_body(stmt, [&](const Body& body) {
      for (const Stmt& inner : body) add(inner, variable, false, in_loop || is_loop);
    });
  }
};

bool is_made_up(const Variable& variable) {
  return variable.role == Role::Temporary || variable.is_implicit;
}

class Folder {
 public:
  explicit Folder(Function& function)
      : function_(function), reads_(function.variables.size()), writes_(function.variables.size()) {
    for (const VarId id : function.parameters) ++writes_[id];
    walk(function.body,
         [&](const Stmt& stmt) { for_each_target(stmt, [&](VarId id) { ++writes_[id]; }); });
    walk_exprs(function.body, [&](const Expr& expr) {
      if (expr.op == Op::Read) ++reads_[expr.index];
    });
  }

  void fold(Body& body) {
    Body kept;
    kept.reserve(body.size());
    for (std::size_t i = 0; i < body.size(); ++i) {
      for_each_body(body[i], [&](Body& inner) { fold(inner); });
      const auto* assign = body[i].as<Assign>();
      const std::span<Stmt> rest = std::span(body).subspan(i + 1);
      if (assign != nullptr &&
          (substitute(*assign, rest, false) || (!kept.empty() && retarget(kept.back(), *assign)) ||
           substitute(*assign, rest, true))) {
        continue;
      }
      kept.push_back(std::move(body[i]));
    }
    body = std::move(kept);
  }

 private:
  [[nodiscard]] bool is_temporary(const Expr& expr) const {
    return expr.op == Op::Read && is_made_up(function_.variables[expr.index]);
  }

  /// Replaces the reads of an assignment's target, if all are in `rest` and may be replaced.
  /// With `is_reused`, only if the value is a temporary that has several assignments.
  bool substitute(const Assign& assign, std::span<Stmt> rest, bool is_reused) {
    const VarId target = assign.target;
    const ExprPtr& value = assign.value;
    Variable& variable = function_.variables[target];
    // A named copy of a temporary gives it that name.
    const bool renames = variable.role == Role::Named && !variable.is_implicit &&
                         is_temporary(*value) && (writes_[value->index] > 1) == is_reused;
    // As where a generator yields its `i` to another `i`.
    const bool is_namesake = variable.role == Role::Named && value->op == Op::Read &&
                             function_.variables[value->index].name == variable.name;
    const bool may_go = renames || (!is_reused && (is_made_up(variable) || is_namesake));
    if (writes_[target] != 1 || !may_go) return false;
    const Makeup makeup(*value);
    const bool is_free = !makeup.is_costly && makeup.size <= kLargestRepeated;
    if (makeup.size > kLargestFolded || (reads_[target] > 1 && !is_free)) return false;

    int left = reads_[target];
    std::size_t end = 0;
    for (; left > 0; ++end) {
      if (end == rest.size() || (end == kFarthest && !renames)) return false;
      const Reads found(rest[end], target);
      left -= found.first + found.later;
      if (found.looped > 0 && !is_free) return false;
      if ((left > 0 || found.later > 0) && makeup.is_changed_by(rest[end])) return false;
    }
    for (const VarId input : makeup.inputs) reads_[input] += reads_[target] - 1;
    reads_[target] = 0;
    for (Stmt& stmt : rest.first(end)) {
      const auto replace = [&](Stmt& inner) {
        for_each_expr(inner, [&](ExprPtr& root) {
          root = rewrite(root, [&](const ExprPtr& e) {
            return e->op == Op::Read && e->index == target ? value : e;
          });
        });
      };
      replace(stmt);
      for_each_body(stmt, [&](Body& inner) { walk(inner, replace); });
    }
    if (renames) function_.variables[value->index] = variable;
    return true;
  }

  /// `t = f(); x = t` becomes `x = f()`, and likewise where the branches of an If assign `t`.
  bool retarget(Stmt& previous, const Assign& copy) {
    if (!is_temporary(*copy.value) || reads_[copy.value->index] != 1) return false;
    const VarId temporary = copy.value->index;
    if (auto* invoke = previous.as<Invoke>()) {
      if (std::ranges::count(invoke->targets, temporary) == 0 ||
          std::ranges::count(invoke->targets, copy.target) > 0) {
        return false;
      }
      std::ranges::replace(invoke->targets, temporary, copy.target);
      return true;
    }
    std::vector<Assign*> last;
    if (!find_last_assignments(previous, temporary, last) ||
        std::ssize(last) != writes_[temporary]) {
      return false;
    }
    for (Assign* assign : last) assign->target = copy.target;
    writes_[copy.target] += writes_[temporary] - 1;
    return true;
  }

  /// Whether every path through a statement ends by assigning the variable.
  static bool find_last_assignments(Stmt& stmt, VarId variable, std::vector<Assign*>& found) {
    if (auto* assign = stmt.as<Assign>()) return found.emplace_back(assign)->target == variable;
    auto* branch = stmt.as<If>();
    return branch != nullptr && !branch->then.empty() && !branch->orelse.empty() &&
           find_last_assignments(branch->then.back(), variable, found) &&
           find_last_assignments(branch->orelse.back(), variable, found);
  }

  Function& function_;
  /// Never fewer than there are. A count that is too high only prevents folding.
  std::vector<int> reads_;
  std::vector<int> writes_;
};

}  // namespace

void fold_temporaries(Function& function) { Folder(function).fold(function.body); }

}  // namespace clyth::ir
