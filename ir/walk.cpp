#include "ir/walk.hpp"

#include <algorithm>
#include <iterator>

namespace clyth::ir {

void for_each_expr(Stmt& stmt, Callback<void(ExprPtr&)> visit) {
  std::visit(Cases{
                 [&](Assign& s) { visit(s.value); },
                 [&](Store& s) {
                   visit(s.place);
                   visit(s.value);
                 },
                 [&](Invoke& s) { visit(s.call); },
                 [&](Check& s) {
                   visit(s.condition);
                   for (ExprPtr& value : s.values) visit(value);
                 },
                 [&](If& s) { visit(s.condition); },
                 [&](While& s) { visit(s.condition); },
                 [&](For& s) {
                   visit(s.start);
                   visit(s.stop);
                   visit(s.step);
                 },
                 [&](Return& s) {
                   for (ExprPtr& value : s.values) visit(value);
                 },
                 [](Block&) {},
                 [](Jump&) {},
                 [](Declare&) {},
             },
             stmt.node);
}

void for_each_expr(const Stmt& stmt, Callback<void(const ExprPtr&)> visit) {
  for_each_expr(const_cast<Stmt&>(stmt), [&](ExprPtr& expr) { visit(expr); });
}

void for_each_body(Stmt& stmt, Callback<void(Body&)> visit) {
  if (auto* branch = stmt.as<If>()) {
    visit(branch->then);
    visit(branch->orelse);
  } else if (auto* loop = stmt.as<While>()) {
    visit(loop->body);
  } else if (auto* counted = stmt.as<For>()) {
    visit(counted->body);
  } else if (auto* block = stmt.as<Block>()) {
    visit(block->body);
  }
}

void for_each_body(const Stmt& stmt, Callback<void(const Body&)> visit) {
  for_each_body(const_cast<Stmt&>(stmt), [&](Body& body) { visit(body); });
}

void for_each_target(const Stmt& stmt, Callback<void(VarId)> visit) {
  if (const auto* assign = stmt.as<Assign>()) {
    visit(assign->target);
  } else if (const auto* invoke = stmt.as<Invoke>()) {
    for (const VarId target : invoke->targets) visit(target);
  } else if (const auto* loop = stmt.as<For>()) {
    visit(loop->counter);
  }
}

void walk(Body& body, Callback<void(Stmt&)> visit) {
  for (Stmt& stmt : body) {
    visit(stmt);
    for_each_body(stmt, [&](Body& inner) { walk(inner, visit); });
  }
}

void walk(const Body& body, Callback<void(const Stmt&)> visit) {
  for (const Stmt& stmt : body) walk(stmt, visit);
}

void walk(const Stmt& stmt, Callback<void(const Stmt&)> visit) {
  visit(stmt);
  for_each_body(stmt, [&](const Body& inner) { walk(inner, visit); });
}

void walk_exprs(const Expr& expr, Callback<void(const Expr&)> visit) {
  visit(expr);
  for (const ExprPtr& operand : expr.operands) walk_exprs(*operand, visit);
}

void walk_exprs(const Body& body, Callback<void(const Expr&)> visit) {
  walk(body, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const ExprPtr& expr) { walk_exprs(*expr, visit); });
  });
}

bool any_node(const Expr& expr, Callback<bool(const Expr&)> test) {
  return test(expr) || std::ranges::any_of(expr.operands, [&](const ExprPtr& operand) {
           return any_node(*operand, test);
         });
}

bool any_stmt(const Stmt& stmt, Callback<bool(const Stmt&)> test) {
  bool found = test(stmt);
  for_each_body(stmt, [&](const Body& inner) { found = found || any_stmt(inner, test); });
  return found;
}

bool any_stmt(const Body& body, Callback<bool(const Stmt&)> test) {
  return std::ranges::any_of(body, [&](const Stmt& stmt) { return any_stmt(stmt, test); });
}

