// The syntax tree of Python 3.13. Nodes, fields and spans follow CPython's `ast` module, so its
// documentation applies, except that there is no load or store context and constants have a node
// per type. Nodes live in their Tree's arena, are trivially destructible, and never change.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "ir/source.hpp"

namespace clyth::ast {

// clang-format off
enum class Kind : std::uint8_t {
  // Expressions
  BoolOp, NamedExpr, BinOp, UnaryOp, Lambda, IfExp, Dict, Set, ListComp, SetComp, DictComp,
  GeneratorExp, Await, Yield, YieldFrom, Compare, Call, FormattedValue, JoinedStr, Singleton,
  Integer, Float, String, Attribute, Subscript, Starred, Name, List, Tuple, Slice, BadExpr,
  // Statements
  FunctionDef, ClassDef, Return, Delete, Assign, TypeAlias, AugAssign, AnnAssign, For, While, If,
  With, Match, Raise, Try, Assert, Import, ImportFrom, Global, Nonlocal, ExprStmt, Pass, Break,
  Continue, BadStmt,
  // Patterns
  MatchValue, MatchSingleton, MatchSequence, MatchMapping, MatchClass, MatchStar, MatchAs, MatchOr,
};

enum class Operator : std::uint8_t {
  Add, Sub, Mult, MatMult, Div, Mod, Pow, LShift, RShift, BitOr, BitXor, BitAnd, FloorDiv,
};
enum class UnaryOperator : std::uint8_t { Invert, Not, UAdd, USub };
enum class Comparison : std::uint8_t { Eq, NotEq, Lt, LtE, Gt, GtE, Is, IsNot, In, NotIn };
enum class SingletonValue : std::uint8_t { None, True, False, Ellipsis };
// clang-format on

/// As written in source: "//", "not", "is not".
std::string_view spelling(Operator op);
std::string_view spelling(UnaryOperator op);
std::string_view spelling(Comparison op);

/// Empty where a name is optional and absent.
using Identifier = std::string_view;

struct Node {
  Kind kind;
  ir::Span span;

