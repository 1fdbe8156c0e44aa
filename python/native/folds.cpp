// Reductions and scans. Their arrays have three axes, and clyth.array gives them their shape.
#include "runtime/algorithms/folds.hpp"

#include "algorithms.hpp"
#include "driver/answers.hpp"

namespace clyth::python {
namespace {

using algorithms::Fold;
using algorithms::Scan;
using algorithms::Source;
using algorithms::Statistic;

nb::object from_result(const Argument& result) {
  if (const auto* array = std::get_if<Array>(&result.value)) return from_array(*array);
  nb::list items;
  for (const Argument& item : result.items) items.append(from_result(item));
  return nb::tuple(items);
}

Fold to_fold(nb::handle function, nb::handle initial, bool is_associative) {
  return {.function = to_argument(function),
          .initial = to_argument(initial),
          .is_associative = is_associative};
}

nb::object from_types(const Constant& types) {
  if (const std::optional<DType> dtype = as_dtype(types)) return from_dtype(*dtype);
  nb::list items;
  const Unpacked parts = unpack(types).value();
  for (const auto& item : parts.items) items.append(from_types(item.second));
  return nb::tuple(items);
}

}  // namespace

void bind_folds(nb::module_& module) {
  nb::enum_<Statistic>(module, "Statistic")
      .value("SUM", Statistic::Sum)
      .value("PROD", Statistic::Prod)
      .value("MIN", Statistic::Min)
      .value("MAX", Statistic::Max)
      .value("MEAN", Statistic::Mean)
      .value("ANY", Statistic::Any)
      .value("ALL", Statistic::All)
      .value("ARGMIN", Statistic::ArgMin)
      .value("ARGMAX", Statistic::ArgMax);
  module.def(
      "reduce",
      [](const Source& source, nb::handle function, nb::handle initial, bool is_associative) {
        const Fold fold = to_fold(function, initial, is_associative);
        return from_result(without_gil([&] { return algorithms::reduce(source, fold); }));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def(
      "scan",
      [](const Source& source, nb::handle function, nb::handle initial, bool is_associative,
         bool is_exclusive) {
        const Fold fold = to_fold(function, initial, is_associative);
        const Scan form = is_exclusive ? Scan::Exclusive : Scan::Inclusive;
        return from_result(without_gil([&] { return algorithms::scan(source, fold, form); }));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def(
      "statistic",
      [](const Source& source, Statistic statistic, nb::handle dtype, nb::handle initial) {
        const Scalar type = to_dtype(dtype).scalar;
        const std::optional<Number> first = to_number(initial);
        return from_array(
            without_gil([&] { return algorithms::reduce(source, statistic, type, first); }));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("cumulative", [](const Source& source, Statistic statistic, nb::handle dtype,
                              bool has_initial) {
    const Scalar type = to_dtype(dtype).scalar;
    const Scan form = has_initial ? Scan::Both : Scan::Inclusive;
    return from_array(without_gil([&] { return algorithms::scan(source, statistic, type, form); }));
  });
  module.def("default_type", [](Statistic statistic, nb::handle dtype) {
    return from_dtype({algorithms::default_type(statistic, to_dtype(dtype).scalar)});
  });
  module.def("element_types", [](const Source& source) {
    return from_types(without_gil([&] { return algorithms::element_types(source); }));
  });
}

}  // namespace clyth::python
