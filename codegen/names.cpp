#include "codegen/names.hpp"

#include <fmt/core.h>

#include <utility>

#include "codegen/prelude.hpp"
#include "ir/builtins.hpp"

namespace clyth::codegen {

std::string legal_name(std::string_view name) {
  std::string result;
  bool in_class = false;
  for (const char c : name) {
    if (std::exchange(in_class, c == '{' || (in_class && c != '}')) || in_class) continue;
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        (byte >= '0' && byte <= '9') || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
    result += byte >= 0x80 ? fmt::format("x{:02x}", byte) : std::string(1, is_plain ? c : '_');
  }
  if (result.empty() || result == "_") return result.empty() ? "value" : "unused";
  const bool starts_badly =
      (result[0] >= '0' && result[0] <= '9') || result.starts_with(kPreludePrefix);
  if (starts_badly || (result[0] == '_' && ir::is_reserved_name(result))) result.insert(0, "v");
  if (ir::is_reserved_name(result)) result += '_';
  return result;
}

std::string comment_text(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    // A backslash, or the trigraph for one, would join the next line to the comment.
    const bool is_plain =
        byte >= ' ' && byte < 0x7f && c != '\\' && !(c == '?' && result.ends_with('?'));
    result += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return result;
}

std::string Names::claim(std::string_view hint) {
  const std::string stem = legal_name(hint);
  std::string name = stem;
  // Past a few, numbering by position keeps thousands of temporaries from taking quadratic time.
  constexpr std::size_t kMostTried = 16;
  for (std::size_t n = 2; !taken_.insert(name).second; ++n) {
    name = legal_name(fmt::format("{}{}{}", stem, stem.ends_with('_') ? "" : "_",
                                  n < kMostTried ? n : n + order_.size()));
  }
  order_.push_back(name);
  return name;
}

void Names::avoid_those_of(std::string_view source) {
  // Comments and macros may hold any brackets, so every word counts, wherever it stands.
  constexpr std::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  for (std::size_t at = source.find_first_of(kLetters); at != std::string_view::npos;) {
    const std::size_t end = source.find_first_not_of(kLetters, at);
    taken_.emplace(source.substr(at, end - at));
    at = source.find_first_of(kLetters, end);
  }
}

void Names::close_scope(std::size_t scope) {
  for (; order_.size() > scope; order_.pop_back()) taken_.erase(order_.back());
}

}  // namespace clyth::codegen
