#include "frontend/syntax/repr.hpp"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "frontend/syntax/token.hpp"
#include "frontend/syntax/unicode.hpp"
#include "ir/utf8.hpp"

namespace clyth::ast {
namespace {

void append_escaped(std::string& out, std::uint32_t code) {
  switch (code) {
    case '\n': out += "\\n"; return;
    case '\r': out += "\\r"; return;
    case '\t': out += "\\t"; return;
    default: break;
  }
  if (code < 0x100) {
    out += fmt::format("\\x{:02x}", code);
  } else if (code < 0x10000) {
    out += fmt::format("\\u{:04x}", code);
  } else {
    out += fmt::format("\\U{:08x}", code);
  }
}

}  // namespace

std::string repr_text(std::string_view text, bool is_bytes) {
  const auto has = [&](char c) { return text.find(c) != std::string_view::npos; };
  const char quote = has('\'') && !has('"') ? '"' : '\'';
  std::string out = is_bytes ? "b" : "";
  out += quote;
  while (!text.empty()) {
    const ir::Utf8Char c = ir::first_char(is_bytes ? text.substr(0, 1) : text);
    if (text[0] == quote || text[0] == '\\') out += '\\';
    if ((c.code >= ' ' && c.code < 0x7F) || (c.valid && is_printable(c.code))) {
      out += text.substr(0, c.size);
    } else {
      append_escaped(out, c.code);
    }
    text.remove_prefix(c.size);
  }
  return out + quote;
}

std::string repr(const Integer& integer) {
  // The conversion takes quadratic time, which is why Python too refuses numbers this long.
  constexpr std::size_t kMaxDigits = 15000;
  if (integer.digits.size() > kMaxDigits) return std::string(integer.span.text());

  constexpr std::uint64_t kLimb = 1'000'000'000;
  std::vector<std::uint64_t> limbs{0};  // the least significant first
  for (const char digit : integer.digits) {
    std::uint64_t carry = digit_value(digit);
    for (std::uint64_t& limb : limbs) {
      carry += limb * integer.base;
      limb = carry % kLimb;
      carry /= kLimb;
    }
    if (carry != 0) limbs.push_back(carry);
  }
  std::string out = std::to_string(limbs.back());
  for (std::size_t i = limbs.size() - 1; i-- > 0;) out += fmt::format("{:09}", limbs[i]);
  return out;
}

std::string repr(const Float& number) {
  std::string out = fmt::format("{}", number.value);
  if (number.imaginary) return out + 'j';
  return out.find_first_of(".en") == std::string::npos ? out + ".0" : out;
}

std::string_view repr(SingletonValue value) {
  constexpr std::array kText{"None", "True", "False", "Ellipsis"};
  return kText[static_cast<std::size_t>(value)];
}

}  // namespace clyth::ast
