// The values of string literals: escapes, concatenation and f-strings.
#include <fmt/core.h>

#include "frontend/syntax/parser.hpp"
#include "frontend/syntax/unicode.hpp"
#include "ir/utf8.hpp"

namespace clyth::ast {

/// Collects the pieces of adjacent literals. Text that runs together becomes one String.
class Parser::StringParts {
 public:
  explicit StringParts(Parser& parser) : parser_(parser), values_(parser.tree_.arena) {}

  /// Adds the text in `body`, which is part of `whole`.
  void add_literal(ir::Span whole, ir::Span body, const StringStyle& style, bool doubled_braces) {
    const ir::Span span_before = span_;
    const std::size_t size_before = text_.size();
    extend(whole, style.legacy_unicode);
    const std::string_view text = body.text();
    for (std::size_t i = 0; i < text.size();) {
      const char c = text[i];
      const auto at = static_cast<Offset>(body.begin + i);
      if (style.bytes && !is_ascii(c)) {
        fail({body.file, at, at + 1}, "bytes can contain only ASCII characters");
      }
      if (c == '\\' && !style.raw && i + 1 < text.size()) {
        i += add_escape({body.file, at, body.end}, style.bytes);
      } else {
        text_ += c;
        i += doubled_braces && (c == '{' || c == '}') ? 2 : 1;
      }
    }
    // Text of an f-string that only continues the line is no part of any span.
    if (style.formatted && text_.size() == size_before) span_ = span_before;
  }

  void add_text(ir::Span span, std::string_view text) {
    extend(span, false);
    text_ += text;
  }

  void add_field(const Expr* field) {
    flush();
    values_.push(field);
  }

  const Expr* take_string(bool is_bytes) {
    const Expr* result = parser_.make_at<String>(span_, parser_.keep(text_), is_bytes,
                                                 has_u_prefix_, has_unknown_character_);
    text_.clear();
    return result;
  }

  Exprs take_values() {
    flush();
    return values_.span();
  }

 private:
  void extend(ir::Span span, bool has_u_prefix) {
    if (span_.file == nullptr) {
      span_ = span;
      has_u_prefix_ = has_u_prefix;
      has_unknown_character_ = false;
    }
    span_.end = span.end;
  }

  void flush() {
    if (!text_.empty()) values_.push(take_string(false));
    span_ = {};
  }

  // `rest` starts with a backslash and at least one more character. Returns how many it took.
  std::size_t add_escape(ir::Span rest, bool bytes) {
    constexpr std::string_view kLetters = "\\'\"abfnrtv";
    constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
    const char letter = rest.text()[1];
    if (letter == '\n') return 2;
    if (const auto index = kLetters.find(letter); index != std::string_view::npos) {
      text_ += kMeanings[index];
      return 2;
    }
    if (digit_value(letter) < 8) return add_code(rest, 8, 3, bytes);
    if (letter == 'x') return add_code(rest, 16, 2, bytes);
    if (letter == 'u' && !bytes) return add_code(rest, 16, 4, bytes);
    if (letter == 'U' && !bytes) return add_code(rest, 16, 8, bytes);
    if (letter == 'N' && !bytes) return add_named(rest);
    text_ += '\\';
    return 1;
  }

  std::size_t add_code(ir::Span rest, int base, std::size_t digits, bool bytes) {
    const std::string_view text = rest.text();
    const std::size_t first = base == 8 ? 1 : 2;
    std::size_t size = first;
    char32_t code = 0;
    for (; size < std::min(first + digits, text.size()) && digit_value(text[size]) < base; ++size) {
      code = code * base + digit_value(text[size]);
    }
    const ir::Span escape{rest.file, rest.begin, static_cast<Offset>(rest.begin + size)};
    if (base == 16 && size < first + digits) {
      fail(escape, fmt::format("'\\{}' needs {} hexadecimal digits", text[1], digits),
           "for a literal backslash, double it or use a raw string");
    }
    if (code > 0x10FFFF) fail(escape, "there is no such Unicode character");
    if (bytes) {
      text_ += static_cast<char>(code);
    } else {
      ir::append_utf8(text_, code);
    }
    return size;
  }

