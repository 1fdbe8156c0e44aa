#include "driver/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/promotion.hpp"

#include "driver/groups.hpp"
#include "driver/overlap.hpp"
#include "ir/images.hpp"

namespace clyth::driver {
namespace {

using frontend::Kind;
using frontend::TypeSpec;
using frontend::Value;

bool is_resolved(const Plan::Parameter& value) {
  return value.number || value.vector || value.element || value.constant;
}

/// All but its argument.
void forget(Plan::Parameter& value) {
  value.number.reset();
  value.vector.reset();
  value.element.reset();
  value.shared_size.reset();
  value.constant.reset();
  value.is_const = false;
}

/// The lanes of a constant vector, or the items of a tuple of numbers. Otherwise nothing.
std::vector<Number> lanes_of(const Value& value) {
  std::vector<Number> lanes;
  if (value.is_vector() && is_static(value)) {
    for (int i = 0; i < value.expr->type->lanes(); ++i)
      lanes.push_back(ir::lane(value.expr, i)->value);
  }
  for (const Value& item : value.is_sequence() ? value.items() : std::span<const Value>()) {
    const std::optional<Number> number = item.constant_number();
    if (!number) return {};
    lanes.push_back(*number);
  }
  return lanes;
}

/// Whether an argument has the axes of a type, and is an image if and as the type is.
bool has_form(const ir::Type& type, const ArrayView& view) {
  const std::optional<ImageType>& image = view.layout->image;
  return type.rank() == view.rank && (type.is_image() ? image == ir::image_of(type) : !image);
}

}  // namespace

Number convert_scalar(const KernelDefinition::State& kernel, const Parameter& parameter,
                      Number value) {
  const bool weak = parameter.annotation ? parameter.annotation->weak : value.weak;
  Scalar to = parameter.annotation ? parameter.annotation->dtype.scalar : value.scalar;
  // A compile-time float keeps all its digits until it meets a run-time value.
  if (weak && is_inexact(to)) {
    to = ir::weak_type(to, parameter.is_const ? Scalar::Float64 : kernel.settings.real);
  }
  if (is_complex(value.scalar) && !is_complex(to) && to != Scalar::Bool) {
    kernel.refuse("TypeError",
                  fmt::format("argument '{}' must be {}, and it is {}", parameter.syntax->name,
                              parameter.annotation->name(), describe(Value::number(value))),
                  "pass its .real", &parameter);
  }
  if (weak && is_integer(to) && !parameter.is_const) to = Scalar::Int64;
  if (is_integer(to)) {
    const bool is_real = is_float(value.scalar);
    const ir::Int128 whole = !is_real                          ? ir::integer_of(value)
                             : std::fabs(value.real) < 0x1p126 ? static_cast<ir::Int128>(value.real)
                                                               : ir::highest(to) + 1;
    if (whole < ir::lowest(to) || whole > ir::highest(to)) {
      kernel.refuse("OverflowError",
                    fmt::format("argument '{}' is {}, which is out of bounds for {}",
                                parameter.syntax->name, value.str(), name_of(to)),
                    weak && !is_real ? "annotate the parameter as uint64" : "", &parameter);
    }
  }
  Number result = ir::convert_number(value, to);
  result.weak = weak;
  return result;
}

Value placeholder(const ir::Type* type, bool weak, std::size_t parameter) {
  ir::ExprPtr leaf = ir::leaf(ir::Op::Argument, type, static_cast<int>(parameter));
  return type->is_array() ? Value::array(std::move(leaf)) : Value::number(std::move(leaf), weak);
}

BoundArguments::BoundArguments(KernelDefinition::State& kernel,
                               std::span<const CallArgument> arguments, Plan& plan)
    : LaunchArguments(arguments, plan), kernel_(kernel) {
  const std::size_t own = count_own(arguments);
  std::vector<std::string_view> keywords;
  for (const CallArgument& argument : arguments.first(own)) {
    if (!argument.keyword.empty()) {
      keywords.emplace_back(argument.keyword);
    } else if (!keywords.empty()) {
      kernel.refuse("TypeError", "a positional argument follows a keyword argument");
    }
  }
  frontend::Matching matching = match_arguments(kernel.closure(), own - keywords.size(), keywords);
  if (!matching.error.empty())
    kernel.refuse("TypeError", std::move(matching.error), std::move(matching.hint));
  plan.values.resize(kernel.parameters.size());
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    if (matching.arguments[i] != frontend::Matching::kMissing)
      plan.values[i].argument = matching.arguments[i];
  }
  if (own < arguments.size()) find_items(own);
  for (std::size_t i = 0; i < plan.values.size(); ++i) resolve(i);
}

