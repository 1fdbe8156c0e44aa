#include "ir/analysis/work_items.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ir/analysis/effects.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

/// Follows global ids and the kernel's arrays through copies and calls, to where one indexes the
/// other.
class DirectIndexFinder {
 public:
  explicit DirectIndexFinder(const Program& program) : program_(program) {
    std::vector<ExprPtr> arguments;
    for (const VarId id : program.kernel().parameters) {
      arguments.push_back(program.kernel().variables[id].host);
    }
    visit_function(program.kernel(), arguments);
  }

  [[nodiscard]] ExprPtr extent_for(int dimension) const {
    const Access* best = nullptr;
    const auto rank = [&](const Access& access) {
      const bool is_overrun = std::ranges::any_of(overruns_, [&](const Access& other) {
        return other.dimension == dimension && same(*other.extent, *access.extent);
      });
      return std::pair(is_overrun, access.position);
    };
    for (const Access& access : accesses_) {
      if (access.dimension != dimension) continue;
      if (best == nullptr || rank(access) < rank(*best)) best = &access;
    }
    return best != nullptr ? best->extent : nullptr;
  }

 private:
  /// For each variable: the id, id plus a constant, or kernel argument that it is. Or null.
  using Origins = std::vector<ExprPtr>;
  /// Where an access stands in the source: the offsets of the calls that lead to it, then its own.
  using Position = std::vector<std::uint32_t>;
  struct Access {
    int dimension = 0;
    ExprPtr extent;
    Position position;
  };

  static ExprPtr origin_of(const ExprPtr& expr, const Origins& origins) {
    if (expr->op == Op::Read) return origins[expr->index];
    if (expr->op == Op::Query && expr->query == Query::GlobalId) return expr;
    if (expr->op == Op::Add && constant_integer(*(*expr)[1]).value_or(0) > 0) {
      const ExprPtr id = origin_of((*expr)[0], origins);
      return id && id->op == Op::Query ? binary(Op::Add, id, index_constant(1)) : nullptr;
    }
    const bool keeps_id = expr->op == Op::Convert && expr->type->is_integer() &&
                          size_of(expr->type->scalar()) >= size_of(Scalar::Int32);
    return keeps_id || expr->op == Op::WrapIndex ? origin_of((*expr)[0], origins) : nullptr;
  }

  void visit_load(const Expr& load, const Origins& origins) {
    const ExprPtr array = origin_of(load[0], origins);
    if (!array || (array->type->space != Space::Global && !array->type->is_image())) return;
    for (int axis = 0; axis < array->type->rank(); ++axis) {
      const ExprPtr index = origin_of(load[axis + 1], origins);
      if (!index) continue;
      const ExprPtr extent = measure(Op::Extent, array, axis);
      if (index->op == Op::Query) accesses_.push_back({index->index, extent, position_});
      if (index->op == Op::Add && is_certain_) overruns_.push_back({(*index)[0]->index, extent});
    }
  }

  std::vector<ExprPtr> visit_call(const Expr& call, const Origins& origins) {
    // Calls can fan out exponentially; the first visits decide in any real program.
    constexpr int kMostVisits = 1 << 12;
    if (call.op != Op::Call || ++visits_ > kMostVisits) return {};
    std::vector<ExprPtr> arguments;
    for (const ExprPtr& operand : call.operands) arguments.push_back(origin_of(operand, origins));
    return visit_function(program_.functions[call.index], arguments);
  }

