// The checker's handlers for classes and instances.
#pragma once

#include <map>

#include "frontend/check/check.hpp"
#include "frontend/object.hpp"

namespace clyth::frontend {

// classes.cpp
/// The attributes of a class that the compiler has made itself.
class MemberTable final : public Namespace {
 public:
  explicit MemberTable(std::string name) : name_(std::move(name)) {}
  std::optional<Value> find(std::string_view name) override;
  std::vector<std::string> names() override;
  [[nodiscard]] std::string name() const override { return name_; }

  /// One that cannot be worked out holds its error until a kernel needs it.
  std::map<std::string, std::variant<Value, std::vector<Diagnostic>>, std::less<>> entries;

 private:
  std::string name_;
};
Value define_class(Context& ctx, const ast::ClassDef& node);
/// The record dtype that a `ctypes.Structure` has.
DType record_of(const ClassPtr& structure, Span span);

// instances.cpp
Value instantiate(Context& ctx, const ClassPtr& type, const Arguments& arguments);
/// Sets the fields of a dataclass or a Structure, as the `__init__` that Python writes would.
void initialize_fields(Context& ctx, const Class& type, const Value& self,
                       const Arguments& arguments);
/// An attribute of an instance, a class or `super()`, or nothing if it has none of that name.
std::optional<Value> find_attribute(Context& ctx, const Operand& base, std::string_view name,
                                    Span span);
/// A method of an instance's class, bound to it. Nothing for any other value.
std::optional<Value> find_method(const Value& self, std::string_view name);
void set_attribute(Context& ctx, const Operand& base, std::string_view name, const Operand& value,
                   Span span);
/// The same without properties, and even if the class is frozen.
void set_field(Context& ctx, const Operand& instance, std::string_view name, const Operand& value,
               Span span);
std::vector<std::string> attribute_names(const Value& value);

// enums.cpp
/// Makes the names in a class's body, in their order, the members of an Enum.
void define_members(Class& type, MemberTable& members, const std::vector<std::string>& names,
                    Span span);
/// `Colour(value)`
Value member_with_value(Context& ctx, const ClassPtr& type, const Operand& value);
/// `Colour.RED`, or `.name` or `.value` of a member.
std::optional<Value> enum_attribute(Context& ctx, const Operand& base, std::string_view name);
/// Every member, as a tuple.
Value members_of(const ClassPtr& enumeration);
/// The members of a Flag have these operators and `in`.
std::optional<Value> combine_flags(Context& ctx, ast::Operator op, const Operand& a,
                                   const Operand& b, Span span);
Value invert_flags(const Value& flags);

}  // namespace clyth::frontend
