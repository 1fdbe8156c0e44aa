// Expressions: immutable, typed trees that may share subtrees.
//
// Order of evaluation never matters, since expressions change nothing and cannot fail. Whatever
// has an effect is the top of an Invoke statement, and whatever Python would raise is a Check
// statement before the expression that needs it.
//
// Integer arithmetic wraps in the operands' type, signed or not. Operands of an operator have one
// type; every conversion is a Convert.
//
// The factories turn arithmetic on float16 into arithmetic on float32, rounded after each
// operation as NumPy does it. Complex numbers have Add, Sub and Negate. The factories write their
// Abs, Equal and NotEqual in terms of the parts, and the front end does so for the rest.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/builtins.hpp"
#include "ir/type.hpp"

namespace clyth::ir {

/// An index into Function::variables.
using VarId = int;

enum class Op : std::uint8_t {
  Constant,  ///< `value`
  Read,      ///< Variable `index`.
  Outer,     ///< The kernel's variable `index`, from any function. See pass_outer_variables.
  Table,     ///< The constant array Program::tables[index].
  Argument,  ///< The kernel's run-time argument `index`. Only in expressions for the host.
  Query,     ///< `query` in dimension `index`.
  Extent,    ///< (array) along axis `index`.
  Stride,    ///< (array) along axis `index`, in DType::unit. Only for the host, like Origin.
  Origin,    ///< (array): units from the buffer's start to the first element.
  Load,      ///< (array, one index for each axis), each in bounds and not negative. See load_field.
  Address,   ///< (a Load or Read), as a pointer. Only after legalization.

  Convert,  ///< As NumPy's `astype`.
  Bitcast,
  Complex,  ///< (real part, imaginary part)
  Real,     ///< (a complex number)
  Imag,
  Negate,
  Abs,
  Invert,
  Not,

  Add,
  Sub,
  Mul,
  Divide,       ///< Of floats.
  FloorDivide,  ///< As NumPy's: an integer over zero is zero.
  Modulo,       ///< Likewise, with the sign of the divisor.
  Quotient,     ///< Of integers that are not negative, over a positive one.
  Remainder,    ///< Likewise.
  Power,        ///< Of integers, to an exponent that is not negative.
  Ratio,        ///< Two int64 give their correctly rounded float64 quotient.
  Order,        ///< (int64, float64) gives a float64 with the sign of their exact difference.
  ShiftLeft,    ///< By a count from zero up to the width, exclusive.
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Min,        ///< Of integers.
  Max,        ///< Of integers.
  WrapIndex,  ///< (i, n) gives i + n for a negative i, else i.

  And,  ///< The second operand may load only what exists when the first is true.
  Or,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Below,   ///< (i, n) gives 0 <= i < n, for an n that is not negative.
  Select,  ///< (condition, if true, if false)

  Vector,   ///< Of its operands' lanes, or of one scalar in every lane.
  Swizzle,  ///< (vector): the lanes in `text`, one byte each.
  Insert,   ///< (vector, value) with the lanes in `text` replaced. Only assigned to that vector.

  Intrinsic,  ///< `builtin`. An atomic's first operand is the Load of its element.
  Call,       ///< Program::functions[index]
  External,   ///< The OpenCL C function named `text`. See `linkage`.
  Pointer,  ///< To what a Load of the same operands reads, for an External. `index`: it is written.
  Offset,   ///< Likewise, that element's position in memory. Only differences mean anything.
  Verbatim,  ///< `text`, as an External's argument. Only after legalization.

  // For the host, of an unsigned divisor `d` of N bits. See hoist_divisors.
  CeilLog2,    ///< The least `l` with `d <= 2**l`.
  Multiplier,  ///< `2**N * (2**l - d) // d + 1`

  // Only after form_structs. An Insert then also replaces the member at the path in its `text`.
  Member,  ///< (struct): its member `index`.
  Struct,  ///< Of the members whose indices are in `text`, one byte each. Others are zero.
};

enum class Query : std::uint8_t {
  GlobalId,
  GlobalSize,
  GlobalOffset,
  WorkDim,
  LocalId,
  LocalSize,
  GroupId,
  NumGroups,
  ChunkSize,  ///< Indices that one work-item of a mapped kernel covers. Only for the host.
};

struct Expr;
struct Linkage;
using ExprPtr = std::shared_ptr<const Expr>;

struct Expr {
  Op op = Op::Constant;
  const Type* type = nullptr;
  std::vector<ExprPtr> operands;
  int index = 0;
  Query query = Query::GlobalId;
  /// Proven by range analysis: the operation does not overflow, and the value is an int32's.
  bool no_wrap = false;
  bool fits_int32 = false;
  Number value;
  const Builtin* builtin = nullptr;
  std::string text;
  std::shared_ptr<const Linkage> linkage;

