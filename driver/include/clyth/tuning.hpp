#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clyth {

/// Choices that change a kernel's speed and never its meaning. The compiler makes those that are
/// left at their defaults, and ignores one that a kernel or a device cannot follow.
struct Tuning {
  enum class Style : std::uint8_t {
    Automatic,  ///< By the kind of device.
    Cpu,        ///< Each work-item loops over a box of indices.
    Gpu,        ///< Each takes one index, or a few.
  };
  /// Where the indices of one work-item lie, in the style of a GPU.
  enum class Spread : std::uint8_t {
    Automatic,
    Adjacent,  ///< Side by side along memory, with vector loads and stores where they are aligned.
    Spaced,    ///< Along memory and 64 apart, so that neighbouring work-items fill the gaps.
    Rows,      ///< In successive rows, if the launch has several dimensions.
  };

  Style style = Style::Automatic;
  /// Indices that a work-item runs together: 1, 2, 4, 8 or 16.
  int lanes = 0;
  Spread spread = Spread::Automatic;
  /// A free kernel's work-group, in the style of a GPU, with the dimension along memory first.
  std::vector<std::int64_t> group;
  /// Iterations of an innermost loop that run as one, in the style of a GPU: 1 to 64.
  int unroll = 0;

  /// Reads "style=gpu,lanes=4,spread=rows,group=64x4,unroll=8", or any part of it. Throws Error.
  static Tuning parse(std::string_view text);
  /// What `parse` reads, without the defaults.
  [[nodiscard]] std::string str() const;
  /// Throws Error if a value is none of those listed here.
  void validate() const;

  bool operator==(const Tuning&) const = default;
};

}  // namespace clyth
