// Making arrays and dtypes. NumPy's other functions of arrays are in written/arrays.py.
#include "frontend/check/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/objects.hpp"
#include "frontend/library/library.hpp"
#include "frontend/library/native.hpp"

namespace clyth::frontend {
namespace {

bool is_given(const Operand* operand) {
  return operand != nullptr && !operand->value.is(Kind::None);
}

/// "float32", "f4" or "<f4".
Value type_named(std::string_view code) {
  if (code.starts_with('<') || code.starts_with('=') || code.starts_with('|'))
    code.remove_prefix(1);
  constexpr std::pair<std::string_view, std::string_view> kCodes[] = {
      {"? b1", "bool"},      {"b i1", "int8"},
      {"B u1", "uint8"},     {"h i2", "int16"},
      {"H u2", "uint16"},    {"i i4", "int32"},
      {"I u4", "uint32"},    {"l q i8 int", "int64"},
      {"L Q u8", "uint64"},  {"e f2", "float16"},
      {"f f4", "float32"},   {"d f8 float", "float64"},
      {"F c8", "complex64"}, {"D c16 complex", "complex128"}};
  for (const auto& [codes, name] : kCodes) {
    if (!code.empty() && has_word(codes, code)) return provided(fmt::format("numpy.{}", name));
  }
  return provided(fmt::format("numpy.{}", code));
}

int natural_alignment(DType type, int pack) {
  if (type.record == nullptr) return size_of(part_of(type.scalar));
  int most = 1;
  for (const Field& field : type.record->fields) {
    const int own = natural_alignment(field.dtype, pack);
    if (field.offset % own != 0 || type.record->size % own != 0) return 1;
    most = std::max(most, own);
  }
  return most;
}

DType record_from_list(Context& ctx, const Operand& list, bool is_aligned) {
  Record record;
  for (const Value& entry : list.value.items()) {
    const auto parts = entry.items();
    if (!entry.is(Kind::Tuple) || parts.size() < 2 || parts.size() > 3 ||
        !parts[0].is(Kind::String)) {
      fail(list.span, "each field of a dtype is (name, type) or (name, type, shape)");
    }
    const Operand type{parts[1], list.span};
    record.fields.push_back(
        {parts[0].text(),
         type.value.is(Kind::List) ? record_from_list(ctx, type, is_aligned) : to_dtype(ctx, type),
         parts.size() == 3 ? to_shape(ctx, {parts[2], list.span}) : std::vector<std::int64_t>()});
  }
  return lay_out(std::move(record), is_aligned ? 0 : 1, list.span);
}

Value make_dtype(const NativeCall& call) {
  const auto given = call.bind({"dtype", "align"}, 1);
  const bool is_aligned =
      given[1] != nullptr && to_constant_index(call.ctx, *given[1], "'align'") != 0;
  const DType dtype = given[0]->value.is(Kind::List)
                          ? record_from_list(call.ctx, *given[0], is_aligned)
                          : to_dtype(call.ctx, *given[0]);
  return Value::of(Kind::Type, TypeSpec{.dtype = dtype, .is_dtype = true});
}

Value filled(const NativeCall& call) {
  const bool is_full = call.name == "full";
  const auto given =
      is_full ? call.bind({"shape", "fill_value", "dtype"}, 2) : call.bind({"shape", "dtype"}, 1);
  const Operand fill =
      is_full ? *given[1] : Operand{Value::integer(Int128{call.name == "ones" ? 1 : 0}), call.span};
  check_number(fill, "full()");
  DType element = is_full ? held_type(call.ctx, fill.value)->dtype : DType{call.ctx.real()};
  if (is_given(given.back())) element = to_dtype(call.ctx, *given.back());
  return allocate(call, ir::Space::Private, *given[0], element,
                  call.name == "empty" ? nullptr : &fill);
}

Value array(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto given = call.bind({"object", "dtype"}, 1);
  const std::optional<DType> dtype =
      is_given(given[1]) ? std::optional(to_dtype(ctx, *given[1])) : std::nullopt;
  const Operand source{as_array(ctx, *given[0], dtype), given[0]->span};
  if (!given[0]->value.is_array())
    return source.value.expr ? source.value : copy_array(ctx, source);
  const DType element = dtype.value_or(source.value.dtype());
  if (element == source.value.dtype() && call.name == "asarray") return source.value;
  if (element == source.value.dtype() && element.record != nullptr) return copy_array(ctx, source);
  return map_arrays(ctx, Value::of(Kind::Type, TypeSpec{element}), {source}, call.span);
}

}  // namespace

DType lay_out(Record record, int pack, Span span) {
  constexpr Int128 kLargest = 1 << 24;
  Int128 end = 0;
  int most = 1;
  for (Field& field : record.fields) {
    const int natural = natural_alignment(field.dtype, pack);
    const int alignment = pack > 0 ? std::min(pack, natural) : natural;
    most = std::max(most, alignment);
    field.offset = static_cast<int>((end + alignment - 1) / alignment * alignment);
    Int128 size = field.dtype.size();
    for (const std::int64_t extent : field.shape) size = std::min(size * extent, kLargest);
    end = field.offset + size;
    if (end >= kLargest)
      fail(span, "this record is too large", "keep the large field in an array of its own");
  }
  record.size = static_cast<int>((end + most - 1) / most * most);
  try {
    return record_dtype(std::move(record));
  } catch (const Error& error) {
    fail(span, error.what());
  }
}

DType to_dtype(Context& ctx, const Operand& operand) {
  if (operand.value.is(Kind::Class)) return record_of(operand.value.cls(), operand.span);
  if (operand.value.is(Kind::List)) return record_from_list(ctx, operand, false);
  const Value type =
      operand.value.is(Kind::String) ? type_named(operand.value.text()) : operand.value;
  refuse_missing_type({type, operand.span});
  if (operand.value.is(Kind::Native)) check_callable(operand);
  if (!type.is(Kind::Type) || type.type().shape) {
    fail(operand.span, fmt::format("expected a type such as float32, and this is {}",
                                   operand.value.is(Kind::String) ? represent(operand.value)
                                                                  : describe(operand.value)));
  }
  const TypeSpec& spec = type.type();
  return spec.weak ? DType{ir::weak_type(spec.dtype.scalar, ctx.real())} : spec.dtype;
}

std::vector<std::int64_t> to_shape(Context& ctx, const Operand& operand) {
  std::vector<std::int64_t> shape;
  const Value& value = operand.value;
  for (const Value& extent : value.is_sequence() ? value.items() : std::span(&value, 1)) {
    shape.push_back(to_constant_index(ctx, {extent, operand.span}, "an array's shape"));
    if (shape.back() < 0) fail(operand.span, "negative dimensions are not allowed");
  }
  return shape;
}

Value allocate(const NativeCall& call, ir::Space space, const Operand& shape, DType element,
               const Operand* fill) {
  std::vector<std::int64_t> extents = to_shape(call.ctx, shape);
  if (extents.empty()) fail(shape.span, "an array in a kernel needs at least one dimension");
  Value made = new_array(call.ctx, space, element, std::move(extents), shape.span);
  const bool is_done =
      fill == nullptr || (call.ctx.evaluating() && fill->value.constant_integer() == 0);
  if (!is_done) initialize(call.ctx, made, *fill);
  return made;
}

std::span<const Native> numpy_functions() {
  static constexpr Native kFunctions[] = {
      {"zeros ones empty full", filled},
      {"array asarray", array},
      {"dtype", make_dtype},
      {"isscalar",
       [](const NativeCall& call) { return Value::boolean(call.only().value.is_scalar()); }},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