  void visit_body(const Body& body, Origins& origins) {
    for (const Stmt& stmt : body) {
      const auto forget = [&] {
        walk(stmt, [&](const Stmt& inner) {
          for_each_target(inner, [&](VarId target) { origins[target] = nullptr; });
        });
      };
      position_.push_back(stmt.span.begin);
      for_each_expr(stmt, [&](const ExprPtr& root) {
        walk_exprs(*root, [&](const Expr& expr) {
          if (expr.op == Op::Load) visit_load(expr, origins);
        });
      });
      const auto* invoke = stmt.as<Invoke>();
      const auto results = invoke != nullptr ? visit_call(*invoke->call, origins) : Origins();
      position_.pop_back();

      if (const auto* assign = stmt.as<Assign>()) {
        origins[assign->target] = origin_of(assign->value, origins);
        continue;
      }
      if (stmt.as<While>() != nullptr || stmt.as<For>() != nullptr) forget();
      const bool was_certain = std::exchange(is_certain_, false);
      for_each_body(stmt, [&](const Body& inner) { visit_body(inner, origins); });
      is_certain_ =
          was_certain && !any_stmt(stmt, [](const Stmt& s) { return s.as<Return>() != nullptr; });
      forget();
      for (std::size_t i = 0; i < results.size(); ++i) origins[invoke->targets[i]] = results[i];
    }
  }

  std::vector<ExprPtr> visit_function(const Function& function,
                                      const std::vector<ExprPtr>& arguments) {
    Origins origins(function.variables.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
      origins[function.parameters[i]] = arguments[i];
    const bool was_certain = is_certain_;
    visit_body(function.body, origins);
    is_certain_ = was_certain;
    const Return* only = only_return(function);
    if (only == nullptr) return {};
    std::vector<ExprPtr> results;
    for (const ExprPtr& value : only->values) results.push_back(origin_of(value, origins));
    return results;
  }

  const Program& program_;
  Position position_;
  bool is_certain_ = true;  ///< Whether every work-item gets here.
  std::vector<Access> accesses_;
  std::vector<Access> overruns_;  ///< By an id plus a constant, in every work-item.
  int visits_ = 0;
};

/// Finds which values depend on an id, whatever the order of statements and whoever the caller.
class Dependences {
 public:
  Dependences(const Program& program, WorkItemUse& use)
      : program_(program), effects_(program), use_(use), states_(program.functions.size()) {
    std::vector<int> order = callees_first(program);
    std::ranges::reverse(order);
    for (const int index : order) {
      states_[index].variables.resize(program.functions[index].variables.size());
      states_[index].results.resize(program.functions[index].results.size());
    }
    const auto visit_all = [&] {
      changed_ = false;
      for (const int index : order) {
        current_ = index;
        visit(program.functions[index].body, {});
      }
    };
    do {
      visit_all();
    } while (changed_);
    reporting_ = true;
    visit_all();
  }

 private:
  struct Dependence {
    bool varies = false;  ///< Within a work-group.
    unsigned steps = 0;   ///< Bit d: it goes up by one with the global id of dimension d.
  };
  struct State {
    std::vector<Dependence> variables;
    Dependence result;
    std::vector<Dependence> results;  ///< Each by itself, since a helper may return a whole index.
  };

  void add(Dependence& to, Dependence more) {
    changed_ = changed_ || (more.varies && !to.varies) || (more.steps & ~to.steps) != 0;
    to = {to.varies || more.varies, to.steps | more.steps};
  }

  Dependence of_query(const Expr& query) {
    const bool is_id = query.query == Query::GlobalId || query.query == Query::LocalId;
    if (is_id || query.query == Query::GroupId) {
      use_.dimensions = std::max(use_.dimensions, query.index + 1);
    }
    return {is_id, query.query == Query::GlobalId ? 1U << query.index : 0};
  }

  Dependence of(const Expr& expr, int weight = 1) {
    if (expr.op == Op::Read) return states_[current_].variables[expr.index];
    if (expr.op == Op::Query) return of_query(expr);
    Dependence all{is_builtin(expr, BuiltinEffect::Atomic) ||
                   (expr.op == Op::External && expr.text == "py_local_index")};
    Dependence last;
    Dependence last_axis;  // of a Load's array, before any sub-array
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      last = of(*expr[i]);
      all = {all.varies || last.varies, all.steps | last.steps};
      if (expr.op == Op::Load && std::cmp_equal(i, expr[0]->type->rank())) last_axis = last;
      if (expr.op != Op::Call) continue;
      add(states_[expr.index].variables[program_.functions[expr.index].parameters[i]], last);
    }
    switch (expr.op) {
      case Op::Call:
        return {all.varies || states_[expr.index].result.varies, states_[expr.index].result.steps};
      case Op::Load:
        for (int d = 0; reporting_ && d < kMostDimensions; ++d) {
          if ((last_axis.steps >> d & 1U) == 0) continue;
          use_.along_memory[d] += weight * expr[0]->type->rank();
          if (expr[0]->type->rank() > 1) use_.along_rows[d] = true;
        }
        return {all.varies};
      case Op::Add:
      case Op::Sub:
      case Op::Convert:
      case Op::WrapIndex:
      case Op::Modulo:
      case Op::Min:
      case Op::Max:
      case Op::Select: return all;
      default: return {all.varies};
    }
  }

