#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "clyth/buffer.hpp"
#include "clyth/element.hpp"
#include "clyth/plan.hpp"

namespace clyth {

/// Python's `start:stop:step`.
struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step = 1;
};

/// A typed, shaped view of a buffer. Copies and views share the memory, and like a pointer, a
/// const Array does not make it read-only. A wrong shape, type or size is an ArgumentError.
class Array {
 public:
  /// `strides` and `offset` are in bytes, and multiples of `dtype.unit()`. No strides means C
  /// order. Every element must lie within the buffer.
  Array(Buffer buffer, DType dtype, Shape shape, Shape strides = {}, std::int64_t offset = 0);
  /// New memory, in C order. Both throw MemoryError.
  static Array empty(const Queue& queue, DType dtype, Shape shape);
  static Array zeros(const Queue& queue, DType dtype, Shape shape);

  [[nodiscard]] DType dtype() const { return layout_.dtype; }
  [[nodiscard]] const Shape& shape() const { return layout_.shape; }
  [[nodiscard]] Shape strides() const;
  [[nodiscard]] std::int64_t offset() const { return layout_.offset; }
  /// The number of elements, and the bytes that they take when packed.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t size_bytes() const {
    return size_ * static_cast<std::size_t>(dtype().size());
  }
  /// Whether the elements are packed in C order.
  [[nodiscard]] bool contiguous() const { return layout_.strides.empty(); }
  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  [[nodiscard]] const ArrayLayout& layout() const { return layout_; }

  /// Views, as in NumPy. `reshape` needs a contiguous array.
  [[nodiscard]] Array slice(const Slice& slice, std::size_t axis = 0) const;
  [[nodiscard]] Array transpose() const;
  [[nodiscard]] Array reshape(Shape shape) const;
  /// A view that a kernel is refused if it would write to it.
  [[nodiscard]] Array read_only() const;

  /// The host's side is `size_bytes()` bytes, packed in C order. Both block, and `read` throws
  /// KernelError if an earlier kernel raised.
  void read(std::span<std::byte> to) const;
  void write(std::span<const std::byte> from) const;
  /// Sets every element to these `dtype().size()` bytes.
  void fill_bytes(std::span<const std::byte> element) const;
  /// The bytes from the array's lowest address to its highest, which for a contiguous array are
  /// its elements. The first element is `first_in_mapping()` bytes in.
  [[nodiscard]] Mapping map(MapMode mode = MapMode::ReadWrite) const;
  [[nodiscard]] std::size_t first_in_mapping() const;

  // The typed forms convert nothing: the scalar or record must be the array's. They may group
  // scalars differently, so an (n, 4) float32 array can be read as n of std::array<float, 4>.

  template <Element T>
  [[nodiscard]] std::vector<T> get() const {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<std::uint8_t> bytes(count_as(dtype_of<T>));
      read(std::as_writable_bytes(std::span(bytes)));
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> values(count_as(dtype_of<T>));
      get(values);
      return values;
    }
  }
  template <Elements R>
  void get(R&& to) const {
    require_scalar(dtype_of<std::ranges::range_value_t<R>>);
    read(std::as_writable_bytes(std::span(to)));
  }
  template <Elements R>
  void set(const R& from) const {
    require_scalar(dtype_of<std::ranges::range_value_t<R>>);
    write(std::as_bytes(std::span(from)));
  }
  /// The only element.
  template <Element T>
  [[nodiscard]] T item() const {
    T value{};
    get(std::span(&value, 1));
    return value;
  }
  template <Element T>
  void fill(const T& value) const {
    require_scalar(dtype_of<T>);
    fill_bytes(std::as_bytes(std::span(&value, 1)));
  }

 private:
  [[nodiscard]] Array view(Shape shape, Shape strides, std::int64_t offset) const;
  void require_scalar(DType host) const;
  [[nodiscard]] std::size_t count_as(DType host) const;

  Buffer buffer_;
  ArrayLayout layout_;
  std::size_t size_ = 0;
};

/// Empties `layout.strides` if they say no more than C order does, as an Array's layout has them.
void drop_packed_strides(ArrayLayout& layout);

/// A copy of `values` on the device, in C order.
template <Elements R>
Array to_device(const Queue& queue, const R& values, Shape shape) {
  Array array = Array::empty(queue, dtype_of<std::ranges::range_value_t<R>>, std::move(shape));
  array.set(values);
  return array;
}

template <Elements R>
Array to_device(const Queue& queue, const R& values) {
  return to_device(queue, values, {std::ranges::ssize(values)});
}

/// Someone else's memory as an array of `T` in C order, with no copy.
template <Element T>
Array wrap(const Queue& queue, cl_mem memory, Shape shape) {
  return Array(Buffer::wrap(queue, memory), dtype_of<T>, std::move(shape));
}

}  // namespace clyth
