// Prints precompiled kernels as a C++ header.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/precompiled.hpp"

namespace clyth::driver {

class HeaderWriter {
 public:
  /// Throws CompileError if C++ cannot have a function of this name.
  void add(Precompiled kernel, const std::string& name);
  [[nodiscard]] std::string finish(std::string_view name_space) const;

 private:
  std::vector<std::string> names_;
  std::string declarations_;
  std::string definitions_;
  bool has_complex_ = false;
};

}  // namespace clyth::driver
