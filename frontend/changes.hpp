// Finds, without running a file, the code that may change a module-level value.
//
// Code under `if __name__ == "__main__"` is left out, as it does not run on import.
#pragma once

#include <memory>
#include <string_view>

#include "frontend/value.hpp"

namespace clyth::frontend {

bool is_main_guard(const ast::Stmt& stmt);
/// The `a` of `a.b[c].d`.
const ast::Expr& root_of(const ast::Expr& expr);

/// Searches one file, in time that goes by the statements that use a value.
class ChangeFinder {
 public:
  explicit ChangeFinder(const ast::Tree& file);
  ~ChangeFinder();

  /// Code that may change `name` other than by a top-level binding, or null. An importer is any
  /// file but the one that defines the name.
  const ast::Node* find(std::string_view name, const Value& value, bool is_importer);

  struct Index;

 private:
  const ast::Tree& file_;
  bool may_declare_globals_;
  std::unique_ptr<Index> index_;  ///< Made by the first search.
};

}  // namespace clyth::frontend
