// All that the runtime sees of a precompiled kernel.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "clyth/plan.hpp"

namespace clyth::driver {

struct Precompiled;

class LoadedKernel {
 public:
  /// From an Archive, whose `texts` must outlive this. Throws Error if another release made it.
  LoadedKernel(std::span<const std::int64_t> words, std::span<const std::string_view> texts);

  /// As KernelDefinition::plan.
  [[nodiscard]] Plan plan(std::span<const CallArgument> arguments, const Geometry& geometry,
                          const Target& target) const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::string& argument_name(std::size_t argument) const;

 private:
  std::shared_ptr<Precompiled> kernel_;
};

}  // namespace clyth::driver
