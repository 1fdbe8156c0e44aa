// On a CPU a work-group is one thread, and the driver turns the code between barriers into loops
// over its work-items. Doing that here lets those loops run in lanes, makes atomics on local memory
// plain updates, and needs no vote after a check.
//
// The statements that hold a barrier form a spine, which runs once for the group, and so must not
// depend on an id. Each stretch between them becomes a loop. A variable that outlives a stretch is
// shared if it is the same for all, computed again if it follows from the ids, and otherwise kept
// in an array with an element for each work-item.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "ir/analysis/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

using Role = Variable::Role;

bool waits(const Stmt& stmt) {
  return stmt.as<Invoke>() != nullptr &&
         is_builtin(*stmt.as<Invoke>()->call, BuiltinEffect::Barrier);
}

/// Whether a work-item can get out of it other than by its end.
bool escapes(const Stmt& stmt) {
  std::vector<Label> inner;
  return any_stmt(stmt, [&](const Stmt& s) {
    inner.push_back(label_of(s));
    const auto* jump = s.as<Jump>();
    return s.as<Return>() != nullptr ||
           (jump != nullptr && std::ranges::count(inner, jump->label) == 0);
  });
}

/// The size of the group, or the work-item's position in it, over all dimensions.
bool asks_group(const Expr& expr) {
  return expr.op == Op::External && expr.text.starts_with("py_local_");
}

bool is_on_spine(const Stmt& stmt) { return any_stmt(stmt, &waits) || escapes(stmt); }

/// Whether it can be computed at any time, with the same result.
bool is_timeless(const Expr& expr) {
  return !any_node(expr, [](const Expr& e) {
    const bool divides = e.op >= Op::FloorDivide && e.op <= Op::Remainder && !e[1]->is_constant();
    return divides || e.op == Op::Load || e.op > Op::Insert;
  });
}

void for_each_mention(const Stmt& stmt, Callback<void(VarId, bool)> visit) {
  walk(stmt, [&](const Stmt& inner) {
    for_each_expr(inner, [&](const ExprPtr& root) {
      walk_exprs(*root, [&](const Expr& e) {
        if (e.op == Op::Read) visit(e.index, false);
      });
    });
    for_each_target(inner, [&](VarId id) { visit(id, true); });
  });
}

/// Whether it assigns the variable on every path, before anything reads it.
bool defines(const Body& body, VarId variable) {
  for (const Stmt& stmt : body) {
    bool is_mentioned = false;
    for_each_mention(stmt, [&](VarId id, bool) { is_mentioned = is_mentioned || id == variable; });
    if (!is_mentioned) continue;
    bool result = false;
    for_each_target(stmt, [&](VarId id) { result = result || id == variable; });
    if (const auto* branch = stmt.as<If>())
      result = defines(branch->then, variable) && defines(branch->orelse, variable);
    for_each_expr(stmt, [&](const ExprPtr& e) { result = result && !reads(*e, variable); });
    return result;
  }
  return false;
}

/// Whether some path may read the value that the variable had before.
bool reads_old_value(const Body& body, VarId variable) {
  for (auto stmt = body.begin(); stmt != body.end(); ++stmt) {
    bool found = false;
    for_each_expr(*stmt, [&](const ExprPtr& e) { found = found || reads(*e, variable); });
    bool assigns = false;
    for_each_target(*stmt, [&](VarId id) { assigns = assigns || id == variable; });
    if (found || assigns) return found;
    for_each_body(*stmt,
                  [&](const Body& inner) { found = found || reads_old_value(inner, variable); });
    if (found) return true;
    const auto* branch = stmt->as<If>();
    if (branch != nullptr && defines(branch->then, variable) && defines(branch->orelse, variable))
      return false;
  }
  return false;
}

class Serializer {
 public:
  Serializer(Program& program, const Serialization& options)
      : program_(program), kernel_(program.kernel()), options_(options) {}

