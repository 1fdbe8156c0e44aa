// Splits a whole file into tokens, so that the parser can look ahead at no cost.
//
// Whatever the input, the tokens are well formed: each logical line ends in Newline, each Indent
// has its Dedent, and End comes last. A line with a mistake holds an Error token.
#pragma once

#include <string>
#include <vector>

#include "frontend/syntax/token.hpp"
#include "ir/source.hpp"

namespace clyth::ast {

/// Neither the lexer nor the parser goes on after this many errors.
inline constexpr std::size_t kMaxErrors = 20;

struct Tokens {
  std::vector<Token> list;
  std::vector<Diagnostic> errors;
  /// Where the lexer gave up, or past the end. What the parser misses from here on is no mistake.
  std::uint32_t abandoned_at = UINT32_MAX;
};

enum class Indentation : std::uint8_t { Significant, Ignored };

class Lexer {
 public:
  Lexer(const ir::SourceFile& file, Indentation indentation);
  Tokens run() &&;

 private:
  /// Python measures indentation twice, and refuses it when the two measures disagree.
  struct Level {
    int width = 0;   // with tab stops every eight columns
    int chars = 0;   // with a tab as one
    int stray = -1;  // a wrong width that has been reported, and now stands for this level
  };
  struct BrokenFString {};

  // lexer.cpp
  void lex_logical_line();
  bool start_line();
  Level measure_indentation();
  void change_level(Level level);
  bool skip_space();
  void lex_token();
  void lex_name();
  void lex_operator();
  void lex_bad_character();
  void open_bracket(Tok kind);
  void close_bracket(Tok kind);
  void recover_from_open_bracket();
  [[nodiscard]] std::size_t likely_next_statement() const;

  // lex_literals.cpp
  void lex_number();
  bool lex_digits(int base);
  bool lex_decimal();
  void lex_string(std::uint32_t begin);
  bool skip_string_body(std::string_view quotes);
  void report_unterminated(std::uint32_t begin, const StringStyle& style);
  void lex_fstring(std::uint32_t begin, const StringStyle& style);
  void lex_fstring_text(const StringStyle& style, bool in_format);
  void lex_field(const StringStyle& style, int nesting);

  /// Records the first mistake of a logical line. Returns it, or null for a later one.
  Diagnostic* report(std::uint32_t begin, std::uint32_t end, std::string message,
                     std::string hint = {});
  void give_up();

  /// The text is a std::string's, so there is a NUL to read at its end.
  [[nodiscard]] char peek(std::uint32_t ahead = 0) const { return chars_[pos_ + ahead]; }
  [[nodiscard]] bool at_end() const { return pos_ >= text_.size(); }
  [[nodiscard]] bool looking_at(std::string_view s) const {
    return text_.substr(pos_).starts_with(s);
  }
  void emit(Tok kind, std::uint32_t begin) {
    out_.list.push_back({kind, Tok::End, true, begin, pos_});
  }

  const ir::SourceFile& file_;
  std::string_view text_;
  const char* chars_;
  Indentation indentation_;
  std::uint32_t pos_ = 0;
  Tokens out_;
  std::vector<Level> levels_{Level{}};
  std::vector<std::size_t> brackets_;  // indices of the open ones
  std::size_t line_start_ = 0;         // index of the logical line's first token
  std::size_t line_error_ = 0;         // one past the index of its Error, or zero
  int fstring_depth_ = 0;
};

}  // namespace clyth::ast
