// A recursive-descent parser. The grammar rule stands above each function.
//
// A mistake abandons its statement, which becomes a BadStmt; the blocks that belong to it are still
// parsed for their own mistakes. A logical line yields one error at most.
#pragma once

#include <algorithm>
#include <string>

#include "frontend/syntax/lexer.hpp"
#include "frontend/syntax/parse.hpp"

namespace clyth::ast {

/// A list that grows in the arena, so that a node can keep it as it is.
template <class T>
class ArenaList {
 public:
  explicit ArenaList(std::pmr::memory_resource& arena) : allocator_(&arena) {}

  void push(const T& item) {
    if (size_ == capacity_) {
      capacity_ = std::max<std::size_t>(2, 2 * capacity_);
      T* grown = allocator_.allocate(capacity_);
      std::uninitialized_copy_n(items_, size_, grown);
      items_ = grown;
    }
    std::construct_at(items_ + size_++, item);
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::span<const T> span() const { return {items_, size_}; }
  [[nodiscard]] std::span<T> items() { return {items_, size_}; }

 private:
  std::pmr::polymorphic_allocator<T> allocator_;
  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

class Parser {
 public:
  Parser(Tree& tree, Indentation indentation);
  void parse_module();
  void parse_eval();

 private:
  using Offset = std::uint32_t;
  using ExprRule = const Expr* (Parser::*)();

  /// Thrown to abandon a statement.
  struct Mistake {
    Diagnostic diagnostic;
  };

  /// Bounds the parser's own recursion.
  class Nested {
   public:
    explicit Nested(Parser& parser) : depth_(parser.depth_) {
      if (depth_ >= kMaxTreeDepth) parser.fail_too_deep(parser.span_of(parser.peek()));
      ++depth_;
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    int& depth_;
  };

  enum class TargetUse : std::uint8_t { Assign, Delete };
  enum class ParameterUse : std::uint8_t { Function, Lambda };
  struct Arguments {
    Exprs positional;
    std::span<const Keyword> keywords;
  };
  class StringParts;

  // parser.cpp
  Identifier identifier(const Token& token);
  Identifier expect_name(std::string_view what);
  void expect(Tok kind, std::string_view what);
  void expect_closer(const Token& opener);
  void expect_colon();
  std::string_view keep(std::string_view text);
  [[nodiscard]] std::string describe(const Token& token) const;
  [[nodiscard]] ir::Span here() const;
  [[nodiscard]] Diagnostic unexpected(std::string_view expected) const;
  [[noreturn]] void fail_expected(std::string_view what) const;
  [[noreturn]] static void fail(ir::Span span, std::string message, std::string hint = {});
  [[noreturn]] static void fail_too_deep(ir::Span span);
  void report(Diagnostic diagnostic);
  void skip_line();
  void skip_statement();
  void limit_depth();
  void finish();

  // statements.cpp
  Body statements();
  void statement(ArenaList<const Stmt*>& body);
  void simple_statements(ArenaList<const Stmt*>& body);
  const Stmt* simple_statement();
  const Stmt* expression_statement();
  const Stmt* assignment(Offset begin, const Expr* first);
  const Stmt* annotated_assignment(Offset begin, const Expr* target);
  const Stmt* raise_statement();
  const Stmt* import_statement();
  const Stmt* from_statement();
  Alias alias(bool dotted);
  Identifier dotted_name();
  std::span<const Identifier> names();

  // compound.cpp
  const Stmt* compound_statement();
  Body block(const Token& header);
  bool open_block(const Token& header);
  Body optional_clause(Tok keyword);
  const Expr* condition();
  const Stmt* if_statement();
  const Stmt* while_statement();
  const Stmt* for_statement(Offset begin, bool is_async);
  const Stmt* with_statement(Offset begin, bool is_async);
  std::span<const WithItem> with_items();
  WithItem with_item();
  const Stmt* try_statement();
  ExceptHandler except_clause();

  // definitions.cpp
  const Stmt* definition();
  const Stmt* function_definition(Exprs decorators);
  const Stmt* class_definition(Exprs decorators);
  const Stmt* type_alias();
  std::span<const Parameter> parameters(ParameterUse use);
  Parameter parameter(Parameter::Form form, ParameterUse use);
  std::span<const TypeParameter> type_parameters();
  TypeParameter type_parameter();

  // patterns.cpp
  [[nodiscard]] bool at_match_statement() const;
  const Stmt* match_statement();
  std::span<const MatchCase> case_blocks();
  MatchCase case_block();
  const Pattern* open_pattern();
  const Pattern* maybe_star_pattern();
  const Pattern* pattern();
  const Pattern* closed_pattern();
  const Pattern* sequence_pattern();
  const Pattern* mapping_pattern();
  const Pattern* class_pattern(Offset begin, const Expr* cls);
  const Expr* literal_in_pattern();
  const Expr* dotted_value();
  Identifier capture_name();

  // expressions.cpp
  [[nodiscard]] bool at_expression() const;
  const Expr* tuple_of(ExprRule element);
  const Expr* assigned_value();
  const Expr* star_expressions();
  const Expr* star_expression();
  const Expr* star_named_expression();
  const Expr* starred(ExprRule operand);
  const Expr* named_expression();
  const Expr* expression();
  const Expr* yield_expression();
  const Expr* lambda();
  const Expr* disjunction();
  const Expr* conjunction();
  const Expr* boolean_chain(Tok op, ExprRule operand);
  const Expr* inversion();
  const Expr* comparison();
  const Expr* bitwise_or();
  const Expr* binary(int weakest);
  const Expr* factor();
  const Expr* primary();
  const Expr* attribute(Offset begin, const Expr* value);
  const Expr* slice();
  Arguments arguments(bool allow_generator);
  const Expr* positional_argument(const Token& opener, bool may_be_generator);
  const Expr* target();
  const Expr* targets();
  static void check_target(const Expr& target, TargetUse use);
  static std::string_view describe(const Expr& expr);

  // atoms.cpp
  const Expr* atom();
  const Expr* name();
  const Expr* number();
  const Expr* parenthesized();
  const Expr* list_display();
  const Expr* brace_display();
  const Expr* dict_display(const Token& opener, const Expr* first_key);
  Exprs remaining_elements(const Token& opener, const Expr* first);
  [[nodiscard]] bool at_comprehension() const;
  std::span<const Comprehension> comprehensions(const Expr& element);
  template <class T>
  const Expr* comprehension_display(const Token& opener, const Expr* element) {
    const auto generators = comprehensions(*element);
    expect_closer(opener);
    return make<T>(opener.begin, element, generators);
  }

  // strings.cpp
  const Expr* strings();
  void fstring_parts(StringParts& parts, const StringStyle& style, bool in_format);
  void fstring_field(StringParts& parts, const StringStyle& style);
  char fstring_conversion();
  [[nodiscard]] std::string source_without_comments(const Token& opener) const;

  /// Only the next token is sure to exist, and the one after any but End.
  [[nodiscard]] const Token& peek(int ahead = 0) const { return next_[ahead]; }
  [[nodiscard]] bool at(Tok kind) const { return next_->kind == kind; }
  [[nodiscard]] bool at_word(std::string_view word) const {
    return at(Tok::Name) && text_of(*next_) == word;
  }
  const Token& advance() {
    if (!is_layout(next_->kind)) end_ = next_->end;
    return at(Tok::End) ? *next_ : *next_++;
  }
  bool accept(Tok kind) {
    if (!at(kind)) return false;
    advance();
    return true;
  }
  [[nodiscard]] std::string_view text_of(const Token& token) const {
    return {text_.data() + token.begin, token.end - token.begin};
  }
  [[nodiscard]] ir::Span span_of(const Token& token) const {
    return {file_, token.begin, token.end};
  }
  /// From `begin` to the end of the last token taken.
  [[nodiscard]] ir::Span since(Offset begin) const { return {file_, begin, std::max(begin, end_)}; }

  template <class T, class... Fields>
  const T* make_at(ir::Span span, Fields... fields) {
    ++nodes_;
    return new (tree_.arena.allocate(sizeof(T), alignof(T))) T{{{{T::kKind, span}}}, fields...};
  }
  /// Parse the fields first: the order of evaluation of arguments is not fixed.
  template <class T, class... Fields>
  const T* make(Offset begin, Fields... fields) {
    return make_at<T>(since(begin), fields...);
  }
  template <class T>
  ArenaList<T> list() {
    return ArenaList<T>(tree_.arena);
  }

  Tree& tree_;
  const ir::SourceFile* file_;
  std::string_view text_;
  Tokens tokens_;
  const Token* next_;
  Offset end_ = 0;
  int depth_ = 0;
  std::size_t nodes_ = 0;
  const Token* reported_until_ = nullptr;  // the Newline of the last line with an error
};

}  // namespace clyth::ast
