#include "clyth/image.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/pool.hpp"
#include "runtime/stream.hpp"

namespace clyth {
namespace {

using runtime::check;
using runtime::refuse;

struct Channel {
  cl_channel_type code;
  Scalar stored;
  Scalar pixel;
};

// Where two have the same types, the first is what a new image gets.
constexpr auto kChannels = std::to_array<Channel>({
    {CL_FLOAT, Scalar::Float32, Scalar::Float32},
    {CL_HALF_FLOAT, Scalar::Float16, Scalar::Float32},
    {CL_UNORM_INT8, Scalar::UInt8, Scalar::Float32},
    {CL_UNORM_INT16, Scalar::UInt16, Scalar::Float32},
    {CL_SNORM_INT8, Scalar::Int8, Scalar::Float32},
    {CL_SNORM_INT16, Scalar::Int16, Scalar::Float32},
    {CL_SIGNED_INT8, Scalar::Int8, Scalar::Int32},
    {CL_SIGNED_INT16, Scalar::Int16, Scalar::Int32},
    {CL_SIGNED_INT32, Scalar::Int32, Scalar::Int32},
    {CL_UNSIGNED_INT8, Scalar::UInt8, Scalar::UInt32},
    {CL_UNSIGNED_INT16, Scalar::UInt16, Scalar::UInt32},
    {CL_UNSIGNED_INT32, Scalar::UInt32, Scalar::UInt32},
});

constexpr auto kPackedChannels = std::to_array<Channel>({
    {CL_UNORM_SHORT_565, Scalar::UInt16, Scalar::Float32},
    {CL_UNORM_SHORT_555, Scalar::UInt16, Scalar::Float32},
    {CL_UNORM_INT_101010, Scalar::UInt32, Scalar::Float32},
});

cl_mem_object_type object_type(const ImageType& type) {
  if (type.buffered) return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (type.dimensions == 3) return CL_MEM_OBJECT_IMAGE3D;
  if (type.dimensions == 2)
    return type.layered ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
  return type.layered ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
}

/// The width, then the other extents, as OpenCL's transfers take them.
std::array<std::size_t, 3> region_of(const Shape& shape) {
  std::array<std::size_t, 3> region{1, 1, 1};
  std::ranges::reverse_copy(shape, region.begin());
  return region;
}

constexpr std::array<std::size_t, 3> kOrigin{};

void require_fit(const Device& device, const ImageType& type, const Shape& shape) {
  if (std::ranges::count(ImageType::all(), type) == 0)
    refuse("ValueError", "there is no such type of image");
  if (!device.info().target.images) refuse("ValueError", device.name() + " has no images");
  if (std::ssize(shape) != type.rank()) {
    refuse("ValueError", fmt::format("the shape of {} has {} axes, and this has {}", type.name(),
                                     type.rank(), shape.size()));
  }
  constexpr std::array<cl_device_info, 3> kFlat{CL_DEVICE_IMAGE2D_MAX_WIDTH,
                                                CL_DEVICE_IMAGE2D_MAX_HEIGHT};
  constexpr std::array<cl_device_info, 3> kSolid{
      CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH};
  for (int d = 0; d < type.rank(); ++d) {
    const cl_device_info limit = type.buffered          ? CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
                                 : d == type.dimensions ? CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
                                 : type.dimensions == 3 ? kSolid[d]
                                                        : kFlat[d];
    const auto most = runtime::query<std::size_t>(clGetDeviceInfo, device.handle(), limit);
    const int axis = type.rank() - 1 - d;
    if (shape[axis] < 1 || static_cast<std::size_t>(shape[axis]) > most) {
      refuse("ValueError", fmt::format("axis {} of this {} has size {}, and {} allows 1 to {}",
                                       axis, type.name(), shape[axis], device.name(), most));
    }
  }
}

/// With a buffer, the image takes its memory and its access from that.
Handle<cl_mem> allocate(const Queue& queue, const ImageType& type, const Shape& shape, DType stored,
                        cl_mem buffer) {
  runtime::require_unforked();
  require_fit(queue.device(), type, shape);
  const cl_image_format format = image_format(type, stored);
  const std::array<std::size_t, 3> region = region_of(shape);
  cl_image_desc description{};
  description.image_type = object_type(type);
  description.image_width = region[0];
  description.image_height = type.dimensions > 1 ? region[1] : 0;
  description.image_depth = type.dimensions > 2 ? region[2] : 0;
  description.image_array_size = type.layered ? shape[0] : 0;
  description.buffer = buffer;
  const cl_mem_flags flags = buffer != nullptr ? 0 : CL_MEM_READ_WRITE;
  Handle<cl_mem> memory;
  const cl_int status = runtime::with_room([&] {
    cl_int made = CL_SUCCESS;
    memory = Handle<cl_mem>::adopt(
        clCreateImage(queue.context(), flags, &format, &description, nullptr, &made));
    return made;
  });
  if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) {
    refuse("ValueError",
           fmt::format("{} has no {} with {} channels of {}", queue.device().name(), type.name(),
                       stored.lanes, name_of(stored.scalar)),
           "use four channels");
  }
  if (status != CL_SUCCESS) {
    runtime::throw_allocation_status(status, "allocate an image",
                                     region[0] * region[1] * region[2] * stored.size(),
                                     queue.device());
  }
  return memory;
}

Array pixel_memory(const Queue& queue, const ImageType& type, const Shape& shape, DType stored) {
  require_fit(queue.device(), type, shape);
  image_format(type, stored);
  return Array::empty(queue, {stored.scalar}, {shape[0], stored.lanes});
}

}  // namespace

