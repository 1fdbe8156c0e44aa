// After this pass, an array that a function allocates is a C array of its shape, and any other is
// a pointer: an array type of one dynamic axis, or of none if it points to a single value.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "codegen/legalize.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;
using Role = Variable::Role;

/// An array's parts, which travel together. Those that its type or the layout fixes are constants.
struct Parts {
  ExprPtr pointer;
  std::vector<ExprPtr> extents;
  /// Of a global array that is not dense, in DType::unit. A last one steps between a vector's
  /// lanes.
  std::vector<ExprPtr> strides;

  /// Those that are not constants, in a fixed order.
  [[nodiscard]] std::vector<ExprPtr> variable() const {
    std::vector<ExprPtr> all{pointer};
    for (const auto* part : {&extents, &strides}) {
      std::ranges::copy_if(*part, std::back_inserter(all),
                           [](auto& e) { return !e->is_constant(); });
    }
    return all;
  }
};

class ArrayLowering {
 public:
  ArrayLowering(Program& program, int index, const ArrayOptions& options,
                const std::vector<ArrayUse>& uses, bool communicates)
      : function_(program.functions[index]),
        options_(options),
        uses_(uses),
        is_kernel_(index == 0),
        communicates_(communicates),
        index_type_(number_type(options.small ? Scalar::Int32 : Scalar::Int64)) {}

  void run() {
    Body prologue;
    lower_parameters(prologue);
    expand(function_.body, [&](Stmt&& stmt, Body& out) { lower(std::move(stmt), out); });
    append(prologue, std::move(function_.body));
    function_.body = std::move(prologue);
  }

 private:
  static bool is_single(const Type& array) {
    return array.rank() == 0 && array.space == Space::Private;
  }

  [[nodiscard]] bool has_strides(const Type& array) const {
    return array.space == Space::Global && options_.layout != Layout::Dense;
  }

  /// Whether its vectors are reached through a pointer to scalars.
  [[nodiscard]] bool is_packed(const Type& array) const {
    return array.space == Space::Global && array.lanes() > 1 &&
           (array.lanes() == 3 || has_strides(array));
  }

  /// The size of a bool is the device's choice, so memory holds bytes.
  [[nodiscard]] DType stored_type(const Type& array) const {
    if (array.scalar() == Scalar::Bool && !is_single(array)) return {Scalar::UInt8};
    return is_packed(array) ? DType{array.scalar()} : array.dtype;
  }

  [[nodiscard]] const Type* pointer_type(const Type& array) const {
    if (is_single(array)) return &array;
    return array_type(stored_type(array), array.space, {kDynamic});
  }

  ExprPtr add_part(const Variable& array, std::string_view suffix, ExprPtr host) {
    const VarId id =
        function_.add_variable(fmt::format("{}.{}", array.name, suffix), index_type_, array.role);
    if (host) function_.variables[id].host = convert(std::move(host), index_type_);
    return function_.read(id);
  }

  ExprPtr add_extent(const Variable& array, int axis) {
    return add_part(array, array.type->rank() == 1 ? "len" : fmt::format("shape{}", axis),
                    array.host ? measure(Op::Extent, array.host, axis) : nullptr);
  }

  const Parts& split(VarId id) {
    if (const auto found = parts_.find(id); found != parts_.end()) return found->second;
    const Variable array = function_.variables[id];
    const Type& type = *array.type;
    Variable& pointer = function_.variables[id];
    pointer.type = array.role == Role::Storage
                       ? array_type(stored_type(type), type.space, type.shape)
                       : pointer_type(type);
    pointer.read_only = array.role != Role::Storage && !uses_[id].written && !is_single(type) &&
                        !(is_kernel_ && array.role == Role::Parameter && !array.host);
    // `restrict` would let the compiler move accesses across a barrier.
    pointer.unaliased = options_.unaliased && array.host && type.space == Space::Global &&
                        (pointer.read_only || !communicates_);
    Parts parts{function_.read(id)};
    for (int axis = 0; axis < type.rank(); ++axis) {
      const std::int64_t fixed = type.shape[axis];
      parts.extents.push_back(fixed != kDynamic ? constant(index_type_, fixed)
                                                : add_extent(array, axis));
    }
    const int axes = has_strides(type) ? type.rank() + (type.lanes() > 1 ? 1 : 0) : 0;
    for (int axis = 0; axis < axes; ++axis) {
      parts.strides.push_back(
          options_.layout == Layout::Rows && axis == axes - 1
              ? constant(index_type_, 1)
              : add_part(array, fmt::format("stride{}", axis),
                         array.host ? measure(Op::Stride, array.host, axis) : nullptr));
    }
    return parts_.emplace(id, std::move(parts)).first->second;
  }

