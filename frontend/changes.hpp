// Finds, without running a file, the code that may change a module-level value.
//
// Code under `if __name__ == "__main__"` is left out, as it does not run on import.
#pragma once

#include <string_view>

#include "frontend/value.hpp"

namespace clyth::frontend {

bool is_main_guard(const ast::Stmt& stmt);
/// The `a` of `a.b[c].d`.
const ast::Expr& root_of(const ast::Expr& expr);

/// Code in the file that defines `name` which may change it other than by a top-level binding, or
/// null.
const ast::Node* find_change(const ast::Tree& file, std::string_view name, const Value& value);
/// The same for another file, which may have imported it.
const ast::Node* find_change_by_importer(const ast::Tree& file, std::string_view name,
                                         const Value& value);

}  // namespace clyth::frontend
