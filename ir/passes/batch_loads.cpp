// A driver issues the loads of several iterations at once only if it can count the iterations, and
// no check or atomic stands between them. For other loops this pass does it:
//
//     while (next + 3 * step < stop) { loads for four counters; the rest, four times }
//     the original loop, from next on
//
// The checks that those loads need become one test, with no correction of negative indices. If it
// fails, nothing has changed yet, and the original loop goes on from there.
#include <algorithm>
#include <map>

#include "ir/analysis/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

using Role = Variable::Role;

/// Operations in all the copies. More would spill registers.
constexpr int kMostOperations = 512;
constexpr int kCopiesOfLongLoop = 8;
/// A loop that steps by a constant from where the data says is usually short.
constexpr int kCopiesOfShortLoop = 4;

class Batcher {
 public:
  Batcher(Function& function, const Stmt& stmt, Callback<bool(const Expr&)> is_steady)
      : function_(function), stmt_(stmt), loop_(*stmt.as<For>()), is_steady_(is_steady) {}

  /// Finds the statements that can run ahead, and says whether that is of any use.
  bool survey() {
    std::map<VarId, Source> sources{{loop_.counter, Source::Counter}};
    for (const VarId id : assigned_in(stmt_)) sources.try_emplace(id, Source::Earlier);
    const auto source_of = [&](const Expr& root) {
      Source source = Source::Nothing;
      walk_exprs(root, [&](const Expr& e) {
        if (e.op == Op::Read && sources.contains(e.index))
          source = std::max(source, sources[e.index]);
        if (e.op == Op::Load)
          source = std::max(source, is_steady_(*e[0]) ? Source::Memory : Source::Earlier);
      });
      return source;
    };
    bool loads = false;
    for (const Stmt& stmt : loop_.body) {
      if (const auto* assign = stmt.as<Assign>()) {
        const Source source = sources[assign->target] =
            assign->value->type->is_number() ? source_of(*assign->value) : Source::Earlier;
        loads = loads || source == Source::Memory;
        is_ahead_.push_back(source != Source::Earlier);
      } else if (const auto* check = stmt.as<Check>()) {
        if (source_of(*check->condition) != Source::Memory) break;
        is_ahead_.push_back(has_checks_ = true);
      } else if (stmt.as<Store>() != nullptr) {
        is_ahead_.push_back(false);
      } else {
        break;
      }
    }
    is_ahead_.resize(loop_.body.size());
    const auto invokes = [](const Stmt& stmt) { return stmt.as<Invoke>() != nullptr; };
    return loads && (has_checks_ || !loop_.step->is_constant() || any_stmt(loop_.body, invokes));
  }

  void write(int copies, Body& out) {
    const Type* type = loop_.start->type;
    const ExprPtr next = define("next", loop_.start, out);
    const ExprPtr limit = define(
        "limit", intrinsic("mad_sat", {loop_.step, constant(type, 1 - copies), loop_.stop}), out);
    While batches{function_.add_label(), binary(Op::Less, next, limit)};
    std::vector<Copy> all(copies);
    ExprPtr counter = next;
    for (Copy& copy : all) {
      const ExprPtr own = define(function_.variables[loop_.counter].name, counter, batches.body);
      copy.ahead[loop_.counter] = copy.later[loop_.counter] = own;
      counter = exact(Op::Add, own, loop_.step);
    }
    for (std::size_t i = 0; i < loop_.body.size(); ++i) {
      ExprPtr passes = boolean(true);
      for (Copy& copy : all) passes = binary(Op::And, passes, add_statement(i, copy, batches.body));
      if (!passes->is_constant())
        batches.body.push_back({If{unary(Op::Not, passes), {{Jump{batches.label}}}}, stmt_.span});
    }
    for (Copy& copy : all) append(batches.body, std::move(copy.rest));
    batches.body.push_back({Assign{next->index, counter}, stmt_.span});
    out.push_back({std::move(batches), stmt_.span});
    For rest = loop_;
    rest.start = next;
    rest.unroll = 1;
    out.push_back({std::move(rest), stmt_.span});
  }

 private:
  /// The latest thing that a value comes from.
  enum class Source : std::uint8_t { Nothing, Counter, Memory, Earlier };
  using Names = std::map<VarId, ExprPtr>;
  /// One iteration of a batch, with what stands for a variable ahead of time and afterwards.
  struct Copy {
    Names ahead;
    Names later;
    Body rest;
  };

  ExprPtr define(std::string name, ExprPtr value, Body& out) {
    const VarId id = function_.add_variable(std::move(name), value->type, Role::Named);
    out.push_back({Assign{id, std::move(value)}, stmt_.span});
    return function_.read(id);
  }

  static ExprPtr renamed(const ExprPtr& expr, const Names& names) {
    return rewrite(expr, [&](const ExprPtr& e) {
      return e->op == Op::Read && names.contains(e->index) ? names.at(e->index) : e;
    });
  }