  bool run() {
    Body prologue = answer_queries();
    effects_.emplace(program_);
    const auto last = std::find_if(kernel_.body.rbegin(), kernel_.body.rend(),
                                   [](const Stmt& s) { return any_stmt(s, &waits); });
    // After the last barrier a work-item may return on its own.
    Block tail{kernel_.add_label(), {last.base(), kernel_.body.end()}};
    kernel_.body.erase(last.base(), kernel_.body.end());
    walk(tail.body, [&](Stmt& stmt) {
      if (stmt.as<Return>() != nullptr) stmt.node = Jump{tail.label};
    });
    kernel_.body.push_back({std::move(tail)});
    append(prologue, std::move(kernel_.body));
    kernel_.body = std::move(prologue);

    if (!classify()) return false;
    split(kernel_.body);
    if (!find_carried()) return false;
    expand(kernel_.body, [&](Stmt&& stmt, Body& out) {
      auto* stretch = stmt.as<Block>();
      if (stretch != nullptr && stretches_.contains(stretch->label))
        stmt = loop_over_group(*stretch);
      out.push_back(std::move(stmt));
    });
    return true;
  }

 private:
  /// Each id and size becomes a variable. Gives the statements that compute them.
  Body answer_queries() {
    const Type* small = number_type(Scalar::Int32);
    const Type* index = options_.small ? small : number_type(Scalar::Int64);
    Body body;
    std::map<std::pair<Query, int>, VarId> answers;
    for (int d = 0; d < options_.dimensions; ++d) {
      const auto argument = [&](Query which, std::string_view name, const Type* type) {
        return kernel_.read(answers[{which, d}] =
                                kernel_.add_parameter(fmt::format("{}{}", name, d), type,
                                                      convert(query(which, d), type)));
      };
      const auto variable = [&](Query which, std::string_view name, const Type* type) {
        return answers[{which, d}] =
                   kernel_.add_variable(fmt::format("{}{}", name, d), type, Role::Named);
      };
      sizes_.push_back(argument(Query::LocalSize, "local_size", small));
      ids_.push_back(variable(Query::LocalId, "local_id", small));
      argument(Query::GlobalSize, "global_size", index);
      argument(Query::NumGroups, "groups", index);
      const ExprPtr offset = argument(Query::GlobalOffset, "offset", index);
      const VarId group = variable(Query::GroupId, "group_id", index);
      body.push_back({Assign{group, convert(query(Query::GroupId, d), index)}});
      const ExprPtr first =
          exact(Op::Add, exact(Op::Mul, kernel_.read(group), convert(sizes_[d], index)), offset);
      body.push_back({Assign{variable(Query::GlobalId, "global_id", index),
                             exact(Op::Add, first, convert(kernel_.read(ids_[d]), index))}});
    }
    ExprPtr count;
    ExprPtr position;
    for (int d = options_.dimensions; d-- > 0;) {
      const ExprPtr size = leaf(Op::Outer, small, sizes_[d]->index);
      const ExprPtr id = leaf(Op::Outer, small, ids_[d]);
      count = count ? exact(Op::Mul, count, size) : size;
      position = position ? exact(Op::Add, exact(Op::Mul, position, size), id) : id;
    }
    for (const int f : callees_first(program_)) {
      rewrite(program_.functions[f].body, [&](const ExprPtr& expr) {
        if (asks_group(*expr)) return expr->text == "py_local_count" ? count : position;
        if (expr->op != Op::Query) return expr;
        if (expr->query == Query::WorkDim) return index_constant(options_.dimensions);
        const auto found = answers.find({expr->query, expr->index});
        if (found != answers.end())
          return convert(leaf(Op::Outer, kernel_.variables[found->second].type, found->second),
                         expr->type);
        const bool counts = expr->query == Query::GlobalSize || expr->query == Query::LocalSize ||
                            expr->query == Query::NumGroups;
        return index_constant(counts ? 1 : 0);
      });
    }
    pass_outer_variables(program_);
    return body;
  }

