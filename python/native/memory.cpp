// The runtime's buffers and arrays, for clyth/_memory.py to build DeviceArray on.
#include "memory.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

#include "python.hpp"
#include "queues.hpp"

namespace clyth::python {
namespace {

using HostBytes = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using Destination = nb::ndarray<nb::c_contig, nb::device::cpu>;

/// The arrays that stand for expressions, by their ids. It lives as long as the process.
PyObject* pending = nullptr;

std::span<const std::byte> bytes_of(const HostBytes& host) {
  return {static_cast<const std::byte*>(host.data()), host.nbytes()};
}

/// A mapping that Python ends when it likes, whatever still refers to it.
struct Mapped {
  Array array;
  std::optional<Mapping> mapping;
};

void bind_buffer(nb::module_& module) {
  nb::class_<Buffer>(module, "Buffer", nb::dynamic_attr())
      .def_static("allocate", &Buffer::pooled, Released())
      .def_static("wrap",
                  [](const Queue& queue, std::uintptr_t raw) {
                    return Buffer::wrap(queue.for_memory(reinterpret_cast<cl_mem>(raw)),
                                        reinterpret_cast<cl_mem>(raw));
                  })
      .def("export_handle",
           [](const Buffer& buffer) {
             return reinterpret_cast<std::uintptr_t>(buffer.export_handle());
           })
      .def_prop_ro(
          "place",
          [](const Buffer& buffer) {
            const Array start(buffer, DType{Scalar::UInt8}, Shape{0});
            return nb::make_tuple(start.layout().allocation, start.layout().origin);
          },
          "Its allocation, which sub-buffers share with their parent, and its first byte in that.")
      .def_prop_ro("nbytes", &Buffer::size)
      .def_prop_ro("writable", &Buffer::writable)
      .def_prop_ro("queue", [](const Buffer& buffer) { return buffer.queue(); })
      .attr("is_private") = false;
}

void bind_view(nb::module_& module) {
  nb::class_<View>(module, "View")
      .def(nb::init<>())
      .def("_attach",
           [](View& view, const Buffer& buffer, nb::handle element, nb::handle shape,
              nb::handle strides, std::int64_t offset) {
             view.array.emplace(buffer, to_element(element), to_shape(shape), to_shape(strides),
                                offset);
           })
      .def(
          "_read",
          [](const View& view, const Destination& to) {
            view.array.value().read({static_cast<std::byte*>(to.data()), to.nbytes()});
          },
          nb::arg().noconvert(), Released())
      .def(
          "_write",
          [](const View& view, const HostBytes& from) { view.array.value().write(bytes_of(from)); },
          Released())
      .def(
          "_fill",
          [](const View& view, const HostBytes& element) {
            view.array.value().fill_bytes(bytes_of(element));
          },
          Released())
      .def(
          "_map",
          [](const View& view) {
            return Mapped{view.array.value(), view.array->map()};
          },
          Released());

  nb::class_<Mapped>(module, "Mapped")
      .def("bytes",
           [](const Mapped& mapped) {
             const std::span<std::byte> bytes = mapped.mapping.value().bytes();
             return nb::ndarray<nb::numpy, std::uint8_t>(bytes.data(), {bytes.size()},
                                                         nb::find(mapped));
           })
      .def_prop_ro("first", [](const Mapped& mapped) { return mapped.array.first_in_mapping(); })
      .def("close", [](Mapped& mapped) { mapped.mapping.reset(); });
}

}  // namespace

void evaluate_pending() {
  if (PyDict_GET_SIZE(pending) != 0) call_python("clyth.array._lazy", "settle");
}

void bind_memory(nb::module_& module) {
  pending = nb::dict().release().ptr();
  module.attr("pending") = nb::handle(pending);
  bind_buffer(module);
  bind_view(module);
  nb::class_<Shared>(module, "Shared")
      .def(
          "__init__",
          [](Shared* self, nb::handle element, std::optional<std::int64_t> size) {
            new (self) Shared{to_element(element), size};
          },
          nb::arg(), nb::arg().none());
  module.def("record_layout", [](nb::handle dtype) { return from_text(to_dtype(dtype).name()); });
  module.def("pooled_bytes", pooled_bytes,
             "The device memory that dropped arrays still occupy, kept for new ones.");
  module.def("release_pool", release_pool, Released(),
             "Frees that memory now, and returns its size. A full device does so by itself.");
}

}  // namespace clyth::python
