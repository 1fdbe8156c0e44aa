// A work-item whose check fails records the fault and stops. Where no barrier can follow, it just
// returns, and a private flag tells its callers to do the same.
//
// Otherwise its group would wait for it forever. So it skips the rest of its stretch of
// barrier-free statements, and the stretch ends in a vote: a barrier at which every work-item
// learns whether any has failed. They then leave together. In such a kernel the last stretch has a
// vote too.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "codegen/legalize.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/text.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;
using Role = Variable::Role;

/// `p = wrap(i, n); check(p < n)` tests twice on the common path. This form tests once.
void merge_wraps_into_checks(Function& function) {
  expand(function.body, [&](Stmt&& stmt, Body& out) {
    const auto* check = stmt.as<Check>();
    auto* wrap = out.empty() ? nullptr : out.back().as<Assign>();
    if (check == nullptr || wrap == nullptr || wrap->value->op != Op::WrapIndex ||
        !same(*check->condition,
              *binary(Op::Below, function.read(wrap->target), (*wrap->value)[1]))) {
      return out.push_back(std::move(stmt));
    }
    const Assign shift{wrap->target,
                       binary(Op::Add, function.read(wrap->target), (*wrap->value)[1])};
    wrap->value = (*wrap->value)[0];
    const Span span = stmt.span;
    out.push_back({If{unary(Op::Not, check->condition), {{shift, span}, std::move(stmt)}}, span});
  });
}

/// Gives a function one Return, at its end, so that leaving early is a Jump like any other.
void funnel_returns(Function& function) {
  Block block{function.add_label()};
  Return last;
  std::vector<VarId> results;
  Body body;
  for (const Type* type : function.results) {
    results.push_back(function.add_variable("result", type, Role::Named));
    body.push_back({Assign{results.back(), constant(type, 0)}});
    last.values.push_back(function.read(results.back()));
  }
  expand(function.body, [&](Stmt&& stmt, Body& out) {
    const auto* early = stmt.as<Return>();
    if (early == nullptr) return out.push_back(std::move(stmt));
    for (std::size_t i = 0; i < results.size(); ++i) {
      out.push_back({Assign{results[i], early->values[i]}, stmt.span});
    }
    out.push_back({Jump{block.label}, stmt.span});
  });
  block.body = std::move(function.body);
  body.push_back({std::move(block)});
  body.push_back({std::move(last)});
  function.body = std::move(body);
}

class CheckLowering {
 public:
  explicit CheckLowering(Program& program) : program_(program), effects_(program) {}

  std::vector<Site> run(bool always) {
    Function& kernel = program_.kernel();
    const bool fails = effects_.of_function(0).fails;
    if (!fails && !always) return {};
    const Type* buffer = array_type({Scalar::Int32}, Space::Global, {});
    faults_ = leaf(Op::Outer, buffer, kernel.add_parameter("faults", buffer));
    if (!fails) return {};
    failed_ = add_storage("failed", array_type({Scalar::Bool}, Space::Private, {}));
    votes_ = add_storage("votes", array_type({Scalar::Int32}, Space::Local, {2}));
    turn_ = add_storage("turn", array_type({Scalar::Int32}, Space::Private, {}));

    for (const int index : callees_first(program_)) {
      if (!effects_.of_function(index).fails) continue;
      function_ = &program_.functions[index];
      merge_wraps_into_checks(*function_);
      if (effects_.of_function(index).synchronizes) {
        funnel_returns(*function_);
        lower_synchronized(function_->body, index == 0);
      } else {
        lower_stretch(function_->body, return_zeros(*function_), index != 0);
      }
    }
    if (has_votes_) {
      kernel.body.insert(kernel.body.begin(),
                         {Invoke{{}, external("py_open_votes", void_type(), {votes_})}});
    }
    pass_outer_variables(program_);
    return std::move(sites_);
  }

 private:
  ExprPtr add_storage(std::string name, const Type* type) {
    return leaf(Op::Outer, type,
                program_.kernel().add_variable(std::move(name), type, Role::Storage));
  }

  [[nodiscard]] ExprPtr has_failed() const { return load(failed_, {}); }

  Stmt record(const Check& check, Span span) {
    const std::size_t shown = program_.faults[check.fault].message.size() - 1;
    const auto [entry, added] =
        numbers_.try_emplace(check.fault, static_cast<int>(sites_.size()) + 1);
    if (added) sites_.push_back({check.fault, std::vector<Scalar>(shown)});
    std::vector<ExprPtr> operands{faults_, constant(number_type(Scalar::Int32), entry->second)};
    for (std::size_t i = 0; i < check.values.size(); ++i) {
      const ExprPtr& value = check.values[i];
      const Scalar scalar = value->type->scalar();
      // Two copies of one check may have been narrowed differently.
      if (i < shown)
        sites_[entry->second - 1].value_types[i] = is_signed(scalar) ? Scalar::Int64 : scalar;
      operands.push_back(as_word(value));
    }
    const std::string name = fmt::format("py_raise_{}_{}", shown, check.values.size() - shown);
    return {Invoke{{}, external(name, void_type(), std::move(operands))}, span};
  }

