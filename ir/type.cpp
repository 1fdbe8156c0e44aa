#include "ir/type.hpp"

#include <fmt/core.h>

#include <array>
#include <cassert>
#include <map>
#include <mutex>
#include <tuple>

#include "ir/images.hpp"
#include "ir/promotion.hpp"

namespace clyth::ir {

std::int64_t Type::size() const {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent == kDynamic) return kDynamic;
    count *= extent;
  }
  return count;
}

std::string Type::name() const {
  if (kind == Kind::Void) return "None";
  if (kind == Kind::Struct) return tag;
  if (kind == Kind::Number) return dtype.name();
  if (is_image() && rank() > 0) return image_of(*this).name();
  std::string axes;
  for (const std::int64_t extent : shape) {
    if (!axes.empty()) axes += ", ";
    axes += extent == kDynamic ? ":" : std::to_string(extent);
  }
  return fmt::format("{}[{}]", dtype.name(), shape.empty() ? "()" : axes);
}

const Type* void_type() {
  static const Type kVoid;
  return &kVoid;
}

const Type* number_type(DType dtype) {
  assert(dtype.record == nullptr);
  constexpr int kScalars = static_cast<int>(Scalar::Complex128) + 1;
  constexpr int kLanes = 16;
  static const auto kTypes = [] {
    std::array<std::array<Type, kLanes>, kScalars> types;
    for (int s = 0; s < kScalars; ++s) {
      for (int lanes = 1; lanes <= kLanes; ++lanes) {
        types[s][lanes - 1] = {Type::Kind::Number, {static_cast<Scalar>(s), lanes}};
      }
    }
    return types;
  }();
  return &kTypes[static_cast<int>(dtype.scalar)][dtype.lanes - 1];
}

const Type* number_type(Scalar scalar, int lanes) { return number_type(DType{scalar, lanes}); }

const Type* array_type(DType element, Space space, std::vector<std::int64_t> shape) {
  using Key = std::tuple<Scalar, int, const Record*, Space, std::vector<std::int64_t>>;
  static std::mutex mutex;
  static auto& types = *new std::map<Key, Type>;  // outlives the users' static objects
  Key key{element.scalar, element.lanes, element.record, space, shape};
  const std::lock_guard lock(mutex);
  Type type{Type::Kind::Array, element, space, std::move(shape)};
  return &types.try_emplace(std::move(key), std::move(type)).first->second;
}

const Type* struct_type(std::string tag, std::vector<Type::Member> members) {
  using Key = std::vector<std::pair<std::string, const Type*>>;
  static std::mutex mutex;
  static auto& types = *new std::map<Key, Type>;
  Key key{{tag, nullptr}};
  for (const Type::Member& member : members) key.emplace_back(member.name, member.type);
  const std::lock_guard lock(mutex);
  Type type{.kind = Type::Kind::Struct, .tag = std::move(tag), .members = std::move(members)};
  return &types.try_emplace(std::move(key), std::move(type)).first->second;
}

const Type* mask_type(const Type* operand) {
  if (operand->is_scalar()) return number_type(Scalar::Bool);
  return number_type(integer_type(size_of(operand->scalar()), true), operand->lanes());
}

Int128 lowest(Scalar integer) { return is_signed(integer) ? -highest(integer) - 1 : 0; }

Int128 highest(Scalar integer) {
  if (integer == Scalar::Bool) return 1;
  return (Int128{1} << (8 * size_of(integer) - (is_signed(integer) ? 1 : 0))) - 1;
}

Int128 integer_of(const Number& number) {
  if (number.scalar == Scalar::UInt64) return static_cast<std::uint64_t>(number.integer);
  return number.integer;
}

bool holds(Scalar to, Scalar from) {
  if (is_complex(to)) return holds(part_of(to), part_of(from));
  if (is_complex(from)) return false;
  if (is_float(from)) return is_float(to) && size_of(to) >= size_of(from);
  if (is_float(to)) return 2 * size_of(from) <= size_of(to);
  return lowest(to) <= lowest(from) && highest(from) <= highest(to);
}

}  // namespace clyth::ir
