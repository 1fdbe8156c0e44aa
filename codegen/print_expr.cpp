#include "codegen/print_expr.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include "ir/analysis/effects.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

/// C's precedences, loosest first.
enum class Level : std::uint8_t {
  Any,
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Ordering,
  Shift,
  Sum,
  Product,
  Prefix,
  Primary
};

struct Text {
  std::string text;
  Level level = Level::Primary;
};

struct Operator {
  std::string_view sign;
  Level level = Level::Any;
};

Operator operator_of(Op op) {
  switch (op) {
    case Op::Add: return {"+", Level::Sum};
    case Op::Sub: return {"-", Level::Sum};
    case Op::Mul: return {"*", Level::Product};
    case Op::Divide:
    case Op::Quotient: return {"/", Level::Product};
    case Op::Remainder: return {"%", Level::Product};
    case Op::ShiftLeft: return {"<<", Level::Shift};
    case Op::ShiftRight: return {">>", Level::Shift};
    case Op::BitAnd: return {"&", Level::BitAnd};
    case Op::BitOr: return {"|", Level::BitOr};
    case Op::BitXor: return {"^", Level::BitXor};
    case Op::And: return {"&&", Level::And};
    case Op::Or: return {"||", Level::Or};
    case Op::Equal: return {"==", Level::Equality};
    case Op::NotEqual: return {"!=", Level::Equality};
    case Op::Less: return {"<", Level::Ordering};
    case Op::LessEqual: return {"<=", Level::Ordering};
    case Op::Greater: return {">", Level::Ordering};
    case Op::GreaterEqual: return {">=", Level::Ordering};
    default: return {};
  }
}

std::string at_least(Level level, const Text& operand) {
  return operand.level < level ? "(" + operand.text + ")" : operand.text;
}

/// Parenthesizes also where C does not need it but compilers warn and readers hesitate.
std::string operand_of(Level parent, const Text& operand, bool is_right) {
  const bool is_binary = operand.level > Level::Conditional && operand.level < Level::Prefix;
  const bool is_bitwise =
      (parent >= Level::BitOr && parent <= Level::BitAnd) || parent == Level::Shift;
  const bool compares = parent == Level::Equality || parent == Level::Ordering;
  const bool is_unclear = (is_bitwise && is_binary && operand.level != parent) ||
                          (parent == Level::Or && operand.level == Level::And) ||
                          (compares && (operand.level <= Level::Shift || operand.text[0] == '!'));
  const bool regroups =
      is_right && operand.level == parent && parent != Level::And && parent != Level::Or;
  return is_unclear || regroups ? "(" + operand.text + ")" : at_least(parent, operand);
}

Text literal(const Number& number) {
  std::string text = c_literal(number);
  const bool has_prefix = text[0] == '-' || text[0] == '(';
  return {std::move(text), has_prefix ? Level::Prefix : Level::Primary};
}

std::string lane_names(const Type& vector, const std::string& lanes) {
  std::string text = vector.lanes() <= 4 ? "." : ".s";
  for (const char lane : lanes)
    text += (vector.lanes() <= 4 ? "xyzw" : "0123456789abcdef")[static_cast<int>(lane)];
  return text;
}

/// An integer made wider, which C does unasked wherever it meets the wider type.
bool is_widening(const Expr& expr) {
  return expr.op == Op::Convert && expr.type->is_integer() && !is_float(expr[0]->type->scalar()) &&
         holds(expr.type->scalar(), expr[0]->type->scalar());
}

bool is_wide_unsigned(const Type& type) {
  return type.is(Scalar::UInt32) || type.is(Scalar::UInt64);
}

bool is_splat(const Expr& expr) { return expr.op == Op::Vector && expr.operands.size() == 1; }

class Printer {
 public:
  explicit Printer(const ExprPrinter& names) : names_(names) {}

