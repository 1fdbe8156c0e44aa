#include "ir/dump.hpp"

#include <fmt/core.h>

#include <array>

#include "ir/linkage.hpp"
#include "ir/record.hpp"

namespace clyth::ir {
namespace {

using Namer = Callback<std::string(int)>;

/// An operator's sign, or the name of a function.
std::string_view spelling(Op op) {
  switch (op) {
    case Op::Constant:
    case Op::Read:
    case Op::Argument:
    case Op::Query:
    case Op::Load:
    case Op::Intrinsic:
    case Op::Verbatim:
    case Op::External: return "";
    case Op::CeilLog2: return "ceil_log2";
    case Op::Multiplier: return "multiplier";
    case Op::Member: return "member";
    case Op::Struct: return "struct";
    case Op::Pointer: return "pointer";
    case Op::Offset: return "offset";
    case Op::Outer: return "outer";
    case Op::Table: return "table";
    case Op::Extent: return "shape";
    case Op::Stride: return "strides";
    case Op::Origin: return "origin";
    case Op::Address: return "address";
    case Op::Convert: return "convert";
    case Op::Bitcast: return "bitcast";
    case Op::Complex: return "complex";
    case Op::Real: return "real";
    case Op::Imag: return "imag";
    case Op::Negate: return "negate";
    case Op::Abs: return "abs";
    case Op::Invert: return "invert";
    case Op::Not: return "not";
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Mul: return "*";
    case Op::Divide: return "/";
    case Op::FloorDivide: return "//";
    case Op::Modulo: return "%";
    case Op::Quotient: return "quotient";
    case Op::Remainder: return "remainder";
    case Op::Power: return "**";
    case Op::Ratio: return "ratio";
    case Op::Order: return "order";
    case Op::ShiftLeft: return "<<";
    case Op::ShiftRight: return ">>";
    case Op::BitAnd: return "&";
    case Op::BitOr: return "|";
    case Op::BitXor: return "^";
    case Op::Min: return "min";
    case Op::Max: return "max";
    case Op::WrapIndex: return "wrap";
    case Op::And: return "&&";
    case Op::Or: return "||";
    case Op::Equal: return "==";
    case Op::NotEqual: return "!=";
    case Op::Less: return "<";
    case Op::LessEqual: return "<=";
    case Op::Greater: return ">";
    case Op::GreaterEqual: return ">=";
    case Op::Below: return "below";
    case Op::Select: return "select";
    case Op::Vector: return "vector";
    case Op::Swizzle: return "swizzle";
    case Op::Insert: return "insert";
    case Op::Call: return "call";
  }
  return "";
}

std::string dump_all(std::span<const ExprPtr> exprs, Namer name_of) {
  std::string text;
  for (const ExprPtr& expr : exprs) text += (text.empty() ? "" : ", ") + dump(*expr, name_of);
  return text;
}

class Writer {
 public:
  explicit Writer(const Function& function) : function_(function) {}

