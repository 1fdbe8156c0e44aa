// What a kernel's declaration says, checked and ready for launches.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clyth/compiler.hpp"
#include "driver/choices.hpp"
#include "driver/kernel_facts.hpp"
#include "driver/shelf.hpp"
#include "frontend/frontend.hpp"

namespace clyth {
namespace driver {

struct Specialization;

/// The value of a `bind`: a constant, or an expression or function of the kernel's parameters.
class BoundValue {
 public:
  BoundValue(frontend::Declaration::Entry entry, const frontend::Closure& kernel, bool is_size);

  /// Gives a parameter's value, by its index. An array is an Outline.
  using Lookup = ir::Callback<frontend::Value(std::size_t)>;
  /// Keeps the last result, and gives it again while what it read is the same.
  frontend::Value evaluate(Lookup lookup);
  /// A function and the arguments for which it gives the value, which must be one that is computed.
  /// `lookup` may give run-time values.
  [[nodiscard]] std::pair<frontend::Value, std::vector<frontend::Value>> as_call(
      Lookup lookup) const;
  /// As the user wrote it.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] ir::Span span() const { return entry_.span; }

 private:
  frontend::Value compute(Lookup lookup);

  frontend::Declaration::Entry entry_;
  const frontend::Closure* kernel_;
  bool is_computed_ = false;
  std::vector<std::pair<std::size_t, frontend::Value>> inputs_;
  std::optional<frontend::Value> result_;
  bool busy_ = false;
};

struct Parameter {
  const ast::Parameter* syntax = nullptr;
  std::optional<frontend::TypeSpec> annotation;
  std::optional<frontend::Value> fallback;
  std::optional<BoundValue> bound;
  bool is_const = false;
};

}  // namespace driver

struct KernelDefinition::State : driver::KernelFacts {
  /// `overrides` replace the options in the function's declaration. Throws CompileError.
  State(frontend::Value kernel, std::string kernel_name, const Options& overrides);

  [[nodiscard]] const frontend::Closure& closure() const { return function.closure(); }
  using KernelFacts::refuse;
  /// Throws ArgumentError at a parameter.
  [[noreturn]] void refuse(std::string exception, std::string message, std::string hint,
                           const driver::Parameter* parameter) const;

  const frontend::Value function;
  std::vector<std::string> names;
  std::vector<driver::Parameter> parameters;
  std::array<std::optional<driver::BoundValue>, driver::kSizeNames.size()> sizes;
  bool checked = true;
  bool optimize = true;
  frontend::Settings settings;
  std::string choices;  ///< Set by driver::with_choices, to describe them.
  driver::Winners winners;

  /// Guards the bound values and the specializations.
  std::mutex mutex;
  std::vector<std::shared_ptr<driver::Specialization>> specializations;  ///< Latest used first.
  driver::Shelf shelf;  ///< Last, since what lies on it refers to the rest.
};

}  // namespace clyth
