// The attributes and methods of scalars, and the limits of their types.
#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <map>

#include "frontend/library/numbers.hpp"
#include "ir/evaluate.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

/// A scalar in which Python's bool has become an int, as it does in all of these.
Value as_number(Context& ctx, const Operand& x) {
  const bool is_bool = scalar_type(ctx, x.value) == ir::ScalarType{Scalar::Bool, true};
  return is_bool ? Value::integer(ir::convert(x.value.expr, Scalar::Int64)) : x.value;
}

const Operand& receiver(const NativeCall& call, std::size_t others = 0) {
  const Arguments rest{{call.arguments.positional.begin() + 1, call.arguments.positional.end()},
                       call.arguments.keywords,
                       call.span};
  std::ignore = NativeCall{call.ctx, call.name, rest, call.span}.positional(others, others);
  return call.arguments.positional[0];
}

Value conjugated(const NativeCall& call) {
  Value x = as_number(call.ctx, receiver(call));
  if (x.expr) x.expr = conjugate(call.ctx, x.expr);
  return x;
}

Value as_type(const NativeCall& call) {
  const Operand& x = receiver(call, 1);
  return construct(call.ctx, {to_dtype(call.ctx, call.arguments.positional[1])}, {x}, call.span);
}

Value view(const NativeCall& call) {
  const ExprPtr& x = receiver(call, 1).value.expr;
  const DType from = x->type->dtype;
  const DType to = to_dtype(call.ctx, call.arguments.positional[1]);
  const auto has_bits = [](DType type) {
    return type.scalar != Scalar::Bool && type.lanes == 1 && type.record == nullptr;
  };
  if (from.size() != to.size() || !has_bits(from) || !has_bits(to)) {
    fail(call.span, fmt::format("cannot view {} as {}", from.name(), to.name()),
         "view a number as another of the same size, or convert it with .astype()");
  }
  return Value::number(ir::bitcast(x, ir::number_type(to)), false);
}

Value item(const NativeCall& call) {
  const Operand& x = receiver(call);
  const Scalar kind = ir::weak_type(x.value.expr->type->scalar(), Scalar::Float64);
  return construct(call.ctx, {{kind}, true}, {x}, call.span);
}

Value count_bits(const NativeCall& call) {
  Context& ctx = call.ctx;
  const Operand& x = receiver(call);
  const ir::Type* bits = ir::number_type(Scalar::UInt64);
  const Value magnitude = call_provided(call, "builtins.abs", {x.value});
  const Scalar own = scalar_type(ctx, magnitude).scalar;
  // The most negative number is its own `abs`, and has the right bits once it is unsigned.
  const ir::Type* unsigned_type = ir::number_type(ir::integer_type(size_of(own), false));
  const bool is_big = magnitude.is(Kind::BigInt);
  const ExprPtr value = ir::convert(
      cast(ctx, {magnitude, x.span}, unsigned_type, is_big ? Cast::Operand : Cast::Explicit), bits);
  const ExprPtr count = call.name == "bit_count" ? ir::intrinsic("popcount", {value})
                                                 : ir::binary(Op::Sub, ir::constant(bits, 64),
                                                              ir::intrinsic("clz", {value}));
  return Value::integer(ir::convert(count, Scalar::Int64));
}

Value is_whole(const NativeCall& call) {
  const Value& value = receiver(call).value;
  if (!is_float(scalar_type(call.ctx, value).scalar)) return Value::boolean(true);
  const ExprPtr x = reuse(call.ctx, value.expr, "x");
  // Infinity less itself is NaN.
  const ExprPtr fraction = ir::binary(Op::Sub, x, ir::intrinsic("trunc", {x}));
  return Value::number(ir::binary(Op::Equal, fraction, ir::constant(x->type, 0)), true);
}

