// Shows live Python objects to the compiler, and remembers what it was shown.
//
// The compiler treats the globals, closure cells, defaults and callees of a function as constants.
// A Capture takes a snapshot of each one that the compiler asks for, so code compiled from a
// capture is right for as long as its snapshots match. They match by value: a new function object
// with the same code, globals and captured values is the same function. A class's attributes are
// taken as globals are, and an instance is taken whole.
//
// Everything here needs the GIL, except the Environments, which take it.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "python.hpp"
#include "snapshot.hpp"

namespace clyth::python {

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

  /// Whether every global and class that has been taken still matches.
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
  class Members;

  const Snapshot& take(nb::handle value, Path& path);
  const Snapshot* find_taken(PyObject* live) const;
  void take_sequence(Snapshot& snapshot, nb::handle value, Path& path);
  void take_function(Snapshot& snapshot, nb::handle function, nb::handle annotations, Path& path);
  void take_other(Snapshot& snapshot, nb::handle value, Path& path);
  const Snapshot* take_entry(PyObject* dict, std::string_view name,
                             const std::function<const Snapshot&(nb::handle)>& take_value);

  // In capture_objects.cpp.
  Constant take_class(nb::handle cls, Path& path);
  const Snapshot& take_member(nb::handle cls, std::string_view name, nb::handle value);
  /// Takes a value that no name leads to, and has `globals_match` look at it.
  Constant pin(nb::handle value, Path& path);
  /// Makes the snapshot notice any change to the value, and leaves its constant unset.
  void take_state(Snapshot& snapshot, nb::handle value, Path& path);
  const Snapshot& take_dict(nb::handle dict, Path& path);
  void take_group(Snapshot& snapshot, nb::handle value, nb::handle group, Path& path);
  void take_descriptor(Snapshot& snapshot, nb::handle value, Path& path);
  void take_table(Snapshot& snapshot, nb::handle array, Path& path);

  std::shared_ptr<Environment> lend(std::unique_ptr<Environment> names);
  std::shared_ptr<Environment> environment(PyObject* globals, const Snapshot* function);
  PyObject* hold(nb::handle object);

  nb::list references_;
  std::deque<Snapshot> snapshots_;
  std::vector<const Snapshot*> functions_;
  std::vector<Global> globals_;
  std::vector<Snapshot::Named> pinned_;
  std::vector<std::pair<PyObject*, PyObject*>> resolution_orders_;  ///< Each class, and its MRO.
  /// The last snapshot of the object at each address, which another may have since taken.
  std::unordered_map<PyObject*, const Snapshot*> latest_;
  std::size_t weight_ = 0;      ///< Of the outermost value that is being taken, so far.
  std::string name_ = "table";  ///< Of the global or cell that is being taken, for tables.
  std::vector<std::unique_ptr<Environment>> environments_;
};

}  // namespace clyth::python
