// The front end's entry points: from a Python function and its arguments' types to IR.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/value.hpp"
#include "ir/program.hpp"

namespace clyth::frontend {

struct Settings {
  Scalar real = Scalar::Float64;  ///< What Python's `float` is.
  bool asserts = true;
  bool is_exact = false;         ///< Sums of arrays add in NumPy's order.
  bool skips_debugging = false;  ///< Skips `breakpoint()`, and a `print` that does not compile.
};

struct Specialization {
  ir::Program program;
  std::vector<Diagnostic> warnings;
  /// Code that is right only if arrays with different identities do not overlap.
  std::optional<Span> assumes_apart;
};

/// Checks a kernel, given a value for each parameter. A run-time one has an Op::Argument as its
/// leaf, which becomes the `host` of the kernel's parameter. An array's identity is one more than
/// that leaf's index, unless it has one.
Specialization specialize(const Value& kernel, std::span<const Value> arguments, Settings settings);

/// Evaluates an expression at compile time. Its names come from `visible`, and the functions that
/// it defines see `globals`.
Value evaluate_constant(const ast::Expr& node, std::shared_ptr<const ast::Tree> tree,
                        Namespace& visible, std::shared_ptr<Namespace> globals);
/// The same for the text of an expression. `origin` stands for its file in diagnostics.
Value evaluate_text(std::string_view text, std::string origin, std::shared_ptr<Namespace> names);
/// Calls a function at compile time.
Value call_constant(const Value& function, const std::vector<Value>& arguments, Span span);

/// The type that a parameter's annotation gives, if it gives one.
std::optional<TypeSpec> annotation_of(const Closure& function, const ast::Parameter& parameter);
std::optional<Value> default_of(const Value& function, const ast::Parameter& parameter);

/// Which argument goes to which parameter, by Python's rules. Arguments are numbered with the
/// positional ones first.
struct Matching {
  static constexpr int kMissing = -1;
  std::vector<int> arguments;  ///< For each parameter.
  std::size_t variadic_start = 0;
  std::string error;  ///< Empty on success. Missing arguments are left to the caller.
  std::string hint;
};
Matching match_arguments(const Closure& function, std::size_t positional,
                         std::span<const std::string_view> keywords);

}  // namespace clyth::frontend
