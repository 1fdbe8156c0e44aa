// Widening of control flow. A lane that jumps while others stay is taken out of the masks of all
// the scopes that it leaves, and is back in when the last of them ends.
#include <algorithm>

#include "codegen/lanes/widener.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen::lanes {
namespace {

using namespace ir;
using Kind = Variance::Kind;

/// C compilers allow 256 levels of brackets.
constexpr int kDeepest = 100;
/// The iterations that a loop is taken to have, unless it shows fewer.
constexpr double kUsualIterations = 32;
/// Lanes wait for the one that takes longest.
constexpr double kIdleness = 1.5;
constexpr double kBranchCost = 8;

/// Whether running it for no lane does no harm, and costs less than asking.
bool needs_no_guard(const Body& body) {
  constexpr double kCheap = 24;
  double cost = 0;
  walk_exprs(body, [&](const Expr& e) { cost += is_unsafe(e) ? kCheap : cost_of(e); });
  // Each assignment is a blend, of a variable that may have to come from the stack.
  constexpr double kBlendCost = 3;
  walk(body, [&](const Stmt& stmt) { cost += stmt.as<Assign>() != nullptr ? kBlendCost : 0; });
  return cost < kCheap && !any_stmt(body, [](const Stmt& stmt) {
           return stmt.as<Assign>() == nullptr && stmt.as<If>() == nullptr &&
                  stmt.as<Jump>() == nullptr;
         });
}

bool writes(const Stmt& stmt) {
  const auto* store = stmt.as<Store>();
  if (store != nullptr) return element_of(*store)[0]->type->space != Space::Private;
  return stmt.as<Invoke>() != nullptr && !raises(stmt);
}

double iterations_of(const Stmt& stmt) {
  const auto* loop = stmt.as<For>();
  if (loop == nullptr) return kUsualIterations;
  const auto start = constant_integer(*loop->start);
  const auto stop = constant_integer(*loop->stop);
  const auto step = constant_integer(*loop->step);
  if (!start || !stop || step.value_or(0) == 0) return kUsualIterations;
  return std::clamp(static_cast<double>(*stop - *start) / static_cast<double>(*step), 1.0,
                    kUsualIterations);
}

}  // namespace

bool is_long_loop(const Stmt& stmt) {
  return (stmt.as<For>() != nullptr || stmt.as<While>() != nullptr) &&
         iterations_of(stmt) == kUsualIterations;
}

Widener::Widener(Function& kernel, const Flattened& code, const Layout& layout, ExprPtr first,
                 Label retreat)
    : kernel_(kernel), code_(code), layout_(layout), first_(std::move(first)), retreat_(retreat) {}

void Widener::find_homes(const Body& body, std::vector<const Body*>& path,
                         std::map<VarId, const Body*>& homes) {
  const auto mention = [&](VarId id, bool defines) {
    if (id < code_.first_variable) return;
    const auto [home, is_first] = homes.try_emplace(id, &body);
    Slot& slot = slots_[id];
    slot.writes += defines ? 1 : 0;
    if (is_first && defines) slot.home = static_cast<int>(path.size()) - 1;
    if (std::ranges::count(path, home->second) == 0) slot.home = 1;
  };
  path.push_back(&body);
  for (const Stmt& stmt : body) {
    for_each_expr(stmt, [&](const ExprPtr& root) {
      walk_exprs(*root, [&](const Expr& e) {
        if (e.op == Op::Read) mention(e.index, false);
      });
    });
    for_each_target(stmt, [&](VarId id) { mention(id, true); });
    if (const auto* loop = stmt.as<For>()) mention(loop->counter, true);
    for_each_body(stmt, [&](const Body& inner) { find_homes(inner, path, homes); });
  }
  path.pop_back();
}

/// Whether a lane that is not running could still read the variable's old value.
bool Widener::must_blend(VarId id) {
  const int home = slots_[id].home;
  return std::ranges::any_of(scopes_,
                             [&](const Scope& s) { return s.is_partial && s.depth > home; });
}

void Widener::diverge(Label label) {
  if (divergent_.insert(label).second) is_settled_ = false;
}

int Widener::departures() const {
  int total = 0;
  for (const Scope& scope : scopes_) total += scope.departures;
  return total;
}

Body Widener::nested(const Body& body) {
  Body result;
  Body* const outer = std::exchange(out_, &result);
  const int nesting = nesting_;
  ++depth_;
  ++nesting_;
  for (const Stmt& stmt : body) {
    if (nesting_ > kDeepest) throw Declined();
    const int before = departures();
    visit(stmt);
    if (raises(stmt)) break;
    if (departures() == before) continue;
    if (const Scope& own = scopes_.back();
        own.depth == depth_ && own.running >= 0 && own.running == own.active) {
      emit(If{unary(Op::Not, any(mask())), {{Jump{own.label}}}});
    } else if (&stmt != &body.back()) {
      emit(If{any(mask())});
      out_ = &out_->back().as<If>()->then;
      ++nesting_;
    }
  }
  --depth_;
  nesting_ = nesting;
  out_ = outer;
  return result;
}

