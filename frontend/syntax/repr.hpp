// Python's `repr` of literals.
#pragma once

#include <string>

#include "frontend/syntax/ast.hpp"

namespace clyth::ast {

std::string repr_text(std::string_view text, bool is_bytes = false);
std::string repr(const Integer& integer);
std::string repr(const Float& number);
std::string_view repr(SingletonValue value);

}  // namespace clyth::ast
