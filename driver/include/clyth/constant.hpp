#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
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
struct Class;

/// A value known at compile time: a number, string, tuple, type, function, class or module.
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
  /// Instances and bound methods are made by `pack`.
  static Constant of_class(const Class& description);
  /// `number` is a flag's value, or for any other enumeration a position in Class::enumerators.
  static Constant enum_member(const Constant& enumeration, std::int64_t number);
  /// A "property" of a getter and a setter, each of which may be None, or a "staticmethod" or
  /// "classmethod" of one function.
  static Constant descriptor(std::string kind, const std::vector<Constant>& functions);
  /// A table, from its elements in C order. `name` is a hint for OpenCL C.
  static Constant array(Scalar scalar, const Shape& shape, std::span<const std::byte> bytes,
                        std::string name = "table");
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

/// A class, for a host that holds live ones.
struct Class {
  enum class Form : std::uint8_t { Plain, NamedTuple, Structure, Enum };

  /// Of a dataclass, a named tuple or a `ctypes.Structure`.
  struct Field {
    std::string name;
    std::optional<Constant> fallback;
    bool is_factory = false;  ///< `fallback` is called for each instance.
    bool init = true;
    bool compare = true;
    bool keyword_only = false;
    std::optional<Constant> ctype;  ///< In a Structure: a type, an array type or a class.
    bool repr = true;
  };

  std::string name;
  Form form = Form::Plain;
  /// The method resolution order, without this class and the library's. If one is opaque, so is
  /// the class.
  std::vector<Constant> ancestors;
  /// Its own attributes, less the descriptors of fields. Each class needs an Environment of its
  /// own. A method that `@dataclass` wrote is provided as "dataclasses.__init__" and so on.
  std::shared_ptr<Environment> members;
  std::vector<Field> fields;  ///< Inherited ones included.
  bool is_dataclass = false;
  bool is_frozen = false;
  std::vector<std::pair<std::string, Constant>> enumerators;  ///< Without aliases.
  bool is_int = false;                                        ///< An IntEnum or IntFlag.
  bool is_flag = false;                                       ///< A Flag or IntFlag.
  std::string exception;  ///< The built-in exception that it derives from, or "".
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
