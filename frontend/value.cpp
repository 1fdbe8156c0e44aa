#include "frontend/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "frontend/budget.hpp"
#include "frontend/object.hpp"
#include "frontend/view.hpp"

namespace clyth::frontend {
namespace {

template <class T>
const T& payload_of(const Value& value) {
  return *std::get<std::shared_ptr<const T>>(value.payload);
}

std::string number_name(DType dtype, bool weak) {
  if (!weak) return dtype.name();
  if (dtype.scalar == Scalar::Bool) return "bool";
  if (is_complex(dtype.scalar)) return "complex";
  return is_float(dtype.scalar) ? "float" : "int";
}

bool equal_values(const Value& a, const Value& b, bool compare_leaves) {
  count_work(1);
  if (a.id != b.id || a.weak != b.weak || a.is_copy != b.is_copy || !same_head(a, b)) return false;
  if (a.expr) {
    const bool by_type = !compare_leaves && !is_static(*a.expr) && !is_static(*b.expr);
    if (by_type ? a.expr->type != b.expr->type : !ir::same(*a.expr, *b.expr)) return false;
  }
  return a.children == b.children ||
         std::ranges::equal(a.items(), b.items(), [&](const Value& x, const Value& y) {
           return equal_values(x, y, compare_leaves);
         });
}

bool same_layout(const Layout* a, const Layout* b) {
  if (a == nullptr || b == nullptr) return a == b;
  const auto identity = [](const Layout* l) { return l->type ? l->type->identity() : nullptr; };
  return identity(a) == identity(b) && a->fields == b->fields;
}

bool same_closure(const Closure& a, const Closure& b) {
  const auto owner = [](const Closure& c) { return c.owner ? c.owner->identity() : nullptr; };
  return a.node == b.node && a.globals->identity() == b.globals->identity() && a.open == b.open &&
         (!a.open || a.frame == b.frame) && a.captured == b.captured && a.borrowed == b.borrowed &&
         owner(a) == owner(b);
}

std::string describe_array(const Value& value) {
  const View view(value);
  TypeSpec type{view.dtype(), false, std::vector<std::int64_t>()};
  if (view.rank() == 0 && type.dtype.record != nullptr) return "record";
  for (const ExprPtr& extent : view.shape()) {
    type.shape->push_back(extent->is_constant() ? extent->value.integer : ir::kDynamic);
  }
  const ir::Space space = value.expr ? value.expr->type->space : ir::Space::Global;
  const char* place = view.table                    ? "constant "
                      : space == ir::Space::Local   ? "local "
                      : space == ir::Space::Private ? "private "
                                                    : "";
  return fmt::format("{}{} array", place, type.name());
}

std::string describe_union(const Value& value) {
  std::vector<std::string> seen;
  std::string text;
  for (const Value& item : value.items()) {
    if (item.is(Kind::Absent) || std::ranges::count(seen, describe(item)) > 0) continue;
    text += (text.empty() ? "" : " or ") + seen.emplace_back(describe(item));
  }
  return text;
}

std::string represent_instance(const Value& value) {
  const Layout& layout = *value.layout();
  const Class& type = *layout.type;
  for (std::size_t i = 0; i < type.enumerators.size(); ++i) {
    if (identical(enum_member_at(layout.type, i), value)) {
      return fmt::format("{}.{}", type.name, type.enumerators[i].first);
    }
  }
  std::string fields;
  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    fields +=
        fmt::format("{}{}={}", i == 0 ? "" : ", ", layout.fields[i], represent(value.items()[i]));
  }
  return fmt::format("{}({})", type.name, fields);
}

std::string alternative_name(const Value& choice, const std::string& name, std::size_t index) {
  const auto items = choice.items();
  const auto is_something = [](const Value& item) { return !item.is(Kind::None); };
  if (std::ranges::count_if(items, is_something) == 1) return name;
  const ClassPtr type = class_of(items[index]);
  const auto is_alike = [&](const Value& item) { return class_of(item) == type; };
  return type && std::ranges::count_if(items, is_alike) == 1
             ? fmt::format("{}.{}", name, type->name)
             : fmt::format("{}.as{}", name, index);
}

std::string view_part_name(const Value& array, const std::string& name, std::size_t index) {
  const Geometry* geometry = array.geometry();
  const std::size_t parts = geometry != nullptr ? 2 * geometry->axes.size() : 0;
  const std::size_t starts = array.items().size() - parts - (array.is(Kind::Fused) ? 1 : 0);
  const char* part = index < starts ? "at" : (index - starts) % 2 == 0 ? "count" : "step";
  const std::size_t axis = index < starts ? index : (index - starts) / 2;
  return axis == 0 ? fmt::format("{}.{}", name, part) : fmt::format("{}.{}{}", name, part, axis);
}

std::string represent_items(const Value& value) {
  std::string text;
  for (const Value& item : value.items()) text += (text.empty() ? "" : ", ") + represent(item);
  return text;
}

}  // namespace

