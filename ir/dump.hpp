// The IR as text, for people and for comparing functions.
#pragma once

#include <string>

#include "ir/program.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {

/// `name_of` names a variable, or in an expression for the host an argument.
std::string dump(const Expr& expr, Callback<std::string(int)> name_of);
/// Two functions of a program do the same if their texts are equal.
std::string dump(const Function& function);
std::string dump(const Program& program);

}  // namespace clyth::ir