  [[nodiscard]] Text print(const Expr& expr) const {
    switch (expr.op) {
      case Op::Constant: return literal(expr.value);
      case Op::Read:
        if (is_reference(expr)) return {"*" + names_.variables[expr.index], Level::Prefix};
        return {names_.variables[expr.index]};
      case Op::Member:
        return {(is_reference(*expr[0]) ? names_.variables[expr[0]->index] + "->"
                                        : at_least(Level::Primary, print(*expr[0])) + ".") +
                names_.structs.member(*expr[0]->type, expr.index)};
      case Op::Struct:
        return {fmt::format("({}){}", names_.structs.type_name(*expr.type), initializer(expr)),
                Level::Prefix};
      case Op::Table: return {names_.tables[expr.index]};
      case Op::Query: return {"(long)" + query_call(expr), Level::Prefix};
      case Op::Load: return load(expr);
      case Op::Address: return address(*expr[0]);
      case Op::Convert: return conversion(expr);
      case Op::Bitcast: return call("as_" + c_type(*expr.type), expr, true);
      case Op::Negate: return prefix("-", *expr[0]);
      case Op::Invert: return prefix("~", *expr[0]);
      case Op::Not: return prefix("!", *expr[0]);
      case Op::Select:
        return {fmt::format("{} ? {} : {}", at_least(Level::Or, print(*expr[0])),
                            at_least(Level::Or, print(*expr[1])),
                            at_least(Level::Conditional, print(*expr[2]))),
                Level::Conditional};
      case Op::Real:
      case Op::Imag:
        return {at_least(Level::Primary, print(*expr[0])) + (expr.op == Op::Real ? ".x" : ".y")};
      case Op::Complex:
      case Op::Vector:
        return {call("(" + c_type(*expr.type) + ")", expr, true).text, Level::Prefix};
      case Op::Swizzle:
        return {at_least(Level::Primary, print(*expr[0])) + lane_names(*expr[0]->type, expr.text)};
      case Op::Intrinsic:
        if (expr.builtin->effect != BuiltinEffect::None) return fence(expr);
        return call(std::string(expr.builtin->name), expr, true);
      case Op::Call: return call(names_.functions[expr.index], expr, false);
      case Op::Verbatim: return {expr.text};
      case Op::External:
        return call(expr.text, expr,
                    expr.text.starts_with("convert_") || expr.text.starts_with("atom") ||
                        expr.text == "printf");
      default: return binary(expr.op, *expr[0], *expr[1]);
    }
  }

  [[nodiscard]] Text converted(const Expr& expr) const {
    if (is_widening(expr)) return print(*expr[0]);
    if (expr.op == Op::Query) return {query_call(expr)};
    if (expr.op == Op::Convert && expr[0]->op == Op::Query && expr.type->is(Scalar::Int32)) {
      return converted(*expr[0]);
    }
    if (const auto value = constant_integer(expr); value && expr.type->is_integer() &&
                                                   *value > lowest(Scalar::Int32) &&
                                                   *value <= highest(Scalar::Int32)) {
      return literal(Number{Scalar::Int32, false, static_cast<std::int64_t>(*value)});
    }
    return print(expr);
  }

