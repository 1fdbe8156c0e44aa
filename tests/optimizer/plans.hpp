// Plans for launches that no device runs.
#pragma once

#include "clyth/compiler.hpp"

namespace clyth {

inline KernelDefinition define(const std::string& text, const Options& options = {}) {
  return Module::from_string("import math\nimport clyth\nimport clyth.runtime as clrt\n" + text)
      .kernel("k", options);
}

inline CallArgument array(Shape shape, Scalar scalar = Scalar::Float32) {
  static std::uintptr_t allocations = 0;
  return {{},
          ArrayLayout{.dtype = {scalar}, .shape = std::move(shape), .allocation = ++allocations}};
}

inline CallArgument integer(std::int64_t value) { return {{}, Number::python_int(value)}; }

inline Plan plan(const KernelDefinition& kernel, const std::vector<CallArgument>& arguments,
                 const Geometry& geometry = {}, const Target& target = {}) {
  return kernel.plan(arguments, geometry, target);
}

}  // namespace clyth
