// The checker's handlers, by the file that defines them. Each evaluates its construct as far as
// compile time allows, and emits IR for the rest in Python's order of evaluation.
//
// A Value's leaves are pure expressions over variables, never loads: those are kept in temporaries
// at once. So a Value stays valid until a Python variable that it reads is assigned.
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
/// Evaluates a list of expressions, some of which may be starred.
std::vector<Operand> evaluate_all(Context& ctx, ast::Exprs nodes);
/// The items of a comprehension or generator expression, as a list.
Value comprehend(Context& ctx, const ast::Expr& element,
                 std::span<const ast::Comprehension> generators);
/// Refuses to go on with a value that has no meaning in kernels.
void check_usable(const Operand& operand);

// names.cpp
Value read_name(Context& ctx, ast::Identifier name, Span span);
void bind_name(Context& ctx, ast::Identifier name, const Value& value, Span span);
/// The variable for one leaf of a Python variable, and the flag that says whether one is bound.
ir::VarId home(Context& ctx, const std::string& name, const ir::Type* type);
ir::VarId bound_flag(Context& ctx, int local);
/// Assigns to a variable, noting which private arrays it may now refer to.
void assign_variable(Context& ctx, ir::VarId target, ExprPtr value);
Value define_function(Context& ctx, const ast::Node& node);
Value define_decorated(Context& ctx, const ast::FunctionDef& node);
/// Makes the functions in a value capture their variables for good, so that it can be returned.
Value close_over(Context& ctx, const Value& value, Span span);
/// The same for the length of a call, during which this function's variables cannot change.
Value lend(Context& ctx, const Value& value, Span span);
/// Makes the functions in a call's result see this function's variables again.
Value take_back(const Context& ctx, const Value& result);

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
void check_number(const Operand& operand, std::string_view user);
/// The type that two numbers promote to.
TypeSpec common_type(Context& ctx, const Operand& a, const Operand& b, Span span);
void warn_of_double(Context& ctx, const Operand& a, const Operand& b, Span span);

// arithmetic.cpp
Value binary_operation(Context& ctx, ast::Operator op, const Operand& left, const Operand& right,
                       Span span);
Value unary_operation(Context& ctx, ast::UnaryOperator op, const Operand& operand, Span span);

// comparisons.cpp
Value compare(Context& ctx, ast::Comparison op, const Operand& left, const Operand& right,
              Span span);

// subscripts.cpp
Operand evaluate_index(Context& ctx, const ast::Expr& node);
Value subscript(Context& ctx, const Operand& base, const Operand& index, Span span);
/// An array with more of its axes fixed, by a checked index or tuple of indices.
Value narrow_array(Context& ctx, const Operand& array, const Operand& index, Span span);
Value fix_axis(const Value& array, ExprPtr index);
/// Fixes every axis, at a position in C order.
Value unravel(Context& ctx, Value array, ExprPtr position);
/// The element of an array whose axes are all fixed.
ExprPtr element_of(const Value& array);
/// Loads the element if all axes are fixed. Otherwise it is the row as it is.
Value read_array(Context& ctx, const Value& array);
/// An index as an offset from the start, after Python's check of it.
ExprPtr checked_position(Context& ctx, ExprPtr index, const ExprPtr& length, Span span,
                         std::string_view message);
/// The item of a tuple at a position that only run time knows.
Value pick_item(Context& ctx, const Operand& sequence, const ExprPtr& position);

// attributes.cpp
Value attribute(Context& ctx, const Operand& base, ast::Identifier name, Span span);
/// The lanes that `.xyz`, `.s01` or `.lo` name.
std::string swizzle_lanes(const ir::Type& type, ast::Identifier name, Span span);

// iteration.cpp
/// The number of items. Fails unless the value can be iterated.
ExprPtr length_of(Context& ctx, const Operand& iterable);
/// The item at a position known to exist.
Value item_at(Context& ctx, const Operand& iterable, const ExprPtr& position);
/// The most items, for an iterable whose items may differ in type and need a loop unrolled.
std::optional<std::size_t> unrolled_length(Context& ctx, const Operand& iterable);
/// Every item, of an iterable whose length is known at compile time.
std::vector<Value> items_of(Context& ctx, const Operand& iterable);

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

// joins.cpp
/// Ends the current path, as one that will meet others. Nothing if it is unreachable.
void leave(Context& ctx, std::vector<Edge>& edges, Value value = {});
/// Continues from where the edges meet. Only `live` variables survive; null means all.
void join(Context& ctx, const std::vector<Edge>& edges, const ast::LocalSet* live);
/// What the variables hold where these states meet.
Locals merge_locals(Context& ctx, const std::vector<const Locals*>& states,
                    const ast::LocalSet* live);
/// Adds to an edge the code that takes its variables to `target`.
void route(Context& ctx, const Edge& edge, const Locals& target);
/// The value that can stand for either, or nothing. Its leaves that are not common to both are
/// placeholders.
std::optional<Value> merge_values(Context& ctx, const Value& a, const Value& b);
/// Replaces the placeholders in a merged value.
Value place(const Value& merged, const std::string& name,
            ir::Callback<ExprPtr(const ir::Type*, const std::string&)> make);
/// Converts `from` to the structure of `to`, and hands over each pair of leaves that differ.
void transfer(Context& ctx, const Operand& from, const Value& to,
              ir::Callback<void(const ExprPtr& to, ExprPtr from)> move);
/// `a if test else b`, evaluating only the side that is taken.
Value choose(Context& ctx, const ExprPtr& test, ir::Callback<Value()> if_true,
             ir::Callback<Value()> if_false, Span span);
/// The hint for two values that cannot merge.
std::string merge_hint(const Value& a, const Value& b);

}  // namespace clyth::frontend
