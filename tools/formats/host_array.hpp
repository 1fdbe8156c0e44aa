#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clyth/dtype.hpp"

namespace clyth::tools {

/// A dense array in the host's memory and byte order. Vector lanes count as a last axis.
struct HostArray {
  DType dtype;  ///< A scalar or a record.
  std::vector<std::int64_t> shape;
  bool fortran_order = false;
  std::string bytes;

  [[nodiscard]] std::int64_t size() const {
    return static_cast<std::int64_t>(bytes.size()) / dtype.size();
  }
  /// The bytes that the shape calls for. Empty when that overflows.
  [[nodiscard]] std::optional<std::int64_t> expected_bytes() const;
  /// In bytes.
  [[nodiscard]] std::vector<std::int64_t> strides() const;
  /// The scalar element that starts at a byte.
  [[nodiscard]] Number at(std::int64_t offset) const {
    return Number::load(dtype.scalar, bytes.data() + offset);
  }
  /// As Python prints the tuple: "(3,)".
  [[nodiscard]] std::string shape_text() const;
};

}  // namespace clyth::tools
