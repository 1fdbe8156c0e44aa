// Proves inequalities between integers.
//
// Everything is of the form `polynomial >= 0`. To prove a goal, the prover picks its newest symbol
// and eliminates it: by a fact that bounds the symbol on the right side (a step of Fourier-Motzkin
// elimination), by trying each value that it can take, or by its interval. Since symbols are
// defined from older ones, goals sink towards those that the launch fixes. A goal over those alone,
// which nothing proves, can be left for the host to test.
#pragma once

#include <span>
#include <vector>

#include "ir/ranges/conditions.hpp"

namespace clyth::ir {

using Facts = std::vector<Polynomial>;

/// An integer that has one value wherever it is in scope.
struct Symbol {
  /// One value that it may have, and what is then true.
  struct Case {
    Polynomial value;
    Facts facts;
  };
  Interval range;  ///< Holds on every path.
  ExprPtr host;    ///< Computes it on the host, if the launch fixes it.
  std::vector<Case> cases;
};

/// Tests that a loop can make before it starts, in place of tests in every iteration.
struct LoopGuard {
  Callback<bool(const Polynomial&)> can_compute;
  Facts tests;
};

class Prover {
 public:
  /// Conditions are taken on only if `launch` meets them, and never without one.
  explicit Prover(const LaunchValues* launch);

  Polynomial add_symbol(Symbol symbol);
  [[nodiscard]] const Symbol& symbol(SymbolId id) const { return symbols_[id]; }
  /// Bounds that hold on every path, and the tighter ones that the facts give on this one.
  [[nodiscard]] Interval bounds(const Polynomial& value) const;
  [[nodiscard]] Interval bounds_here(const Polynomial& value) const;
  [[nodiscard]] bool is_fixed(const Polynomial& value) const;

  /// Facts are a stack, which follows the nesting of the program.
  void learn(const Polynomial& fact);
  void learn(const Facts& facts);
  [[nodiscard]] std::size_t mark() const { return facts_.size(); }
  [[nodiscard]] Facts facts_since(std::size_t mark) const;
  void forget(std::size_t mark);

  /// Whether `goal >= 0` follows from what is known.
  bool proves(const Polynomial& goal);
  /// Whether all the goals follow, taking on launch conditions or a loop's tests if need be.
  bool secures(std::span<const Polynomial> goals, LoopGuard* guard);
  /// Takes on the condition that a symbol of the launch lies in a range, if the launch meets it.
  bool confines(const Polynomial& symbol, Interval range);

  [[nodiscard]] LaunchConditions conditions() const;

 private:
  struct Fact {
    Polynomial value;
    /// The intervals that it narrowed, as they were.
    std::vector<std::pair<SymbolId, Interval>> widened;
    std::size_t serial = 0;
    bool in_use = false;  ///< Using one twice in a proof gains nothing.
  };
  struct Search {
    bool may_assume = false;
    LoopGuard* guard = nullptr;
    int budget = 0;
    Facts needs;
  };

  void narrow_ranges(Fact& fact);
  bool search(const Polynomial& goal, Search& state, int depth);
  bool eliminate(const Polynomial& goal, SymbolId id, Search& state, int depth);
  bool by_facts(const Polynomial& goal, SymbolId id, const Polynomial& weight, int sign,
                Search& state, int depth);
  bool by_cases(const Polynomial& goal, SymbolId id, const Polynomial& factor, Search& state,
                int depth);
  bool launch_meets(const Polynomial& value, Interval range);
  void assume(const Polynomial& condition);

  const LaunchValues* launch_;
  std::vector<Symbol> symbols_;
  std::vector<Interval> ranges_here_;
  std::vector<Fact> facts_;
  std::vector<std::vector<std::size_t>> facts_about_;
  std::vector<LaunchConditions::Condition> asked_;
  std::size_t serials_ = 0;
  /// The latest goals that had no proof, each with the newest fact about its symbols. Unrolled
  /// loops ask the same again and again.
  std::vector<std::pair<Polynomial, std::size_t>> unproven_;
};

}  // namespace clyth::ir
