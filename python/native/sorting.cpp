// Selection, sorting and products.
#include "algorithms.hpp"
#include "runtime/algorithms/parts.hpp"
#include "runtime/algorithms/selection.hpp"

namespace clyth::python {
namespace {

using algorithms::Source;

template <class Work>
nb::object computed(Work work) {
  return from_array(without_gil(work));
}

}  // namespace

void bind_sorting(nb::module_& module) {
  module.def("assume_machine", [] { algorithms::assume_machine({}); });
  module.def("assume_machine", [](std::int64_t units, std::int64_t group, std::int64_t local) {
    algorithms::assume_machine({{false, units, group, local}});
  });
  module.def("extract", [](const Source& mask, const Source& values, nb::handle element) {
    const DType dtype = to_element(element);
    return computed([&] { return algorithms::extract(mask, values, dtype); });
  });
  module.def("argwhere", [](const Source& mask, nb::handle extents) {
    const Shape shape = to_shape(extents);
    return computed([&] { return algorithms::argwhere(mask, shape); });
  });
}

}  // namespace clyth::python