  template <class T>
  [[nodiscard]] const T* as() const {
    return kind == T::kKind ? static_cast<const T*>(this) : nullptr;
  }
  /// For a node whose kind is known.
  template <class T>
  [[nodiscard]] const T& to() const {
    return static_cast<const T&>(*this);
  }
};
struct Expr : Node {};
struct Stmt : Node {};
struct Pattern : Node {};

template <class Base, Kind K>
struct Is : Base {
  static constexpr Kind kKind = K;
};

using Exprs = std::span<const Expr* const>;
using Body = std::span<const Stmt* const>;
using Patterns = std::span<const Pattern* const>;

struct Parameter {
  enum class Form : std::uint8_t { PositionalOnly, Normal, Variadic, KeywordOnly, Keywords };
  Form form;
  Identifier name;
  ir::Span span;
  const Expr* annotation;     // or null
  const Expr* default_value;  // or null
};

struct TypeParameter {
  enum class Form : std::uint8_t { TypeVar, TypeVarTuple, ParamSpec };
  Form form;
  Identifier name;
  ir::Span span;
  const Expr* bound;          // or null
  const Expr* default_value;  // or null
};

struct Keyword {
  Identifier name;  // empty for `**value`
  ir::Span span;
  const Expr* value;
};

struct Comprehension {
  const Expr* target;
  const Expr* iter;
  Exprs ifs;
  bool is_async;
};

struct Alias {
  Identifier name;  // dotted, or "*"
  Identifier asname;
  ir::Span span;
};

struct WithItem {
  const Expr* context;
  const Expr* target;  // or null
};

struct ExceptHandler {
  ir::Span span;
  const Expr* type;  // or null
  Identifier name;
  Body body;
};

struct MatchCase {
  const Pattern* pattern;
  const Expr* guard;  // or null
  Body body;
};

// clang-format off
struct BoolOp : Is<Expr, Kind::BoolOp> { bool is_and; Exprs values; };
struct NamedExpr : Is<Expr, Kind::NamedExpr> { const Expr* target; const Expr* value; };
struct BinOp : Is<Expr, Kind::BinOp> { const Expr* left; Operator op; const Expr* right; };
struct UnaryOp : Is<Expr, Kind::UnaryOp> { UnaryOperator op; const Expr* operand; };
struct Lambda : Is<Expr, Kind::Lambda> { std::span<const Parameter> parameters; const Expr* body; };
struct IfExp : Is<Expr, Kind::IfExp> { const Expr* test; const Expr* body; const Expr* orelse; };
/// A null key stands for `**value`.
struct Dict : Is<Expr, Kind::Dict> { Exprs keys; Exprs values; };
struct Set : Is<Expr, Kind::Set> { Exprs elements; };
template <Kind K>
struct Comp : Is<Expr, K> { const Expr* element; std::span<const Comprehension> generators; };
using ListComp = Comp<Kind::ListComp>;
using SetComp = Comp<Kind::SetComp>;
using GeneratorExp = Comp<Kind::GeneratorExp>;
struct DictComp : Is<Expr, Kind::DictComp> {
  const Expr* key; const Expr* value; std::span<const Comprehension> generators;
};
struct Await : Is<Expr, Kind::Await> { const Expr* value; };
struct Yield : Is<Expr, Kind::Yield> { const Expr* value; /* or null */ };
struct YieldFrom : Is<Expr, Kind::YieldFrom> { const Expr* value; };
struct Compare : Is<Expr, Kind::Compare> {
  const Expr* left; std::span<const Comparison> ops; Exprs comparators;
};
struct Call : Is<Expr, Kind::Call> { const Expr* func; Exprs args; std::span<const Keyword> keywords; };
struct FormattedValue : Is<Expr, Kind::FormattedValue> {
  const Expr* value; char conversion; /* 's', 'r', 'a' or 0 */ const Expr* format_spec; /* or null */
};
struct JoinedStr : Is<Expr, Kind::JoinedStr> { Exprs values; };
struct Singleton : Is<Expr, Kind::Singleton> { SingletonValue value; };
/// `digits` has no prefix and no underscores, and may be of any length.
struct Integer : Is<Expr, Kind::Integer> { std::string_view digits; int base; };
struct Float : Is<Expr, Kind::Float> { double value; bool imaginary; };
/// `value` has its escapes decoded, and adjacent literals joined. The exception is a `\N{name}` that
/// is not among the common ones: it stays as written, and such a value must not be used.
struct String : Is<Expr, Kind::String> {
  std::string_view value; bool is_bytes; bool has_u_prefix; bool has_unknown_character;
};
struct Attribute : Is<Expr, Kind::Attribute> { const Expr* value; Identifier attr; ir::Span attr_span; };
struct Subscript : Is<Expr, Kind::Subscript> { const Expr* value; const Expr* slice; };
struct Starred : Is<Expr, Kind::Starred> { const Expr* value; };
struct Name : Is<Expr, Kind::Name> { Identifier id; };
struct List : Is<Expr, Kind::List> { Exprs elements; };
struct Tuple : Is<Expr, Kind::Tuple> { Exprs elements; };
/// Each part may be null.
struct Slice : Is<Expr, Kind::Slice> { const Expr* lower; const Expr* upper; const Expr* step; };
/// Stands for text with a syntax error, which has been reported.
struct BadExpr : Is<Expr, Kind::BadExpr> {};

struct FunctionDef : Is<Stmt, Kind::FunctionDef> {
  Identifier name; ir::Span name_span; std::span<const TypeParameter> type_parameters;
  std::span<const Parameter> parameters; const Expr* returns; /* or null */
  Body body; Exprs decorators; bool is_async;
};
struct ClassDef : Is<Stmt, Kind::ClassDef> {
  Identifier name; ir::Span name_span; std::span<const TypeParameter> type_parameters;
  Exprs bases; std::span<const Keyword> keywords; Body body; Exprs decorators;
};
struct Return : Is<Stmt, Kind::Return> { const Expr* value; /* or null */ };
struct Delete : Is<Stmt, Kind::Delete> { Exprs targets; };
struct Assign : Is<Stmt, Kind::Assign> { Exprs targets; const Expr* value; };
struct TypeAlias : Is<Stmt, Kind::TypeAlias> {
  const Expr* name; std::span<const TypeParameter> type_parameters; const Expr* value;
};
struct AugAssign : Is<Stmt, Kind::AugAssign> { const Expr* target; Operator op; const Expr* value; };
struct AnnAssign : Is<Stmt, Kind::AnnAssign> {
  const Expr* target; const Expr* annotation; const Expr* value; /* or null */ bool simple;
};
struct For : Is<Stmt, Kind::For> {
  const Expr* target; const Expr* iter; Body body; Body orelse; bool is_async;
};
struct While : Is<Stmt, Kind::While> { const Expr* test; Body body; Body orelse; };
struct If : Is<Stmt, Kind::If> { const Expr* test; Body body; Body orelse; };
struct With : Is<Stmt, Kind::With> { std::span<const WithItem> items; Body body; bool is_async; };
struct Match : Is<Stmt, Kind::Match> { const Expr* subject; std::span<const MatchCase> cases; };
/// Each part may be null.
struct Raise : Is<Stmt, Kind::Raise> { const Expr* exception; const Expr* cause; };
struct Try : Is<Stmt, Kind::Try> {
  Body body; std::span<const ExceptHandler> handlers; Body orelse; Body finalbody; bool is_star;
};
struct Assert : Is<Stmt, Kind::Assert> { const Expr* test; const Expr* message; /* or null */ };
struct Import : Is<Stmt, Kind::Import> { std::span<const Alias> names; };
struct ImportFrom : Is<Stmt, Kind::ImportFrom> {
  Identifier module; /* dotted */ std::span<const Alias> names; int level;
};
struct Global : Is<Stmt, Kind::Global> { std::span<const Identifier> names; };
struct Nonlocal : Is<Stmt, Kind::Nonlocal> { std::span<const Identifier> names; };
struct ExprStmt : Is<Stmt, Kind::ExprStmt> { const Expr* value; };
struct Pass : Is<Stmt, Kind::Pass> {};
struct Break : Is<Stmt, Kind::Break> {};
struct Continue : Is<Stmt, Kind::Continue> {};
struct BadStmt : Is<Stmt, Kind::BadStmt> {};

struct MatchValue : Is<Pattern, Kind::MatchValue> { const Expr* value; };
struct MatchSingleton : Is<Pattern, Kind::MatchSingleton> { SingletonValue value; };
struct MatchSequence : Is<Pattern, Kind::MatchSequence> { Patterns patterns; };
struct MatchMapping : Is<Pattern, Kind::MatchMapping> { Exprs keys; Patterns patterns; Identifier rest; };
struct MatchClass : Is<Pattern, Kind::MatchClass> {
  const Expr* cls; Patterns patterns; std::span<const Identifier> keywords; Patterns keyword_patterns;
};
struct MatchStar : Is<Pattern, Kind::MatchStar> { Identifier name; };
struct MatchAs : Is<Pattern, Kind::MatchAs> { const Pattern* pattern; /* or null */ Identifier name; };
struct MatchOr : Is<Pattern, Kind::MatchOr> { Patterns patterns; };
// clang-format on

/// Visits the nodes directly below `node`.
void for_each_child(const Node& node, const std::function<void(const Node&)>& visit);

}  // namespace clyth::ast