  std::string run() {
    std::string parameters;
    for (const VarId id : function_.parameters) {
      parameters += (parameters.empty() ? "" : ", ") + declaration(id);
    }
    text_ = fmt::format("{}({})", function_.name, parameters);
    for (const Type* result : function_.results) text_ += " -> " + result->name();
    text_ += '\n';
    write(function_.body, 1);
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::string name(int id) const {
    return fmt::format("{}#{}", function_.variables[id].name, id);
  }

  [[nodiscard]] std::string declaration(VarId id) const {
    constexpr std::array kSpaces{"global ", "local ", "constant ", "private ", "", "", ""};
    const Type* type = function_.variables[id].type;
    return fmt::format("{}: {}{}", name(id),
                       type->is_array() ? kSpaces[static_cast<int>(type->space)] : "",
                       type->name());
  }

  [[nodiscard]] std::string show(std::span<const ExprPtr> exprs) const {
    return dump_all(exprs, [&](int id) {
      return function_.variables[id].role == Variable::Role::Storage ? "<" + declaration(id) + ">"
                                                                     : name(id);
    });
  }
  [[nodiscard]] std::string show(const ExprPtr& expr) const { return show({&expr, 1}); }

  [[nodiscard]] std::string head(const Stmt& stmt) const {
    return std::visit(
        Cases{
            [&](const Assign& s) {
              return fmt::format("{} = {}", declaration(s.target), show(s.value));
            },
            [&](const Store& s) { return fmt::format("{} = {}", show(s.place), show(s.value)); },
            [&](const Invoke& s) {
              std::string targets;
              for (const VarId id : s.targets) targets += declaration(id) + ", ";
              return fmt::format("{}invoke {}", targets, show(s.call));
            },
            [&](const Check& s) {
              return fmt::format("check {} else fault{}({})", show(s.condition), s.fault,
                                 show(s.values));
            },
            [&](const If& s) { return "if " + show(s.condition); },
            [&](const While& s) {
              return fmt::format("L{}: while {}", s.label, show(s.condition));
            },
            [&](const For& s) {
              constexpr std::array kForms{"range", "up", "down"};
              return fmt::format("L{}: for {} in {}({}, {}, {})", s.label, declaration(s.counter),
                                 kForms[static_cast<int>(s.form)], show(s.start), show(s.stop),
                                 show(s.step));
            },
            [&](const Block& s) { return fmt::format("L{}: block", s.label); },
            [&](const Jump& s) {
              return fmt::format("{} L{}", s.is_continue ? "continue" : "break", s.label);
            },
            [&](const Return& s) {
              return s.values.empty() ? "return" : "return " + show(s.values);
            },
            [&](const Declare& s) { return "declare " + declaration(s.variable); },
        },
        stmt.node);
  }

  void write(const Body& body, std::size_t depth) {
    for (const Stmt& stmt : body) {
      text_.append(2 * depth, ' ').append(head(stmt)) += '\n';
      const auto* branch = stmt.as<If>();
      for_each_body(stmt, [&](const Body& inner) {
        if (branch != nullptr && &inner == &branch->orelse && !inner.empty()) {
          text_.append(2 * depth, ' ') += "else\n";
        }
        write(inner, depth + 1);
      });
    }
  }

  const Function& function_;
  std::string text_;
};

/// Functions that dump alike are merged, so what a call prints or links to must show.
std::string dump_linkage(const Expr& expr) {
  if (!expr.linkage) return {};
  const std::string& source = expr.linkage->source;
  if (!is_print(expr)) return fmt::format("<{:x}>", std::hash<std::string>()(source));
  return fmt::format("<{}>", expr.linkage->output->dump());
}

}  // namespace

std::string dump(const Expr& expr, Namer name_of) {
  constexpr std::array kQueries{"global_id", "global_size", "global_offset",
                                "work_dim",  "local_id",    "local_size",
                                "group_id",  "num_groups",  "chunk_size"};
  const std::string_view sign = spelling(expr.op);
  const auto operands = [&] { return dump_all(expr.operands, name_of); };
  switch (expr.op) {
    case Op::Constant:
      if (expr.type->is(Scalar::Int64) || expr.type->is(Scalar::Bool)) return expr.value.str();
      return fmt::format("{}({})", expr.type->name(), expr.value.str());
    case Op::Read:
    case Op::Argument: return name_of(expr.index);
    case Op::Query:
      return fmt::format("{}[{}]", kQueries[static_cast<int>(expr.query)], expr.index);
    case Op::Extent:
    case Op::Stride: return fmt::format("{}.{}[{}]", operands(), sign, expr.index);
    case Op::Load: {
      std::string text =
          fmt::format("{}[{}]", dump(*expr[0], name_of), dump_all(array_indices(expr), name_of));
      auto rest = std::span(expr.operands).subspan(1 + array_indices(expr).size());
      for (const Field* field : fields_on(expr[0]->type->dtype, expr.text)) {
        text += "." + field->name;
        if (!field->shape.empty())
          text += "[" + dump_all(rest.first(field->shape.size()), name_of) + "]";
        rest = rest.subspan(field->shape.size());
      }
      return text;
    }
    case Op::Convert:
    case Op::Bitcast:
    case Op::Vector: return fmt::format("{}<{}>({})", sign, expr.type->name(), operands());
    case Op::Swizzle:
    case Op::Insert: {
      std::string lanes;
      for (const char lane : expr.text) lanes += fmt::format("{:x}", static_cast<int>(lane));
      return fmt::format("{}<{}>({})", sign, lanes, operands());
    }
    case Op::Intrinsic: return fmt::format("{}({})", expr.builtin->name, operands());
    case Op::Verbatim: return expr.text;
    case Op::External: return fmt::format("{}{}({})", expr.text, dump_linkage(expr), operands());
    case Op::Outer:
    case Op::Table:
    case Op::Call: return fmt::format("{}{}({})", sign, expr.index, operands());
    default: break;
  }
  // A mark shows that the operation cannot overflow.
  const std::string_view mark = expr.no_wrap ? "!" : "";
  if (sign[0] >= 'a' && sign[0] <= 'z') return fmt::format("{}{}({})", sign, mark, operands());
  return fmt::format("({} {}{} {})", dump(*expr[0], name_of), sign, mark, dump(*expr[1], name_of));
}

std::string dump(const Function& function) { return Writer(function).run(); }

std::string dump(const Program& program) {
  std::string text;
  for (const int index : callees_first(program)) {
    text += fmt::format("{} {}\n", index == 0 ? "kernel" : fmt::format("function{}", index),
                        dump(program.functions[index]));
  }
  return text;
}

}  // namespace clyth::ir
