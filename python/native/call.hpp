// The arguments of one call from Python, sorted into what the runtime and the compiler take.
#pragma once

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

  /// "argument 'x' of saxpy()"
  [[nodiscard]] std::string label(std::size_t argument) const;
  /// The arguments as the compiler sees them, with no device. `host` must have been arranged.
  [[nodiscard]] std::vector<CallArgument> describe() const;
  /// Raises ValueError if copying an array that the device cannot address would change the result.
  void check_overlap(const Plan& plan) const;

  /// Host arrays and compile-time values have placeholders, until they are filled in.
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
  void add_host_array(std::size_t index, nb::handle ndarray, int lanes);
  void add_unusual(std::size_t index, nb::handle object);
  bool take_option(std::string_view keyword, nb::handle value);

  const Signature& signature_;
};

}  // namespace clyth::python
