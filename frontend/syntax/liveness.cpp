// Liveness, by one backward walk over structured code.
//
// What a loop body makes live is `reads + (live at its end - bindings)`. Whatever comes round the
// back edge is therefore live at the head already, and one walk with nothing live on that edge
// finds the fixed point. A second walk records the statements inside. Only recording walks make a
// second one, so the work is quadratic in the depth of nesting and not exponential.
#include <utility>

#include "frontend/syntax/name_uses.hpp"

namespace clyth::ast {
namespace {

bool is_always_true(const Expr& test) {
  if (const auto* singleton = test.as<Singleton>()) return singleton->value == SingletonValue::True;
  const auto* integer = test.as<Integer>();
  return integer != nullptr && integer->digits.find_first_not_of('0') != std::string_view::npos;
}

/// Each function turns `live` from what is live after its code into what is live before it.
class Liveness {
 public:
  Liveness(Scope& scope, const LocalSet& captured) : scope_(scope), captured_(captured) {}

  void block(Body body, LocalSet& live) {
    live |= on_raise_;
    for (std::size_t i = body.size(); i-- > 0;) {
      statement(*body[i], live);
      live |= on_raise_;
    }
  }

 private:
  struct LoopExits {
    LocalSet on_break;
    LocalSet on_continue;
  };

  void apply_uses(LocalSet& live) {
    for (; !uses_.empty(); uses_.pop_back()) {
      const NameUse& use = uses_.back();
      const int local = scope_.find(use.name);
      if (local < 0) continue;
      if (use.kind == NameUse::Kind::Read) live.insert(local);
      if (use.kind == NameUse::Kind::Bind || use.kind == NameUse::Kind::Delete) {
        live.erase(local);
      }
    }
  }

  void evaluate(const Node* node, LocalSet& live) {
    if (node != nullptr) collect_uses(*node, uses_);
    apply_uses(live);
  }

  void assign(const Expr* target, LocalSet& live) {
    if (target != nullptr) collect_target_uses(*target, uses_);
    apply_uses(live);
  }

  [[nodiscard]] LocalSet with_captured(LocalSet live) const {
    live |= captured_;
    return live;
  }

  void statement(const Stmt& stmt, LocalSet& live) {
    const bool has_flow =
        stmt.kind == Kind::If || stmt.kind == Kind::For || stmt.kind == Kind::While;
    if (has_flow && recording_) scope_.flow[&stmt] = {with_captured(live), {}, {}};
    switch (stmt.kind) {
      case Kind::If: {
        const auto& n = stmt.to<If>();
        LocalSet taken = live;
        block(n.body, taken);
        block(n.orelse, live);
        live |= taken;
        return evaluate(n.test, live);
      }
      case Kind::While: {
        const auto& n = stmt.to<While>();
        return loop(n, n.test, nullptr, n.body, n.orelse, live);
      }
      case Kind::For: {
        const auto& n = stmt.to<For>();
        loop(n, nullptr, n.target, n.body, n.orelse, live);
        return evaluate(n.iter, live);
      }
      case Kind::Try: return try_statement(stmt.to<Try>(), live);
      case Kind::With: return with_statement(stmt.to<With>(), live);
      case Kind::Match: return match_statement(stmt.to<Match>(), live);
      case Kind::Break: live = exits_.on_break; return;
      case Kind::Continue: live = exits_.on_continue; return;
      case Kind::Return:
      case Kind::Raise: live = {}; return evaluate(&stmt, live);
      default: return evaluate(&stmt, live);
    }
  }

  // A `while` has a test, and a `for` has a target.
  void loop(const Stmt& stmt, const Expr* test, const Expr* target, Body body, Body orelse,
            LocalSet& live) {
    LocalSet on_break = live;
    block(orelse, live);
    if (test != nullptr && is_always_true(*test)) live = {};

    LoopExits outer = std::exchange(exits_, {std::move(on_break), {}});
    const bool recording = std::exchange(recording_, false);
    LocalSet iteration;
    block(body, iteration);
    assign(target, iteration);
    live |= iteration;
    evaluate(test, live);
    live |= on_raise_;
    recording_ = recording;

    if (recording_) {
      exits_.on_continue = iteration = live;
      block(body, iteration);
      Scope::Flow& flow = scope_.flow[&stmt];
      flow.live_at_head = with_captured(live);
      flow.bound_inside = changed_by(test, body);
    }
    exits_ = std::move(outer);
  }

  LocalSet changed_by(const Expr* test, Body body) {
    if (test != nullptr) collect_uses(*test, uses_);
    for (const Stmt* stmt : body) collect_uses(*stmt, uses_);
    LocalSet changed;
    for (const NameUse& use : uses_) {
      const int local = use.changes() ? scope_.find(use.name) : -1;
      if (local >= 0) changed.insert(local);
    }
    uses_.clear();
    return changed;
  }

  // Any statement may raise, so what the handlers or `finally` need is live all through the body.
  void try_statement(const Try& stmt, LocalSet& live) {
    const LocalSet outer = on_raise_;
    if (!stmt.finalbody.empty()) {
      live |= exits_.on_break;
      live |= exits_.on_continue;
      block(stmt.finalbody, live);
      on_raise_ |= live;
    }
    LocalSet handled;
    for (const ExceptHandler& handler : stmt.handlers) {
      LocalSet entry = live;
      block(handler.body, entry);
      evaluate(handler.type, entry);
      handled |= entry;
    }
    // Several handlers of `except*` may run, one after the other.
    if (stmt.is_star) live |= handled;
    block(stmt.orelse, live);
    on_raise_ |= handled;
    block(stmt.body, live);
    on_raise_ = outer;
  }

  // A context manager may swallow an exception from anywhere in the body.
  void with_statement(const With& stmt, LocalSet& live) {
    LocalSet outer = std::exchange(on_raise_, live);
    block(stmt.body, live);
    for (std::size_t i = stmt.items.size(); i-- > 0;) {
      assign(stmt.items[i].target, live);
      live |= on_raise_;
      evaluate(stmt.items[i].context, live);
    }
    on_raise_ = std::move(outer);
  }

  void match_statement(const Match& stmt, LocalSet& live) {
    const LocalSet after = live;
    for (const MatchCase& choice : stmt.cases) {
      LocalSet entry = after;
      block(choice.body, entry);
      evaluate(choice.guard, entry);
      evaluate(choice.pattern, entry);
      live |= entry;
    }
    evaluate(stmt.subject, live);
  }

  Scope& scope_;
  const LocalSet& captured_;
  LoopExits exits_;
  LocalSet on_raise_;  // empty outside `try` and `with`
  bool recording_ = true;
  std::vector<NameUse> uses_;
};

}  // namespace

void analyze_liveness(Body body, const LocalSet& captured, Scope& scope) {
  LocalSet live;
  Liveness(scope, captured).block(body, live);
}

}  // namespace clyth::ast
