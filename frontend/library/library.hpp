// What the compiler provides in place of Python's built-ins and of the modules that kernels use.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frontend/value.hpp"

namespace clyth::frontend {

struct Arguments;
struct Context;
struct Operand;

/// A provided module, by the name that imports it.
std::optional<Value> provided_module(std::string_view name);
/// What a dotted name means. One that is not provided gives a value that is refused when used.
Value provided(std::string_view dotted_name);
Namespace& python_builtins();

/// Whether `from module import *` is known to bind a name. NumPy itself answers to any.
bool is_star_export(std::string_view module, std::string_view name);
/// The import that would define a name, as a hint, or "".
std::string import_hint(std::string_view name);
/// The name of a built-in exception class, or "".
std::string_view exception_name(const Value& value);

/// Whether C++ implements the function with a dotted name.
bool is_native_function(std::string_view dotted_name);
/// The function with a dotted name, if the library has it in the kernel language. Otherwise None.
Value written_function(std::string_view dotted_name);

/// Refuses a Native that cannot be called.
void check_callable(const Operand& callee);
/// Refuses, by name, one of NumPy's types that kernels lack.
void refuse_missing_type(const Operand& type);
Value call_native(Context& ctx, const Operand& callee, const Arguments& arguments);
/// Applies a decorator that says `declaration`.
Value decorate(const Declaration& declaration, const Arguments& arguments);

}  // namespace clyth::frontend
