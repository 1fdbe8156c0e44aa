#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "clyth/array.hpp"
#include "clyth/element.hpp"
#include "clyth/image_type.hpp"
#include "clyth/plan.hpp"
#include "clyth/queue.hpp"

namespace clyth {

/// An OpenCL image. Copies are the same memory, and its uses are ordered as a Buffer's are.
///
/// Its shape is in NumPy's order, with the width last, and its pixels are stored as 1, 2 or 4
/// channels of one scalar type. Where `type.pixel` is Float32, 8- and 16-bit integers are
/// normalized: a kernel sees them as numbers from 0, or from -1, to 1.
class Image {
 public:
  /// Uninitialized. Throws ArgumentError for a format or size that the device lacks.
  Image(const Queue& queue, const ImageType& type, const Shape& shape, DType stored);
  /// A copy of `pixels`, each a scalar or a `std::array` of channels.
  template <Elements R>
  Image(const Queue& queue, const ImageType& type, const Shape& shape, const R& pixels)
      : Image(queue, type, shape, dtype_of<std::ranges::range_value_t<R>>) {
    write(std::as_bytes(std::span(pixels)));
  }
  /// An `image1d_buffer` in an array's own memory. The array is contiguous and starts where its
  /// buffer does. The lanes of its elements, or a second axis, are the channels.
  static Image over(const Array& array, Scalar pixel = Scalar::Float32);
  /// Someone else's image, of any format, with no copy. They keep their own reference.
  static Image wrap(const Queue& queue, cl_mem memory);

  /// These block, and take all the pixels in C order. `read` throws KernelError if an earlier
  /// kernel raised.
  void read(std::span<std::byte> to) const;
  void write(std::span<const std::byte> from) const;
  template <Element T>
  [[nodiscard]] std::vector<T> get() const {
    require_stored(dtype_of<T>);
    std::vector<T> pixels(size_bytes() / sizeof(T));
    read(std::as_writable_bytes(std::span(pixels)));
    return pixels;
  }

  [[nodiscard]] const ImageType& type() const { return *layout_.image; }
  [[nodiscard]] const Shape& shape() const { return layout_.shape; }
  /// A pixel in memory. One whose channels are packed together is a single integer.
  [[nodiscard]] DType stored() const { return stored_; }
  [[nodiscard]] const cl_image_format& format() const { return format_; }
  [[nodiscard]] std::size_t size_bytes() const;
  /// As a kernel sees it.
  [[nodiscard]] const ArrayLayout& layout() const { return layout_; }
  [[nodiscard]] const Queue& queue() const { return queue_; }
  /// Borrowed.
  [[nodiscard]] cl_mem handle() const { return memory_.get(); }

 private:
  Image(Queue queue, cl_mem memory);
  /// Makes it overlap with the array, as far as launches can tell.
  void share_with(const Array& array);
  void require_stored(DType wanted) const;
  void require_size(std::size_t bytes) const;

  Queue queue_;
  std::optional<Buffer> buffer_;  // of an image1d_buffer
  Handle<cl_mem> memory_;
  ArrayLayout layout_;
  DType stored_;
  cl_image_format format_{};
};

/// The format of an Image that is made with these. Throws ArgumentError if there is none.
cl_image_format image_format(const ImageType& type, DType stored);

}  // namespace clyth