  void lower_parameters(Body& prologue) {
    std::vector<VarId> parameters;
    std::vector<VarId> trailing;
    std::vector<VarId> last;
    for (const VarId id : function_.parameters) {
      const Variable original = function_.variables[id];
      (is_kernel_ && !original.host ? last : parameters).push_back(id);
      if (is_kernel_ && original.type->is(Scalar::Bool)) {
        function_.variables[id].type = number_type(Scalar::UInt8);
      }
      if (!original.type->is_array()) continue;
      const Parts& parts = split(id);
      if (is_kernel_ && options_.all_extents) {
        for (int axis = 0; axis < original.type->rank(); ++axis) {
          const ExprPtr& extent = parts.extents[axis];
          trailing.push_back((extent->is_constant() ? add_extent(original, axis) : extent)->index);
        }
        continue;
      }
      for (const ExprPtr& part : parts.variable()) {
        if (part != parts.pointer) (is_kernel_ ? trailing : parameters).push_back(part->index);
      }
      if (original.host && has_strides(*original.type)) {
        const ExprPtr origin = add_part(original, "origin", measure(Op::Origin, original.host, 0));
        trailing.push_back(origin->index);
        prologue.push_back(
            {Assign{id, address(load(parts.pointer, {origin}), parts.pointer->type)}});
      }
    }
    parameters.insert(parameters.end(), trailing.begin(), trailing.end());
    parameters.insert(parameters.end(), last.begin(), last.end());
    function_.parameters = std::move(parameters);
  }

  /// The parts of an array that is copied or passed on.
  std::vector<ExprPtr> copy_of(const Expr& array) {
    Parts parts = split(array.index);
    const Type* pointer = pointer_type(*array.type);
    if (parts.pointer->type != pointer) {
      const std::vector<ExprPtr> zeros(array.type->rank(), constant(number_type(Scalar::Int32), 0));
      parts.pointer = address(load(parts.pointer, zeros), pointer);
    }
    return parts.variable();
  }

  /// The offset of an element, in what its pointer points to.
  ExprPtr offset_of(const Expr& element, const Parts& parts) {
    ExprPtr offset = constant(index_type_, 0);
    for (std::size_t axis = 0; axis < parts.extents.size(); ++axis) {
      ExprPtr index = lower(element[axis + 1]);
      if (parts.extents.size() == 1 && parts.strides.empty() && !is_packed(*element[0]->type))
        return index;
      const ExprPtr step = convert(index, index_type_);
      offset = parts.strides.empty()
                   ? exact(Op::Add, exact(Op::Mul, offset, parts.extents[axis]), step)
                   : exact(Op::Add, offset, exact(Op::Mul, step, parts.strides[axis]));
    }
    return offset;
  }

  /// Where one lane of a packed vector is.
  ExprPtr lane_at(const Parts& parts, const ExprPtr& offset, int lanes, int which) const {
    const ExprPtr lane = constant(index_type_, which);
    return load(parts.pointer,
                {parts.strides.empty()
                     ? exact(Op::Add, exact(Op::Mul, offset, constant(index_type_, lanes)), lane)
                     : exact(Op::Add, offset, exact(Op::Mul, lane, parts.strides.back()))});
  }

  /// The last two arguments of `vloadn` and `vstoren`.
  std::vector<ExprPtr> vector_place(const Parts& parts, const ExprPtr& offset) const {
    if (parts.strides.empty()) return {offset, parts.pointer};
    return {constant(index_type_, 0), address(load(parts.pointer, {offset}), parts.pointer->type)};
  }

  /// An element that is not packed, or a field, as it is stored. A vector in a record is stored
  /// as an array, of which `lane` is the index.
  ExprPtr place_of(const Expr& element, std::optional<int> lane = {}) {
    const Expr& array = *element[0];
    const bool is_c_array =
        array.op == Op::Table || function_.variables[array.index].role == Role::Storage;
    std::vector<ExprPtr> indices;
    auto rest = std::span(element.operands).subspan(1);
    if (!is_c_array && !is_single(*array.type)) {
      indices.push_back(offset_of(element, split(array.index)));
      rest = rest.subspan(array.type->rank());
    }
    for (const ExprPtr& index : rest) indices.push_back(lower(index));
    if (lane) indices.push_back(constant(index_type_, *lane));
    ExprPtr place = load_field(array.op == Op::Table ? element[0] : split(array.index).pointer,
                               indices, element.text);
    if (element.text.empty()) return place;
    Expr member = *place;
    member.type =
        number_type(element.type->is(Scalar::Bool) ? Scalar::UInt8 : element.type->scalar());
    return std::make_shared<const Expr>(std::move(member));
  }

  static bool is_vector_field(const Expr& element) {
    return !element.text.empty() && element.type->is_vector();
  }

  ExprPtr lower_load(const Expr& element) {
    if (is_vector_field(element)) {
      std::vector<ExprPtr> all(element.type->lanes());
      for (int i = 0; i < element.type->lanes(); ++i) all[i] = place_of(element, i);
      return vector(element.type, std::move(all));
    }
    if (!is_packed(*element[0]->type)) return convert(place_of(element), element.type);
    const Parts& parts = split(element[0]->index);
    const ExprPtr offset = offset_of(element, parts);
    const int lanes = element.type->lanes();
    if (options_.layout != Layout::Strided) {
      return external(fmt::format("vload{}", lanes), element.type, vector_place(parts, offset));
    }
    std::vector<ExprPtr> all;
    all.reserve(lanes);
    for (int i = 0; i < lanes; ++i) all.push_back(lane_at(parts, offset, lanes, i));
    return vector(element.type, std::move(all));
  }

