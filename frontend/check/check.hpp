// The checker's handlers, by the file that defines them. Each evaluates its construct as far as
// compile time allows, and emits IR for the rest in Python's order of evaluation.
//
// A Value's leaves are pure expressions over variables, never loads: those are kept in temporaries
// at once. So a Value stays valid until a Python variable that it reads is assigned, or something
// in it is changed. See identity.cpp for that, and arrays.hpp and objects.hpp for more handlers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/check/context.hpp"
#include "ir/promotion.hpp"

namespace clyth::frontend {

/// A value, and the source that it came from.
struct Operand {
  Value value;
  Span span;
};

// expressions.cpp
Value evaluate(Context& ctx, const ast::Expr& node);
inline Operand operand(Context& ctx, const ast::Expr& node) {
  return {evaluate(ctx, node), node.span};
}
/// Evaluates for its truth alone, so the operands of `and` and `or` need no common type.
ExprPtr condition(Context& ctx, const ast::Expr& node);
/// Evaluates a list of expressions, some of which may be starred. If they must come to `count`
/// values, one starred array may have a length that only run time knows.
std::vector<Operand> evaluate_all(Context& ctx, ast::Exprs nodes,
                                  std::optional<std::size_t> count = {});
/// Refuses to go on with a value that has no meaning in kernels.
void check_usable(const Operand& operand);
void check_item_count(std::size_t count, Span span);

// comprehensions.cpp
Value comprehend(Context& ctx, const ast::ListComp& node);
/// A generator expression, or a list comprehension that is as good as one.
Value generator_expression(Context& ctx, const ast::Expr& node);

// names.cpp
Value read_name(Context& ctx, ast::Identifier name, Span span);
void bind_name(Context& ctx, ast::Identifier name, const Value& value, Span span);
void delete_name(Context& ctx, ast::Identifier name, Span span);
/// The slot of one of the current frame's own variables, or -1.
int slot_of(const Context& ctx, ast::Identifier name);
/// What a variable holds, as a closure that is defined in `frame` would capture it.
struct Variable {
  Value value;
  int lender = 0;  ///< The serial of a running frame that may yet assign to it, or zero.
};
std::optional<Variable> find_variable(Context& ctx, const Frame& frame, ast::Identifier name,
                                      Span span);
/// The variable for one leaf of a slot, and the flag that says whether a slot is bound.
ir::VarId home(Context& ctx, int slot, const std::string& name, const ir::Type* type);
ir::VarId bound_flag(Context& ctx, int slot);
/// Assigns to a variable, noting which private arrays it may now refer to.
void assign_variable(Context& ctx, ir::VarId target, ExprPtr value);

// closures.cpp
Value define_function(Context& ctx, const ast::Node& node);
Value define_decorated(Context& ctx, const ast::FunctionDef& node);
/// Makes the functions in a value capture their variables for good, so that it can be returned.
Value close_over(Context& ctx, const Value& value, Span span);
/// The same for the length of a call, during which this function's variables cannot change.
Value lend(Context& ctx, const Value& value, Span span);
/// Makes the functions in a call's result see this function's variables again.
Value take_back(const Context& ctx, const Value& result);
/// The frame whose variables an open closure sees.
Frame& frame_of(const Context& ctx, const Closure& closure, Span span);

// identity.cpp
bool is_parameter(Identity id);
bool may_alias(const Context& ctx, Identity a, Identity b);
/// The other identities that may be the same object. Zero stands for any constant.
std::vector<Identity> aliases_of(const Context& ctx, Identity id);
void add_alias(Context& ctx, Identity a, Identity b);
/// Says that an instance, list or array is being changed, and refuses if that cannot be followed.
void note_change(Context& ctx, const Value& target, Span span);
/// Changes an instance or list, wherever it is held. What `edit` adds must have been kept.
void change(Context& ctx, const Value& target, Span span, ir::Callback<Value(const Value&)> edit);
/// Brings a value up to date with the changes made since the current statement got it.
Value refresh(Context& ctx, const Value& value, Span span);
inline Operand refresh(Context& ctx, const Operand& operand) {
  return {refresh(ctx, operand.value, operand.span), operand.span};
}
/// The part of a value that has an identity, or null.
const Value* find_identity(const Value& value, Identity id, bool in_unions);
/// A value as a variable, field or list may hold it: up to date, and with its arrays computed.
Value settle(Context& ctx, const Value& value, Span span);
/// Marks an iterator or generator as used.
void spend(Context& ctx, const Operand& iterator);
/// Whether two instances, lists or arrays are one object.
bool are_one_object(Context& ctx, const Value& a, const Value& b, Span span);

// conversions.cpp
ir::ScalarType scalar_type(const Context& ctx, const Value& number);
/// The IR type in which a number is held at run time.
const ir::Type* held_type(const Context& ctx, const Value& number);
enum class Cast : std::uint8_t {
  Operand,   ///< Python's `int` must fit.
  Store,     ///< As NumPy stores: any integer must fit a signed type, too.
  Explicit,  ///< Integers wrap.
};
ExprPtr cast(Context& ctx, const Operand& operand, const ir::Type* type, Cast mode);
/// Calls a type: `float32(x)`, `int(x)`, `float4(v, 0)`.
Value construct(Context& ctx, const TypeSpec& type, const std::vector<Operand>& arguments,
                Span span);
ExprPtr truth(Context& ctx, const Operand& operand);
/// An integer as an int64. `role` is what it is for: "an index".
ExprPtr to_index(Context& ctx, const Operand& operand, std::string_view role);
std::int64_t to_constant_index(Context& ctx, const Operand& operand, std::string_view role);
/// One of NumPy's scalars as the `int`, `float` or `bool` that `.item()` gives. A float32 stays
/// one in the IR until it meets a double.
Value as_python_number(const Value& number);
void check_number(const Operand& operand, std::string_view user);
/// The type that two numbers promote to.
TypeSpec common_type(Context& ctx, const Operand& a, const Operand& b, Span span);
/// NumPy's float64 is a subclass of `float`, so a `complex` on its left does the work itself.
bool complex_takes_over(const Context& ctx, const Value& left, const Value& right);
void warn_of_double(Context& ctx, const Operand& a, const Operand& b, Span span);

// arithmetic.cpp
Value binary_operation(Context& ctx, ast::Operator op, const Operand& left, const Operand& right,
                       Span span);
Value unary_operation(Context& ctx, ast::UnaryOperator op, const Operand& operand, Span span);

// comparisons.cpp
Value compare(Context& ctx, ast::Comparison op, const Operand& left, const Operand& right,
              Span span);

// operators.cpp
/// Each gives nothing unless an operand is a union, an instance or an array.
std::optional<Value> overloaded_binary(Context& ctx, ast::Operator op, const Operand& left,
                                       const Operand& right, Span span);
std::optional<Value> overloaded_unary(Context& ctx, ast::UnaryOperator op, const Operand& operand,
                                      Span span);
std::optional<Value> overloaded_comparison(Context& ctx, ast::Comparison op, const Operand& left,
                                           const Operand& right, Span span);
/// Null likewise.
ExprPtr overloaded_truth(Context& ctx, const Operand& operand);
/// The number that a union or an instance stands for. `method` is "__float__" or the like.
std::optional<Value> overloaded_number(Context& ctx, const Operand& operand,
                                       std::string_view method);
/// `left op= right`, for a `left` that may change in place. Gives what to assign.
Value operate_in_place(Context& ctx, ast::Operator op, const Operand& left, const Operand& right,
                       Span span);

// subscripts.cpp
Operand evaluate_index(Context& ctx, const ast::Expr& node);
/// `to_change` is as for pick_item.
Value subscript(Context& ctx, const Operand& base, const Operand& index, Span span,
                bool to_change = false);
/// An index as an offset from the start, after Python's check of it.
ExprPtr checked_position(Context& ctx, ExprPtr index, const ExprPtr& length, Span span,
                         std::string_view message);
/// The item of a tuple at a position that only run time knows. With `to_change`, an instance
/// among the items keeps its identity.
Value pick_item(Context& ctx, const Operand& sequence, const ExprPtr& position,
                bool to_change = false);

// lists.cpp
/// A list as a List, wherever its items are.
Value load_list(Context& ctx, const Value& list);
/// The Stored that can hold the items of these lists, without its array, or nothing.
std::optional<Value> stored_form(Context& ctx, std::span<const Value> lists);
void copy_list(Context& ctx, const Operand& from, const Value& to);
/// A slice whose bounds only run time knows. It has a length and items, and is otherwise no list.
Value slice_at_run_time(Context& ctx, const Operand& sequence, const Operand& slice);
inline constexpr std::string_view kRunTimeSlice = "slice of a run-time length";
inline bool is_run_time_slice(const Value& value) {
  return value.is(Kind::Iterator) && value.text() == kRunTimeSlice;
}
void set_list_item(Context& ctx, const Operand& list, const Operand& index, const Operand& value,
                   Span span);

// indexing.cpp
/// What an index selects of an array: a view, which has no axes if it is one element.
Value narrow_array(Context& ctx, const Operand& array, const Operand& index, Span span);
Value fix_axis(const Value& array, ExprPtr index);
/// Fixes every axis, at a position in C order.
Value unravel(Context& ctx, Value array, ExprPtr position);
/// A field of an array of records, or nothing if they have none of that name.
std::optional<Value> record_field(const Value& records, std::string_view name);
/// The element of an array in memory whose axes are all fixed.
ExprPtr element_of(const Value& array);
/// Reads the element if all axes are fixed. A row, or a record, stays as it is.
Value read_array(Context& ctx, const Value& array);

// attributes.cpp
Value attribute(Context& ctx, const Operand& base, ast::Identifier name, Span span);
/// The lanes that `.xyz`, `.s01` or `.lo` name.
std::string swizzle_lanes(const ir::Type& type, ast::Identifier name, Span span);

// iteration.cpp
/// What a loop over a value goes through: for an instance, what its `__iter__` gives.
Operand to_iterable(Context& ctx, const Operand& value);
/// The number of items. Fails unless the value has a length and an item at each position.
ExprPtr length_of(Context& ctx, const Operand& iterable);
/// The item at a position known to exist.
Value item_at(Context& ctx, const Operand& iterable, const ExprPtr& position);
/// The most items, for an iterable whose items may differ in type and need a loop unrolled.
std::optional<std::size_t> unrolled_length(Context& ctx, const Operand& iterable);
/// The number of items, at compile time. If only run time knows it, it is checked to be `wanted` or
/// what a slice asks for, and `exception` is raised otherwise.
std::int64_t fixed_length(Context& ctx, const Operand& iterable,
                          std::optional<std::int64_t> wanted = {},
                          std::string_view exception = "ValueError");
/// Every item, of a generator or of an iterable with a fixed_length.
std::vector<Value> items_of(Context& ctx, const Operand& iterable,
                            std::optional<std::int64_t> wanted = {},
                            std::string_view exception = "ValueError");

// calls.cpp
struct Arguments {
  struct Keyword {
    std::string name;
    Operand operand;
  };
  std::vector<Operand> positional;
  std::vector<Keyword> keywords;
  Span span;
};
Value evaluate_call(Context& ctx, const ast::Call& node);
Value call(Context& ctx, const Operand& callee, const Arguments& arguments);
inline Value call(Context& ctx, const Value& callee, std::vector<Operand> arguments, Span span) {
  return call(ctx, {callee, span}, {std::move(arguments), {}, span});
}

// frames.cpp
/// Makes a frame that of a function, and adds its slots, with one argument for each parameter.
void open_frame(Context& ctx, Frame& frame, const Value& function,
                std::span<const Value> arguments);
/// Checks the current frame's function. Every path out of it ends at Frame::returns.
void check_frame(Context& ctx);
void check_return(Context& ctx, Value value, Span span);
/// Runs a function in place, so that it fuses with array expressions.
Value call_inline(Context& ctx, const Value& function, std::span<const Value> arguments, Span span);
/// Runs a function in a new frame of the current IR function. `check` checks its code.
Value run_in_place(Context& ctx, Frame& frame, const Value& function,
                   std::span<const Value> arguments, Span span, ir::Callback<void()> check);

/// The loop that something is iterated for.
struct Site {
  Span span;
  const ast::Scope::Flow* flow = nullptr;  ///< Null if the loop is not the user's.
  std::size_t unrolls = 0;                 ///< The most iterations to unroll where it is optional.
  int counter = -1;  ///< A slot that a range's loop can use as its counter, and then binds itself.
};

// assignment.cpp
void assign(Context& ctx, const ast::Expr& target, const Operand& value);
void check_assign(Context& ctx, const ast::Assign& node);
void check_augmented(Context& ctx, const ast::AugAssign& node);
/// The values for each of `targets`, one of which may be starred.
std::vector<Value> unpack(Context& ctx, ast::Exprs targets, const Operand& value);

// statements.cpp
void check_body(Context& ctx, ast::Body body);
/// Runs `work`, which may end the path by raising.
void check_path(Context& ctx, ir::Callback<void()> work);

// loops.cpp
void check_for(Context& ctx, const ast::For& node);
void check_while(Context& ctx, const ast::While& node);
void check_jump(Context& ctx, const ast::Stmt& node);
/// Visits each item, and continues from where they run out.
void iterate(Context& ctx, const Operand& iterable, const Site& site, Visitor visit);
/// Checks one iteration that is not part of an IR loop.
void iterate_once(Context& ctx, const ast::Scope::Flow* flow, ir::Callback<void(Exits&)> body);

// unions.cpp
/// Applies `f` to whichever item a union holds. What is an error for None raises `exception`.
Value dispatch(Context& ctx, const Operand& choice, ir::Callback<Value(const Operand&)> f,
               std::string_view exception = "TypeError");
/// Whether a union holds the item at a position.
ExprPtr holds_item(const Value& choice, std::size_t position);
/// The union without the items that fail a test, or the one item that is left.
Value filter_union(const Value& choice, ir::Callback<bool(const Value&)> test);
/// Rules out, in the variables that a condition tests, what its outcome contradicts.
class Narrowing {
 public:
  Narrowing(Context& ctx, const ast::Expr& test, bool outcome) { narrow(ctx, test, outcome, {}); }
  /// Puts the whole unions back in the variables that still hold what was left of them.
  void undo(Locals& locals) const;

