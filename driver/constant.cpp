#include "clyth/constant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "driver/live_namespace.hpp"
#include "driver/ownership.hpp"
#include "frontend/library/library.hpp"

namespace clyth {
namespace {

using frontend::Kind;
using frontend::Value;

class LiveNamespace final : public frontend::Namespace {
 public:
  LiveNamespace(std::string name, std::shared_ptr<Environment> environment)
      : name_(std::move(name)), environment_(std::move(environment)) {}

  std::optional<Value> find(std::string_view name) override {
    const std::optional<Constant> found = environment_->find(name);
    return found ? std::optional(found->value()) : std::nullopt;
  }
  std::vector<std::string> names() override { return environment_->names(); }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const void* identity() const override { return environment_.get(); }

 private:
  std::string name_;
  std::shared_ptr<Environment> environment_;
};

/// Functions are told apart by their nodes, so one text must give one tree while any is in use.
std::shared_ptr<const ast::Tree> parse_once(const std::string& file, const std::string& text) {
  constexpr std::size_t kKept = 16;
  static std::mutex mutex;
  static std::vector<std::weak_ptr<const ast::Tree>> known;
  static std::deque<std::shared_ptr<const ast::Tree>> recent;
  const std::lock_guard lock(mutex);
  std::erase_if(known, [](const auto& tree) { return tree.expired(); });
  for (const auto& entry : known) {
    auto tree = entry.lock();
    if (tree && tree->source->name() == file && tree->source->text() == text) return tree;
  }
  auto tree = ast::parse_module(std::make_shared<const ir::SourceFile>(file, text));
  if (!tree->errors.empty()) throw CompileError(tree->errors);
  known.push_back(tree);
  recent.push_back(tree);
  if (recent.size() > kKept) recent.pop_front();
  return tree;
}

const ast::Node* find_function(const ast::Node& node, const Constant::FunctionSource& where) {
  const ir::SourceFile& file = *node.span.file;
  const auto* def = node.as<ast::FunctionDef>();
  if (def != nullptr || node.kind == ast::Kind::Lambda) {
    const int line = file.line_of(node.span.begin);
    const auto column = static_cast<int>(node.span.begin - file.start_of(line));
    if (line == where.line && (where.column < 0 || where.column == column)) return &node;
    if (def != nullptr && !def->decorators.empty() && where.line < line &&
        where.line == file.line_of(def->decorators[0]->span.begin)) {
      // A lambda in the decorator may be the one that is meant.
      const auto at =
          static_cast<std::uint32_t>(file.start_of(where.line) + std::max(where.column, 0));
      if (where.column < 0 || at <= def->decorators[0]->span.begin) return &node;
    }
  }
  const ast::Node* found = nullptr;
  if (file.line_of(node.span.end) < where.line) return found;
  ast::for_each_child(node, [&](const ast::Node& child) {
    if (found == nullptr) found = find_function(child, where);
  });
  return found;
}

Constant sequence(Kind kind, const std::vector<Constant>& items) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const Constant& item : items) values.push_back(item.value());
  return Constant(Value::of(kind, std::move(values)));
}

}  // namespace

std::shared_ptr<frontend::Namespace> driver::live_namespace(
    std::string name, std::shared_ptr<Environment> environment) {
  return std::make_shared<LiveNamespace>(std::move(name), std::move(environment));
}

Constant::Constant(Value value) : value_(std::make_shared<const Value>(std::move(value))) {}

Constant Constant::none() { return Constant(Value()); }

Constant Constant::number(Number value) { return Constant(Value::number(value)); }

Constant Constant::string(std::string text) {
  return Constant(Value::of(Kind::String, std::move(text)));
}

Constant Constant::tuple(const std::vector<Constant>& items) {
  return sequence(Kind::Tuple, items);
}

Constant Constant::list(const std::vector<Constant>& items) { return sequence(Kind::List, items); }

Constant Constant::provided(std::string_view dotted_name) {
  return Constant(frontend::provided(dotted_name));
}

Constant Constant::array_type(DType element, const Shape& shape) {
  return Constant(Value::of(Kind::Type, frontend::TypeSpec{element, false, shape}));
}

