// What the bindings of the algorithms share. They launch with the GIL released, as the compiler
// may need it to look up a function's names.
#pragma once

#include "python.hpp"
#include "runtime/algorithms/library.hpp"

namespace clyth::python {

/// Of a DeviceArray that has been evaluated.
const Array& to_array(nb::handle array);
/// A new DeviceArray, of memory that only clyth knows.
nb::object from_array(const Array& array);
/// Of such an array, a number, None, a Frozen, or a tuple of them.
Argument to_argument(nb::handle value);

void bind_folds(nb::module_& module);
void bind_sorting(nb::module_& module);

}  // namespace clyth::python
