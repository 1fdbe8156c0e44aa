// A call's arguments, matched to the kernel's parameters and converted as its annotations say.
#pragma once

#include <span>
#include <vector>

#include "driver/definition.hpp"
#include "driver/launch_arguments.hpp"

namespace clyth::driver {

/// Converts a scalar for a parameter with a scalar annotation, or none. Throws ArgumentError.
Number convert_scalar(const KernelDefinition::State& kernel, const Parameter& parameter,
                      Number value);

/// The value of a run-time parameter, as the front end takes it.
frontend::Value placeholder(const ir::Type* type, bool weak, std::size_t parameter);

class BoundArguments final : public LaunchArguments {
 public:
  /// Throws ArgumentError. The kernel's mutex must be held.
  BoundArguments(KernelDefinition::State& kernel, std::span<const CallArgument> arguments,
                 Plan& plan);

  /// Takes the arguments again, after changes that PlannedCall allows.
  void rebind();
  /// Takes the changed argument of a parameter that is a run-time number.
  void renumber(std::size_t parameter) { take_number(parameter, *given<Number>(parameter)); }

  /// For expressions in `bind`.
  frontend::Value lookup(std::size_t parameter);
  /// What the front end specializes on.
  [[nodiscard]] std::vector<frontend::Value> signature() const;
  [[nodiscard]] bool matches(std::span<const frontend::Value> signature) const;

  /// Makes compile-time values of the integers in groups or, if they are already, of the other
  /// numbers there. False if none was left.
  bool fix_numbers();

  /// From now on, the signature tells the front end which arrays are one and the same. False if no
  /// two are.
  bool identify_twins();

  [[nodiscard]] std::string name(std::size_t parameter) const override;
  [[nodiscard]] Location place(std::size_t parameter) const override;
  void bind_sizes(std::size_t which, Shape& sizes) override;
  /// Of an item: like the parameter that it is part of, with no annotation.
  [[nodiscard]] const Parameter& declared(std::size_t parameter) const;

 private:
  void find_items(std::size_t own);
  void resolve(std::size_t parameter);
  void take_constant(std::size_t parameter, const Constant& constant);
  void take_number(std::size_t parameter, const Number& number);
  void take_vector(std::size_t parameter, std::vector<Number> lanes);
  void take_array(std::size_t parameter, const ArrayLayout& layout);
  void take_shared(std::size_t parameter, const Shared& shared);
  void take_group(std::size_t parameter);
  /// A group as the front end takes it, of what `value_of_item` gives.
  [[nodiscard]] frontend::Value compose(
      std::size_t parameter, ir::Callback<frontend::Value(std::size_t)> value_of_item) const;
  [[noreturn]] void contradict(std::size_t parameter, std::string_view given,
                               std::string hint = {}) const;
  /// Zero leaves an array the identity that its position gives it.
  [[nodiscard]] frontend::Identity identity_of(std::size_t parameter) const;
  [[nodiscard]] frontend::Value signature_of(std::size_t parameter) const;

  KernelDefinition::State& kernel_;
  bool has_fixed_numbers_ = false;
  std::vector<Parameter> items_;         ///< What `declared` gives for each item.
  std::vector<std::size_t> first_item_;  ///< For each of Plan::values. Empty if there is no item.
};

}  // namespace clyth::driver