  std::size_t add_named(ir::Span rest) {
    const std::string_view text = rest.text();
    std::size_t close = 3;
    while (close < text.size() &&
           (is_ascii_name_char(text[close]) || text[close] == ' ' || text[close] == '-')) {
      ++close;
    }
    if (!text.starts_with("\\N{") || close == 3 || close >= text.size() || text[close] != '}') {
      fail({rest.file, rest.begin, rest.begin + 2}, "'\\N' needs a character's name in braces",
           "for a literal backslash, double it or use a raw string");
    }
    if (const auto code = character_named(text.substr(3, close - 3))) {
      ir::append_utf8(text_, *code);
    } else {
      text_ += text.substr(0, close + 1);
      has_unknown_character_ = true;
    }
    return close + 1;
  }

  Parser& parser_;
  ArenaList<const Expr*> values_;
  // The text since the last field.
  std::string text_;
  ir::Span span_;
  bool has_u_prefix_ = false;
  bool has_unknown_character_ = false;
};

// strings: (String | FStringStart fstring_parts FStringEnd)+
const Expr* Parser::strings() {
  const Offset begin = peek().begin;
  const bool is_bytes = StringStyle::of(text_of(peek())).bytes;
  bool formatted = false;
  StringParts parts(*this);
  while (at(Tok::String) || at(Tok::FStringStart)) {
    const Token& token = advance();
    const StringStyle style = StringStyle::of(text_of(token));
    if (style.bytes != is_bytes) fail(since(begin), "cannot join bytes and str literals");
    if (token.kind == Tok::FStringStart) {
      formatted = true;
      fstring_parts(parts, style, false);
      expect(Tok::FStringEnd, "the end of the f-string");
    } else {
      const auto quotes = static_cast<Offset>(style.quotes.size());
      const ir::Span body{file_, token.begin + style.prefix_size + quotes, token.end - quotes};
      parts.add_literal(span_of(token), body, style, false);
    }
  }
  return formatted ? make<JoinedStr>(begin, parts.take_values()) : parts.take_string(is_bytes);
}

// fstring_parts: (FStringText | fstring_field)*
void Parser::fstring_parts(StringParts& parts, const StringStyle& style, bool in_format) {
  while (at(Tok::FStringText) || at(Tok::LeftBrace)) {
    if (at(Tok::LeftBrace)) {
      fstring_field(parts, style);
    } else {
      const ir::Span text = span_of(advance());
      parts.add_literal(text, text, style, !in_format);
    }
  }
}

// fstring_field: '{' assigned_value '='? fstring_conversion? (FStringColon fstring_parts)? '}'
void Parser::fstring_field(StringParts& parts, const StringStyle& style) {
  const Token& opener = advance();
  if (!at_expression() && !at(Tok::Yield)) fail_expected("an expression in the f-string");
  const Expr* value = assigned_value();
  const bool shows_source = accept(Tok::Equal);
  if (shows_source) {
    parts.add_text({file_, opener.end, peek().begin}, source_without_comments(opener));
  }
  char conversion = fstring_conversion();
  const Expr* format_spec = nullptr;
  if (at(Tok::FStringColon)) {
    const Offset colon = advance().begin;
    StringParts format(*this);
    fstring_parts(format, style, true);
    format_spec = make<JoinedStr>(colon, format.take_values());
  }
  if (shows_source && conversion == 0 && format_spec == nullptr) conversion = 'r';
  expect_closer(opener);
  parts.add_field(make<FormattedValue>(opener.begin, value, conversion, format_spec));
}

// fstring_conversion: '!' ("s" | "r" | "a")
char Parser::fstring_conversion() {
  if (!accept(Tok::Bang)) return 0;
  if (peek().begin != end_ || !(at_word("s") || at_word("r") || at_word("a"))) {
    fail(here(), "f-string: expected 's', 'r' or 'a' right after '!'");
  }
  return text_of(advance())[0];
}

// The text between `opener` and the next token.
std::string Parser::source_without_comments(const Token& opener) const {
  std::string text;
  for (const Token* token = &opener; token != next_; ++token) {
    if (token != &opener) text += text_of(*token);
    bool in_comment = false;
    for (const char c : text_.substr(token->end, token[1].begin - token->end)) {
      in_comment = c == '#' || (in_comment && c != '\n');
      if (!in_comment) text += c;
    }
  }
  return text;
}

}  // namespace clyth::ast