  void warn(const Stmt& barrier, Span cause) {
    if (!warned_.emplace(barrier.span.file, barrier.span.begin).second) return;
    Diagnostic warning =
        warning_at(barrier.span, "only some work-items of a group may reach this barrier",
                   "every work-item must reach it; move it out of the condition");
    warning.notes.push_back({"this depends on a work-item's id", cause.location()});
    use_.warnings.push_back(std::move(warning));
  }

  /// `cause` is the condition that some work-items here may not have met, if there is one. Gives
  /// the same for the statements after the body.
  std::optional<Span> visit(const Body& body, std::optional<Span> cause) {
    const Function& function = program_.functions[current_];
    std::optional<Span> after;
    for (const Stmt& stmt : body) {
      Dependence own;
      const auto* store = stmt.as<Store>();
      std::size_t position = 0;
      for_each_expr(stmt, [&](const ExprPtr& expr) {
        const Dependence part = of(*expr, store != nullptr && expr == store->place ? 2 : 1);
        if (stmt.as<Return>() != nullptr) add(states_[current_].results[position++], part);
        own = {own.varies || part.varies, own.steps | part.steps};
      });
      const std::optional<Span> inside = cause        ? cause
                                         : own.varies ? std::optional(stmt.span)
                                                      : std::nullopt;
      own.varies = inside.has_value();
      const auto* invoke = stmt.as<Invoke>();
      position = 0;
      for_each_target(stmt, [&](VarId target) {
        if (invoke != nullptr && invoke->call->op == Op::Call)
          own.steps = states_[invoke->call->index].results[position++].steps;
        add(states_[current_].variables[target], own);
      });
      if (stmt.as<Return>() != nullptr) {
        add(states_[current_].result, own);
        after = cause;
      }
      if (reporting_ && cause && stmt.as<Invoke>() != nullptr &&
          effects_.of(stmt, function).synchronizes) {
        warn(stmt, *cause);
      }
      const Label label = label_of(stmt);
      const auto left = breaks_.find({current_, label});
      const bool is_left_unevenly = stmt.as<Block>() == nullptr && left != breaks_.end();
      for_each_body(stmt, [&](const Body& inner) {
        if (auto returned = visit(inner, is_left_unevenly ? left->second : inside))
          after = returned;
      });
      const auto* jump = stmt.as<Jump>();
      if (jump != nullptr && !jump->is_continue && cause) {
        changed_ = breaks_.emplace(std::pair(current_, jump->label), *cause).second || changed_;
      }
      if (!cause) cause = after;
    }
    return after;
  }

  const Program& program_;
  EffectAnalysis effects_;
  WorkItemUse& use_;
  std::vector<State> states_;
  /// The loops, by function and label, that some work-items leave early.
  std::map<std::pair<int, Label>, Span> breaks_;
  std::set<std::pair<const SourceFile*, std::uint32_t>> warned_;
  int current_ = 0;
  bool changed_ = false;
  bool reporting_ = false;
};

}  // namespace

WorkItemUse analyze_work_items(const Program& program) {
  WorkItemUse use;
  const Dependences dependences(program, use);
  if (use.dimensions == 0) return use;
  const DirectIndexFinder finder(program);
  for (int d = 0; d < use.dimensions; ++d) use.extents[d] = finder.extent_for(d);
  return use;
}

}  // namespace clyth::ir
