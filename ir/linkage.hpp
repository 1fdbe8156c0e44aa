// What an External stands for, where its name is not that of a function that OpenCL has.
#pragma once

#include <optional>
#include <string>

#include "ir/source.hpp"
#include "ir/text.hpp"

namespace clyth::ir {

struct Linkage {
  /// Of `print`. Its operands are this text's values, and after `report_printers` the ids.
  std::optional<Text> output;
  /// The OpenCL C that defines the function, or that a Verbatim names.
  std::string source;
  /// Whether the user wrote `source`, in which case the function may do anything.
  bool is_users = false;
  bool synchronizes = false;
  Span span;  ///< Of the call.
};

inline ExprPtr linked(const ExprPtr& expr, Linkage linkage) {
  Expr copy = *expr;
  copy.linkage = std::make_shared<const Linkage>(std::move(linkage));
  return std::make_shared<const Expr>(std::move(copy));
}

inline bool is_print(const Expr& expr) { return expr.linkage && expr.linkage->output; }

}  // namespace clyth::ir
