// Selection, sorting and products.
#include "runtime/algorithms/sorting.hpp"
#include "algorithms.hpp"
#include "clyth/linalg.hpp"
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
  module.def("sort_rows", [](nb::handle lines, bool descending, bool positions, bool is_scratch) {
    const Array array = to_array(lines);
    return computed([&] {
      return algorithms::sort_rows(array, {descending, positions, is_scratch});
    });
  });
  module.def("searchsorted", [](const Source& table, const Source& wanted, bool is_right) {
    return computed([&] { return algorithms::searchsorted(table, wanted, is_right); });
  });
  module.def(
      "bincount",
      [](const Source& bins, nb::handle element, const Source* weights, std::int64_t length) {
        const DType dtype = to_element(element);
        return computed([&] { return algorithms::bincount(bins, dtype, weights, length); });
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("matmul", [](nb::handle left, nb::handle right) {
    const Array a = to_array(left);
    const Array b = to_array(right);
    return computed([&] { return matmul(a, b); });
  });
}

}  // namespace clyth::python
