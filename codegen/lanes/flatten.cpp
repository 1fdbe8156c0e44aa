#include "codegen/lanes/flatten.hpp"

#include <algorithm>
#include <map>

#include "codegen/legalize.hpp"
#include "codegen/names.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/passes/inline.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen::lanes {
namespace {

using namespace ir;
using Role = Variable::Role;

/// Larger code would keep the driver's compiler busy for seconds. Copies cost it little, and code
/// with classes has many, so only operations count.
constexpr int kMostOperations = 2304;
constexpr std::int64_t kMostPrivateBytes = 1 << 16;

/// Whether it is `vload4`, say, for the stem "vload".
bool is_vector_access(const Expr& expr, std::string_view stem) {
  return expr.op == Op::External && expr.text.starts_with(stem) &&
         expr.text.find_first_not_of("0123456789", stem.size()) == std::string::npos;
}

bool is_known(const Expr& expr) {
  if ((!expr.type->is_number() && !expr.type->is_array()) || expr.type->is_image()) return false;
  if (expr.linkage) return false;
  switch (expr.op) {
    case Op::Constant:
    case Op::Read:
    case Op::Table:
    case Op::Query:
    case Op::Address:
    case Op::Vector:
    case Op::Swizzle:
    case Op::Insert:
    case Op::Call: return true;
    case Op::Load: return expr.type->dtype.record == nullptr;
    case Op::Intrinsic: return expr.builtin->effect == BuiltinEffect::None;
    case Op::External: return is_vector_access(expr, "vload");
    default: return expr.op >= Op::Convert && expr.op <= Op::Select;
  }
}

bool is_flag(const Type& array) { return array.rank() == 0 && array.space == Space::Private; }

/// `if (a) if (b)`, as a chain of generators gives, costs lanes two branches and `a && b` one.
void merge_tests(If& outer) {
  const If* inner = outer.then.size() == 1 ? outer.then[0].as<If>() : nullptr;
  if (inner == nullptr || !outer.orelse.empty() || !inner->orelse.empty() ||
      any_node(*inner->condition, &is_unsafe) || any_stmt(inner->then, &raises)) {
    return;
  }
  outer = If{binary(Op::And, outer.condition, inner->condition), inner->then};
}

class Flattener {
 public:
  Flattener(Program& program, int lanes)
      : program_(program), kernel_(program.kernel()), lanes_(lanes) {}

  Flattened run(const For& loop) {
    result_.first_variable = static_cast<VarId>(kernel_.variables.size());
    Frame frame{&kernel_};
    walk(loop.body, [&](const Stmt& stmt) {
      for_each_target(stmt, [&](VarId id) {
        if (kernel_.variables[id].role == Role::Parameter) throw Declined();
        own(id, frame);
      });
    });
    result_.counter = own(loop.counter, frame);
    result_.lane = kernel_.add_variable("lane", number_type(Scalar::Int32), Role::Named);
    Block block{kernel_.add_label()};
    frame.exit = block.label;
    frame.outermost = loop.label;
    copy(loop.body, frame, block.body);
    result_.body.push_back({std::move(block)});
    return std::move(result_);
  }

 private:
  /// One call of a function, or the iteration itself.
  struct Frame {
    const Function* function = nullptr;
    std::map<VarId, ExprPtr> variables;
    std::map<Label, Label> labels;
    std::vector<VarId> results;
    Label exit = -1;
    Label outermost = -1;  ///< The loop whose `continue` goes to `exit`.
    Label shortcut = -1;   ///< If set, where every Return but the last goes, with no results.
  };

  VarId add_variable(std::string name, const Type* type) {
    return kernel_.add_variable(std::move(name), type, Role::Named);
  }

