// The state of the checker, and the primitives that emit IR. The handlers are in check.hpp.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/syntax/scopes.hpp"
#include "frontend/value.hpp"
#include "ir/program.hpp"

namespace clyth::frontend {

class Specializer;

/// What a local variable holds at one point.
struct Binding {
  enum class State : std::uint8_t {
    Unbound,
    Bound,
    Maybe,     ///< Bound on some paths. A flag tells at run time.
    Conflict,  ///< Bound to values that cannot merge. `value` is a tuple of two of them.
  };
  State state = State::Unbound;
  Value value;
};

using Locals = std::vector<Binding>;

/// One path into a point where paths meet. How its values must be converted is known only once
/// every path is, so it leaves an empty block for that code.
struct Edge {
  ir::Label slot = 0;
  Locals locals;
  Value value;  ///< What a `return` returns.
  Span span;
};

struct Loop {
  ir::Label exit = 0;  ///< Where `break` jumps.
  ir::Label next = 0;  ///< Where `continue` jumps: a loop, or the block of an unrolled iteration.
  bool unrolled = false;
  std::vector<Edge> breaks;
  std::vector<Edge> continues;
};

/// Thrown when the expression being checked never yields a value, because it raises.
struct PathEnded {};

/// One function being specialized, or one expression being evaluated at compile time.
struct Context {
  Context(Specializer& owner, std::shared_ptr<const ast::Tree> source,
          std::shared_ptr<Namespace> names);

  Specializer& specializer;
  std::shared_ptr<const ast::Tree> tree;
  /// Where names that are not local are looked up, and what functions defined here will see.
  Namespace* visible;
  std::shared_ptr<Namespace> globals;
  /// The function, with its captures. None outside functions.
  Value self;
  const ast::Scope* scope = nullptr;

  ir::Function function;
  ir::Body* out = &function.body;
  Span span;  ///< Of the statement being checked.
  std::map<ir::Label, ir::Body> patches;
  /// The IR variable that holds a Python variable's leaf of one type.
  std::map<std::pair<std::string, const ir::Type*>, ir::VarId> homes;
  /// For an array variable: one more than the newest private array that it may refer to.
  std::unordered_map<ir::VarId, ir::VarId> newest_storage;

  bool reachable = true;
  Locals locals;
  std::vector<std::pair<ast::Identifier, Value>> comprehension;
  std::vector<Loop> loops;
  std::vector<Edge> returns;
  int conditions = 0;  ///< Run-time branches and loops around this point.
  bool in_index = false;

  std::vector<Diagnostic> warnings;
  /// Errors inside a loop, which stand only if a later look at the loop still finds them.
  std::vector<Diagnostic> doubts;

  [[nodiscard]] Scalar real() const;
  /// Whether this runs at compile time, where every loop is unrolled.
  [[nodiscard]] bool evaluating() const;
};

/// Gives a variable another value until the end of the scope.
template <class T>
class Override {
 public:
  Override(T& variable, T value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(saved_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T saved_;
};

/// Counts one step of work and one level of recursion against the limits.
class Step {
 public:
  Step(Context& ctx, Span span);
  ~Step();
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
};

[[noreturn]] void fail(Span span, std::string message, std::string hint = {});
/// For what the language has and this compiler lacks. `what` is plural: "classes".
[[noreturn]] void not_yet(Span span, std::string_view what, std::string hint = {});
/// For Python that the language leaves out.
[[noreturn]] void outside_subset(Span span, std::string_view what, std::string hint);
/// Runs `work`, adding a note to any error that leaves it.
void with_note(ir::Callback<Note()> note, ir::Callback<void()> work);
void warn(Context& ctx, Span span, std::string message, std::string hint = {});

void emit(Context& ctx, ir::Stmt::Node node, Span span);
inline void emit(Context& ctx, ir::Stmt::Node node) { emit(ctx, std::move(node), ctx.span); }
/// Evaluates an expression now, into a new variable.
ExprPtr keep(Context& ctx, ExprPtr expr, std::string name = "t");
Value keep(Context& ctx, const Value& value, const std::string& name = "t");
/// An expression that is cheap to use more than once.
ExprPtr reuse(Context& ctx, ExprPtr expr, std::string name = "t");

/// Allocates a local or private array, which gets the first name that it is bound to.
ExprPtr add_storage(Context& ctx, const ir::Type* type);

/// Raises an exception unless `condition` holds. Each "{}" in `message` shows one of `values`.
void require(Context& ctx, ExprPtr condition, Span span, std::string exception,
             std::string_view message, std::vector<ExprPtr> values = {});
/// Raises here, so that nothing after it runs.
[[noreturn]] void raise(Context& ctx, ir::Fault fault, std::vector<ExprPtr> values);

}  // namespace clyth::frontend
