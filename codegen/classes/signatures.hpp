// Which parameters and results of each function become structs.
#pragma once

#include "codegen/classes/groups.hpp"
#include "ir/program.hpp"

namespace clyth::codegen::classes {

struct Signature {
  /// Slots are positions among the old parameters. A struct may have members that no field fills:
  /// those of the instance that the function does not read.
  std::vector<Group> parameters;
  /// Slots are positions among the old results, and every member is filled.
  std::vector<Group> results;
  bool is_pure = false;

  /// Whether a result is the new state of a parameter of its name.
  [[nodiscard]] bool updates(const Group& group) const;
};

/// One for each function that the kernel reaches. The kernel's own has no structs.
std::vector<Signature> find_signatures(const ir::Program& program);

}  // namespace clyth::codegen::classes
