// Sequences of statements, and the statements that have no block.
#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "frontend/syntax/parser.hpp"

namespace clyth::ast {
namespace {

bool is_single_target(const Expr& expr) {
  return expr.kind == Kind::Name || expr.kind == Kind::Attribute || expr.kind == Kind::Subscript;
}

// Whether a target such as `(a).b`, which starts at `begin`, opens with a target in parentheses.
bool opens_with_enclosed_target(const Expr& target, std::uint32_t begin) {
  const Expr* part = &target;
  while (part->span.begin == begin) {
    switch (part->kind) {
      case Kind::Attribute: part = part->to<Attribute>().value; break;
      case Kind::Subscript: part = part->to<Subscript>().value; break;
      case Kind::Call: part = part->to<Call>().func; break;
      default: return false;
    }
  }
  return part != &target && is_single_target(*part);
}

}  // namespace

// statements: statement*
Body Parser::statements() {
  auto body = list<const Stmt*>();
  while (!at(Tok::Dedent) && !at(Tok::End)) {
    const Token* first = next_;
    try {
      statement(body);
    } catch (Mistake& mistake) {
      report(std::move(mistake.diagnostic));
      skip_statement();
      body.push(make<BadStmt>(first->begin));
    }
    assert(next_ > first && "recovery has to make progress");
  }
  return body.span();
}

// statement: compound_statement | simple_statements
void Parser::statement(ArenaList<const Stmt*>& body) {
  if (at(Tok::Indent)) {
    report(ir::error_at(here(), "unexpected indent"));
    advance();
    for (const Stmt* stmt : statements()) body.push(stmt);
    accept(Tok::Dedent);
  } else if (const Stmt* compound = compound_statement()) {
    body.push(compound);
  } else {
    simple_statements(body);
  }
}

// simple_statements: simple_statement (';' simple_statement)* ';'? Newline
void Parser::simple_statements(ArenaList<const Stmt*>& body) {
  do {
    body.push(simple_statement());
  } while (accept(Tok::Semicolon) && !at(Tok::Newline));
  expect(Tok::Newline, "the end of the statement");
}

// simple_statement: 'pass' | 'break' | 'continue' | 'return' star_expressions? | 'del' targets
//   | 'assert' expression (',' expression)? | ('global' | 'nonlocal') names
//   | raise_statement | import_statement | from_statement | type_alias | expression_statement
const Stmt* Parser::simple_statement() {
  const Offset begin = peek().begin;
  switch (peek().kind) {
    case Tok::Pass: advance(); return make<Pass>(begin);
    case Tok::Break: advance(); return make<Break>(begin);
    case Tok::Continue: advance(); return make<Continue>(begin);
    case Tok::Global: advance(); return make<Global>(begin, names());
    case Tok::Nonlocal: advance(); return make<Nonlocal>(begin, names());
    case Tok::Return:
      advance();
      return make<Return>(begin, at_expression() ? star_expressions() : nullptr);
    case Tok::Del: {
      advance();
      auto deleted = list<const Expr*>();
      do {
        const Expr* item = star_expression();
        check_target(*item, TargetUse::Delete);
        deleted.push(item);
      } while (accept(Tok::Comma) && at_expression());
      return make<Delete>(begin, deleted.span());
    }
    case Tok::Assert: {
      advance();
      const Expr* test = expression();
      return make<Assert>(begin, test, accept(Tok::Comma) ? expression() : nullptr);
    }
    case Tok::Raise: return raise_statement();
    case Tok::Import: return import_statement();
    case Tok::From: return from_statement();
    case Tok::Elif:
    case Tok::Else:
    case Tok::Except:
    case Tok::Finally:
      fail(here(), fmt::format("'{}' does not continue any statement", text_of(peek())),
           "it must follow the block of its statement, at the same indentation");
    default:
      if (at_word("type") && peek(1).kind == Tok::Name) return type_alias();
      return expression_statement();
  }
}

// expression_statement: assigned_value | assignment | annotated_assignment
//   | single_target AugmentedAssign assigned_value
const Stmt* Parser::expression_statement() {
  const Offset begin = peek().begin;
  if (!at_expression() && !at(Tok::Yield)) fail_expected("a statement");
  const Expr* first = assigned_value();
  if (at(Tok::Equal)) return assignment(begin, first);
  if (at(Tok::Colon)) return annotated_assignment(begin, first);
  if (at(Tok::AugmentedAssign)) {
    if (!is_single_target(*first)) {
      fail(first->span,
           fmt::format("{} cannot be the target of '{}'", describe(*first), text_of(peek())));
    }
    const auto op = static_cast<Operator>(distance(Tok::Plus, advance().op));
    return make<AugAssign>(begin, first, op, assigned_value());
  }
  if (const auto* word = first->as<Name>(); word != nullptr && at_expression()) {
    if (word->id == "print" || word->id == "exec") {
      fail(first->span, fmt::format("missing parentheses in call to '{}'", word->id),
           fmt::format("this is Python 2; write {}(...)", word->id));
    }
  }
  return make<ExprStmt>(begin, first);
}

// assignment: (targets '=')+ assigned_value
const Stmt* Parser::assignment(Offset begin, const Expr* first) {
  auto assigned = list<const Expr*>();
  const Expr* value = first;
  while (accept(Tok::Equal)) {
    check_target(*value, TargetUse::Assign);
    assigned.push(value);
    value = assigned_value();
  }
  return make<Assign>(begin, assigned.span(), value);
}

// annotated_assignment: single_target ':' expression ('=' assigned_value)?
const Stmt* Parser::annotated_assignment(Offset begin, const Expr* target) {
  if (peek(1).kind == Tok::Newline) {
    fail(here(), "unexpected ':' at the end of the line",
         "a block starts with a keyword such as 'if', 'for' or 'def'");
  }
  if (!is_single_target(*target)) {
    fail(target->span, fmt::format("{} cannot be annotated", describe(*target)));
  }
  if (opens_with_enclosed_target(*target, begin)) {
    fail(target->span, "Python cannot annotate this target", "remove the parentheses");
  }
  advance();
  const bool simple = target->kind == Kind::Name && target->span.begin == begin;
  const Expr* annotation = expression();
  const Expr* value = accept(Tok::Equal) ? assigned_value() : nullptr;
  return make<AnnAssign>(begin, target, annotation, value, simple);
}

// raise_statement: 'raise' (expression ('from' expression)?)?
const Stmt* Parser::raise_statement() {
  const Offset begin = advance().begin;
  const Expr* exception = at_expression() ? expression() : nullptr;
  if (exception != nullptr && at(Tok::Comma)) {
    fail(here(), "'raise' takes one exception", "this is Python 2; write raise Error(message)");
  }
  const Expr* cause = exception != nullptr && accept(Tok::From) ? expression() : nullptr;
  return make<Raise>(begin, exception, cause);
}

// import_statement: 'import' alias (',' alias)*
const Stmt* Parser::import_statement() {
  const Offset begin = advance().begin;
  auto aliases = list<Alias>();
  do {
    aliases.push(alias(true));
  } while (accept(Tok::Comma));
  if (at(Tok::From)) fail(here(), "'from' comes first", "write 'from module import name'");
  return make<Import>(begin, aliases.span());
}

// from_statement: 'from' ('.'* dotted_name | '.'+) 'import'
//   ('*' | alias (',' alias)* | '(' alias (',' alias)* ','? ')')
const Stmt* Parser::from_statement() {
  const Offset begin = advance().begin;
  int level = 0;
  while (at(Tok::Dot) || at(Tok::Ellipsis)) level += advance().kind == Tok::Dot ? 1 : 3;
  const Identifier module = level > 0 && at(Tok::Import) ? Identifier() : dotted_name();
  expect(Tok::Import, "'import'");

  auto aliases = list<Alias>();
  const Token& first = peek();
  if (accept(Tok::Star)) {
    aliases.push({"*", {}, span_of(first)});
  } else {
    const bool enclosed = accept(Tok::LeftParen);
    do {
      aliases.push(alias(false));
    } while (accept(Tok::Comma) && !(enclosed && at(Tok::RightParen)));
    if (enclosed) expect_closer(first);
  }
  return make<ImportFrom>(begin, module, aliases.span(), level);
}

// alias: (dotted_name | Name) ('as' Name)?
Alias Parser::alias(bool dotted) {
  const Offset begin = peek().begin;
  const Identifier imported = dotted ? dotted_name() : expect_name("a name to import");
  const Identifier asname = accept(Tok::As) ? expect_name("a name after 'as'") : Identifier();
  return {imported, asname, since(begin)};
}

// dotted_name: Name ('.' Name)*
Identifier Parser::dotted_name() {
  const Identifier first = expect_name("a module name");
  if (!at(Tok::Dot)) return first;
  std::string joined(first);
  while (accept(Tok::Dot)) joined.append(".").append(expect_name("a module name"));
  return keep(joined);
}

// names: Name (',' Name)*
std::span<const Identifier> Parser::names() {
  auto result = list<Identifier>();
  do {
    result.push(expect_name("a name"));
  } while (accept(Tok::Comma));
  return result.span();
}

}  // namespace clyth::ast
