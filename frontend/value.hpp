// What a Python expression stands for while a kernel is being compiled.
//
// The checker is a partial evaluator. A Value's structure (that it is a tuple of three, or this
// function) is always known; only its numbers and arrays may be left to run time, as IR
// expressions. Those are its leaves. Passing, returning and merging values all work leaf by leaf.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "frontend/syntax/parse.hpp"
#include "ir/expr.hpp"
#include "ir/walk.hpp"

namespace clyth::frontend {

using ir::ExprPtr;
using ir::Int128;
using ir::Span;

class Namespace;
struct Class;
struct Closure;
struct Declaration;
struct Formula;
struct Geometry;
struct Layout;

/// Tells one instance, list, iterator or array from another. A positive one can be changed. A
/// negative one is a constant's, and zero is that of a constant whose identity is not known.
using Identity = std::int64_t;

/// `float32`, `int`, `float4[:, 3]`, or the type and shape of a Shared or an Outline.
struct TypeSpec {
  DType dtype;
  bool weak = false;
  std::optional<std::vector<std::int64_t>> shape;
  bool is_dtype = false;  ///< An array's `.dtype`, which equals its class without being it.
  ir::Space space = ir::Space::Global;  ///< Of an array type. Images have spaces of their own.

  [[nodiscard]] std::string name() const;
  bool operator==(const TypeSpec&) const = default;
};

struct Value {
  enum class Kind : std::uint8_t {
    None,
    Ellipsis,
    Number,  ///< `expr`, a scalar or a vector. A weak float constant is always a float64.
    BigInt,  ///< An `int` constant beyond int64.
    String,
    Tuple,   ///< `items`. A named one has a Layout.
    List,    ///< `items`
    Stored,  ///< A list of numbers that a run-time index changes, in the private array `expr`.
    Array,   ///< A view of memory or of a table. See view.hpp.
    Fused,   ///< A view of a Formula.
    Formula,
    Flat,       ///< The `.flat` of the array in `items`.
    Range,      ///< `items` are start, stop and step.
    Slice,      ///< `items` are start, stop and step.
    Iterator,   ///< The `enumerate`, `zip` or `reversed` that `text` names, over `items`.
    Generator,  ///< Or any other iterator that can be left half way. See check/generators.hpp.
    Paused,
    Type,
    Class,
    Object,      ///< An instance, whose `items` the Layout names.
    Union,       ///< The one of its `items` at the run-time position `expr`.
    Absent,      ///< An item of a Union that has been ruled out.
    Cell,        ///< A variable that some function declares `nonlocal`. Its item is the value.
    Bound,       ///< `items` are a callable and its first arguments.
    Keywords,    ///< What `**kwargs` has collected, named by a Layout. It can only be passed on.
    Descriptor,  ///< The property, static or class method that `text` names, of `items`.
    Super,       ///< `items` are a class and an instance or subclass of it.
    Lost,     ///< Something that can no longer be used. `text` says why, then a hint on a new line.
    Shared,   ///< `clyth.shared(...)`, which only a launch can pass.
    Outline,  ///< An array of which only the type and shape are known.
    Function,   ///< `items` are the closure's defaults, then its captures.
    Itself,     ///< Among a function's captures, that function.
    Native,     ///< The provided function with the dotted name `text`.
    Decorator,  ///< Such as `clyth.const('n')`.
    Module,
    Opaque,  ///< Something with no meaning in kernels, which `text` describes.
  };

  Kind kind = Kind::None;
  bool weak = false;         ///< A Number that is Python's own bool, int or float.
  bool is_copy = false;      ///< An Array that holds a copy of what Python would refer to.
  std::uint16_t depth = 0;   ///< Levels of children.
  std::uint32_t weight = 0;  ///< Children at all levels. Shared ones count each time.
  std::uint64_t inside = 0;  ///< A bit for each kind among them, and the two below.
  Identity id = 0;
  ExprPtr expr;
  std::shared_ptr<const std::vector<Value>> children;
  std::variant<std::monostate, Int128, std::shared_ptr<const std::string>,
               std::shared_ptr<const TypeSpec>, std::shared_ptr<const Closure>,
               std::shared_ptr<const Declaration>, std::shared_ptr<Namespace>,
               std::shared_ptr<const Class>, std::shared_ptr<const Layout>,
               std::shared_ptr<const Geometry>, std::shared_ptr<const Formula>>
      payload;
  /// Keeps a value's modules alive once it has left them. Inside, that would be a cycle.
  std::shared_ptr<const void> owner;

  static constexpr std::uint64_t kHasLeaves = std::uint64_t{1} << 62U;
  static constexpr std::uint64_t kHasIdentities = std::uint64_t{1} << 63U;

  static Value number(ExprPtr expr, bool weak);
  static Value number(const Number& value);
  static Value integer(Int128 value);
  static Value integer(ExprPtr expr) { return number(std::move(expr), true); }
  static Value boolean(bool value) { return number(Number::python_bool(value)); }
  static Value array(ExprPtr root, std::vector<Value> indices = {});
  static Value of(Kind kind, std::vector<Value> items);
  static Value of(Kind kind, std::string text);
  static Value of(Kind kind, TypeSpec type);
  static Value function(Closure closure, std::vector<Value> items);
  static Value module(std::shared_ptr<Namespace> names);
  [[nodiscard]] Value with_items(std::vector<Value> items) const;

