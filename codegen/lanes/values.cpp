// The forms of a wide value, and the variables that hold one.
#include <algorithm>

#include "codegen/lanes/prelude.hpp"
#include "codegen/lanes/widener.hpp"
#include "codegen/print_expr.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen::lanes {
namespace {

using namespace ir;
using Kind = Variance::Kind;

Variance join(const Variance& a, const Variance& b) {
  const bool seems_consecutive = a.seems_consecutive || b.seems_consecutive;
  if (a.kind != b.kind || a.stride != b.stride) return {Kind::Varying, 0, true, seems_consecutive};
  return {a.kind, a.stride, a.is_exact && b.is_exact, seems_consecutive};
}

/// One lane's component as a packed value holds it.
ExprPtr component(const ExprPtr& value, int which) {
  const Type* bits = number_type(Scalar::Int32);
  if (value->type->is(Scalar::Bool)) return select(value, constant(bits, -1), constant(bits, 0));
  if (is_complex(value->type->scalar())) return part(which == 0 ? Op::Real : Op::Imag, value);
  return lane(value, which);
}

ExprPtr assemble(const Type* type, std::vector<ExprPtr> components) {
  if (type->is(Scalar::Bool)) return convert(components[0], type);
  if (is_complex(type->scalar())) return complex(components[0], components[1]);
  return vector(type, std::move(components));
}

}  // namespace

int count_components(const Type& type) { return is_complex(type.scalar()) ? 2 : type.lanes(); }

const Type* Widener::packed_type(const Type& type) const {
  if (type.scalar() == Scalar::Float16) throw Declined();
  return number_type(type.scalar() == Scalar::Bool ? Scalar::Int32 : part_of(type.scalar()),
                     layout_.lanes);
}

ExprPtr Widener::keep(ExprPtr value, std::string_view name) {
  if (is_atom(*value) || value->type->is_array()) return value;
  // Later passes look for conversions, as in `pow(x, (float)n)`.
  if (value->op == Op::Convert && value->type->is_scalar())
    return convert(keep((*value)[0], name), value->type);
  const VarId id = kernel_.add_variable(std::string(name), value->type, Variable::Role::Named);
  emit(Assign{id, std::move(value)});
  return kernel_.read(id);
}

Wide Widener::kept(Wide value) {
  for (ExprPtr& part : value.parts) part = keep(part);
  return value;
}

Wide Widener::uniform(ExprPtr value) {
  const Type* type = value->type;
  return {type, {}, {std::move(value)}};
}

Wide Widener::separate(Parts lanes) {
  const Type* type = lanes[0]->type;
  return {type, {Kind::Varying}, std::move(lanes)};
}

Wide Widener::packed(const Type* type, Parts components) {
  return {type, {Kind::Varying}, std::move(components), true};
}

Widener::Parts Widener::lanes_of(const Wide& value) {
  if (value.varies() && !value.is_packed) return value.parts;
  const Parts parts = kept(value).parts;
  Parts lanes;
  for (int k = 0; k < layout_.lanes; ++k) {
    if (value.is_uniform()) {
      lanes.push_back(parts[0]);
    } else if (value.is_linear()) {
      const ExprPtr step = constant(value.type, Int128{value.variance.stride} * k);
      lanes.push_back((value.variance.is_exact ? exact : binary)(Op::Add, parts[0], step));
    } else {
      Parts components;
      for (const ExprPtr& part : parts) components.push_back(lane(part, k));
      charge(static_cast<double>(parts.size()));
      lanes.push_back(assemble(value.type, std::move(components)));
    }
  }
  return lanes;
}

ExprPtr Widener::steps(const Type& type, std::int64_t stride) const {
  Parts lanes;
  for (int k = 0; k < layout_.lanes; ++k)
    lanes.push_back(constant(number_type(type.scalar()), Int128{stride} * k));
  return vector(packed_type(type), std::move(lanes));
}

