// clyth.runtime: OpenCL's built-ins, and the memory of work-items and work-groups.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/check/text.hpp"
#include "frontend/library/numbers.hpp"
#include "frontend/library/opencl.hpp"
#include "ir/record.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

constexpr int kDimensions = 3;

Value work_item_query(const NativeCall& call) {
  constexpr std::array<std::string_view, 8> kNames{
      "get_global_id", "get_global_size", "get_global_offset", "get_work_dim",
      "get_local_id",  "get_local_size",  "get_group_id",      "get_num_groups"};
  const auto which = static_cast<ir::Query>(std::ranges::find(kNames, call.name) - kNames.begin());
  if (call.ctx.evaluating()) fail(call.span, fmt::format("{}() needs a running kernel", call.name));
  if (which == ir::Query::WorkDim) {
    std::ignore = call.positional(0, 0);
    return Value::integer(ir::query(which, 0));
  }
  const ExprPtr dimension =
      reuse(call.ctx, to_index(call.ctx, call.only(), "a dimension"), "dimension");
  require(call.ctx, ir::binary(Op::Below, dimension, ir::index_constant(kDimensions)), call.span,
          "IndexError", "there is no dimension {}: a launch has 0, 1 and 2", {dimension});
  std::vector<Value> all;
  all.reserve(kDimensions);
  for (int d = 0; d < kDimensions; ++d) all.push_back(Value::integer(ir::query(which, d)));
  return pick_item(call.ctx, {Value::of(Kind::Tuple, std::move(all)), call.span}, dimension);
}

Value grid(const NativeCall& call) {
  const std::int64_t count = to_constant_index(call.ctx, call.only(), "the number of dimensions");
  if (count < 1 || count > kDimensions) fail(call.span, "a grid has 1, 2 or 3 dimensions");
  if (call.ctx.evaluating()) fail(call.span, "grid() needs a running kernel");
  std::vector<Value> ids;
  ids.reserve(count);
  for (int d = 0; d < count; ++d) ids.push_back(Value::integer(ir::query(ir::Query::GlobalId, d)));
  return count == 1 ? ids[0] : Value::of(Kind::Tuple, std::move(ids));
}

Value synchronize(const NativeCall& call) {
  constexpr std::int64_t kBoth = ir::kLocalFence | ir::kGlobalFence;
  const auto& given = call.positional(0, 1);
  const std::int64_t flags =
      given.empty() ? kBoth : to_constant_index(call.ctx, given[0], "a fence's flags");
  if ((flags & ~kBoth) != 0) {
    fail(given[0].span, "the flags are CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE, or both with |");
  }
  emit(call.ctx,
       ir::Invoke{{},
                  ir::intrinsic(*ir::find_builtin(call.name), ir::void_type(),
                                {ir::constant(ir::number_type(Scalar::UInt32), flags)})},
       call.span);
  return {};
}

/// A row of the table. The extensions of OpenCL 1.0 call `atomic_add` `atom_add`.
const ir::Builtin* builtin_named(std::string_view name) {
  constexpr std::string_view kOld = "atom_";
  if (!name.starts_with(kOld)) return ir::find_builtin(name);
  return ir::find_builtin(fmt::format("atomic_{}", name.substr(kOld.size())));
}

