// The abstract interpreter behind apply_ranges. It walks the program once in execution order,
// holding each integer as a polynomial that equals it, and rewrites as it goes. A result that may
// have wrapped, or that no polynomial expresses, becomes a new symbol.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "ir/ranges/prover.hpp"
#include "ir/ranges/ranges.hpp"

namespace clyth::ir {

/// What is known about a value. Null stands for nothing.
struct Knowledge {
  Polynomial value;  ///< Of an integer.
  Interval range;    ///< Of that, on the path where it was computed.
  /// Of a bool: what each outcome tells, if it can happen at all.
  std::optional<Facts> if_true;
  std::optional<Facts> if_false;
  std::vector<Polynomial> extents;  ///< Of an array.
};
using Known = std::shared_ptr<const Knowledge>;

struct Analyzed {
  ExprPtr expr;
  Known known;
};

class RangeAnalyzer {
 public:
  RangeAnalyzer(Program& program, const RangeOptions& options);
  LaunchConditions run();

 private:
  /// A point to which variables and facts can be rolled back.
  struct Mark {
    std::size_t changes = 0;
    std::size_t facts = 0;
  };
  /// What one path has changed and learnt since a Mark.
  struct Path {
    std::map<VarId, Known> changes;
    Facts facts;
  };
  /// A loop or block, or the function for its returns, and the paths that have jumped to it.
  struct Target {
    Label label = -1;
    Mark mark;
    std::vector<Path> breaks;
    std::vector<Path> continues;
  };
  /// One call of a function. Its results are held as variables after its own.
  struct Frame {
    Function function;
    std::vector<Known> variables;
    std::vector<std::pair<VarId, Known>> undo;
    std::vector<Target> targets;
    /// The counters and temporaries of finished loops. A jump out keeps what is known of them.
    std::set<VarId> out_of_scope;
  };
  /// A guess about a variable at a loop's head, kept if every iteration preserves it.
  struct Invariant {
    enum class Kind : std::uint8_t { Rises, Falls, NotNegative, Small, Paced };
    VarId variable = 0;
    Kind kind = Kind::Rises;
    Polynomial entry;
    Int128 pace = 0;  ///< The most that a Paced variable rises in one iteration.
  };
  /// A For loop's bounds, and its counter at the head.
  struct Counting {
    Polynomial start;
    Polynomial stop;
    Polynomial step;
    int direction = 0;
    Polynomial counter;
  };

  // values.cpp
  Analyzed analyze(const ExprPtr& expr, bool wanted = false);
  Analyzed analyze_logical(const ExprPtr& expr, bool wanted);
  Analyzed analyze_select(const ExprPtr& expr);
  Analyzed analyze_comparison(const ExprPtr& expr, bool wanted);
  Analyzed analyze_below(const ExprPtr& expr, bool wanted);
  Analyzed analyze_ratio(const ExprPtr& expr);
  Known know_query(Query which, int dimension);
  Known know_argument(const ExprPtr& host);
  Known know_nothing(const Type* type);
  [[nodiscard]] Known know(Polynomial value) const;
  /// By intervals alone: it is asked of every value, and a failed proof is slow.
  [[nodiscard]] bool fits_int32(const Polynomial& value) const;
  static Analyzed decided(bool outcome);
  Polynomial unknown(Interval range) { return prover_.add_symbol({range}); }
  bool lies_in(const Polynomial& value, Interval range);
  bool secures(std::initializer_list<Polynomial> goals);
  bool is_exact_in_double(const Polynomial& value);

  // arithmetic.cpp
  Analyzed analyze_integer(const ExprPtr& expr);
  Analyzed result(const ExprPtr& expr, Polynomial value);
  Analyzed checked_result(const ExprPtr& expr, const Polynomial& value);
  Analyzed analyze_division(const ExprPtr& expr, const Analyzed& a, const Analyzed& b);
  Analyzed analyze_bits(const ExprPtr& expr, const Polynomial& a, const Polynomial& b);
  Analyzed analyze_wrap(const Analyzed& index, const Analyzed& length, bool is_index);
  Polynomial quotient(const Polynomial& a, const Polynomial& b);
  Polynomial extreme(Op op, const Polynomial& a, const Polynomial& b);
  /// The one symbol for an operation on these operands.
  Polynomial derive(Op op, const Polynomial& a, const Polynomial& b, Symbol symbol);
  /// Computes a polynomial in 64 bits, given an expression for each symbol. Null if it may
  /// overflow.
  ExprPtr express(const Polynomial& value, Callback<ExprPtr(SymbolId)> expr_of);
  /// The same for `value >= 0`, as a comparison of two sums.
  ExprPtr express_test(const Polynomial& value, Callback<ExprPtr(SymbolId)> expr_of);

  // statements.cpp
  /// These append to `out`, and say whether control reaches the end.
  bool visit(const Body& body, Body& out);
  bool visit(const Stmt& stmt, Body& out);
  bool visit_check(const Check& check, Span span, Body& out);
  bool visit_if(const If& branch, Span span, Body& out);
  bool visit_invoke(const Invoke& invoke, Span span, Body& out);
  /// Makes an analyzed copy of a function. Gives its results, or nothing if it never returns.
  std::optional<std::vector<Known>> visit_function(const Function& function,
                                                   const std::vector<Known>& arguments,
                                                   Function& analyzed);
  void assign(VarId variable, Known known);
  void set(VarId variable, Known known);
  [[nodiscard]] Mark mark() const;
  [[nodiscard]] Path path_since(Mark mark) const;
  void add_jump(std::vector<Path>& paths, Mark mark) const;
  /// Only the results outlive a function, so its paths hold nothing else.
  void add_return();
  void roll_back(Mark mark);
  /// Continues from where paths meet, all of which started at the current point.
  bool meet(const std::vector<Path>& paths);
  Known meet_values(const Type* type, const std::vector<Known>& values,
                    const std::vector<Path>& paths);

  // loops.cpp
  bool visit_while(const Stmt& stmt, Body& out);
  bool visit_for(const Stmt& stmt, Body& out);
  /// Analyzes a loop's iterations into `loop`, a copy without a body. Gives the paths out of it.
  std::vector<Path> iterate(const Stmt& stmt, Stmt& loop, Counting* counting);
  std::vector<Invariant> guess_invariants(const Stmt& stmt, const std::vector<VarId>& assigned,
                                          const Counting* counting);
  Facts goals_of(const Invariant& invariant, const Polynomial& value, const Counting* counting,
                 const Polynomial& counter);
  void enter_head(const std::vector<VarId>& assigned, const std::vector<Invariant>& invariants,
                  Counting* counting);
  std::optional<Path> enter_body(const Stmt& stmt, Stmt& loop, const Counting* counting,
                                 Mark start);
  /// Gives each copy of a loop its own temporaries, so that they can be folded.
  static void separate_loop_copies(Function& function);
  ExprPtr expression_for(SymbolId id, const Function& function,
                         const std::vector<Known>& variables);

  Program& program_;
  const RangeOptions options_;
  Prover prover_;
  Frame* frame_ = nullptr;
  LoopGuard* guard_ = nullptr;
  std::vector<Fault::Caller> callers_;
  std::map<std::pair<Query, int>, Polynomial> queries_;
  struct Derived {
    Op op;
    Polynomial a;
    Polynomial b;
    Polynomial value;
  };
  /// By the newest symbol of the first operand.
  std::multimap<SymbolId, Derived> derived_;
  std::set<std::tuple<const Stmt*, VarId, Invariant::Kind>> refuted_;
  std::vector<Function> copies_;
  std::size_t visited_ = 0;
};

}  // namespace clyth::ir