Constant Constant::dtype(DType element) {
  return Constant(Value::of(Kind::Type, frontend::TypeSpec{.dtype = element, .is_dtype = true}));
}

Constant Constant::shared(const Shared& memory) {
  const Shape size{memory.size.value_or(ir::kDynamic)};
  return Constant(Value::of(Kind::Shared, frontend::TypeSpec{memory.dtype, false, size}));
}

Constant Constant::vector(Scalar scalar, const std::vector<Number>& lanes) {
  std::vector<ir::ExprPtr> parts;
  parts.reserve(lanes.size());
  for (const Number& lane : lanes) parts.push_back(ir::convert(ir::constant(lane), scalar));
  const ir::Type* type = ir::number_type(scalar, static_cast<int>(lanes.size()));
  return Constant(Value::number(ir::vector(type, std::move(parts)), false));
}

Constant Constant::function(const FunctionSource& source, std::shared_ptr<Environment> environment,
                            const std::vector<std::pair<std::string, Constant>>& defaults,
                            const std::vector<std::pair<std::string, Constant>>& annotations) {
  frontend::Closure closure{parse_once(source.file, source.text)};
  for (const ast::Stmt* stmt : closure.tree->body) {
    if (closure.node == nullptr) closure.node = find_function(*stmt, source);
  }
  if (closure.node == nullptr) {
    throw CompileError(
        Diagnostic{.message = fmt::format("there is no function at line {}", source.line),
                   .location = {source.file},
                   .hint = "if the file has changed, import it again"});
  }
  closure.globals = std::make_shared<LiveNamespace>(source.file, std::move(environment));
  std::vector<Value> items;
  for (const ast::Parameter& parameter : closure.parameters()) {
    const auto found =
        std::ranges::find(defaults, parameter.name, &std::pair<std::string, Constant>::first);
    if (found == defaults.end()) continue;
    closure.defaulted.push_back(parameter.name);
    items.push_back(found->second.value());
  }
  closure.annotations.emplace();
  for (const auto& [name, type] : annotations)
    closure.annotations->emplace_back(name, type.value());
  return Constant(Value::function(std::move(closure), std::move(items)));
}

Constant Constant::module(std::string name, std::shared_ptr<Environment> environment) {
  return Constant(
      Value::module(std::make_shared<LiveNamespace>(std::move(name), std::move(environment))));
}

Constant Constant::opaque(std::string description) {
  return Constant(Value::of(Kind::Opaque, std::move(description)));
}

std::optional<Number> Constant::as_number() const {
  const std::optional<ir::Int128> big =
      value_->is(Kind::BigInt) ? value_->constant_integer() : std::nullopt;
  if (big && *big > 0 && *big <= ir::highest(Scalar::UInt64)) {
    return Number{Scalar::UInt64, true, static_cast<std::int64_t>(*big)};
  }
  return value_->constant_number();
}

std::optional<std::string> Constant::as_string() const {
  return value_->is(Kind::String) ? std::optional(value_->text()) : std::nullopt;
}

std::optional<Shared> Constant::as_shared() const {
  if (!value_->is(Kind::Shared)) return std::nullopt;
  const std::int64_t size = value_->type().shape->front();
  return Shared{value_->type().dtype, size == ir::kDynamic ? std::nullopt : std::optional(size)};
}

std::optional<Zeros> Constant::as_zeros() const {
  if (!value_->is(Kind::Outline)) return std::nullopt;
  return Zeros{value_->type().dtype, *value_->type().shape, &value_->type()};
}

std::string Constant::str() const { return frontend::represent(*value_); }

Constant owning(const Constant& constant, std::shared_ptr<const void> owner) {
  frontend::Value value = constant.value();
  value.owner = std::make_shared<const std::pair<Constant, std::shared_ptr<const void>>>(
      constant, std::move(owner));
  return Constant(std::move(value));
}

bool Constant::operator==(const Constant& other) const {
  return value_ == other.value_ || frontend::identical(*value_, *other.value_);
}

}  // namespace clyth
