#include "codegen/classes/type_names.hpp"

#include <algorithm>
#include <map>

#include "codegen/classes/groups.hpp"
#include "codegen/print_expr.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen::classes {
namespace {

using ir::Type;

/// A name that lists more than this is no easier to read than a number.
constexpr std::size_t kLongestSuffix = 24;

class Namer {
 public:
  void use(const Type* type) {
    if (!type->is_struct() || uses_[type]++ > 0) return;
    for (const Type::Member& member : type->members) use(member.type);
    order_.push_back(type);
    layouts_[type->tag].push_back(type);
  }

  [[nodiscard]] std::vector<std::pair<const Type*, std::string>> finish() const {
    std::vector<std::pair<const Type*, std::string>> names;
    names.reserve(order_.size());
    for (const Type* type : order_) names.emplace_back(type, name_of(*type));
    return names;
  }

 private:
  [[nodiscard]] const Type& main_layout(const Type& type) const {
    return **std::ranges::max_element(layouts_.at(type.tag), {}, [&](const Type* other) {
      return std::pair(count_leaves(*other), uses_.at(other));
    });
  }

  /// The type of the first number that has another in `usual`, or null.
  static const Type* other_number(const Type& type, const Type& usual) {
    if (!type.is_struct()) return &type != &usual ? &type : nullptr;
    for (const Type::Member& member : type.members) {
      const auto twin = std::ranges::find(usual.members, member.name, &Type::Member::name);
      if (twin == usual.members.end()) continue;
      if (const Type* found = other_number(*member.type, *twin->type)) return found;
    }
    return nullptr;
  }

  [[nodiscard]] std::string name_of_class(const Type& type) const {
    const Type& usual = main_layout(type);
    std::string members;
    if (type.members.size() < usual.members.size()) {
      const bool are_letters =
          std::ranges::all_of(type.members, [](const auto& m) { return m.name.size() == 1; });
      for (const Type::Member& member : type.members)
        members += (are_letters && !members.empty() ? "" : "_") + member.name;
    }
    const Type* number = other_number(type, usual);
    return type.tag + (members.size() > kLongestSuffix ? "_part" : members) +
           (number != nullptr ? "_" + c_type(*number) : "");
  }

  [[nodiscard]] std::string name_of(const Type& type) const {
    if (!type.is_struct()) return c_type(type);
    if (type.tag != kTuple && type.tag != kUnion) return name_of_class(type);
    const bool is_tuple = type.tag == kTuple;
    std::vector<const Type*> held;
    for (const Type::Member& member : type.members) {
      if ((is_tuple || member.name != "kind") && std::ranges::count(held, member.type) == 0)
        held.push_back(member.type);
    }
    std::string suffix;
    for (const Type* one : held) suffix += "_" + name_of(*one);
    const std::string stem = is_tuple ? "Tuple" + std::to_string(type.members.size())
                             : type.members.size() == 2 ? "Optional"
                                                        : "OneOf";
    return suffix.size() > kLongestSuffix || (is_tuple && held.size() > 2) ? stem : stem + suffix;
  }

  std::map<const Type*, int> uses_;
  std::vector<const Type*> order_;
  std::map<std::string, std::vector<const Type*>> layouts_;  ///< By tag.
};

}  // namespace

std::vector<std::pair<const Type*, std::string>> name_types(const ir::Program& program) {
  Namer namer;
  for (const int index : ir::callees_first(program)) {
    const ir::Function& function = program.functions[index];
    for (const ir::VarId id : function.parameters) namer.use(function.variables[id].type);
    ir::walk_exprs(function.body, [&](const ir::Expr& expr) { namer.use(expr.type); });
    ir::walk(function.body, [&](const ir::Stmt& stmt) {
      ir::for_each_target(stmt, [&](ir::VarId id) { namer.use(function.variables[id].type); });
    });
  }
  return namer.finish();
}

}  // namespace clyth::codegen::classes