Widener::Parts Widener::components_of(const Wide& value) {
  if (value.is_packed) return value.parts;
  const Type* type = packed_type(*value.type);
  const Parts parts = count_components(*value.type) > 1 ? kept(value).parts : value.parts;
  Parts components;
  for (int c = 0; c < count_components(*value.type); ++c) {
    Parts lanes;
    for (const ExprPtr& part : parts) lanes.push_back(component(part, c));
    if (value.varies()) charge(layout_.lanes);
    components.push_back(vector(type, std::move(lanes)));
  }
  if (!value.is_linear()) return components;
  return {binary(Op::Add, components[0], steps(*type, value.variance.stride))};
}

Wide Widener::read(VarId id) {
  if (id < code_.first_variable || kernel_.variables[id].role == Variable::Role::Storage) {
    Wide value = uniform(kernel_.read(id));
    value.early = value.parts[0];
    return value;
  }
  const Type* type = kernel_.variables[id].type;
  Slot& slot = slots_[id];
  // A loop may read what only its earlier iterations assign.
  if (!slot.variance) slot.variance = Variance{type->is_array() ? Kind::Uniform : Kind::Varying};
  if (slot.variance->kind != Kind::Varying)
    return {type, *slot.variance, {kernel_.read(id)}, false, slot.early};
  const std::size_t count = layout_.packed ? count_components(*type) : layout_.lanes;
  while (slot.parts.size() < count) {
    slot.parts.push_back(kernel_.read(
        kernel_.add_variable(kernel_.variables[id].name, layout_.packed ? packed_type(*type) : type,
                             Variable::Role::Named)));
  }
  return {type, *slot.variance, slot.parts, layout_.packed};
}

/// With `blends`, the lanes that are not running keep their values.
void Widener::assign(VarId id, const Wide& value, bool blends) {
  Slot& slot = slots_[id];
  Variance variance = blends ? join(value.variance, {Kind::Varying}) : value.variance;
  if (slot.variance) {
    variance = join(variance, *slot.variance);
    if (variance != *slot.variance) is_settled_ = false;
  }
  slot.variance = variance;
  if (variance.kind != Kind::Varying) {
    slot.early = slot.writes == 1 ? value.early : nullptr;
    return emit(Assign{id, value.parts[0]});
  }
  if (!value.type->is_number()) throw Declined();
  Parts parts = layout_.packed ? components_of(value) : lanes_of(value);
  // One component may be computed from another.
  if (layout_.packed && parts.size() > 1 && slot.writes != 1) {
    for (ExprPtr& part : parts) {
      const VarId next = kernel_.add_variable("next", part->type, Variable::Role::Named);
      emit(Assign{next, std::exchange(part, kernel_.read(next))});
    }
  }
  const Parts targets = read(id).parts;
  const Parts running = blends ? evaluate(mask()).parts : Parts();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (blends) {
      charge(1);
      parts[i] =
          select(layout_.packed ? convert(running[0], mask_type(parts[i]->type)) : running[i],
                 parts[i], targets[i]);
    }
    emit(Assign{targets[i]->index, parts[i]});
  }
}

VarId Widener::add_mask(const ExprPtr& value) {
  const VarId id = kernel_.add_variable("active", value->type, Variable::Role::Named);
  slots_[id].variance = Variance{Kind::Varying};
  assign(id, evaluate(value), false);
  return id;
}

ExprPtr Widener::mask() const {
  if (std::ranges::none_of(scopes_, &Scope::is_partial)) return nullptr;
  const auto has_mask = [](const Scope& scope) { return scope.active >= 0; };
  return kernel_.read(std::find_if(scopes_.rbegin(), scopes_.rend(), has_mask)->active);
}

ExprPtr any_lane(const ExprPtr& mask) {
  return external(std::string(kPrefix) + "any_" + c_type(*mask->type), number_type(Scalar::Bool),
                  {mask});
}

ExprPtr Widener::any(const ExprPtr& flag) {
  const Wide value = evaluate(flag);
  charge(2);
  if (value.is_packed) return any_lane(value.parts[0]);
  ExprPtr result = boolean(false);
  for (const ExprPtr& part : value.parts) result = binary(Op::Or, result, part);
  return result;
}

}  // namespace clyth::codegen::lanes