  [[nodiscard]] bool is(Kind k) const { return kind == k; }
  /// Whether it, or anything in it, is of this kind.
  [[nodiscard]] bool has(Kind k) const {
    return is(k) || ((inside >> static_cast<unsigned>(k)) & 1U) != 0;
  }
  /// Whether it, or anything in it, can be changed.
  [[nodiscard]] bool has_identity() const { return id > 0 || (inside & kHasIdentities) != 0; }
  [[nodiscard]] bool is_array() const { return is(Kind::Array) || is(Kind::Fused); }
  [[nodiscard]] bool is_list() const { return is(Kind::List) || is(Kind::Stored); }
  [[nodiscard]] bool is_sequence() const { return is(Kind::Tuple) || is(Kind::List); }
  [[nodiscard]] bool is_numeric() const { return is(Kind::Number) || is(Kind::BigInt); }
  [[nodiscard]] bool is_vector() const { return is(Kind::Number) && expr->type->is_vector(); }
  [[nodiscard]] bool is_scalar() const { return is_numeric() && !is_vector(); }
  [[nodiscard]] std::span<const Value> items() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const TypeSpec& type() const;
  [[nodiscard]] const Closure& closure() const;
  [[nodiscard]] const Declaration& declaration() const;
  [[nodiscard]] Namespace& names() const;
  [[nodiscard]] const std::shared_ptr<const Class>& cls() const;
  [[nodiscard]] const Formula& formula() const;
  /// Both are null when there is none.
  [[nodiscard]] const Layout* layout() const;
  [[nodiscard]] const Geometry* geometry() const;

  /// The value of a constant integer or bool of any type.
  [[nodiscard]] std::optional<Int128> constant_integer() const;
  [[nodiscard]] std::optional<Number> constant_number() const;
  /// Of an Array or a Fused.
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] int rank() const;
  [[nodiscard]] ExprPtr extent(int axis) const;
};

using Kind = Value::Kind;

/// The names of a module, or those that a live function sees.
class Namespace {
 public:
  virtual ~Namespace() = default;
  /// Throws CompileError when the name exists and cannot be evaluated.
  virtual std::optional<Value> find(std::string_view name) = 0;
  virtual std::vector<std::string> names() = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// Equal for two objects that stand for the same names.
  [[nodiscard]] virtual const void* identity() const { return this; }
  /// Why a name that the user may expect is missing, or "".
  virtual std::string explain_missing(std::string_view /*name*/) { return {}; }
};

/// What clyth's decorators have said about a function.
struct Declaration {
  struct Entry {
    std::string name;
    Value value;
    Span span;
  };
  bool kernel = false;
  bool task = false;
  std::optional<bool> checked;
  std::optional<std::string> fp;
  std::optional<Scalar> real;
  std::vector<Entry> constants;
  std::vector<Entry> bounds;
};

/// The start of the names of the library's source files.
inline constexpr std::string_view kLibraryPrefix = "<clyth/";

struct Closure {
  std::shared_ptr<const ast::Tree> tree;
  const ast::Node* node = nullptr;  ///< A FunctionDef or a Lambda.
  std::shared_ptr<Namespace> globals;
  std::vector<ast::Identifier> defaulted;
  std::vector<ast::Identifier> captured;
  /// Still inside the function that defines it, whose variables it has yet to capture.
  bool open = false;
  int frame = 0;  ///< That function's Frame::serial.
  /// If not empty, the only variables that it has yet to capture.
  std::vector<ast::Identifier> wanted;
  std::shared_ptr<const Class> owner;  ///< The class that it is written in.
  /// The captured variables whose functions are still running, and may yet assign to them, each
  /// with that function's Frame::serial.
  std::vector<std::pair<ast::Identifier, int>> borrowed;
  /// From a live host. Otherwise the source's are evaluated.
  std::optional<std::vector<std::pair<std::string, Value>>> annotations;
  Declaration declaration;

  [[nodiscard]] std::string_view name() const;
  /// Whether it is one of the compiler's own. `numpy.sum` is written as `numpy__sum`.
  [[nodiscard]] bool is_library() const;
  [[nodiscard]] Span span() const;
  [[nodiscard]] std::span<const ast::Parameter> parameters() const;
};

/// Whether an expression is a constant, or a vector of constants.
bool is_static(const ir::Expr& expr);
/// Whether a value has no run-time leaves.
bool is_static(const Value& value);

/// Replaces each run-time leaf. `f` gets it with a name for it, made from `name`.
Value map_leaves(const Value& value, const std::string& name,
                 ir::Callback<ExprPtr(const ExprPtr&, const std::string&)> f);
/// Applies `f` to each child.
Value map_items(const Value& value, ir::Callback<Value(const Value&)> f);
/// Visits a value and all that is in it.
void walk(const Value& value, ir::Callback<void(const Value&)> visit);
/// The name of a value's child, as map_leaves makes it. Its dot keeps it apart from any Python
/// variable's. An instance's field also names its class, as ir::Variable::name describes.
std::string child_name(const Value& parent, const std::string& name, std::size_t index);

/// Whether two values agree in everything but their identities, expressions and children.
bool same_head(const Value& a, const Value& b);
/// Whether they are the same value, leaves included.
bool identical(const Value& a, const Value& b);
/// Whether they differ only in run-time leaves of the same types.
bool same_structure(const Value& a, const Value& b);

/// An identity that nothing else has, greater than all before it and than kMostParameterIdentities.
Identity new_identity();
/// A function numbers what it is passed from one.
inline constexpr Identity kMostParameterIdentities = Identity{1} << 32U;
/// Gives a value a new identity.
Value fresh(Value value);
/// Makes a value, and all that is in it, a constant. A table takes `name`. With no name,
/// the value equals any other with the same contents.
Value freeze(const Value& value, std::string_view name);

/// For messages: "float32", "int", "tuple of 3", "float32[:, :] array".
std::string describe(const Value& value);
/// Much as Python's `repr`.
std::string represent(const Value& value);
std::string to_string(Int128 value);

}  // namespace clyth::frontend
