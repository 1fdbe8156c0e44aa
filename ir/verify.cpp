#include "ir/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/analysis/effects.hpp"
#include "ir/record.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

bool is_whole_record(const Expr& expr) {
  return expr.op == Op::Load && expr[0]->type->dtype.record != nullptr &&
         (expr.text.empty() ||
          fields_on(expr[0]->type->dtype, expr.text).back()->dtype.record != nullptr);
}

class Verifier {
 public:
  Verifier(const Program& program, const Function& function, std::string_view pass)
      : program_(program), function_(function), pass_(pass), span_(function.span) {}

  void run() {
    for (const VarId id : function_.parameters) {
      expect(variable(id).role == Variable::Role::Parameter, "a parameter has another role");
    }
    verify(function_.body);
    span_ = function_.span;
    expect(function_.results.empty() || !falls_through(function_.body),
           "a function with results reaches its end");
  }

 private:
  void expect(bool holds, std::string_view problem) const {
    if (holds) return;
    throw CompileError(error_at(span_, fmt::format("internal error after '{}': {}", pass_, problem),
                                "this is a fault in clyth; please report it with this kernel"));
  }

  [[nodiscard]] const Variable& variable(VarId id) const {
    expect(id >= 0 && id < std::ssize(function_.variables), "a variable does not exist");
    return function_.variables[id];
  }

  void verify_call(const Expr& call) const {
    expect(call.index > 0 && call.index < std::ssize(program_.functions),
           "a callee does not exist");
    const Function& callee = program_.functions[call.index];
    expect(std::ranges::equal(
               call.operands, callee.parameters,
               [&](const ExprPtr& e, VarId id) { return e->type == callee.variables[id].type; }),
           "arguments differ from parameters");
    expect(call.type == (callee.results.size() == 1 ? callee.results[0] : void_type()),
           "a call has another type than its function");
  }

  void verify_intrinsic(const Expr& call) const {
    const auto matches = [&](const Overload& overload) {
      return (overload.result ? number_type(*overload.result) : void_type()) == call.type &&
             std::ranges::equal(call.operands, overload.parameters, [](const ExprPtr& e, DType d) {
               return e->type == number_type(d);
             });
    };
    expect(std::ranges::any_of(overloads_of(*call.builtin), matches),
           "a built-in has no such overload");
    expect(call.builtin->effect != BuiltinEffect::Atomic || call[0]->op == Op::Load,
           "an atomic has no element");
    expect(call.builtin->effect != BuiltinEffect::Atomic || is_aligned(*call[0]),
           "an atomic's element is not aligned");
  }

  void verify_load(const Expr& load) const {
    DType reached = load[0]->type->dtype;
    std::size_t indices = load[0]->type->shape.size();
    for (const Field* field : fields_on(reached, load.text)) {
      reached = field->dtype;
      indices += field->shape.size();
    }
    // Legalization indexes the lanes of a vector in a record.
    if (!load.text.empty() && reached.lanes > load.type->lanes()) ++indices;
    expect(load.operands.size() == indices + 1, "a load lacks indices");
    for (const ExprPtr& index : std::span(load.operands).subspan(1)) {
      expect(index->type->is(Scalar::Int64) || index->type->is(Scalar::Int32), "a mistyped index");
    }
  }

  void verify_operator(const Expr& expr) const {
    const Type* type = expr[0]->type;
    expect(type->is_number(), "an operand is not a number");
    expect(expr.op == Op::Order || expr.operands.back()->type == type, "operands differ in type");
    const bool is_linear = expr.op == Op::Add || expr.op == Op::Sub || expr.op == Op::Negate;
    expect(is_linear || !is_complex(type->scalar()), "complex numbers have no such operation");
    const bool is_real = is_float(type->scalar());
    const bool is_logical = expr.op == Op::Not || expr.op == Op::And || expr.op == Op::Or;
    expect(!is_logical || type->is(Scalar::Bool), "logic on something other than bools");
    expect(expr.op != Op::Divide || is_real, "a float operation on integers");
    const bool needs_integers = (expr.op >= Op::Quotient && expr.op <= Op::WrapIndex) ||
                                expr.op == Op::Invert || expr.op == Op::Below;
    expect(!needs_integers || !is_real, "an integer operation on floats");
    if (expr.op == Op::Ratio || expr.op == Op::Order) return;
    const bool compares = is_comparison(expr.op) || expr.op == Op::Below;
    expect(expr.type == (compares ? mask_type(type) : type), "a result has the wrong type");
  }

