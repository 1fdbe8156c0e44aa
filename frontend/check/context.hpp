// The state of the checker, and the primitives that emit IR. The handlers are in check.hpp.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/budget.hpp"
#include "frontend/check/locals.hpp"
#include "frontend/syntax/scopes.hpp"
#include "frontend/value.hpp"
#include "ir/program.hpp"

namespace clyth::frontend {

class Specializer;

/// One path into a point where paths meet. How its values must be converted is known only once
/// every path is, so it leaves an empty block for that code.
struct Edge {
  ir::Label slot = 0;
  Locals locals;
  Value value;  ///< What a `return` returns.
  Span span;
};

struct Context;

/// The paths that end at one loop or block of the IR, for as long as it is being checked.
class Exits {
 public:
  Exits(Context& ctx, ir::Label target, bool continues = false);
  ~Exits();
  Exits(const Exits&) = delete;
  Exits& operator=(const Exits&) = delete;

  const ir::Label label;
  const bool is_continue;
  std::vector<Edge> edges;

 private:
  Context& ctx_;
};

/// Checks the body of a loop for one item. `next` is where `continue` goes.
using Visitor = ir::Callback<void(const Value& item, Exits& next)>;

/// Thrown when the expression being checked never yields a value, because it raises.
struct PathEnded {};

/// Thrown when a function's result cannot leave an IR function, so that it must run in its caller.
struct MustRunInPlace {};

/// One running Python function. Generators and library functions run inside their caller's IR
/// function, so a Context may have several.
struct Frame {
  struct Loop {
    Exits* breaks;
    Exits* continues;
  };
  /// The loop that a generator yields to.
  struct Consumer {
    Frame* frame;
    Visitor visit;
    Span span;
    std::size_t calls;
  };

  std::shared_ptr<const ast::Tree> tree;
  /// Where names that are not local are looked up, and what functions defined here will see.
  Namespace* visible = nullptr;
  std::shared_ptr<Namespace> globals;
  const ast::Scope* scope = nullptr;  ///< Null outside functions.
  const ast::Node* node = nullptr;
  std::shared_ptr<const Class> owner;
  int serial = 0;
  int base = 0;             ///< The slot of its first local.
  int self = -1;            ///< The slot of the function, with its captures.
  Frame* parent = nullptr;  ///< Has the variables that an open closure has yet to capture.
  /// Of a library function: the user's call, which stands for all of its code.
  std::optional<Span> stands_for;

  std::vector<std::pair<ast::Identifier, Value>> comprehension;
  std::vector<Loop> loops;
  Exits* returns = nullptr;
  const Consumer* consumer = nullptr;
  bool consumer_failed = false;
  /// Of a generator that runs only to its next `yield`: those, and the `for` loops around them.
  /// Each has a slot after `self`, for the iterator that it may go through.
  std::vector<const ast::Node*> pauses;
  /// The loop in which it waits for a generator's next item, if it does.
  const ast::Scope::Flow* waiting = nullptr;
  std::size_t unrolls = 0;       ///< The most iterations of a loop that yields to unroll.
  std::size_t first_change = 0;  ///< Where its current statement starts in Context::changes.

  /// The slot for one of `pauses`, or -1.
  [[nodiscard]] int iterator_slot(const ast::Node& pause) const;
};

/// A variable of some frame, or a place for a value that must see the changes made to it.
struct Slot {
  std::string name;
  const Frame* frame = nullptr;  ///< Null if it is always live.
  int serial = 0;                ///< Keeps the homes of two frames apart.
};

/// One function being specialized, or one expression being evaluated at compile time.
struct Context {
  struct Change {
    Value value;
    int conditions = 0;
  };

  Context(Specializer& owner, std::shared_ptr<const ast::Tree> source,
          std::shared_ptr<Namespace> names);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Specializer& specializer;
  Frame root;
  Frame* frame = &root;
  std::vector<Frame*> frames{&root};

  ir::Function function;
  ir::Body* out = &function.body;
  Span span;  ///< Of the statement being checked.
  std::map<ir::Label, ir::Body> patches;
  /// The IR variable that holds a Python variable's leaf of one type.
  std::map<std::pair<std::string, const ir::Type*>, ir::VarId> homes;
  /// For an array variable: one more than the newest private array that it may refer to.
  std::unordered_map<ir::VarId, ir::VarId> newest_storage;
  /// The private arrays that others are copied into where paths meet.
  std::set<ir::VarId> carriers;

  bool reachable = true;
  std::vector<Slot> slots;
  Locals locals;  ///< One for each slot.
  std::vector<Exits*> exits;
  int conditions = 0;  ///< Run-time branches and loops around this point.
  int loops = 0;
  bool in_index = false;

  /// Pairs of identities that may be one object at run time, each in both orders.
  std::set<std::pair<Identity, Identity>> aliases;
  std::vector<Change> changes;
  std::set<Identity> changed_parameters;
  /// The arrays that have been stored to, in order. Zero stands for any.
  std::vector<Identity> stores;
  bool logs_stores = true;  ///< Whether `emit` must take a store to be to any array.
  /// Where the code first takes parameters with different identities to be different objects.
  std::optional<Span> assumes_apart;

  std::vector<Diagnostic> warnings;
  /// Errors inside a loop, which stand only if a later look at the loop still finds them.
  std::vector<Diagnostic> doubts;

  int add_slot(Slot slot, Binding binding);
  [[nodiscard]] Scalar real() const;
  /// Whether this runs at compile time, where every loop is unrolled.
  [[nodiscard]] bool evaluating() const;
  /// The span to show the user: for library code, that of their call.
  [[nodiscard]] Span locate(Span where) const;
};

/// Takes the slots that are added during its life away again.
class SlotScope {
 public:
  explicit SlotScope(Context& ctx) : ctx_(ctx), size_(ctx.slots.size()) {}
  ~SlotScope();
  SlotScope(const SlotScope&) = delete;
  SlotScope& operator=(const SlotScope&) = delete;

  /// Adds a slot for a value whose leaves nothing assigns to.
  int pin(const Value& value, std::string name);

 private:
  Context& ctx_;
  std::size_t size_;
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

[[noreturn]] void fail(Span span, std::string message, std::string hint = {});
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
/// Emits `for index in range(count)` around what `body` emits, which must not leave it.
void emit_counted(Context& ctx, const ExprPtr& count, ir::Callback<void(const ExprPtr&)> body);

/// Raises an exception unless `condition` holds. Each "{}" in `message` shows one of `values`.
void require(Context& ctx, ExprPtr condition, Span span, std::string exception,
             std::string_view message, std::vector<ExprPtr> values = {});
/// Raises here, so that nothing after it runs.
[[noreturn]] void raise(Context& ctx, ir::Fault fault, std::vector<ExprPtr> values);

}  // namespace clyth::frontend
