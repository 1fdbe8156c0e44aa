// The bound function is compiled as a part of a small kernel that stores its result. That kernel is
// then run symbolically: each branch becomes a choice between values.
#include "driver/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "driver/arguments.hpp"
#include "frontend/check/context.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/walk.hpp"

namespace clyth::driver {
namespace {

using frontend::Value;
using ir::ExprPtr;
using ir::Op;

constexpr std::string_view kHarnessFile = "<bind>";
constexpr std::string_view kHarness = R"(
def number(out, function, arguments):
    out[0] = function(*arguments)

def sizes(out, function, arguments):
    result = function(*arguments)
    for k, size in enumerate(result if isinstance(result, (tuple, list)) else (result,)):
        out[k] = size | 0
)";
/// The host evaluates a formula as a tree, at every launch.
constexpr int kMostNodes = 10'000;

class Tracer {
 public:
  Tracer(const ir::Program& program, ir::Span span, int out)
      : program_(program), span_(span), out_(out), formula_{.location = span.location()} {}

  Formula run() && {
    std::vector<ExprPtr> arguments;
    for (const ir::VarId id : program_.kernel().parameters)
      arguments.push_back(program_.kernel().variables[id].host);
    call(program_.kernel(), arguments);
    return std::move(formula_);
  }

 private:
  struct Frame {
    std::vector<ExprPtr> variables;
    std::vector<ExprPtr> results;
    std::map<ir::Label, ExprPtr> exits;  ///< When each block is left by a jump.
  };

  [[noreturn]] void refuse() const {
    frontend::fail(span_, "a launcher cannot work out this value without the compiler",
                   "use only arithmetic and conditions on numbers and shapes, with no loop");
  }

  ExprPtr require_host(ExprPtr expr) const {
    int nodes = 0;
    const auto is_beyond_host = [&](const ir::Expr& node) {
      const bool is_leaf = node.is_constant() || node.op == Op::Argument || node.op == Op::Extent;
      return ++nodes > kMostNodes || !(is_leaf || ir::is_host_operation(node));
    };
    if (ir::any_node(*expr, is_beyond_host)) refuse();
    return expr;
  }

  ExprPtr value(const ExprPtr& expr, const Frame& frame) const {
    if (expr->op != Op::Read) {
      return require_host(
          ir::map_operands(expr, [&](const ExprPtr& operand) { return value(operand, frame); }));
    }
    if (!frame.variables[expr->index]) refuse();
    return frame.variables[expr->index];
  }

  /// The place keeps its old value on the paths that do not come here.
  void set(ExprPtr& place, const ExprPtr& to) const {
    place = place ? require_host(ir::select(reached_, to, place)) : to;
  }

  std::vector<ExprPtr> call(const ir::Function& function, const std::vector<ExprPtr>& arguments) {
    Frame frame{std::vector<ExprPtr>(function.variables.size()),
                std::vector<ExprPtr>(function.results.size())};
    for (std::size_t i = 0; i < arguments.size(); ++i)
      frame.variables[function.parameters[i]] = arguments[i];
    const ExprPtr entered = reached_;
    run(function.body, frame);
    reached_ = entered;
    if (std::ranges::count(frame.results, nullptr) > 0) refuse();
    return frame.results;
  }

  void run(const ir::Body& body, Frame& frame) {
    for (const ir::Stmt& stmt : body)
      std::visit([&](const auto& node) { this->step(node, frame); }, stmt.node);
  }

  void step(const ir::Assign& assign, Frame& frame) {
    set(frame.variables[assign.target], value(assign.value, frame));
  }

  void step(const ir::Store& store, Frame& frame) {
    const ir::Expr& element = ir::element_of(store);
    const ExprPtr array = value(element[0], frame);
    if (array->op != Op::Argument || array->index != out_) refuse();
    formula_.values.push_back(value(store.value, frame));
  }

  void step(const ir::Invoke& invoke, Frame& frame) {
    if (invoke.call->op != Op::Call) refuse();
    std::vector<ExprPtr> arguments;
    for (const ExprPtr& operand : invoke.call->operands) arguments.push_back(value(operand, frame));
    const std::vector<ExprPtr> results = call(program_.functions[invoke.call->index], arguments);
    for (std::size_t i = 0; i < invoke.targets.size(); ++i)
      set(frame.variables[invoke.targets[i]], results[i]);
  }

  void step(const ir::Check& check, Frame& frame) {
    const ExprPtr fails = ir::unary(Op::Not, value(check.condition, frame));
    formula_.raises.push_back({require_host(ir::binary(Op::And, reached_, fails)),
                               program_.faults[check.fault].exception});
  }

  void step(const ir::If& branch, Frame& frame) {
    const ExprPtr condition = value(branch.condition, frame);
    const ExprPtr skipped = ir::binary(Op::And, reached_, ir::unary(Op::Not, condition));
    reached_ = ir::binary(Op::And, reached_, condition);
    run(branch.then, frame);
    const ExprPtr after_then = std::exchange(reached_, skipped);
    run(branch.orelse, frame);
    reached_ = ir::binary(Op::Or, after_then, reached_);
  }

  void step(const ir::Block& block, Frame& frame) {
    frame.exits[block.label] = ir::boolean(false);
    run(block.body, frame);
    reached_ = ir::binary(Op::Or, reached_, frame.exits[block.label]);
  }

  void step(const ir::Jump& jump, Frame& frame) {
    ExprPtr& exit = frame.exits.at(jump.label);
    exit = ir::binary(Op::Or, exit, std::exchange(reached_, ir::boolean(false)));
  }

  void step(const ir::Return& leave, Frame& frame) {
    for (std::size_t i = 0; i < leave.values.size(); ++i)
      set(frame.results[i], value(leave.values[i], frame));
    reached_ = ir::boolean(false);
  }

  void step(const auto& /*loop*/, Frame& /*frame*/) { refuse(); }

  const ir::Program& program_;
  ir::Span span_;
  int out_;
  Formula formula_;
  ExprPtr reached_ = ir::boolean(true);
};

}  // namespace

Formula formula_of(const KernelDefinition::State& kernel, const BoundValue& bound,
                   std::span<const Value> parameters, std::optional<Scalar> scalar) {
  // Beyond every parameter and item.
  constexpr int kOut = 1 << 20;
  const Module harness = Module::from_string(std::string(kHarness), std::string(kHarnessFile));
  const auto [function, given] = bound.as_call([&](std::size_t i) { return parameters[i]; });
  const ir::Type* out =
      ir::array_type({scalar.value_or(Scalar::Int64)}, ir::Space::Global, {ir::kMostDimensions});
  const std::array arguments{placeholder(out, false, kOut), function,
                             Value::of(frontend::Kind::Tuple, given)};
  // The compiler itself would work it out in double precision, with its assertions.
  frontend::Settings settings = kernel.settings;
  settings.real = Scalar::Float64;
  settings.asserts = true;
  try {
    const Constant store = harness.evaluate(scalar ? "number" : "sizes");
    const ir::Program program = frontend::specialize(store.value(), arguments, settings).program;
    return Tracer(program, bound.span(), kOut).run();
  } catch (const CompileError& error) {
    Diagnostic problem = error.diagnostics().front();
    if (problem.location.file == kHarnessFile) {
      frontend::fail(bound.span(),
                     scalar ? fmt::format("this must give one {}", name_of(*scalar))
                            : "this must give one to three integers",
                     scalar ? "" : "use // to divide integers");
    }
    std::erase_if(problem.notes, [](const Note& n) { return n.location.file == kHarnessFile; });
    throw CompileError(std::move(problem));
  }
}

}  // namespace clyth::driver
