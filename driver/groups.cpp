#include "driver/groups.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/object.hpp"

namespace clyth {

using frontend::ClassPtr;
using frontend::Kind;
using frontend::Value;

namespace driver {
namespace {

[[noreturn]] void refuse(ir::Span span, std::string message) {
  throw ArgumentError("TypeError", ir::error_at(span, std::move(message)));
}

/// The attributes of a record's class, which has none.
class NoMembers final : public frontend::Namespace {
 public:
  explicit NoMembers(const Record& record) : record_(record) {}
  std::optional<Value> find(std::string_view /*name*/) override { return std::nullopt; }
  std::vector<std::string> names() override { return {}; }
  [[nodiscard]] std::string name() const override { return "record"; }
  [[nodiscard]] const void* identity() const override { return &record_; }

 private:
  const Record& record_;
};

ClassPtr class_of_record(const Record& record) {
  frontend::Class made{.name = record.name.empty() ? "record" : record.name,
                       .form = frontend::Class::Form::Structure,
                       .members = std::make_shared<NoMembers>(record)};
  for (const Field& field : record.fields) {
    frontend::TypeSpec type{field.dtype};
    if (!field.shape.empty()) type.shape = field.shape;
    made.fields.push_back({.name = field.name, .ctype = Value::of(Kind::Type, std::move(type))});
  }
  return std::make_shared<const frontend::Class>(std::move(made));
}

/// Puts the fields that the class declares first, in its order, with defaults for those left out.
Value make_instance(ClassPtr type, std::span<Item> fields, ir::Span span) {
  std::vector<std::string> names;
  std::vector<Value> values;
  for (const auto& declared : type->fields) {
    const auto given = std::ranges::find(fields, declared.name, &Item::keyword);
    // A dataclass keeps its defaults in the class, where a field that is left out is found.
    if (given == fields.end() && type->is_dataclass) continue;
    if (given != fields.end() || declared.fallback) {
      names.push_back(declared.name);
      values.push_back(given != fields.end() ? given->value : *declared.fallback);
    } else {
      refuse(span, fmt::format("this {} lacks its field '{}'", type->name, declared.name));
    }
  }
  const std::size_t known = names.size();
  for (Item& field : fields) {
    if (field.keyword.empty() || std::ranges::count(fields, field.keyword, &Item::keyword) > 1)
      refuse(span, fmt::format("each field of this {} needs a name of its own", type->name));
    if (std::ranges::count(std::span(names).first(known), field.keyword) > 0) continue;
    if (type->form != frontend::Class::Form::Plain)
      refuse(span, fmt::format("{} has no field '{}'", type->name, field.keyword));
    names.emplace_back(field.keyword);
    values.push_back(std::move(field.value));
  }
  return frontend::make_instance(std::move(type), std::move(names), std::move(values));
}

/// As ctypes gives a field: with Python's own numbers, and here a tuple for an array.
Value as_read(const Value& ctype) {
  if (!ctype.is(Kind::Type)) return ctype;
  frontend::TypeSpec type = ctype.type();
  if (!type.shape) {
    const Scalar scalar = is_integer(type.dtype.scalar) && type.dtype.scalar != Scalar::UInt64
                              ? Scalar::Int64
                              : type.dtype.scalar;
    if (type.dtype.record == nullptr) type = {{scalar}, true};
    return Value::of(Kind::Type, std::move(type));
  }
  const auto length = static_cast<std::size_t>(type.shape->front());
  type.shape->erase(type.shape->begin());
  if (type.shape->empty()) type.shape.reset();
  return Value::of(Kind::Tuple,
                   std::vector(length, as_read(Value::of(Kind::Type, std::move(type)))));
}

Value make_method(const Value& function, const Value& owner, Value self) {
  if (!function.is(Kind::Function) || !owner.is(Kind::Class))
    return make_bound(function, {std::move(self)});
  frontend::Closure closure = function.closure();
  closure.owner = owner.cls();
  Value owned =
      Value::function(std::move(closure), {function.items().begin(), function.items().end()});
  owned.owner = function.owner;
  return make_bound(std::move(owned), {std::move(self)});
}

}  // namespace

Value make_group(Group::Kind kind, std::vector<Item> items, ir::Span span) {
  using enum Group::Kind;
  if ((items.empty() && kind != Tuple && kind != List) || (kind == Method && items.size() != 3))
    refuse(span, "this group lacks its class or its function");
  if (kind == Method) return make_method(items[0].value, items[1].value, std::move(items[2].value));
  if (kind == Instance) {
    const Value& type = items[0].value;
    if (type.is(Kind::Opaque)) return type;
    const Record* record = type.is(Kind::Type) ? type.type().dtype.record : nullptr;
    if (record == nullptr &&
        (!type.is(Kind::Class) || type.cls()->form == frontend::Class::Form::Enum))
      refuse(span, fmt::format("an instance needs a class, and this is {}", describe(type)));
    Value made = make_instance(record != nullptr ? class_of_record(*record) : type.cls(),
                               std::span(items).subspan(1), span);
    made.owner = type.owner;
    return made;
  }
  std::vector<Value> values;
  std::vector<std::string> keywords;
  values.reserve(items.size());
  for (Item& item : items) {
    if (kind == Partial && !item.keyword.empty()) keywords.emplace_back(item.keyword);
    values.push_back(std::move(item.value));
  }
  if (kind != Partial) return Value::of(kind == List ? Kind::List : Kind::Tuple, std::move(values));
  return make_bound(values[0], {values.begin() + 1, values.end()}, std::move(keywords));
}

std::optional<Value> types_of_fields(const Value& type) {
  const bool is_record =
      type.is(Kind::Type) && type.type().dtype.record != nullptr && !type.type().shape;
  if (!is_record && (!type.is(Kind::Class) || type.cls()->form != frontend::Class::Form::Structure))
    return std::nullopt;
  const ClassPtr owner = is_record ? class_of_record(*type.type().dtype.record) : type.cls();
  std::vector<Item> fields;
  for (const auto& field : owner->fields)
    fields.push_back({field.name, is_record ? field.ctype : as_read(field.ctype)});
  return make_instance(owner, fields, {});
}

std::size_t count_own(std::span<const CallArgument> arguments) {
  std::size_t own = arguments.size();
  for (const CallArgument& argument : arguments) {
    if (const auto* group = std::get_if<Group>(&argument.value)) own -= std::min(own, group->size);
  }
  return own;
}

}  // namespace driver

std::optional<Unpacked> unpack(const Constant& constant) {
  const Value& value = constant.value();
  const ClassPtr type = class_of(value);
  if (type ? type->form == frontend::Class::Form::Enum
           : !value.is_sequence() && !value.is(Kind::Bound))
    return std::nullopt;
  using enum Group::Kind;
  Unpacked group{type                    ? Instance
                 : value.is(Kind::Bound) ? Partial
                 : value.is(Kind::List)  ? List
                                         : Tuple};
  const auto add = [&](std::string keyword, Value item) {
    if (!item.owner) item.owner = value.owner;
    group.items.emplace_back(std::move(keyword), Constant(std::move(item)));
  };
  if (type) add("__class__", class_value(type));
  // The last items have names: all of an instance's, and the keywords of a Bound.
  const auto items = value.items();
  const std::size_t unnamed =
      items.size() - (value.layout() != nullptr ? value.layout()->fields.size() : 0);
  for (std::size_t i = 0; i < items.size(); ++i)
    add(i < unnamed ? "" : value.layout()->fields[i - unnamed], items[i]);
  return group;
}

Constant pack(const Unpacked& group, const void* identity) {
  std::vector<driver::Item> items;
  items.reserve(group.items.size());
  for (const auto& [keyword, item] : group.items) items.push_back({keyword, item.value()});
  Value value = driver::make_group(group.kind, std::move(items), {});
  if (value.is(Kind::Object)) value.id = -reinterpret_cast<std::intptr_t>(identity);
  return Constant(std::move(value));
}

std::string name_of_item(std::string_view whole, std::size_t position, std::string_view keyword) {
  return keyword.empty() ? fmt::format("{}[{}]", whole, position)
                         : fmt::format("{}.{}", whole, keyword);
}

std::string name_of_argument(std::span<const CallArgument> arguments,
                             std::span<const std::string> parameters, std::size_t index) {
  const std::string& keyword = arguments[index].keyword;
  std::size_t first = driver::count_own(arguments);
  for (std::size_t i = 0; i < index && first <= index; ++i) {
    const auto* group = std::get_if<Group>(&arguments[i].value);
    if (group == nullptr) continue;
    if (index < first + group->size)
      return name_of_item(name_of_argument(arguments, parameters, i), index - first, keyword);
    first += group->size;
  }
  if (!keyword.empty()) return keyword;
  return index < parameters.size() ? parameters[index] : std::to_string(index + 1);
}

}  // namespace clyth
