#pragma once

#include <deque>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "frontend/check/check.hpp"
#include "frontend/frontend.hpp"

namespace clyth::frontend {

/// The name of the function that a generator expression stands for.
inline constexpr std::string_view kExpressionName = "<genexpr>";

/// Makes one IR function for each Python function and structure of its arguments.
class Specializer {
 public:
  Specializer(Settings chosen, bool at_compile_time);

  /// Calls a closed function, with one argument for each parameter.
  Value call(Context& caller, const Value& function, const std::vector<Value>& arguments,
             Span span);
  Specialization specialize_kernel(const Value& kernel, std::span<const Value> arguments);
  /// Runs `work` as part of a call, which errors then mention unless `is_elsewhere` is set.
  void within_call(const Closure& callee, Span span, ir::Callback<void()> work,
                   const bool* is_elsewhere = nullptr);

  const ast::Scope& scope_of(const ast::Node& function);
  void use_source(const std::shared_ptr<const ir::SourceFile>& source);
  int add_fault(ir::Fault fault);
  /// A table in constant memory with these values.
  ExprPtr table(std::string name, DType element, std::vector<Number> values);

  const Settings settings;
  const bool evaluating;
  std::size_t statements = 0;
  int serials = 0;
  std::vector<ir::Fault::Caller> calls;
  /// The functions that generator expressions stand for, and the memory of their nodes.
  std::unordered_map<const ast::Node*, const ast::FunctionDef*> expressions;
  std::pmr::monotonic_buffer_resource arena;

 private:
  /// What a call does, in terms of the identities in its signature.
  struct Outcome {
    /// A tuple of the result and of the parameters' objects that it has changed. Its leaves are
    /// Arguments for results, and Reads for array parameters. Empty if it never returns.
    std::optional<Value> values;
    std::set<Identity> changed;
    std::vector<std::pair<Identity, Identity>> aliases;
    bool stores_anywhere = false;
    std::optional<Span> assumes_apart;
  };
  struct Instance {
    Value signature;  ///< A tuple of the function and its arguments.
    int index = 0;    ///< In the program.
    bool finished = false;
    bool runs_in_place = false;
    Outcome outcome;
    std::vector<Diagnostic> warnings;
  };

  Instance& instantiate(const Value& signature, Span span);
  void check_function(Instance& instance);
  Outcome check_body_of(Context& ctx, const Value& signature, bool is_kernel) const;
  Value invoke(Context& caller, const Instance& instance, const Value& given, Span span);

  Budget budget_;
  ir::Program program_;
  std::deque<Instance> instances_;
  std::unordered_map<const ast::Node*, std::vector<Instance*>> by_function_;
  std::unordered_map<const ast::Node*, ast::Scope> scopes_;
};

}  // namespace clyth::frontend