  [[nodiscard]] bool is_shared(const Expr& root) const {
    return !any_node(root, [&](const Expr& e) { return e.op == Op::Read && !is_shared_[e.index]; });
  }

  /// Whether all work-items compute and assign the same, so that it can run once for them.
  [[nodiscard]] bool runs_once(const Stmt& stmt) const {
    const auto* invoke = stmt.as<Invoke>();
    bool result = stmt.as<Assign>() != nullptr ||
                  (invoke != nullptr && invoke->call->op == Op::Call && !invoke->targets.empty() &&
                   effects_->of(stmt, kernel_).is_pure());
    for_each_expr(stmt, [&](const ExprPtr& e) { result = result && is_shared(*e); });
    for_each_target(stmt, [&](VarId id) { result = result && is_shared_[id]; });
    return result;
  }

  /// Withdraws `is_shared_` from what the body gives a work-item of its own.
  void find_own_values(const Body& body, bool& changed) {
    const auto withdraw = [&](VarId id) {
      changed = changed || is_shared_[id];
      is_shared_[id] = false;
    };
    for (const Stmt& stmt : body) {
      if (runs_once(stmt)) continue;
      if (is_on_spine(stmt)) {
        for_each_expr(stmt, [&](const ExprPtr& e) { diverges_ = diverges_ || !is_shared(*e); });
        for_each_target(stmt, [&](VarId id) { diverges_ = diverges_ || !is_shared_[id]; });
        for_each_body(stmt, [&](const Body& inner) { find_own_values(inner, changed); });
      } else {
        for (const VarId id : assigned_in(stmt)) withdraw(id);
      }
    }
  }

  /// False if work-items could differ in the barriers that they reach.
  bool classify() {
    for (const Variable& v : kernel_.variables)
      is_shared_.push_back(v.role != Role::Storage || v.type->space != Space::Private);
    for (const VarId id : ids_) is_shared_[id] = false;
    for (bool changed = true; std::exchange(changed, false);)
      find_own_values(kernel_.body, changed);

    std::vector<int> writes(kernel_.variables.size());
    for (const VarId id : kernel_.parameters) ++writes[id];
    walk(kernel_.body, [&](const Stmt& s) { for_each_target(s, [&](VarId id) { ++writes[id]; }); });
    std::set<VarId> fixed(ids_.begin(), ids_.end());
    for (const VarId id : kernel_.parameters) {
      if (writes[id] == 1) fixed.insert(id);
    }
    const auto is_fixed = [&](const Expr& root) {
      return is_timeless(root) && !any_node(root, [&](const Expr& e) {
               return e.op == Op::Read && !fixed.contains(e.index);
             });
    };
    std::erase_if(kernel_.body, [&](const Stmt& stmt) {
      const auto* assign = stmt.as<Assign>();
      if (assign == nullptr || writes[assign->target] != 1) return false;
      const bool is_recomputed = !is_shared_[assign->target] && is_fixed(*assign->value);
      if (is_recomputed) recomputed_.push_back(stmt);
      if (is_recomputed || is_shared_[assign->target]) fixed.insert(assign->target);
      return is_recomputed;
    });
    return !diverges_;
  }

  /// Makes each stretch a Block, and drops the barriers.
  void split(Body& body) {
    Body out;
    Body stretch;
    const auto close = [&] {
      if (stretch.empty()) return;
      const Span span = stretch[0].span;
      out.push_back(
          {Block{*stretches_.insert(kernel_.add_label()).first, std::exchange(stretch, {})}, span});
    };
    for (Stmt& stmt : body) {
      if (runs_once(stmt)) {
        // It goes before the open stretch, if neither needs the other to come first.
        const bool can_move =
            stmt.as<Assign>() != nullptr && is_timeless(*stmt.as<Assign>()->value);
        const std::vector<VarId> targets = assigned_in(stmt);
        bool must_follow = false;
        for (const Stmt& earlier : stretch) {
          must_follow = must_follow || (earlier.as<Assign>() == nullptr && !can_move);
          for_each_mention(earlier, [&](VarId id, bool) {
            must_follow = must_follow || std::ranges::count(targets, id) > 0;
          });
        }
        if (must_follow) close();
        out.push_back(std::move(stmt));
      } else if (is_on_spine(stmt)) {
        close();
        for_each_body(stmt, [&](Body& inner) { split(inner); });
        if (!waits(stmt)) out.push_back(std::move(stmt));
      } else {
        stretch.push_back(std::move(stmt));
      }
    }
    close();
    body = std::move(out);
  }

