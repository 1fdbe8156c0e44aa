// What a live Python object was when the compiler saw it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "python.hpp"

namespace clyth::python {

/// What an array, a record or a `ctypes.Structure` holds.
struct Contents {
  /// Larger arrays are no tables: few devices could hold one, and each launch would compare it.
  static constexpr Py_ssize_t kMostBytes = 1 << 20;

  static Contents of(PyObject* live);
  [[nodiscard]] bool matches(PyObject* live) const;

  std::string format;  ///< Empty if it has no buffer.
  Shape shape;
  std::optional<std::string> bytes;  ///< In C order. Nothing if it is too large, or of objects.
};

struct Snapshot {
  enum class Kind : std::uint8_t {
    Never,     ///< Not finished, or of a value that cannot be compared.
    Object,    ///< Only `object` itself: a module, a type, a provided function.
    Instance,  ///< Any instance of the type `object`. Kernels cannot look inside these.
    Number,
    String,
    Sequence,  ///< A tuple or list, as the type `object` says, of `items`.
    Function,  ///< With the code `object`.
    Kernel,    ///< `object`, which stands for `function`, whose snapshot is the only item.
    State,     ///< Of the type `object`, and each descriptor in `named` gives its value.
    Dict,      ///< The attributes or keywords in `named`, in that order.
    Buffer,    ///< Of the type `object`, with `contents`.
  };
  struct Named {
    PyObject* name;
    const Snapshot* value;  ///< Null for a cell or a slot that is empty.
  };

  /// Whether `live` has the value that was seen. Runs no Python code.
  [[nodiscard]] bool matches(PyObject* live) const;

  Kind kind = Kind::Never;
  std::optional<Constant> constant;
  // The capture holds the references for these.
  PyObject* object = nullptr;
  PyObject* frozen = nullptr;  ///< What was seen, if it can never change.
  PyObject* only = nullptr;    ///< What was seen, if `is` could tell an equal object from it.
  PyObject* function = nullptr;
  PyObject* globals = nullptr;
  Number number;
  Contents contents;
  std::vector<const Snapshot*> items;  ///< Of a Function: its positional defaults.
  std::vector<Named> named;            ///< Of a Function: its keyword defaults.
  std::vector<Named> cells;
  std::size_t weight = 1;  ///< The snapshots that `matches` may visit, shared ones each time.
  /// What a Function is being compared with, further up the stack. A closure can hold itself.
  mutable PyObject* visiting = nullptr;
};

/// Null stands for a name, a cell or a slot with no value.
bool same(const Snapshot* seen, PyObject* live);
/// What a descriptor that is written in C gives for an object. Invalid for an empty slot.
nb::object read(PyObject* descriptor, PyObject* live);

}  // namespace clyth::python
