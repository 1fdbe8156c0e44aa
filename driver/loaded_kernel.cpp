#include "driver/loaded_kernel.hpp"

#include "driver/archive.hpp"

namespace clyth::driver {

LoadedKernel::LoadedKernel(std::span<const std::int64_t> words,
                           std::span<const std::string_view> texts)
    : kernel_(std::make_shared<Precompiled>()) {
  unarchive(words, texts, *kernel_);
}

Plan LoadedKernel::plan(std::span<const CallArgument> arguments, const Geometry& geometry,
                        const Target& target) const {
  return driver::plan(*kernel_, arguments, geometry, target);
}

const std::string& LoadedKernel::name() const { return kernel_->facts.name; }

const std::string& LoadedKernel::argument_name(std::size_t argument) const {
  return kernel_->parameters[argument].name;
}

}  // namespace clyth::driver
