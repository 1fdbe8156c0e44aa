// NVIDIA's compiler can drop the last iteration of a loop that counts in an int from a constant,
// up through zero, to a constant. It happens where the test is not at the loop's end: in the middle
// of a `while`, or at the top when a call that starts both the body and what follows was moved
// there. A test for equality is compiled correctly, and means the same where the counter rises by
// one from below its bound.
#include <algorithm>
#include <map>

#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

/// The variables that are known to hold a constant.
using Starts = std::map<VarId, Int128>;

bool is_int(const Expr& expr) { return expr.type == number_type(Scalar::Int32); }

/// Whether each iteration that ends runs all of the body's statements.
bool runs_whole(const While& loop) {
  return !any_stmt(loop.body, [&](const Stmt& stmt) {
    const auto* jump = stmt.as<Jump>();
    return jump != nullptr && jump->is_continue && jump->label == loop.label;
  });
}

/// Whether the body's only assignment to the variable is one `+= 1` among its own statements.
bool rises_by_one(const Body& body, VarId id) {
  int assignments = 0;
  walk(body, [&](const Stmt& stmt) {
    for_each_target(stmt, [&](VarId target) { assignments += target == id ? 1 : 0; });
  });
  return assignments == 1 && std::ranges::any_of(body, [&](const Stmt& stmt) {
           const auto* assign = stmt.as<Assign>();
           if (assign == nullptr || assign->target != id) return false;
           const Expr& sum = *assign->value;
           return sum.op == Op::Add && sum[0]->op == Op::Read && sum[0]->index == id &&
                  is_constant(*sum[1], 1);
         });
}

/// The loop must end as soon as `test` is `ends_on`.
void rewrite_exit(ExprPtr& test, bool ends_on, const While& loop, const Starts& starts) {
  const Op op = test->op;
  const bool is_below = op == Op::Less || op == Op::LessEqual;
  if (!is_below && op != Op::Greater && op != Op::GreaterEqual) return;
  const bool is_mirrored = (*test)[0]->is_constant();
  const ExprPtr counter = (*test)[is_mirrored ? 1 : 0];
  const std::optional<Int128> bound = constant_integer(*(*test)[is_mirrored ? 0 : 1]);
  if (counter->op != Op::Read || !bound || (is_below == is_mirrored) != ends_on) return;

  const bool holds_at_bound = op == Op::LessEqual || op == Op::GreaterEqual;
  const Int128 stop = *bound + (holds_at_bound == ends_on ? 0 : 1);
  const auto start = starts.find(counter->index);
  if (start == starts.end() || start->second >= stop || stop > INT32_MAX) return;
  if (!rises_by_one(loop.body, counter->index) || !runs_whole(loop)) return;
  test = binary(ends_on ? Op::Equal : Op::NotEqual, counter, constant(counter->type, stop));
}

bool is_exit(const Body& branch, const While& loop) {
  if (branch.empty()) return false;
  const auto* jump = branch.back().as<Jump>();
  return branch.back().as<Return>() != nullptr || (jump != nullptr && jump->label == loop.label);
}

void rewrite_exits(Body& body) {
  Starts starts;
  for (Stmt& stmt : body) {
    if (auto* counted = stmt.as<For>()) {
      const auto start = constant_integer(*counted->start);
      const auto stop = constant_integer(*counted->stop);
      counted->stops_at_equal = is_int(*counted->start) && is_constant(*counted->step, 1) &&
                                start && stop && *start < 0 && *start < *stop;
    } else if (auto* loop = stmt.as<While>(); loop != nullptr && !starts.empty()) {
      rewrite_exit(loop->condition, false, *loop, starts);
      for (Stmt& inner : loop->body) {
        auto* branch = inner.as<If>();
        if (branch == nullptr) continue;
        if (is_exit(branch->then, *loop)) rewrite_exit(branch->condition, true, *loop, starts);
        if (is_exit(branch->orelse, *loop)) rewrite_exit(branch->condition, false, *loop, starts);
      }
    }
    for_each_body(stmt, [](Body& inner) { rewrite_exits(inner); });
    if (!starts.empty()) {
      for (const VarId id : assigned_in(stmt)) starts.erase(id);
    }
    if (const auto* assign = stmt.as<Assign>(); assign != nullptr && is_int(*assign->value)) {
      if (const auto value = constant_integer(*assign->value)) starts[assign->target] = *value;
    }
  }
}

}  // namespace

void end_loops_at_equality(ir::Program& program) {
  for (Function& function : program.functions) rewrite_exits(function.body);
}

}  // namespace clyth::codegen
