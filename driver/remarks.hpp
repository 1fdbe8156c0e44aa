// What range analysis left of a kernel's checks and wide arithmetic, for its author.
#pragma once

#include <string>
#include <vector>

#include "driver/compiled.hpp"
#include "driver/pipeline.hpp"

namespace clyth::driver {

struct Remark {
  enum class Kind : std::uint8_t { Kept, Hoisted, Removed, Wide };
  Kind kind = Kind::Kept;
  ir::Span span;  ///< In the user's source, never the library's.
  std::string text;
};

/// A check gets one remark, however many copies of it the optimizer made.
std::vector<Remark> remark_on_checks(const Checked& checked, const Compiled& compiled);
std::vector<Remark> remark_on_widths(const Compiled& compiled);

}  // namespace clyth::driver