void BoundArguments::rebind() {
  twins_.clear();
  chunk = {1, 1, 1};
  consulted = 0;
  if (std::exchange(has_fixed_numbers_, false)) {
    items_.clear();
    plan_.values.resize(kernel_.parameters.size());
    find_items(count_own(arguments_));
  }
  for (Plan::Parameter& value : plan_.values) forget(value);
  for (std::size_t i = 0; i < plan_.values.size(); ++i) resolve(i);
}

void BoundArguments::find_items(std::size_t own) {
  const std::size_t named = plan_.values.size();
  // For each argument: where its value is, and the parameter that it is or is a part of.
  std::vector<std::size_t> places(own);
  for (std::size_t i = 0; i < named; ++i) {
    if (plan_.values[i].argument) places[*plan_.values[i].argument] = i;
  }
  std::vector<std::size_t> roots = places;
  std::vector<std::size_t> numbers(named);
  first_item_.resize(named + arguments_.size() - own);
  plan_.values.reserve(first_item_.size());
  items_.reserve(arguments_.size() - own);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto& value = arguments_[i].value;
    if (std::holds_alternative<Number>(value)) ++numbers[roots[i]];
    if (const auto* vector = std::get_if<VectorValue>(&value))
      numbers[roots[i]] += vector->lanes.size();
    const auto* group = std::get_if<Group>(&value);
    first_item_[places[i]] = plan_.values.size();
    for (std::size_t k = 0; group != nullptr && k < group->size; ++k) {
      places.push_back(plan_.values.size());
      plan_.values.push_back({roots.size()});
      roots.push_back(roots[i]);
    }
  }
  if (places.size() != arguments_.size())
    kernel_.refuse("ValueError", "the arguments lack the items of a group");
  for (std::size_t i = own; i < roots.size(); ++i) {
    const Parameter& whole = kernel_.parameters[roots[i]];
    const auto* number = std::get_if<Number>(&arguments_[i].value);
    // No run-time `int` is beyond int64.
    const bool is_big = number != nullptr && number->weak && number->scalar == Scalar::UInt64;
    items_.push_back(
        {.syntax = whole.syntax,
         .is_const = whole.is_const || is_big || numbers[roots[i]] > Group::kMostNumbers});
  }
}

const Parameter& BoundArguments::declared(std::size_t parameter) const {
  const std::size_t named = kernel_.parameters.size();
  return parameter < named ? kernel_.parameters[parameter] : items_[parameter - named];
}

std::string BoundArguments::name(std::size_t parameter) const {
  if (parameter < kernel_.names.size()) return kernel_.names[parameter];
  return name_of_argument(arguments_, kernel_.names, *plan_.values[parameter].argument);
}

Location BoundArguments::place(std::size_t parameter) const {
  return declared(parameter).syntax->span.location();
}

void BoundArguments::bind_sizes(std::size_t which, Shape& sizes) {
  std::optional<BoundValue>& bound = kernel_.sizes[which];
  if (!bound) return;
  const Value value = bound->evaluate([&](std::size_t i) { return lookup(i); });
  if (value.is(Kind::None)) return;
  for (const Value& item : value.is_sequence() ? value.items() : std::span(&value, 1)) {
    const std::optional<ir::Int128> size = item.constant_integer();
    if (!size) {
      throw ArgumentError("TypeError",
                          ir::error_at(bound->span(),
                                       fmt::format("{} must be integers, and it is {}",
                                                   kSizeNames[which], represent(value)),
                                       item.is_scalar() ? "use // to divide integers" : ""));
    }
    sizes.push_back(static_cast<std::int64_t>(std::clamp<ir::Int128>(*size, INT64_MIN, INT64_MAX)));
  }
}

