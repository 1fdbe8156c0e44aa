// The runtime's images, for clyth/_images.py to build on.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include "clyth/image.hpp"
#include "memory.hpp"
#include "python.hpp"

namespace clyth::python {
namespace {

nb::tuple from_format(const cl_image_format& format) {
  return nb::make_tuple(format.image_channel_order, format.image_channel_data_type);
}

}  // namespace

void bind_images(nb::module_& module) {
  using Pixels = nb::ndarray<nb::c_contig, nb::device::cpu>;
  static constexpr auto kBytes = [](const Pixels& pixels) {
    return std::span(static_cast<std::byte*>(pixels.data()), pixels.nbytes());
  };
  nb::class_<Image>(module, "Image")
      .def("__init__",
           [](Image* self, const Queue& queue, std::string_view type, nb::handle shape,
              std::string_view scalar, int channels) {
             new (self) Image(queue, ImageType::named(type).value(), to_shape(shape),
                              DType{to_scalar(scalar), channels});
           })
      .def_static("wrap",
                  [](const Queue& queue, std::uintptr_t raw) {
                    auto* const memory = reinterpret_cast<cl_mem>(raw);
                    return Image::wrap(queue.for_memory(memory), memory);
                  })
      .def_static("over",
                  [](const View& view, std::string_view type) {
                    return Image::over(view.array.value(), ImageType::named(type).value().pixel);
                  })
      .def("describe",
           [](const Image& image) {
             return nb::make_tuple(from_text(image.type().name()), from_shape(image.shape()),
                                   from_scalar(image.stored().scalar), image.stored().lanes,
                                   from_format(image.format()));
           })
      .def(
          "read", [](const Image& image, const Pixels& to) { image.read(kBytes(to)); },
          nb::arg().noconvert(), Released())
      .def(
          "write", [](const Image& image, const Pixels& from) { image.write(kBytes(from)); },
          Released())
      .def_prop_ro("int_ptr", [](const Image& image) {
        return reinterpret_cast<std::uintptr_t>(image.handle());
      });
  module.def("image_format", [](std::string_view type, std::string_view scalar, int channels) {
    return from_format(image_format(ImageType::named(type).value(), {to_scalar(scalar), channels}));
  });
}

}  // namespace clyth::python
