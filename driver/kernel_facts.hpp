// What the launch rules need to know about a kernel, whether or not there is a compiler at hand.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clyth/compiler.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/analysis/work_items.hpp"

namespace clyth::driver {

inline constexpr std::array<std::string_view, 3> kSizeNames{"global_work_size", "local_work_size",
                                                            "global_work_offset"};

/// What holds whatever the types of its arguments.
struct KernelFacts {
  std::string name;
  std::shared_ptr<const Location> location;  ///< Of its `def`.
  bool is_task = false;
  FloatMode fp = FloatMode::Default;
  Tuning tuning;

  /// Throws ArgumentError at the kernel's `def`.
  [[noreturn]] void refuse(std::string exception, std::string message,
                           std::string hint = {}) const {
    throw ArgumentError(
        std::move(exception),
        {.message = std::move(message), .location = *location, .hint = std::move(hint)});
  }
};

/// What it does with arguments of some types.
struct Usage {
  bool cooperative = false;
  ir::WorkItemUse work_items;
  std::vector<ir::ArrayUse> uses;  ///< By Op::Argument, up to the last run-time one.
  /// A place whose result would be wrong if arrays with different identities overlapped.
  std::optional<ir::Span> assumes_apart;
};

}  // namespace clyth::driver
