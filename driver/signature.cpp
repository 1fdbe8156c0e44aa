#include "driver/signature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "driver/arguments.hpp"
#include "driver/groups.hpp"
#include "frontend/check/check.hpp"
#include "frontend/library/library.hpp"

namespace clyth::driver {
namespace {

using frontend::fail;
using frontend::Kind;
using frontend::TypeSpec;
using frontend::Value;
using State = KernelDefinition::State;

/// Thrown when a bound value needs a parameter that only a launch knows.
struct NeedsLaunch {};

bool names_array(const Value& value) {
  return (value.is(Kind::Type) && value.type().shape) || value.is(Kind::Shared) ||
         value.is(Kind::Outline) ||
         (value.is_sequence() && std::ranges::any_of(value.items(), names_array));
}

/// Of a Type, a Shared or an Outline. The extents of the last two are left to the launch.
TypeSpec type_of(const Value& value) {
  if (value.is(Kind::Type)) return value.type();
  return {value.type().dtype, false, Shape(value.type().shape->size(), ir::kDynamic)};
}

ir::Space space_of(const Value& value) {
  return value.is(Kind::Shared) ? ir::Space::Local : ir::Space::Global;
}

}  // namespace

Signature::Signature(State& kernel, const TranslationUnit& unit)
    : kernel_(kernel), names_(kernel.names), values_(kernel.parameters.size()) {
  given_.resize(values_.size());
  for (const Parameter& parameter : kernel.parameters) spans_.push_back(parameter.syntax->span);
  for (const auto& [name, constant] : unit.arguments) {
    const auto found = std::ranges::find(kernel.names, name);
    if (found == kernel.names.end()) {
      fail(kernel.closure().span(), fmt::format("'{}' has no parameter '{}'", kernel.name, name),
           ir::did_you_mean(name, kernel.names));
    }
    given_[found - kernel.names.begin()] = constant.value();
  }
}

std::vector<Value> Signature::resolve_all() {
  std::vector<Value> all;
  std::vector<std::string> missing;
  std::string options;
  for (std::size_t i = 0; i < given_.size(); ++i) {
    if (const std::optional<Value> value = resolve(i)) {
      all.push_back(*value);
      continue;
    }
    missing.push_back(kernel_.names[i]);
    options +=
        fmt::format(" -a {}={}", missing.back(), kernel_.parameters[i].is_const ? "VALUE" : "TYPE");
  }
  if (missing.empty()) return all;
  std::string list;
  for (const std::string& name : missing)
    list += fmt::format("{}'{}'", list.empty() ? "" : ", ", name);
  fail(kernel_.closure().span(),
       fmt::format("'{}' cannot be translated without knowing {}", kernel_.name, list),
       fmt::format("add{}, with types such as 'float32[:]' or int; or annotate the parameters",
                   options));
}

std::optional<Value> Signature::evaluate(BoundValue& bound) {
  try {
    return bound.evaluate([&](std::size_t i) {
      const std::optional<Value> value = resolve(i);
      if (!value || !is_static(*value)) throw NeedsLaunch{};
      return *value;
    });
  } catch (const NeedsLaunch&) {
    return std::nullopt;
  }
}

std::optional<Value> Signature::resolve(std::size_t i) {
  Parameter& parameter = kernel_.parameters[i];
  if (values_[i]) return values_[i];
  std::optional<Value> value = given_[i];
  const bool is_shared = parameter.fallback && parameter.fallback->is(Kind::Shared);
  if (!value && parameter.annotation && !parameter.is_const && !is_shared) {
    value = Value::of(Kind::Type, *parameter.annotation);
  }
  // A type stands for a run-time value, unless it is the value itself: `dtype=float32`.
  const bool is_declared = value && value->is(Kind::Type) && !parameter.is_const;
  if (!value) value = parameter.bound ? evaluate(*parameter.bound) : parameter.fallback;
  if (!value) return std::nullopt;
  const bool may_hold_types = given_[i] && !parameter.is_const && !parameter.annotation;
  const bool has_items = may_hold_types && (unpack(Constant(*value)) || types_of_fields(*value));
  Value result = has_items
                     ? declare_items(Constant(*value), kernel_.names[i], parameter.syntax->span)
                 : is_declared ? run_time_parameter(i, value->type(), ir::Space::Global)
                               : interpret(i, *value);
  return values_[i] = std::move(result);
}

Value Signature::declare_items(const Constant& constant, const std::string& name, ir::Span span) {
  if (const std::optional<Value> fields = types_of_fields(constant.value()))
    return declare_items(Constant(*fields), name, span);
  if (const std::optional<Unpacked> group = unpack(constant)) {
    std::vector<Item> items;
    for (const auto& [keyword, item] : group->items) {
      const bool is_class = group->kind == Group::Kind::Instance && items.empty();
      items.push_back(
          {keyword, is_class
                        ? item.value()
                        : declare_items(item, name_of_item(name, items.size(), keyword), span)});
    }
    return make_group(group->kind, std::move(items), span);
  }
  const Value& value = constant.value();
  frontend::refuse_missing_type({value, span});
  if (!value.is(Kind::Type) && !names_array(value)) return value;
  names_.push_back(name);
  spans_.push_back(span);
  values_.emplace_back(placeholder_for(type_of(value), space_of(value), values_.size()));
  return *values_.back();
}

Value Signature::placeholder_for(TypeSpec type, ir::Space space, std::size_t i) const {
  if (type.space != ir::Space::Global) space = type.space;  // an image
  if (type.shape) return placeholder(ir::array_type(type.dtype, space, *type.shape), false, i);
  if (type.weak) type.dtype.scalar = ir::weak_type(type.dtype.scalar, kernel_.settings.real);
  return placeholder(ir::number_type(type.dtype), type.weak, i);
}

void Signature::contradict(const Parameter& parameter, const std::string& given) const {
  fail(parameter.syntax->span,
       fmt::format("'{}' must be {}, and it is given as {}", parameter.syntax->name,
                   parameter.annotation->name(), given));
}

Value Signature::run_time_parameter(std::size_t i, TypeSpec type, ir::Space space) {
  const Parameter& parameter = kernel_.parameters[i];
  if (const std::optional<TypeSpec>& wanted = parameter.annotation) {
    if (wanted->shape.has_value() != type.shape.has_value() || wanted->space != type.space)
      contradict(parameter, type.name());
    if (type.shape && wanted->dtype.lanes > 1 && !type.shape->empty() && type.dtype.lanes == 1 &&
        (type.shape->back() == wanted->dtype.lanes || type.shape->back() == ir::kDynamic)) {
      type.dtype.lanes = wanted->dtype.lanes;
      type.shape->pop_back();
    }
    const auto agree = [](std::int64_t a, std::int64_t b) {
      return a == b || a == ir::kDynamic || b == ir::kDynamic;
    };
    if (type.shape &&
        (type.dtype != wanted->dtype || !std::ranges::equal(*type.shape, *wanted->shape, agree))) {
      contradict(parameter, type.name());
    }
    if (!type.shape) type = *wanted;
    for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
      if ((*type.shape)[axis] == ir::kDynamic) (*type.shape)[axis] = (*wanted->shape)[axis];
    }
  }
  if (type.dtype.record != nullptr && !type.shape)
    return declare_items(Constant::dtype(type.dtype), kernel_.names[i], parameter.syntax->span);
  return placeholder_for(std::move(type), space, i);
}

