// Questions that a host asks of the type checker.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "clyth/compiler.hpp"

namespace clyth {

/// What the kernel gives to `_clyth.answer` when it is checked for these arguments. No code is
/// generated, and the answer is kept for arguments of the same types. Throws as `plan` does.
Constant answer_of(const KernelDefinition& kernel, std::span<const CallArgument> arguments);

/// The element that a type such as `float32`, `int` or a record's dtype stands for.
std::optional<DType> as_dtype(const Constant& type);

}  // namespace clyth