  /// The copy of a variable.
  VarId own(VarId id, Frame& frame) {
    ExprPtr& known = frame.variables[id];
    if (known) return known->index;
    Variable variable = frame.function->variables[id];
    variable.name = legal_name(variable.name);  // so that it joins no struct
    variable.is_implicit = false;
    if (variable.role != Role::Storage) {
      variable.role = Role::Named;
    } else if (variable.type->space != Space::Private) {
      throw Declined();
    } else if (!is_flag(*variable.type)) {
      const std::int64_t size = variable.type->size() * lanes_;
      result_.private_bytes += size * padded_size(variable.type->dtype);
      if (result_.private_bytes > kMostPrivateBytes) throw Declined();
      variable.type = array_type(variable.type->dtype, Space::Private, {size});
    }
    kernel_.variables.push_back(std::move(variable));
    known = kernel_.read(static_cast<VarId>(kernel_.variables.size()) - 1);
    return known->index;
  }

  ExprPtr read(const ExprPtr& expr, Frame& frame) {
    const bool is_private = expr->type->is_array() && expr->type->space == Space::Private;
    if (!frame.variables.contains(expr->index)) {
      if (frame.function == &kernel_ && !is_private) return expr;
      own(expr->index, frame);
    }
    return frame.variables[expr->index];
  }

  /// The Load of an element. In a private array the lanes' elements alternate.
  ExprPtr element(const Expr& place, Frame& frame, Body& out, bool adds_lane = true) {
    const Type& array = *place[0]->type;
    if (place.op != Op::Load || !is_known(place) || array.rank() == 0) throw Declined();
    if (!place.text.empty()) {
      if (array.space == Space::Private || array.rank() > 1) throw Declined();
      return map_operands(std::make_shared<const Expr>(place),
                          [&](const ExprPtr& e) { return copy(e, frame, out); });
    }
    ExprPtr pointer = copy(place[0], frame, out);
    ExprPtr offset = copy(place[1], frame, out);
    for (int axis = 1; axis < array.rank(); ++axis) {
      offset = exact(Op::Add, exact(Op::Mul, offset, constant(offset->type, array.shape[axis])),
                     convert(copy(place[axis + 1], frame, out), offset->type));
    }
    if (array.space == Space::Private) {
      offset = exact(Op::Mul, offset, constant(offset->type, lanes_));
      if (adds_lane)
        offset = exact(Op::Add, offset, convert(kernel_.read(result_.lane), offset->type));
    } else if (array.rank() > 1) {
      const std::vector<ExprPtr> zeros(array.rank(), constant(number_type(Scalar::Int32), 0));
      pointer = address(load(pointer, zeros), array_type(array.dtype, array.space, {kDynamic}));
    }
    return load(pointer, {offset});
  }

  /// Makes a branch of a conditional expression.
  ExprPtr branch(const Expr& expr, Frame& frame, Body& out) {
    const VarId value = add_variable("value", expr.type);
    const bool is_select = expr.op == Op::Select;
    If choice{copy(expr[0], frame, out)};
    out.push_back({Assign{value, is_select ? constant(expr.type, 0) : choice.condition}});
    if (!is_select) choice.condition = kernel_.read(value);
    if (expr.op == Op::Or) choice.condition = unary(Op::Not, choice.condition);
    for (std::size_t i = 1; i < expr.operands.size(); ++i) {
      Body& arm = i == 1 ? choice.then : choice.orelse;
      ExprPtr chosen = copy(expr[i], frame, arm);
      arm.push_back({Assign{value, std::move(chosen)}});
    }
    out.push_back({std::move(choice)});
    return kernel_.read(value);
  }

