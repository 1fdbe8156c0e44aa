#include "clyth/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "runtime/errors.hpp"

namespace clyth {
namespace {

using runtime::refuse;

std::string show(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  }
  return fmt::format("({}{})", text, shape.size() == 1 ? "," : "");
}

/// The number of elements, for a shape whose size in bytes and whose strides cannot overflow.
std::size_t count_elements(DType dtype, const Shape& shape) {
  constexpr std::array kLanes{1, 2, 3, 4, 8, 16};
  if (std::ranges::find(kLanes, dtype.lanes) == kLanes.end()) {
    refuse("TypeError", fmt::format("a vector has 2, 3, 4, 8 or 16 lanes, not {}", dtype.lanes));
  }
  std::int64_t bytes = dtype.size();
  std::size_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) refuse("ValueError", fmt::format("the shape {} is negative", show(shape)));
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes)) {
      refuse("ValueError", fmt::format("an array of shape {} is too large", show(shape)));
    }
    count *= static_cast<std::size_t>(extent);
  }
  return count;
}

Shape packed_strides(DType dtype, const Shape& shape) {
  Shape strides(shape.size());
  std::int64_t stride = dtype.size();
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

/// Bytes of the buffer.
struct Extent {
  std::int64_t begin;
  std::int64_t end;
};

/// What the elements of an array span, or nothing if that overflows.
std::optional<Extent> extent_of(const Array& array) {
  Extent extent{array.offset(), array.offset()};
  if (array.size() == 0) return extent;
  if (__builtin_add_overflow(extent.end, array.dtype().size(), &extent.end)) return {};
  const Shape strides = array.strides();
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(array.shape()[axis] - 1, strides[axis], &reach)) return {};
    std::int64_t& side = reach < 0 ? extent.begin : extent.end;
    if (__builtin_add_overflow(side, reach, &side)) return {};
  }
  return extent;
}

void require_bytes(const Array& array, std::size_t bytes) {
  if (bytes == array.size_bytes()) return;
  refuse("ValueError",
         fmt::format("a {} array of shape {} takes {} bytes, but the host's has {}",
                     array.dtype().name(), show(array.shape()), array.size_bytes(), bytes));
}

/// Whether a transfer for each element costs less than mapping all that lies between them.
bool is_sparse(const Array& array) {
  constexpr std::size_t kBytesWorthATransfer = std::size_t{256} << 10;
  const Extent extent = extent_of(array).value();
  return static_cast<std::size_t>(extent.end - extent.begin) / kBytesWorthATransfer > array.size();
}

/// Visits the position of each element in C order. The first is at `at`.
template <class Visit>
void for_each_position(const Array& array, std::int64_t at, Visit visit) {
  const Shape& shape = array.shape();
  const Shape strides = array.strides();
  Shape index(shape.size());
  for (std::size_t n = 0; n < array.size(); ++n) {
    visit(static_cast<std::size_t>(at));
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis]) {
        at += strides[axis];
        break;
      }
      at -= (shape[axis] - 1) * strides[axis];
      index[axis] = 0;
    }
  }
}

/// Maps the array, and visits the address of each element in C order.
template <class Visit>
void for_each_element(const Array& array, MapMode mode, Visit visit) {
  const Mapping mapping = array.map(mode);
  for_each_position(array, static_cast<std::int64_t>(array.first_in_mapping()),
                    [&](std::size_t at) { visit(mapping.bytes().data() + at); });
}

}  // namespace

void drop_packed_strides(ArrayLayout& layout) {
  const Shape packed = packed_strides(layout.dtype, layout.shape);
  const bool empty = std::ranges::count(layout.shape, 0) > 0;
  for (std::size_t axis = 0; axis < layout.strides.size() && !empty; ++axis) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != packed[axis]) return;
  }
  layout.strides.clear();
}

Array::Array(Buffer buffer, DType dtype, Shape shape, Shape strides, std::int64_t offset)
    : buffer_(std::move(buffer)),
      layout_{dtype, std::move(shape), std::move(strides), offset},
      size_(count_elements(dtype, layout_.shape)) {
  buffer_.locate(layout_);
  if (!layout_.strides.empty() && layout_.strides.size() != layout_.shape.size()) {
    refuse("ValueError", fmt::format("the strides {} do not match the shape {}",
                                     show(layout_.strides), show(layout_.shape)));
  }
  drop_packed_strides(layout_);
  if (size_ == 0) {
    layout_.offset = 0;
    return;
  }

  const int unit = dtype.unit();
  const auto misaligned = [&](std::int64_t bytes) { return bytes % unit != 0; };
  if (misaligned(offset) || layout_.origin % dtype.alignment() != 0 ||
      std::ranges::any_of(layout_.strides, misaligned)) {
    refuse(
        "ValueError",
        fmt::format("the address, offset and strides of a {} array must be multiples of {} bytes",
                    dtype.name(), unit));
  }
  const std::optional<Extent> extent = extent_of(*this);
  if (!extent || extent->begin < 0 || static_cast<std::size_t>(extent->end) > buffer_.size()) {
    refuse("ValueError",
           fmt::format("a {} array of shape {}, with strides {} and offset {}, does not fit in a "
                       "buffer of {} bytes",
                       dtype.name(), show(layout_.shape), show(this->strides()), offset,
                       buffer_.size()));
  }
}

