// Range analysis of statements and calls, and of the points where paths meet.
#include <algorithm>

#include "ir/ranges/analyzer.hpp"

namespace clyth::ir {
namespace {

/// Past this many statements, further calls go to the function as it is, with all its checks.
constexpr std::size_t kMostVisited = 1 << 16;
/// A value that can come from more paths than this keeps only its interval.
constexpr std::size_t kMostCases = 4;
constexpr std::size_t kMostFactsInCase = 12;
/// Further jumps to one place bring no facts, and nothing about variables that were unknown where
/// the paths parted. Each would otherwise hold more than the one before.
constexpr std::size_t kMostDetailedJumps = 64;

/// What a bool's outcome tells, if only one of the paths can give that outcome.
std::optional<Facts> outcome_facts(std::optional<Facts> Knowledge::*outcome,
                                   const std::vector<Known>& values,
                                   Callback<const Facts&(std::size_t)> facts_of_path) {
  std::optional<Facts> facts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Facts>& own = (*values[i]).*outcome;
    if (!own) continue;
    if (facts) return Facts();
    facts = facts_of_path(i);
    facts->insert(facts->end(), own->begin(), own->end());
  }
  return facts;
}

}  // namespace

RangeAnalyzer::RangeAnalyzer(Program& program, const RangeOptions& options)
    : program_(program), options_(options), prover_(options.launch) {}

RangeAnalyzer::Mark RangeAnalyzer::mark() const { return {frame_->undo.size(), prover_.mark()}; }

void RangeAnalyzer::set(VarId variable, Known known) {
  frame_->undo.emplace_back(variable, std::exchange(frame_->variables[variable], std::move(known)));
}

void RangeAnalyzer::assign(VarId variable, Known known) {
  Variable& declared = frame_->function.variables[variable];
  if (declared.fits_int32) {
    declared.fits_int32 = known && fits_int32(known->value);
  }
  frame_->out_of_scope.erase(variable);
  set(variable, std::move(known));
}

RangeAnalyzer::Path RangeAnalyzer::path_since(Mark mark) const {
  Path path{{}, prover_.facts_since(mark.facts)};
  for (const auto& [variable, old] : std::span(frame_->undo).subspan(mark.changes)) {
    if (frame_->variables[variable] || old) path.changes[variable] = frame_->variables[variable];
  }
  return path;
}

void RangeAnalyzer::add_jump(std::vector<Path>& paths, Mark mark) const {
  if (paths.size() < kMostDetailedJumps) return paths.push_back(path_since(mark));
  Path& path = paths.emplace_back();
  for (const auto& [variable, old] : std::span(frame_->undo).subspan(mark.changes)) {
    if (old) path.changes[variable] = frame_->variables[variable];
  }
}

void RangeAnalyzer::add_return() {
  Target& target = frame_->targets[0];
  Path path;
  if (target.breaks.size() < kMostDetailedJumps)
    path.facts = prover_.facts_since(target.mark.facts);
  for (auto id = std::ssize(frame_->function.variables); id < std::ssize(frame_->variables); ++id)
    path.changes[static_cast<VarId>(id)] = frame_->variables[id];
  target.breaks.push_back(std::move(path));
}

void RangeAnalyzer::roll_back(Mark mark) {
  for (; frame_->undo.size() > mark.changes; frame_->undo.pop_back()) {
    frame_->variables[frame_->undo.back().first] = std::move(frame_->undo.back().second);
  }
  prover_.forget(mark.facts);
}

Known RangeAnalyzer::meet_values(const Type* type, const std::vector<Known>& values,
                                 const std::vector<Path>& paths) {
  if (std::ranges::count(values, nullptr) > 0) return nullptr;
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return values[0];
  if (type->is(Scalar::Bool)) {
    const auto facts_of = [&](std::size_t i) -> const Facts& { return paths[i].facts; };
    return std::make_shared<const Knowledge>(
        Knowledge{.if_true = outcome_facts(&Knowledge::if_true, values, facts_of),
                  .if_false = outcome_facts(&Knowledge::if_false, values, facts_of)});
  }
  const auto agrees = [&](const Known& known) {
    return known->value == values[0]->value && known->extents == values[0]->extents;
  };
  const bool is_one_value = std::ranges::all_of(values, agrees);
  if (!type->is_integer()) return is_one_value ? values[0] : nullptr;

  // Even one value has a different range on each path.
  Interval range = values[0]->range;
  for (const Known& known : values) range = range.hull(known->range);
  if (is_one_value) return std::make_shared<const Knowledge>(Knowledge{values[0]->value, range});

  std::vector<Symbol::Case> cases;
  for (std::size_t i = 0; values.size() <= kMostCases && i < values.size(); ++i) {
    const Facts& facts = paths[i].facts;
    const auto count = static_cast<std::ptrdiff_t>(std::min(facts.size(), kMostFactsInCase));
    cases.push_back({values[i]->value, {facts.begin(), facts.begin() + count}});
  }
  return know(prover_.add_symbol(
      {range.intersection(Interval::of(type->scalar())), nullptr, std::move(cases)}));
}

