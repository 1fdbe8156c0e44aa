#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clyth/dtype.hpp"

namespace clyth {

namespace frontend {
struct Value;
}

using Shape = std::vector<std::int64_t>;

/// Local memory as an argument: `clyth.shared(dtype, size)`.
struct Shared {
  DType dtype;
  std::optional<std::int64_t> size;  ///< In elements. The default is the work-group's size.
};

/// The request `zeros(shape, dtype)` in a command-line expression.
struct Zeros {
  DType dtype;
  Shape shape;
  const void* identity = nullptr;  ///< The same wherever the result of one call is held.
};

class Environment;

/// A value known at compile time: a number, string, tuple, type, function or module.
/// Immutable, cheap to copy and safe to share between threads.
class Constant {
 public:
  /// Where a function is written, for a host that holds live functions.
  struct FunctionSource {
    std::string file;
    std::string text;  ///< The whole file or notebook cell, in UTF-8.
    int line = 1;      ///< Of the `def` or `lambda` keyword, or of the first decorator.
    int column = -1;   ///< In bytes from 0. Negative: the first function on that line.
  };

  static Constant none();
  static Constant number(Number value);
  /// A `float4` or the like, of 2, 3, 4, 8 or 16 lanes.
  static Constant vector(Scalar scalar, const std::vector<Number>& lanes);
  static Constant string(std::string text);
  static Constant tuple(const std::vector<Constant>& items);
  static Constant list(const std::vector<Constant>& items);
  /// Something that the compiler provides, by its dotted name: "math.sin", "clyth.runtime",
  /// "numpy.float32", "builtins.int". A name that it lacks is refused where a kernel uses it.
  static Constant provided(std::string_view dotted_name);
  /// `element[:, 3]`. An extent of -1 stands for `:`.
  static Constant array_type(DType element, const Shape& shape);
  /// The type of one element, as an array's `dtype`.
  static Constant dtype(DType element);
  static Constant shared(const Shared& memory);
  /// A function whose free names `environment` answers. Its decorators are not read, and
  /// `defaults` and `annotations`, by parameter name, replace those of the source.
  static Constant function(const FunctionSource& source, std::shared_ptr<Environment> environment,
                           const std::vector<std::pair<std::string, Constant>>& defaults = {},
                           const std::vector<std::pair<std::string, Constant>>& annotations = {});
  static Constant module(std::string name, std::shared_ptr<Environment> environment);
  /// A host object with no meaning in kernels. Using it is an error that quotes `description`,
  /// as in "a dict".
  static Constant opaque(std::string description);

  [[nodiscard]] std::optional<Number> as_number() const;
  [[nodiscard]] std::optional<std::string> as_string() const;
  [[nodiscard]] std::optional<Shared> as_shared() const;
  [[nodiscard]] std::optional<Zeros> as_zeros() const;
  /// Much as Python's `repr`.
  [[nodiscard]] std::string str() const;
  bool operator==(const Constant& other) const;

  explicit Constant(frontend::Value value);
  [[nodiscard]] const frontend::Value& value() const { return *value_; }

 private:
  std::shared_ptr<const frontend::Value> value_;
};

/// Tells the compiler what the free names of a function, or the attributes of a module, mean.
class Environment {
 public:
  virtual ~Environment() = default;
  /// Empty when the name is not defined. The compiler then tries Python's built-ins.
  virtual std::optional<Constant> find(std::string_view name) = 0;
  /// Every defined name, for spelling hints.
  virtual std::vector<std::string> names() = 0;
};

}  // namespace clyth
