// Range analysis of loops.
//
// What a loop assigns is unknown at its head, apart from invariants. Those are guessed from the
// form of the assignments, assumed, and tested at the end of an iteration; if one fails, the body
// is analyzed again without it.
//
// A check in an innermost loop may come down to values that the loop does not change, such as
// bounds that were loaded from memory. Then the loop is made twice, and one test before it picks
// the copy without the check or the copy with it.
#include <algorithm>

#include "ir/analysis/effects.hpp"
#include "ir/ranges/analyzer.hpp"

namespace clyth::ir {
namespace {

/// Larger loops are not copied.
constexpr int kMostCopied = 256;

bool can_be_copied(const Body& body, const Program& program, int& size) {
  const auto is_obstacle = [&](const Stmt& stmt) {
    if (++size > kMostCopied || stmt.as<For>() != nullptr || stmt.as<While>() != nullptr)
      return true;
    const auto* invoke = stmt.as<Invoke>();
    if (invoke == nullptr) return false;
    // Work-items may differ in the copy they take, so neither may hold a barrier.
    if (invoke->call->op != Op::Call) return is_barrier(*invoke->call);
    const Function& callee = program.functions[invoke->call->index];
    const auto is_local = [](const Variable& v) {
      return v.role == Variable::Role::Storage && v.type->space == Space::Local;
    };
    return std::ranges::any_of(callee.variables, is_local) ||
           !can_be_copied(callee.body, program, size);
  };
  return !any_stmt(body, is_obstacle);
}

void rename(Body& body, const std::map<VarId, VarId>& names) {
  const auto renamed = [&](VarId id) { return names.contains(id) ? names.at(id) : id; };
  walk(body, [&](Stmt& stmt) {
    if (auto* assign = stmt.as<Assign>()) assign->target = renamed(assign->target);
    if (auto* invoke = stmt.as<Invoke>())
      std::ranges::transform(invoke->targets, invoke->targets.begin(), renamed);
  });
  rewrite(body, [&](const ExprPtr& expr) {
    if (expr->op != Op::Read || !names.contains(expr->index)) return expr;
    return with_proofs(leaf(Op::Read, expr->type, names.at(expr->index)), false, expr->fits_int32);
  });
}

/// How the assignments in a loop change one variable.
struct Trend {
  bool adds = false;
  bool subtracts = false;
  bool divides = false;
  /// The most that one iteration adds, if all its assignments add constants.
  std::optional<Int128> pace = 0;
};

Trend trend_of(const Stmt& loop, VarId variable) {
  Trend trend;
  walk(loop, [&](const Stmt& stmt) {
    const auto* assign = stmt.as<Assign>();
    if (assign == nullptr || assign->target != variable) return;
    const Expr& value = *assign->value;
    const bool updates = value.operands.size() == 2 && reads(value, variable);
    trend.adds =
        trend.adds ||
        (updates && (value.op == Op::Add || value.op == Op::Mul || value.op == Op::ShiftLeft));
    trend.subtracts = trend.subtracts || (updates && value.op == Op::Sub);
    trend.divides =
        trend.divides || (updates && (value.op == Op::FloorDivide || value.op == Op::ShiftRight));
    std::optional<Int128> step;
    if (updates && value.op == Op::Add) {
      const bool is_flag = value[1]->op == Op::Convert && (*value[1])[0]->type->is(Scalar::Bool);
      step = is_flag ? 1 : constant_integer(*value[1]);
    }
    trend.pace = step && trend.pace ? std::optional(*trend.pace + *step) : std::nullopt;
  });
  return trend;
}

}  // namespace

std::vector<RangeAnalyzer::Invariant> RangeAnalyzer::guess_invariants(
    const Stmt& stmt, const std::vector<VarId>& assigned, const Counting* counting) {
  using enum Invariant::Kind;
  std::vector<Invariant> guesses;
  for (const VarId variable : assigned) {
    const Variable& declared = frame_->function.variables[variable];
    const Known& entry = frame_->variables[variable];
    if (!entry || !declared.type->is_integer() || declared.role == Variable::Role::Temporary)
      continue;
    const Trend trend = trend_of(stmt, variable);
    const auto guess = [&](Invariant::Kind kind) {
      if (refuted_.contains({&stmt, variable, kind})) return;
      guesses.push_back({variable, kind, entry->value, trend.pace.value_or(0)});
    };
    if (trend.adds && !trend.subtracts && !trend.divides) guess(Rises);
    if (!trend.adds && (trend.subtracts || trend.divides)) guess(Falls);
    if (is_signed(declared.type->scalar()) && prover_.proves(entry->value)) guess(NotNegative);
    if (declared.fits_int32 && fits_int32(entry->value)) guess(Small);
    if (counting != nullptr && counting->direction > 0 && counting->step.is_constant() &&
        trend.pace.value_or(0) > 0) {
      guess(Paced);
    }
  }
  return guesses;
}

Facts RangeAnalyzer::goals_of(const Invariant& invariant, const Polynomial& value,
                              const Counting* counting, const Polynomial& counter) {
  switch (invariant.kind) {
    case Invariant::Kind::Rises: return {value - invariant.entry};
    case Invariant::Kind::Falls: return {invariant.entry - value};
    case Invariant::Kind::NotNegative: return {value};
    case Invariant::Kind::Small:
      return {value - lowest(Scalar::Int32), highest(Scalar::Int32) - value};
    case Invariant::Kind::Paced: break;
  }
  return {(counter - counting->start) * invariant.pace -
          (value - invariant.entry) * counting->step};
}

void RangeAnalyzer::enter_head(const std::vector<VarId>& assigned,
                               const std::vector<Invariant>& invariants, Counting* counting) {
  if (counting != nullptr) {
    // At the head the counter may be one step past the end. It is a number, not yet a variable.
    const Polynomial& start = counting->start;
    const Polynomial& step = counting->step;
    const Interval first = prover_.bounds(start);
    const Interval reach = first.hull(prover_.bounds(counting->stop + step));
    if (counting->direction != 0 && step.is_constant() && step != counting->direction) {
      counting->counter = start + step * unknown({0, reach.high - reach.low});
    } else if (counting->direction != 0) {
      counting->counter = unknown(counting->direction > 0 ? Interval{first.low, reach.high}
                                                          : Interval{reach.low, first.high});
      prover_.learn((counting->counter - start) * counting->direction);
    } else {
      counting->counter = unknown(first.hull(prover_.bounds(counting->stop)));
    }
  }
  for (const VarId variable : assigned) {
    if (frame_->variables[variable]) set(variable, nullptr);
  }
  for (auto first = invariants.begin(); first != invariants.end();) {
    const auto last = std::find_if(
        first, invariants.end(), [&](const Invariant& i) { return i.variable != first->variable; });
    Interval range = Interval::of(frame_->function.variables[first->variable].type->scalar());
    for (const Invariant& invariant : std::span(first, last)) {
      const Interval entry = prover_.bounds(invariant.entry);
      using enum Invariant::Kind;
      if (invariant.kind == Rises) range = range.intersection({.low = entry.low});
      if (invariant.kind == Falls) range = range.intersection({.high = entry.high});
      if (invariant.kind == NotNegative) range = range.intersection({.low = 0});
      if (invariant.kind == Small) range = range.intersection(Interval::of(Scalar::Int32));
    }
    const Polynomial value = unknown(range);
    set(first->variable, know(value));
    for (; first != last; ++first) {
      prover_.learn(goals_of(*first, value, counting, counting != nullptr ? counting->counter : 0));
    }
  }
}

/// Goes from the head into the body. Gives the path that leaves the loop at its head, if any can.
std::optional<RangeAnalyzer::Path> RangeAnalyzer::enter_body(const Stmt& stmt, Stmt& loop,
                                                             const Counting* counting, Mark start) {
  if (counting == nullptr) {
    const Analyzed test = analyze(stmt.as<While>()->condition);
    loop.as<While>()->condition = test.expr;
    std::optional<Path> exit;
    if (test.known->if_false) {
      exit = path_since(start);
      exit->facts.insert(exit->facts.end(), test.known->if_false->begin(),
                         test.known->if_false->end());
    }
    if (test.known->if_true) prover_.learn(*test.known->if_true);
    return exit;
  }

  const auto& [first, stop, step, direction, counter] = *counting;
  if (direction > 0) prover_.learn(extreme(Op::Max, first, stop + step - 1) - counter);
  Path exit = path_since(start);
  if (direction != 0) {
    prover_.learn((stop - counter) * direction - 1);
    if (step.is_constant() && step != direction && !counter.is_constant()) {
      // Counting whole steps finds the last value exactly, which `counter < stop` alone does not.
      const Polynomial stride = step * direction;
      const Polynomial last = quotient((stop - first) * direction - 1, stride);
      prover_.learn(last * stride - (counter - first) * direction);
    }
  }
  assign(loop.as<For>()->counter, know(counter));
  return exit;
}

std::vector<RangeAnalyzer::Path> RangeAnalyzer::iterate(const Stmt& stmt, Stmt& loop,
                                                        Counting* counting) {
  const std::vector<VarId> assigned = assigned_in(stmt);
  std::vector<Invariant> invariants = guess_invariants(stmt, assigned, counting);
  const Body& body = counting != nullptr ? stmt.as<For>()->body : stmt.as<While>()->body;
  Body& rewritten = counting != nullptr ? loop.as<For>()->body : loop.as<While>()->body;
  const Mark start = mark();
  std::vector<std::pair<std::size_t, std::size_t>> jumps;
  for (const Target& outer : frame_->targets) {
    jumps.emplace_back(outer.breaks.size(), outer.continues.size());
  }
  for (;;) {
    enter_head(assigned, invariants, counting);
    std::optional<Path> exit = enter_body(stmt, loop, counting, start);
    rewritten.clear();
    frame_->targets.push_back({label_of(stmt), start});
    const bool ends = visit(body, rewritten);
    Target target = std::move(frame_->targets.back());
    frame_->targets.pop_back();
    if (ends) target.continues.push_back(path_since(start));
    roll_back(start);

    const std::size_t guessed = invariants.size();
    for (const Path& back : target.continues) {
      prover_.learn(back.facts);
      std::erase_if(invariants, [&](const Invariant& invariant) {
        const auto change = back.changes.find(invariant.variable);
        const Known value = change != back.changes.end() ? change->second : nullptr;
        const Polynomial next = counting != nullptr ? counting->counter + counting->step : 0;
        const auto is_proven = [&](const Polynomial& goal) { return prover_.proves(goal); };
        if (value &&
            std::ranges::all_of(goals_of(invariant, value->value, counting, next), is_proven)) {
          return false;
        }
        refuted_.insert({&stmt, invariant.variable, invariant.kind});
        return true;
      });
      prover_.forget(start.facts);
    }
    if (invariants.size() == guessed) {
      if (exit) target.breaks.push_back(std::move(*exit));
      return std::move(target.breaks);
    }
    for (std::size_t i = 0; i < jumps.size(); ++i) {
      frame_->targets[i].breaks.resize(jumps[i].first);
      frame_->targets[i].continues.resize(jumps[i].second);
    }
  }
}

bool RangeAnalyzer::visit_while(const Stmt& stmt, Body& out) {
  Stmt loop{While{label_of(stmt)}, stmt.span};
  const std::vector<Path> exits = iterate(stmt, loop, nullptr);
  out.push_back(std::move(loop));
  return meet(exits);
}

ExprPtr RangeAnalyzer::expression_for(SymbolId id, const Function& function,
                                      const std::vector<Known>& variables) {
  const Polynomial wanted = Polynomial::symbol(id);
  for (const auto& [which, value] : queries_) {
    if (value == wanted) return query(which.first, which.second);
  }
  for (VarId variable = 0; variable < std::ssize(function.variables); ++variable) {
    const Known& known = variables[variable];
    if (!known) continue;
    if (known->value == wanted) return function.read(variable);
    const auto axis = std::ranges::find(known->extents, wanted) - known->extents.begin();
    if (axis < std::ssize(known->extents)) {
      return measure(Op::Extent, function.read(variable), static_cast<int>(axis));
    }
  }
  return nullptr;
}

void RangeAnalyzer::separate_loop_copies(Function& function) {
  walk(function.body, [&](Stmt& stmt) {
    auto* branch = stmt.as<If>();
    if (branch == nullptr || branch->then.size() != 1 || branch->orelse.size() != 1 ||
        branch->then[0].as<For>() == nullptr ||
        label_of(branch->then[0]) != label_of(branch->orelse[0])) {
      return;
    }
    std::map<VarId, VarId> fresh;
    for (const VarId id : assigned_in(branch->then[0])) {
      if (function.variables[id].role != Variable::Role::Temporary) continue;
      fresh[id] = static_cast<VarId>(function.variables.size());
      function.variables.push_back(Variable(function.variables[id]));
    }
    rename(branch->then, fresh);
  });
}

bool RangeAnalyzer::visit_for(const Stmt& stmt, Body& out) {
  const For& original = *stmt.as<For>();
  const Analyzed start = analyze(original.start);
  const Analyzed stop = analyze(original.stop);
  const Analyzed step = analyze(original.step);
  Counting counting{start.known->value, stop.known->value, step.known->value};
  if (prover_.secures(std::array{counting.step - 1}, nullptr)) counting.direction = 1;
  if (prover_.proves(-counting.step - 1)) counting.direction = -1;

  // The counter goes one step past its last value, and must hold that too.
  const Polynomial beyond = counting.stop + counting.step - counting.direction;
  const bool is_plain = counting.direction != 0 && lies_in(beyond, Interval::of(Scalar::Int64));
  const Interval small = Interval::of(Scalar::Int32);
  bool& fits = frame_->function.variables[original.counter].fits_int32;
  fits = fits && is_plain && fits_int32(counting.start) && fits_int32(counting.stop) &&
         fits_int32(counting.step) &&
         prover_.secures(std::array{beyond - small.low, small.high - beyond}, nullptr);
  const For::Form form = !is_plain                ? For::Form::General
                         : counting.direction > 0 ? For::Form::Up
                                                  : For::Form::Down;
  Stmt general{For{original.label, original.counter, start.expr, stop.expr, step.expr, form},
               stmt.span};

  int size = 0;
  if (options_.launch == nullptr || !can_be_copied(original.body, program_, size)) {
    const std::vector<Path> exits = iterate(stmt, general, &counting);
    out.push_back(std::move(general));
    return meet(exits);
  }

  const Function& function = frame_->function;
  std::vector<Known> entry = frame_->variables;
  for (const VarId id : frame_->out_of_scope) entry[id] = nullptr;
  const auto expr_of = [&](SymbolId id) { return expression_for(id, function, entry); };
  const auto can_compute = [&](const Polynomial& test) {
    return express_test(test, expr_of) != nullptr;
  };
  LoopGuard guard{can_compute};
  Stmt fast = general;
  guard_ = &guard;
  std::vector<Path> exits = iterate(stmt, fast, &counting);
  guard_ = nullptr;
  if (guard.tests.empty()) {
    out.push_back(std::move(fast));
    return meet(exits);
  }
  for (Path& exit : iterate(stmt, general, &counting)) exits.push_back(std::move(exit));
  ExprPtr all = boolean(true);
  for (const Polynomial& test : guard.tests) {
    all = binary(Op::And, all, analyze(express_test(test, expr_of)).expr);
  }
  out.push_back({If{all, {std::move(fast)}, {std::move(general)}}, stmt.span});
  return meet(exits);
}

}  // namespace clyth::ir
