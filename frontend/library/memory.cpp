// OpenCL's functions that take a pointer into an array. Here they take the array, which need not be
// contiguous, and they check their bounds.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/library/opencl.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

/// What a name such as `vstorea_half3_rtz` says.
struct VectorAccess {
  bool stores = false;
  bool is_half = false;
  int lanes = 1;
  int pitch = 1;  ///< The elements from one offset to the next.
  std::string_view rounding;
};

std::optional<VectorAccess> parse_access(std::string_view name) {
  const auto skip = [&](std::string_view prefix) {
    const bool is_there = name.starts_with(prefix);
    if (is_there) name.remove_prefix(prefix.size());
    return is_there;
  };
  VectorAccess access{.stores = skip("vstore")};
  if (!access.stores && !skip("vload")) return std::nullopt;
  const bool is_aligned = skip("a_half");
  access.is_half = is_aligned || skip("_half");
  for (const int lanes : {2, 3, 4, 8, 16}) {
    if (access.lanes == 1 && skip(std::to_string(lanes))) access.lanes = lanes;
  }
  access.pitch = is_aligned && access.lanes == 3 ? 4 : access.lanes;
  if (access.stores && access.is_half && name.size() == 4 &&
      has_word("_rte _rtz _rtp _rtn", name)) {
    access.rounding = std::exchange(name, {});
  }
  const bool needs_lanes = is_aligned || !access.is_half;
  if (!name.empty() || (needs_lanes && access.lanes == 1)) return std::nullopt;
  return access;
}

/// The position of the vector's first element, once it is known that all of them exist.
ExprPtr locate(const NativeCall& call, const VectorAccess& access, const Elements& array,
               const Operand& offset) {
  Context& ctx = call.ctx;
  const DType element = array.dtype();
  const bool is_plain = element.lanes == 1 && !element.record &&
                        (is_integer(element.scalar) || is_float(element.scalar));
  if (!is_plain || (element.scalar == Scalar::Float16) != access.is_half) {
    fail(call.span, fmt::format("there is no {}() for an array of {}", call.name, element.name()),
         access.is_half ? "it takes an array of float16"
                        : "it takes integers or floats; for float16 use the _half functions");
  }
  const ExprPtr index = keep(ctx, to_index(ctx, offset, "an offset"), "offset");
  const ExprPtr pitch = ir::index_constant(access.pitch);
  // Comparing offsets, and not positions, cannot overflow.
  const ExprPtr room =
      ir::exact(Op::Add, array.size(), ir::index_constant(access.pitch - access.lanes));
  require(ctx, ir::binary(Op::Below, index, ir::binary(Op::Quotient, room, pitch)), call.span,
          "IndexError",
          fmt::format("offset {{}} of {}() is out of bounds for size {{}}", call.name),
          {index, array.size()});
  return reuse(ctx, ir::exact(Op::Mul, index, pitch), "position");
}

ExprPtr after(const ExprPtr& position, int lane) {
  return ir::exact(Op::Add, position, ir::index_constant(lane));
}

Value load_vector(const NativeCall& call) {
  const VectorAccess access = *parse_access(call.name);
  const auto& given = call.positional(2, 2);
  const Elements array(call, given[1]);
  const ExprPtr position = locate(call, access, array, given[0]);
  const Scalar scalar = access.is_half ? Scalar::Float32 : array.dtype().scalar;
  std::vector<ExprPtr> lanes;
  lanes.reserve(access.lanes);
  for (int i = 0; i < access.lanes; ++i) {
    lanes.push_back(ir::convert(array.read(after(position, i)), scalar));
  }
  const ExprPtr loaded =
      access.lanes == 1 ? lanes[0] : ir::vector(ir::number_type(scalar, access.lanes), lanes);
  return Value::number(keep(call.ctx, loaded), false);
}