bool BoundArguments::fix_numbers() {
  const std::size_t named = kernel_.parameters.size();
  for (const bool floats_too : {false, true}) {
    bool any = false;
    for (std::size_t i = named; i < plan_.values.size(); ++i) {
      Plan::Parameter& value = plan_.values[i];
      const bool is_whole = value.number && value.number->scalar <= Scalar::UInt64;
      if (value.is_const || !(is_whole || (floats_too && (value.number || value.vector)))) continue;
      any = has_fixed_numbers_ = items_[i - named].is_const = true;
      forget(value);
      resolve(i);
    }
    if (any) return true;
  }
  return false;
}

void BoundArguments::resolve(std::size_t parameter) {
  const Plan::Parameter& value = plan_.values[parameter];
  if (is_resolved(value)) return;
  if (value.argument) {
    return std::visit(ir::Cases{
                          [&](const Number& number) { take_number(parameter, number); },
                          [&](const VectorValue& vector) { take_vector(parameter, vector.lanes); },
                          [&](const ArrayLayout& layout) { take_array(parameter, layout); },
                          [&](const Shared& shared) { take_shared(parameter, shared); },
                          [&](const Constant& constant) { take_constant(parameter, constant); },
                          [&](const Group&) { take_group(parameter); },
                      },
                      arguments_[*value.argument].value);
  }
  Parameter& declared = kernel_.parameters[parameter];
  if (declared.bound) {
    take_constant(parameter,
                  Constant(declared.bound->evaluate([&](std::size_t i) { return lookup(i); })));
  } else if (declared.fallback) {
    take_constant(parameter, Constant(*declared.fallback));
  } else {
    kernel_.refuse("TypeError",
                   fmt::format("{}() is missing its argument '{}'", kernel_.name, name(parameter)),
                   {}, &declared);
  }
}

void BoundArguments::contradict(std::size_t parameter, std::string_view given,
                                std::string hint) const {
  const Parameter& declared = this->declared(parameter);
  kernel_.refuse("TypeError",
                 fmt::format("argument '{}' must be {}, and it is {}", name(parameter),
                             declared.annotation ? declared.annotation->name()
                                                 : "a number, an array or a constant",
                             given),
                 std::move(hint), &declared);
}

void BoundArguments::take_constant(std::size_t parameter, const Constant& constant) {
  const Value& value = constant.value();
  const Parameter& declared = this->declared(parameter);
  if (const std::optional<Number> number = constant.as_number())
    return take_number(parameter, *number);
  if (const std::optional<Shared> shared = constant.as_shared())
    return take_shared(parameter, *shared);
  const bool wants_vector =
      declared.annotation && !declared.annotation->shape && declared.annotation->dtype.lanes > 1;
  if (value.is_vector() || wants_vector) {
    if (std::vector<Number> lanes = lanes_of(value); !lanes.empty())
      return take_vector(parameter, std::move(lanes));
  }
  const bool is_array = value.is(Kind::Outline) || (value.is(Kind::Type) && value.type().shape);
  if ((declared.annotation && !value.is(Kind::None)) || is_array) {
    contradict(parameter, describe(value), is_array ? "a launch needs the array itself" : "");
  }
  plan_.values[parameter].constant = constant;
}

void BoundArguments::take_number(std::size_t parameter, const Number& number) {
  const Parameter& declared = this->declared(parameter);
  if (declared.annotation &&
      (declared.annotation->shape || declared.annotation->dtype.record != nullptr))
    contradict(parameter, describe(Value::number(number)));
  if (declared.annotation && declared.annotation->dtype.lanes > 1) {
    return take_vector(parameter, std::vector(declared.annotation->dtype.lanes, number));
  }
  plan_.values[parameter].number = convert_scalar(kernel_, declared, number);
  plan_.values[parameter].is_const = declared.is_const;
}

