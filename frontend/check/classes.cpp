// Class statements. They run at compile time, so a class is a constant.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/objects.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"
#include "frontend/library/native.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using Form = Class::Form;

/// What the statements in a class's body see: its names so far, and then the module's.
class BodyNames final : public Namespace {
 public:
  BodyNames(MemberTable& own, Namespace& outer) : own_(own), outer_(outer) {}
  std::optional<Value> find(std::string_view name) override {
    std::optional<Value> value = own_.find(name);
    return value ? value : outer_.find(name);
  }
  std::vector<std::string> names() override { return outer_.names(); }
  [[nodiscard]] std::string name() const override { return outer_.name(); }
  std::string explain_missing(std::string_view name) override {
    return outer_.explain_missing(name);
  }

 private:
  MemberTable& own_;
  Namespace& outer_;
};

void inherit(Class& type, const Class& base) {
  if (base.form != Form::Plain) type.form = base.form;
  if (type.fields.empty()) type.fields = base.fields;
  if (type.exception.empty()) type.exception = base.exception;
  type.is_dataclass = type.is_dataclass || base.is_dataclass;
  type.is_frozen = type.is_frozen || base.is_frozen;
  type.is_int = type.is_int || base.is_int;
  type.is_flag = type.is_flag || base.is_flag;
}

void add_provided_base(Class& type, const Operand& base) {
  const std::string name = base.value.is(Kind::Native) ? base.value.text() : "";
  if (name == "typing.NamedTuple") {
    type.form = Form::NamedTuple;
  } else if (has_word("ctypes.Structure ctypes.LittleEndianStructure", name)) {
    type.form = Form::Structure;
  } else if (has_word("enum.Enum enum.IntEnum enum.Flag enum.IntFlag", name)) {
    type.form = Form::Enum;
    type.is_int = name.find("Int") != std::string::npos;
    type.is_flag = name.ends_with("Flag");
  } else if (!exception_name(base.value).empty()) {
    type.exception = exception_name(base.value);
  } else if (!has_word("builtins.object abc.ABC typing.Generic typing.Protocol", name)) {
    check_usable(base);
    fail(base.span, fmt::format("a class in a kernel cannot derive from {}", describe(base.value)),
         "hold one in a field instead");
  }
}

void add_bases(Context& ctx, Class& type, const ast::ClassDef& node) {
  for (const ast::Keyword& keyword : node.keywords) {
    if (keyword.value->span.text().ends_with("ABCMeta")) continue;
    outside_subset(keyword.span, "metaclasses and class keywords", "use a plain class");
  }
  std::vector<ClassPtr> bases;
  for (const ast::Expr* expr : node.bases) {
    const auto* generic = expr->as<ast::Subscript>();
    const Operand base = operand(ctx, generic != nullptr ? *generic->value : *expr);
    if (!base.value.is(Kind::Class)) {
      add_provided_base(type, base);
      continue;
    }
    if (find_member(base.value.cls(), "__init_subclass__"))
      outside_subset(base.span, "'__init_subclass__'", "use a plain class");
    inherit(type, *bases.emplace_back(base.value.cls()));
  }
  std::optional<std::vector<ClassPtr>> order = linearize(bases);
  if (!order) fail(node.name_span, "these bases have no consistent method resolution order");
  if (order->size() > kMostAncestors) {
    fail(node.name_span, fmt::format("a class can derive from at most {} others", kMostAncestors));
  }
  type.ancestors = std::move(*order);
}

class ClassBody {
 public:
  ClassBody(Context& ctx, const Class& type, MemberTable& members)
      : ctx_(ctx), type_(type), members_(members) {}

  void run(ast::Body body) {
    for (const ast::Stmt* stmt : body) {
      const auto* annotated = stmt->as<ast::AnnAssign>();
      if (annotated != nullptr && annotated->target->kind == ast::Kind::Name) annotate(*annotated);
      if (annotated != nullptr && annotated->value == nullptr) continue;
      const std::size_t calls = ctx_.specializer.calls.size();
      try {
        run(*stmt);
      } catch (const CompileError& error) {
        ctx_.specializer.calls.resize(calls);
        ast::for_each_binding(*stmt, [&](ast::Identifier name, const ast::Node&) {
          entry(name) = error.diagnostics();
        });
      }
    }
    members_.entries["__annotations__"] = Value::of(Kind::Tuple, annotations);
  }

  std::vector<std::string> order;
  std::vector<Value> annotations;

 private:
  std::variant<Value, std::vector<Diagnostic>>& entry(ast::Identifier name) {
    const std::string key = mangle(&type_, name);
    if (!members_.entries.contains(key)) order.push_back(key);
    return members_.entries[key];
  }

  void annotate(const ast::AnnAssign& stmt) {
    const std::string_view text = stmt.annotation->span.text();
    if (text.find("ClassVar") != std::string_view::npos) return;
    if (text.find("InitVar") != std::string_view::npos)
      outside_subset(stmt.annotation->span, "InitVar", "write __init__ out");
    const std::string name =
        text.ends_with("KW_ONLY") ? "*" : mangle(&type_, stmt.target->to<ast::Name>().id);
    annotations.push_back(Value::of(Kind::String, name));
  }

