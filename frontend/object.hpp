// Classes and their instances, as values.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/value.hpp"

namespace clyth::frontend {

using ClassPtr = std::shared_ptr<const Class>;

struct Class {
  enum class Form : std::uint8_t { Plain, NamedTuple, Structure, Enum };

  /// Of a dataclass, a named tuple or a `ctypes.Structure`.
  struct Field {
    std::string name;
    std::optional<Value> fallback;
    bool is_factory = false;  ///< `fallback` is called for each instance.
    bool init = true;
    bool compare = true;
    bool keyword_only = false;
    Value ctype;  ///< In a Structure: a Type, with a shape for an array, or a Class.
    bool repr = true;
  };

  std::string name;
  Form form = Form::Plain;
  /// The method resolution order, without this class and without the library's.
  std::vector<ClassPtr> ancestors;
  /// Its own attributes. A method that `@dataclass` writes is the Native "dataclasses.__init__",
  /// "dataclasses.__eq__", "dataclasses.__lt__" and so on.
  std::shared_ptr<Namespace> members;
  std::vector<Field> fields;  ///< Inherited ones included.
  bool is_dataclass = false;
  bool is_frozen = false;
  /// An Enum's names and values, without aliases.
  std::vector<std::pair<std::string, Value>> enumerators;
  bool is_int = false;    ///< An IntEnum or IntFlag.
  bool is_flag = false;   ///< A Flag or IntFlag.
  std::string exception;  ///< The built-in exception that it derives from, or "".

  /// Equal for two objects that stand for the same class.
  [[nodiscard]] const void* identity() const { return members->identity(); }
  [[nodiscard]] bool derives_from(const Class& other) const;
};

/// What an instance is, and the name of each of its items.
struct Layout {
  ClassPtr type;  ///< Null for the keywords of a Bound.
  std::vector<std::string> fields;

  /// The position among the items, or -1.
  [[nodiscard]] int find(std::string_view field) const;
};

Value class_value(ClassPtr type);
/// An Object, or for a named tuple a Tuple. It is a constant until it is given an Identity.
Value make_instance(ClassPtr type, std::vector<std::string> fields, std::vector<Value> values);
/// The class of an instance, or null for any other value.
ClassPtr class_of(const Value& value);
/// A callable with its first arguments given. The last of `arguments` go by `keywords`.
Value make_bound(Value callable, std::vector<Value> arguments,
                 std::vector<std::string> keywords = {});
/// `kind` is "property", "staticmethod" or "classmethod". A property has a getter and a setter,
/// each of which may be None.
Value make_descriptor(std::string kind, std::vector<Value> functions);

/// An Enum's member holds one int: its value if every member's is an int, or else its position.
bool holds_own_value(const Class& enumeration);
Value make_enum_member(ClassPtr enumeration, Value held);
/// The member for one of Class::enumerators.
Value enum_member_at(const ClassPtr& enumeration, std::size_t position);

struct Member {
  Value value;  ///< A function knows its class, for `super()`.
  ClassPtr owner;
};
/// Looks a name up in a class and its ancestors. With `after`, it starts past that class.
std::optional<Member> find_member(const ClassPtr& type, std::string_view name,
                                  const Class* after = nullptr);
/// The order in which to search the bases of a class, or nothing if they contradict each other.
std::optional<std::vector<ClassPtr>> linearize(const std::vector<ClassPtr>& bases);
/// Whether some method, other than a constructor, assigns to an attribute of its `self`.
bool changes_itself(const ClassPtr& type);
/// `__x` in the class `A` is `_A__x`.
std::string mangle(const Class* within, std::string_view name);

}  // namespace clyth::frontend