cl_image_format image_format(const ImageType& type, DType stored) {
  const auto* channel = std::ranges::find_if(kChannels, [&](const Channel& c) {
    return !stored.record && c.stored == stored.scalar && c.pixel == type.pixel;
  });
  if (channel == kChannels.end()) {
    refuse("TypeError", fmt::format("{} cannot hold {}", type.name(), name_of(stored.scalar)),
           "an image holds float32, float16, or normalized integers of 8 or 16 bits; an iimage "
           "holds int8 to int32, and a uimage uint8 to uint32");
  }
  if (stored.lanes != 1 && stored.lanes != 2 && stored.lanes != 4) {
    refuse("ValueError",
           fmt::format("a pixel has 1, 2 or 4 channels, and this has {}", stored.lanes),
           stored.lanes == 3 ? "add a fourth" : "");
  }
  const cl_channel_order order = stored.lanes == 1 ? CL_R : stored.lanes == 2 ? CL_RG : CL_RGBA;
  return {order, channel->code};
}

Image::Image(const Queue& queue, const ImageType& type, const Shape& shape, DType stored)
    : Image(type.buffered ? over(pixel_memory(queue, type, shape, stored), type.pixel)
                          : Image(queue, allocate(queue, type, shape, stored, nullptr).get())) {}

Image Image::over(const Array& array, Scalar pixel) {
  const Shape& shape = array.shape();
  DType stored = array.dtype();
  constexpr std::int64_t kMostChannels = 4;
  if (shape.size() == 2 && stored.lanes == 1 && shape[1] <= kMostChannels) {
    stored.lanes = static_cast<int>(shape[1]);
  } else if (shape.size() != 1) {
    refuse("ValueError", "an image over an array needs one axis of pixels, of up to 4 channels");
  }
  if (!array.contiguous() || array.offset() != 0) {
    refuse("ValueError",
           "an image needs an array that is contiguous and starts where its buffer does",
           "make a copy of this view");
  }
  const Queue& queue = array.buffer().queue();
  const ImageType type{.dimensions = 1, .pixel = pixel, .buffered = true};
  Image image(queue,
              allocate(queue, type, {shape[0]}, stored, array.buffer().export_handle()).get());
  image.share_with(array);
  return image;
}

void Image::share_with(const Array& array) {
  buffer_ = array.buffer();
  layout_.allocation = array.layout().allocation;
  layout_.origin = array.layout().origin;
  layout_.writable = layout_.writable && array.layout().writable;
}

Image Image::wrap(const Queue& queue, cl_mem memory) {
  runtime::require_unforked();
  if (memory == nullptr) refuse("ValueError", "the cl_mem is null");
  if (runtime::query<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT) != queue.context()) {
    refuse("ValueError", "the image is in another OpenCL context than the queue");
  }
  return {queue, memory};
}