std::string TypeSpec::name() const {
  if (!shape) return number_name(dtype, weak);
  return ir::Type{ir::Type::Kind::Array, dtype, space, *shape}.name();
}

Value Value::number(ExprPtr expr, bool weak) {
  if (weak && expr->is_constant() && is_inexact(expr->type->scalar())) {
    const Scalar wide = is_complex(expr->type->scalar()) ? Scalar::Complex128 : Scalar::Float64;
    expr = ir::convert(std::move(expr), wide);
  }
  return {.kind = Kind::Number, .weak = weak, .expr = std::move(expr)};
}

Value Value::number(const Number& value) {
  if (value.weak && is_integer(value.scalar)) return integer(ir::integer_of(value));
  return number(ir::constant(value), value.weak);
}

Value Value::integer(Int128 value) {
  if (value < ir::lowest(Scalar::Int64) || value > ir::highest(Scalar::Int64)) {
    return {.kind = Kind::BigInt, .weak = true, .payload = value};
  }
  return integer(ir::index_constant(static_cast<std::int64_t>(value)));
}

Value Value::array(ExprPtr root, std::vector<Value> indices) {
  return Value{.kind = Kind::Array, .expr = std::move(root)}.with_items(std::move(indices));
}

Value Value::of(Kind kind, std::vector<Value> items) {
  return Value{.kind = kind}.with_items(std::move(items));
}

Value Value::of(Kind kind, std::string text) {
  count_work(text.size());
  return {.kind = kind, .payload = std::make_shared<const std::string>(std::move(text))};
}

Value Value::of(Kind kind, TypeSpec type) {
  return {.kind = kind, .payload = std::make_shared<const TypeSpec>(std::move(type))};
}

Value Value::function(Closure closure, std::vector<Value> items) {
  const Value head{.kind = Kind::Function,
                   .payload = std::make_shared<const Closure>(std::move(closure))};
  return head.with_items(std::move(items));
}

Value Value::module(std::shared_ptr<Namespace> names) {
  return {.kind = Kind::Module, .payload = std::move(names)};
}

Value Value::with_items(std::vector<Value> items) const {
  Value result = *this;
  result.children = nullptr;
  std::uint64_t total = items.size();
  int deepest = 0;
  result.inside = 0;
  for (const Value& item : items) {
    result.inside |= item.inside | (std::uint64_t{1} << static_cast<unsigned>(item.kind)) |
                     (item.expr && !is_static(*item.expr) ? kHasLeaves : 0) |
                     (item.id > 0 ? kHasIdentities : 0);
    total += item.weight;
    deepest = std::max(deepest, item.depth + 1);
  }
  result.weight = static_cast<std::uint32_t>(std::min<std::uint64_t>(total, UINT32_MAX));
  result.depth = static_cast<std::uint16_t>(std::min(deepest, UINT16_MAX));
  if (!items.empty()) result.children = hold_items(std::move(items));
  return result;
}

std::span<const Value> Value::items() const {
  return children ? std::span<const Value>(*children) : std::span<const Value>();
}

const std::string& Value::text() const { return payload_of<std::string>(*this); }
const TypeSpec& Value::type() const { return payload_of<TypeSpec>(*this); }
const Closure& Value::closure() const { return payload_of<Closure>(*this); }
const Declaration& Value::declaration() const { return payload_of<Declaration>(*this); }
Namespace& Value::names() const { return *std::get<std::shared_ptr<Namespace>>(payload); }

const Formula& Value::formula() const { return payload_of<Formula>(*this); }
const ClassPtr& Value::cls() const { return std::get<ClassPtr>(payload); }

const Layout* Value::layout() const {
  const auto* found = std::get_if<std::shared_ptr<const Layout>>(&payload);
  return found != nullptr ? found->get() : nullptr;
}

const Geometry* Value::geometry() const {
  const auto* found = std::get_if<std::shared_ptr<const Geometry>>(&payload);
  return found != nullptr ? found->get() : nullptr;
}

std::optional<Int128> Value::constant_integer() const {
  if (is(Kind::BigInt)) return std::get<Int128>(payload);
  return is(Kind::Number) ? ir::constant_integer(*expr) : std::nullopt;
}

