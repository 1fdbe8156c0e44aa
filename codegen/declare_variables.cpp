#include <algorithm>
#include <map>

#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

/// Finds out whether some path reads a variable before it assigns it.
class EarlyRead {
 public:
  EarlyRead(std::span<const Stmt> statements, VarId variable) : variable_(variable) {
    visit(statements, false);
  }
  [[nodiscard]] bool found() const { return found_; }

 private:
  /// Gives whether the variable is assigned at the end, which is true if there is no way there.
  bool visit(std::span<const Stmt> statements, bool assigned) {
    for (const Stmt& stmt : statements) {
      if (assigned || found_) break;
      assigned = visit(stmt);
    }
    return assigned;
  }

  bool visit(const Stmt& stmt) {
    bool assigned = false;
    for_each_expr(stmt, [&](const ExprPtr& root) {
      const bool is_call = stmt.as<Invoke>() != nullptr || root->op == Op::Call;
      for (const ExprPtr& part : is_call ? std::span(root->operands) : std::span(&root, 1)) {
        const bool is_output =
            part->op == Op::Address && (*part)[0]->op == Op::Read && part->index == 0;
        if (reads(*part, variable_)) (is_output ? assigned : found_) = true;
      }
    });
    for_each_target(stmt, [&](VarId target) { assigned = assigned || target == variable_; });
    if (const auto* jump = stmt.as<Jump>(); jump != nullptr && !jump->is_continue)
      left_.push_back(jump->label);
    if (stmt.as<Jump>() != nullptr || stmt.as<Return>() != nullptr) return true;
    if (const auto* branch = stmt.as<If>()) {
      const bool in_then = visit(branch->then, false);
      return visit(branch->orelse, false) && in_then;
    }
    if (label_of(stmt) < 0) return assigned;
    for_each_body(stmt, [&](const Body& body) { assigned = visit(body, false); });
    const auto* loop = stmt.as<While>();
    if (stmt.as<Block>() == nullptr) assigned = loop != nullptr && is_constant(*loop->condition, 1);
    return std::erase(left_, label_of(stmt)) == 0 && assigned;
  }

  VarId variable_;
  std::vector<Label> left_;  ///< What has been left with the variable unassigned.
  bool found_ = false;
};

/// A struct whose first assignment is to one member starts as that member among zeros.
void start_with_zeros(Stmt& first, VarId variable) {
  auto* assign = first.as<Assign>();
  if (assign == nullptr || assign->target != variable) return;
  const Expr& value = *assign->value;
  if (value.op != Op::Insert || !value.type->is_struct() || value.text.size() != 1 ||
      reads(*value[1], variable))
    return;
  std::vector<ExprPtr> members(value.type->members.size());
  members[static_cast<unsigned char>(value.text[0])] = value[1];
  assign->value = make_struct(value.type, members);
}

class Declarer {
 public:
  explicit Declarer(Function& function) : function_(function), homes_(function.variables.size()) {}

  void run() {
    survey(function_.body, {});
    for (VarId id = 0; id < std::ssize(homes_); ++id) {
      const Variable::Role role = function_.variables[id].role;
      if (homes_[id].scope >= 0 && role != Variable::Role::Parameter) place(id);
    }
    // Inner bodies come later in the list, and go first: rebuilding a body moves those in it.
    for (; !scopes_.empty(); scopes_.pop_back()) {
      const Scope* scope = &scopes_.back();
      if (scope->declarations.empty()) continue;
      Body body;
      for (std::size_t i = 0; i < scope->body->size(); ++i) {
        for (auto [entry, end] = scope->declarations.equal_range(i); entry != end; ++entry) {
          body.push_back({entry->second});
        }
        body.push_back(std::move((*scope->body)[i]));
      }
      *scope->body = std::move(body);
    }
  }

 private:
  struct Position {
    int scope = -1;
    std::size_t statement = 0;
  };
  struct Scope {
    Body* body = nullptr;
    Position parent;
    std::multimap<std::size_t, Declare> declarations;
  };

  void mention(VarId id, Position here) {
    if (std::ranges::count(counters_, id) > 0) return;  // the loop declares it
    Position& home = homes_[id];
    if (home.scope < 0) home = here;
    while (home.scope != here.scope) {
      Position& deeper = home.scope > here.scope ? home : here;
      deeper = scopes_[deeper.scope].parent;
    }
  }

  void survey(Body& body, Position parent) {
    const int scope = static_cast<int>(scopes_.size());
    scopes_.push_back({&body, parent});
    for (std::size_t i = 0; i < body.size(); ++i) {
      const auto* loop = body[i].as<For>();
      if (loop != nullptr) counters_.push_back(loop->counter);
      for_each_target(body[i], [&](VarId id) { mention(id, {scope, i}); });
      for_each_expr(body[i], [&](ExprPtr& root) {
        walk_exprs(*root, [&](const Expr& expr) {
          if (expr.op == Op::Read) mention(expr.index, {scope, i});
        });
      });
      for_each_body(body[i], [&](Body& inner) { survey(inner, {scope, i}); });
      if (loop != nullptr) counters_.pop_back();
    }
  }

  void place(VarId id) {
    const Variable& variable = function_.variables[id];
    if (variable.role == Variable::Role::Storage) {
      scopes_[0].declarations.emplace(0, Declare{id, variable.type->rank() == 0});
      return;
    }
    Position home = homes_[id];
    Stmt& first = (*scopes_[home.scope].body)[home.statement];
    if (home.scope == 0) start_with_zeros(first, id);
    if (EarlyRead(std::span(*scopes_[home.scope].body).subspan(home.statement), id).found()) {
      // It may carry a value from one iteration to the next.
      while (home.scope != 0) home = scopes_[home.scope].parent;
      scopes_[0].declarations.emplace(home.statement, Declare{id, true});
      return;
    }
    if (const auto* invoke = first.as<Invoke>();
        invoke != nullptr && invoke->targets == std::vector{id}) {
      first.node = Assign{id, invoke->call};
    }
    if (auto* assign = first.as<Assign>(); assign != nullptr && assign->target == id) {
      assign->declares = true;
    } else {
      scopes_[home.scope].declarations.emplace(home.statement, Declare{id});
    }
  }

  Function& function_;
  std::vector<Scope> scopes_;
  /// For each variable: the first statement to mention it, in the innermost body with all that do.
  std::vector<Position> homes_;
  std::vector<VarId> counters_;
};

}  // namespace

void declare_variables(Program& program) {
  for (const int index : callees_first(program)) Declarer(program.functions[index]).run();
}

}  // namespace clyth::codegen
