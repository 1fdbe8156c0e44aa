#pragma once

#include "frontend/value.hpp"

namespace clyth::frontend {

/// Thrown by `_clyth.answer(value)`. It ends the checking of a kernel that is never run, and exists
/// to tell the host something that compile time knows, such as the type of a function's result.
struct Answer {
  Value value;
};

}  // namespace clyth::frontend
