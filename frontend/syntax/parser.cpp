// The parser's entry points, its errors and its recovery from them.
#include "frontend/syntax/parser.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "frontend/syntax/unicode.hpp"

namespace clyth::ast {
namespace {

// A node more than `room` levels down from `node`, or null.
const Node* find_too_deep(const Node& node, int room) {
  if (room == 0) return &node;
  struct {
    const Node* found;
    int room;
  } search{nullptr, room - 1};
  for_each_child(node, [&search](const Node& child) {
    if (search.found == nullptr) search.found = find_too_deep(child, search.room);
  });
  return search.found;
}

Diagnostic too_deep(ir::Span span) {
  return ir::error_at(span,
                      fmt::format("the code is nested or chained more than {} deep", kMaxTreeDepth),
                      "split it into several statements");
}

// For those who come from C, Python 2 or a notebook. `token` is where the parser stopped.
std::string_view hint_for_habit(const Token* token, bool has_previous) {
  const Tok previous = has_previous ? token[-1].kind : Tok::Newline;
  const bool starts_line =
      previous == Tok::Newline || previous == Tok::Indent || previous == Tok::Dedent;
  if (starts_line && (token->kind == Tok::Percent || token->kind == Tok::Bang))
    return "only IPython runs such a line; remove it, or export the notebook with nbconvert";
  if (token->kind == Tok::Bang) return "Python spells negation 'not'";
  if (token->kind == Tok::SlashSlash) return "a comment starts with '#'";
  if (!has_previous || token[-1].end != token->begin) return {};
  if (previous == Tok::Ampersand && token->kind == previous) return "Python spells '&&' as 'and'";
  if (previous == Tok::Bar && token->kind == previous) return "Python spells '||' as 'or'";
  if (previous == Tok::Less && token->kind == Tok::Greater) return "Python 3 spells '<>' as '!='";
  return {};
}

std::shared_ptr<const Tree> parse(std::shared_ptr<const ir::SourceFile> source,
                                  Indentation indentation, void (Parser::*rule)()) {
  auto tree = std::make_shared<Tree>();
  tree->source = std::move(source);
  Parser parser(*tree, indentation);
  (parser.*rule)();
  return tree;
}

}  // namespace

Parser::Parser(Tree& tree, Indentation indentation)
    : tree_(tree),
      file_(tree.source.get()),
      text_(file_->text()),
      tokens_(Lexer(*file_, indentation).run()),
      next_(tokens_.list.data()) {}

// module: statement* End
void Parser::parse_module() {
  tree_.body = statements();
  finish();
}

// eval: expression (',' expression)* ','? Newline End
void Parser::parse_eval() {
  auto body = list<const Stmt*>();
  const Offset begin = peek().begin;
  try {
    const Expr* value = tuple_of(&Parser::expression);
    expect(Tok::Newline, "the end of the expression");
    expect(Tok::End, "the end of the expression");
    body.push(make<ExprStmt>(begin, value));
  } catch (Mistake& mistake) {
    report(std::move(mistake.diagnostic));
    body.push(make<BadStmt>(begin));
  }
  tree_.body = body.span();
  finish();
}

// Chains such as `a + b + c` are parsed by loops, so their depth is known only afterwards.
void Parser::limit_depth() {
  if (nodes_ <= kMaxTreeDepth) return;
  auto body = list<const Stmt*>();
  for (const Stmt* stmt : tree_.body) {
    const Node* node = find_too_deep(*stmt, kMaxTreeDepth);
    if (node != nullptr && tree_.errors.size() <= kMaxErrors) {
      tree_.errors.push_back(too_deep(node->span));
    }
    body.push(node == nullptr ? stmt : make_at<BadStmt>(stmt->span));
  }
  tree_.body = body.span();
}

void Parser::finish() {
  limit_depth();
  std::vector<Diagnostic>& errors = tree_.errors;
  for (Diagnostic& error : tokens_.errors) errors.push_back(std::move(error));
  std::stable_sort(errors.begin(), errors.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return a.location.line < b.location.line;
  });
  if (errors.size() > kMaxErrors) {
    errors.resize(kMaxErrors);
    Note& note = errors.back().notes.emplace_back();
    note.message = "too many errors; the rest are not shown";
    note.location.file = file_->name();
  }
}

std::string_view Parser::keep(std::string_view text) {
  if (text.empty()) return {};
  void* copy = std::memcpy(tree_.arena.allocate(text.size(), 1), text.data(), text.size());
  return {static_cast<const char*>(copy), text.size()};
}