/// What `np.finfo` or `np.iinfo` gives.
class Limits final : public Namespace {
 public:
  explicit Limits(Scalar scalar) : scalar_(scalar) {
    const int bits = 8 * size_of(scalar);
    values_["bits"] = Value::integer(Int128{bits});
    values_["dtype"] = Value::of(Kind::Type, TypeSpec{.dtype = {scalar}, .is_dtype = true});
    if (is_integer(scalar)) {
      values_["min"] = Value::integer(ir::lowest(scalar));
      values_["max"] = Value::integer(ir::highest(scalar));
      return;
    }
    const int exponent_bits = bits == 16 ? 5 : bits == 32 ? 8 : 11;
    const int fraction_bits = bits - 1 - exponent_bits;
    const int beyond = 1 << (exponent_bits - 1);
    const int digits = static_cast<int>(fraction_bits * std::log10(2));
    const double eps = std::ldexp(1, -fraction_bits);
    const double largest = std::ldexp(2 - eps, beyond - 1);
    const double normal = std::ldexp(1, 2 - beyond);
    const std::pair<const char*, double> floats[] = {{"eps", eps},
                                                     {"epsneg", eps / 2},
                                                     {"max", largest},
                                                     {"min", -largest},
                                                     {"tiny", normal},
                                                     {"smallest_normal", normal},
                                                     {"smallest_subnormal", normal * eps},
                                                     {"resolution", std::pow(10, -digits)}};
    for (const auto& [name, value] : floats) {
      values_[name] = Value::number(ir::float_constant(ir::number_type(scalar), value), false);
    }
    const std::pair<const char*, int> integers[] = {
        {"nmant", fraction_bits},   {"nexp", exponent_bits},      {"iexp", exponent_bits},
        {"maxexp", beyond},         {"minexp", 2 - beyond},       {"precision", digits},
        {"machep", -fraction_bits}, {"negep", -fraction_bits - 1}};
    for (const auto& [name, value] : integers) values_[name] = Value::integer(Int128{value});
  }

  std::optional<Value> find(std::string_view name) override {
    const auto found = values_.find(name);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all;
    all.reserve(values_.size());
    for (const auto& entry : values_) all.emplace_back(entry.first);
    return all;
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("{}info({})", is_float(scalar_) ? 'f' : 'i', name_of(scalar_));
  }

  [[nodiscard]] const void* identity() const override { return ir::number_type(scalar_); }

 private:
  Scalar scalar_;
  std::map<std::string_view, Value> values_;
};

Value limits(const NativeCall& call) {
  const Operand& given = call.only();
  const DType type =
      given.value.is_scalar() ? held_type(call.ctx, given.value)->dtype : to_dtype(call.ctx, given);
  const bool wants_float = call.name == "finfo";
  if (type.record != nullptr ||
      !(wants_float ? is_inexact(type.scalar) : is_integer(type.scalar))) {
    fail(given.span,
         fmt::format("{}() needs {} type, and this is {}", call.name,
                     wants_float ? "a float" : "an integer", type.name()),
         "np.finfo is for floats, and np.iinfo for integers");
  }
  return Value::module(std::make_shared<Limits>(part_of(type.scalar)));
}

}  // namespace

std::optional<Value> scalar_attribute(Context& ctx, const Operand& scalar, ast::Identifier name,
                                      Span span) {
  const ir::ScalarType type = scalar_type(ctx, scalar.value);
  if (name == "real" || name == "imag") {
    const Value x = as_number(ctx, scalar);
    if (!x.expr) return name == "real" ? x : Value::integer(Int128{0});
    return Value::number(ir::part(name == "real" ? Op::Real : Op::Imag, x.expr), type.weak);
  }
  const auto method = [&](std::string_view module) {
    return Value::of(Kind::Native, fmt::format("{}.{}", module, name)).with_items({scalar.value});
  };
  if (has_word("astype clip conj item round view", name)) {
    if (!type.weak) return method(name == "clip" || name == "round" ? "numpy" : "scalar");
    fail(span, fmt::format("Python's {} has no attribute '{}'", describe(scalar.value), name),
         "only NumPy's scalars have it; convert this with a type such as float32(...)");
  }
  const bool is_integral = type.weak ? !is_inexact(type.scalar) : is_integer(type.scalar);
  if (name == "bit_length" && is_integral && !type.weak) {
    fail(span, fmt::format("{} has no attribute '{}'", describe(scalar.value), name),
         "NumPy's integers lack it; write int(x).bit_length()");
  }
  const bool exists = name == "conjugate" ||
                      (has_word("bit_length bit_count", name) && is_integral) ||
                      (name == "is_integer" && (is_integral || is_float(type.scalar)));
  return exists ? std::optional(method("scalar")) : std::nullopt;
}

std::span<const Native> scalar_methods() {
  static constexpr Native kMethods[] = {
      {"conjugate conj", conjugated},
      {"astype", as_type},
      {"view", view},
      {"item", item},
      {"bit_length bit_count", count_bits},
      {"is_integer", is_whole},
  };
  return kMethods;
}

std::span<const Native> limit_functions() {
  static constexpr Native kFunctions[] = {{"finfo iinfo", limits}};
  return kFunctions;
}

}  // namespace clyth::frontend