  /// Each copy has its own temporaries, so that they can be folded.
  void rename(Stmt& stmt, Names& names) {
    for_each_expr(stmt, [&](ExprPtr& expr) { expr = renamed(expr, names); });
    const auto own = [&](VarId& id) {
      const Variable variable = function_.variables[id];
      if (variable.role != Role::Temporary) return;
      ExprPtr& name = names[id];
      if (!name)
        name = function_.read(function_.add_variable(variable.name, variable.type, variable.role));
      id = name->index;
    };
    if (auto* assign = stmt.as<Assign>()) own(assign->target);
    if (auto* invoke = stmt.as<Invoke>()) std::ranges::for_each(invoke->targets, own);
    for_each_body(stmt, [&](Body& body) {
      for (Stmt& inner : body) rename(inner, names);
    });
  }

  /// A statement's value, without the correction of an index that the next statement checks.
  [[nodiscard]] ExprPtr value_at(std::size_t i) const {
    const Assign& assign = *loop_.body[i].as<Assign>();
    const Check* check =
        i + 1 < is_ahead_.size() && is_ahead_[i + 1] ? loop_.body[i + 1].as<Check>() : nullptr;
    const bool is_checked =
        check != nullptr && assign.value->op == Op::WrapIndex &&
        same(*check->condition,
             *binary(Op::Below, function_.read(assign.target), (*assign.value)[1]));
    return is_checked ? (*assign.value)[0] : assign.value;
  }

  /// Gives the condition on which the batch goes on.
  ExprPtr add_statement(std::size_t i, Copy& copy, Body& ahead) {
    Stmt stmt = loop_.body[i];
    if (is_ahead_[i]) {
      if (const auto* check = stmt.as<Check>()) return renamed(check->condition, copy.ahead);
      Assign& assign = *stmt.as<Assign>();
      assign.value =
          define(function_.variables[assign.target].name, renamed(value_at(i), copy.ahead), ahead);
      copy.ahead[assign.target] = assign.value;
    }
    rename(stmt, copy.later);
    copy.rest.push_back(std::move(stmt));
    return boolean(true);
  }

  Function& function_;
  const Stmt& stmt_;
  const For& loop_;
  Callback<bool(const Expr&)> is_steady_;
  std::vector<bool> is_ahead_;
  bool has_checks_ = false;
};

/// Whether every iteration runs to its end, short of a fault, and holds no other loop.
bool is_plain(const For& loop) {
  std::vector<Label> blocks;
  return loop.form == For::Form::Up && !loop.over_work_items &&
         !(loop.start->is_constant() && loop.stop->is_constant()) &&
         !any_stmt(loop.body, [&](const Stmt& stmt) {
           if (const auto* block = stmt.as<Block>()) blocks.push_back(block->label);
           const auto* jump = stmt.as<Jump>();
           return (jump != nullptr && std::ranges::count(blocks, jump->label) == 0) ||
                  stmt.as<Return>() != nullptr || stmt.as<For>() != nullptr ||
                  stmt.as<While>() != nullptr;
         });
}

/// Whether it may write global memory.
bool writes_globally(const Stmt& stmt, const Effects& effects) {
  const auto* store = stmt.as<Store>();
  const auto* invoke = stmt.as<Invoke>();
  if (store == nullptr && (invoke == nullptr || !effects.writes)) return false;
  if (store == nullptr && !is_builtin(*invoke->call, BuiltinEffect::Atomic)) return true;
  const Expr& element = store != nullptr ? element_of(*store) : *(*invoke->call)[0];
  return element[0]->type->space == Space::Global;
}

}  // namespace

void batch_loads(Program& program, const Batching& options) {
  if (options.copies == 1) return;
  const auto is_candidate = [](const Stmt& s) {
    return s.as<For>() != nullptr && is_plain(*s.as<For>());
  };
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    if (!any_stmt(function.body, is_candidate)) continue;
    const EffectAnalysis effects(program);
    const std::vector<ArrayUse> uses = array_uses(program)[0];
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      if (!is_candidate(stmt) || effects.of(stmt, function).synchronizes)
        return out.push_back(std::move(stmt));
      const bool writes = any_stmt(
          stmt, [&](const Stmt& s) { return writes_globally(s, effects.of(s, function)); });
      const auto is_steady = [&](const Expr& array) {
        if (array.type->space != Space::Global) return array.type->space == Space::Constant;
        return !writes || (options.unaliased && index == 0 && array.op == Op::Read &&
                           function.variables[array.index].role == Role::Parameter &&
                           !uses[array.index].written);
      };
      const For& loop = *stmt.as<For>();
      int operations = 0;
      walk_exprs(loop.body, [&](const Expr& e) {
        operations += e.op == Op::Call ? kMostOperations / kCopiesOfLongLoop : is_atom(e) ? 0 : 1;
      });
      int copies = loop.step->is_constant() && !loop.start->is_constant() ? kCopiesOfShortLoop
                                                                          : kCopiesOfLongLoop;
      while (copies * operations > kMostOperations) copies /= 2;
      if (options.copies > 0) copies = options.copies;
      Batcher batcher(function, stmt, is_steady);
      if (copies < 2 || !batcher.survey()) return out.push_back(std::move(stmt));
      batcher.write(copies, out);
    });
  }
}

}  // namespace clyth::ir
