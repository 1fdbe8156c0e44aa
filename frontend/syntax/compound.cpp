// Blocks, and the statements of control flow that have them.
#include <fmt/core.h>

#include <utility>

#include "frontend/syntax/parser.hpp"

namespace clyth::ast {

// compound_statement: if_statement | while_statement | try_statement | match_statement
//   | 'async'? (for_statement | with_statement) | definition
// Returns null when the next statement is none of these.
const Stmt* Parser::compound_statement() {
  const Offset begin = peek().begin;
  switch (peek().kind) {
    case Tok::If: return if_statement();
    case Tok::While: return while_statement();
    case Tok::For: return for_statement(begin, false);
    case Tok::With: return with_statement(begin, false);
    case Tok::Try: return try_statement();
    case Tok::At:
    case Tok::Def:
    case Tok::Class: return definition();
    case Tok::Async:
      if (peek(1).kind == Tok::Def) return definition();
      advance();
      if (at(Tok::For)) return for_statement(begin, true);
      if (at(Tok::With)) return with_statement(begin, true);
      fail_expected("'def', 'for' or 'with' after 'async'");
    default: return at_match_statement() ? match_statement() : nullptr;
  }
}

// block: ':' (simple_statements | Newline Indent statements Dedent)
Body Parser::block(const Token& header) {
  expect_colon();
  auto body = list<const Stmt*>();
  if (!at(Tok::Newline)) {
    simple_statements(body);
  } else if (open_block(header)) {
    const Body indented = statements();
    accept(Tok::Dedent);
    return indented;
  } else {
    body.push(make<BadStmt>(end_));
  }
  return body.span();
}

// Takes the Newline and the Indent. The next line is not abandoned for lack of the second.
bool Parser::open_block(const Token& header) {
  expect(Tok::Newline, "the end of the line");
  if (accept(Tok::Indent)) return true;
  const bool file_ends = peek().begin == text_.size();
  report(ir::error_at(file_ends ? ir::Span{file_, end_, end_} : span_of(peek()),
                      fmt::format("expected an indented block after '{}' on line {}",
                                  text_of(header), file_->line_of(header.begin))));
  return false;
}

// optional_clause: (keyword block)?
Body Parser::optional_clause(Tok keyword) {
  if (!at(keyword)) return {};
  const Token& header = advance();
  if (keyword == Tok::Else && at(Tok::If)) {
    fail(here(), "expected ':' after 'else'", "Python spells 'else if' as 'elif'");
  }
  return block(header);
}

// condition: named_expression
const Expr* Parser::condition() {
  const Expr* test = named_expression();
  if (at(Tok::Equal)) fail(here(), "cannot assign in a condition", "did you mean '==' or ':='?");
  return test;
}

// if_statement: ('if' | 'elif') condition block (if_statement | ('else' block)?)
const Stmt* Parser::if_statement() {
  const Nested nested(*this);
  const Token& header = advance();
  const Expr* test = condition();
  const Body body = block(header);
  if (!at(Tok::Elif)) return make<If>(header.begin, test, body, optional_clause(Tok::Else));
  auto orelse = list<const Stmt*>();
  orelse.push(if_statement());
  return make<If>(header.begin, test, body, orelse.span());
}

// while_statement: 'while' condition block ('else' block)?
const Stmt* Parser::while_statement() {
  const Token& header = advance();
  const Expr* test = condition();
  const Body body = block(header);
  return make<While>(header.begin, test, body, optional_clause(Tok::Else));
}

// for_statement: 'for' targets 'in' star_expressions block ('else' block)?
const Stmt* Parser::for_statement(Offset begin, bool is_async) {
  const Token& header = advance();
  const Expr* variable = targets();
  expect(Tok::In, "'in'");
  const Expr* iter = star_expressions();
  const Body body = block(header);
  return make<For>(begin, variable, iter, body, optional_clause(Tok::Else), is_async);
}

// with_statement: 'with' with_items block
const Stmt* Parser::with_statement(Offset begin, bool is_async) {
  const Token& header = advance();
  const auto items = with_items();
  return make<With>(begin, items, block(header), is_async);
}

// with_items: '(' with_item (',' with_item)* ','? ')' &':' | with_item (',' with_item)*
//
// The only place where the parser backtracks: the parenthesis may also open an expression.
std::span<const WithItem> Parser::with_items() {
  if (const Token& opener = peek(); accept(Tok::LeftParen)) {
    bool has_target = false;
    try {
      auto items = list<WithItem>();
      do {
        items.push(with_item());
        has_target |= items.span().back().target != nullptr;
      } while (accept(Tok::Comma) && !at(Tok::RightParen));
      expect_closer(opener);
      if (at(Tok::Colon) || has_target) return items.span();
    } catch (const Mistake&) {
      if (has_target) throw;
    }
    next_ = &opener;
  }
  auto items = list<WithItem>();
  do {
    items.push(with_item());
  } while (accept(Tok::Comma));
  return items.span();
}

// with_item: expression ('as' target)?
WithItem Parser::with_item() {
  WithItem item{expression(), nullptr};
  if (accept(Tok::As)) {
    item.target = target();
    check_target(*item.target, TargetUse::Assign);
  }
  return item;
}

// try_statement: 'try' block (except_clause+ ('else' block)? ('finally' block)? | 'finally' block)
const Stmt* Parser::try_statement() {
  const Token& header = advance();
  const Body body = block(header);
  if (!at(Tok::Except) && !at(Tok::Finally)) {
    Diagnostic error = ir::error_at(span_of(header), "'try' needs an 'except' or 'finally' block");
    if (at(Tok::Else)) throw Mistake{std::move(error)};
    report(std::move(error));
    return make<BadStmt>(header.begin);
  }
  const bool is_star = at(Tok::Except) && peek(1).kind == Tok::Star;
  auto handlers = list<ExceptHandler>();
  while (at(Tok::Except)) {
    if ((peek(1).kind == Tok::Star) != is_star) {
      fail(here(), "one 'try' cannot have both 'except' and 'except*'");
    }
    handlers.push(except_clause());
  }
  const Body orelse = optional_clause(Tok::Else);
  const Body finalbody = optional_clause(Tok::Finally);
  return make<Try>(header.begin, body, handlers.span(), orelse, finalbody, is_star);
}

// except_clause: 'except' ('*'? expression ('as' Name)?)? block
ExceptHandler Parser::except_clause() {
  const Token& header = advance();
  ExceptHandler handler{};
  if (accept(Tok::Star) || (!at(Tok::Colon) && !at(Tok::Newline))) {
    handler.type = expression();
    if (at(Tok::Comma)) {
      fail(here(), "several exception types must be in parentheses",
           "write 'except (A, B):', or 'except A as name:'");
    }
    if (accept(Tok::As)) handler.name = expect_name("a name after 'as'");
  }
  handler.body = block(header);
  handler.span = since(header.begin);
  return handler;
}

}  // namespace clyth::ast
