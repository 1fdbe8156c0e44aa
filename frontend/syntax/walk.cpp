#include <array>

#include "frontend/syntax/ast.hpp"

namespace clyth::ast {
namespace {

/// Passes on every node in the fields that it is given, in their order.
class Children {
 public:
  explicit Children(const std::function<void(const Node&)>& visit) : visit_(visit) {}

  template <class T, class... Fields>
  void of(const Node& node, Fields T::*... fields) const {
    all(node.to<T>().*fields...);
  }

 private:
  template <class... Fields>
  void all(const Fields&... fields) const {
    (one(fields), ...);
  }
  template <class T>
  void one(std::span<const T> items) const {
    for (const T& item : items) one(item);
  }
  void one(const Node* node) const {
    if (node != nullptr) visit_(*node);
  }
  void one(const Parameter& p) const { all(p.annotation, p.default_value); }
  void one(const TypeParameter& p) const { all(p.bound, p.default_value); }
  void one(const Keyword& k) const { all(k.value); }
  void one(const Comprehension& c) const { all(c.target, c.iter, c.ifs); }
  void one(const WithItem& i) const { all(i.context, i.target); }
  void one(const ExceptHandler& h) const { all(h.type, h.body); }
  void one(const MatchCase& c) const { all(c.pattern, c.guard, c.body); }

  const std::function<void(const Node&)>& visit_;
};

}  // namespace

std::string_view spelling(Operator op) {
  constexpr std::array kText{"+", "-", "*", "@", "/", "%", "**", "<<", ">>", "|", "^", "&", "//"};
  return kText[static_cast<std::size_t>(op)];
}

std::string_view spelling(UnaryOperator op) {
  constexpr std::array kText{"~", "not", "+", "-"};
  return kText[static_cast<std::size_t>(op)];
}

std::string_view spelling(Comparison op) {
  constexpr std::array kText{"==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"};
  return kText[static_cast<std::size_t>(op)];
}

void for_each_child(const Node& node, const std::function<void(const Node&)>& visit) {
  const Children c(visit);
  switch (node.kind) {
    case Kind::BoolOp: return c.of(node, &BoolOp::values);
    case Kind::NamedExpr: return c.of(node, &NamedExpr::target, &NamedExpr::value);
    case Kind::BinOp: return c.of(node, &BinOp::left, &BinOp::right);
    case Kind::UnaryOp: return c.of(node, &UnaryOp::operand);
    case Kind::Lambda: return c.of(node, &Lambda::parameters, &Lambda::body);
    case Kind::IfExp: return c.of(node, &IfExp::body, &IfExp::test, &IfExp::orelse);
    case Kind::Dict: {
      const auto& dict = node.to<Dict>();
      for (std::size_t i = 0; i < dict.keys.size(); ++i) {
        if (dict.keys[i] != nullptr) visit(*dict.keys[i]);
        visit(*dict.values[i]);
      }
      return;
    }
    case Kind::Set: return c.of(node, &Set::elements);
    case Kind::ListComp: return c.of(node, &ListComp::element, &ListComp::generators);
    case Kind::SetComp: return c.of(node, &SetComp::element, &SetComp::generators);
    case Kind::GeneratorExp: return c.of(node, &GeneratorExp::element, &GeneratorExp::generators);
    case Kind::DictComp: return c.of(node, &DictComp::key, &DictComp::value, &DictComp::generators);
    case Kind::Await: return c.of(node, &Await::value);
    case Kind::Yield: return c.of(node, &Yield::value);
    case Kind::YieldFrom: return c.of(node, &YieldFrom::value);
    case Kind::Compare: return c.of(node, &Compare::left, &Compare::comparators);
    case Kind::Call: return c.of(node, &Call::func, &Call::args, &Call::keywords);
    case Kind::FormattedValue:
      return c.of(node, &FormattedValue::value, &FormattedValue::format_spec);
    case Kind::JoinedStr: return c.of(node, &JoinedStr::values);
    case Kind::Attribute: return c.of(node, &Attribute::value);
    case Kind::Subscript: return c.of(node, &Subscript::value, &Subscript::slice);
    case Kind::Starred: return c.of(node, &Starred::value);
    case Kind::List: return c.of(node, &List::elements);
    case Kind::Tuple: return c.of(node, &Tuple::elements);
    case Kind::Slice: return c.of(node, &Slice::lower, &Slice::upper, &Slice::step);

    case Kind::FunctionDef:
      return c.of(node, &FunctionDef::decorators, &FunctionDef::type_parameters,
                  &FunctionDef::parameters, &FunctionDef::returns, &FunctionDef::body);
    case Kind::ClassDef:
      return c.of(node, &ClassDef::decorators, &ClassDef::type_parameters, &ClassDef::bases,
                  &ClassDef::keywords, &ClassDef::body);
    case Kind::Return: return c.of(node, &Return::value);
    case Kind::Delete: return c.of(node, &Delete::targets);
    case Kind::Assign: return c.of(node, &Assign::targets, &Assign::value);
    case Kind::TypeAlias:
      return c.of(node, &TypeAlias::name, &TypeAlias::type_parameters, &TypeAlias::value);
    case Kind::AugAssign: return c.of(node, &AugAssign::target, &AugAssign::value);
    case Kind::AnnAssign:
      return c.of(node, &AnnAssign::target, &AnnAssign::annotation, &AnnAssign::value);
    case Kind::For: return c.of(node, &For::target, &For::iter, &For::body, &For::orelse);
    case Kind::While: return c.of(node, &While::test, &While::body, &While::orelse);
    case Kind::If: return c.of(node, &If::test, &If::body, &If::orelse);
    case Kind::With: return c.of(node, &With::items, &With::body);
    case Kind::Match: return c.of(node, &Match::subject, &Match::cases);
    case Kind::Raise: return c.of(node, &Raise::exception, &Raise::cause);
    case Kind::Try: return c.of(node, &Try::body, &Try::handlers, &Try::orelse, &Try::finalbody);
    case Kind::Assert: return c.of(node, &Assert::test, &Assert::message);
    case Kind::ExprStmt: return c.of(node, &ExprStmt::value);

    case Kind::MatchValue: return c.of(node, &MatchValue::value);
    case Kind::MatchSequence: return c.of(node, &MatchSequence::patterns);
    case Kind::MatchMapping: return c.of(node, &MatchMapping::keys, &MatchMapping::patterns);
    case Kind::MatchClass:
      return c.of(node, &MatchClass::cls, &MatchClass::patterns, &MatchClass::keyword_patterns);
    case Kind::MatchAs: return c.of(node, &MatchAs::pattern);
    case Kind::MatchOr: return c.of(node, &MatchOr::patterns);

    case Kind::Singleton:
    case Kind::Integer:
    case Kind::Float:
    case Kind::String:
    case Kind::Name:
    case Kind::BadExpr:
    case Kind::Import:
    case Kind::ImportFrom:
    case Kind::Global:
    case Kind::Nonlocal:
    case Kind::Pass:
    case Kind::Break:
    case Kind::Continue:
    case Kind::BadStmt:
    case Kind::MatchSingleton:
    case Kind::MatchStar: return;
  }
}

}  // namespace clyth::ast