  [[nodiscard]] std::string initializer(const Expr& expr) const {
    if (expr.op != Op::Struct) return converted(expr).text;
    std::string text;
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      if (i > 0) text += ", ";
      if (expr.operands.size() < expr.type->members.size()) {
        const auto index = static_cast<unsigned char>(expr.text[i]);
        text += fmt::format(".{} = ", names_.structs.member(*expr.type, index));
      }
      text += initializer(*expr[i]);
    }
    return "{" + (text.empty() ? "0" : text) + "}";
  }

  /// An operand whose partner already gives the operation its type.
  [[nodiscard]] Text follower(const Expr& expr) const {
    if (is_splat(expr) && size_of(expr.type->scalar()) >= 4) return print(*expr[0]);
    const bool is_unsigned_mix =
        is_unsigned(expr.type->scalar()) && size_of(expr.type->scalar()) >= 4;
    const bool is_implied =
        expr.is_constant() || (is_widening(expr) && !expr[0]->type->is(Scalar::Bool));
    return is_implied && !is_unsigned_mix ? converted(expr) : print(expr);
  }

  [[nodiscard]] Text binary(Op op, const Expr& left, const Expr& right) const {
    const auto [sign, level] = operator_of(op);
    const auto is_follower = [](const Expr& e) {
      return e.is_constant() || is_widening(e) || is_splat(e);
    };
    // Operands narrower than `int` become one anyway.
    const bool both = left.type->is(Scalar::Int32);
    const bool left_follows = both || (level != Level::Shift && !is_follower(right));
    const Text a = left_follows ? follower(left) : print(left);
    const bool wraps = op >= Op::Add && op <= Op::Mul && is_wide_unsigned(*left.type);
    const Text b = wraps && !is_follower(left) ? signed_operand(right)
                   : both || !left_follows     ? follower(right)
                                               : print(right);
    return {fmt::format("{} {} {}", operand_of(level, a, false), sign, operand_of(level, b, true)),
            level};
  }

 private:
  /// The right operand of unsigned arithmetic, which C makes unsigned unasked.
  [[nodiscard]] Text signed_operand(const Expr& expr) const {
    const bool is_recast = expr.op == Op::Convert && expr[0]->type->is_integer() &&
                           size_of(expr[0]->type->scalar()) <= size_of(expr.type->scalar());
    return is_recast ? print(*expr[0]) : expr.is_constant() ? converted(expr) : print(expr);
  }

  [[nodiscard]] bool is_reference(const Expr& expr) const {
    return expr.op == Op::Read && names_.function.variables[expr.index].by_reference;
  }

  static std::string query_call(const Expr& expr) {
    constexpr std::array kNames{"get_global_id", "get_global_size", "get_global_offset",
                                "get_work_dim",  "get_local_id",    "get_local_size",
                                "get_group_id",  "get_num_groups"};
    return fmt::format("{}({})", kNames[static_cast<int>(expr.query)],
                       expr.query == Query::WorkDim ? "" : std::to_string(expr.index));
  }

  static Text fence(const Expr& expr) {
    constexpr std::array kFlags{"0", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
                                "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"};
    return {fmt::format("{}({})", expr.builtin->name, kFlags[expr[0]->value.integer])};
  }

  /// A value that the function holds itself, and whose address it can pass.
  [[nodiscard]] bool is_held(const Expr& array) const {
    return array.op == Op::Read &&
           names_.function.variables[array.index].role == Variable::Role::Storage;
  }

  [[nodiscard]] std::string subscripts(std::span<const ExprPtr> indices) const {
    std::string text;
    for (const ExprPtr& index : indices) {
      const bool is_char = index->op == Op::Convert && size_of((*index)[0]->type->scalar()) == 1 &&
                           !(*index)[0]->type->is(Scalar::UInt8);
      text += "[" + (is_char ? print(*index) : converted(*index)).text + "]";
    }
    return text;
  }

  [[nodiscard]] Text load(const Expr& expr) const {
    std::string text = at_least(Level::Primary, print(*expr[0]));
    auto rest = std::span(expr.operands).subspan(1);
    const auto subscript = [&](std::size_t count) {
      text += subscripts(rest.first(count));
      rest = rest.subspan(count);
    };
    bool is_pointer = expr[0]->type->rank() == 0 && !is_held(*expr[0]);
    if (is_pointer && expr.text.empty()) return {"*" + text, Level::Prefix};
    subscript(expr[0]->type->rank());
    const Record* record = expr[0]->type->dtype.record;
    for (const char step : expr.text) {
      const auto which = static_cast<unsigned char>(step);
      text +=
          (std::exchange(is_pointer, false) ? "->" : ".") + names_.structs.member(*record, which);
      subscript(record->fields[which].shape.size());
      record = record->fields[which].dtype.record;
    }
    return {text + subscripts(rest)};
  }

  [[nodiscard]] Text address(const Expr& place) const {
    if (place.op == Op::Load && place.text.empty() && place.operands.size() == 2 &&
        is_constant(*place[1], 0))
      return print(*place[0]);
    return is_reference(place) ? Text{names_.variables[place.index]} : prefix("&", place);
  }

  [[nodiscard]] Text prefix(std::string_view sign, const Expr& operand) const {
    const Text inner = print(operand);
    const bool would_merge = sign == "-" && inner.text[0] == '-';
    return {std::string(sign) + at_least(would_merge ? Level::Primary : Level::Prefix, inner),
            Level::Prefix};
  }

  [[nodiscard]] Text conversion(const Expr& expr) const {
    if (expr.type->is_vector() || is_complex(expr.type->scalar())) {
      return call("convert_" + c_type(*expr.type), expr, true);
    }
    const Text operand = expr[0]->op == Op::Query ? converted(*expr[0]) : print(*expr[0]);
    return {fmt::format("({}){}", c_type(*expr.type), at_least(Level::Prefix, operand)),
            Level::Prefix};
  }

  /// An overloaded function needs each argument to have exactly its type.
  [[nodiscard]] Text call(std::string name, const Expr& expr, bool is_overloaded) const {
    name += '(';
    for (const ExprPtr& operand : expr.operands) {
      if (&operand != expr.operands.data()) name += ", ";
      if (operand->type->is_array() && operand->type->rank() == 0 && is_held(*operand)) name += '&';
      const bool is_promoted = operand->type->is_scalar() && size_of(operand->type->scalar()) < 4 &&
                               (operand->op == Op::Select || operand->type->is(Scalar::Bool));
      const bool is_exact = is_overloaded || (operand->type->is_vector());
      const Text argument = is_exact ? print(*operand) : converted(*operand);
      name += is_exact && is_promoted
                  ? fmt::format("({})({})", c_type(*operand->type), argument.text)
                  : argument.text;
    }
    return {name + ')'};
  }

  const ExprPrinter& names_;
};

}  // namespace

