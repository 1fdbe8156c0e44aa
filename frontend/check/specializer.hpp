#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "frontend/check/check.hpp"
#include "frontend/frontend.hpp"

namespace clyth::frontend {

/// Makes one IR function for each Python function and structure of its arguments.
class Specializer {
 public:
  Specializer(Settings chosen, bool at_compile_time);

  /// Calls a closed function, with one argument for each parameter.
  Value call(Context& caller, const Value& function, const std::vector<Value>& arguments,
             Span span);
  Specialization specialize_kernel(const Value& kernel, std::span<const Value> arguments);

  const ast::Scope& scope_of(const ast::Node& function);
  int add_fault(ir::Fault fault);
  /// A table in constant memory with these values.
  ExprPtr table(std::string name, DType element, std::vector<Number> values);

  const Settings settings;
  const bool evaluating;
  std::size_t steps = 0;
  std::size_t statements = 0;
  std::vector<ir::Fault::Caller> calls;

 private:
  struct Instance {
    Value signature;  ///< A tuple of the function and its arguments.
    int index = 0;    ///< In the program.
    bool finished = false;
    /// Its leaves are Arguments for results, and Reads for array parameters. Empty if the
    /// function never returns.
    std::optional<Value> result;
    std::vector<Diagnostic> warnings;
  };

  Instance& instantiate(const Value& signature, Span span);
  void check_function(Instance& instance);
  Value run(const Value& signature);
  void enter(Context& ctx, const Value& signature, bool is_kernel);
  void within_call(const Closure& callee, Span span, ir::Callback<void()> work);

  ir::Program program_;
  std::deque<Instance> instances_;
  std::unordered_map<const ast::Node*, std::vector<Instance*>> by_function_;
  std::unordered_map<const ast::Node*, ast::Scope> scopes_;
};

}  // namespace clyth::frontend
