#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "clyth/queue.hpp"

namespace clyth {

enum class MapMode : std::uint8_t { Read, ReadWrite };

/// Device memory that the host can address, until the last copy of this is destroyed. No kernel
/// may use the buffer meanwhile.
class Mapping {
 public:
  [[nodiscard]] std::span<std::byte> bytes() const { return {bytes_.get(), size_}; }

 private:
  friend class Buffer;
  std::shared_ptr<std::byte> bytes_;
  std::size_t size_ = 0;
};

/// Bytes on a device. Copies are the same memory, and it is safe to drop the last one while a
/// kernel is using it.
///
/// Transfers run on the buffer's queue. Kernels on any queue of the same context may use it, and
/// all its uses happen in the order of the calls.
class Buffer {
 public:
  /// Uninitialized. The size may be zero. Throws MemoryError.
  Buffer(const Queue& queue, std::size_t size);
  /// The same, from memory that earlier pooled buffers of this queue have left, if there is any.
  /// The `cl_mem` may be larger than `size`, and is reused once the last copy of this is gone.
  static Buffer pooled(const Queue& queue, std::size_t size);
  /// Someone else's buffer or sub-buffer, with no copy. They keep their own reference. Throws
  /// ArgumentError if it is not of the queue's context.
  static Buffer wrap(const Queue& queue, cl_mem memory);
  /// Host memory, with no copy on a device that shares it. The host may touch it only while it is
  /// mapped, which also brings it up to date. The last copy of the buffer waits for the queue, and
  /// then lets go of `owner`.
  static Buffer over(const Queue& queue, std::span<std::byte> memory,
                     std::shared_ptr<const void> owner = {});
  /// The same, for memory that may only be read.
  static Buffer over(const Queue& queue, std::span<const std::byte> memory,
                     std::shared_ptr<const void> owner = {});

  /// These three block. `read` and `map` throw KernelError if an earlier kernel raised.
  void read(std::span<std::byte> to, std::size_t offset = 0) const;
  void write(std::span<const std::byte> from, std::size_t offset = 0) const;
  [[nodiscard]] Mapping map(MapMode mode, std::size_t offset, std::size_t size) const;
  [[nodiscard]] Mapping map(MapMode mode = MapMode::ReadWrite) const {
    return map(mode, 0, size());
  }
  /// Repeats `pattern` over `size` bytes, a multiple of its length. Need not block.
  void fill(std::span<const std::byte> pattern, std::size_t offset, std::size_t size) const;

  [[nodiscard]] std::size_t size() const;
  /// Whether kernels may write to it.
  [[nodiscard]] bool writable() const;
  [[nodiscard]] const Queue& queue() const;
  /// Borrowed. Null when the size is zero.
  [[nodiscard]] cl_mem handle() const;
  /// The handle, for code that may keep a reference to it. The pool will never reuse the memory.
  [[nodiscard]] cl_mem export_handle() const;
  /// The same in copies and in no other buffer, whereas a handle's address is reused. Never zero.
  [[nodiscard]] std::uint64_t serial() const;

 private:
  friend class Array;
  struct State;
  explicit Buffer(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  /// Fills in `allocation`, `origin` and `writable`.
  void locate(ArrayLayout& layout) const;

  std::shared_ptr<const State> state_;
};

/// The bytes that dropped pooled buffers still occupy. The pool keeps at most a quarter of a
/// device's memory, and empties itself when the device is full.
std::size_t pooled_bytes();
/// Gives them back to the drivers now, and returns how many there were.
std::size_t release_pool();

}  // namespace clyth
