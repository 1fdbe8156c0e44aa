#include "frontend/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace clyth::frontend {
namespace {

template <class T>
const T& payload_of(const Value& value) {
  return *std::get<std::shared_ptr<const T>>(value.payload);
}

std::string number_name(DType dtype, bool weak) {
  if (!weak) return dtype.name();
  if (dtype.scalar == Scalar::Bool) return "bool";
  return is_float(dtype.scalar) ? "float" : "int";
}

bool equal_values(const Value& a, const Value& b, bool compare_leaves) {
  if (!same_head(a, b) || a.weak != b.weak) return false;
  if (a.expr) {
    const bool by_type = !compare_leaves && !is_static(*a.expr) && !is_static(*b.expr);
    if (by_type ? a.expr->type != b.expr->type : !ir::same(*a.expr, *b.expr)) return false;
  }
  return a.children == b.children ||
         std::ranges::equal(a.items(), b.items(), [&](const Value& x, const Value& y) {
           return equal_values(x, y, compare_leaves);
         });
}

std::string represent_items(const Value& value) {
  std::string text;
  for (const Value& item : value.items()) text += (text.empty() ? "" : ", ") + represent(item);
  return text;
}

}  // namespace

std::string TypeSpec::name() const {
  if (!shape) return number_name(dtype, weak);
  return ir::Type{ir::Type::Kind::Array, dtype, ir::Space::Global, *shape}.name();
}

Value Value::number(ExprPtr expr, bool weak) {
  if (weak && expr->is_constant() && expr->type->is(Scalar::Float32)) {
    expr = ir::convert(std::move(expr), Scalar::Float64);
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
  for (const Value& item : items) {
    total += item.weight;
    deepest = std::max(deepest, item.depth + 1);
  }
  result.weight = static_cast<std::uint32_t>(std::min<std::uint64_t>(total, UINT32_MAX));
  result.depth = static_cast<std::uint16_t>(std::min(deepest, UINT16_MAX));
  if (!items.empty())
    result.children = std::make_shared<const std::vector<Value>>(std::move(items));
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

int Value::rank() const { return expr->type->rank() - static_cast<int>(items().size()); }

ExprPtr Value::extent(int axis) const {
  return ir::measure(ir::Op::Extent, expr, static_cast<int>(items().size()) + axis);
}

std::string_view Closure::name() const {
  const auto* def = node->as<ast::FunctionDef>();
  return def != nullptr ? def->name : "lambda";
}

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
  return (!value.expr || is_static(*value.expr)) &&
         std::ranges::all_of(value.items(), [](const Value& item) { return is_static(item); });
}

std::string child_name(const Value& parent, const std::string& name, std::size_t index) {
  if (parent.is(Kind::Array))
    return index == 0 ? name + ".at" : fmt::format("{}.at{}", name, index);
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
  Value result = value;
  if (value.expr) result.expr = f(value.expr, name);
  if (!value.children) return result;
  std::vector<Value> items;
  items.reserve(value.items().size());
  for (const Value& item : value.items()) {
    items.push_back(map_leaves(item, child_name(value, name, items.size()), f));
  }
  return result.with_items(std::move(items));
}

bool same_head(const Value& a, const Value& b) {
  if (a.kind != b.kind || a.items().size() != b.items().size()) return false;
  switch (a.kind) {
    case Kind::String:
    case Kind::Iterator:
    case Kind::Native:
    case Kind::Opaque: return a.text() == b.text();
    case Kind::Type:
    case Kind::Shared:
    case Kind::Outline: return a.type() == b.type();
    case Kind::Function:
      return a.closure().node == b.closure().node &&
             a.closure().globals->identity() == b.closure().globals->identity() &&
             a.closure().open == b.closure().open && a.closure().captured == b.closure().captured &&
             a.closure().borrowed == b.closure().borrowed;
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
    case Kind::Tuple: return fmt::format("tuple of {}", value.items().size());
    case Kind::List: return fmt::format("list of {}", value.items().size());
    case Kind::Array: {
      ir::Type row = *value.expr->type;
      row.shape.erase(row.shape.begin(), row.shape.end() - value.rank());
      const char* space = row.space == ir::Space::Local     ? "local "
                          : row.space == ir::Space::Private ? "private "
                                                            : "";
      return fmt::format("{}{} array", space, row.name());
    }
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
    case Kind::Opaque: return value.text();
  }
  return {};
}

std::string represent(const Value& value) {
  if (const auto number = value.constant_number()) {
    if (value.weak) return number->str();
    return fmt::format("{}({})", name_of(number->scalar), number->str());
  }
  switch (value.kind) {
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