  [[nodiscard]] bool is_recomputed(VarId id) const {
    return std::ranges::count(ids_, id) > 0 || std::ranges::any_of(recomputed_, [&](const Stmt& s) {
             return s.as<Assign>()->target == id;
           });
  }

  /// The variables in a stretch of which each work-item has its own.
  [[nodiscard]] std::set<VarId> own_variables(const Body& stretch) const {
    std::set<VarId> own;
    for (const Stmt& stmt : stretch) {
      for_each_mention(stmt, [&](VarId id, bool) {
        if (!is_shared_[id]) own.insert(id);
      });
    }
    return own;
  }

  /// Gives an array to each variable that a stretch takes from before. False if one cannot have it.
  bool find_carried() {
    std::set<VarId> carried;
    // A private array is used up in one stretch, unless that is in a loop or another has it too.
    std::set<VarId> seen;
    for (const Stmt& stmt : kernel_.body) {
      if (stretches_.contains(label_of(stmt))) continue;
      for_each_mention(stmt, [&](VarId id, bool) { seen.insert(id); });
    }
    walk(kernel_.body, [&](const Stmt& stmt) {
      if (!stretches_.contains(label_of(stmt))) return;
      const Body& body = stmt.as<Block>()->body;
      for (const VarId id : own_variables(body)) {
        if (kernel_.variables[id].role == Role::Storage
                ? !seen.insert(id).second
                : !is_recomputed(id) && reads_old_value(body, id)) {
          carried.insert(id);
        }
      }
    });
    for (const VarId id : carried) {
      const Variable variable = kernel_.variables[id];
      if (variable.type->is_array() ? variable.role != Role::Storage
                                    : variable.role == Role::Parameter)
        return false;
      std::vector<std::int64_t> shape = variable.type->shape;
      shape.push_back(options_.capacity);
      carried_[id] = kernel_.read(kernel_.add_variable(
          variable.name + ".each", array_type(variable.type->dtype, Space::Local, std::move(shape)),
          Role::Storage));
    }
    // A private array gets a last axis, which works only where its elements are named directly.
    std::map<VarId, int> other_uses;
    walk_exprs(kernel_.body, [&](const Expr& e) {
      if (e.op == Op::Read && e.type->is_array()) ++other_uses[e.index];
      if (e.op == Op::Load && e[0]->op == Op::Read && e.text.empty()) --other_uses[e[0]->index];
    });
    return std::ranges::none_of(carried, [&](VarId id) { return other_uses[id] > 0; });
  }