  ExprPtr lower_pointer(const Expr& element) {
    const Type& array = *element[0]->type;
    ExprPtr place;
    if (is_packed(array)) {
      const Parts& parts = split(element[0]->index);
      place = lane_at(parts, offset_of(element, parts), array.lanes(), 0);
    } else {
      place = place_of(element);
    }
    return address(std::move(place), pointer_type(array));
  }

  ExprPtr lower_offset(const Expr& element) {
    if (element[0]->op != Op::Table) return offset_of(element, split(element[0]->index));
    Parts table;
    for (const std::int64_t extent : element[0]->type->shape) {
      table.extents.push_back(constant(index_type_, extent));
    }
    return offset_of(element, table);
  }

  ExprPtr lower(const ExprPtr& expr) {
    if (expr->op == Op::Pointer) return lower_pointer(*expr);
    if (expr->op == Op::Offset) return convert(lower_offset(*expr), expr->type);
    if (expr->op == Op::Load) return lower_load(*expr);
    if (expr->op == Op::Extent)
      return convert(split((*expr)[0]->index).extents[expr->index], expr->type);
    if (expr->op == Op::Read) return convert(function_.read(expr->index), expr->type);
    if (expr->op != Op::Call && expr->op != Op::External) {
      return map_operands(expr, [&](const ExprPtr& operand) { return lower(operand); });
    }
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : expr->operands) {
      const bool is_whole = operand->type->is_array() && operand->op != Op::Pointer;
      const auto parts = is_whole ? copy_of(*operand) : std::vector{lower(operand)};
      operands.insert(operands.end(), parts.begin(), parts.end());
    }
    return rebuild(expr, std::move(operands));
  }

  ExprPtr keep(ExprPtr value, const char* name, Span span, Body& out) {
    if (is_atom(*value)) return value;
    const VarId id = function_.add_variable(name, value->type, Role::Temporary);
    out.push_back({Assign{id, std::move(value)}, span});
    return function_.read(id);
  }

  void lower_store(const Store& store, Span span, Body& out) {
    const Expr& element = element_of(store);
    const bool is_whole = store.place->op == Op::Load;
    ExprPtr value = lower(store.value);
    if (is_vector_field(element)) {
      value = keep(std::move(value), "value", span, out);
      // An index may read the very lanes that are stored.
      Expr fixed = element;
      for (ExprPtr& index : std::span(fixed.operands).subspan(1))
        index = keep(lower(index), "index", span, out);
      for (int i = 0; i < value->type->lanes(); ++i) {
        out.push_back(
            {Store{place_of(fixed, is_whole ? i : store.place->text[i]), lane(value, i)}, span});
      }
      return;
    }
    if (!is_packed(*element[0]->type)) {
      const ExprPtr place =
          is_whole ? place_of(element) : swizzle(place_of(element), store.place->text);
      return out.push_back({Store{place, convert(std::move(value), place->type)}, span});
    }
    const Parts& parts = split(element[0]->index);
    ExprPtr offset = offset_of(element, parts);
    const int lanes = element.type->lanes();
    if (is_whole && options_.layout != Layout::Strided) {
      std::vector<ExprPtr> operands = vector_place(parts, offset);
      operands.insert(operands.begin(), std::move(value));
      return out.push_back(
          {Invoke{{}, external(fmt::format("vstore{}", lanes), void_type(), std::move(operands))},
           span});
    }
    value = keep(std::move(value), "value", span, out);
    offset = keep(std::move(offset), "offset", span, out);
    for (int i = 0; i < value->type->lanes(); ++i) {
      const int which = is_whole ? i : store.place->text[i];
      out.push_back({Store{lane_at(parts, offset, lanes, which), lane(value, i)}, span});
    }
  }

  void lower(Stmt&& stmt, Body& out) {
    if (const auto* store = stmt.as<Store>()) return lower_store(*store, stmt.span, out);
    const auto* assign = stmt.as<Assign>();
    if (assign == nullptr || !assign->value->type->is_array()) {
      for_each_expr(stmt, [&](ExprPtr& expr) { expr = lower(expr); });
      return out.push_back(std::move(stmt));
    }
    const std::vector<ExprPtr> from = copy_of(*assign->value);
    const std::vector<ExprPtr> to = split(assign->target).variable();
    for (std::size_t i = 0; i < to.size(); ++i)
      out.push_back({Assign{to[i]->index, from[i]}, stmt.span});
  }

  Function& function_;
  const ArrayOptions& options_;
  const std::vector<ArrayUse>& uses_;
  const bool is_kernel_;
  const bool communicates_;
  const Type* const index_type_;
  std::map<VarId, Parts> parts_;
};

}  // namespace

void lower_arrays(Program& program, const ArrayOptions& options) {
  const auto uses = array_uses(program);
  const bool communicates = EffectAnalysis(program).of_function(0).communicates;
  for (const int index : callees_first(program)) {
    ArrayLowering(program, index, options, uses[index], communicates).run();
  }
}

}  // namespace clyth::codegen