  std::vector<VarId> inline_call(const Expr& call, Frame& caller, Body& out, Label shortcut = -1) {
    const Function& callee = program_.functions[call.index];
    Frame frame{.function = &callee, .shortcut = shortcut};
    walk(callee.body,
         [&](const Stmt& stmt) { for_each_target(stmt, [&](VarId id) { own(id, frame); }); });
    for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
      ExprPtr argument = copy(call[i], caller, out);
      const VarId id = callee.parameters[i];
      if (argument->operands.empty() && !frame.variables.contains(id)) {
        frame.variables[id] = std::move(argument);
      } else {
        out.push_back({Assign{own(id, frame), std::move(argument)}});
      }
    }
    for (const Type* type : callee.results) frame.results.push_back(add_variable("result", type));
    if (shortcut >= 0 || only_return(callee) != nullptr) {
      copy(callee.body, frame, out);
      return frame.results;
    }
    for (const VarId id : frame.results)
      out.push_back({Assign{id, constant(kernel_.variables[id].type, 0)}});
    Block block{frame.exit = kernel_.add_label()};
    copy(callee.body, frame, block.body);
    out.push_back({std::move(block)});
    return frame.results;
  }

  ExprPtr copy(const ExprPtr& expr, Frame& frame, Body& out) {
    operations_ += expr->operands.empty() ? 0 : 1;
    if (operations_ > kMostOperations || !is_known(*expr)) throw Declined();
    switch (expr->op) {
      case Op::Read: return read(expr, frame);
      case Op::Call: return kernel_.read(inline_call(*expr, frame, out).at(0));
      case Op::Address: return address(element(*(*expr)[0], frame, out, false), expr->type);
      case Op::Load:
        // A flag starts as zero, and `element` refuses stores to it, other than after a fault.
        return is_flag(*(*expr)[0]->type) ? constant(expr->type, 0) : element(*expr, frame, out);
      case Op::External:
        if (expr->operands.back()->type->space == Space::Private) throw Declined();
        break;
      case Op::And:
      case Op::Or:
      case Op::Select: {
        const auto needs_branch = [](const ExprPtr& e) { return any_node(*e, &is_unsafe); };
        if ((*expr)[0]->type->is_scalar() &&
            std::ranges::any_of(std::span(expr->operands).subspan(1), needs_branch)) {
          return branch(*expr, frame, out);
        }
        break;
      }
      default: break;
    }
    return map_operands(expr, [&](const ExprPtr& e) { return copy(e, frame, out); });
  }

  void copy_invoke(const Stmt& stmt, Frame& frame, Body& out, Label shortcut = -1) {
    const Invoke& invoke = *stmt.as<Invoke>();
    const Expr& call = *invoke.call;
    std::vector<VarId> targets;
    for (const VarId id : invoke.targets) targets.push_back(own(id, frame));
    if (call.op == Op::Call) {
      const std::vector<VarId> results = inline_call(call, frame, out, shortcut);
      for (std::size_t i = 0; i < targets.size(); ++i)
        out.push_back({Assign{targets[i], kernel_.read(results[i])}});
      return;
    }
    if (call.linkage) throw Declined();
    const bool is_atomic = is_builtin(call, BuiltinEffect::Atomic);
    const bool stores =
        is_vector_access(call, "vstore") && call.operands.back()->type->space != Space::Private;
    // A loop that reads an atomic's result may be waiting for another lane.
    if (is_atomic ? loops_ > 0 && !targets.empty() : !stores && !raises(stmt)) throw Declined();
    ExprPtr copied =
        map_operands(invoke.call, [&](const ExprPtr& e) { return copy(e, frame, out); });
    out.push_back({Invoke{std::move(targets), std::move(copied)}, stmt.span});
  }

  Label copy_label(Label label, Frame& frame) { return frame.labels[label] = kernel_.add_label(); }

  void copy_loop_body(const Body& body, Frame& frame, Body& out) {
    ++loops_;
    copy(body, frame, out);
    --loops_;
  }