Image::Image(Queue queue, cl_mem memory)
    : queue_(std::move(queue)), memory_(Handle<cl_mem>::share(memory)) {
  const std::vector<ImageType> types = ImageType::all();
  const auto found = std::ranges::find(
      types, runtime::query<cl_mem_object_type>(clGetMemObjectInfo, memory, CL_MEM_TYPE),
      object_type);
  if (found == types.end()) refuse("TypeError", "this memory is a buffer, not an image");
  const auto ask = [&](cl_image_info name) {
    return static_cast<std::int64_t>(runtime::query<std::size_t>(clGetImageInfo, memory, name));
  };
  format_ = runtime::query<cl_image_format>(clGetImageInfo, memory, CL_IMAGE_FORMAT);
  const auto* channel =
      std::ranges::find(kChannels, format_.image_channel_data_type, &Channel::code);
  if (channel == kChannels.end()) {
    channel = std::ranges::find(kPackedChannels, format_.image_channel_data_type, &Channel::code);
    if (channel == kPackedChannels.end())
      refuse("TypeError", "OpenCL 1.2 lacks this image's format");
  }
  stored_ = {channel->stored,
             static_cast<int>(ask(CL_IMAGE_ELEMENT_SIZE)) / size_of(channel->stored)};

  layout_.image = {found->dimensions, found->layered, channel->pixel, found->buffered};
  layout_.dtype = {channel->pixel, 4};
  if (found->layered) layout_.shape.push_back(ask(CL_IMAGE_ARRAY_SIZE));
  if (found->dimensions > 2) layout_.shape.push_back(ask(CL_IMAGE_DEPTH));
  if (found->dimensions > 1) layout_.shape.push_back(ask(CL_IMAGE_HEIGHT));
  layout_.shape.push_back(ask(CL_IMAGE_WIDTH));
  layout_.allocation = reinterpret_cast<std::uintptr_t>(memory);
  const auto flags = runtime::query<cl_mem_flags>(clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  layout_.writable = (flags & CL_MEM_READ_ONLY) == 0;
  if (!found->buffered) return;
  auto* const buffer = runtime::query<cl_mem>(clGetImageInfo, memory, CL_IMAGE_BUFFER);
  share_with({Buffer::wrap(queue_, buffer), {stored_.scalar}, {shape()[0], stored_.lanes}});
}

std::size_t Image::size_bytes() const {
  const std::array<std::size_t, 3> region = region_of(shape());
  return region[0] * region[1] * region[2] * stored_.size();
}

void Image::require_stored(DType wanted) const {
  if (wanted == stored_) return;
  refuse("TypeError",
         fmt::format("the image's pixels are {}, not {}", stored_.name(), wanted.name()));
}

void Image::require_size(std::size_t bytes) const {
  runtime::require_unforked();
  if (bytes == size_bytes()) return;
  refuse("ValueError", fmt::format("the image has {} bytes, and this has {}", size_bytes(), bytes));
}

void Image::read(std::span<std::byte> to) const {
  require_size(to.size());
  const runtime::WaitList after = queue_.stream().order();
  const cl_int status = runtime::with_room([&] {
    return clEnqueueReadImage(queue_.handle(), handle(), CL_TRUE, kOrigin.data(),
                              region_of(shape()).data(), 0, 0, to.data(), after.size(),
                              after.data(), nullptr);
  });
  if (status != CL_SUCCESS)
    runtime::throw_allocation_status(status, "read an image", to.size(), queue_.device());
  queue_.stream().raise_after_read(handle());
}

void Image::write(std::span<const std::byte> from) const {
  require_size(from.size());
  const runtime::WaitList after = queue_.stream().order();
  const cl_int status = runtime::with_room([&] {
    return clEnqueueWriteImage(queue_.handle(), handle(), CL_TRUE, kOrigin.data(),
                               region_of(shape()).data(), 0, 0, from.data(), after.size(),
                               after.data(), nullptr);
  });
  if (status != CL_SUCCESS)
    runtime::throw_allocation_status(status, "write an image", from.size(), queue_.device());
}

}  // namespace clyth
