// Finds, from their names, the variables that are the fields of one value. See ir::Variable::name.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/type.hpp"

namespace clyth::codegen::classes {

/// The tags of structs that stand for no class.
inline constexpr std::string_view kTuple = "#tuple";
inline constexpr std::string_view kUnion = "#union";

/// `ray.{Ray}origin.{Vec}x` is two steps from the root `ray`.
struct Name {
  struct Step {
    std::string member;
    std::string tag;  ///< Of the struct that has the member.
    bool operator==(const Step&) const = default;
  };
  std::string root;
  std::vector<Step> steps;
};
Name parse_name(std::string_view text);
/// What to call something that holds an instance of a class.
std::string member_for(std::string name);

/// A variable, or one of a function's results.
struct Leaf {
  int slot = 0;
  Name name;
  const ir::Type* type = nullptr;
};

/// A struct, or a leaf that is alone.
struct Group {
  struct Field {
    int slot = 0;
    std::string path;  ///< The index of a member for each level, one byte each.
  };
  std::string name;
  const ir::Type* type = nullptr;
  std::vector<Field> fields;
};

/// Each leaf is in one group, at a path of its own, whatever the names are.
std::vector<Group> find_groups(std::span<const Leaf> leaves);

/// The same fields in a struct that may have more, if it has them all.
std::optional<Group> fit(const Group& group, const ir::Type* type);

/// The numbers in a struct, at any depth.
int count_leaves(const ir::Type& type);

}  // namespace clyth::codegen::classes