 private:
  struct Entry {
    int slot;
    Value whole;
    Value part;
  };
  void narrow(Context& ctx, const ast::Expr& test, bool outcome, ast::Exprs later);
  std::vector<Entry> entries_;
};

// merge.cpp
/// What the head of a loop keeps from one look at its body to the next.
struct LoopHead {
  ir::VarId first_variable = 0;
  Identity first_identity = 0;
  std::set<Identity> identities;
  std::set<ir::VarId> carriers;
};
/// What the slots hold where these states meet. Only the current frame's `live` variables
/// survive; null means all.
Locals merge_locals(Context& ctx, const std::vector<const Locals*>& states,
                    const ast::LocalSet* live, LoopHead* head = nullptr);
/// The value that can stand for either, or nothing. Its leaves that are not common to both are
/// placeholders. A function's result can hold no variable that chooses between arrays.
std::optional<Value> merge_values(Context& ctx, const Value& a, const Value& b,
                                  bool is_result = false);
/// Whether two values are of one sort, and so share an item of a union.
bool are_alike(const Value& a, const Value& b);
/// Whether two unions have alike items at each position.
bool are_parallel(const Value& a, const Value& b);
bool is_placeholder(const ir::Expr& expr);
/// Replaces the placeholders in a merged value.
Value place(const Value& merged, const std::string& name,
            ir::Callback<ExprPtr(const ir::Type*, const std::string&)> make);
/// The hint for two values that cannot merge.
std::string merge_hint(const Value& a, const Value& b);

// transfer.cpp
/// Emits the code that gives the variables of `to`, a merged value, the value of `from`.
void transfer(Context& ctx, const Operand& from, const Value& to);
/// Adds to an edge the code that takes its variables to `target`.
void route(Context& ctx, const Edge& edge, const Locals& target);

// joins.cpp
/// Ends the current path, as one that will meet others. Nothing if it is unreachable.
void leave(Context& ctx, std::vector<Edge>& edges, Value value = {});
/// The same, with a jump to where they meet.
void jump(Context& ctx, Exits& exits, Value value = {});
/// Continues from where the edges meet.
void join(Context& ctx, const std::vector<Edge>& edges, const ast::LocalSet* live);
/// The value that the edges bring, in new temporaries where they differ.
Value join_values(Context& ctx, const std::vector<Edge>& edges, Span span);
/// `a if test else b`, evaluating only the side that is taken.
Value choose(Context& ctx, const ExprPtr& test, ir::Callback<Value()> if_true,
             ir::Callback<Value()> if_false, Span span);

}  // namespace clyth::frontend
