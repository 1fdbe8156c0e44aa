#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/objects.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

Value type_of(DType dtype) { return Value::of(Kind::Type, TypeSpec{dtype}); }

Value dtype_of(DType dtype) {
  return Value::of(Kind::Type, TypeSpec{.dtype = dtype, .is_dtype = true});
}

std::optional<Value> array_measure(const Value& array, ast::Identifier name) {
  std::vector<Value> shape;
  if (array.is_array()) {
    for (int axis = 0; axis < array.rank(); ++axis) {
      shape.push_back(Value::integer(array.extent(axis)));
    }
  } else {
    for (const std::int64_t extent : *array.type().shape) {
      shape.push_back(Value::integer(Int128{extent}));
    }
  }
  const DType dtype = array.is_array() ? array.dtype() : array.type().dtype;
  if (name == "shape") return Value::of(Kind::Tuple, std::move(shape));
  if (name == "ndim") return Value::integer(Int128{std::ssize(shape)});
  if (name == "dtype") return dtype_of(dtype);
  if (name == "ctype") return type_of(dtype);
  if (name == "itemsize") return Value::integer(Int128{dtype.size()});
  if (name == "flat" && array.is_array()) return Value::of(Kind::Flat, std::vector{array});
  if (name != "size") return std::nullopt;
  ExprPtr size = ir::index_constant(1);
  for (const Value& extent : shape) size = ir::exact(ir::Op::Mul, size, extent.expr);
  return Value::integer(size);
}

Value method(std::string_view owner, ast::Identifier name, const Value& self) {
  return make_bound(Value::of(Kind::Native, fmt::format("{}.{}", owner, name)), {self});
}

Value array_attribute(Context& ctx, const Operand& base, ast::Identifier name, Span span) {
  // Methods that are NumPy's functions of the same names, and those that are not.
  constexpr std::string_view kFunctions =
      "all any argmax argmin argsort astype clip conj conjugate copy cumprod cumsum diagonal dot "
      "max mean "
      "min prod ravel round "
      "std sum swapaxes take trace var";
  constexpr std::string_view kMethods = "fill flatten item reshape sort tolist transpose";
  const Value& array = base.value;
  const Record* record = array.is_array() ? array.dtype().record : nullptr;
  // As in NumPy, an array's own attributes hide fields of the same names.
  if (std::optional<Value> found = array_measure(array, name)) return std::move(*found);
  if (record != nullptr && !has_word(kFunctions, name) && !has_word(kMethods, name)) {
    if (const std::optional<Value> field = record_field(array, name))
      return read_array(ctx, *field);
  }
  if (array.is_array()) {
    if (has_word(kFunctions, name)) return method("numpy", name, array);
    if (has_word(kMethods, name)) return method("ndarray", name, array);
    if (name == "T") return call(ctx, method("ndarray", "transpose", array), {}, span);
    const bool is_complex_part = is_complex(array.dtype().scalar) && name == "real";
    if (name == "real" && !is_complex_part) return array;
    if (is_complex_part || name == "imag")
      return view_like(call(ctx, method("numpy", name, array), {}, span));
  }
  std::vector<std::string> known{"shape", "size", "ndim", "dtype", "flat", "itemsize", "T"};
  for (const std::string_view names : {kFunctions, kMethods})
    for_each_word(names, [&](std::string_view word) { known.emplace_back(word); });
  for (const Field& field : record != nullptr ? record->fields : std::vector<Field>())
    known.insert(known.begin(), field.name);
  const bool is_record = describe(array) == "record";
  std::string hint = ir::did_you_mean(name, known);
  if (is_record && hint.empty())
    hint = fmt::format("call a Structure's method through its class: Class.{}(record)", name);
  fail(span,
       fmt::format("{} in a kernel has no attribute '{}'", is_record ? "a record" : "an array",
                   name),
       std::move(hint));
}

/// A missing attribute is an error only if the union turns out to hold that item.
Value union_attribute(Context& ctx, const Operand& choice, ast::Identifier name, Span span) {
  const auto lacks = [&](const Value& item) {
    if (item.is_scalar()) {
      ir::Body discarded;
      const Override out(ctx.out, &discarded);
      return name != "dtype" && !scalar_attribute(ctx, {item, span}, name, span);
    }
    if (!class_of(item)) return item.is(Kind::None);
    return item.is(Kind::Object) && class_of(item)->form != Class::Form::Enum &&
           name != "__class__" && item.layout()->find(name) < 0 &&
           !find_member(class_of(item), name) && !find_method(item, "__getattr__");
  };
  const auto items = choice.value.items();
  if (std::ranges::all_of(
          items, [&](const Value& item) { return item.is(Kind::Absent) || lacks(item); })) {
    fail(span, fmt::format("{} has no attribute '{}'", describe(choice.value), name));
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!lacks(items[i])) continue;
    require(ctx, ir::unary(ir::Op::Not, holds_item(choice.value, i)), span, "AttributeError",
            fmt::format("'{}' object has no attribute '{}'",
                        items[i].is(Kind::None) ? "NoneType" : describe(items[i]), name));
  }
  const Operand rest{filter_union(choice.value, [&](const Value& item) { return !lacks(item); }),
                     choice.span};
  if (!rest.value.is(Kind::Union)) return attribute(ctx, rest, name, span);
  // Methods stay a union with the same tag, so that calling one takes a single branch.
  const auto has_method = [&](const Value& item) {
    if (item.is(Kind::Absent)) return true;
    return class_of(item) && item.layout()->find(name) < 0 &&
           find_method(item, name).value_or(Value()).is(Kind::Bound);
  };
  if (std::ranges::all_of(rest.value.items(), has_method)) {
    return map_items(rest.value,
                     [&](const Value& item) { return find_method(item, name).value_or(item); });
  }
  return dispatch(ctx, rest, [&](const Operand& one) { return attribute(ctx, one, name, span); });
}

