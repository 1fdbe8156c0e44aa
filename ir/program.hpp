// Statements, functions and programs. Control flow is a tree, as in the user's source, so that the
// generated code keeps its shape. Each statement has the span of the Python that it stands for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ir/expr.hpp"
#include "ir/source.hpp"

namespace clyth::ir {

/// Names a loop or block, uniquely among those that enclose one another.
using Label = int;

struct Stmt;
struct Text;
using Body = std::vector<Stmt>;

struct Assign {
  VarId target;
  ExprPtr value;
  bool declares = false;  ///< Set by legalization.
};

/// `place` is a Load, or a Swizzle of one.
struct Store {
  ExprPtr place;
  ExprPtr value;
};

/// A Call, Intrinsic or External that may have effects, with a new variable for each result.
struct Invoke {
  std::vector<VarId> targets;
  ExprPtr call;
};

/// Raises Program::faults[fault] unless the condition holds.
struct Check {
  ExprPtr condition;
  int fault;
  /// Those that the message shows, and after `report_work_items` the work-item's ids.
  std::vector<ExprPtr> values;
};

struct If {
  ExprPtr condition;
  Body then;
  Body orelse;
};

struct While {
  Label label;
  ExprPtr condition;
  Body body;
  int unroll = 0;  ///< As a For's.
};

/// Python's `for counter in range(start, stop, step)`. The body changes neither the counter nor
/// what `stop` and `step` read, the step is not zero, and nothing reads the counter afterwards.
struct For {
  enum class Form : std::uint8_t {
    General,  ///< The step's sign is unknown, or the step past the end may overflow.
    Up,
    Down,
  };
  Label label;
  VarId counter;
  ExprPtr start;
  ExprPtr stop;
  ExprPtr step;
  Form form = Form::General;
  Body body;
  int unroll = 0;  ///< Iterations that the driver is asked to run as one. Zero leaves it free.
  /// Each iteration is a work-item, so they may run in any order or at once.
  bool over_work_items = false;
  bool stops_at_equal = false;  ///< Set by legalization: C tests the counter with `!=`.
};

/// Runs once. A Jump can leave it.
struct Block {
  Label label;
  Body body;
};

/// Leaves any enclosing loop or block, or starts an enclosing loop's next iteration.
struct Jump {
  Label label;
  bool is_continue = false;
};

struct Return {
  std::vector<ExprPtr> values;
};

/// Only after legalization.
struct Declare {
  VarId variable;
  bool zeroed = false;
};

struct Stmt {
  using Node =
      std::variant<Assign, Store, Invoke, Check, If, While, For, Block, Jump, Return, Declare>;
  Node node;
  Span span;

  template <class T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&node);
  }
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&node);
  }
};

struct Variable {
  enum class Role : std::uint8_t {
    Named,      ///< Keeps its name and its assignments.
    Temporary,  ///< May be folded into its uses.
    Parameter,
    Storage,  ///< An array that the function allocates.
  };
  /// A hint: the printer makes it legal and unique. `ray.{Ray}origin.{Vec}x` is a field of an
  /// instance, with the class that has each field.
  std::string name;
  const Type* type = nullptr;
  Role role = Role::Named;
  /// Of a kernel's parameter: what the launch passes. Null for the error buffer.
  ExprPtr host;
  /// Proven by range analysis for every value that it takes.
  bool fits_int32 = false;
  /// Qualifiers of pointers, set by legalization.
  bool read_only = false;
  bool unaliased = false;
  /// A parameter that stands for the caller's variable. Set by legalization.
  bool by_reference = false;
  /// It is not in the user's source, so it may be folded away like a temporary.
  bool is_implicit = false;
};

struct Function {
  std::string name;
  Span span;
  std::vector<VarId> parameters;
  std::vector<const Type*> results;
  std::vector<Variable> variables;
  Body body;
  Label labels = 0;
  std::vector<std::string> result_names;  ///< As Variable::name. Empty if passes have made it.

  VarId add_variable(std::string hint, const Type* type, Variable::Role role);
  VarId add_parameter(std::string hint, const Type* type, ExprPtr host = nullptr);
  Label add_label() { return labels++; }
  [[nodiscard]] ExprPtr read(VarId variable) const;
};

/// Leaves a function whose results no longer matter.
Return return_zeros(const Function& function);

struct Table {
  std::string name;
  const Type* type = nullptr;
  std::vector<Number> values;
};

/// An exception that a Check raises.
struct Fault {
  std::string exception;
  std::vector<std::string> message;  ///< The text around Check::values.
  Span span;
  struct Caller {
    std::string callee;
    Span span;
  };
  std::vector<Caller> callers;  ///< Innermost first.
  /// How the values are shown, for a message that the user wrote. Otherwise it is as `str` does.
  std::shared_ptr<const Text> text;
};

/// "'f' is called here"
Note caller_note(const Fault::Caller& caller);

/// One kernel and all that it calls. Calls never form a cycle.
struct Program {
  std::vector<Function> functions;  ///< The kernel is the first.
  std::vector<Table> tables;
  std::vector<Fault> faults;
  std::vector<std::shared_ptr<const SourceFile>> sources;  ///< Keeps the spans valid.

  [[nodiscard]] Function& kernel() { return functions.front(); }
  [[nodiscard]] const Function& kernel() const { return functions.front(); }
};

/// Whether it is in the user's code: not generated, nor in a file of clyth's own that the kernel
/// calls into. The names of those start with "<clyth".
bool is_users(Span span, const Program& program);

}  // namespace clyth::ir