  /// Lowers barrier-free statements, in which a work-item that fails does `stop`.
  void lower_stretch(Body& body, const Stmt::Node& stop, bool sets_flag) {
    expand(body, [&](Stmt&& stmt, Body& out) {
      const Span span = stmt.span;
      if (const auto* check = stmt.as<Check>()) {
        If branch{unary(Op::Not, check->condition), {record(*check, span)}};
        if (sets_flag) branch.then.push_back({Store{has_failed(), boolean(true)}, span});
        branch.then.push_back({stop, span});
        if (branch.condition->is_constant()) return append(out, std::move(branch.then));
        return out.push_back({std::move(branch), span});
      }
      const bool may_fail = stmt.as<Invoke>() != nullptr && effects_.of(stmt, *function_).fails;
      out.push_back(std::move(stmt));
      if (may_fail) out.push_back({If{has_failed(), {{stop, span}}}, span});
    });
  }

  /// Puts off each jump out of a stretch until after its vote, which every work-item must reach.
  Body defer_jumps(Block& stretch, Body& before) {
    std::vector<Label> inner{stretch.label};
    walk(stretch.body, [&](const Stmt& stmt) { inner.push_back(label_of(stmt)); });
    Body after;
    expand(stretch.body, [&](Stmt&& stmt, Body& out) {
      const auto* jump = stmt.as<Jump>();
      if (jump == nullptr || std::ranges::count(inner, jump->label) > 0)
        return out.push_back(std::move(stmt));
      const VarId flag = function_->add_variable("leaving", number_type(Scalar::Bool), Role::Named);
      before.push_back({Assign{flag, boolean(false)}, stmt.span});
      out.push_back({Assign{flag, boolean(true)}, stmt.span});
      out.push_back({Jump{stretch.label}, stmt.span});
      after.push_back({If{function_->read(flag), {stmt}}, stmt.span});
    });
    return after;
  }

  /// The statements of `out` from `lead` on become the start of the stretch.
  void lower_voting_stretch(Body statements, std::ptrdiff_t lead, Body& out) {
    has_votes_ = true;
    const Span span = statements.back().span;
    Block stretch{function_->add_label()};
    std::move(out.begin() + lead, out.end(), std::back_inserter(stretch.body));
    out.erase(out.begin() + lead, out.end());
    lower_stretch(statements, Jump{stretch.label}, true);
    append(stretch.body, std::move(statements));
    Body after = defer_jumps(stretch, out);
    out.push_back({std::move(stretch), span});
    const Type* flag = number_type(Scalar::Bool);
    const VarId outcome = function_->add_variable("any_failed", flag, Role::Temporary);
    out.push_back(
        {Invoke{{outcome}, external("py_vote", flag, {votes_, turn_, has_failed()})}, span});
    If leave{function_->read(outcome)};
    if (function_ != &program_.kernel())
      leave.then.push_back({Store{has_failed(), boolean(true)}, span});
    leave.then.push_back({return_zeros(*function_), span});
    out.push_back({std::move(leave), span});
    append(out, std::move(after));
  }

  /// A vote makes what follows it conditional. If no barrier ends such code, PoCL has every
  /// work-item take the branches that the first one takes.
  [[nodiscard]] bool must_close(const Body& stretch) const {
    return has_votes_ && !stretch.empty() && stretch.front().as<Return>() == nullptr;
  }

  /// `is_last` says that no barrier can follow the body.
  void lower_synchronized(Body& body, bool is_last) {
    const auto synchronizes = [&](const Stmt& s) {
      return effects_.of(s, *function_).synchronizes;
    };
    const auto fails = [&](const Stmt& s) { return effects_.of(s, *function_).fails; };
    Body out;
    std::ptrdiff_t previous = 0;
    for (auto first = body.begin(); first != body.end();) {
      const auto last = std::find_if(first, body.end(), synchronizes);
      const bool may_fail = std::any_of(first, last, fails);
      Body stretch(std::make_move_iterator(first), std::make_move_iterator(last));
      const bool needs_vote = is_last && last == body.end() ? must_close(stretch) : may_fail;
      if (needs_vote) {
        // With no barrier to come, some work-items may have jumped out of the statement before.
        lower_voting_stretch(std::move(stretch), last == body.end() ? previous : std::ssize(out),
                             out);
      } else {
        if (may_fail) lower_stretch(stretch, Return{}, false);
        append(out, std::move(stretch));
      }
      if (last == body.end()) break;

      first = last + 1;
      previous = std::ssize(out);
      const auto* invoke = last->as<Invoke>();
      const bool is_barrier = invoke != nullptr && invoke->call->op == Op::Intrinsic;
      if (is_barrier && needs_vote) continue;  // the vote was that barrier
      const bool call_fails = invoke != nullptr && fails(*last);
      const bool is_loop = last->as<For>() != nullptr || last->as<While>() != nullptr;
      const bool ends = is_last && !is_loop && std::none_of(first, body.end(), synchronizes);
      for_each_body(*last, [&](Body& inner) { lower_synchronized(inner, ends); });
      out.push_back(std::move(*last));
      if (call_fails) out.push_back({If{has_failed(), {{return_zeros(*function_)}}}});
    }
    body = std::move(out);
  }

  Program& program_;
  const EffectAnalysis effects_;
  Function* function_ = nullptr;
  ExprPtr faults_;
  ExprPtr failed_;
  ExprPtr votes_;
  ExprPtr turn_;
  bool has_votes_ = false;
  std::map<int, int> numbers_;
  std::vector<Site> sites_;
};

}  // namespace

std::vector<Site> lower_checks(ir::Program& program, bool always) {
  return CheckLowering(program).run(always);
}

}  // namespace clyth::codegen
