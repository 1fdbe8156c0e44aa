// A kernel whose variants were compiled when its program was built, and how a launch is planned for
// it. It follows the same rules as any other, and needs no compiler.
#pragma once

#include <array>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver/compiled.hpp"
#include "driver/kernel_facts.hpp"
#include "driver/launch_arguments.hpp"

namespace clyth::driver {

/// A `bind` or a default, as expressions for the host.
struct Formula {
  struct Raise {
    ir::ExprPtr condition;
    std::string exception;
  };
  std::vector<ir::ExprPtr> values;  ///< Empty if there is no such `bind` or default.
  std::vector<Raise> raises;
  Location location;
};

struct Precompiled {
  /// A run-time parameter, or an item of one.
  struct Parameter {
    std::string name;
    Location location;
    const ir::Type* type = nullptr;
    std::size_t index = 0;  ///< As an Op::Argument.
    Formula fallback;       ///< A number, or the size of local memory.
  };

  KernelFacts facts;
  Usage usage;
  std::vector<Parameter> parameters;  ///< In the order of a call's arguments.
  std::array<Formula, kSizeNames.size()> sizes;
  /// A launch takes the first that it fits. The last of each style assumes nothing.
  std::vector<Compiled> variants;

  /// What the spans and expressions point to, after `unarchive`.
  std::vector<std::shared_ptr<const ir::SourceFile>> lines;
  std::list<ir::Builtin> builtins;
};

class PrecompiledArguments final : public LaunchArguments {
 public:
  /// Takes one argument for each parameter, of its kind. A number has its type too, and a Group
  /// stands for one that is left to its fallback. Throws ArgumentError.
  PrecompiledArguments(const Precompiled& kernel, std::span<const CallArgument> arguments,
                       Plan& plan);

  [[nodiscard]] std::string name(std::size_t parameter) const override;
  [[nodiscard]] Location place(std::size_t parameter) const override;
  void bind_sizes(std::size_t which, Shape& sizes) override;

 private:
  [[nodiscard]] const Precompiled::Parameter& declared(std::size_t parameter) const;
  void take(const Precompiled::Parameter& parameter, const CallArgument& argument);
  void fall_back(std::size_t parameter);
  void fall_back_for(const ir::Expr& expr);
  std::vector<Number> evaluate(const Formula& formula, std::string_view subject);

  const Precompiled& kernel_;
  std::vector<std::size_t> waiting_;  ///< The parameters whose fallbacks are being worked out.
};

/// As KernelDefinition::plan.
Plan plan(const Precompiled& kernel, std::span<const CallArgument> arguments,
          const Geometry& geometry, const Target& target);

}  // namespace clyth::driver