Value atomic(const NativeCall& call) {
  Context& ctx = call.ctx;
  const ir::Builtin& builtin = *builtin_named(call.name);
  const std::vector<ir::Overload>& overloads = ir::overloads_of(builtin);
  const std::size_t count = overloads[0].parameters.size() + 1;
  if (call.arguments.positional.size() + 1 == count) {
    fail(call.span, fmt::format("{}() takes the array and the index apart", call.name),
         fmt::format("write {}(array, index, ...)", call.name));
  }
  const auto& given = call.positional(count, count);
  const Operand& array = given[0];
  if (!array.value.is(Kind::Array) || !array.value.expr ||
      array.value.expr->type->space == ir::Space::Private) {
    fail(array.span, fmt::format("{}() needs a global or local array, and this is {}", call.name,
                                 describe(array.value)));
  }
  const DType element = array.value.dtype();
  if (std::ranges::none_of(overloads, [&](const auto& o) { return o.parameters[0] == element; })) {
    fail(array.span, fmt::format("there is no {}() for {}", call.name, element.name()),
         "atomics need elements of 32 or 64 bits, and the bitwise ones need integers");
  }
  const Value target = narrow_array(ctx, array, given[1], call.span);
  if (!target.is(Kind::Array) || target.rank() != 0) {
    fail(given[1].span, fmt::format("the array has {} dimensions", array.value.rank()),
         "give the index as a tuple");
  }
  const ir::Type* type = ir::number_type(element);
  std::vector<ExprPtr> operands{element_of(target)};
  if (!ir::is_aligned(*operands[0])) {
    fail(array.span, "an atomic needs a field that is aligned, and this record is packed",
         "make the dtype with align=True");
  }
  for (const Operand& value : std::span(given).subspan(2)) {
    operands.push_back(cast(ctx, value, type, Cast::Store));
  }
  const ir::VarId old = ctx.function.add_variable("old", type, ir::Variable::Role::Temporary);
  const Override quiet(ctx.logs_stores, false);
  emit(ctx, ir::Invoke{{old}, ir::intrinsic(builtin, type, std::move(operands))}, call.span);
  note_change(ctx, target, call.span);
  return Value::number(ctx.function.read(old), false);
}

/// A few overloads as a hint, of the commonest types if there are any.
std::string list_overloads(const ir::Builtin& builtin, std::string_view name) {
  constexpr std::size_t kShown = 3;
  std::vector<ir::Overload> overloads = ir::overloads_of(builtin);
  std::stable_partition(overloads.begin(), overloads.end(), [](const ir::Overload& overload) {
    const Scalar first = overload.parameters[0].scalar;
    return first == Scalar::Float32 || first == Scalar::Int32;
  });
  std::string text = "OpenCL has";
  for (std::size_t i = 0; i < std::min(kShown, overloads.size()); ++i) {
    std::string types;
    for (const DType type : overloads[i].parameters)
      types += (types.empty() ? "" : ", ") + type.name();
    text += fmt::format("{} {}({})", i == 0 ? "" : ",", name, types);
  }
  return overloads.size() > kShown ? text + " and others like them" : text;
}

/// A call that has been matched with an overload.
struct Matched {
  std::vector<ExprPtr> operands;
  const ir::Type* type = nullptr;
  bool weak = false;
};

Matched match(const NativeCall& call, const ir::Builtin& builtin) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(0, kAnyNumber);
  std::vector<ir::ArgumentType> types;
  std::string shown;
  for (const Operand& x : given) {
    check_number(x, fmt::format("{}()", call.name));
    types.push_back({held_type(ctx, x.value)->dtype, x.value.weak});
    shown += (shown.empty() ? "" : ", ") + describe(x.value);
  }
  const ir::Overload* overload = ir::match_overload(builtin, types, ctx.real());
  if (overload == nullptr) {
    fail(call.span, fmt::format("there is no {}({})", call.name, shown),
         list_overloads(builtin, call.name));
  }
  std::vector<ExprPtr> x;
  for (const DType parameter : overload->parameters) {
    Operand argument = given[x.size()];
    // Only its truth matters, which narrowing could lose.
    const bool is_condition = call.name == "select" && x.size() == 2 && parameter.lanes == 1;
    if (is_condition) argument.value = Value::number(truth(ctx, argument), false);
    x.push_back(cast(ctx, argument, ir::number_type(parameter), Cast::Operand));
  }
  const ir::Type* type = ir::number_type(*overload->result);
  const bool weak = std::ranges::all_of(types, &ir::ArgumentType::weak) &&
                    (type->is(Scalar::Int64) || type->is(ctx.real()) || type->is(Scalar::Bool));
  return {std::move(x), type, weak};
}

/// An int32 for each lane of a float.
ExprPtr for_lanes(const ExprPtr& x, ExprPtr (*f)(const ExprPtr&)) {
  if (!x->type->is_vector()) return f(x);
  std::vector<ExprPtr> lanes;
  lanes.reserve(x->type->lanes());
  for (int lane = 0; lane < x->type->lanes(); ++lane) lanes.push_back(f(ir::lane(x, lane)));
  return ir::vector(ir::number_type(Scalar::Int32, x->type->lanes()), std::move(lanes));
}

