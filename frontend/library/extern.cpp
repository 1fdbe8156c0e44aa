// Functions that the user writes in OpenCL C. A declared one is a method that is bound to the
// declaration's arguments.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/library/opencl.hpp"
#include "ir/linkage.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

enum Item : std::uint8_t { kSource, kName, kParameters, kResult, kWrites, kItems };

bool is_c_name(std::string_view name) {
  const auto is_letter = [](char c) { return c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z'); };
  return !name.empty() && is_letter(name[0]) && !name.starts_with("py_") &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

void check_type(const Value& value, bool may_be_array, Span span) {
  if (value.is(Kind::Type)) {
    const TypeSpec& type = value.type();
    const Scalar scalar = type.dtype.scalar;
    const bool is_plain = !type.dtype.record && scalar != Scalar::Float16 && !is_complex(scalar);
    if (is_plain && (!type.shape || (may_be_array && type.dtype.lanes == 1))) return;
  }
  fail(span, fmt::format("an extern function cannot take or give {}", describe(value)),
       "use scalars and vectors, and as parameters arrays of scalars such as float32[:]");
}

/// Python's `int` is a long, and its `float` a double.
const ir::Type* c_type_of(const Value& type) { return ir::number_type(type.type().dtype); }

/// C sees only a pointer, so neighbours along each axis must be as far apart as in C order.
void require_contiguous(Context& ctx, const Operand& array) {
  const auto offset = [&](int stepped) {
    Value element = array.value;
    for (int axis = 0; axis < array.value.rank(); ++axis) {
      element = fix_axis(element, ir::index_constant(axis == stepped ? 1 : 0));
    }
    return ir::offset(*element_of(element));
  };
  ExprPtr inner = ir::index_constant(1);
  for (int axis = array.value.rank() - 1; axis >= 0; --axis) {
    const ExprPtr extent = array.value.extent(axis);
    const ExprPtr step = ir::exact(Op::Sub, offset(axis), offset(-1));
    require(ctx,
            ir::binary(Op::Or, ir::binary(Op::LessEqual, extent, ir::index_constant(1)),
                       ir::binary(Op::Equal, step, inner)),
            array.span, "ValueError", "an extern function needs a contiguous array");
    inner = ir::exact(Op::Mul, inner, extent);
  }
}

ExprPtr pass_array(const NativeCall& call, const Operand& array, const TypeSpec& wanted,
                   bool is_written) {
  const Elements elements(call, array);
  if (elements.dtype() != wanted.dtype || array.value.rank() != std::ssize(*wanted.shape)) {
    fail(array.span, fmt::format("{}() takes {} here, and this is {}", call.name, wanted.name(),
                                 describe(array.value)));
  }
  for (int axis = 0; axis < array.value.rank(); ++axis) {
    if ((*wanted.shape)[axis] == ir::kDynamic) continue;
    const ExprPtr fixed = ir::index_constant((*wanted.shape)[axis]);
    require(call.ctx, ir::binary(Op::Equal, array.value.extent(axis), fixed), array.span,
            "ValueError", "an extern function takes an axis of {}, and this has {}",
            {fixed, array.value.extent(axis)});
  }
  if (!elements.has_pointer())
    fail(array.span, "this array has no memory of its own for C to point to",
         "pass a .copy() of it");
  require_contiguous(call.ctx, array);
  return elements.pointer(is_written);
}

Value call_extern(const NativeCall& bound) {
  Context& ctx = bound.ctx;
  Arguments arguments = bound.arguments;
  std::vector<Value> items;
  for (const Operand& item : std::span(arguments.positional).first(kItems))
    items.push_back(item.value);
  arguments.positional.erase(arguments.positional.begin(), arguments.positional.begin() + kItems);
  const NativeCall call{ctx, items[kName].text(), arguments, arguments.span};
  if (ctx.evaluating()) fail(call.span, fmt::format("{}() needs a running kernel", call.name));
  const std::span<const Value> types = items[kParameters].items();
  std::vector<ExprPtr> operands;
  for (const Operand& argument : call.positional(types.size(), types.size())) {
    const Value& type = types[operands.size()];
    const bool is_written = items[kWrites].is(Kind::None) ||
                            std::ranges::count(items[kWrites].items(), std::ssize(operands),
                                               &Value::constant_integer) > 0;
    if (!type.type().shape) check_number(argument, fmt::format("{}()", call.name));
    operands.push_back(type.type().shape ? pass_array(call, argument, type.type(), is_written)
                                         : cast(ctx, argument, c_type_of(type), Cast::Store));
  }

  const std::string& source = items[kSource].text();
  const bool waits = source.find("barrier") != std::string::npos ||
                     source.find("wait_group_events") != std::string::npos;
  const bool has_result = !items[kResult].is(Kind::None);
  const ir::Type* type = has_result ? c_type_of(items[kResult]) : ir::void_type();
  ir::Invoke invoke{
      {},
      ir::linked(ir::external(std::string(call.name), type, std::move(operands)),
                 {.source = source, .is_users = true, .synchronizes = waits, .span = call.span})};
  Value result;
  if (has_result) {
    invoke.targets = {ctx.function.add_variable("result", type, ir::Variable::Role::Temporary)};
    result = Value::number(ctx.function.read(invoke.targets[0]), false);
  }
  emit(ctx, std::move(invoke), call.span);
  return result;
}

}  // namespace

Value declare_extern(const NativeCall& call) {
  const auto given = call.bind({"source", "name", "parameters", "result", "writes", "python"}, 3);
  std::vector<Value> items;
  for (const Operand* argument : std::span(given).first(kItems)) {
    items.push_back(argument != nullptr ? argument->value : Value());
  }
  if (!items[kSource].is(Kind::String) || items[kSource].text().find('\0') != std::string::npos) {
    fail(given[kSource]->span, "the source is a string of OpenCL C");
  }
  if (!items[kName].is(Kind::String) || !is_c_name(items[kName].text())) {
    fail(given[kName]->span, "the name is that of a C function, and does not start with 'py_'");
  }
  if (!items[kParameters].is_sequence()) {
    fail(given[kParameters]->span, "the parameters are a list of types",
         "write [float32, int32[:]]");
  }
  const std::span<const Value> types = items[kParameters].items();
  for (const Value& type : types) check_type(type, true, given[kParameters]->span);
  if (!items[kResult].is(Kind::None)) check_type(items[kResult], false, given[kResult]->span);
  const auto is_array_position = [&](const Value& position) {
    const Int128 at = position.constant_integer().value_or(-1);
    return at >= 0 && at < std::ssize(types) && types[static_cast<std::size_t>(at)].type().shape;
  };
  const Value& writes = items[kWrites];
  if (!writes.is(Kind::None) &&
      !(writes.is_sequence() && std::ranges::all_of(writes.items(), is_array_position))) {
    fail(given[kWrites]->span, "'writes' lists the positions of the arrays that are written");
  }
  return Value::of(Kind::Native, std::string("extern.call")).with_items(std::move(items));
}

std::span<const Native> extern_methods() {
  static constexpr Native kMethods[] = {{"call", call_extern}};
  return kMethods;
}

}  // namespace clyth::frontend
