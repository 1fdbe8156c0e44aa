#pragma once

#include <memory>
#include <memory_resource>
#include <string>
#include <vector>

#include "frontend/syntax/ast.hpp"

namespace clyth::ast {

/// decode_source refuses a larger file.
inline constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20U;
/// No tree is deeper, even one with errors, so a walk may recurse.
inline constexpr int kMaxTreeDepth = 1000;

/// A parsed file, and the memory of its nodes.
struct Tree {
  std::shared_ptr<const ir::SourceFile> source;
  Body body;
  /// Syntax errors in source order. The parser recovers, so there may be several.
  std::vector<Diagnostic> errors;
  std::pmr::monotonic_buffer_resource arena;
};

/// Decodes the bytes of a file as Python does: a byte-order mark, a coding line, any line ends.
/// Throws CompileError when they are not text.
std::shared_ptr<const ir::SourceFile> decode_source(std::string name, std::string bytes);

std::shared_ptr<const Tree> parse_module(std::shared_ptr<const ir::SourceFile> source);

/// Parses as `eval` does. Without errors, the body is one ExprStmt.
std::shared_ptr<const Tree> parse_expression(std::shared_ptr<const ir::SourceFile> source);

/// The tree as `ast.dump(tree, indent=1)` shows it in Python 3.13. With `spans`, as it does
/// with `include_attributes=True`.
std::string dump(const Tree& tree, bool spans = false);

}  // namespace clyth::ast