Value Signature::interpret(std::size_t i, const Value& value) {
  const Parameter& parameter = kernel_.parameters[i];
  if (value.is(Kind::Shared) || value.is(Kind::Outline)) {
    return run_time_parameter(i, type_of(value), space_of(value));
  }
  frontend::refuse_missing_type({value, parameter.syntax->span});
  if (names_array(value)) {
    fail(parameter.syntax->span, "an array cannot be a compile-time value",
         "leave it out of @clyth.const, and give its type as an annotation");
  }
  if (!parameter.annotation || value.is(Kind::None)) return value;
  if (parameter.annotation->shape || (!value.is_numeric() && !value.is_sequence()))
    contradict(parameter, represent(value));
  if (const auto number = Constant(value).as_number();
      number && parameter.annotation->dtype.lanes == 1) {
    return Value::number(convert_scalar(kernel_, parameter, *number));
  }
  return frontend::call_constant(Value::of(Kind::Type, *parameter.annotation), {value},
                                 parameter.syntax->span);
}

Shape constant_sizes(const Value& value, std::size_t which, ir::Span span) {
  if (value.is(Kind::None)) return {};
  Shape sizes;
  for (const Value& item : value.is_sequence() ? value.items() : std::span(&value, 1)) {
    const ir::Int128 size = item.constant_integer().value_or(-1);
    if (size < 0 || sizes.size() == ir::kMostDimensions) {
      fail(span, fmt::format("{} is one to three integers that are not negative, and this is {}",
                             kSizeNames[which], represent(value)));
    }
    sizes.push_back(static_cast<std::int64_t>(std::min<ir::Int128>(size, INT64_MAX)));
  }
  return sizes;
}

}  // namespace clyth::driver
