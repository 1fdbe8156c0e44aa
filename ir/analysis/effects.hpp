#pragma once

#include <vector>

#include "ir/program.hpp"

namespace clyth::ir {

/// What running some code may do, with all that it calls.
struct Effects {
  bool fails = false;
  bool writes = false;        ///< Memory other than the function's own private arrays.
  bool synchronizes = false;  ///< Reaches a barrier.
  bool communicates = false;  ///< Uses a barrier, a fence or an atomic.
  bool cooperates = false;    ///< Can tell how work-items are grouped.

  [[nodiscard]] bool is_pure() const { return !fails && !writes && !communicates; }
  Effects& operator|=(const Effects& other);
};

class EffectAnalysis {
 public:
  explicit EffectAnalysis(const Program& program);

  [[nodiscard]] const Effects& of_function(int function) const { return functions_[function]; }
  /// With the statements inside it. `function` is the one that it stands in.
  [[nodiscard]] Effects of(const Stmt& stmt, const Function& function) const;

 private:
  std::vector<Effects> functions_;
};

struct ArrayUse {
  bool read = false;
  bool written = false;
  bool operator==(const ArrayUse&) const = default;
};

/// For each function and variable: what is done to the array, through it or any copy of it.
std::vector<std::vector<ArrayUse>> array_uses(const Program& program);

/// The Load that a Store writes.
const Expr& element_of(const Store& store);
bool is_builtin(const Expr& expr, BuiltinEffect effect);
/// A barrier, or a function of the user's OpenCL C that may hold one.
bool is_barrier(const Expr& expr);

}  // namespace clyth::ir
