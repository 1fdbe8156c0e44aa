#pragma once

#include <span>
#include <vector>

#include "ir/program.hpp"

namespace clyth::ir {

/// `low <= id < high` for each of these, which are the same in every work-item.
struct IdBounds {
  std::vector<ExprPtr> lows;
  std::vector<ExprPtr> highs;
};

/// Takes out of the kernel the tests such as `if 0 < i < n - 1`, outside which a work-item does
/// nothing. The caller must then run only the ids within the bounds. Each id is read as the
/// Op::Outer of a variable in `ids`.
std::vector<IdBounds> extract_id_guards(Function& kernel, std::span<const VarId> ids);

}  // namespace clyth::ir