ExprPtr int32_constant(std::int32_t value) {
  return ir::constant(ir::number_type(Scalar::Int32), value);
}

/// OpenCL lets each device choose FP_ILOGB0 and FP_ILOGBNAN. Ours are the same on all.
ExprPtr binary_exponent(const ExprPtr& x) {
  const ExprPtr own =
      ir::intrinsic(*ir::find_builtin("ilogb"), ir::number_type(Scalar::Int32), {x});
  const ExprPtr is_zero = ir::binary(Op::Equal, x, ir::float_constant(x->type, 0));
  const ExprPtr is_nan =
      ir::intrinsic(*ir::find_builtin("isnan"), ir::number_type(Scalar::Bool), {x});
  return ir::select(is_zero, int32_constant(INT32_MIN),
                    ir::select(is_nan, int32_constant(INT32_MAX), own));
}

/// The sign of the gamma function, which NVIDIA's `lgamma_r` can get wrong. It is zero at the
/// poles.
ExprPtr gamma_sign(const ExprPtr& x) {
  const ExprPtr below = ir::intrinsic("floor", {x});
  const ExprPtr half = ir::binary(Op::Mul, below, ir::float_constant(x->type, 0.5));
  const ExprPtr is_odd = ir::binary(Op::Less, ir::intrinsic("floor", {half}), half);
  const ExprPtr between_poles = ir::select(is_odd, int32_constant(-1), int32_constant(1));
  return ir::select(ir::binary(Op::Greater, x, ir::float_constant(x->type, 0)), int32_constant(1),
                    ir::select(ir::binary(Op::Less, below, x), between_poles, int32_constant(0)));
}

Value pure_builtin(const NativeCall& call) {
  const ir::Builtin& builtin = *ir::find_builtin(call.name);
  auto [x, type, weak] = match(call, builtin);
  if (call.name == "ilogb") {
    return Value::number(for_lanes(reuse(call.ctx, x[0], "x"), binary_exponent), weak);
  }
  // Range analysis knows these as operators.
  if (type->is_integer() && call.name == "clamp") {
    return Value::number(ir::binary(Op::Min, ir::binary(Op::Max, x[0], x[1]), x[2]), weak);
  }
  if (type->is_integer() && (call.name == "min" || call.name == "max")) {
    return Value::number(ir::binary(call.name == "min" ? Op::Min : Op::Max, x[0], x[1]), weak);
  }
  return Value::number(ir::intrinsic(builtin, type, std::move(x)), weak);
}

/// What OpenCL returns, and then what it stores through its last argument.
Value two_results(const NativeCall& call) {
  Context& ctx = call.ctx;
  // But for that argument, they have the overloads of these.
  auto [x, type, weak] = match(call, *ir::find_builtin(call.name == "remquo" ? "fmod" : "sin"));
  if (call.name == "lgamma_r") {
    const ExprPtr given = reuse(ctx, x[0], "x");
    return Value::of(Kind::Tuple, {Value::number(ir::intrinsic("lgamma", {given}), weak),
                                   Value::number(for_lanes(given, gamma_sign), false)});
  }
  const bool gives_int = has_word("frexp remquo", call.name);
  const DType other{gives_int ? Scalar::Int32 : type->scalar(), type->lanes()};
  const ExprPtr place = ctx.function.read(ctx.function.add_variable(
      "second", ir::array_type(other, ir::Space::Private, {}), ir::Variable::Role::Storage));
  x.push_back(place);
  const ir::VarId first = ctx.function.add_variable("first", type, ir::Variable::Role::Temporary);
  emit(ctx, ir::Invoke{{first}, ir::external(std::string(call.name), type, std::move(x))},
       call.span);
  return Value::of(Kind::Tuple,
                   {Value::number(ctx.function.read(first), weak),
                    Value::number(keep(ctx, ir::load(place, {})), weak && !gives_int)});
}

