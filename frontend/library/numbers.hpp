// What the files about numbers share, and give to the checker.
#pragma once

#include "frontend/library/native.hpp"

namespace clyth::frontend {

inline Value sized(ExprPtr expr) { return Value::number(std::move(expr), false); }

// math.cpp
/// Calls the provided function with a dotted name.
Value call_provided(const NativeCall& call, std::string_view name,
                    const std::vector<Value>& values);
/// A number as NumPy's scalar of the type that holds it.
Value make_sized(Context& ctx, const Operand& x);
/// Refuses anything but a number that is neither complex nor, unless allowed, a vector.
void check_real(const NativeCall& call, const Operand& x, bool takes_vectors = true);
/// `isnan`, `isinf` or `isfinite` of any number.
ExprPtr classify(Context& ctx, std::string_view test, const Value& x);
/// OpenCL's name for one of `math`'s or NumPy's.
std::string opencl_spelling(std::string_view name);
/// The two numbers of `isclose` and its two tolerances, which have been checked.
std::vector<Operand> closeness_arguments(const NativeCall& call);

// numpy.cpp
std::span<const Native> elementwise_functions();

// complex.cpp
/// `+ - * / **` on operands of one complex type, as CPython does it if `weak` and else as NumPy.
ExprPtr complex_operation(Context& ctx, ast::Operator op, ExprPtr a, ExprPtr b, bool weak,
                          Span span);
/// One of NumPy's functions of one complex number. Null if NumPy has it for real ones alone.
ExprPtr complex_function(Context& ctx, std::string_view name, const ExprPtr& z, Span span);
ExprPtr conjugate(Context& ctx, const ExprPtr& z);
std::span<const Native> cmath_functions();

// scalars.cpp
/// `.real`, `.imag` or a method of a scalar, if it has one of that name.
std::optional<Value> scalar_attribute(Context& ctx, const Operand& scalar, ast::Identifier name,
                                      Span span);
/// The methods, in a module of the name "scalar" that nothing can import.
std::span<const Native> scalar_methods();
/// `np.finfo` and `np.iinfo`.
std::span<const Native> limit_functions();

// rounding.cpp
/// `round(x, digits)`
Value round_to_digits(const NativeCall& call);
/// `np.round(x, decimals)`
Value numpy_round(const NativeCall& call);
/// `math.fsum` and `math.sumprod`.
std::span<const Native> summing_functions();

// integers.cpp
/// `pow(x, y, modulus)`
Value modular_power(const NativeCall& call);

// random.cpp
std::span<const Native> random_functions();

}  // namespace clyth::frontend