bool RangeAnalyzer::meet(const std::vector<Path>& paths) {
  if (paths.empty()) return false;
  if (paths.size() == 1) prover_.learn(paths[0].facts);
  const Function& function = frame_->function;
  std::set<VarId> changed;
  for (const Path& path : paths) {
    for (const auto& change : path.changes) changed.insert(change.first);
  }
  std::vector<Known> values;
  for (const VarId variable : changed) {
    values.clear();
    for (const Path& path : paths) {
      const auto found = path.changes.find(variable);
      values.push_back(found != path.changes.end() ? found->second : frame_->variables[variable]);
    }
    const auto result = variable - std::ssize(function.variables);
    const Type* type = result < 0 ? function.variables[variable].type : function.results[result];
    set(variable, meet_values(type, values, paths));
  }
  return true;
}

bool RangeAnalyzer::visit_check(const Check& check, Span span, Body& out) {
  const Expr& condition = *check.condition;
  if (program_.faults[check.fault].exception.empty()) {
    // A check that raises nothing is `_clyth.below`. It vouches for these bounds, and hides the
    // rest.
    if (condition.op != Op::Below || condition[0]->op != Op::Read) return true;
    const Polynomial count = analyze(condition[1]).known->value;
    const Polynomial index = unknown({0, std::max<Int128>(prover_.bounds(count).high - 1, 0)});
    prover_.learn(count - 1 - index);
    set(condition[0]->index, know(index));
    return true;
  }
  if (!options_.checked && condition.op == Op::Below) {
    // It goes whether it can be proven or not, and past a bad index anything may happen.
    const Polynomial index = analyze(condition[0]).known->value;
    prover_.learn({index, analyze(condition[1]).known->value - 1 - index});
    return true;
  }
  const Analyzed test = analyze(check.condition, options_.checked);
  if (!test.known->if_false) return true;
  if (!options_.checked && !is_constant(*check.condition, 0)) {
    // A divisor is likewise taken not to be zero. Other values stay what they are.
    if (test.known->if_true && program_.faults[check.fault].exception == "ZeroDivisionError") {
      prover_.learn(*test.known->if_true);
    }
    return true;
  }
  Check kept{test.known->if_true ? test.expr : boolean(false), check.fault};
  for (const ExprPtr& value : check.values) kept.values.push_back(analyze(value).expr);
  if (!callers_.empty() && options_.checked) {
    Fault fault = program_.faults[check.fault];
    fault.callers.assign(callers_.rbegin(), callers_.rend());
    kept.fault = static_cast<int>(program_.faults.size());
    program_.faults.push_back(std::move(fault));
  }
  out.push_back({std::move(kept), span});
  if (test.known->if_true) prover_.learn(*test.known->if_true);
  return test.known->if_true.has_value();
}

bool RangeAnalyzer::visit_if(const If& branch, Span span, Body& out) {
  const Analyzed test = analyze(branch.condition);
  if (!test.known->if_false) return visit(branch.then, out);
  if (!test.known->if_true) return visit(branch.orelse, out);
  If result{test.expr};
  const Mark start = mark();
  std::vector<Path> paths;
  const auto take = [&](const Facts& facts, const Body& body, Body& into) {
    prover_.learn(facts);
    if (visit(body, into)) paths.push_back(path_since(start));
    roll_back(start);
  };
  take(*test.known->if_true, branch.then, result.then);
  take(*test.known->if_false, branch.orelse, result.orelse);
  out.push_back({std::move(result), span});
  return meet(paths);
}

std::optional<std::vector<Known>> RangeAnalyzer::visit_function(const Function& function,
                                                                const std::vector<Known>& arguments,
                                                                Function& analyzed) {
  Frame frame{{function.name,
               function.span,
               function.parameters,
               function.results,
               function.variables,
               {},
               function.labels,
               function.result_names}};
  for (Variable& variable : frame.function.variables) {
    variable.fits_int32 = variable.type->is(Scalar::Int64);
  }
  frame.variables.resize(function.variables.size() + function.results.size());
  Frame* const caller = std::exchange(frame_, &frame);
  for (std::size_t i = 0; i < arguments.size(); ++i) assign(function.parameters[i], arguments[i]);

  frame.targets.push_back({.mark = mark()});
  if (visit(function.body, frame.function.body)) add_return();
  roll_back(frame.targets[0].mark);
  std::optional<std::vector<Known>> results;
  if (meet(frame.targets[0].breaks)) {
    results.emplace(frame.variables.end() - std::ssize(function.results), frame.variables.end());
  }
  frame_ = caller;
  separate_loop_copies(frame.function);
  analyzed = std::move(frame.function);
  return results;
}

