// A kernel's parameters ahead of time, when there are types and no arguments.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/definition.hpp"

namespace clyth::driver {

/// The kernel's mutex must be held. Everything here throws CompileError.
class Signature {
 public:
  Signature(KernelDefinition::State& kernel, const TranslationUnit& unit);

  /// What the front end specializes on.
  std::vector<frontend::Value> resolve_all();
  /// A bound value, if the compile-time parameters decide it.
  std::optional<frontend::Value> evaluate(BoundValue& bound);
  /// What the unit says of a parameter.
  [[nodiscard]] const std::optional<frontend::Value>& given(std::size_t parameter) const {
    return given_[parameter];
  }

  /// Of an Op::Argument, which is a parameter or an item of one.
  [[nodiscard]] const std::string& name(int argument) const { return names_[argument]; }
  [[nodiscard]] ir::Span span(int argument) const { return spans_[argument]; }
  [[nodiscard]] const frontend::Value& value(int argument) const { return *values_[argument]; }

 private:
  using Value = frontend::Value;

  std::optional<Value> resolve(std::size_t i);
  /// Each type in a group becomes a run-time parameter of its own.
  Value declare_items(const Constant& constant, const std::string& name, ir::Span span);
  [[nodiscard]] Value placeholder_for(frontend::TypeSpec type, ir::Space space,
                                      std::size_t i) const;
  [[noreturn]] void contradict(const Parameter& parameter, const std::string& given) const;
  Value run_time_parameter(std::size_t i, frontend::TypeSpec type, ir::Space space);
  Value interpret(std::size_t i, const Value& value);

  KernelDefinition::State& kernel_;
  std::vector<std::optional<Value>> given_;
  /// Of the parameters, and then of their items.
  std::vector<std::string> names_;
  std::vector<ir::Span> spans_;
  std::vector<std::optional<Value>> values_;
};

/// What a constant that is bound to kSizeNames[which] says. None gives no sizes.
Shape constant_sizes(const frontend::Value& value, std::size_t which, ir::Span span);

}  // namespace clyth::driver
