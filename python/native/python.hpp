// What the parts of the extension module share.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "clyth/constant.hpp"
#include "clyth/diagnostic.hpp"
#include "clyth/dtype.hpp"
#include "clyth/plan.hpp"

namespace clyth::python {

namespace nb = nanobind;

/// Calls a function of one of the package's Python modules, where all that is not hot is written.
template <class... Args>
nb::object call_python(const char* module, const char* function, Args&&... arguments) {
  return nb::module_::import_(module).attr(function)(std::forward<Args>(arguments)...);
}

/// Runs something that may block, or may wait for a thread that needs the GIL.
template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

using Released = nb::call_guard<nb::gil_scoped_release>;

[[noreturn]] void raise(PyObject* exception, const std::string& message);
/// Through Python's `warnings`, which may raise. Takes the GIL.
void warn(const Diagnostic& warning);

/// A `str` in UTF-8, and back. The bytes of a file's name need not be valid, and are kept.
std::string to_text(nb::handle text);
nb::object from_text(std::string_view text);

/// By NumPy's name for it, such as "float32" or "bool".
Scalar to_scalar(std::string_view name);
std::string_view from_scalar(Scalar scalar);

/// Of an `np.dtype`: a number, a sub-array that is a vector, or a record, which takes `name`. Byte
/// order is ignored. Raises TypeError for what kernels lack.
DType to_dtype(nb::handle dtype, std::string name = {});
/// Of one of the package's Types.
DType to_element(nb::handle type);
nb::object from_dtype(DType dtype);

/// The value of exactly a `bool`, an `int` of up to 64 bits, a `float`, or a NumPy scalar that
/// kernels have. Runs no Python code.
std::optional<Number> to_number(nb::handle object);
nb::object from_number(const Number& number);

/// From the name that clyth/_groups.py has for it.
Group::Kind to_group_kind(std::string_view name);

/// From a sequence of integers.
Shape to_shape(nb::handle sequence);
nb::object from_shape(const Shape& shape);

bool is_ndarray(nb::handle object);

/// Each is a part of the module's start-up.
void find_numpy_types();
void translate_errors();
void bind_queues(nb::module_& module);
void bind_memory(nb::module_& module);
void bind_images(nb::module_& module);
void bind_launcher(nb::module_& module);
void bind_algorithms(nb::module_& module);

}  // namespace clyth::python