  [[nodiscard]] const ExprPtr& operator[](std::size_t i) const { return operands[i]; }
  [[nodiscard]] bool is_constant() const { return op == Op::Constant; }
};

// The factories fold constants and trivial identities, so they may return another kind of node.

ExprPtr constant(Number value);
/// `value` as any number type, wrapped if need be.
ExprPtr constant(const Type* type, Int128 value);
ExprPtr float_constant(const Type* type, double value);
ExprPtr index_constant(std::int64_t value);
ExprPtr boolean(bool value);
/// A Read, Outer, Table or Argument.
ExprPtr leaf(Op op, const Type* type, int index);
ExprPtr query(Query which, int dimension);
/// An Extent, Stride or Origin.
ExprPtr measure(Op op, ExprPtr array, int axis);
ExprPtr load(ExprPtr array, const std::vector<ExprPtr>& indices);
/// A number in an array of records, which are never values themselves. `path` has one byte for
/// each level of nesting, the field's index, and becomes the Load's `text`. `indices` are the
/// array's, then those of each sub-array on the path.
ExprPtr load_field(ExprPtr array, const std::vector<ExprPtr>& indices, std::string path);
/// Also spreads a scalar over a vector type.
ExprPtr convert(ExprPtr operand, const Type* type);
ExprPtr convert(ExprPtr operand, Scalar scalar);
ExprPtr bitcast(ExprPtr operand, const Type* type);
ExprPtr complex(ExprPtr real, ExprPtr imag);
/// The Real or Imag of any scalar.
ExprPtr part(Op which, ExprPtr operand);
ExprPtr unary(Op op, ExprPtr operand);
ExprPtr binary(Op op, ExprPtr left, ExprPtr right);
/// A binary operation that is known not to overflow.
ExprPtr exact(Op op, ExprPtr left, ExprPtr right);
ExprPtr select(ExprPtr condition, ExprPtr if_true, ExprPtr if_false);
ExprPtr vector(const Type* type, std::vector<ExprPtr> parts);
ExprPtr swizzle(ExprPtr operand, std::string lanes);
ExprPtr lane(ExprPtr operand, int which);
ExprPtr insert(ExprPtr into, ExprPtr value, std::string lanes);
ExprPtr intrinsic(const Builtin& builtin, const Type* type, std::vector<ExprPtr> operands);
/// A built-in whose result has the type of its first operand.
ExprPtr intrinsic(std::string_view name, std::vector<ExprPtr> operands);
ExprPtr address(ExprPtr place, const Type* pointer);
ExprPtr call(int function, const Type* type, std::vector<ExprPtr> operands);
ExprPtr external(std::string name, const Type* type, std::vector<ExprPtr> operands);
ExprPtr pointer(const Expr& element, bool is_written);
ExprPtr offset(const Expr& element);
ExprPtr verbatim(std::string text);
ExprPtr member(ExprPtr whole, int index);
/// `members` has a null for each one that is left out.
ExprPtr make_struct(const Type* type, const std::vector<ExprPtr>& members);

/// The same operation on other operands, folded again. Keeps what range analysis proved.
ExprPtr rebuild(const ExprPtr& expr, std::vector<ExprPtr> operands);
ExprPtr with_proofs(const ExprPtr& expr, bool no_wrap, bool fits_int32);

bool is_comparison(Op op);
/// The comparison that is true exactly when `op` is false, for integers.
Op negated(Op comparison);
/// The comparison with its operands exchanged.
Op mirrored(Op comparison);

/// Structural equality, proofs aside.
bool same(const Expr& a, const Expr& b);
/// The value of an integer or bool constant.
std::optional<Int128> constant_integer(const Expr& expr);
bool is_constant(const Expr& expr, Int128 value);
/// Whether it is so cheap that it needs no name when it is used twice.
bool is_atom(const Expr& expr);

}  // namespace clyth::ir
