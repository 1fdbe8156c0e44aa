// Prints a tree in the notation of CPython's `ast.dump`.
#include <array>
#include <vector>

#include "frontend/syntax/parse.hpp"
#include "frontend/syntax/repr.hpp"

namespace clyth::ast {
namespace {

enum class Context : std::uint8_t { Load, Store, Del };

/// One printed node. It is opened by its constructor, and `close` must follow its fields.
///
/// Python leaves out fields that are None or empty lists. A node stays on one line when it has at
/// most three fields and none of them has fields or items of its own. Since that is known only at
/// the end, the separators are written as line breaks and taken back where they were not needed.
class Record {
 public:
  Record(std::string& out, bool spans, int level, std::string_view type)
      : out_(out), spans_(spans), level_(level + 1) {
    out_.append(type).append("(");
    start_ = out_.size();
  }

  Record& text(std::string_view field, std::string_view value) {
    label(field);
    out_ += value;
    return *this;
  }
  Record& number(std::string_view field, long value) { return text(field, std::to_string(value)); }
  Record& name(std::string_view field, Identifier id) {
    return id.empty() ? *this : text(field, repr_text(id));
  }
  Record& context(Context context) {
    constexpr std::array kText{"Load()", "Store()", "Del()"};
    return text("ctx", kText[static_cast<std::size_t>(context)]);
  }

  Record& child(std::string_view field, const Node* node, Context context = Context::Load) {
    if (node == nullptr) return *this;
    label(field);
    simple_ &= print(*node, level_, context);
    return *this;
  }

  template <class Items>
  Record& list(std::string_view field, const Items& items, Context context = Context::Load) {
    if (items.empty()) return *this;
    label(field);
    simple_ = false;
    char before = '[';
    for (const auto& value : items) {
      out_.append(1, before).append("\n").append(level_ + 1, ' ');
      item(value, context);
      before = ',';
    }
    out_ += ']';
    return *this;
  }

  Record& arguments(std::span<const Parameter> parameters);

  /// Returns whether the node has no fields.
  bool close(ir::Span span = {}) {
    if (spans_ && span.file != nullptr) {
      position("lineno", "col_offset", *span.file, span.begin);
      position("end_lineno", "end_col_offset", *span.file, span.end);
    }
    if (simple_ && fields_ <= 3) join_lines();
    out_ += ')';
    return fields_ == 0;
  }

 private:
  [[nodiscard]] Record open(std::string_view type, int level) const {
    return {out_, spans_, level, type};
  }
  [[nodiscard]] Record open_item(std::string_view type) const { return open(type, level_ + 1); }

  void label(std::string_view field) {
    if (fields_++ > 0) out_ += ',';
    out_.append("\n").append(level_, ' ').append(field).append("=");
  }

  void join_lines() {
    for (auto at = out_.find('\n', start_); at != std::string::npos; at = out_.find('\n', at)) {
      out_.erase(at, at == start_ ? level_ + 1 : level_);  // all but one space between fields
    }
  }

  void position(std::string_view line_field, std::string_view column_field,
                const ir::SourceFile& file, std::uint32_t offset) {
    const int line = file.line_of(offset);
    number(line_field, line).number(column_field, offset - file.start_of(line));
  }

  bool print(const Node& node, int level, Context context) const;
  void print_parameter(const Parameter& p, int level) const {
    open("arg", level).name("arg", p.name).child("annotation", p.annotation).close(p.span);
  }

  void item(const Node* node, Context context) const {
    if (node == nullptr) {
      out_ += "None";
    } else {
      print(*node, level_ + 1, context);
    }
  }
  void item(Identifier id, Context /*unused*/) const { out_ += repr_text(id); }
  void item(Comparison op, Context /*unused*/) const {
    constexpr std::array kText{"Eq()",  "NotEq()", "Lt()",    "LtE()", "Gt()",
                               "GtE()", "Is()",    "IsNot()", "In()",  "NotIn()"};
    out_ += kText[static_cast<std::size_t>(op)];
  }
  void item(const Parameter& p, Context /*unused*/) const { print_parameter(p, level_ + 1); }
  void item(const TypeParameter& p, Context /*unused*/) const {
    constexpr std::array kText{"TypeVar", "TypeVarTuple", "ParamSpec"};
    open_item(kText[static_cast<std::size_t>(p.form)])
        .name("name", p.name)
        .child("bound", p.bound)
        .child("default_value", p.default_value)
        .close(p.span);
  }
  void item(const Keyword& k, Context /*unused*/) const {
    open_item("keyword").name("arg", k.name).child("value", k.value).close(k.span);
  }
  void item(const Comprehension& c, Context /*unused*/) const {
    open_item("comprehension")
        .child("target", c.target, Context::Store)
        .child("iter", c.iter)
        .list("ifs", c.ifs)
        .number("is_async", c.is_async ? 1 : 0)
        .close();
  }
  void item(const Alias& a, Context /*unused*/) const {
    open_item("alias").name("name", a.name).name("asname", a.asname).close(a.span);
  }
  void item(const WithItem& w, Context /*unused*/) const {
    open_item("withitem")
        .child("context_expr", w.context)
        .child("optional_vars", w.target, Context::Store)
        .close();
  }
  void item(const ExceptHandler& h, Context /*unused*/) const {
    open_item("ExceptHandler")
        .child("type", h.type)
        .name("name", h.name)
        .list("body", h.body)
        .close(h.span);
  }
  void item(const MatchCase& c, Context /*unused*/) const {
    open_item("match_case")
        .child("pattern", c.pattern)
        .child("guard", c.guard)
        .list("body", c.body)
        .close();
  }

