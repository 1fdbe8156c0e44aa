// The Constants that a live host makes of its classes, instances and tables.
#include <fmt/core.h>

#include "clyth/constant.hpp"
#include "clyth/diagnostic.hpp"
#include "driver/live_namespace.hpp"
#include "frontend/object.hpp"
#include "frontend/view.hpp"

namespace clyth {

using frontend::Kind;
using frontend::Value;

Constant Constant::of_class(const Class& description) {
  frontend::Class made{.name = description.name,
                       .form = static_cast<frontend::Class::Form>(description.form),
                       .members = driver::live_namespace(description.name, description.members),
                       .is_dataclass = description.is_dataclass,
                       .is_frozen = description.is_frozen,
                       .is_int = description.is_int,
                       .is_flag = description.is_flag,
                       .exception = description.exception};
  for (const Constant& ancestor : description.ancestors) {
    if (!ancestor.value().is(Kind::Class)) return ancestor;
    made.ancestors.push_back(ancestor.value().cls());
  }
  for (const Class::Field& field : description.fields) {
    made.fields.push_back({field.name,
                           field.fallback ? std::optional(field.fallback->value()) : std::nullopt,
                           field.is_factory, field.init, field.compare, field.keyword_only,
                           field.ctype ? field.ctype->value() : Value(), field.repr});
  }
  for (const auto& [name, value] : description.enumerators)
    made.enumerators.emplace_back(name, value.value());
  return Constant(class_value(std::make_shared<const frontend::Class>(std::move(made))));
}

Constant Constant::enum_member(const Constant& enumeration, std::int64_t number) {
  if (!enumeration.value().is(Kind::Class)) return enumeration;
  const frontend::ClassPtr& type = enumeration.value().cls();
  if (type->is_flag) return Constant(make_enum_member(type, Value::integer(number)));
  if (number < 0 || number >= std::ssize(type->enumerators))
    throw Error(fmt::format("{} has no member at position {}", type->name, number));
  return Constant(enum_member_at(type, static_cast<std::size_t>(number)));
}

Constant Constant::descriptor(std::string kind, const std::vector<Constant>& functions) {
  const Constant all = tuple(functions);
  const auto items = all.value().items();
  return Constant(frontend::make_descriptor(std::move(kind), {items.begin(), items.end()}));
}

Constant Constant::array(Scalar scalar, const Shape& shape, std::span<const std::byte> bytes,
                         std::string name) {
  const auto step = static_cast<std::size_t>(size_of(scalar));
  std::size_t wanted = step;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(wanted, extent, &wanted))
      throw Error("no array has this shape");
  }
  if (bytes.size() != wanted)
    throw Error(fmt::format("this array takes {} bytes, not {}", wanted, bytes.size()));
  frontend::Table table{std::move(name), scalar, shape};
  table.values.reserve(bytes.size() / step);
  for (std::size_t at = 0; at < bytes.size(); at += step)
    table.values.push_back(Number::load(scalar, &bytes[at]));
  return Constant(make_table(std::move(table)));
}

}  // namespace clyth
