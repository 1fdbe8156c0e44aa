// Finds where numbers and strings end. Their values are the parser's business.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/syntax/lexer.hpp"

namespace clyth::ast {
namespace {

// CPython's limits.
constexpr int kMaxFStringDepth = 149;
constexpr int kMaxFieldNesting = 3;

int base_of_prefix(char letter) {
  switch (to_lower(letter)) {
    case 'x': return 16;
    case 'o': return 8;
    case 'b': return 2;
    default: return 10;
  }
}

std::string_view name_of_base(int base) {
  switch (base) {
    case 16: return "hexadecimal";
    case 8: return "octal";
    case 2: return "binary";
    default: return "decimal";
  }
}

// Python still takes `1if x else 2`.
bool may_follow_number(std::string_view word) {
  constexpr std::array<std::string_view, 8> kWords{"and", "else", "for", "if",
                                                   "in",  "is",   "not", "or"};
  return std::find(kWords.begin(), kWords.end(), word) != kWords.end();
}

std::string_view hint_for_suffix(std::string_view suffix) {
  if (suffix == "f" || suffix == "F") return "Python has no 'f' suffix; write 0.5 or float32(0.5)";
  if (suffix.find_first_not_of("uUlL") == std::string_view::npos) {
    return "Python 3 has no suffixes for integers; remove it";
  }
  return {};
}

}  // namespace

// digits: ('_'? digit)+
bool Lexer::lex_digits(int base) {
  const std::uint32_t begin = pos_;
  while (digit_value(peek()) < base || (peek() == '_' && digit_value(peek(1)) < base)) ++pos_;
  return pos_ > begin;
}

// decimal: digits? ('.' digits?)? (('e' | 'E') ('+' | '-')? digits)? ('j' | 'J')?
// Returns whether it is an integer.
bool Lexer::lex_decimal() {
  lex_digits(10);
  const std::uint32_t integer_end = pos_;
  if (peek() == '.') {
    ++pos_;
    if (is_digit(peek())) lex_digits(10);
  }
  if (to_lower(peek()) == 'e') {
    const std::uint32_t digits = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (is_digit(peek(digits))) {
      pos_ += digits;
      lex_digits(10);
    }
  }
  if (to_lower(peek()) == 'j') ++pos_;
  return pos_ == integer_end;
}

void Lexer::lex_number() {
  const std::uint32_t begin = pos_;
  const int base = peek() == '0' ? base_of_prefix(peek(1)) : 10;
  bool is_integer = true;
  bool has_digits = true;
  if (base == 10) {
    is_integer = lex_decimal();
  } else {
    pos_ += 2;
    has_digits = lex_digits(base);
  }
  const std::string_view number = text_.substr(begin, pos_ - begin);

  std::uint32_t size = 0;
  while (is_ascii_name_char(peek(size))) ++size;
  const std::string_view suffix = text_.substr(pos_, size);
  if (!has_digits || (size > 0 && !may_follow_number(suffix))) {
    pos_ += size;
    if (size > 0 && is_digit(suffix[0]) && base != 10) {
      report(begin, pos_,
             fmt::format("invalid digit '{}' in {} literal", suffix[0], name_of_base(base)));
    } else {
      report(begin, pos_, fmt::format("invalid {} literal", name_of_base(base)),
             std::string(has_digits ? hint_for_suffix(suffix) : ""));
    }
  } else if (base == 10 && is_integer && number[0] == '0' &&
             number.find_first_not_of("0_") != std::string_view::npos) {
    report(begin, pos_, "leading zeros are not allowed in a decimal integer",
           "an octal number starts with '0o'");
  }
  emit(is_integer ? Tok::Integer : Tok::Float, begin);
}

// Moves past the closing quotes. Without them, stops at the end of the line or file.
bool Lexer::skip_string_body(std::string_view quotes) {
  for (; !at_end() && (peek() != '\n' || quotes.size() == 3); ++pos_) {
    if (peek() == quotes[0] && looking_at(quotes)) {
      pos_ += quotes.size();
      return true;
    }
    if (peek() == '\\' && pos_ + 1 < text_.size()) ++pos_;
  }
  return false;
}

void Lexer::report_unterminated(std::uint32_t begin, const StringStyle& style) {
  const bool triple = style.quotes.size() == 3;
  const bool escaped = text_.substr(begin, pos_ - begin).find(fmt::format("\\{}", style.quotes)) !=
                       std::string_view::npos;
  report(begin, pos_,
         fmt::format("unterminated {}{}string literal", triple ? "triple-quoted " : "",
                     style.formatted ? "f-" : ""),
         escaped && !triple ? "a quote after a backslash does not end the string" : "");
  if (triple) give_up();
}

void Lexer::lex_string(std::uint32_t begin) {
  const StringStyle style = StringStyle::of(text_.substr(begin));
  pos_ += style.quotes.size();
  if (!style.formatted) {
    if (skip_string_body(style.quotes)) return emit(Tok::String, begin);
    // Inside a field, the quote was probably meant to end the f-string.
    if (fstring_depth_ > 0) throw BrokenFString{};
    return report_unterminated(begin, style);
  }
  if (fstring_depth_ > 0) return lex_fstring(begin, style);

  const std::uint32_t body = pos_;
  const std::size_t tokens = out_.list.size();
  const std::size_t open = brackets_.size();
  try {
    lex_fstring(begin, style);
  } catch (const BrokenFString&) {
    fstring_depth_ = 0;
    if (brackets_.size() > open) {
      const Token brace = out_.list[brackets_[open]];
      report(brace.begin, brace.end, "f-string: '{' was never closed",
             "write '{{' for a literal brace");
      brackets_.resize(open);
    }
    // Go on as if it were a plain string.
    out_.list.resize(tokens);
    if (line_error_ > tokens) {
      emit(Tok::Error, begin);
      line_error_ = out_.list.size();
    }
    if (out_.abandoned_at != UINT32_MAX) return;
    pos_ = body;
    skip_string_body(style.quotes);
    emit(Tok::Error, begin);
  }
}

// fstring: FStringStart (FStringText | field)* FStringEnd
void Lexer::lex_fstring(std::uint32_t begin, const StringStyle& style) {
  if (++fstring_depth_ > kMaxFStringDepth) {
    report(begin, pos_, "too many nested f-strings");
    give_up();
    throw BrokenFString{};
  }
  emit(Tok::FStringStart, begin);
  while (true) {
    lex_fstring_text(style, false);
    if (peek() != '{') break;
    lex_field(style, 1);
  }
  if (!looking_at(style.quotes)) {
    if (peek() == '}') {
      report(pos_, pos_ + 1, "f-string: single '}' is not allowed",
             "write '}}' for a literal brace");
    } else if (fstring_depth_ == 1) {
      report_unterminated(begin, style);
    }
    throw BrokenFString{};
  }
  pos_ += style.quotes.size();
  emit(Tok::FStringEnd, pos_ - style.quotes.size());
  --fstring_depth_;
}

// Stops at a brace that is not doubled, at the closing quotes, or where they are overdue.
void Lexer::lex_fstring_text(const StringStyle& style, bool in_format) {
  const std::uint32_t begin = pos_;
  const auto at_limit = [&] {
    return at_end() || looking_at(style.quotes) || (peek() == '\n' && style.quotes.size() == 1);
  };
  while (!at_limit()) {
    const char c = peek();
    if (c == '{' || c == '}') {
      if (in_format || peek(1) != c) break;
      pos_ += 2;
    } else if (!style.raw && looking_at("\\N{")) {
      while (!at_limit() && peek() != '}') ++pos_;
      if (peek() == '}') ++pos_;
    } else {
      const bool escapes = c == '\\' && pos_ + 1 < text_.size() && peek(1) != '{' && peek(1) != '}';
      pos_ += escapes ? 2 : 1;
    }
  }
  if (pos_ > begin) emit(Tok::FStringText, begin);
}

// field: '{' token* (FStringColon (FStringText | field)*)? '}'
void Lexer::lex_field(const StringStyle& style, int nesting) {
  if (nesting > kMaxFieldNesting) {
    report(pos_, pos_ + 1, "f-string: expressions are nested too deeply");
    throw BrokenFString{};
  }
  const std::size_t outside = brackets_.size();
  ++pos_;
  open_bracket(Tok::LeftBrace);
  while (brackets_.size() > outside) {
    if (!skip_space()) throw BrokenFString{};
    const bool at_top = brackets_.size() == outside + 1;
    if (at_top && (peek() == ')' || peek() == ']')) throw BrokenFString{};
    if (!at_top || peek() != ':') {
      lex_token();
      continue;
    }
    ++pos_;
    emit(Tok::FStringColon, pos_ - 1);
    for (lex_fstring_text(style, true); peek() == '{'; lex_fstring_text(style, true)) {
      lex_field(style, nesting + 1);
    }
    if (peek() != '}' && peek() != '\n') throw BrokenFString{};
  }
}

}  // namespace clyth::ast
