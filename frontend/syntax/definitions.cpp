// Functions, classes, type aliases and their parameters.
#include <fmt/core.h>

#include "frontend/syntax/parser.hpp"

namespace clyth::ast {

// definition: ('@' named_expression Newline)* (function_definition | class_definition)
const Stmt* Parser::definition() {
  auto decorators = list<const Expr*>();
  while (accept(Tok::At)) {
    decorators.push(named_expression());
    expect(Tok::Newline, "the end of the line after the decorator");
  }
  if (at(Tok::Class)) return class_definition(decorators.span());
  if (at(Tok::Def) || (at(Tok::Async) && peek(1).kind == Tok::Def)) {
    return function_definition(decorators.span());
  }
  const Expr& last = *decorators.span().back();
  report(at(Tok::Indent) ? ir::error_at(here(), "unexpected indent")
                         : ir::error_at(last.span, "a decorator must precede 'def' or 'class'"));
  return make<BadStmt>(last.span.begin);
}

// function_definition:
//   'async'? 'def' Name type_parameters? '(' parameters ')' ('->' expression)? block
const Stmt* Parser::function_definition(Exprs decorators) {
  const Offset begin = peek().begin;
  const bool is_async = accept(Tok::Async);
  const Token& header = advance();
  const ir::Span name_span = span_of(peek());
  const Identifier defined = expect_name("a function name");
  const auto generics = type_parameters();
  const Token& opener = peek();
  expect(Tok::LeftParen, "'('");
  const auto declared = parameters(ParameterUse::Function);
  expect_closer(opener);
  const Expr* returns = accept(Tok::Arrow) ? expression() : nullptr;
  return make<FunctionDef>(begin, defined, name_span, generics, declared, returns, block(header),
                           decorators, is_async);
}

// class_definition: 'class' Name type_parameters? arguments? block
const Stmt* Parser::class_definition(Exprs decorators) {
  const Token& header = advance();
  const ir::Span name_span = span_of(peek());
  const Identifier defined = expect_name("a class name");
  const auto generics = type_parameters();
  const Arguments bases = at(Tok::LeftParen) ? arguments(false) : Arguments{};
  return make<ClassDef>(header.begin, defined, name_span, generics, bases.positional,
                        bases.keywords, block(header), decorators);
}

// type_alias: "type" Name type_parameters? '=' expression
const Stmt* Parser::type_alias() {
  const Offset begin = advance().begin;
  const Expr* defined = name();
  const auto generics = type_parameters();
  expect(Tok::Equal, "'='");
  return make<TypeAlias>(begin, defined, generics, expression());
}

// parameters, separated by commas, with one allowed at the end:
//   (parameter+ '/')? parameter* ('*' parameter parameter* | '*' parameter+)? ('**' parameter)?
std::span<const Parameter> Parser::parameters(ParameterUse use) {
  using Form = Parameter::Form;
  const Tok closer = use == ParameterUse::Function ? Tok::RightParen : Tok::Colon;
  auto result = list<Parameter>();
  Form form = Form::Normal;
  bool has_slash = false;
  bool has_default = false;
  while (!at(closer)) {
    if (form == Form::Keywords) fail(here(), "no parameter can follow the one with '**'");
    if (at(Tok::Slash)) {
      if (has_slash) fail(here(), "'/' may appear only once");
      if (form != Form::Normal) fail(here(), "'/' must come before '*'");
      if (result.empty()) fail(here(), "at least one parameter must precede '/'");
      advance();
      has_slash = true;
      for (Parameter& earlier : result.items()) earlier.form = Form::PositionalOnly;
    } else if (at(Tok::Star)) {
      if (form != Form::Normal) fail(here(), "'*' may appear only once");
      const Token& star = advance();
      form = Form::KeywordOnly;
      if (!at(Tok::Comma) && !at(closer)) {
        result.push(parameter(Form::Variadic, use));
      } else if (at(closer) || peek(1).kind != Tok::Name) {
        fail(span_of(star), "named parameters must follow a bare '*'");
      }
    } else {
      if (accept(Tok::StarStar)) form = Form::Keywords;
      const Parameter next = parameter(form, use);
      if (form == Form::Normal && has_default && next.default_value == nullptr) {
        fail(next.span, "a parameter without a default follows one with a default");
      }
      has_default |= next.default_value != nullptr;
      result.push(next);
    }
    if (!accept(Tok::Comma)) break;
  }
  return result.span();
}

// parameter: Name (':' expression)? ('=' expression)?
Parameter Parser::parameter(Parameter::Form form, ParameterUse use) {
  using Form = Parameter::Form;
  if (at(Tok::LeftParen)) {
    fail(here(), "parameters cannot be in parentheses", "unpack the tuple in the body instead");
  }
  const Offset begin = peek().begin;
  Parameter result{form, expect_name("a parameter name"), {}, nullptr, nullptr};
  if (use == ParameterUse::Function && accept(Tok::Colon)) {
    result.annotation = form == Form::Variadic ? star_expression() : expression();
  }
  result.span = since(begin);
  if (at(Tok::Equal) && (form == Form::Variadic || form == Form::Keywords)) {
    fail(here(), fmt::format("a parameter with '{}' cannot have a default",
                             form == Form::Variadic ? "*" : "**"));
  }
  if (accept(Tok::Equal)) result.default_value = expression();
  return result;
}

// type_parameters: '[' type_parameter (',' type_parameter)* ','? ']'
std::span<const TypeParameter> Parser::type_parameters() {
  const Token& opener = peek();
  if (!accept(Tok::LeftBracket)) return {};
  auto result = list<TypeParameter>();
  do {
    result.push(type_parameter());
  } while (accept(Tok::Comma) && !at(Tok::RightBracket));
  expect_closer(opener);
  return result.span();
}

// type_parameter: Name (':' expression)? ('=' expression)?
//   | '*' Name ('=' star_expression)? | '**' Name ('=' expression)?
TypeParameter Parser::type_parameter() {
  using Form = TypeParameter::Form;
  const Offset begin = peek().begin;
  TypeParameter result{};
  if (accept(Tok::Star)) {
    result.form = Form::TypeVarTuple;
  } else if (accept(Tok::StarStar)) {
    result.form = Form::ParamSpec;
  }
  result.name = expect_name("a type parameter");
  if (at(Tok::Colon) && result.form != Form::TypeVar) {
    fail(here(), "a type parameter with '*' or '**' cannot have a bound");
  }
  if (accept(Tok::Colon)) result.bound = expression();
  if (accept(Tok::Equal)) {
    result.default_value = result.form == Form::TypeVarTuple ? star_expression() : expression();
  }
  result.span = since(begin);
  return result;
}

}  // namespace clyth::ast