Value store_vector(const NativeCall& call) {
  Context& ctx = call.ctx;
  const VectorAccess access = *parse_access(call.name);
  const auto& given = call.positional(3, 3);
  const Elements array(call, given[2]);
  check_number(given[0], fmt::format("{}()", call.name));
  const ir::Type* type = held_type(ctx, given[0].value);
  if (type->lanes() != access.lanes ||
      (access.is_half ? !is_float(type->scalar()) : type->scalar() != array.dtype().scalar)) {
    fail(given[0].span,
         fmt::format("{}() cannot store {} in {}", call.name, describe(given[0].value),
                     describe(given[2].value)),
         "convert it first");
  }
  const ExprPtr value = keep(ctx, cast(ctx, given[0], type, Cast::Operand), "value");
  const ExprPtr position = locate(call, access, array, given[1]);
  for (int i = 0; i < access.lanes; ++i) {
    ExprPtr lane = access.lanes == 1 ? value : ir::lane(value, i);
    if (!access.rounding.empty() && access.rounding != "_rte" && !type->is(Scalar::Float16)) {
      lane = ir::external(fmt::format("py_half{}_{}", access.rounding, opencl_name(type->scalar())),
                          ir::number_type(Scalar::Float32), {lane});
    }
    array.write(after(position, i), ir::convert(lane, array.dtype().scalar));
  }
  return {};
}

Value prefetch(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const Elements array(call, given[0]);
  if (array.space() != ir::Space::Global) fail(given[0].span, "prefetch() takes a global array");
  const ExprPtr count = keep(call.ctx, to_index(call.ctx, given[1], "a number of elements"));
  array.require_count(count, ir::index_constant(1));
  // It is only a hint, and OpenCL has none for records or their fields.
  if (!array.has_pointer()) return {};
  const ExprPtr bytes = ir::exact(Op::Mul, count, ir::index_constant(array.dtype().size()));
  emit(call.ctx,
       ir::Invoke{{},
                  ir::external("py_prefetch", ir::void_type(),
                               {array.pointer(false), ir::convert(bytes, Scalar::UInt64)})});
  return {};
}

}  // namespace

Elements::Elements(const NativeCall& call, const Operand& array)
    : ctx_(call.ctx), array_(array.value), span_(array.span), size_(ir::index_constant(1)) {
  if (!array_.is_array() || (array_.expr && array_.expr->type->is_image())) {
    fail(span_,
         fmt::format("{}() needs an array here, and this is {}", call.name, describe(array_)));
  }
  if (array_.is(Kind::Fused)) check_current(ctx_, array);
  for (int axis = 0; axis < array_.rank(); ++axis) {
    size_ = ir::exact(Op::Mul, size_, array_.extent(axis));
  }
  size_ = reuse(ctx_, size_, "size");
}

ir::Space Elements::space() const {
  return array_.is(Kind::Array) && array_.expr ? array_.expr->type->space : ir::Space::Constant;
}

bool Elements::has_pointer() const {
  return space() != ir::Space::Constant && array_.expr->type->dtype.record == nullptr;
}

void Elements::note_written() const {
  if (space() == ir::Space::Constant) fail(span_, "this array is read-only");
  note_change(ctx_, array_, span_);
}

ExprPtr Elements::read(ExprPtr position) const {
  return read_array(ctx_, unravel(ctx_, array_, std::move(position))).expr;
}

void Elements::write(ExprPtr position, ExprPtr value) const {
  note_written();
  emit(ctx_, ir::Store{element_of(unravel(ctx_, array_, std::move(position))), std::move(value)});
}

void Elements::require_count(const ExprPtr& count, const ExprPtr& stride) const {
  const ExprPtr one = ir::index_constant(1);
  const ExprPtr most =
      ir::is_constant(*stride, 1)
          ? size_
          : ir::binary(Op::Add, ir::binary(Op::FloorDivide, ir::exact(Op::Sub, size_, one), stride),
                       one);
  require(ctx_, ir::binary(Op::Below, count, ir::exact(Op::Add, most, one)), span_, "IndexError",
          "{} elements at a stride of {} are out of bounds for size {}", {count, stride, size_});
}

ExprPtr Elements::pointer(bool is_written) const {
  if (is_written) note_written();
  Value first = array_;
  while (first.rank() > 0) first = fix_axis(first, ir::index_constant(0));
  return ir::pointer(*element_of(first), is_written);
}

NativeHandler memory_function(std::string_view name) {
  if (name == "prefetch") return prefetch;
  const std::optional<VectorAccess> access = parse_access(name);
  if (!access) return nullptr;
  return access->stores ? store_vector : load_vector;
}

}  // namespace clyth::frontend
