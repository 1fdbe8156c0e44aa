// Lines, indentation, names, operators and brackets.
#include "frontend/syntax/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/syntax/unicode.hpp"
#include "ir/utf8.hpp"

namespace clyth::ast {
namespace {

// CPython's limits.
constexpr std::size_t kMaxBrackets = 200;
constexpr std::size_t kMaxLevels = 100;
constexpr int kTabStop = 8;

// In the order of Tok, from Tok::False.
constexpr std::array<std::string_view, 35> kKeywords{
    "False",  "None",     "True",   "and",      "as",     "async",  "await", "else",   "for",
    "from",   "if",       "import", "in",       "is",     "lambda", "not",   "or",     "yield",
    "assert", "break",    "class",  "continue", "def",    "del",    "elif",  "except", "finally",
    "global", "nonlocal", "pass",   "raise",    "return", "try",    "while", "with"};
static_assert(kKeywords.size() == distance(Tok::False, Tok::With) + 1);

constexpr std::uint8_t keyword_hash(std::string_view word) {
  return static_cast<std::uint8_t>(word.front() * 7 + word.back() * 19 + word.size());
}

// An open-addressed table in which Tok::End marks a free slot.
constexpr auto kKeywordSlots = [] {
  std::array<Tok, 256> slots{};
  for (std::size_t i = 0; i < kKeywords.size(); ++i) {
    std::uint8_t slot = keyword_hash(kKeywords[i]);
    while (slots[slot] != Tok::End) ++slot;
    slots[slot] = static_cast<Tok>(static_cast<std::size_t>(Tok::False) + i);
  }
  return slots;
}();

Tok classify_word(std::string_view word) {
  for (std::uint8_t slot = keyword_hash(word); kKeywordSlots[slot] != Tok::End; ++slot) {
    if (kKeywords[distance(Tok::False, kKeywordSlots[slot])] == word) return kKeywordSlots[slot];
  }
  return Tok::Name;
}

bool is_string_prefix(std::string_view word) {
  const char first = to_lower(word[0]);
  if (word.size() == 1) return first == 'r' || first == 'b' || first == 'f' || first == 'u';
  if (word.size() != 2) return false;
  const char second = to_lower(word[1]);
  const char other = first == 'r' ? second : first;
  return (first == 'r' || second == 'r') && (other == 'b' || other == 'f');
}

// For characters that come with text pasted from a paper or a web page.
std::string_view hint_for(char32_t c) {
  switch (c) {
    case 0xA0: return "this is a no-break space; type an ordinary one";
    case 0x2018:
    case 0x2019:
    case 0x201C:
    case 0x201D: return "use straight quotes";
    case 0x2013:
    case 0x2014:
    case 0x2212: return "use '-'";
    case 0xD7: return "use '*'";
    case 0xB2: return "use '** 2'";
    case '?': return "a conditional expression is written 'a if condition else b'";
    default: return {};
  }
}

}  // namespace

Lexer::Lexer(const ir::SourceFile& file, Indentation indentation)
    : file_(file), text_(file.text()), chars_(text_.data()), indentation_(indentation) {
  out_.list.reserve(text_.size() / 3 + 8);
}

Tokens Lexer::run() && {
  while (start_line()) {
    lex_logical_line();
    if (out_.errors.size() > kMaxErrors) give_up();
  }
  for (; levels_.size() > 1; levels_.pop_back()) emit(Tok::Dedent, pos_);
  emit(Tok::End, pos_);
  return std::move(out_);
}

Diagnostic* Lexer::report(std::uint32_t begin, std::uint32_t end, std::string message,
                          std::string hint) {
  if (line_error_ != 0) return nullptr;
  emit(Tok::Error, pos_);
  line_error_ = out_.list.size();
  return &out_.errors.emplace_back(
      ir::error_at({&file_, begin, end}, std::move(message), std::move(hint)));
}

void Lexer::give_up() {
  out_.abandoned_at = std::min(out_.abandoned_at, pos_);
  pos_ = static_cast<std::uint32_t>(text_.size());
}

// Skips blank lines and handles the indentation of the next. False at the end of the file.
bool Lexer::start_line() {
  line_error_ = 0;
  while (true) {
    const Level level = measure_indentation();
    if (peek() == '#') skip_space();
    if (at_end()) return false;
    if (peek() != '\n') {
      if (indentation_ == Indentation::Significant) change_level(level);
      return true;
    }
    ++pos_;
  }
}

Lexer::Level Lexer::measure_indentation() {
  Level level;
  int before_backslash = 0;
  for (;; ++pos_) {
    if (peek() == ' ') {
      ++level.width;
      ++level.chars;
    } else if (peek() == '\t') {
      level.width += kTabStop - level.width % kTabStop;
      ++level.chars;
    } else if (peek() == '\f') {
      level = {};
    } else if (peek() == '\\' && peek(1) == '\n' && pos_ + 2 < text_.size()) {
      if (before_backslash == 0) before_backslash = level.width;
      ++pos_;
    } else {
      return before_backslash == 0 ? level : Level{before_backslash, before_backslash};
    }
  }
}

void Lexer::change_level(Level level) {
  const auto report_here = [&](std::string message, std::string hint = {}) {
    report(pos_, pos_, std::move(message), std::move(hint));
  };
  const auto mixed_tabs = [&] {
    report_here("inconsistent use of tabs and spaces in indentation", "indent with spaces only");
    give_up();  // There is no telling which blocks the remaining lines belong to.
  };

  if (level.width > levels_.back().width) {
    if (level.chars <= levels_.back().chars) return mixed_tabs();
    if (levels_.size() == kMaxLevels) {
      report_here("too many levels of indentation");
      return give_up();
    }
    levels_.push_back(level);
    return emit(Tok::Indent, pos_);
  }
  while (levels_.size() > 1 && level.width <= levels_[levels_.size() - 2].width) {
    levels_.pop_back();
    emit(Tok::Dedent, pos_);
  }
  Level& current = levels_.back();
  if (level.width == current.width) {
    if (level.chars != current.chars) mixed_tabs();
  } else if (level.chars == current.chars) {
    mixed_tabs();
  } else if (std::exchange(current.stray, level.width) != level.width) {
    report_here("unindent does not match any outer indentation level");
  }
}

void Lexer::lex_logical_line() {
  line_start_ = out_.list.size();
  while (skip_space()) lex_token();
  if (!brackets_.empty()) recover_from_open_bracket();
  emit(Tok::Newline, pos_);
  if (!at_end()) ++pos_;
}

// False at the end of the logical line or of the file.
bool Lexer::skip_space() {
  while (true) {
    switch (peek()) {
      case ' ':
      case '\t':
      case '\f': ++pos_; break;
      case '#':
        pos_ = static_cast<std::uint32_t>(std::min(text_.find('\n', pos_), text_.size()));
        break;
      case '\n':
        if (brackets_.empty()) return false;
        ++pos_;
        break;
      case '\\':
        if (peek(1) != '\n' || pos_ + 2 == text_.size()) return true;
        pos_ += 2;
        break;
      default: return !at_end();
    }
  }
}

void Lexer::lex_token() {
  const char c = peek();
  if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return lex_number();
  if (is_ascii_name_char(c) || !is_ascii(c)) return lex_name();
  if (c == '"' || c == '\'') return lex_string(pos_);
  lex_operator();
}

void Lexer::lex_name() {
  const std::uint32_t begin = pos_;
  bool ascii = true;
  while (true) {
    while (is_ascii_name_char(peek())) ++pos_;
    if (is_ascii(peek())) break;
    const ir::Utf8Char c = ir::first_char(text_.substr(pos_));
    if (!c.valid || !(pos_ == begin ? can_start_name(c.code) : can_continue_name(c.code))) break;
    pos_ += c.size;
    ascii = false;
  }
  if (pos_ == begin) return lex_bad_character();
  const std::string_view word(chars_ + begin, pos_ - begin);
  if ((peek() == '"' || peek() == '\'') && is_string_prefix(word)) return lex_string(begin);
  emit(classify_word(word), begin);
  out_.list.back().ascii = ascii;
}

void Lexer::lex_operator() {
  const std::uint32_t begin = pos_++;
  const auto accept = [&](char c) {
    if (peek() != c) return false;
    ++pos_;
    return true;
  };
  const auto plain = [&](Tok kind) { emit(kind, begin); };
  const auto binary = [&](Tok op) {
    plain(accept('=') ? Tok::AugmentedAssign : op);
    out_.list.back().op = op;
  };
  switch (chars_[begin]) {
    case '(': return open_bracket(Tok::LeftParen);
    case '[': return open_bracket(Tok::LeftBracket);
    case '{': return open_bracket(Tok::LeftBrace);
    case ')': return close_bracket(Tok::RightParen);
    case ']': return close_bracket(Tok::RightBracket);
    case '}': return close_bracket(Tok::RightBrace);
    case ',': return plain(Tok::Comma);
    case ';': return plain(Tok::Semicolon);
    case '~': return plain(Tok::Tilde);
    case ':': return plain(accept('=') ? Tok::Walrus : Tok::Colon);
    case '=': return plain(accept('=') ? Tok::EqualEqual : Tok::Equal);
    case '!': return plain(accept('=') ? Tok::NotEqual : Tok::Bang);
    case '+': return binary(Tok::Plus);
    case '%': return binary(Tok::Percent);
    case '@': return binary(Tok::At);
    case '&': return binary(Tok::Ampersand);
    case '|': return binary(Tok::Bar);
    case '^': return binary(Tok::Caret);
    case '-': return accept('>') ? plain(Tok::Arrow) : binary(Tok::Minus);
    case '*': return binary(accept('*') ? Tok::StarStar : Tok::Star);
    case '/': return binary(accept('/') ? Tok::SlashSlash : Tok::Slash);
    case '<':
      if (accept('<')) return binary(Tok::LessLess);
      return plain(accept('=') ? Tok::LessEqual : Tok::Less);
    case '>':
      if (accept('>')) return binary(Tok::GreaterGreater);
      return plain(accept('=') ? Tok::GreaterEqual : Tok::Greater);
    case '.':
      if (!looking_at("..")) return plain(Tok::Dot);
      pos_ += 2;
      return plain(Tok::Ellipsis);
    default: pos_ = begin; return lex_bad_character();
  }
}

void Lexer::lex_bad_character() {
  const std::uint32_t begin = pos_;
  const ir::Utf8Char c = ir::first_char(text_.substr(pos_));
  pos_ += c.size;
  const std::uint32_t code = c.code;
  std::string message;
  if (code == '\\') {
    message = at_end() || peek() == '\n' ? "the file ends after a line continuation character"
                                         : "unexpected character after line continuation character";
  } else if ((code > ' ' && code < 0x7F) || (c.valid && is_printable(code))) {
    message = fmt::format("invalid character '{}' (U+{:04X})", text_.substr(begin, c.size), code);
  } else {
    message = fmt::format("invalid non-printable character U+{:04X}", code);
  }
  report(begin, pos_, std::move(message), std::string(hint_for(code)));
}

void Lexer::open_bracket(Tok kind) {
  if (brackets_.size() == kMaxBrackets) {
    report(pos_ - 1, pos_, "too many nested brackets");
    return give_up();
  }
  brackets_.push_back(out_.list.size());
  emit(kind, pos_ - 1);
}

void Lexer::close_bracket(Tok kind) {
  if (brackets_.empty()) {
    report(pos_ - 1, pos_, fmt::format("unmatched '{}'", bracket_char(kind)));
    return;
  }
  const Token opener = out_.list[brackets_.back()];
  brackets_.pop_back();
  if (closer_of(opener.kind) != kind) {
    if (Diagnostic* error = report(pos_ - 1, pos_,
                                   fmt::format("closing '{}' does not match opening '{}'",
                                               bracket_char(kind), bracket_char(opener.kind)))) {
      error->notes.push_back(
          {"the bracket was opened here", ir::Span{&file_, opener.begin, opener.end}.location()});
    }
  }
  emit(kind, pos_ - 1);
}

// An open bracket has swallowed the rest of the file. This goes back to where the user probably
// meant the line to end, so that the statements after it are still checked.
void Lexer::recover_from_open_bracket() {
  if (out_.abandoned_at == UINT32_MAX) {
    const std::size_t next = likely_next_statement();
    while (brackets_.back() >= next) brackets_.pop_back();
    if (next < out_.list.size()) {
      pos_ = file_.start_of(file_.line_of(out_.list[next].begin)) - 1;
      out_.list.resize(next);
      if (line_error_ > next) {
        out_.errors.pop_back();
        line_error_ = 0;
      }
    }
    const Token opener = out_.list[brackets_.back()];
    report(opener.begin, opener.end,
           fmt::format("'{}' was never closed", bracket_char(opener.kind)));
  }
  brackets_.clear();
}

// The index of the first token after the open bracket that starts a line and looks like the start
// of a statement, or the number of tokens.
std::size_t Lexer::likely_next_statement() const {
  const auto column = [&](const Token& token) {
    return token.begin - file_.start_of(file_.line_of(token.begin));
  };
  const std::vector<Token>& tokens = out_.list;
  const std::uint32_t margin = column(tokens[line_start_]);
  for (std::size_t i = brackets_.front() + 1; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Token& previous = tokens[i - 1];
    const bool starts_line = file_.line_of(token.begin) > file_.line_of(previous.end);
    if (!starts_line || is_closer(token.kind) || token.kind == Tok::Error) continue;
    if (column(token) <= margin || token.kind >= Tok::Assert || previous.kind == Tok::Colon) {
      return i;
    }
  }
  return tokens.size();
}

}  // namespace clyth::ast