std::optional<Number> Value::constant_number() const {
  if (!is(Kind::Number) || !expr->is_constant()) return std::nullopt;
  Number result = expr->value;
  result.weak = weak;
  return result;
}

DType Value::dtype() const {
  return geometry() != nullptr ? View(*this).dtype() : expr->type->dtype;
}

int Value::rank() const {
  if (geometry() != nullptr) return static_cast<int>(geometry()->axes.size());
  return expr->type->rank() - static_cast<int>(items().size());
}

ExprPtr Value::extent(int axis) const {
  if (geometry() != nullptr) return View(*this).extent(axis);
  return ir::measure(ir::Op::Extent, expr, static_cast<int>(items().size()) + axis);
}

std::string_view Closure::name() const {
  const auto* def = node->as<ast::FunctionDef>();
  if (def == nullptr) return "lambda";
  const std::size_t module_end = is_library() ? def->name.rfind("__") : std::string_view::npos;
  return module_end == std::string_view::npos ? def->name : def->name.substr(module_end + 2);
}

bool Closure::is_library() const { return tree->source->name().starts_with(kLibraryPrefix); }

Span Closure::span() const {
  const auto* def = node->as<ast::FunctionDef>();
  return def != nullptr ? def->name_span : node->span;
}

std::span<const ast::Parameter> Closure::parameters() const {
  const auto* def = node->as<ast::FunctionDef>();
  return def != nullptr ? def->parameters : node->to<ast::Lambda>().parameters;
}

bool is_static(const ir::Expr& expr) {
  if (expr.op != ir::Op::Vector) return expr.is_constant();
  return std::ranges::all_of(expr.operands, [](const ExprPtr& part) { return is_static(*part); });
}

bool is_static(const Value& value) {
  return (!value.expr || is_static(*value.expr)) && (value.inside & Value::kHasLeaves) == 0;
}

std::string child_name(const Value& parent, const std::string& name, std::size_t index) {
  if (parent.is(Kind::Formula))
    return index == 0 ? name + ".shape" : fmt::format("{}.{}", name, index - 1);
  if (parent.is(Kind::Fused) && index + 1 == parent.items().size()) return name;
  if (parent.is_array()) return view_part_name(parent, name, index);
  if (parent.is(Kind::Union)) return alternative_name(parent, name, index);
  if (parent.is(Kind::Cell) || parent.is(Kind::Generator)) return name;
  if (const ClassPtr type = class_of(parent)) {
    if (type->form == Class::Form::Enum) return name;
    return fmt::format("{}.{{{}}}{}", name, type->name, parent.layout()->fields[index]);
  }
  if (parent.is(Kind::Range)) {
    constexpr std::array kParts{"start", "stop", "step"};
    return name.empty() ? kParts[index] : fmt::format("{}.{}", name, kParts[index]);
  }
  if (!parent.is(Kind::Function)) return fmt::format("{}.{}", name, index);
  const Closure& closure = parent.closure();
  const std::size_t defaults = closure.defaulted.size();
  const auto own = index < defaults ? closure.defaulted[index] : closure.captured[index - defaults];
  return name.empty() ? std::string(own) : fmt::format("{}.{}", name, own);
}

Value map_leaves(const Value& value, const std::string& name,
                 ir::Callback<ExprPtr(const ExprPtr&, const std::string&)> f) {
  if (is_static(value)) return value;
  count_work(kItemsPerStep / 2);
  Value result = value;
  if (value.expr) result.expr = f(value.expr, value.is(Kind::Union) ? name + "#kind" : name);
  if (!value.children) return result;
  std::vector<Value> items;
  items.reserve(value.items().size());
  for (const Value& item : value.items()) {
    items.push_back(map_leaves(item, child_name(value, name, items.size()), f));
  }
  return result.with_items(std::move(items));
}

Value map_items(const Value& value, ir::Callback<Value(const Value&)> f) {
  if (!value.children) return value;
  std::vector<Value> items;
  items.reserve(value.items().size());
  for (const Value& item : value.items()) items.push_back(f(item));
  return value.with_items(std::move(items));
}

void walk(const Value& value, ir::Callback<void(const Value&)> visit) {
  count_work(1);
  visit(value);
  for (const Value& item : value.items()) walk(item, visit);
}

Identity new_identity() {
  static std::atomic<Identity> last = kMostParameterIdentities;
  return ++last;
}

Value fresh(Value value) {
  value.id = new_identity();
  return value;
}

