// Operators, calls and subscripts, from the weakest binding to the strongest.
#include <fmt/core.h>

#include <optional>

#include "frontend/syntax/parser.hpp"

namespace clyth::ast {
namespace {

// Zero for what is not a left-associative binary operator.
int precedence(Tok kind) {
  switch (kind) {
    case Tok::Bar: return 1;
    case Tok::Caret: return 2;
    case Tok::Ampersand: return 3;
    case Tok::LessLess:
    case Tok::GreaterGreater: return 4;
    case Tok::Plus:
    case Tok::Minus: return 5;
    case Tok::Star:
    case Tok::Slash:
    case Tok::SlashSlash:
    case Tok::Percent:
    case Tok::At: return 6;
    default: return 0;
  }
}

std::optional<Comparison> comparison_at(const Token* token) {
  switch (token->kind) {
    case Tok::In: return Comparison::In;
    case Tok::Is: return token[1].kind == Tok::Not ? Comparison::IsNot : Comparison::Is;
    case Tok::Not:
      if (token[1].kind != Tok::In) return std::nullopt;
      return Comparison::NotIn;
    default:
      if (token->kind < Tok::EqualEqual || token->kind > Tok::GreaterEqual) return std::nullopt;
      return static_cast<Comparison>(distance(Tok::EqualEqual, token->kind));
  }
}

}  // namespace

bool Parser::at_expression() const {
  switch (peek().kind) {
    case Tok::Name:
    case Tok::Integer:
    case Tok::Float:
    case Tok::String:
    case Tok::FStringStart:
    case Tok::True:
    case Tok::False:
    case Tok::None:
    case Tok::Ellipsis:
    case Tok::Plus:
    case Tok::Minus:
    case Tok::Tilde:
    case Tok::Star:
    case Tok::Not:
    case Tok::Lambda:
    case Tok::Await: return true;
    default: return is_opener(peek().kind);
  }
}

// element (',' element)* ','?, which is a tuple if it has a comma.
const Expr* Parser::tuple_of(ExprRule element) {
  const Offset begin = peek().begin;
  const Expr* first = (this->*element)();
  if (!at(Tok::Comma)) return first;
  auto elements = list<const Expr*>();
  elements.push(first);
  // In a subscript, an element may also start with a colon.
  while (accept(Tok::Comma) && (at_expression() || (element == &Parser::slice && at(Tok::Colon)))) {
    elements.push((this->*element)());
  }
  return make<Tuple>(begin, elements.span());
}

// assigned_value: yield_expression | star_expressions
const Expr* Parser::assigned_value() {
  return at(Tok::Yield) ? yield_expression() : star_expressions();
}

// star_expressions: star_expression (',' star_expression)* ','?
const Expr* Parser::star_expressions() { return tuple_of(&Parser::star_expression); }

// star_expression: '*' bitwise_or | expression
const Expr* Parser::star_expression() {
  return at(Tok::Star) ? starred(&Parser::bitwise_or) : expression();
}

// star_named_expression: '*' bitwise_or | named_expression
const Expr* Parser::star_named_expression() {
  return at(Tok::Star) ? starred(&Parser::bitwise_or) : named_expression();
}

const Expr* Parser::starred(ExprRule operand) {
  const Offset begin = advance().begin;
  return make<Starred>(begin, (this->*operand)());
}

// named_expression: (Name ':=')? expression
const Expr* Parser::named_expression() {
  if (at(Tok::Name) && peek(1).kind == Tok::Walrus) {
    const Expr* variable = name();
    advance();
    return make<NamedExpr>(variable->span.begin, variable, expression());
  }
  const Expr* value = expression();
  if (at(Tok::Walrus)) fail(value->span, "the target of ':=' must be a plain name");
  return value;
}

// expression: lambda | disjunction ('if' disjunction 'else' expression)?
const Expr* Parser::expression() {
  if (at(Tok::Lambda)) return lambda();
  const Offset begin = peek().begin;
  const Expr* body = disjunction();
  if (!accept(Tok::If)) return body;
  const Nested nested(*this);
  const Expr* test = disjunction();
  expect(Tok::Else, "'else' to complete the conditional expression");
  return make<IfExp>(begin, test, body, expression());
}

// yield_expression: 'yield' ('from' expression | star_expressions?)
const Expr* Parser::yield_expression() {
  const Offset begin = advance().begin;
  if (accept(Tok::From)) return make<YieldFrom>(begin, expression());
  return make<Yield>(begin, at_expression() ? star_expressions() : nullptr);
}

// lambda: 'lambda' parameters ':' expression
const Expr* Parser::lambda() {
  const Nested nested(*this);
  const Token& keyword = advance();
  const auto declared = parameters(ParameterUse::Lambda);
  if (at(Tok::FStringColon)) fail(span_of(keyword), "f-string: a lambda must be in parentheses");
  expect(Tok::Colon, "':'");
  return make<Lambda>(keyword.begin, declared, expression());
}

// disjunction: conjunction ('or' conjunction)*
const Expr* Parser::disjunction() { return boolean_chain(Tok::Or, &Parser::conjunction); }

// conjunction: inversion ('and' inversion)*
const Expr* Parser::conjunction() { return boolean_chain(Tok::And, &Parser::inversion); }

const Expr* Parser::boolean_chain(Tok op, ExprRule operand) {
  const Offset begin = peek().begin;
  const Expr* first = (this->*operand)();
  if (!at(op)) return first;
  auto values = list<const Expr*>();
  values.push(first);
  while (accept(op)) values.push((this->*operand)());
  return make<BoolOp>(begin, op == Tok::And, values.span());
}

// inversion: 'not' inversion | comparison
const Expr* Parser::inversion() {
  if (!at(Tok::Not)) return comparison();
  const Nested nested(*this);
  const Offset begin = advance().begin;
  return make<UnaryOp>(begin, UnaryOperator::Not, inversion());
}

// comparison: bitwise_or (comparison_operator bitwise_or)*
const Expr* Parser::comparison() {
  const Offset begin = peek().begin;
  const Expr* left = bitwise_or();
  if (!comparison_at(next_)) return left;
  auto ops = list<Comparison>();
  auto comparators = list<const Expr*>();
  while (const auto op = comparison_at(next_)) {
    advance();
    if (op == Comparison::IsNot || op == Comparison::NotIn) advance();
    ops.push(*op);
    comparators.push(bitwise_or());
  }
  return make<Compare>(begin, left, ops.span(), comparators.span());
}

// bitwise_or: factor (binary_operator factor)*, grouped by precedence
const Expr* Parser::bitwise_or() { return binary(precedence(Tok::Bar)); }

const Expr* Parser::binary(int weakest) {
  const Offset begin = peek().begin;
  const Expr* left = factor();
  while (precedence(peek().kind) >= weakest) {
    const Tok op = advance().kind;
    left = make<BinOp>(begin, left, static_cast<Operator>(distance(Tok::Plus, op)),
                       binary(precedence(op) + 1));
  }
  return left;
}

// factor: ('+' | '-' | '~') factor | 'await'? primary ('**' factor)?
const Expr* Parser::factor() {
  const Offset begin = peek().begin;
  const auto unary = [&](UnaryOperator op) {
    const Nested nested(*this);
    return make<UnaryOp>(begin, op, factor());
  };
  if (accept(Tok::Minus)) return unary(UnaryOperator::USub);
  if (accept(Tok::Plus)) return unary(UnaryOperator::UAdd);
  if (accept(Tok::Tilde)) return unary(UnaryOperator::Invert);
  const Expr* base = accept(Tok::Await) ? make<Await>(begin, primary()) : primary();
  if (!accept(Tok::StarStar)) return base;
  const Nested nested(*this);
  return make<BinOp>(begin, base, Operator::Pow, factor());
}

// primary: atom ('.' Name | arguments | '[' slice (',' slice)* ','? ']')*
const Expr* Parser::primary() {
  const Offset begin = peek().begin;
  const Expr* value = atom();
  while (true) {
    if (at(Tok::Dot)) {
      value = attribute(begin, value);
    } else if (at(Tok::LeftParen)) {
      const Arguments passed = arguments(true);
      value = make<Call>(begin, value, passed.positional, passed.keywords);
    } else if (at(Tok::LeftBracket)) {
      const Token& opener = advance();
      const Expr* index = tuple_of(&Parser::slice);
      if (index->kind == Kind::Starred) {
        auto only = list<const Expr*>();
        only.push(index);
        index = make_at<Tuple>(index->span, only.span());
      }
      expect_closer(opener);
      value = make<Subscript>(begin, value, index);
    } else {
      return value;
    }
  }
}

const Expr* Parser::attribute(Offset begin, const Expr* value) {
  advance();
  const ir::Span attr_span = span_of(peek());
  return make<Attribute>(begin, value, expect_name("a name after '.'"), attr_span);
}

// slice: '*' expression | named_expression | expression? ':' expression? (':' expression?)?
const Expr* Parser::slice() {
  if (at(Tok::Star)) return starred(&Parser::expression);
  if (at(Tok::Name) && peek(1).kind == Tok::Walrus) return named_expression();
  const Offset begin = peek().begin;
  const Expr* lower = at(Tok::Colon) ? nullptr : expression();
  if (!accept(Tok::Colon)) return lower;
  const Expr* upper = at_expression() ? expression() : nullptr;
  const Expr* step = accept(Tok::Colon) && at_expression() ? expression() : nullptr;
  return make<Slice>(begin, lower, upper, step);
}

// arguments: '(' (argument (',' argument)* ','?)? ')' | '(' named_expression comprehensions ')'
// argument: positional_argument | '*' expression | Name '=' expression | '**' expression
Parser::Arguments Parser::arguments(bool allow_generator) {
  const Token& opener = advance();
  auto positional = list<const Expr*>();
  auto keywords = list<Keyword>();
  bool unpacks_keywords = false;
  while (!at(Tok::RightParen)) {
    const Offset begin = peek().begin;
    if (at(Tok::StarStar) || (at(Tok::Name) && peek(1).kind == Tok::Equal)) {
      const Identifier keyword = at(Tok::Name) ? identifier(advance()) : Identifier();
      advance();
      const Expr* value = expression();
      keywords.push({keyword, since(begin), value});
      unpacks_keywords |= keyword.empty();
    } else if (at(Tok::Star)) {
      if (unpacks_keywords) fail(here(), "'*' unpacking follows '**' unpacking");
      positional.push(starred(&Parser::expression));
    } else {
      const Expr* value = positional_argument(opener, allow_generator && next_ == &opener + 1);
      if (!keywords.empty()) fail(value->span, "a positional argument follows a keyword argument");
      positional.push(value);
    }
    if (!accept(Tok::Comma)) break;
  }
  expect_closer(opener);
  return {positional.span(), keywords.span()};
}

// positional_argument: named_expression comprehensions?
const Expr* Parser::positional_argument(const Token& opener, bool may_be_generator) {
  const Offset begin = peek().begin;
  const Expr* value = named_expression();
  if (at(Tok::Equal)) {
    fail(value->span, fmt::format("{} cannot name an argument", describe(*value)),
         "did you mean '=='?");
  }
  if (!at_comprehension()) return value;
  const auto generators = comprehensions(*value);
  if (!may_be_generator || at(Tok::Comma)) {
    fail(since(begin), "this generator expression needs parentheses of its own");
  }
  // It shares the parentheses of the call.
  return make_at<GeneratorExp>({file_, opener.begin, peek().end}, value, generators);
}

// target: '*'? bitwise_or, which stops before the 'in' of a loop
const Expr* Parser::target() { return at(Tok::Star) ? starred(&Parser::bitwise_or) : bitwise_or(); }

// targets: target (',' target)* ','?
const Expr* Parser::targets() {
  const Expr* result = tuple_of(&Parser::target);
  check_target(*result, TargetUse::Assign);
  return result;
}

void Parser::check_target(const Expr& target, TargetUse use) {
  switch (target.kind) {
    case Kind::Name:
    case Kind::Attribute:
    case Kind::Subscript: return;
    case Kind::Tuple:
      for (const Expr* element : target.to<Tuple>().elements) check_target(*element, use);
      return;
    case Kind::List:
      for (const Expr* element : target.to<List>().elements) check_target(*element, use);
      return;
    case Kind::Starred:
      if (use == TargetUse::Assign) return check_target(*target.to<Starred>().value, use);
      break;
    default: break;
  }
  if (use == TargetUse::Delete) {
    fail(target.span, fmt::format("cannot delete {}", describe(target)));
  }
  fail(target.span, fmt::format("cannot assign to {}", describe(target)),
       target.kind == Kind::Call ? "an element is written with square brackets, as in a[i]" : "");
}

std::string_view Parser::describe(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Singleton: return expr.span.text();
    case Kind::Integer:
    case Kind::Float:
    case Kind::String: return "a literal";
    case Kind::JoinedStr: return "an f-string";
    case Kind::Call: return "a function call";
    case Kind::Compare: return "a comparison";
    case Kind::Lambda: return "a lambda";
    case Kind::IfExp: return "a conditional expression";
    case Kind::NamedExpr: return "a ':=' expression";
    case Kind::Yield:
    case Kind::YieldFrom: return "a yield expression";
    case Kind::Starred: return "a starred expression";
    case Kind::Attribute: return "an attribute";
    case Kind::Subscript: return "a subscript";
    case Kind::Tuple: return "a tuple";
    case Kind::List: return "a list";
    case Kind::Set: return "a set";
    case Kind::Dict: return "a dict";
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp: return "a comprehension";
    case Kind::GeneratorExp: return "a generator expression";
    default: return "an expression";
  }
}

}  // namespace clyth::ast