void BoundArguments::take_vector(std::size_t parameter, std::vector<Number> lanes) {
  const Parameter& declared = this->declared(parameter);
  const std::size_t count = lanes.size();
  const bool is_vector = (count >= 2 && count <= 4) || count == 8 || count == 16;
  const auto& type = declared.annotation;
  if (!is_vector || (type && (type->shape || type->dtype.lanes != static_cast<int>(count)))) {
    contradict(parameter, fmt::format("{} numbers", count));
  }
  const Scalar first = lanes[0].scalar == Scalar::Bool ? Scalar::Int8 : lanes[0].scalar;
  for (Number& lane : lanes)
    lane = type ? convert_scalar(kernel_, declared, lane) : ir::convert_number(lane, first);
  plan_.values[parameter].vector = VectorValue{std::move(lanes)};
  plan_.values[parameter].is_const = declared.is_const;
}

void BoundArguments::take_array(std::size_t parameter, const ArrayLayout& layout) {
  const Parameter& declared = this->declared(parameter);
  const auto type_name = [&] {
    return layout.image ? layout.image->name() : TypeSpec{layout.dtype, false, layout.shape}.name();
  };
  if (declared.is_const && parameter < kernel_.parameters.size()) {
    kernel_.refuse("TypeError",
                   fmt::format("argument '{}' is const, so it cannot be an array", name(parameter)),
                   {}, &declared);
  }
  plan_.values[parameter].element = declared.annotation ? declared.annotation->dtype : layout.dtype;
  if (!declared.annotation) return;
  const TypeSpec& wanted = *declared.annotation;
  if (!wanted.shape) contradict(parameter, type_name());
  const bool wants_image = wanted.space != ir::Space::Global;
  if ((wants_image || layout.image) && wanted.name() != type_name()) {
    contradict(parameter, type_name(), layout.image ? "" : "make an image of it first");
  }
  if (auto hint = misfit(layout, wanted.dtype, *wanted.shape))
    contradict(parameter, type_name(), std::move(*hint));
}

void BoundArguments::take_shared(std::size_t parameter, const Shared& shared) {
  const Parameter& declared = this->declared(parameter);
  if (declared.annotation &&
      *declared.annotation != TypeSpec{shared.dtype, false, Shape{ir::kDynamic}}) {
    contradict(parameter, fmt::format("shared({})", shared.dtype.name()));
  }
  if (shared.size.value_or(0) < 0) {
    kernel_.refuse("ValueError", fmt::format("argument '{}' has a negative size", name(parameter)),
                   {}, &declared);
  }
  plan_.values[parameter].element = shared.dtype;
  plan_.values[parameter].shared_size = shared.size.value_or(ir::kDynamic);
}

void BoundArguments::take_group(std::size_t parameter) {
  const std::optional<TypeSpec>& wanted = declared(parameter).annotation;
  if (!wanted) return;
  if (const Group& group = *given<Group>(parameter);
      group.kind == Group::Kind::Instance && group.size > 0) {
    const Value type = lookup(first_item_[parameter]);
    if (type.is(Kind::Type) && type.type().dtype == wanted->dtype && !wanted->shape) return;
    if (type.is(Kind::Type)) contradict(parameter, type.type().name());
  }
  // Besides its record, only a vector type fits a group, and its lanes are converted from the
  // numbers as given.
  take_constant(parameter, Constant(compose(parameter, [&](std::size_t item) {
                  consulted |= set_of(item);
                  const auto* number = given<Number>(item);
                  return number != nullptr ? Value::number(*number) : lookup(item);
                })));
}

Value BoundArguments::compose(std::size_t parameter,
                              ir::Callback<Value(std::size_t)> value_of_item) const {
  const Group& group = *given<Group>(parameter);
  std::vector<Item> members;
  members.reserve(group.size);
  for (std::size_t k = 0; k < group.size; ++k) {
    const std::size_t item = first_item_[parameter] + k;
    members.push_back({arguments_[*plan_.values[item].argument].keyword, value_of_item(item)});
  }
  return make_group(group.kind, std::move(members), declared(parameter).syntax->span);
}