Value vector_step(const NativeCall& call) {
  const Value& x = call.only().value;
  if (!x.is(Kind::Type) || x.type().shape) check_number(call.only(), "vec_step()");
  const int lanes = x.is(Kind::Type) ? x.type().dtype.lanes : held_type(call.ctx, x)->lanes();
  return Value::integer(Int128{lanes == 3 ? 4 : lanes});
}

Value print_formatted(const NativeCall& call) {
  const auto& given = call.positional(1, kAnyNumber);
  emit_print(call.ctx, printf_format(call.ctx, given[0], std::span(given).subspan(1)), call.span);
  return Value::integer(Int128{0});
}

/// The type in `convert_int4_sat_rte` or `as_float`.
std::optional<DType> target_of(std::string_view name) {
  if (name.starts_with("as_")) return parse_opencl_type(name.substr(3));
  constexpr std::string_view kPrefix = "convert_";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  name.remove_prefix(kPrefix.size());
  for (const std::string_view suffix : {"_rte", "_rtz", "_rtp", "_rtn"}) {
    if (!name.ends_with(suffix)) continue;
    name.remove_suffix(suffix.size());
    break;
  }
  const bool saturates = name.ends_with("_sat");
  const std::optional<DType> type =
      parse_opencl_type(name.substr(0, name.size() - (saturates ? 4 : 0)));
  return type && saturates && is_float(type->scalar) ? std::nullopt : type;
}

Value reinterpret_or_convert(const NativeCall& call) {
  const Operand& x = call.only();
  check_number(x, fmt::format("{}()", call.name));
  const ir::Type* to = ir::number_type(*target_of(call.name));
  const ir::Type* from = held_type(call.ctx, x.value);
  if (from->is(Scalar::Bool)) from = ir::number_type(Scalar::UInt8);
  if (call.name.starts_with("convert_")) {
    check_real(call, x);
    if (from->is(Scalar::Float16)) from = ir::number_type(Scalar::Float32);
  }
  ExprPtr value = cast(call.ctx, x, from, Cast::Operand);
  if (call.name.starts_with("as_")) {
    if (from->dtype.size() != to->dtype.size()) {
      fail(call.span,
           fmt::format("{} has {} bytes, and {} has {}", describe(x.value), from->dtype.size(),
                       to->name(), to->dtype.size()),
           "convert it to a type of the same size first");
    }
    return Value::number(ir::bitcast(std::move(value), to), false);
  }
  if (from->lanes() != to->lanes()) {
    fail(call.span, fmt::format("cannot convert {} to {}", describe(x.value), to->name()));
  }
  const bool is_plain = std::ranges::count(call.name, '_') == 1;
  return Value::number(is_plain ? ir::convert(std::move(value), to)
                                : ir::external(std::string(call.name), to, {std::move(value)}),
                       false);
}

Value make_array(const NativeCall& call) {
  const auto given = call.bind({"shape", "dtype"}, 2);
  return allocate(call, call.name == "local_array" ? ir::Space::Local : ir::Space::Private,
                  *given[0], to_dtype(call.ctx, *given[1]), nullptr);
}

}  // namespace

std::span<const Native> runtime_functions() {
  static constexpr Native kFunctions[] = {
      {"grid", grid},
      {"sincos frexp modf fract remquo lgamma_r", two_results},
      {"vec_step", vector_step},
      {"printf", print_formatted},
      {"extern", declare_extern},
      {"local_array private_array", make_array},
  };
  return kFunctions;
}

NativeHandler opencl_function(std::string_view name) {
  const ir::Builtin* builtin = builtin_named(name);
  if (builtin == nullptr) return target_of(name) ? reinterpret_or_convert : memory_function(name);
  switch (builtin->effect) {
    case ir::BuiltinEffect::GlobalQuery:
    case ir::BuiltinEffect::GroupQuery: return work_item_query;
    case ir::BuiltinEffect::Barrier:
    case ir::BuiltinEffect::Fence: return synchronize;
    case ir::BuiltinEffect::Atomic: return atomic;
    case ir::BuiltinEffect::None: break;
  }
  return pure_builtin;
}

}  // namespace clyth::frontend