std::string dtype_kind(DType dtype) {
  const Scalar scalar = dtype.scalar;
  if (dtype.record != nullptr) return "V";
  if (is_inexact(scalar)) return is_complex(scalar) ? "c" : "f";
  return scalar == Scalar::Bool ? "b" : is_signed(scalar) ? "i" : "u";
}

Value module_attribute(const Value& module, ast::Identifier name, Span span) {
  Namespace& names = module.names();
  std::optional<Value> value;
  with_note(
      [&] {
        return Note{fmt::format("'{}' is needed here", name), span.location()};
      },
      [&] { value = names.find(name); });
  if (value) return std::move(*value);
  std::string hint = names.explain_missing(name);
  fail(span, fmt::format("module '{}' has no attribute '{}'", names.name(), name),
       hint.empty() ? ir::did_you_mean(name, names.names()) : std::move(hint));
}

std::string half_of_lanes(int count, ast::Identifier name) {
  std::string lanes;
  for (int i = 0; count != 3 && i < count / 2; ++i) {
    if (name == "lo") lanes += static_cast<char>(i);
    if (name == "hi") lanes += static_cast<char>(count / 2 + i);
    if (name == "even") lanes += static_cast<char>(2 * i);
    if (name == "odd") lanes += static_cast<char>(2 * i + 1);
  }
  return lanes;
}

Value field_names(const Record* record) {
  if (record == nullptr) return {};
  std::vector<Value> names;
  names.reserve(record->fields.size());
  for (const Field& field : record->fields) names.push_back(Value::of(Kind::String, field.name));
  return Value::of(Kind::Tuple, std::move(names));
}

}  // namespace

std::string swizzle_lanes(const ir::Type& type, ast::Identifier name, Span span) {
  std::string lanes = half_of_lanes(type.lanes(), name);
  if (!lanes.empty()) return lanes;
  const bool is_numbered = name[0] == 's' || name[0] == 'S';
  const std::string_view letters = is_numbered ? "0123456789abcdef" : "xyzw";
  for (const char letter : name.substr(is_numbered ? 1 : 0)) {
    const std::size_t lane = letters.find(is_numbered ? static_cast<char>(letter | ' ') : letter);
    if (lane >= static_cast<std::size_t>(type.lanes())) {
      lanes.clear();
      break;
    }
    lanes += static_cast<char>(lane);
  }
  const std::size_t count = lanes.size();
  if (count == 0 || (count > 4 && count != 8 && count != 16)) {
    fail(span, fmt::format("{} has no attribute '{}'", type.name(), name),
         type.lanes() <= 4
             ? fmt::format("its lanes are .{}", std::string_view("xyzw").substr(0, type.lanes()))
             : fmt::format("its lanes are .s0 to .s{:x}", type.lanes() - 1));
  }
  return lanes;
}

Value attribute(Context& ctx, const Operand& stale_base, ast::Identifier name, Span span) {
  const Operand base = refresh(ctx, stale_base);
  const Value& value = base.value;
  if (value.is(Kind::Module)) return module_attribute(value, name, span);
  if (value.is(Kind::Opaque) && ctx.evaluating()) return value;
  check_usable(base);
  if (value.is(Kind::Native)) {
    return Value::of(Kind::Native, fmt::format("{}.{}", value.text(), name));
  }
  if (value.is_array() || value.is(Kind::Outline)) return array_attribute(ctx, base, name, span);
  if (value.is(Kind::Union)) return union_attribute(ctx, base, name, span);
  if (class_of(value) || value.is(Kind::Class) || value.is(Kind::Super)) {
    if (std::optional<Value> found = find_attribute(ctx, base, name, span))
      return std::move(*found);
    if (!value.is(Kind::Tuple) || !has_word("index count", name)) {
      fail(span, fmt::format("{} has no attribute '{}'", describe(value), name),
           ir::did_you_mean(name, attribute_names(value)));
    }
  }
  if (value.is(Kind::Descriptor) && name == "setter")
    return method("builtins.property", name, value);
  if ((value.is_list() && has_word("copy reverse sort", name)) ||
      ((value.is_list() || value.is(Kind::Tuple)) && has_word("index count", name))) {
    return method("list", name, value);
  }
  if (value.is(Kind::Number) && !value.weak && name == "dtype") {
    return dtype_of(value.expr->type->dtype);
  }
  if (value.is_scalar()) {
    if (std::optional<Value> found = scalar_attribute(ctx, base, name, span))
      return std::move(*found);
  }
  if (value.is_vector()) {
    return Value::number(ir::swizzle(value.expr, swizzle_lanes(*value.expr->type, name, span)),
                         false);
  }
  if (value.is(Kind::Type) && !value.type().shape) {
    if (name == "type") return type_of(value.type().dtype);
    if (name == "kind") return Value::of(Kind::String, dtype_kind(value.type().dtype));
    if (name == "itemsize") return Value::integer(Int128{value.type().dtype.size()});
    if (name == "names") return field_names(value.type().dtype.record);
  }
  if (value.is(Kind::Range)) {
    if (name == "start") return value.items()[0];
    if (name == "stop") return value.items()[1];
    if (name == "step") return value.items()[2];
  }
  if (value.is_list() && has_word("append extend insert pop remove clear", name)) {
    outside_subset(span, "lists that grow", "use a comprehension, or a private array and a count");
  }
  fail(span, fmt::format("{} has no attribute '{}' in kernels", describe(value), name),
       value.is_scalar() && name == "value" ? "use the number itself" : "");
}

}  // namespace clyth::frontend
