// Shows live Python objects to the compiler, and remembers what it was shown.
//
// The compiler treats the globals, closure cells, defaults and callees of a function as constants.
// A Capture takes a snapshot of each one that the compiler asks for, so code compiled from a
// capture is right for as long as its snapshots match. They match by value: a new function object
// with the same code, globals and captured values is the same function.
//
// Everything here needs the GIL, except the Environments, which take it.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "python.hpp"

namespace clyth::python {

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
  };
  struct Named {
    PyObject* name;
    const Snapshot* value;  ///< Null for a cell that is empty.
  };

  /// Whether `live` has the value that was seen. Runs no Python code.
  [[nodiscard]] bool matches(PyObject* live) const;

  Kind kind = Kind::Never;
  std::optional<Constant> constant;
  // The capture holds the references for these.
  PyObject* object = nullptr;
  PyObject* frozen = nullptr;  ///< What was seen, if it can never change.
  PyObject* function = nullptr;
  PyObject* globals = nullptr;
  Number number;
  std::vector<const Snapshot*> items;  ///< Of a Function: its positional defaults.
  std::vector<Named> keyword_defaults;
  std::vector<Named> cells;
  /// What a Function is being compared with, further up the stack. A closure can hold itself.
  mutable PyObject* visiting = nullptr;
};

class Capture {
 public:
  Capture();
  Capture(const Capture&) = delete;
  ~Capture();

  const Snapshot& take(nb::handle value);
  /// The same for a kernel's own function, whose annotations count. Throws if it has no source.
  const Snapshot& take_kernel(nb::handle function);
  /// The snapshot of a module's or a function's global, or null if there is none of that name.
  const Snapshot* take_global(PyObject* globals, std::string_view name);

  /// Whether every global that has been taken still matches.
  [[nodiscard]] bool globals_match() const;
  /// Every Python reference of the capture, for the garbage collector.
  [[nodiscard]] nb::handle references() const { return references_; }

 private:
  struct Global {
    PyObject* globals;
    PyObject* name;
    const Snapshot* value;
  };
  /// The containers and functions whose snapshots are under way.
  using Path = std::vector<std::pair<PyObject*, Snapshot*>>;
  class Names;

  const Snapshot& take(nb::handle value, Path& path);
  void take_sequence(Snapshot& snapshot, nb::handle value, Path& path);
  void take_function(Snapshot& snapshot, nb::handle function, nb::handle annotations, Path& path);
  void take_other(Snapshot& snapshot, nb::handle value, Path& path);
  std::shared_ptr<Environment> environment(PyObject* globals, const Snapshot* function);
  PyObject* hold(nb::handle object);

  nb::list references_;
  std::deque<Snapshot> snapshots_;
  std::vector<const Snapshot*> functions_;
  std::vector<Global> globals_;
  std::vector<std::unique_ptr<Names>> environments_;
};

}  // namespace clyth::python
