// What the fuzz targets share. Any exception but the one that a target expects is a finding.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "clyth/diagnostic.hpp"

namespace clyth::fuzz {

inline std::string text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

inline void require_sound(const Diagnostic& diagnostic) {
  const std::string text = diagnostic.render();
  require(!diagnostic.message.empty() && text.ends_with('\n'), "a diagnostic says something");
  require(text.find('\x1b') == std::string::npos, "a diagnostic sends the terminal no command");
  require(!diagnostic.message.starts_with("internal"), text.c_str());
}

}  // namespace clyth::fuzz