  void bind(const ast::Expr& target, const Operand& value) {
    if (const auto* name = target.as<ast::Name>()) return define(name->id, value);
    const auto* tuple = target.as<ast::Tuple>();
    if (tuple == nullptr)
      outside_subset(target.span, "this target in a class's body", "assign to a name");
    const std::vector<Value> items = unpack(ctx_, tuple->elements, value);
    for (std::size_t i = 0; i < items.size(); ++i)
      bind(*tuple->elements[i], {items[i], value.span});
  }

  void define(ast::Identifier name, const Operand& value) {
    const Value closed = close_over(ctx_, value.value, value.span);
    if (!is_static(closed)) {
      fail(value.span,
           fmt::format("'{}' uses a value that only run time knows, and a class is a constant",
                       name),
           "pass the value to __init__");
    }
    entry(name) = freeze(closed, name);
  }

  /// Inside a function, the class's names hide the function's.
  Operand value_of(const ast::Expr& node) {
    const Override outer(ctx_.frame->comprehension, ctx_.frame->comprehension);
    for (const auto& [name, member] : members_.entries) {
      const Value* value = std::get_if<Value>(&member);
      if (value != nullptr && slot_of(ctx_, name) >= 0)
        ctx_.frame->comprehension.emplace_back(name, *value);
    }
    return operand(ctx_, node);
  }

  void run(const ast::Stmt& stmt) {
    if (const auto* def = stmt.as<ast::FunctionDef>())
      return define(def->name, {define_decorated(ctx_, *def), def->name_span});
    if (const auto* inner = stmt.as<ast::ClassDef>())
      return define(inner->name, {define_class(ctx_, *inner), inner->name_span});
    if (const auto* annotated = stmt.as<ast::AnnAssign>())
      return bind(*annotated->target, value_of(*annotated->value));
    const auto* assign = stmt.as<ast::Assign>();
    if (assign == nullptr)
      outside_subset(stmt.span, "this statement in a class's body", "use assignments and 'def'");
    const Operand value = value_of(*assign->value);
    for (const ast::Expr* target : assign->targets) bind(*target, value);
  }

  Context& ctx_;
  const Class& type_;
  MemberTable& members_;
};

void add_structure_fields(Class& type, MemberTable& members, Span span) {
  const Value listed = members.find("_fields_").value_or(Value());
  for (const Value& entry : listed.items()) {
    const auto parts = entry.items();
    const bool has_type =
        parts.size() == 2 && (parts[1].is(Kind::Type) || parts[1].is(Kind::Class));
    if (!has_type || !parts[0].is(Kind::String)) {
      fail(span, fmt::format("a kernel cannot use the field {}", represent(entry)),
           "each is a name and a ctypes number, an array of them, or a Structure");
    }
    type.fields.push_back({.name = parts[0].text(), .ctype = parts[1]});
  }
}

}  // namespace

std::optional<Value> MemberTable::find(std::string_view name) {
  const auto found = entries.find(name);
  if (found == entries.end()) return std::nullopt;
  if (const Value* value = std::get_if<Value>(&found->second)) return *value;
  throw CompileError(std::get<std::vector<Diagnostic>>(found->second));
}

std::vector<std::string> MemberTable::names() {
  std::vector<std::string> all;
  all.reserve(entries.size());
  for (const auto& entry : entries) all.push_back(entry.first);
  return all;
}

Value define_class(Context& ctx, const ast::ClassDef& node) {
  std::vector<Operand> decorators = evaluate_all(ctx, node.decorators);
  const auto members = std::make_shared<MemberTable>(std::string(node.name));
  Class type{.name = std::string(node.name), .members = members};
  add_bases(ctx, type, node);
  ClassBody body(ctx, type, *members);
  {
    BodyNames names(*members, *ctx.frame->visible);
    const Override<Namespace*> visible(ctx.frame->visible, &names);
    body.run(node.body);
  }
  if (type.form == Form::NamedTuple && type.ancestors.empty()) {
    for (const Value& name : body.annotations) {
      type.fields.push_back({name.text(), members->find(name.text())});
      members->entries.erase(name.text());
    }
  }
  if (type.form == Form::Structure) add_structure_fields(type, *members, node.name_span);
  if (type.form == Form::Enum) define_members(type, *members, body.order, node.name_span);

  Value result = class_value(std::make_shared<const Class>(std::move(type)));
  for (; !decorators.empty(); decorators.pop_back()) {
    result = call(ctx, decorators.back(), {{{result, node.name_span}}, {}, decorators.back().span});
  }
  return result;
}

DType record_of(const ClassPtr& structure, Span span) {
  if (structure->form != Form::Structure) {
    fail(span, fmt::format("an array cannot hold instances of {}", structure->name),
         "use a ctypes.Structure, or np.dtype([...])");
  }
  const std::optional<Member> pack = find_member(structure, "_pack_");
  Record record{structure->name};
  for (const Class::Field& field : structure->fields) {
    const bool is_nested = field.ctype.is(Kind::Class);
    record.fields.push_back(
        {field.name, is_nested ? record_of(field.ctype.cls(), span) : field.ctype.type().dtype,
         is_nested ? std::vector<std::int64_t>()
                   : field.ctype.type().shape.value_or(std::vector<std::int64_t>())});
  }
  return lay_out(std::move(record),
                 pack ? static_cast<int>(pack->value.constant_integer().value_or(0)) : 0, span);
}

}  // namespace clyth::frontend