void Widener::visit_if(const If& branch) {
  const Wide condition = compute(branch.condition);
  if (condition.is_uniform())
    return emit(If{condition.parts[0], nested(branch.then), nested(branch.orelse)});

  // Alone, a work-item would often mispredict it, unless it is a check or ends a loop.
  const auto ends = [](const Stmt& stmt) { return raises(stmt) || stmt.as<Jump>() != nullptr; };
  if (!any_stmt(branch.then, ends)) findings_.scalar_cost += kBranchCost * scalar_weight_;
  const VarId test = kernel_.add_variable("test", condition.type, Variable::Role::Named);
  assign(test, condition, false);
  const ExprPtr outer = mask() ? mask() : boolean(true);
  const auto lanes_where = [&](const ExprPtr& e) { return add_mask(binary(Op::And, outer, e)); };
  const VarId taken = lanes_where(kernel_.read(test));
  const VarId left = branch.orelse.empty() ? -1 : lanes_where(unary(Op::Not, kernel_.read(test)));
  // One work-item takes one arm, and the lanes together take both.
  const double weight = std::exchange(scalar_weight_, scalar_weight_ * (left < 0 ? 0.75 : 0.5));
  for (const auto& [arm, active] : {std::pair(&branch.then, taken), {&branch.orelse, left}}) {
    if (arm->empty()) continue;
    const ExprPtr guard = needs_no_guard(*arm) ? nullptr : any(kernel_.read(active));
    scopes_.push_back({.depth = depth_ + 1, .active = active, .is_partial = true});
    Body body = nested(*arm);
    scopes_.pop_back();
    guard ? emit(If{guard, std::move(body)}) : append(*out_, std::move(body));
  }
  scalar_weight_ = weight;
}

void Widener::visit_block(const Block& block) {
  Scope scope{depth_ + 1, block.label};
  if (divergent_.contains(block.label)) scope.active = add_mask(mask() ? mask() : boolean(true));
  scopes_.push_back(scope);
  Body body = nested(block.body);
  scopes_.pop_back();
  const auto leaves = [&](const Stmt& stmt) {
    return stmt.as<Jump>() != nullptr && stmt.as<Jump>()->label == block.label;
  };
  any_stmt(body, leaves) ? emit(Block{block.label, std::move(body)})
                         : append(*out_, std::move(body));
}

void Widener::visit_loop(const Stmt& stmt) {
  const Label label = label_of(stmt);
  const auto* counted = stmt.as<For>();
  std::vector<Wide> bounds;
  if (counted != nullptr) for_each_expr(stmt, [&](auto& e) { bounds.push_back(compute(e)); });
  const bool has_own_bounds = !std::ranges::all_of(bounds, &Wide::is_uniform);
  ExprPtr goes_on;
  ExprPtr next;
  if (has_own_bounds) {
    if (counted->form == For::Form::General) throw Declined();
    divergent_.insert(label);
    const auto hold = [&](const Wide& bound) {
      const VarId id = kernel_.add_variable("bound", bound.type, Variable::Role::Named);
      assign(id, bound, false);
      return kernel_.read(id);
    };
    const ExprPtr counter = kernel_.read(counted->counter);
    goes_on =
        binary(counted->form == For::Form::Up ? Op::Less : Op::Greater, counter, hold(bounds[1]));
    next = binary(Op::Add, counter, hold(bounds[2]));
    assign(counted->counter, bounds[0], false);
  } else if (counted != nullptr) {
    slots_[counted->counter].variance = Variance();
  }

  Scope scope{depth_ + 1, label};
  scope.is_partial = divergent_.contains(label);
  if (scope.is_partial) scope.running = add_mask(mask() ? mask() : boolean(true));
  has_written_ = has_written_ || any_stmt(stmt, &writes);
  const double iterations = iterations_of(stmt);
  const bool is_even = has_own_bounds && std::ranges::none_of(bounds, &Wide::varies);
  findings_.hinders_driver = true;
  const double scalar_weight = std::exchange(scalar_weight_, scalar_weight_ * iterations);
  const double wide_weight = std::exchange(
      wide_weight_, wide_weight_ * iterations * (scope.is_partial && !is_even ? kIdleness : 1));
  const bool strode_far =
      std::exchange(strides_far_, strides_far_ || (is_even && !counted->step->is_constant()));
  findings_.scalar_cost += scalar_weight_;

  Body body;
  Body* const outer = std::exchange(out_, &body);
  const auto leave_unless_running = [&] {
    emit(If{unary(Op::Not, any(kernel_.read(scope.running))), {{Jump{label}}}});
  };
  if (has_own_bounds) {
    assign(scope.running, evaluate(binary(Op::And, kernel_.read(scope.running), goes_on)), false);
    leave_unless_running();
  }
  const bool continues = any_stmt(stmt, [&](const Stmt& inner) {
    const auto* jump = inner.as<Jump>();
    return jump != nullptr && jump->is_continue && jump->label == label;
  });
  if (scope.is_partial)
    scope.active = continues ? add_mask(kernel_.read(scope.running)) : scope.running;
  scopes_.push_back(scope);
  ++loops_;
  append(body, nested(counted != nullptr ? counted->body : stmt.as<While>()->body));
  --loops_;
  scopes_.pop_back();
  if (has_own_bounds) {
    assign(counted->counter, evaluate(next), false);
  } else if (scope.is_partial && continues) {
    leave_unless_running();
  }
  out_ = outer;
  scalar_weight_ = scalar_weight;
  wide_weight_ = wide_weight;
  strides_far_ = strode_far;

  if (counted == nullptr || has_own_bounds)
    return emit(While{label, boolean(true), std::move(body)});
  emit(For{label, counted->counter, bounds[0].parts[0], bounds[1].parts[0], bounds[2].parts[0],
           counted->form, std::move(body), counted->unroll});
}

