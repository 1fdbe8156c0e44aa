// Writes diagnostics to standard error: as text, in colour, or as JSON.
#pragma once

#include <cstdint>
#include <string>

#include "clyth/diagnostic.hpp"

namespace clyth::tools {

enum class Colour : std::uint8_t { Automatic, Always, Never };

struct Reporting {
  bool is_json = false;
  Colour colour = Colour::Automatic;
};

/// The process's settings.
Reporting& reporting();

/// `exception` is what Python would raise, if anything.
void report(Diagnostic diagnostic, const std::string& exception = {});
/// For one that is about no file.
void report(Severity severity, std::string message, std::string hint = {});

}  // namespace clyth::tools