bool RangeAnalyzer::visit_invoke(const Invoke& invoke, Span span, Body& out) {
  std::vector<ExprPtr> operands;
  std::vector<Known> arguments;
  for (const ExprPtr& operand : invoke.call->operands) {
    Analyzed argument = analyze(operand);
    operands.push_back(std::move(argument.expr));
    arguments.push_back(std::move(argument.known));
  }
  ExprPtr callee = rebuild(invoke.call, operands);
  std::optional<std::vector<Known>> results = std::vector<Known>(invoke.targets.size());
  if (callee->op == Op::Call && visited_ < kMostVisited) {
    const Function& original = program_.functions[callee->index];
    Function copy;
    callers_.push_back({original.name, span});
    results = visit_function(original, arguments, copy);
    callers_.pop_back();
    callee = call(static_cast<int>(program_.functions.size() + copies_.size()), callee->type,
                  std::move(operands));
    copies_.push_back(std::move(copy));
  }
  out.push_back({Invoke{invoke.targets, callee}, span});
  // If it never returns, what follows is left in: the caller must still end as its type says.
  for (std::size_t i = 0; i < invoke.targets.size(); ++i) {
    assign(invoke.targets[i], results ? (*results)[i] : nullptr);
  }
  return true;
}

bool RangeAnalyzer::visit(const Stmt& stmt, Body& out) {
  ++visited_;
  const auto keep = [&](Stmt::Node node, bool goes_on) {
    out.push_back({std::move(node), stmt.span});
    return goes_on;
  };
  return std::visit(Cases{
                        [&](const Assign& s) {
                          Analyzed value = analyze(s.value);
                          assign(s.target, std::move(value.known));
                          return keep(Assign{s.target, std::move(value.expr)}, true);
                        },
                        [&](const Store& s) {
                          return keep(Store{analyze(s.place).expr, analyze(s.value).expr}, true);
                        },
                        [&](const Invoke& s) { return visit_invoke(s, stmt.span, out); },
                        [&](const Check& s) { return visit_check(s, stmt.span, out); },
                        [&](const If& s) { return visit_if(s, stmt.span, out); },
                        [&](const While&) { return visit_while(stmt, out); },
                        [&](const For& s) {
                          const bool goes_on = visit_for(stmt, out);
                          for (const VarId id : assigned_in(stmt)) {
                            const bool is_temporary =
                                frame_->function.variables[id].role == Variable::Role::Temporary;
                            if (id == s.counter || is_temporary) frame_->out_of_scope.insert(id);
                          }
                          return goes_on;
                        },
                        [&](const Block& s) {
                          Block block{s.label};
                          frame_->targets.push_back({s.label, mark()});
                          const bool ends = visit(s.body, block.body);
                          Target target = std::move(frame_->targets.back());
                          frame_->targets.pop_back();
                          if (ends) target.breaks.push_back(path_since(target.mark));
                          roll_back(target.mark);
                          return keep(std::move(block), meet(target.breaks));
                        },
                        [&](const Jump& s) {
                          Target& target =
                              *std::ranges::find(frame_->targets, s.label, &Target::label);
                          add_jump(s.is_continue ? target.continues : target.breaks, target.mark);
                          return keep(s, false);
                        },
                        [&](const Return& s) {
                          Return result;
                          auto slot = static_cast<VarId>(frame_->function.variables.size());
                          for (const ExprPtr& value : s.values) {
                            Analyzed returned = analyze(value);
                            set(slot++, std::move(returned.known));
                            result.values.push_back(std::move(returned.expr));
                          }
                          add_return();
                          return keep(std::move(result), false);
                        },
                        [&](const Declare& s) { return keep(s, true); },
                    },
                    stmt.node);
}

bool RangeAnalyzer::visit(const Body& body, Body& out) {
  return std::ranges::all_of(body, [&](const Stmt& stmt) { return visit(stmt, out); });
}

LaunchConditions RangeAnalyzer::run() {
  const Function& kernel = program_.kernel();
  std::vector<Known> arguments;
  for (const VarId id : kernel.parameters)
    arguments.push_back(know_argument(kernel.variables[id].host));
  Function analyzed;
  visit_function(kernel, arguments, analyzed);
  program_.kernel() = std::move(analyzed);
  for (Function& copy : copies_) program_.functions.push_back(std::move(copy));
  return prover_.conditions();
}

LaunchConditions apply_ranges(Program& program, const RangeOptions& options) {
  return RangeAnalyzer(program, options).run();
}

}  // namespace clyth::ir