  Stmt loop_over_group(Block& stretch) {
    ExprPtr position = constant(sizes_[0]->type, 0);
    for (int d = options_.dimensions; d-- > 0;)
      position = exact(Op::Add, exact(Op::Mul, position, sizes_[d]), kernel_.read(ids_[d]));
    Body body;
    Body after;
    std::set<VarId> own = own_variables(stretch.body);
    std::for_each(recomputed_.rbegin(), recomputed_.rend(), [&](const Stmt& stmt) {
      if (!own.contains(stmt.as<Assign>()->target)) return;
      own.merge(own_variables({stmt}));
      body.insert(body.begin(), stmt);
    });
    const std::vector<VarId> assigned = assigned_in({stretch});
    for (const VarId id : own) {
      if (!carried_.contains(id) || kernel_.variables[id].type->is_array()) continue;
      const ExprPtr element = load(carried_[id], {position});
      if (!defines(stretch.body, id)) body.push_back({Assign{id, element}});
      if (std::ranges::count(assigned, id) > 0) after.push_back({Store{element, kernel_.read(id)}});
    }
    rewrite(stretch.body, [&](const ExprPtr& e) {
      if (e->op != Op::Load || (*e)[0]->op != Op::Read || !carried_.contains((*e)[0]->index))
        return e;
      std::vector<ExprPtr> indices(e->operands.begin() + 1, e->operands.end());
      indices.push_back(position);
      return load(carried_[(*e)[0]->index], indices);
    });
    append(body, std::move(stretch.body));
    append(body, std::move(after));
    for (int d = 0; d < options_.dimensions; ++d) {
      const Type* type = sizes_[d]->type;
      For loop{kernel_.add_label(), ids_[d],       constant(type, 0), sizes_[d],
               constant(type, 1),   For::Form::Up, std::move(body)};
      loop.over_work_items = d == 0;
      body = {{std::move(loop)}};
    }
    return std::move(body[0]);
  }

  Program& program_;
  Function& kernel_;
  const Serialization& options_;
  std::optional<EffectAnalysis> effects_;
  std::vector<VarId> ids_;
  std::vector<ExprPtr> sizes_;
  std::vector<bool> is_shared_;
  bool diverges_ = false;
  Body recomputed_;
  std::set<Label> stretches_;
  std::map<VarId, ExprPtr> carried_;
};

/// What an atomic stores, given the element's value.
ExprPtr updated(const Expr& atomic, const ExprPtr& old) {
  const std::string_view name = atomic.builtin->name.substr(std::string_view("atomic_").size());
  ExprPtr value = atomic.operands.size() == 1 ? constant(old->type, 1) : atomic.operands.back();
  if (name == "xchg") return value;
  if (is_float(old->type->scalar()) && name != "add" && name != "sub")
    return name == "cmpxchg" ? nullptr : intrinsic(name == "min" ? "fmin" : "fmax", {old, value});
  if (name == "cmpxchg") return select(binary(Op::Equal, old, atomic[1]), value, old);
  const std::map<std::string_view, Op> operations{
      {"add", Op::Add},    {"inc", Op::Add},  {"sub", Op::Sub},
      {"dec", Op::Sub},    {"min", Op::Min},  {"max", Op::Max},
      {"and", Op::BitAnd}, {"or", Op::BitOr}, {"xor", Op::BitXor}};
  return binary(operations.at(name), old, value);
}

}  // namespace

bool serialize_groups(Program& program, const Serialization& options) {
  // A function in OpenCL C may ask for ids, or wait at a barrier.
  bool is_opaque = false;
  for (const int index : callees_first(program)) {
    walk_exprs(program.functions[index].body, [&](const Expr& e) {
      is_opaque = is_opaque || (e.op == Op::External && !asks_group(e));
    });
  }
  if (is_opaque) return false;
  Program result = program;
  inline_barriers(result);
  if (!Serializer(result, options).run()) return false;
  program = std::move(result);
  return true;
}

void lower_local_atomics(Program& program) {
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      const auto* invoke = stmt.as<Invoke>();
      if (invoke == nullptr || !is_builtin(*invoke->call, BuiltinEffect::Atomic) ||
          (*(*invoke->call)[0])[0]->type->space != Space::Local) {
        return out.push_back(std::move(stmt));
      }
      const ExprPtr& element = (*invoke->call)[0];
      const ExprPtr old = function.read(function.add_variable("old", element->type, Role::Named));
      const ExprPtr value = updated(*invoke->call, old);
      if (!value) return out.push_back(std::move(stmt));
      out.push_back({Assign{old->index, element}, stmt.span});
      out.push_back({Store{element, value}, stmt.span});
      for (const VarId id : invoke->targets) out.push_back({Assign{id, old}, stmt.span});
    });
  }
}

}  // namespace clyth::ir
