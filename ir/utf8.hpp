#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace clyth::ir {

struct Utf8Char {
  char32_t code;     ///< The byte itself where the text is not valid.
  std::size_t size;  ///< At least one.
  bool valid;
};

constexpr bool is_utf8_continuation(char byte) { return (byte & 0xC0) == 0x80; }
constexpr bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

/// The character that starts `text`, which is not empty. A surrogate decodes, since Python's
/// strings can hold one, but is not valid.
constexpr Utf8Char first_char(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1, true};
  const Utf8Char invalid{lead, 1, false};
  const std::size_t size = 2U + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (lead < 0xC0 || lead > 0xF4 || size > text.size()) return invalid;
  char32_t code = lead & (0x7FU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (!is_utf8_continuation(text[i])) return invalid;
    code = code << 6U | (text[i] & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[size] || code > 0x10FFFF) return invalid;
  return {code, size, !is_surrogate(code)};
}

inline void append_utf8(std::string& out, char32_t code) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  const unsigned tail = 1U + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  out += static_cast<char>(0xFF80U >> tail | code >> (6 * tail));
  for (unsigned i = tail; i-- > 0;) out += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

constexpr int count_chars(std::string_view text) {
  int count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(first_char(text).size);
  return count;
}

}  // namespace clyth::ir
