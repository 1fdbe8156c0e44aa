#pragma once

#include <cstdint>
#include <string_view>

namespace clyth::ast {

// clang-format off
enum class Tok : std::uint8_t {
  End, Newline, Indent, Dedent,
  Error,  // The lexer has reported something on this logical line. No rule accepts it.
  Name, Integer, Float, String,
  FStringStart, FStringText, FStringColon, FStringEnd,

  // Binary operators, in the order of ast::Operator.
  Plus, Minus, Star, At, Slash, Percent, StarStar, LessLess, GreaterGreater, Bar, Caret, Ampersand,
  SlashSlash,
  // The first six of ast::Comparison.
  EqualEqual, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  AugmentedAssign,
  LeftParen, LeftBracket, LeftBrace, RightParen, RightBracket, RightBrace,
  Comma, Colon, Semicolon, Dot, Ellipsis, Equal, Walrus, Arrow, Tilde, Bang,

  // Keywords. Those from Assert on occur only at the start of a statement.
  False, None, True, And, As, Async, Await, Else, For, From, If, Import, In, Is, Lambda, Not, Or,
  Yield,
  Assert, Break, Class, Continue, Def, Del, Elif, Except, Finally, Global, Nonlocal, Pass, Raise,
  Return, Try, While, With,
};
// clang-format on

struct Token {
  Tok kind;
  Tok op = Tok::End;  ///< Of an AugmentedAssign.
  bool ascii = true;  ///< Of a Name.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

constexpr bool is_layout(Tok kind) { return kind <= Tok::Dedent; }
constexpr bool is_keyword(Tok kind) { return kind >= Tok::False; }
constexpr bool is_opener(Tok kind) { return kind >= Tok::LeftParen && kind <= Tok::LeftBrace; }
constexpr bool is_closer(Tok kind) { return kind >= Tok::RightParen && kind <= Tok::RightBrace; }

constexpr int distance(Tok from, Tok to) { return static_cast<int>(to) - static_cast<int>(from); }
constexpr Tok closer_of(Tok opener) {
  return static_cast<Tok>(static_cast<int>(opener) + distance(Tok::LeftParen, Tok::RightParen));
}
constexpr char bracket_char(Tok bracket) {
  return std::string_view("([{)]}")[distance(Tok::LeftParen, bracket)];
}

// Unlike those of <cctype>, these do not depend on the locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_ascii(char c) { return (c & 0x80) == 0; }
constexpr bool is_ascii_name_char(char c) {
  return (c >= 'a' && c <= 'z') || c == '_' || (c >= 'A' && c <= 'Z') || is_digit(c);
}
/// Sixteen for what is not a digit in any base up to that.
constexpr int digit_value(char c) {
  if (is_digit(c)) return c - '0';
  return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : 16;
}

/// How a string literal opens: its prefix and its quotes.
struct StringStyle {
  bool raw = false;
  bool bytes = false;
  bool formatted = false;
  bool legacy_unicode = false;
  std::uint32_t prefix_size = 0;
  std::string_view quotes;

  /// `text` starts with the literal.
  static constexpr StringStyle of(std::string_view text) {
    StringStyle style;
    for (; text[0] != '"' && text[0] != '\''; text.remove_prefix(1), ++style.prefix_size) {
      style.raw |= to_lower(text[0]) == 'r';
      style.bytes |= to_lower(text[0]) == 'b';
      style.formatted |= to_lower(text[0]) == 'f';
      style.legacy_unicode |= text[0] == 'u';
    }
    const bool triple = text.size() >= 3 && text[1] == text[0] && text[2] == text[0];
    style.quotes = text.substr(0, triple ? 3 : 1);
    return style;
  }
};

}  // namespace clyth::ast
