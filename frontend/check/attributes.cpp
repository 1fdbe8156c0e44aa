#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

Value class_of(DType dtype) { return Value::of(Kind::Type, TypeSpec{dtype}); }

Value dtype_of(DType dtype) {
  return Value::of(Kind::Type, TypeSpec{.dtype = dtype, .is_dtype = true});
}

std::optional<Value> array_attribute(const Value& array, ast::Identifier name) {
  std::vector<Value> shape;
  if (array.is(Kind::Array)) {
    for (int axis = 0; axis < array.rank(); ++axis) {
      shape.push_back(Value::integer(array.extent(axis)));
    }
  } else {
    for (const std::int64_t extent : *array.type().shape) {
      shape.push_back(Value::integer(Int128{extent}));
    }
  }
  const DType dtype = array.is(Kind::Array) ? array.expr->type->dtype : array.type().dtype;
  if (name == "shape") return Value::of(Kind::Tuple, std::move(shape));
  if (name == "ndim") return Value::integer(Int128{std::ssize(shape)});
  if (name == "dtype") return dtype_of(dtype);
  if (name == "ctype") return class_of(dtype);
  if (name == "itemsize") return Value::integer(Int128{dtype.size()});
  if (name == "flat" && array.is(Kind::Array)) return Value::of(Kind::Flat, std::vector{array});
  if (name != "size") return std::nullopt;
  ExprPtr size = ir::index_constant(1);
  for (const Value& extent : shape) size = ir::exact(ir::Op::Mul, size, extent.expr);
  return Value::integer(size);
}

[[noreturn]] void refuse_array_attribute(ast::Identifier name, Span span) {
  constexpr std::string_view kWholeArray[] = {
      "T",    "all", "any",  "argmax", "argmin", "astype", "copy",    "dot",
      "fill", "max", "mean", "min",    "prod",   "ravel",  "reshape", "sum"};
  if (std::ranges::count(kWholeArray, name) > 0) {
    not_yet(span, fmt::format("operations on whole arrays, such as .{},", name),
            "loop over the elements");
  }
  const std::vector<std::string> known{"shape", "size", "ndim", "dtype", "flat", "itemsize"};
  fail(span, fmt::format("an array in a kernel has no attribute '{}'", name),
       ir::did_you_mean(name, known));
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

Value attribute(Context& ctx, const Operand& base, ast::Identifier name, Span span) {
  const Value& value = base.value;
  if (value.is(Kind::Module)) return module_attribute(value, name, span);
  if (value.is(Kind::Opaque) && ctx.evaluating()) return value;
  check_usable(base);
  if (value.is(Kind::Native)) {
    return Value::of(Kind::Native, fmt::format("{}.{}", value.text(), name));
  }
  if (value.is(Kind::Array) || value.is(Kind::Outline)) {
    if (std::optional<Value> found = array_attribute(value, name)) return std::move(*found);
    refuse_array_attribute(name, span);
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
    if (name == "type") return class_of(value.type().dtype);
    if (name == "itemsize") return Value::integer(Int128{value.type().dtype.size()});
  }
  if (value.is(Kind::Range)) {
    if (name == "start") return value.items()[0];
    if (name == "stop") return value.items()[1];
    if (name == "step") return value.items()[2];
  }
  if (value.is(Kind::List) && (name == "append" || name == "extend" || name == "insert")) {
    outside_subset(span, "lists that grow", "use a comprehension, or a private array and a count");
  }
  fail(span, fmt::format("{} has no attribute '{}' in kernels", describe(value), name),
       value.is_scalar() && name == "value" ? "use the number itself" : "");
}

}  // namespace clyth::frontend
