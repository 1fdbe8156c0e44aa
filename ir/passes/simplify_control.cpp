#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// A block with more exits than this stays a block, since each would nest what follows it.
constexpr int kMostNestedExits = 8;

using IsJump = Callback<bool(const Stmt&)>;

bool jumps_to(const Stmt& stmt, Label label, bool is_continue) {
  const auto* jump = stmt.as<Jump>();
  return jump != nullptr && jump->label == label && jump->is_continue == is_continue;
}

int count(const Body& body, IsJump is_jump) {
  int total = 0;
  walk(body, [&](const Stmt& stmt) { total += is_jump(stmt) ? 1 : 0; });
  return total;
}

/// Gives an If something to do in its first branch, or says that it does nothing.
bool tidy(If& branch) {
  if (!branch.then.empty()) return true;
  branch.condition = unary(Op::Not, branch.condition);
  branch.then.swap(branch.orelse);
  return !branch.then.empty();
}

/// Where a jump only goes where the body's end would, it is dropped. Where it is in a last loop or
/// block, it becomes a `break` of that.
void drop_final_jumps(Body& body, IsJump is_jump) {
  if (body.empty()) return;
  Stmt& last = body.back();
  if (is_jump(last)) {
    body.pop_back();
  } else if (auto* branch = last.as<If>()) {
    drop_final_jumps(branch->then, is_jump);
    drop_final_jumps(branch->orelse, is_jump);
    if (tidy(*branch)) return;
    body.pop_back();
    drop_final_jumps(body, is_jump);
  } else if (const Label label = label_of(last); label >= 0) {
    for_each_body(last, [&](Body& inner) {
      walk(inner, [&](Stmt& stmt) {
        if (stmt.as<Jump>() != nullptr && is_jump(stmt)) stmt.node = Jump{label};
      });
    });
  }
}

/// `if (c) { ...; jump; } rest` becomes `if (c) { ...; jump; } else { rest }`.
void nest_after_exits(Body& body, IsJump is_jump) {
  for (auto stmt = body.begin(); stmt != body.end(); ++stmt) {
    auto* branch = stmt->as<If>();
    if (branch == nullptr || !any_stmt(*stmt, is_jump)) continue;
    if (stmt + 1 != body.end()) {
      if (falls_through(branch->then) && falls_through(branch->orelse)) return;
      Body& open = falls_through(branch->then) ? branch->then : branch->orelse;
      std::move(stmt + 1, body.end(), std::back_inserter(open));
      body.erase(stmt + 1, body.end());
    }
    nest_after_exits(branch->then, is_jump);
    nest_after_exits(branch->orelse, is_jump);
    return;
  }
}

/// How many jumps come directly after assignments, of which one is to the variable.
int count_assigning_jumps(const Body& body, VarId variable, IsJump is_jump) {
  int total = 0;
  bool is_assigned = false;
  for (const Stmt& stmt : body) {
    if (is_assigned && is_jump(stmt)) ++total;
    const auto* assign = stmt.as<Assign>();
    is_assigned = assign != nullptr && (is_assigned || assign->target == variable);
    for_each_body(stmt,
                  [&](const Body& b) { total += count_assigning_jumps(b, variable, is_jump); });
  }
  return total;
}

/// A search ends with `found = false`, and each of its exits sets `found` too. With that
/// assignment made first, the exits need only leave the loop.
void hoist_defaults(Body& body, IsJump leaves, const Function& function, Body& out) {
  while (body.size() > 1) {
    const auto* last = body.back().as<Assign>();
    if (last == nullptr || !last->value->is_constant() ||
        function.variables[last->target].role != Variable::Role::Temporary) {
      return;
    }
    const VarId id = last->target;
    const int mentions = count(body, [&](const Stmt& stmt) {
      bool found = false;
      for_each_target(stmt, [&](VarId target) { found = found || target == id; });
      for_each_expr(stmt, [&](const ExprPtr& root) { found = found || reads(*root, id); });
      return found;
    });
    const int exits = count(body, leaves);
    if (exits == 0 || mentions != exits + 1 || count_assigning_jumps(body, id, leaves) != exits)
      return;
    out.push_back(std::move(body.back()));
    body.pop_back();
  }
}