bool reads(const Expr& expr, VarId variable) {
  return any_node(expr, [&](const Expr& e) { return e.op == Op::Read && e.index == variable; });
}

ExprPtr map_operands(const ExprPtr& expr, Rewriter f) {
  std::vector<ExprPtr> operands;  // stays empty until one changes
  for (std::size_t i = 0; i < expr->operands.size(); ++i) {
    ExprPtr operand = f((*expr)[i]);
    if (operand == (*expr)[i]) continue;
    if (operands.empty()) operands = expr->operands;
    operands[i] = std::move(operand);
  }
  return operands.empty() ? expr : rebuild(expr, std::move(operands));
}

ExprPtr rewrite(const ExprPtr& expr, Rewriter f) {
  return f(map_operands(expr, [&](const ExprPtr& operand) { return rewrite(operand, f); }));
}

void rewrite(Body& body, Rewriter f) {
  walk(body,
       [&](Stmt& stmt) { for_each_expr(stmt, [&](ExprPtr& expr) { expr = rewrite(expr, f); }); });
}

void expand(Body& body, Callback<void(Stmt&&, Body&)> f) {
  Body result;
  result.reserve(body.size());
  for (Stmt& stmt : body) {
    for_each_body(stmt, [&](Body& inner) { expand(inner, f); });
    f(std::move(stmt), result);
  }
  body = std::move(result);
}

void append(Body& body, Body more) {
  body.insert(body.end(), std::make_move_iterator(more.begin()),
              std::make_move_iterator(more.end()));
}

bool falls_through(const Body& body) { return body.empty() || falls_through(body.back()); }

bool falls_through(const Stmt& stmt) {
  const auto is_left = [&] {
    return any_stmt(stmt, [&](const Stmt& inner) {
      const auto* jump = inner.as<Jump>();
      return jump != nullptr && !jump->is_continue && jump->label == label_of(stmt);
    });
  };
  if (const auto* branch = stmt.as<If>()) {
    return falls_through(branch->then) || falls_through(branch->orelse);
  }
  if (const auto* check = stmt.as<Check>()) return !is_constant(*check->condition, 0);
  if (const auto* block = stmt.as<Block>()) return falls_through(block->body) || is_left();
  if (const auto* loop = stmt.as<While>()) return !is_constant(*loop->condition, 1) || is_left();
  return stmt.as<Jump>() == nullptr && stmt.as<Return>() == nullptr;
}

Label label_of(const Stmt& stmt) {
  if (const auto* loop = stmt.as<While>()) return loop->label;
  if (const auto* loop = stmt.as<For>()) return loop->label;
  if (const auto* block = stmt.as<Block>()) return block->label;
  return -1;
}

std::vector<VarId> assigned_in(const Stmt& stmt) {
  std::vector<VarId> assigned;
  walk(stmt, [&](const Stmt& inner) {
    for_each_target(inner, [&](VarId target) { assigned.push_back(target); });
  });
  std::sort(assigned.begin(), assigned.end());
  assigned.erase(std::unique(assigned.begin(), assigned.end()), assigned.end());
  return assigned;
}

const Return* only_return(const Function& function) {
  int count = 0;
  walk(function.body, [&](const Stmt& stmt) { count += stmt.as<Return>() != nullptr ? 1 : 0; });
  return count == 1 ? function.body.back().as<Return>() : nullptr;
}

namespace {

void order_callees(const Program& program, int function, std::vector<bool>& seen,
                   std::vector<int>& order) {
  if (seen[function]) return;
  seen[function] = true;
  walk_exprs(program.functions[function].body, [&](const Expr& expr) {
    if (expr.op == Op::Call) order_callees(program, expr.index, seen, order);
  });
  order.push_back(function);
}

}  // namespace

std::vector<int> callees_first(const Program& program) {
  if (program.functions.size() == 1) return {0};
  std::vector<bool> seen(program.functions.size());
  std::vector<int> order;
  order_callees(program, 0, seen, order);
  return order;
}

}  // namespace clyth::ir
