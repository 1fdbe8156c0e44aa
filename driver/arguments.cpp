#include "driver/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clyth::driver {
namespace {

using frontend::Kind;
using frontend::TypeSpec;
using frontend::Value;

bool is_resolved(const Plan::Parameter& value) {
  return value.number || value.vector || value.element || value.constant;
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

}  // namespace

std::int64_t ArrayView::stride(int axis) const {
  const auto axes = std::ssize(layout->shape);
  if (axis >= axes) return 1;
  if (!layout->strides.empty()) return layout->strides[axis] / size_of(element.scalar);
  std::int64_t scalars = layout->dtype.lanes;
  for (auto later = axis + 1; later < axes; ++later) scalars *= layout->shape[later];
  return scalars;
}

Number convert_scalar(const KernelDefinition::State& kernel, const Parameter& parameter,
                      Number value) {
  const bool weak = parameter.annotation ? parameter.annotation->weak : value.weak;
  Scalar to = parameter.annotation ? parameter.annotation->dtype.scalar : value.scalar;
  // A compile-time float keeps all its digits until it meets a run-time value.
  if (weak && is_float(to)) to = parameter.is_const ? Scalar::Float64 : kernel.settings.real;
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
    : kernel_(kernel), arguments_(arguments), plan_(plan) {
  std::vector<std::string_view> keywords;
  for (const CallArgument& argument : arguments) {
    if (!argument.keyword.empty()) {
      keywords.emplace_back(argument.keyword);
    } else if (!keywords.empty()) {
      kernel.refuse("TypeError", "a positional argument follows a keyword argument");
    }
  }
  frontend::Matching matching =
      match_arguments(kernel.closure(), arguments.size() - keywords.size(), keywords);
  if (!matching.error.empty())
    kernel.refuse("TypeError", std::move(matching.error), std::move(matching.hint));
  plan.values.resize(kernel.parameters.size());
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    if (matching.arguments[i] != frontend::Matching::kMissing)
      plan.values[i].argument = matching.arguments[i];
  }
  for (std::size_t i = 0; i < plan.values.size(); ++i) resolve(i);
}

void BoundArguments::resolve(std::size_t parameter) {
  const Plan::Parameter& value = plan_.values[parameter];
  Parameter& declared = kernel_.parameters[parameter];
  if (is_resolved(value)) return;
  if (value.argument) {
    std::visit(ir::Cases{
                   [&](const Number& number) { take_number(parameter, number); },
                   [&](const VectorValue& vector) { take_vector(parameter, vector.lanes); },
                   [&](const ArrayLayout& layout) { take_array(parameter, layout); },
                   [&](const Shared& shared) { take_shared(parameter, shared); },
                   [&](const Constant& constant) { take_constant(parameter, constant); },
               },
               arguments_[*value.argument].value);
  } else if (declared.bound) {
    take_constant(parameter,
                  Constant(declared.bound->evaluate([&](std::size_t i) { return lookup(i); })));
  } else if (declared.fallback) {
    take_constant(parameter, Constant(*declared.fallback));
  } else {
    kernel_.refuse(
        "TypeError",
        fmt::format("{}() is missing its argument '{}'", kernel_.name, declared.syntax->name), {},
        &declared);
  }
}

void BoundArguments::contradict(std::size_t parameter, std::string_view given,
                                std::string hint) const {
  const Parameter& declared = kernel_.parameters[parameter];
  kernel_.refuse("TypeError",
                 fmt::format("argument '{}' must be {}, and it is {}", declared.syntax->name,
                             declared.annotation ? declared.annotation->name()
                                                 : "a number, an array or a constant",
                             given),
                 std::move(hint), &declared);
}

void BoundArguments::take_constant(std::size_t parameter, const Constant& constant) {
  const Value& value = constant.value();
  const Parameter& declared = kernel_.parameters[parameter];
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
  const Parameter& declared = kernel_.parameters[parameter];
  if (declared.annotation && declared.annotation->shape)
    contradict(parameter, describe(Value::number(number)));
  if (declared.annotation && declared.annotation->dtype.lanes > 1) {
    return take_vector(parameter, std::vector(declared.annotation->dtype.lanes, number));
  }
  plan_.values[parameter].number = convert_scalar(kernel_, declared, number);
}

void BoundArguments::take_vector(std::size_t parameter, std::vector<Number> lanes) {
  const Parameter& declared = kernel_.parameters[parameter];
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
}

void BoundArguments::take_array(std::size_t parameter, const ArrayLayout& layout) {
  const Parameter& declared = kernel_.parameters[parameter];
  const auto name = [&] { return TypeSpec{layout.dtype, false, layout.shape}.name(); };
  if (declared.is_const) {
    kernel_.refuse(
        "TypeError",
        fmt::format("argument '{}' is const, so it cannot be an array", declared.syntax->name), {},
        &declared);
  }
  plan_.values[parameter].element = declared.annotation ? declared.annotation->dtype : layout.dtype;
  if (!declared.annotation) return;
  const TypeSpec& wanted = *declared.annotation;
  if (!wanted.shape) contradict(parameter, name());
  const bool has_lane_axis = wanted.dtype.lanes > 1 && layout.dtype.lanes == 1;
  const std::size_t rank = wanted.shape->size();
  bool fits = layout.dtype.scalar == wanted.dtype.scalar &&
              layout.shape.size() == rank + (has_lane_axis ? 1 : 0) &&
              (has_lane_axis ? layout.shape.back() : layout.dtype.lanes) == wanted.dtype.lanes;
  for (std::size_t axis = 0; fits && axis < rank; ++axis) {
    fits = (*wanted.shape)[axis] == ir::kDynamic || (*wanted.shape)[axis] == layout.shape[axis];
  }
  if (fits) return;
  contradict(parameter, name(),
             layout.dtype.scalar != wanted.dtype.scalar
                 ? fmt::format("convert it to {} first", name_of(wanted.dtype.scalar))
             : has_lane_axis ? fmt::format("an array of {} has a last axis of {}",
                                           wanted.dtype.name(), wanted.dtype.lanes)
                             : "");
}

void BoundArguments::take_shared(std::size_t parameter, const Shared& shared) {
  const Parameter& declared = kernel_.parameters[parameter];
  if (declared.annotation &&
      *declared.annotation != TypeSpec{shared.dtype, false, Shape{ir::kDynamic}}) {
    contradict(parameter, fmt::format("shared({})", shared.dtype.name()));
  }
  if (shared.size.value_or(0) < 0) {
    kernel_.refuse("ValueError",
                   fmt::format("argument '{}' has a negative size", declared.syntax->name), {},
                   &declared);
  }
  plan_.values[parameter].element = shared.dtype;
  plan_.values[parameter].shared_size = shared.size.value_or(ir::kDynamic);
}

ArrayView BoundArguments::array(std::size_t parameter) const {
  const Plan::Parameter& value = plan_.values[parameter];
  if (!value.element || value.shared_size) return {};
  const auto& layout = std::get<ArrayLayout>(arguments_[*value.argument].value);
  const int lane_axes = value.element->lanes == layout.dtype.lanes ? 0 : 1;
  return {&layout, *value.element, static_cast<int>(layout.shape.size()) - lane_axes};
}

Value BoundArguments::lookup(std::size_t parameter) {
  resolve(parameter);
  const Plan::Parameter& value = plan_.values[parameter];
  if (value.number) return Value::number(*value.number);
  if (value.vector)
    return Constant::vector(value.vector->lanes[0].scalar, value.vector->lanes).value();
  if (value.constant) return value.constant->value();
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
  const Parameter& declared = kernel_.parameters[parameter];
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
  if (value.shared_size) {
    return placeholder(ir::array_type(*value.element, ir::Space::Local, {ir::kDynamic}), false,
                       parameter);
  }
  Shape shape = declared.annotation ? *declared.annotation->shape
                                    : Shape(array(parameter).rank, ir::kDynamic);
  return placeholder(ir::array_type(*value.element, ir::Space::Global, std::move(shape)), false,
                     parameter);
}

std::vector<Value> BoundArguments::signature() const {
  std::vector<Value> values;
  values.reserve(plan_.values.size());
  for (std::size_t i = 0; i < plan_.values.size(); ++i) values.push_back(signature_of(i));
  return values;
}

bool BoundArguments::matches(std::span<const Value> signature) const {
  // This runs at every launch, so the common kinds are compared without building anything.
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const Plan::Parameter& value = plan_.values[i];
    const Value& known = signature[i];
    bool is_same = false;
    if (value.element) {
      const ir::Type* type = known.is(Kind::Array) ? known.expr->type : nullptr;
      is_same = type != nullptr && type->dtype == *value.element &&
                (type->space == ir::Space::Local) == value.shared_size.has_value() &&
                (value.shared_size || type->rank() == array(i).rank);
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

Number BoundArguments::value_of(const ir::Expr& leaf) const {
  if (leaf.op == ir::Op::Argument) return *plan_.values[leaf.index].number;
  if (leaf.op != ir::Op::Query) {
    const int parameter = leaf[0]->index;
    const ArrayView view = array(parameter);
    if (view.layout == nullptr) return Number::python_int(*plan_.values[parameter].shared_size);
    if (leaf.op == ir::Op::Extent) return Number::python_int(view.layout->shape[leaf.index]);
    if (leaf.op == ir::Op::Stride) return Number::python_int(view.stride(leaf.index));
    return Number::python_int(view.layout->offset / size_of(view.element.scalar));
  }
  const Geometry& geometry = plan_.geometry;
  const auto at = [&](const Shape& sizes, std::int64_t otherwise) {
    return leaf.index < std::ssize(sizes) ? sizes[leaf.index] : otherwise;
  };
  switch (leaf.query) {
    case ir::Query::GlobalSize: return Number::python_int(at(geometry.global, 1));
    case ir::Query::GlobalOffset: return Number::python_int(at(geometry.offset, 0));
    case ir::Query::LocalSize: return Number::python_int(at(geometry.local, 1));
    case ir::Query::NumGroups:
      return Number::python_int(at(geometry.global, 1) / at(geometry.local, 1));
    case ir::Query::ChunkSize: return Number::python_int(chunk[leaf.index]);
    default: return Number::python_int(std::ssize(geometry.global));
  }
}

}  // namespace clyth::driver
