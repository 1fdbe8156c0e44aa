// NVIDIA's compiler can drop the last iteration of a loop that counts in an int from a constant,
// up through zero, to a constant. It happens where the test is not at the loop's end: in the middle
// of the body, or at the top when a call that starts both the body and what follows was moved
// there. A test for equality is compiled correctly, and means the same where it sees every value of
// a counter that rises by one from below its bound.
#include <algorithm>
#include <map>
#include <span>

#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

/// Variables of type int, with the constants that they hold before a loop.
using Starts = std::map<VarId, Int128>;

std::optional<Int128> constant_int(const Expr& expr) {
  return expr.type == number_type(Scalar::Int32) ? constant_integer(expr) : std::nullopt;
}

/// The statements before any that can `continue`. No iteration that has a successor skips them.
std::span<Stmt> certain_part(Body& body, Label loop) {
  const auto continues = [&](const Stmt& stmt) {
    const auto* jump = stmt.as<Jump>();
    return jump != nullptr && jump->is_continue && jump->label == loop;
  };
  return {body.begin(),
          std::ranges::find_if(body, [&](const Stmt& stmt) { return any_stmt(stmt, continues); })};
}

bool adds_one(const Assign& assign) {
  const Expr& sum = *assign.value;
  if (sum.op != Op::Add) return false;
  const Expr& other = *sum[is_constant(*sum[0], 1) ? 1 : 0];
  return (is_constant(*sum[0], 1) || is_constant(*sum[1], 1)) && other.op == Op::Read &&
         other.index == assign.target;
}

/// Those of `starts` whose only assignment in the body is one `+= 1` among its own statements.
Starts counters_of(const Body& body, const Starts& starts) {
  std::map<VarId, int> assignments;
  walk(body,
       [&](const Stmt& stmt) { for_each_target(stmt, [&](VarId id) { ++assignments[id]; }); });
  Starts counters;
  for (const Stmt& stmt : body) {
    const auto* assign = stmt.as<Assign>();
    if (assign == nullptr || !adds_one(*assign) || assignments[assign->target] > 1) continue;
    if (const auto start = starts.find(assign->target); start != starts.end())
      counters.insert(*start);
  }
  return counters;
}

/// The loop ends as soon as `test` is `ends_on`.
void rewrite_test(ExprPtr& test, bool ends_on, const Starts& counters) {
  const Op op = test->op;
  const bool is_below = op == Op::Less || op == Op::LessEqual;
  if (!is_below && op != Op::Greater && op != Op::GreaterEqual) return;
  const bool is_mirrored = (*test)[0]->is_constant();
  const ExprPtr counter = (*test)[is_mirrored ? 1 : 0];
  const std::optional<Int128> bound = constant_int(*(*test)[is_mirrored ? 0 : 1]);
  if (counter->op != Op::Read || !bound || (is_below == is_mirrored) != ends_on) return;

  const bool holds_at_bound = op == Op::LessEqual || op == Op::GreaterEqual;
  const Int128 stop = *bound + (holds_at_bound == ends_on ? 0 : 1);
  const auto start = counters.find(counter->index);
  if (start == counters.end() || start->second >= stop || stop > INT32_MAX) return;
  test = binary(ends_on ? Op::Equal : Op::NotEqual, counter, constant(counter->type, stop));
}

void rewrite_breaks(Body& body, Label loop, const Starts& counters) {
  const auto leaves = [&](const Body& branch) {
    if (branch.empty()) return false;
    const auto* jump = branch.back().as<Jump>();
    return branch.back().as<Return>() != nullptr || (jump != nullptr && jump->label == loop);
  };
  for (Stmt& stmt : certain_part(body, loop)) {
    auto* branch = stmt.as<If>();
    if (branch == nullptr) continue;
    if (leaves(branch->then)) rewrite_test(branch->condition, true, counters);
    if (leaves(branch->orelse)) rewrite_test(branch->condition, false, counters);
  }
}

void rewrite_loop(While& loop, const Starts& starts) {
  const Starts counters = counters_of(loop.body, starts);
  rewrite_test(loop.condition, false, counters);
  rewrite_breaks(loop.body, loop.label, counters);
}

void rewrite_loop(For& loop) {
  const std::optional<Int128> start = constant_int(*loop.start);
  if (!start || *start >= 0 || !is_constant(*loop.step, 1)) return;
  loop.stops_at_equal = constant_int(*loop.stop).value_or(*start) > *start;
  rewrite_breaks(loop.body, loop.label, {{loop.counter, *start}});
}

void rewrite_loops(Body& body) {
  Starts starts;
  for (Stmt& stmt : body) {
    if (auto* counted = stmt.as<For>()) rewrite_loop(*counted);
    if (auto* loop = stmt.as<While>()) rewrite_loop(*loop, starts);
    for_each_body(stmt, [](Body& inner) { rewrite_loops(inner); });
    if (!starts.empty()) {
      for (const VarId id : assigned_in(stmt)) starts.erase(id);
    }
    if (const auto* assign = stmt.as<Assign>()) {
      if (const auto value = constant_int(*assign->value)) starts[assign->target] = *value;
    }
  }
}

}  // namespace

void end_loops_at_equality(ir::Program& program) {
  for (Function& function : program.functions) rewrite_loops(function.body);
}

}  // namespace clyth::codegen