  void verify(const Expr& expr, bool may_have_effects = false) const {
    for (const ExprPtr& operand : expr.operands) {
      verify(*operand);
      expect(expr.op == Op::Address || !is_whole_record(*operand), "a record is used as a value");
    }
    switch (expr.op) {
      case Op::Constant: return expect(expr.type->is(expr.value.scalar), "a mistyped constant");
      case Op::Read:
        expect(!counters_.contains(expr.index) || counters_.at(expr.index),
               "a counter is read outside its loop");
        return expect(expr.type == variable(expr.index).type, "a mistyped read");
      case Op::Table:
        return expect(expr.type == program_.tables.at(expr.index).type, "a mistyped table");
      case Op::Outer:
      case Op::Argument:
      case Op::Stride:
      case Op::Origin: return expect(false, "an expression that has no place in a function");
      case Op::Extent: return expect(expr.index < expr[0]->type->rank(), "no such axis");
      case Op::Load: return verify_load(expr);
      case Op::Convert: return expect(expr.type->lanes() == expr[0]->type->lanes(), "lanes differ");
      case Op::Complex:
      case Op::Real:
      case Op::Imag:
        return expect(expr.op == Op::Complex ? expr[0]->type->is(part_of(expr.type->scalar()))
                                             : expr.type->is(part_of(expr[0]->type->scalar())),
                      "a mistyped part of a complex number");
      case Op::Bitcast:
        return expect(expr.type->dtype.size() == expr[0]->type->dtype.size(), "sizes differ");
      case Op::Select:
        expect(expr[0]->type->is(Scalar::Bool) || expr[0]->type == mask_type(expr.type),
               "a mistyped condition");
        return expect(expr[1]->type == expr.type && expr[2]->type == expr.type,
                      "arms differ in type");
      case Op::Intrinsic:
        expect(may_have_effects || expr.builtin->effect == BuiltinEffect::None,
               "an effect inside an expression");
        return verify_intrinsic(expr);
      case Op::Call: return verify_call(expr);
      case Op::Member:
        return expect(expr.type == expr[0]->type->members.at(expr.index).type, "a mistyped member");
      case Op::Struct:
        return expect(std::ranges::equal(expr.operands, expr.text,
                                         [&](const ExprPtr& e, char i) {
                                           return e->type == expr.type->members.at(i).type;
                                         }),
                      "a mistyped struct");
      case Op::Query:
      case Op::Address:
      case Op::Vector:
      case Op::Swizzle:
      case Op::Insert:
      case Op::Pointer:
      case Op::Offset:
      case Op::Verbatim:
      case Op::External: return;
      default: return verify_operator(expr);
    }
  }

  void verify_jump(const Jump& jump) const {
    const auto target =
        std::ranges::find(open_, jump.label, [](const Stmt* s) { return label_of(*s); });
    expect(target != open_.end(), "a jump to nothing that encloses it");
    expect(!jump.is_continue || (*target)->as<Block>() == nullptr, "'continue' of a block");
  }

  void verify_head(const Stmt& stmt) const {
    const auto is_test = [&](const ExprPtr& e) {
      expect(e->type->is(Scalar::Bool), "a mistyped condition");
    };
    std::visit(
        Cases{
            [&](const Assign& s) {
              expect(variable(s.target).type == s.value->type, "a mistyped assignment");
              expect(s.value->op != Op::Insert ||
                         (reads(*(*s.value)[0], s.target) && (*s.value)[0]->op == Op::Read),
                     "lanes are inserted into another vector");
            },
            [&](const Store& s) {
              expect(element_of(s).op == Op::Load && s.place->type == s.value->type, "a bad store");
            },
            [&](const Invoke& s) {
              if (s.call->op != Op::Call || s.targets.empty()) return;
              expect(std::ranges::equal(
                         s.targets, program_.functions[s.call->index].results,
                         [&](VarId id, const Type* t) { return variable(id).type == t; }),
                     "targets differ from results");
            },
            [&](const Check& s) {
              is_test(s.condition);
              expect(s.values.size() + 1 >= program_.faults.at(s.fault).message.size(),
                     "a message lacks values");
            },
            [&](const If& s) { is_test(s.condition); },
            [&](const While& s) { is_test(s.condition); },
            [&](const For& s) {
              for_each_expr(stmt, [&](const ExprPtr& e) {
                expect(e->type == variable(s.counter).type,
                       "a bound has another type than its counter");
              });
            },
            [&](const Jump& s) { verify_jump(s); },
            [&](const Return& s) {
              expect(
                  std::ranges::equal(s.values, function_.results,
                                     [](const ExprPtr& e, const Type* t) { return e->type == t; }),
                  "a mistyped return");
            },
            [](const Block&) {},
            [](const Declare&) {},
        },
        stmt.node);
  }

  void verify(const Body& body) {
    for (const Stmt& stmt : body) {
      if (stmt.span.file != nullptr) span_ = stmt.span;
      for_each_expr(stmt, [&](const ExprPtr& e) { verify(*e, stmt.as<Invoke>() != nullptr); });
      verify_head(stmt);
      open_.push_back(&stmt);
      const auto* loop = stmt.as<For>();
      if (loop != nullptr) counters_[loop->counter] = true;
      for_each_body(stmt, [&](const Body& inner) { verify(inner); });
      if (loop != nullptr) counters_[loop->counter] = false;
      open_.pop_back();
    }
  }

  const Program& program_;
  const Function& function_;
  std::string_view pass_;
  Span span_;
  std::vector<const Stmt*> open_;
  std::map<VarId, bool> counters_;  ///< Whether each one's loop is open.
};

}  // namespace

void verify(const Program& program, std::string_view pass) {
  for (const int index : callees_first(program)) {
    Verifier(program, program.functions[index], pass).run();
  }
}

}  // namespace clyth::ir