Value BoundArguments::lookup(std::size_t parameter) {
  consulted |= set_of(parameter);
  resolve(parameter);
  const Plan::Parameter& value = plan_.values[parameter];
  if (value.number) return Value::number(*value.number);
  if (value.vector)
    return Constant::vector(value.vector->lanes[0].scalar, value.vector->lanes).value();
  if (value.constant) return value.constant->value();
  if (given<Group>(parameter) != nullptr)
    return compose(parameter, [&](std::size_t item) { return lookup(item); });
  if (value.shared_size) {
    const Kind kind = *value.shared_size == ir::kDynamic ? Kind::Shared : Kind::Outline;
    return Value::of(kind, TypeSpec{*value.element, false, Shape{*value.shared_size}});
  }
  const auto shape = array(parameter).shape();
  return Value::of(Kind::Outline,
                   TypeSpec{*value.element, false, Shape(shape.begin(), shape.end())});
}

Value BoundArguments::signature_of(std::size_t parameter) const {
  const Plan::Parameter& value = plan_.values[parameter];
  const Parameter& declared = this->declared(parameter);
  if (value.constant) return value.constant->value();
  if (value.number) {
    if (declared.is_const) return Value::number(*value.number);
    return placeholder(ir::number_type(value.number->scalar), value.number->weak, parameter);
  }
  if (value.vector) {
    const std::vector<Number>& lanes = value.vector->lanes;
    if (declared.is_const) return Constant::vector(lanes[0].scalar, lanes).value();
    return placeholder(ir::number_type(lanes[0].scalar, static_cast<int>(lanes.size())), false,
                       parameter);
  }
  if (given<Group>(parameter) != nullptr)
    return compose(parameter, [&](std::size_t item) { return signature_of(item); });
  if (value.shared_size) {
    return placeholder(ir::array_type(*value.element, ir::Space::Local, {ir::kDynamic}), false,
                       parameter);
  }
  if (const std::optional<ImageType>& image = array(parameter).layout->image)
    return placeholder(ir::image_type(*image), false, parameter);
  Shape shape = declared.annotation ? *declared.annotation->shape
                                    : Shape(array(parameter).rank, ir::kDynamic);
  Value result = placeholder(ir::array_type(*value.element, ir::Space::Global, std::move(shape)),
                             false, parameter);
  result.id = identity_of(parameter);
  return result;
}

frontend::Identity BoundArguments::identity_of(std::size_t parameter) const {
  const std::size_t first = first_twin(parameter);
  return first == parameter ? 0 : static_cast<frontend::Identity>(first) + 1;
}

bool BoundArguments::identify_twins() {
  const auto is_buffer = [&](std::size_t i) {
    return array(i).layout != nullptr && !array(i).layout->image;
  };
  const auto are_twins = [&](std::size_t i, std::size_t j) {
    return is_buffer(j) && coincide(array(i), array(j)) &&
           signature_of(i).expr->type == signature_of(j).expr->type;
  };
  for (std::size_t i = 0; i < plan_.values.size(); ++i) {
    std::size_t first = is_buffer(i) ? 0 : i;
    while (first < i && !are_twins(i, first)) ++first;
    if (first == i) continue;
    while (twins_.size() < plan_.values.size()) twins_.push_back(twins_.size());
    twins_[i] = first;
  }
  return !twins_.empty();
}

std::vector<Value> BoundArguments::signature() const {
  std::vector<Value> values;
  values.reserve(kernel_.parameters.size());
  for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) values.push_back(signature_of(i));
  return values;
}

bool BoundArguments::matches(std::span<const Value> signature) const {
  // This runs at every launch, so the common kinds are compared without building anything.
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const Plan::Parameter& value = plan_.values[i];
    const Value& known = signature[i];
    bool is_same = false;
    if (value.element) {
      const ir::Type* type = known.is(Kind::Array) && known.expr ? known.expr->type : nullptr;
      is_same = type != nullptr && type->dtype == *value.element && known.id == identity_of(i) &&
                (type->space == ir::Space::Local) == value.shared_size.has_value() &&
                (value.shared_size || has_form(*type, array(i)));
    } else if (value.number && !kernel_.parameters[i].is_const) {
      is_same = known.is(Kind::Number) && known.weak == value.number->weak &&
                known.expr->type->is(value.number->scalar);
    } else {
      is_same = identical(known, signature_of(i));
    }
    if (!is_same) return false;
  }
  return true;
}

}  // namespace clyth::driver
