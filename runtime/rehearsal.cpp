#include "runtime/rehearsal.hpp"

#include <set>

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/output.hpp"

namespace clyth::runtime {

Rehearsal::Rehearsal(const Queue& home, std::span<const Argument> arguments, Geometry geometry)
    : queue_(home.context(), home.device(), {.profiling = true}),
      originals_(arguments),
      geometry_(std::move(geometry)) {
  home.finish();
  for (const Argument& argument : arguments) {
    if (const auto* array = std::get_if<Array>(&argument.value)) array->buffer().queue().finish();
  }
}

void Rehearsal::reset_copy(const Buffer& original) {
  const Buffer& copy =
      copies_.try_emplace(original.handle(), queue_, original.size()).first->second;
  const cl_int status = clEnqueueCopyBuffer(queue_.handle(), original.handle(), copy.handle(), 0, 0,
                                            copy.size(), 0, nullptr, nullptr);
  if (status != CL_SUCCESS)
    throw_allocation_status(status, "copy an array", copy.size(), queue_.device());
}

Image Rehearsal::copy_of(const Image& original) const {
  std::vector<std::byte> pixels(original.size_bytes());
  original.read(pixels);
  Image copy(queue_, original.type(), original.shape(), original.stored());
  copy.write(pixels);
  return copy;
}

std::chrono::nanoseconds Rehearsal::run(const KernelDefinition& kernel,
                                        std::span<const Access> access) {
  std::vector<Argument> arguments(originals_.begin(), originals_.end());
  std::set<cl_mem> written;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!access[i].writes) continue;
    if (auto* image = std::get_if<Image>(&arguments[i].value)) *image = copy_of(*image);
    const auto* array = std::get_if<Array>(&arguments[i].value);
    if (array != nullptr && array->buffer().size() > 0 &&
        written.insert(array->buffer().handle()).second)
      reset_copy(array->buffer());
  }
  // Views of one buffer stay views of one, so the kernel sees them overlap as they did.
  for (Argument& argument : arguments) {
    auto* array = std::get_if<Array>(&argument.value);
    if (array == nullptr || !written.contains(array->buffer().handle())) continue;
    *array = Array(copies_.at(array->buffer().handle()), array->dtype(), array->shape(),
                   array->layout().strides, array->offset());
  }
  const Silence silence;
  const Event event = Kernel(queue_, kernel).with(geometry_).launch(arguments).event;
  event.wait();
  return event.duration();
}

}  // namespace clyth::runtime
