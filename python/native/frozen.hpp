// Functions and other compile-time values that are kept for later, as the algorithms need them.
#pragma once

#include <memory>

#include "capture.hpp"

namespace clyth::python {

/// A Python value as the compiler first saw it. Its constant keeps all that it refers to alive.
struct Frozen {
  Constant constant;
  const Capture* capture = nullptr;  ///< Null for one that was made from text.
  const Snapshot* snapshot = nullptr;
};

}  // namespace clyth::python