Identifier Parser::identifier(const Token& token) {
  return token.ascii ? text_of(token) : keep(normalize_name(text_of(token)));
}

Identifier Parser::expect_name(std::string_view what) {
  if (!at(Tok::Name)) fail_expected(what);
  return identifier(advance());
}

void Parser::expect(Tok kind, std::string_view what) {
  if (!accept(kind)) fail_expected(what);
}

void Parser::expect_closer(const Token& opener) {
  const Tok closer = closer_of(opener.kind);
  if (accept(closer)) return;
  Diagnostic error = unexpected(fmt::format("'{}'", bracket_char(closer)));
  if (at_expression()) error.hint = "perhaps a comma is missing";
  if (at(Tok::Equal)) error.hint = "'==' compares, and ':=' assigns inside an expression";
  error.notes.push_back(
      {fmt::format("to close this '{}'", bracket_char(opener.kind)), span_of(opener).location()});
  throw Mistake{std::move(error)};
}

void Parser::expect_colon() {
  if (at(Tok::Newline)) fail(here(), "expected ':'");
  expect(Tok::Colon, "':'");
}

std::string Parser::describe(const Token& token) const {
  constexpr std::size_t kLongest = 40;
  switch (token.kind) {
    case Tok::End: return "the end of the input";
    case Tok::Newline: return "the end of the line";
    case Tok::Indent: return "an indented block";
    case Tok::Dedent: return "the end of the block";
    case Tok::String:
    case Tok::FStringStart: return "a string";
    default: break;
  }
  const std::string_view text = text_of(token);
  if (text.size() > kLongest) return token.kind == Tok::Name ? "a name" : "a literal";
  return fmt::format("{}'{}'", is_keyword(token.kind) ? "the keyword " : "", text);
}

// What is missing at the end of a line is missing right after its last token, not its comment.
ir::Span Parser::here() const {
  return at(Tok::Newline) || at(Tok::End) ? ir::Span{file_, end_, end_} : span_of(peek());
}

Diagnostic Parser::unexpected(std::string_view expected) const {
  const auto taken = next_ - tokens_.list.data();
  std::string_view hint = hint_for_habit(next_, taken > 0);
  if (taken >= 2 && peek(-1).kind == peek(-2).kind && peek(-2).end == peek(-1).begin &&
      (peek(-1).kind == Tok::Plus || peek(-1).kind == Tok::Minus)) {
    hint = "Python has no '++' or '--'; write '+= 1' or '-= 1'";
  }
  return ir::error_at(here(), fmt::format("expected {}, found {}", expected, describe(peek())),
                      std::string(hint));
}

void Parser::fail_expected(std::string_view what) const { throw Mistake{unexpected(what)}; }

void Parser::fail(ir::Span span, std::string message, std::string hint) {
  throw Mistake{ir::error_at(span, std::move(message), std::move(hint))};
}

void Parser::fail_too_deep(ir::Span span) { throw Mistake{too_deep(span)}; }

// Records an error for the logical line of the next token, unless that line already has one.
void Parser::report(Diagnostic diagnostic) {
  if (peek().begin >= tokens_.abandoned_at) return;
  const Token* first = next_;
  while (first != tokens_.list.data() && first[-1].kind != Tok::Newline) --first;
  const Token* last = first;
  for (; last->kind != Tok::Newline && last->kind != Tok::End; ++last) {
    if (last->kind == Tok::Error) return;
  }
  if (std::exchange(reported_until_, last) == last) return;
  tree_.errors.push_back(std::move(diagnostic));
  if (tree_.errors.size() > kMaxErrors) {
    tokens_.abandoned_at = peek().begin;
    next_ = &tokens_.list.back();
  }
}

void Parser::skip_line() {
  while (!at(Tok::End) && !accept(Tok::Newline)) advance();
}

// Leaves an abandoned statement, with its blocks and its further clauses.
void Parser::skip_statement() {
  do {
    skip_line();
    if (accept(Tok::Indent)) {
      if (at_word("case")) {
        case_blocks();
      } else {
        statements();
      }
      accept(Tok::Dedent);
    }
  } while (at(Tok::Elif) || at(Tok::Else) || at(Tok::Except) || at(Tok::Finally));
}

std::shared_ptr<const Tree> parse_module(std::shared_ptr<const ir::SourceFile> source) {
  return parse(std::move(source), Indentation::Significant, &Parser::parse_module);
}

std::shared_ptr<const Tree> parse_expression(std::shared_ptr<const ir::SourceFile> source) {
  return parse(std::move(source), Indentation::Ignored, &Parser::parse_eval);
}

}  // namespace clyth::ast