  void copy(const Stmt& stmt, Frame& frame, Body& out) {
    const auto add = [&](Stmt::Node node) { out.push_back({std::move(node), stmt.span}); };
    const auto value = [&](const ExprPtr& expr) { return copy(expr, frame, out); };
    std::visit(Cases{
                   [&](const Assign& s) {
                     add(Assign{own(s.target, frame), value(s.value)});
                   },
                   [&](const Store& s) {
                     const ExprPtr place = element(element_of(s), frame, out);
                     add(Store{s.place->op == Op::Load ? place : swizzle(place, s.place->text),
                               value(s.value)});
                   },
                   [&](const Invoke&) { copy_invoke(stmt, frame, out); },
                   [&](const If& s) {
                     If copied{value(s.condition)};
                     if (copied.condition->is_constant())
                       return copy(is_constant(*copied.condition, 1) ? s.then : s.orelse, frame,
                                   out);
                     copy(s.then, frame, copied.then);
                     copy(s.orelse, frame, copied.orelse);
                     merge_tests(copied);
                     add(std::move(copied));
                   },
                   [&](const While& s) {
                     While copied{copy_label(s.label, frame), boolean(true)};
                     const ExprPtr ends = unary(Op::Not, copy(s.condition, frame, copied.body));
                     if (!is_constant(*ends, 0))
                       copied.body.push_back({If{ends, {{Jump{copied.label}}}}});
                     copy_loop_body(s.body, frame, copied.body);
                     add(std::move(copied));
                   },
                   [&](const For& s) {
                     // Two loops may share a counter, which need not vary alike in both.
                     frame.variables.erase(s.counter);
                     For copied{copy_label(s.label, frame),
                                own(s.counter, frame),
                                value(s.start),
                                value(s.stop),
                                value(s.step),
                                s.form};
                     copied.unroll = s.unroll;
                     copy_loop_body(s.body, frame, copied.body);
                     add(std::move(copied));
                   },
                   [&](const Block& s) {
                     Block copied{copy_label(s.label, frame)};
                     copy(s.body, frame, copied.body);
                     add(std::move(copied));
                   },
                   [&](const Jump& s) {
                     if (s.label == frame.outermost && s.is_continue) return add(Jump{frame.exit});
                     if (!frame.labels.contains(s.label)) throw Declined();
                     add(Jump{frame.labels[s.label], s.is_continue});
                   },
                   [&](const Return& s) {
                     if (frame.function == &kernel_) throw Declined();
                     if (frame.shortcut >= 0 && &stmt != &frame.function->body.back())
                       return add(Jump{frame.shortcut});
                     for (std::size_t i = 0; i < s.values.size(); ++i)
                       add(Assign{frame.results[i], value(s.values[i])});
                     if (frame.exit >= 0) add(Jump{frame.exit});
                   },
                   [](const auto&) { throw Declined(); },
               },
               stmt.node);
  }

  void copy(const Body& body, Frame& frame, Body& out) {
    for (std::size_t i = 0; i < body.size(); ++i) {
      const Stmt& stmt = body[i];
      if (i + 1 < body.size() && early_returns_skip(program_, *frame.function, stmt, body[i + 1])) {
        Block block{kernel_.add_label()};
        copy_invoke(stmt, frame, block.body, block.label);
        copy(body[++i], frame, block.body);
        out.push_back({std::move(block), stmt.span});
        continue;
      }
      copy(stmt, frame, out);
      // Once one lane has failed, what the others compute no longer matters.
      if (raises(stmt)) return out.push_back({Return{}, stmt.span});
    }
  }

  const Program& program_;
  Function& kernel_;
  const int lanes_;
  Flattened result_;
  int operations_ = 0;
  int loops_ = 0;
};

}  // namespace

Flattened flatten(Program& program, const For& loop, int lanes) {
  return Flattener(program, lanes).run(loop);
}

bool is_unsafe(const Expr& expr) {
  const bool divides = expr.op >= Op::FloorDivide && expr.op <= Op::Remainder;
  return expr.op == Op::Load || expr.op == Op::Call || expr.op == Op::External ||
         (divides && !expr[1]->is_constant());
}

bool raises(const Stmt& stmt) {
  const auto* invoke = stmt.as<Invoke>();
  return invoke != nullptr && invoke->call->op == Op::External &&
         invoke->call->text.starts_with("py_raise_");
}

}  // namespace clyth::codegen::lanes
