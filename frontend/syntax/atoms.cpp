// Names, numbers and everything in brackets.
#include <fmt/core.h>

#include <charconv>
#include <clocale>
#include <cstdlib>

#include "frontend/syntax/parser.hpp"

namespace clyth::ast {
namespace {

constexpr std::size_t kMaxDecimalDigits = 4300;  // CPython's limit

double float_value(std::string_view text) {
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()) {
    return value;
  }
  // Out of range, where Python rounds to zero or infinity as strtod does.
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return strtod_l(std::string(text).c_str(), nullptr, c_locale);
}

}  // namespace

// atom: Name | number | strings | 'True' | 'False' | 'None' | '...'
//   | parenthesized | list_display | brace_display
const Expr* Parser::atom() {
  const auto singleton = [&](SingletonValue value) {
    return make<Singleton>(advance().begin, value);
  };
  switch (peek().kind) {
    case Tok::Name: return name();
    case Tok::Integer:
    case Tok::Float: return number();
    case Tok::String:
    case Tok::FStringStart: return strings();
    case Tok::True: return singleton(SingletonValue::True);
    case Tok::False: return singleton(SingletonValue::False);
    case Tok::None: return singleton(SingletonValue::None);
    case Tok::Ellipsis: return singleton(SingletonValue::Ellipsis);
    case Tok::LeftParen: return parenthesized();
    case Tok::LeftBracket: return list_display();
    case Tok::LeftBrace: return brace_display();
    case Tok::Not:
    case Tok::Lambda:
    case Tok::Yield:
      fail(here(), fmt::format("a '{}' expression needs parentheses here", text_of(peek())));
    default: fail_expected("an expression");
  }
}

const Expr* Parser::name() {
  const Token& token = advance();
  return make<Name>(token.begin, identifier(token));
}

const Expr* Parser::number() {
  const Token& token = advance();
  std::string_view text = text_of(token);
  if (text.find('_') != std::string_view::npos) {
    std::string plain(text);
    std::erase(plain, '_');
    text = keep(plain);
  }
  if (token.kind == Tok::Float) {
    const bool imaginary = to_lower(text.back()) == 'j';
    if (imaginary) text.remove_suffix(1);
    return make<Float>(token.begin, float_value(text), imaginary);
  }
  switch (text.size() > 1 ? to_lower(text[1]) : '0') {
    case 'x': return make<Integer>(token.begin, text.substr(2), 16);
    case 'o': return make<Integer>(token.begin, text.substr(2), 8);
    case 'b': return make<Integer>(token.begin, text.substr(2), 2);
    default: break;
  }
  if (text.size() > kMaxDecimalDigits && text[0] != '0') {
    fail(span_of(token), fmt::format("a decimal integer has at most {} digits", kMaxDecimalDigits));
  }
  return make<Integer>(token.begin, text, 10);
}

// parenthesized: '(' (yield_expression | named_expression comprehensions? | elements?) ')'
const Expr* Parser::parenthesized() {
  const Token& opener = advance();
  if (accept(Tok::RightParen)) return make<Tuple>(opener.begin, Exprs());
  if (at(Tok::Yield)) {
    const Expr* value = yield_expression();
    expect_closer(opener);
    return value;
  }
  const Expr* first = star_named_expression();
  if (at_comprehension()) return comprehension_display<GeneratorExp>(opener, first);
  if (at(Tok::Comma)) return make<Tuple>(opener.begin, remaining_elements(opener, first));
  expect_closer(opener);
  if (first->kind == Kind::Starred) {
    fail(first->span, "cannot use a starred expression here", "add a comma to make a tuple");
  }
  return first;
}

// list_display: '[' (named_expression comprehensions | elements?) ']'
const Expr* Parser::list_display() {
  const Token& opener = advance();
  if (accept(Tok::RightBracket)) return make<List>(opener.begin, Exprs());
  const Expr* first = star_named_expression();
  if (at_comprehension()) return comprehension_display<ListComp>(opener, first);
  return make<List>(opener.begin, remaining_elements(opener, first));
}

// brace_display: dict_display | '{' (named_expression comprehensions | elements) '}'
const Expr* Parser::brace_display() {
  const Token& opener = advance();
  if (at(Tok::RightBrace) || at(Tok::StarStar)) return dict_display(opener, nullptr);
  const bool may_be_key = !at(Tok::Star) && !(at(Tok::Name) && peek(1).kind == Tok::Walrus);
  const Expr* first = star_named_expression();
  if (may_be_key && at(Tok::Colon)) return dict_display(opener, first);
  if (at_comprehension()) return comprehension_display<SetComp>(opener, first);
  return make<Set>(opener.begin, remaining_elements(opener, first));
}

// dict_display: '{' (entry (',' entry)* ','?)? '}' | '{' pair comprehensions '}'
// entry: pair | '**' bitwise_or
// pair: expression ':' expression
const Expr* Parser::dict_display(const Token& opener, const Expr* first_key) {
  auto keys = list<const Expr*>();
  auto values = list<const Expr*>();
  while (!at(Tok::RightBrace)) {
    const bool is_first = keys.empty();
    const Expr* key = is_first ? first_key : nullptr;
    if (key == nullptr && !accept(Tok::StarStar)) key = expression();
    if (key != nullptr) expect(Tok::Colon, "':' after the key");
    const Expr* value = key != nullptr ? expression() : bitwise_or();
    if (is_first && at_comprehension()) {
      if (key == nullptr) fail(value->span, "'**' unpacking cannot be used in a comprehension");
      const auto generators = comprehensions(*value);
      expect_closer(opener);
      return make<DictComp>(opener.begin, key, value, generators);
    }
    keys.push(key);
    values.push(value);
    if (!accept(Tok::Comma)) break;
  }
  expect_closer(opener);
  return make<Dict>(opener.begin, keys.span(), values.span());
}

// elements: star_named_expression (',' star_named_expression)* ','?
// Takes the closing bracket too.
Exprs Parser::remaining_elements(const Token& opener, const Expr* first) {
  auto elements = list<const Expr*>();
  elements.push(first);
  while (accept(Tok::Comma) && !at(closer_of(opener.kind))) elements.push(star_named_expression());
  if (at_comprehension()) {
    fail(since(first->span.begin), "a tuple before 'for' must be in parentheses");
  }
  expect_closer(opener);
  return elements.span();
}

bool Parser::at_comprehension() const {
  return at(Tok::For) || (at(Tok::Async) && peek(1).kind == Tok::For);
}

// comprehensions: ('async'? 'for' targets 'in' disjunction ('if' disjunction)*)+
std::span<const Comprehension> Parser::comprehensions(const Expr& element) {
  if (element.kind == Kind::Starred) {
    fail(element.span, "'*' unpacking cannot be used in a comprehension");
  }
  auto generators = list<Comprehension>();
  while (at_comprehension()) {
    const bool is_async = accept(Tok::Async);
    advance();
    const Expr* variable = targets();
    expect(Tok::In, "'in'");
    const Expr* iter = disjunction();
    auto ifs = list<const Expr*>();
    while (accept(Tok::If)) ifs.push(disjunction());
    generators.push({variable, iter, ifs.span(), is_async});
  }
  return generators.span();
}

}  // namespace clyth::ast
