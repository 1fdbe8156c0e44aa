// Lends the NumPy arrays of one call to a device.
//
// Arrays whose address ranges overlap go in one buffer, so that a kernel sees them overlap. A
// device that shares the host's memory works in place. Any other gets a copy of each such region,
// and only the elements of arrays that the kernel writes are copied back.
#pragma once

#include <span>
#include <vector>

#include "clyth/argument.hpp"
#include "python.hpp"

namespace clyth::python {

class HostArrays {
 public:
  /// False if kernels have no such dtype. With `lanes` above one, the last axis is a vector's.
  [[nodiscard]] bool add(std::size_t argument, nb::handle ndarray, int lanes);
  [[nodiscard]] bool empty() const { return arrays_.empty(); }
  /// Whether none has gaps between its elements.
  [[nodiscard]] bool are_dense() const;

  /// Groups the arrays, after making packed copies of those that the device cannot address, or
  /// that are cheaper to send so.
  void arrange(bool in_place);
  /// Fills in the arrays' layouts, with no device.
  void describe(std::span<CallArgument> arguments) const;
  /// Whether `lost_overlap` has anything to look at.
  [[nodiscard]] bool any_unaddressable() const;
  /// Two arguments that share memory which the kernel writes, and whose copies do not.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> lost_overlap(
      std::span<const Access> access) const;

  /// Fills in the arrays. Does not need the GIL.
  void send(const Queue& queue, std::span<Argument> arguments) const;
  /// Brings the results home, once the kernel has ended.
  void receive(std::span<const Argument> arguments, std::span<const Access> access) const;

 private:
  struct Memory {
    std::byte* first = nullptr;
    Shape shape;
    Shape strides;
    DType dtype;
    std::uintptr_t begin = 0;  ///< The addresses that the elements span.
    std::uintptr_t end = 0;
    bool addressable = true;  ///< In native byte order, and aligned.
    bool distinct = true;     ///< No two elements are at one address.
    bool dense = true;        ///< There is nothing but elements in the span.
    bool writable = true;
  };
  struct Entry {
    std::size_t argument;
    nb::object original;
    Memory memory;  ///< Of `staged`, if there is one.
    nb::object staged;
    bool unaddressable = false;
    std::size_t region = 0;
  };
  struct Region {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool writable;
  };

  static std::optional<Memory> inspect(nb::handle ndarray, int lanes);
  void stage(Entry& entry);
  void find_regions();
  [[nodiscard]] std::int64_t offset_of(const Entry& entry) const;

  std::vector<Entry> arrays_;
  std::vector<Region> regions_;
  bool in_place_ = true;
};

}  // namespace clyth::python
