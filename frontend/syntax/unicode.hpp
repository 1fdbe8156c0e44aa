// The parts of Unicode that Python's syntax depends on.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clyth::ast {

// These three are for characters beyond ASCII.
bool can_start_name(char32_t c);
bool can_continue_name(char32_t c);
bool is_printable(char32_t c);

/// The form NFKC of a valid name. Python compares names in it: the micro sign is a Greek mu.
std::string normalize_name(std::string_view name);

/// The character of `\N{name}`. Knows ASCII, Latin-1, Greek letters, common punctuation and arrows.
std::optional<char32_t> character_named(std::string_view name);

}  // namespace clyth::ast