  std::string& out_;
  bool spans_;
  int level_;  // of the fields
  std::size_t start_ = 0;
  int fields_ = 0;
  bool simple_ = true;
};

std::string_view type_name(Operator op) {
  constexpr std::array kText{"Add()",    "Sub()",    "Mult()",    "MatMult()", "Div()",
                             "Mod()",    "Pow()",    "LShift()",  "RShift()",  "BitOr()",
                             "BitXor()", "BitAnd()", "FloorDiv()"};
  return kText[static_cast<std::size_t>(op)];
}

std::string_view type_name(UnaryOperator op) {
  constexpr std::array kText{"Invert()", "Not()", "UAdd()", "USub()"};
  return kText[static_cast<std::size_t>(op)];
}

std::string_view type_name(const Node& node) {
  // In the order of Kind.
  // clang-format off
  static constexpr std::array kText{
      "BoolOp", "NamedExpr", "BinOp", "UnaryOp", "Lambda", "IfExp", "Dict", "Set", "ListComp",
      "SetComp", "DictComp", "GeneratorExp", "Await", "Yield", "YieldFrom", "Compare", "Call",
      "FormattedValue", "JoinedStr", "Constant", "Constant", "Constant", "Constant", "Attribute",
      "Subscript", "Starred", "Name", "List", "Tuple", "Slice", "BadExpr",
      "FunctionDef", "ClassDef", "Return", "Delete", "Assign", "TypeAlias", "AugAssign",
      "AnnAssign", "For", "While", "If", "With", "Match", "Raise", "Try", "Assert", "Import",
      "ImportFrom", "Global", "Nonlocal", "Expr", "Pass", "Break", "Continue", "BadStmt",
      "MatchValue", "MatchSingleton", "MatchSequence", "MatchMapping", "MatchClass", "MatchStar",
      "MatchAs", "MatchOr"};
  // clang-format on
  static_assert(kText.size() == static_cast<std::size_t>(Kind::MatchOr) + 1);
  if (node.kind == Kind::FunctionDef && node.to<FunctionDef>().is_async) return "AsyncFunctionDef";
  if (node.kind == Kind::For && node.to<For>().is_async) return "AsyncFor";
  if (node.kind == Kind::With && node.to<With>().is_async) return "AsyncWith";
  if (node.kind == Kind::Try && node.to<Try>().is_star) return "TryStar";
  return kText[static_cast<std::size_t>(node.kind)];
}

template <class T>
Record& comprehension_fields(Record& r, const T& n) {
  return r.child("elt", n.element).list("generators", n.generators);
}

Record& expression_fields(Record& r, const Node& node, Context ctx) {
  switch (node.kind) {
    case Kind::BoolOp: {
      const auto& n = node.to<BoolOp>();
      return r.text("op", n.is_and ? "And()" : "Or()").list("values", n.values);
    }
    case Kind::NamedExpr: {
      const auto& n = node.to<NamedExpr>();
      return r.child("target", n.target, Context::Store).child("value", n.value);
    }
    case Kind::BinOp: {
      const auto& n = node.to<BinOp>();
      return r.child("left", n.left).text("op", type_name(n.op)).child("right", n.right);
    }
    case Kind::UnaryOp: {
      const auto& n = node.to<UnaryOp>();
      return r.text("op", type_name(n.op)).child("operand", n.operand);
    }
    case Kind::Lambda:
      return r.arguments(node.to<Lambda>().parameters).child("body", node.to<Lambda>().body);
    case Kind::IfExp: {
      const auto& n = node.to<IfExp>();
      return r.child("test", n.test).child("body", n.body).child("orelse", n.orelse);
    }
    case Kind::Dict:
      return r.list("keys", node.to<Dict>().keys).list("values", node.to<Dict>().values);
    case Kind::Set: return r.list("elts", node.to<Set>().elements);
    case Kind::ListComp: return comprehension_fields(r, node.to<ListComp>());
    case Kind::SetComp: return comprehension_fields(r, node.to<SetComp>());
    case Kind::GeneratorExp: return comprehension_fields(r, node.to<GeneratorExp>());
    case Kind::DictComp: {
      const auto& n = node.to<DictComp>();
      return r.child("key", n.key).child("value", n.value).list("generators", n.generators);
    }
    case Kind::Await: return r.child("value", node.to<Await>().value);
    case Kind::Yield: return r.child("value", node.to<Yield>().value);
    case Kind::YieldFrom: return r.child("value", node.to<YieldFrom>().value);
    case Kind::Compare: {
      const auto& n = node.to<Compare>();
      return r.child("left", n.left).list("ops", n.ops).list("comparators", n.comparators);
    }
    case Kind::Call: {
      const auto& n = node.to<Call>();
      return r.child("func", n.func).list("args", n.args).list("keywords", n.keywords);
    }
    case Kind::FormattedValue: {
      const auto& n = node.to<FormattedValue>();
      return r.child("value", n.value)
          .number("conversion", n.conversion == 0 ? -1 : n.conversion)
          .child("format_spec", n.format_spec);
    }
    case Kind::JoinedStr: return r.list("values", node.to<JoinedStr>().values);
    case Kind::Singleton: return r.text("value", repr(node.to<Singleton>().value));
    case Kind::Integer: return r.text("value", repr(node.to<Integer>()));
    case Kind::Float: return r.text("value", repr(node.to<Float>()));
    case Kind::String: {
      const auto& n = node.to<String>();
      return r.text("value", repr_text(n.value, n.is_bytes))
          .name("kind", n.has_u_prefix ? "u" : "");
    }
    case Kind::Attribute: {
      const auto& n = node.to<Attribute>();
      return r.child("value", n.value).name("attr", n.attr).context(ctx);
    }
    case Kind::Subscript: {
      const auto& n = node.to<Subscript>();
      return r.child("value", n.value).child("slice", n.slice).context(ctx);
    }
    case Kind::Starred: return r.child("value", node.to<Starred>().value, ctx).context(ctx);
    case Kind::Name: return r.name("id", node.to<Name>().id).context(ctx);
    case Kind::List: return r.list("elts", node.to<List>().elements, ctx).context(ctx);
    case Kind::Tuple: return r.list("elts", node.to<Tuple>().elements, ctx).context(ctx);
    case Kind::Slice: {
      const auto& n = node.to<Slice>();
      return r.child("lower", n.lower).child("upper", n.upper).child("step", n.step);
    }
    default: return r;
  }
}

Record& statement_fields(Record& r, const Node& node) {
  constexpr Context kStore = Context::Store;
  switch (node.kind) {
    case Kind::FunctionDef: {
      const auto& n = node.to<FunctionDef>();
      r.name("name", n.name).arguments(n.parameters).list("body", n.body);
      r.list("decorator_list", n.decorators).child("returns", n.returns);
      return r.list("type_params", n.type_parameters);
    }
    case Kind::ClassDef: {
      const auto& n = node.to<ClassDef>();
      r.name("name", n.name).list("bases", n.bases).list("keywords", n.keywords);
      r.list("body", n.body).list("decorator_list", n.decorators);
      return r.list("type_params", n.type_parameters);
    }
    case Kind::Return: return r.child("value", node.to<Return>().value);
    case Kind::Delete: return r.list("targets", node.to<Delete>().targets, Context::Del);
    case Kind::Assign: {
      const auto& n = node.to<Assign>();
      return r.list("targets", n.targets, kStore).child("value", n.value);
    }
    case Kind::TypeAlias: {
      const auto& n = node.to<TypeAlias>();
      r.child("name", n.name, kStore).list("type_params", n.type_parameters);
      return r.child("value", n.value);
    }
    case Kind::AugAssign: {
      const auto& n = node.to<AugAssign>();
      return r.child("target", n.target, kStore)
          .text("op", type_name(n.op))
          .child("value", n.value);
    }
    case Kind::AnnAssign: {
      const auto& n = node.to<AnnAssign>();
      r.child("target", n.target, kStore).child("annotation", n.annotation);
      return r.child("value", n.value).number("simple", n.simple ? 1 : 0);
    }
    case Kind::For: {
      const auto& n = node.to<For>();
      r.child("target", n.target, kStore).child("iter", n.iter);
      return r.list("body", n.body).list("orelse", n.orelse);
    }
    case Kind::While: {
      const auto& n = node.to<While>();
      return r.child("test", n.test).list("body", n.body).list("orelse", n.orelse);
    }
    case Kind::If: {
      const auto& n = node.to<If>();
      return r.child("test", n.test).list("body", n.body).list("orelse", n.orelse);
    }
    case Kind::With:
      return r.list("items", node.to<With>().items).list("body", node.to<With>().body);
    case Kind::Match:
      return r.child("subject", node.to<Match>().subject).list("cases", node.to<Match>().cases);
    case Kind::Raise:
      return r.child("exc", node.to<Raise>().exception).child("cause", node.to<Raise>().cause);
    case Kind::Try: {
      const auto& n = node.to<Try>();
      r.list("body", n.body).list("handlers", n.handlers);
      return r.list("orelse", n.orelse).list("finalbody", n.finalbody);
    }
    case Kind::Assert:
      return r.child("test", node.to<Assert>().test).child("msg", node.to<Assert>().message);
    case Kind::Import: return r.list("names", node.to<Import>().names);
    case Kind::ImportFrom: {
      const auto& n = node.to<ImportFrom>();
      return r.name("module", n.module).list("names", n.names).number("level", n.level);
    }
    case Kind::Global: return r.list("names", node.to<Global>().names);
    case Kind::Nonlocal: return r.list("names", node.to<Nonlocal>().names);
    case Kind::ExprStmt: return r.child("value", node.to<ExprStmt>().value);
    default: return r;
  }
}

Record& pattern_fields(Record& r, const Node& node) {
  switch (node.kind) {
    case Kind::MatchValue: return r.child("value", node.to<MatchValue>().value);
    case Kind::MatchSingleton: return r.text("value", repr(node.to<MatchSingleton>().value));
    case Kind::MatchSequence: return r.list("patterns", node.to<MatchSequence>().patterns);
    case Kind::MatchMapping: {
      const auto& n = node.to<MatchMapping>();
      return r.list("keys", n.keys).list("patterns", n.patterns).name("rest", n.rest);
    }
    case Kind::MatchClass: {
      const auto& n = node.to<MatchClass>();
      r.child("cls", n.cls).list("patterns", n.patterns);
      return r.list("kwd_attrs", n.keywords).list("kwd_patterns", n.keyword_patterns);
    }
    case Kind::MatchStar: return r.name("name", node.to<MatchStar>().name);
    case Kind::MatchAs:
      return r.child("pattern", node.to<MatchAs>().pattern).name("name", node.to<MatchAs>().name);
    case Kind::MatchOr: return r.list("patterns", node.to<MatchOr>().patterns);
    default: return r;
  }
}

bool Record::print(const Node& node, int level, Context context) const {
  Record record = open(type_name(node), level);
  if (node.kind <= Kind::BadExpr) return expression_fields(record, node, context).close(node.span);
  if (node.kind <= Kind::BadStmt) return statement_fields(record, node).close(node.span);
  return pattern_fields(record, node).close(node.span);
}

Record& Record::arguments(std::span<const Parameter> parameters) {
  using Form = Parameter::Form;
  label("args");
  Record record = open("arguments", level_);
  const auto of_form = [&](Form form) {
    std::vector<Parameter> result;
    for (const Parameter& p : parameters) {
      if (p.form == form) result.push_back(p);
    }
    return result;
  };
  const auto single = [&](std::string_view field, Form form) {
    for (const Parameter& p : of_form(form)) {
      record.label(field);
      record.simple_ = false;
      print_parameter(p, record.level_);
    }
  };
  std::vector<const Expr*> defaults;
  std::vector<const Expr*> keyword_defaults;
  for (const Parameter& p : parameters) {
    if (p.form == Form::KeywordOnly) {
      keyword_defaults.push_back(p.default_value);
    } else if (p.default_value != nullptr) {
      defaults.push_back(p.default_value);
    }
  }
  record.list("posonlyargs", of_form(Form::PositionalOnly)).list("args", of_form(Form::Normal));
  single("vararg", Form::Variadic);
  record.list("kwonlyargs", of_form(Form::KeywordOnly)).list("kw_defaults", keyword_defaults);
  single("kwarg", Form::Keywords);
  simple_ &= record.list("defaults", defaults).close();
  return *this;
}

}  // namespace

std::string dump(const Tree& tree, bool spans) {
  std::string out;
  Record(out, spans, 0, "Module").list("body", tree.body).close();
  return out;
}

}  // namespace clyth::ast