void simplify_block(Stmt&& stmt, Body& out, const Function& function) {
  Block& block = *stmt.as<Block>();
  const auto leaves = [&](const Stmt& s) { return jumps_to(s, block.label, false); };
  if (const int exits = count(block.body, leaves); exits > 0) {
    if (exits <= kMostNestedExits) nest_after_exits(block.body, leaves);
    drop_final_jumps(block.body, leaves);
    hoist_defaults(block.body, leaves, function, out);
    drop_final_jumps(block.body, leaves);
    if (any_stmt(block.body, leaves)) return out.push_back(std::move(stmt));
  }
  append(out, std::move(block.body));
}

const Assign* only_assignment(const Body& body) {
  return body.size() == 1 ? body[0].as<Assign>() : nullptr;
}

void simplify_if(Stmt&& stmt, Body& out, const Function& function) {
  If& branch = *stmt.as<If>();
  if (branch.condition->is_constant()) {
    return append(out,
                  std::move(branch.condition->value.integer != 0 ? branch.then : branch.orelse));
  }
  if (!tidy(branch)) return;
  auto* raise = branch.then[0].as<Check>();
  if (raise != nullptr && is_constant(*raise->condition, 0)) {
    raise->condition = unary(Op::Not, branch.condition);
    out.push_back(std::move(branch.then[0]));
    return append(out, std::move(branch.orelse));
  }
  const Assign* yes = only_assignment(branch.then);
  const Assign* no = only_assignment(branch.orelse);
  if (yes != nullptr && no != nullptr && yes->target == no->target &&
      yes->value->type->is_number() &&
      function.variables[yes->target].role == Variable::Role::Temporary) {
    return out.push_back(
        {Assign{yes->target, select(branch.condition, yes->value, no->value)}, stmt.span});
  }
  out.push_back(std::move(stmt));
}

void simplify_while(Stmt&& stmt, Body& out) {
  While& loop = *stmt.as<While>();
  drop_final_jumps(loop.body, [&](const Stmt& s) { return jumps_to(s, loop.label, true); });
  if (is_constant(*loop.condition, 1) && !loop.body.empty()) {
    const auto* exit = loop.body[0].as<If>();
    if (exit != nullptr && exit->orelse.empty() && jumps_to(exit->then[0], loop.label, false)) {
      loop.condition = unary(Op::Not, exit->condition);
      loop.body.erase(loop.body.begin());
    }
  }
  if (!is_constant(*loop.condition, 0)) out.push_back(std::move(stmt));
}

}  // namespace

void simplify_control(Function& function) {
  expand(function.body, [&](Stmt&& stmt, Body& out) {
    if (!out.empty() && !falls_through(out.back())) return;
    if (stmt.as<If>() != nullptr) return simplify_if(std::move(stmt), out, function);
    if (stmt.as<Block>() != nullptr) return simplify_block(std::move(stmt), out, function);
    if (stmt.as<While>() != nullptr) return simplify_while(std::move(stmt), out);
    if (auto* loop = stmt.as<For>()) {
      drop_final_jumps(loop->body, [&](const Stmt& s) { return jumps_to(s, loop->label, true); });
      if (loop->body.empty()) return;
    }
    const auto* check = stmt.as<Check>();
    if (check != nullptr && is_constant(*check->condition, 1)) return;
    const auto* assign = stmt.as<Assign>();
    if (assign != nullptr && assign->value->op == Op::Read &&
        assign->value->index == assign->target)
      return;
    out.push_back(std::move(stmt));
  });
  if (function.results.empty()) {
    drop_final_jumps(function.body, [](const Stmt& s) { return s.as<Return>() != nullptr; });
  }
}

}  // namespace clyth::ir
