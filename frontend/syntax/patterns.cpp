// The `match` statement.
#include <cassert>
#include <utility>

#include "frontend/syntax/parser.hpp"

namespace clyth::ast {

// `match` is also an ordinary name. No other statement that starts with a name ends its line in a
// colon, or goes on with a second name or a literal.
bool Parser::at_match_statement() const {
  if (!at_word("match")) return false;
  if (peek(1).kind >= Tok::Name && peek(1).kind <= Tok::FStringStart) return true;
  const Token* last = next_;
  while (last[1].kind != Tok::Newline) ++last;
  return last->kind == Tok::Colon;
}

// match_statement: "match" subject ':' Newline Indent case_block+ Dedent
// subject: named_expression | star_named_expression ',' (star_named_expression ','?)*
const Stmt* Parser::match_statement() {
  const Token& header = advance();
  const Expr* subject = tuple_of(&Parser::star_named_expression);
  if (subject->kind == Kind::Starred) fail(subject->span, "cannot use a starred expression here");
  expect_colon();
  if (!open_block(header)) return make<BadStmt>(header.begin);
  const auto cases = case_blocks();
  accept(Tok::Dedent);
  return make<Match>(header.begin, subject, cases);
}

std::span<const MatchCase> Parser::case_blocks() {
  auto cases = list<MatchCase>();
  while (!at(Tok::Dedent) && !at(Tok::End)) {
    [[maybe_unused]] const Token* first = next_;
    try {
      cases.push(case_block());
    } catch (Mistake& mistake) {
      report(std::move(mistake.diagnostic));
      skip_statement();
    }
    assert(next_ > first && "recovery has to make progress");
  }
  return cases.span();
}

// case_block: "case" open_pattern ('if' condition)? block
MatchCase Parser::case_block() {
  if (!at_word("case")) fail_expected("'case'");
  const Token& header = advance();
  const Pattern* matched = open_pattern();
  const Expr* guard = accept(Tok::If) ? condition() : nullptr;
  return {matched, guard, block(header)};
}

// open_pattern: pattern | maybe_star_pattern ',' (maybe_star_pattern ','?)*
const Pattern* Parser::open_pattern() {
  const Offset begin = peek().begin;
  const Pattern* first = maybe_star_pattern();
  if (!at(Tok::Comma)) {
    if (first->kind == Kind::MatchStar) fail(first->span, "a star pattern must be in a sequence");
    return first;
  }
  auto items = list<const Pattern*>();
  items.push(first);
  while (accept(Tok::Comma) && !at(Tok::Colon) && !at(Tok::If)) items.push(maybe_star_pattern());
  return make<MatchSequence>(begin, items.span());
}

// maybe_star_pattern: '*' Name | pattern
const Pattern* Parser::maybe_star_pattern() {
  const Offset begin = peek().begin;
  if (!accept(Tok::Star)) return pattern();
  if (!at_word("_")) return make<MatchStar>(begin, capture_name());
  advance();
  return make<MatchStar>(begin, Identifier());
}

// pattern: closed_pattern ('|' closed_pattern)* ('as' capture_name)?
const Pattern* Parser::pattern() {
  const Offset begin = peek().begin;
  const Pattern* result = closed_pattern();
  if (at(Tok::Bar)) {
    auto choices = list<const Pattern*>();
    choices.push(result);
    while (accept(Tok::Bar)) choices.push(closed_pattern());
    result = make<MatchOr>(begin, choices.span());
  }
  return accept(Tok::As) ? make<MatchAs>(begin, result, capture_name()) : result;
}

// closed_pattern: "_" | Name | dotted_value | literal | class_pattern | sequence_pattern
//   | mapping_pattern
const Pattern* Parser::closed_pattern() {
  const Offset begin = peek().begin;
  if (at(Tok::LeftParen) || at(Tok::LeftBracket)) return sequence_pattern();
  if (at(Tok::LeftBrace)) return mapping_pattern();
  if (at_word("_")) {
    advance();
    return make<MatchAs>(begin, nullptr, Identifier());
  }
  const Expr* value = at(Tok::Name) ? dotted_value() : literal_in_pattern();
  if (const auto* singleton = value->as<Singleton>()) {
    return make<MatchSingleton>(begin, singleton->value);
  }
  if (at(Tok::LeftParen) && (value->kind == Kind::Name || value->kind == Kind::Attribute)) {
    return class_pattern(begin, value);
  }
  if (const auto* captured = value->as<Name>()) return make<MatchAs>(begin, nullptr, captured->id);
  return make<MatchValue>(begin, value);
}

// sequence_pattern: '[' items? ']' | '(' items? ')'
// items: maybe_star_pattern (',' maybe_star_pattern)* ','?
// One pattern in parentheses, without a comma, is that pattern.
const Pattern* Parser::sequence_pattern() {
  const Token& opener = advance();
  auto items = list<const Pattern*>();
  bool has_comma = false;
  while (!at(closer_of(opener.kind))) {
    items.push(maybe_star_pattern());
    if (!accept(Tok::Comma)) break;
    has_comma = true;
  }
  expect_closer(opener);
  if (opener.kind == Tok::LeftBracket || has_comma || items.empty()) {
    return make<MatchSequence>(opener.begin, items.span());
  }
  const Pattern* only = items.span()[0];
  if (only->kind == Kind::MatchStar) fail(only->span, "a star pattern must be in a sequence");
  return only;
}

// mapping_pattern: '{' ((literal | dotted_value) ':' pattern ','?)* ('**' capture_name ','?)? '}'
const Pattern* Parser::mapping_pattern() {
  const Token& opener = advance();
  auto keys = list<const Expr*>();
  auto values = list<const Pattern*>();
  Identifier rest;
  while (!at(Tok::RightBrace) && rest.empty()) {
    if (accept(Tok::StarStar)) {
      rest = capture_name();
    } else {
      const Expr* key = at(Tok::Name) ? dotted_value() : literal_in_pattern();
      if (key->kind == Kind::Name) fail(key->span, "a key must be a literal or a dotted name");
      expect(Tok::Colon, "':'");
      keys.push(key);
      values.push(pattern());
    }
    if (!accept(Tok::Comma)) break;
  }
  expect_closer(opener);
  return make<MatchMapping>(opener.begin, keys.span(), values.span(), rest);
}

// class_pattern: dotted_value '(' (pattern ','?)* (Name '=' pattern ','?)* ')'
const Pattern* Parser::class_pattern(Offset begin, const Expr* cls) {
  const Token& opener = advance();
  auto positional = list<const Pattern*>();
  auto keywords = list<Identifier>();
  auto keyword_patterns = list<const Pattern*>();
  while (!at(Tok::RightParen)) {
    if (at(Tok::Name) && peek(1).kind == Tok::Equal) {
      keywords.push(identifier(advance()));
      advance();
      keyword_patterns.push(pattern());
    } else {
      const Pattern* item = pattern();
      if (!keywords.empty()) fail(item->span, "a positional pattern follows a keyword pattern");
      positional.push(item);
    }
    if (!accept(Tok::Comma)) break;
  }
  expect_closer(opener);
  return make<MatchClass>(begin, cls, positional.span(), keywords.span(), keyword_patterns.span());
}

// literal: strings | 'None' | 'True' | 'False' | '-'? number (('+' | '-') imaginary_number)?
const Expr* Parser::literal_in_pattern() {
  if (at(Tok::String) || at(Tok::FStringStart) || at(Tok::None) || at(Tok::True) ||
      at(Tok::False)) {
    return atom();
  }
  const auto any_number = [&] {
    if (!at(Tok::Integer) && !at(Tok::Float)) fail_expected("a pattern");
    return number();
  };
  const auto is_imaginary = [](const Expr* e) {
    return e->kind == Kind::Float && e->to<Float>().imaginary;
  };
  const Offset begin = peek().begin;
  const bool negative = accept(Tok::Minus);
  const Expr* magnitude = any_number();
  const Expr* real = negative ? make<UnaryOp>(begin, UnaryOperator::USub, magnitude) : magnitude;
  if (!at(Tok::Plus) && !at(Tok::Minus)) return real;
  if (is_imaginary(magnitude)) fail(magnitude->span, "a complex literal starts with its real part");
  const Operator op = advance().kind == Tok::Plus ? Operator::Add : Operator::Sub;
  const Expr* imaginary = any_number();
  if (!is_imaginary(imaginary)) fail(imaginary->span, "expected an imaginary number");
  return make<BinOp>(begin, real, op, imaginary);
}

// dotted_value: Name ('.' Name)*
const Expr* Parser::dotted_value() {
  const Offset begin = peek().begin;
  const Expr* value = name();
  while (at(Tok::Dot)) value = attribute(begin, value);
  return value;
}

// capture_name: !"_" Name
Identifier Parser::capture_name() {
  if (at_word("_")) fail(here(), "cannot use '_' as a target");
  return expect_name("a name");
}

}  // namespace clyth::ast