void Widener::visit_jump(const Jump& jump) {
  const auto left = std::span(std::ranges::find(scopes_, jump.label, &Scope::label), scopes_.end());
  if (std::ranges::none_of(left, &Scope::is_partial)) return emit(jump);
  const ExprPtr staying = kernel_.read(add_mask(unary(Op::Not, mask())));
  const auto remove_from = [&](VarId id) {
    if (id >= 0) assign(id, evaluate(binary(Op::And, staying, kernel_.read(id))), false);
  };
  for (Scope& scope : left) {
    if (scope.label >= 0) diverge(scope.label);
    if (scope.active < 0) continue;
    remove_from(scope.active);
    const bool goes_on = scope.label == jump.label && jump.is_continue;
    if (!goes_on && scope.running != scope.active) remove_from(scope.running);
    scope.is_partial = true;
    ++scope.departures;
  }
}

void Widener::visit(const Stmt& stmt) {
  if (stmt.span.file != nullptr) span_ = stmt.span;
  std::visit(Cases{
                 [&](const Assign& s) { assign(s.target, compute(s.value), must_blend(s.target)); },
                 [&](const Store& s) { store(s); },
                 [&](const Invoke& s) { raises(stmt) ? raise(s) : invoke(s); },
                 [&](const If& s) { visit_if(s); },
                 [&](const While&) { visit_loop(stmt); },
                 [&](const For&) { visit_loop(stmt); },
                 [&](const Block& s) { visit_block(s); },
                 [&](const Jump& s) { visit_jump(s); },
                 [](const auto&) { throw Declined(); },
             },
             stmt.node);
}

Widened Widener::run() {
  std::vector<const Body*> path;
  std::map<VarId, const Body*> homes;
  find_homes(code_.body, path, homes);
  slots_[code_.counter].writes = slots_[code_.lane].writes = 1;
  const auto flattened = static_cast<VarId>(kernel_.variables.size());
  Body body;
  while (!std::exchange(is_settled_, true)) {
    kernel_.variables.resize(flattened);
    slots_.erase(slots_.lower_bound(flattened), slots_.end());
    for (auto& [id, slot] : slots_) slot.parts.clear();
    assumptions_.clear();
    findings_ = {.private_bytes = code_.private_bytes};
    has_written_ = false;
    body.clear();
    out_ = &body;
    const auto count = [&](VarId id, const ExprPtr& from, int step) {
      assign(id, {from->type, {Kind::Linear, step, true, step == 1}, {from}, false, from}, false);
    };
    count(code_.counter, first_, layout_.step);
    if (code_.private_bytes > 0) count(code_.lane, constant(number_type(Scalar::Int32), 0), 1);
    visit(code_.body[0]);
  }
  Body tests;
  for (const ExprPtr& test : assumptions_)
    tests.push_back({If{unary(Op::Not, test), {{Jump{retreat_}}}}});
  append(tests, std::move(body));
  return {std::move(tests), findings_};
}

Widened widen(Program& program, const For& loop, const Layout& layout, const ExprPtr& first,
              Label retreat) {
  const Flattened code = flatten(program, loop, layout.lanes);
  return Widener(program.kernel(), code, layout, first, retreat).run();
}

}  // namespace clyth::codegen::lanes
