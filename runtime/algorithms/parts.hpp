// How sorting, selection and products divide their work.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/algorithms/library.hpp"

namespace clyth::algorithms {

/// What decides the shape of their kernels.
struct Machine {
  bool is_cpu = false;
  std::int64_t units = 1;
  std::int64_t group = 256;  ///< A power of two.
  std::int64_t local_memory = 32768;
};

Machine machine_of(const Queue& queue);
/// Stands in for every device, so that tests reach each shape of kernel on one.
void assume_machine(std::optional<Machine> machine);

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// `count` stretches of `length` elements, of which the last may be shorter.
struct Parts {
  std::int64_t count;
  std::int64_t length;
};

/// About `wanted` parts, each of whole tiles and short enough to be counted in 32 bits.
Parts split(std::int64_t size, std::int64_t tile, std::int64_t wanted);

/// The elements in C order, with one index.
Source flat_source(const Array& array);

/// Refuses records and vectors. `action` ends the sentence "only numbers can be".
void require_numbers(DType dtype, std::string_view action);
void require_same_type(const Array& a, const Array& b);

}  // namespace clyth::algorithms
