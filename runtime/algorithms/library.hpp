// The kernels of the algorithms. They are written in the kernel language, in `kernels/`, and
// embedded at build time.
#pragma once

#include <string_view>
#include <vector>

#include "clyth/kernel.hpp"

namespace clyth::algorithms {

/// Elements that are computed on demand, so that an algorithm can read an expression with no
/// temporary. A kernel gets the pair `load, operands`, and calls `load(operands, *index)` with one
/// index for each axis.
struct Source {
  Queue queue;
  Constant load;
  std::vector<Argument> operands;
  Shape shape;

  [[nodiscard]] Argument argument() const {
    return {Group::Kind::Tuple, {load, Argument(Group::Kind::Tuple, operands)}};
  }
};

/// The elements of an array, with its own axes.
Source source_of(const Array& array);

/// The value of an expression in `kernels/FILE.py`, such as a function's name.
Constant value(std::string_view file, std::string_view expression);

/// Launches a kernel of `kernels/FILE.py`. Compiled code is kept for the 256 latest combinations of
/// a kernel and its functions, so a program that keeps making new ones does not grow.
Event launch(const Queue& queue, std::string_view file, std::string_view kernel,
             const Geometry& geometry, const std::vector<Argument>& arguments);

/// What such a kernel gives to `_clyth.answer` for these arguments. Nothing runs.
Constant ask(std::string_view file, std::string_view kernel,
             const std::vector<Argument>& arguments);

/// An uninitialized array in C order, from the queue's pool.
Array allocate(const Queue& queue, DType dtype, Shape shape);

/// Calls `load` for its effects, at each index of a shape of one to three axes.
Event for_each(const Source& source);

}  // namespace clyth::algorithms