Value freeze(const Value& value, std::string_view name) {
  if (!value.has_identity() && !value.has(Kind::Array)) return value;
  Value result = map_items(value, [&](const Value& item) { return freeze(item, name); });
  if (result.id > 0) result.id = name.empty() ? 0 : -result.id;
  const Geometry* geometry = value.geometry();
  if (geometry != nullptr && geometry->table && !geometry->table->is_frozen) {
    geometry->table->is_frozen = true;
    geometry->table->name = name;
  }
  return result;
}

bool same_head(const Value& a, const Value& b) {
  if (a.kind != b.kind || a.items().size() != b.items().size()) return false;
  switch (a.kind) {
    case Kind::String:
    case Kind::Iterator:
    case Kind::Native:
    case Kind::Descriptor:
    case Kind::Paused:
    case Kind::Lost:
    case Kind::Opaque: return a.text() == b.text();
    case Kind::Tuple:
    case Kind::Object:
    case Kind::Keywords:
    case Kind::Bound: return same_layout(a.layout(), b.layout());
    case Kind::Class: return a.cls()->identity() == b.cls()->identity();
    case Kind::Array:
    case Kind::Fused:
      return a.geometry() == b.geometry() ||
             (a.geometry() != nullptr && b.geometry() != nullptr && *a.geometry() == *b.geometry());
    case Kind::Type:
    case Kind::Shared:
    case Kind::Outline: return a.type() == b.type();
    case Kind::Function: return same_closure(a.closure(), b.closure());
    case Kind::Module: return a.names().identity() == b.names().identity();
    default: return a.payload == b.payload;
  }
}

bool identical(const Value& a, const Value& b) { return equal_values(a, b, true); }

bool same_structure(const Value& a, const Value& b) { return equal_values(a, b, false); }

std::string describe(const Value& value) {
  switch (value.kind) {
    case Kind::None: return "None";
    case Kind::Ellipsis: return "...";
    case Kind::Number: return number_name(value.expr->type->dtype, value.weak);
    case Kind::BigInt: return "int";
    case Kind::String: return "str";
    case Kind::Tuple:
      if (const ClassPtr type = class_of(value)) return type->name;
      return fmt::format("tuple of {}", value.items().size());
    case Kind::Stored: return fmt::format("list of {}", value.expr->type->size());
    case Kind::Paused:
    case Kind::Generator: return "generator";
    case Kind::Class: return fmt::format("class {}", value.cls()->name);
    case Kind::Object: return class_of(value)->name;
    case Kind::Union: return describe_union(value);
    case Kind::Cell:
    case Kind::Bound: return describe(value.items()[0]);
    case Kind::Keywords: return "dict of keywords";
    case Kind::Super: return "super()";
    case Kind::Formula:
    case Kind::Absent:
    case Kind::Lost: return "nothing";
    case Kind::List: return fmt::format("list of {}", value.items().size());
    case Kind::Array:
    case Kind::Fused: return describe_array(value);
    case Kind::Outline: return fmt::format("{} array", value.type().name());
    case Kind::Flat: return "flatiter";
    case Kind::Range: return "range";
    case Kind::Slice: return "slice";
    case Kind::Type: return fmt::format("type {}", value.type().name());
    case Kind::Shared: return "shared(...)";
    case Kind::Function: return fmt::format("function '{}'", value.closure().name());
    case Kind::Itself: return "function";
    case Kind::Native: return fmt::format("'{}'", value.text());
    case Kind::Decorator: return "decorator";
    case Kind::Module: return fmt::format("module '{}'", value.names().name());
    case Kind::Iterator:
    case Kind::Descriptor:
    case Kind::Opaque: return value.text();
  }
  return {};
}

std::string represent(const Value& value) {
  if (const auto number = value.constant_number()) {
    if (value.weak) return number->str();
    return fmt::format("{}({})", name_of(number->scalar), number->str());
  }
  if (class_of(value)) return represent_instance(value);
  switch (value.kind) {
    case Kind::Class: return value.cls()->name;
    case Kind::BigInt: return to_string(std::get<Int128>(value.payload));
    case Kind::String: return fmt::format("'{}'", value.text());
    case Kind::List: return fmt::format("[{}]", represent_items(value));
    case Kind::Tuple:
      return fmt::format("({}{})", represent_items(value), value.items().size() == 1 ? "," : "");
    case Kind::Range: return fmt::format("range({})", represent_items(value));
    case Kind::Type: return value.type().name();
    case Kind::Native: return value.text();
    case Kind::Function: {
      const Closure& closure = value.closure();
      const bool is_lambda = closure.node->kind == ast::Kind::Lambda;
      return std::string(is_lambda ? closure.node->span.text() : closure.name());
    }
    default: return describe(value);
  }
}

std::string to_string(Int128 value) { return fmt::format("{}", value); }

}  // namespace clyth::frontend
