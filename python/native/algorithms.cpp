#include "algorithms.hpp"

#include <nanobind/stl/string.h>

#include "clyth/compiler.hpp"
#include "driver/ownership.hpp"
#include "frozen.hpp"
#include "memory.hpp"

namespace clyth::python {
namespace {

using algorithms::Source;

Frozen freeze(nb::handle value) {
  const std::shared_ptr<Capture> capture(new Capture, [](Capture* done) {
    // Any thread may drop the last kernel that was compiled from it.
    if (const nb::gil_scoped_acquire gil; gil) delete done;
  });
  const Snapshot& snapshot = capture->take(value);
  return {owning(*snapshot.constant, capture), capture.get(), &snapshot};
}

std::vector<Argument> to_arguments(nb::handle values) {
  std::vector<Argument> arguments;
  for (const nb::handle value : values) arguments.push_back(to_argument(value));
  return arguments;
}

}  // namespace

const Array& to_array(nb::handle array) { return nb::cast<const View&>(array).array.value(); }

nb::object from_array(const Array& array) {
  return call_python("clyth._memory", "adopt", Buffer(array.buffer()), from_dtype(array.dtype()),
                     from_shape(array.shape()), from_shape(array.strides()), array.offset());
}

Argument to_argument(nb::handle value) {
  if (const std::optional<Number> number = to_number(value)) return *number;
  if (value.is_none()) return Constant::none();
  if (PyTuple_CheckExact(value.ptr())) return {Group::Kind::Tuple, to_arguments(value)};
  if (nb::isinstance<Frozen>(value)) return nb::cast<const Frozen&>(value).constant;
  return to_array(value);
}

void bind_algorithms(nb::module_& module) {
  nb::class_<Frozen>(module, "Frozen")
      .def_static("of", &freeze)
      .def_static(
          "of_text",
          [](std::string text, const std::string& name) {
            return Frozen{Module::from_string(std::move(text), "<clyth.array>").evaluate(name)};
          })
      .def("matches", [](const Frozen& frozen, nb::handle live) {
        return frozen.capture != nullptr && frozen.snapshot->matches(live.ptr()) &&
               frozen.capture->globals_match();
      });
  nb::class_<Source>(module, "Source")
      .def("__init__", [](Source* self, const Queue& queue, const Frozen& load, nb::handle operands,
                          nb::handle shape) {
        new (self) Source{queue, load.constant, to_arguments(operands), to_shape(shape)};
      });
  module.def("for_each", &algorithms::for_each, Released());
}

}  // namespace clyth::python
