#pragma once

#include <span>
#include <string>

#include "codegen/structs.hpp"
#include "ir/program.hpp"

namespace clyth::codegen {

/// "float4", "uint", "void". Of an array, its element's.
std::string c_type(const ir::Type& type);

/// Prints legal expressions, with no more casts and parentheses than a reader needs.
struct ExprPrinter {
  const ir::Function& function;
  std::span<const std::string> variables;
  std::span<const std::string> functions;
  std::span<const std::string> tables;
  const Structs& structs;

  [[nodiscard]] std::string print(const ir::Expr& expr) const;
  /// Where C converts to the expression's type by itself: in an assignment, a return or an index.
  [[nodiscard]] std::string print_converted(const ir::Expr& expr) const;
  /// Likewise, in a declaration, where a struct needs only its braces.
  [[nodiscard]] std::string print_initializer(const ir::Expr& expr) const;
  /// `place = value`, or its short form such as `place += 2`.
  [[nodiscard]] std::string print_assignment(const ir::Expr& place, const ir::Expr& value) const;
  /// `left < right` and the like.
  [[nodiscard]] std::string print_binary(ir::Op op, const ir::Expr& left,
                                         const ir::Expr& right) const;
};

/// A literal of exactly the number's type.
std::string c_literal(const Number& number);

}  // namespace clyth::codegen