Array Array::empty(const Queue& queue, DType dtype, Shape shape) {
  const std::size_t bytes = count_elements(dtype, shape) * static_cast<std::size_t>(dtype.size());
  return {Buffer(queue, bytes), dtype, std::move(shape)};
}

Array Array::zeros(const Queue& queue, DType dtype, Shape shape) {
  Array array = empty(queue, dtype, std::move(shape));
  constexpr std::array<std::byte, 16> kZeros{};
  array.buffer().fill(std::span(kZeros).first(dtype.alignment()), 0, array.size_bytes());
  return array;
}

Shape Array::strides() const {
  return contiguous() ? packed_strides(dtype(), shape()) : layout_.strides;
}

Array Array::slice(const Slice& slice, std::size_t axis) const {
  if (axis >= shape().size()) {
    refuse("ValueError", fmt::format("an array of shape {} has no axis {}", show(shape()), axis));
  }
  if (slice.step == 0) refuse("ValueError", "slice step cannot be zero");
  const std::int64_t length = shape()[axis];
  const bool forward = slice.step > 0;
  const std::int64_t lowest = forward ? 0 : -1;
  const std::int64_t highest = lowest + length;
  const auto resolve = [&](std::optional<std::int64_t> index, std::int64_t otherwise) {
    if (!index) return otherwise;
    return std::clamp(*index < 0 ? *index + length : *index, lowest, highest);
  };
  const std::int64_t start = resolve(slice.start, forward ? lowest : highest);
  const std::int64_t stop = resolve(slice.stop, forward ? highest : lowest);
  const bool any = forward ? start < stop : stop < start;

  Shape new_shape = shape();
  Shape new_strides = strides();
  const std::int64_t new_offset = any ? offset() + start * new_strides[axis] : offset();
  new_shape[axis] = any ? (stop - start - (forward ? 1 : -1)) / slice.step + 1 : 0;
  if (new_shape[axis] > 1) new_strides[axis] *= slice.step;
  return view(std::move(new_shape), std::move(new_strides), new_offset);
}

Array Array::transpose() const {
  const Shape old = strides();
  return view(Shape(shape().rbegin(), shape().rend()), Shape(old.rbegin(), old.rend()), offset());
}

Array Array::reshape(Shape shape) const {
  if (!contiguous()) refuse("ValueError", "only a contiguous array can be reshaped");
  if (count_elements(dtype(), shape) != size_) {
    refuse("ValueError",
           fmt::format("cannot reshape an array of size {} into shape {}", size_, show(shape)));
  }
  return view(std::move(shape), {}, offset());
}

Array Array::read_only() const {
  Array array = *this;
  array.layout_.writable = false;
  return array;
}

Array Array::view(Shape shape, Shape strides, std::int64_t offset) const {
  Array array(buffer_, dtype(), std::move(shape), std::move(strides), offset);
  array.layout_.writable = layout_.writable;
  return array;
}

void Array::read(std::span<std::byte> to) const {
  require_bytes(*this, to.size());
  if (contiguous()) return buffer_.read(to, static_cast<std::size_t>(offset()));
  const auto bytes = static_cast<std::size_t>(dtype().size());
  if (is_sparse(*this)) {
    return for_each_position(*this, offset(), [&](std::size_t at) {
      buffer_.read(to.first(bytes), at);
      to = to.subspan(bytes);
    });
  }
  for_each_element(*this, MapMode::Read, [&](const std::byte* element) {
    std::memcpy(to.data(), element, bytes);
    to = to.subspan(bytes);
  });
}

void Array::write(std::span<const std::byte> from) const {
  require_bytes(*this, from.size());
  if (contiguous()) return buffer_.write(from, static_cast<std::size_t>(offset()));
  const auto bytes = static_cast<std::size_t>(dtype().size());
  for_each_element(*this, MapMode::ReadWrite, [&](std::byte* element) {
    std::memcpy(element, from.data(), bytes);
    from = from.subspan(bytes);
  });
}

void Array::fill_bytes(std::span<const std::byte> element) const {
  if (std::ssize(element) != dtype().size()) {
    refuse("ValueError", fmt::format("a {} takes {} bytes, not {}", dtype().name(), dtype().size(),
                                     element.size()));
  }
  if (contiguous()) return buffer_.fill(element, static_cast<std::size_t>(offset()), size_bytes());
  for_each_element(*this, MapMode::ReadWrite,
                   [&](std::byte* to) { std::ranges::copy(element, to); });
}

Mapping Array::map(MapMode mode) const {
  const Extent extent = extent_of(*this).value();
  return buffer_.map(mode, static_cast<std::size_t>(extent.begin),
                     static_cast<std::size_t>(extent.end - extent.begin));
}

std::size_t Array::first_in_mapping() const {
  return static_cast<std::size_t>(offset() - extent_of(*this).value().begin);
}

void Array::require_scalar(DType host) const {
  if (host.scalar == dtype().scalar && host.record == dtype().record) return;
  refuse("TypeError",
         fmt::format("the array holds {}, but the host's type is {}", dtype().name(), host.name()));
}

std::size_t Array::count_as(DType host) const {
  require_scalar(host);
  return size_bytes() / static_cast<std::size_t>(host.size());
}

}  // namespace clyth
