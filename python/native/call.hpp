// The arguments of one call from Python, sorted into what the runtime and the compiler take.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clyth/argument.hpp"
#include "clyth/event.hpp"
#include "host_arrays.hpp"
#include "python.hpp"

namespace clyth::python {

/// What a kernel's `def` says about its calls.
struct Signature {
  std::string name;
  std::vector<std::string> parameters;
  std::size_t positional = 0;  ///< How many of them can be given without a keyword.
};

class Call {
 public:
  /// Borrows from `args` and `kwargs`.
  Call(const Signature& signature, const nb::tuple& args, const nb::dict& kwargs);

  /// "x", "scene.spheres[2]". Empty for one that no parameter takes.
  [[nodiscard]] std::string path(std::size_t argument) const;
  [[nodiscard]] bool is_item(std::size_t argument) const { return argument >= own_; }
  /// "argument 'x' of saxpy()"
  [[nodiscard]] std::string label(std::size_t argument) const;
  /// The arguments as the compiler sees them, with no device. `host` must have been arranged.
  [[nodiscard]] std::vector<CallArgument> describe() const;
  /// Raises ValueError if copying an array that the device cannot address would change the result.
  void check_overlap(const Plan& plan) const;

  /// The call's own, then the items of its groups. Host arrays and compile-time values have
  /// placeholders, until they are filled in.
  std::vector<Argument> arguments;
  std::vector<PyObject*> objects;      ///< What was given for each.
  std::vector<std::size_t> constants;  ///< Which are compile-time values.
  HostArrays host;
  Geometry geometry;
  std::vector<Event> after;
  /// PyOpenCL arrays, each with a function to call with the launch's event if it is written.
  std::vector<std::pair<std::size_t, nb::object>> foreign;

 private:
  void add(nb::handle object, std::string keyword);
  void add_items();
  void add_group(std::size_t index, Group::Kind kind, nb::object items);
  [[nodiscard]] bool is_inside_itself(std::size_t index) const;
  void add_host_array(std::size_t index, nb::handle ndarray, int lanes);
  void add_unusual(std::size_t index, nb::handle object);
  bool take_option(std::string_view keyword, nb::handle value);

  /// A group whose items are yet to be added, or have been.
  struct Pending {
    std::size_t index;
    nb::object items;  ///< A tuple of them, or a list of (keyword, item). It keeps them alive.
  };

  const Signature& signature_;
  std::size_t own_ = SIZE_MAX;  ///< How many arguments the call itself has, once that is known.
  /// Under CLYTH_EMULATE, where a call is only ever planned.
  std::vector<std::pair<std::size_t, ArrayLayout>> host_images_;
  std::vector<Pending> groups_;
  std::vector<std::size_t> parents_;  ///< For each item, the index of its group.
};

}  // namespace clyth::python