std::string c_type(const Type& type) {
  if (type.kind == Type::Kind::Void) return "void";
  const std::string_view scalar = opencl_name(type.scalar());
  return type.lanes() == 1 ? std::string(scalar) : fmt::format("{}{}", scalar, type.lanes());
}

std::string c_literal(const Number& number) {
  const Scalar scalar = number.scalar;
  if (scalar == Scalar::Bool) return number.integer != 0 ? "true" : "false";
  if (is_complex(scalar)) {
    return fmt::format("({})({}, {})", opencl_name(scalar),
                       c_literal({part_of(scalar), false, 0, number.real}),
                       c_literal({part_of(scalar), false, 0, number.imag}));
  }
  if (scalar == Scalar::Float16) {
    std::uint16_t bits = 0;
    number.store(&bits);
    return fmt::format("(ushort){:#06x}", bits);
  }
  if (is_float(scalar)) {
    const bool is_single = scalar == Scalar::Float32;
    if (std::isfinite(number.real)) return number.str() + (is_single ? "f" : "");
    const char* name = std::isnan(number.real) ? "NAN" : number.real < 0 ? "-INFINITY" : "INFINITY";
    return fmt::format("{}{}", is_single ? "" : "(double)", name);
  }
  // C has no negative literals, and the most negative number has no positive twin.
  const bool is_lowest = is_signed(scalar) && integer_of(number) == lowest(scalar);
  switch (scalar) {
    case Scalar::Int32: return is_lowest ? "INT_MIN" : number.str();
    case Scalar::Int64: return is_lowest ? "LONG_MIN" : number.str() + "L";
    case Scalar::UInt32: return number.str() + "u";
    case Scalar::UInt64: return number.str() + "UL";
    default: return fmt::format("({}){}", opencl_name(scalar), number.str());
  }
}

std::string ExprPrinter::print(const Expr& expr) const { return Printer(*this).print(expr).text; }

std::string ExprPrinter::print_converted(const Expr& expr) const {
  return Printer(*this).converted(expr).text;
}

std::string ExprPrinter::print_initializer(const Expr& expr) const {
  return Printer(*this).initializer(expr);
}

std::string ExprPrinter::print_binary(Op op, const Expr& left, const Expr& right) const {
  return Printer(*this).binary(op, left, right).text;
}

std::string ExprPrinter::print_assignment(const Expr& place, const Expr& value) const {
  if (value.op == Op::Insert && place.type->is_struct()) {
    ExprPtr part = value[0];
    for (const char index : value.text) part = member(part, index);
    return print_assignment(*part, *value[1]);
  }
  const std::string target = print(place);
  if (value.op == Op::Insert) {
    return fmt::format("{}{} = {}", target, lane_names(*place.type, value.text), print(*value[1]));
  }
  if (value.op == Op::Address && (*value[0])[0]->op == Op::Read && value[0]->operands.size() == 2 &&
      value[0]->text.empty() && same(*(*value[0])[0], place)) {
    return fmt::format("{} += {}", target, print_converted(*(*value[0])[1]));
  }
  // Compound assignment converts back to a narrow type by itself.
  const bool is_narrow = value.op == Op::Convert && place.type->is_integer() &&
                         size_of(place.type->scalar()) < 4 && value[0]->type->is(Scalar::Int32);
  const Expr& update = is_narrow ? *value[0] : value;
  const auto [sign, level] = operator_of(update.op);
  const bool is_compound =
      level >= Level::BitOr && !is_comparison(update.op) &&
      same(is_narrow && is_widening(*update[0]) ? *(*update[0])[0] : *update[0], place);
  if (!is_compound) return fmt::format("{} = {}", target, print_converted(value));
  if (level == Level::Sum && is_constant(*update[1], 1) &&
      (place.op == Op::Read || place.op == Op::Member)) {
    return fmt::format("{0}{1}{1}", target, sign);
  }
  return fmt::format("{} {}= {}", target, sign, Printer(*this).follower(*update[1]).text);
}

}  // namespace clyth::codegen
