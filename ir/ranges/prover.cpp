#include "ir/ranges/prover.hpp"

#include <algorithm>

namespace clyth::ir {
namespace {

/// Eliminations in one search, and in one chain of it. Real proofs need a handful.
constexpr int kBudget = 96;
constexpr int kMostDepth = 12;
/// The newest facts about a symbol are the likeliest to help.
constexpr std::size_t kMostFactsTried = 16;
constexpr std::size_t kMostRemembered = 32;
/// More conditions than this would cost a launch more than they save.
constexpr std::size_t kMostConditions = 256;

/// Whether `a >= 0` makes `b >= 0` evident.
bool implies(const Polynomial& a, const Polynomial& b) {
  return a.constant() <= b.constant() && std::ranges::equal(a.terms(), b.terms());
}

bool can_test(const Polynomial& goal, const LoopGuard& guard) {
  // A huge constant comes from a type's bounds, and such a test would never pass.
  constexpr Interval kPlausible{-(1 << 16), 1 << 16};
  return kPlausible.contains(goal.constant()) && guard.can_compute(goal.reduced());
}

}  // namespace

Prover::Prover(const LaunchValues* launch)
    : launch_(launch), symbols_(1), ranges_here_(1), facts_about_(1) {}

Polynomial Prover::add_symbol(Symbol symbol) {
  if (symbol.range.low == symbol.range.high) return symbol.range.low;
  ranges_here_.push_back(symbol.range);
  symbols_.push_back(std::move(symbol));
  facts_about_.emplace_back();
  return Polynomial::symbol(static_cast<SymbolId>(symbols_.size()) - 1);
}

Interval Prover::bounds(const Polynomial& value) const {
  return value.bounds([&](SymbolId id) { return symbols_[id].range; });
}

Interval Prover::bounds_here(const Polynomial& value) const {
  return value.bounds([&](SymbolId id) { return ranges_here_[id]; });
}

void Prover::narrow_ranges(Fact& fact) {
  const Int128 slack = bounds_here(fact.value).high;
  if (slack < 0 || slack >= kUnbounded) return;
  // The sum can fall by `slack` from its highest, so no one term can fall by more.
  for (const auto& [symbols, factor] : fact.value.terms()) {
    if (symbols[1] != 0) continue;
    Interval& range = ranges_here_[symbols[0]];
    const Int128 room = slack / (factor < 0 ? -factor : factor);
    if (room >= range.high - range.low) continue;
    fact.widened.emplace_back(symbols[0], range);
    range = factor > 0 ? Interval{range.high - room, range.high}
                       : Interval{range.low, range.low + room};
  }
}

bool Prover::is_fixed(const Polynomial& value) const {
  bool fixed = true;
  value.for_each_symbol([&](SymbolId id) { fixed = fixed && symbols_[id].host; });
  return fixed;
}

void Prover::learn(const Polynomial& fact) {
  if (!fact.is_valid() || fact.is_constant() || bounds_here(fact).low >= 0) return;
  Polynomial simplest = fact.reduced();
  const auto& related = facts_about_[simplest.terms()[0].symbols[0]];
  for (const std::size_t i : std::span(related).last(std::min(related.size(), kMostFactsTried))) {
    if (implies(facts_[i].value, simplest)) return;
  }
  simplest.for_each_symbol([&](SymbolId id) {
    std::vector<std::size_t>& about = facts_about_[id];
    if (about.empty() || about.back() != facts_.size()) about.push_back(facts_.size());
  });
  narrow_ranges(facts_.emplace_back(Fact{.value = simplest, .serial = ++serials_}));
}

void Prover::learn(const Facts& facts) {
  for (const Polynomial& fact : facts) learn(fact);
}

Facts Prover::facts_since(std::size_t mark) const {
  Facts facts;
  for (const Fact& fact : std::span(facts_).subspan(mark)) facts.push_back(fact.value);
  return facts;
}

void Prover::forget(std::size_t mark) {
  for (; facts_.size() > mark; facts_.pop_back()) {
    for (const auto& [id, range] : facts_.back().widened) ranges_here_[id] = range;
    facts_.back().value.for_each_symbol([&](SymbolId id) {
      std::vector<std::size_t>& about = facts_about_[id];
      if (!about.empty() && about.back() == facts_.size() - 1) about.pop_back();
    });
  }
}

bool Prover::launch_meets(const Polynomial& value, Interval range) {
  for (const auto& asked : asked_) {
    if (!asked.held && asked.value == value && asked.range.low == range.low) return false;
  }
  if (launch_ == nullptr || asked_.size() >= kMostConditions) return false;
  const bool met = range.contains(value.bounds([&](SymbolId id) {
    const Int128 actual = integer_of(evaluate(*symbols_[id].host, *launch_));
    return Interval{actual, actual};
  }));
  if (!met) asked_.push_back({value, range, false});
  return met;
}

void Prover::assume(const Polynomial& condition) {
  for (auto& asked : asked_) {
    if (!asked.held || asked.range.high != kUnbounded) continue;
    if (implies(asked.value, condition)) return;
    if (!implies(condition, asked.value)) continue;
    asked.value = condition;
    return;
  }
  asked_.push_back({condition, {.low = 0}, true});
}

bool Prover::confines(const Polynomial& symbol, Interval range) {
  if (!launch_meets(symbol, range)) return false;
  asked_.push_back({symbol, range, true});
  const SymbolId id = symbol.terms()[0].symbols[0];
  ranges_here_[id] = symbols_[id].range = symbols_[id].range.intersection(range);
  return true;
}

bool Prover::search(const Polynomial& goal, Search& state, int depth) {
  if (!goal.is_valid()) return false;
  const Interval range = bounds_here(goal);
  if (range.low >= 0) return true;
  if (range.high < 0 || depth > kMostDepth || --state.budget < 0) return false;

  SymbolId newest = 0;
  SymbolId newest_varying = 0;
  goal.for_each_symbol([&](SymbolId id) {
    newest = std::max(newest, id);
    if (!symbols_[id].host) newest_varying = std::max(newest_varying, id);
  });
  if (newest_varying != 0) {
    if (state.guard != nullptr && can_test(goal, *state.guard)) {
      Search plain{.may_assume = true, .budget = kBudget};
      if (!search(goal, plain, depth)) plain.needs = {goal};
      state.needs.insert(state.needs.end(), plain.needs.begin(), plain.needs.end());
      return true;
    }
    return eliminate(goal, newest_varying, state, depth);
  }

  const auto follows = [&](const LaunchConditions::Condition& asked) {
    return asked.held && asked.range.high == kUnbounded && bounds(goal - asked.value).low >= 0;
  };
  if (std::ranges::any_of(asked_, follows)) return true;
  if (state.may_assume) {
    // What is known on this path may still settle it, at no cost to the launch.
    Search plain{.budget = kBudget / 4};
    if (eliminate(goal, newest, plain, depth)) return true;
    if (launch_meets(goal, {.low = 0})) {
      state.needs.push_back(goal);
      return true;
    }
    return false;
  }
  return eliminate(goal, newest, state, depth);
}

bool Prover::eliminate(const Polynomial& goal, SymbolId id, Search& state, int depth) {
  const std::optional<Polynomial> factor = goal.coefficient(id);
  if (!factor) return false;
  const std::size_t needs = state.needs.size();
  const auto attempt = [&](bool succeeded) {
    if (!succeeded) state.needs.resize(needs);
    return succeeded;
  };
  const Interval weight = bounds_here(*factor);
  for (const int sign : {1, -1}) {
    if (sign > 0 ? weight.high <= 0 : weight.low >= 0) continue;
    const Polynomial size = sign > 0 ? *factor : -*factor;
    if (attempt(search(size, state, depth + 1) && by_facts(goal, id, size, sign, state, depth))) {
      return true;
    }
  }
  return attempt(by_cases(goal, id, *factor, state, depth));
}

/// `goal` is `sign * weight * symbol + rest`, with a weight that is not negative.
bool Prover::by_facts(const Polynomial& goal, SymbolId id, const Polynomial& weight, int sign,
                      Search& state, int depth) {
  const std::size_t needs = state.needs.size();
  const std::size_t count = facts_about_[id].size();
  for (std::size_t n = count; n-- > count - std::min(count, kMostFactsTried);) {
    const std::size_t i = facts_about_[id][n];
    // Going back from the launch's symbols to a work-item's is slow, and seldom gets anywhere.
    if (facts_[i].in_use || (symbols_[id].host && !is_fixed(facts_[i].value))) continue;
    const std::optional<Polynomial> own = facts_[i].value.coefficient(id);
    if (!own || !own->is_constant() || own->constant() * sign <= 0) continue;
    const Int128 scale = own->constant() * sign;
    // For integers, scale * goal > -scale is enough.
    const Polynomial rest = goal * scale + (scale - 1) - weight * facts_[i].value;
    facts_[i].in_use = true;
    const bool proven = search(rest.reduced(), state, depth + 1);
    facts_[i].in_use = false;
    if (proven) return true;
    state.needs.resize(needs);
  }
  // Its cases say more than its interval, which is their hull.
  if (!symbols_[id].cases.empty()) return false;
  const Int128 bound = sign > 0 ? ranges_here_[id].low : ranges_here_[id].high;
  return search(goal + weight * (Polynomial(bound) - Polynomial::symbol(id)) * sign, state,
                depth + 1);
}

bool Prover::by_cases(const Polynomial& goal, SymbolId id, const Polynomial& factor, Search& state,
                      int depth) {
  const std::size_t outer = mark();
  const auto holds = [&](const Symbol::Case& one) {
    learn(one.facts);
    const bool proven =
        search(goal + factor * (one.value - Polynomial::symbol(id)), state, depth + 1);
    forget(outer);
    return proven;
  };
  return !symbols_[id].cases.empty() && std::ranges::all_of(symbols_[id].cases, holds);
}

bool Prover::proves(const Polynomial& goal) {
  const Interval range = bounds_here(goal);
  if (range.low >= 0 || range.high < 0) return range.low >= 0;
  std::pair question(goal, asked_.size());
  goal.for_each_symbol([&](SymbolId id) {
    if (!facts_about_[id].empty()) question.second += facts_[facts_about_[id].back()].serial;
  });
  if (std::ranges::count(unproven_, question) > 0) return false;
  Search state{.budget = kBudget};
  if (search(goal, state, 0)) return true;
  if (unproven_.size() == kMostRemembered) unproven_.clear();
  unproven_.push_back(question);
  return false;
}

bool Prover::secures(std::span<const Polynomial> goals, LoopGuard* guard) {
  Facts needs;
  for (const Polynomial& goal : goals) {
    if (proves(goal)) continue;
    if (launch_ == nullptr) return false;
    Search state{.may_assume = true, .budget = kBudget};
    if (!search(goal, state, 0)) {
      state = {.may_assume = true, .guard = guard, .budget = kBudget};
      if (guard == nullptr || !search(goal, state, 0)) return false;
    }
    needs.insert(needs.end(), state.needs.begin(), state.needs.end());
  }
  for (const Polynomial& need : needs) {
    const Polynomial simplest = need.reduced();
    if (is_fixed(simplest)) {
      assume(simplest);
    } else if (std::ranges::none_of(guard->tests, [&](auto& t) { return implies(t, simplest); })) {
      std::erase_if(guard->tests, [&](const Polynomial& t) { return implies(simplest, t); });
      guard->tests.push_back(simplest);
    }
  }
  return true;
}

LaunchConditions Prover::conditions() const {
  LaunchConditions result;
  std::vector<SymbolId> renamed(symbols_.size());
  for (const auto& asked : asked_) {
    Polynomial value = asked.value.constant();
    for (const Polynomial::Term& term : asked.value.terms()) {
      Polynomial product = term.factor;
      for (const SymbolId id : term.symbols) {
        if (id == 0) continue;
        if (renamed[id] == 0) {
          result.symbols.push_back(symbols_[id].host);
          renamed[id] = static_cast<SymbolId>(result.symbols.size());
        }
        product = product * Polynomial::symbol(renamed[id]);
      }
      value = value + product;
    }
    result.conditions.push_back({std::move(value), asked.range, asked.held});
  }
  return result;
}

}  // namespace clyth::ir
