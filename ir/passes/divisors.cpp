// A GPU has no instruction that divides integers, and a CPU none for vectors. Where the launch
// fixes the divisor, the host computes a multiplier and a shift, as in Granlund and Montgomery's
// "Division by invariant integers using multiplication".
#include <algorithm>
#include <map>

#include "ir/evaluate.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

using Role = Variable::Role;

/// Limits that keep the host's work, and the kernel's arguments, small.
constexpr int kMostNodes = 32;
constexpr std::size_t kMostParameters = 64;

bool divides(const Expr& expr) {
  return expr.op >= Op::FloorDivide && expr.op <= Op::Remainder && expr.type->is_integer() &&
         size_of(expr.type->scalar()) >= 4 && !expr[1]->is_constant();
}

const Type* bits_of(const Type* type) {
  return number_type(size_of(type->scalar()) == 4 ? Scalar::UInt32 : Scalar::UInt64);
}

/// The operation as a function of both operands, the multiplier and the shift.
Function make_division(Op op, const Type* type) {
  const bool is_rest = op == Op::Modulo || op == Op::Remainder;
  const bool is_general = op == Op::FloorDivide || op == Op::Modulo;
  const Type* bits = bits_of(type);
  const int width = 8 * size_of(type->scalar());
  Function f{.name = is_rest ? "remainder_by" : "divide_by", .results = {type}};
  const ExprPtr x = f.read(f.add_parameter("x", type));
  const ExprPtr divisor = f.read(f.add_parameter("divisor", type));
  const ExprPtr multiplier = f.read(f.add_parameter("multiplier", bits));
  const ExprPtr shift = f.read(f.add_parameter("shift", bits));
  const auto define = [&](const char* name, ExprPtr value) {
    const VarId id = f.add_variable(name, value->type, Role::Named);
    f.body.push_back({Assign{id, std::move(value)}});
    return f.read(id);
  };
  if (is_general) {
    f.body.push_back({If{binary(Op::LessEqual, divisor, constant(type, 0)),
                         {{Return{{binary(op, x, divisor)}}}}}});
  }
  // For a negative x, `x // d` is `~(~x // d)`.
  const ExprPtr sign = is_general && is_signed(type->scalar())
                           ? define("sign", binary(Op::ShiftRight, x, constant(type, width - 1)))
                           : constant(type, 0);
  const ExprPtr size = define("size", convert(binary(Op::BitXor, x, sign), bits));
  const Type* twice = number_type(Scalar::UInt64);
  const ExprPtr high =
      define("high",
             bits == twice
                 ? intrinsic("mul_hi", {size, multiplier})
                 : convert(binary(Op::ShiftRight,
                                  binary(Op::Mul, convert(size, twice), convert(multiplier, twice)),
                                  constant(twice, width)),
                           bits));
  ExprPtr quotient = binary(Op::ShiftRight, binary(Op::Add, size, high), shift);
  if (!is_signed(type->scalar())) {
    // That sum could overflow, so half of it is taken first.
    const ExprPtr first = define("first_shift", binary(Op::Min, shift, constant(bits, 1)));
    const ExprPtr half =
        binary(Op::Add, binary(Op::ShiftRight, binary(Op::Sub, size, high), first), high);
    quotient = binary(Op::ShiftRight, half, binary(Op::Sub, shift, first));
  }
  quotient = binary(Op::BitXor, convert(quotient, type), sign);
  f.body.push_back(
      {Return{{is_rest ? binary(Op::Sub, x, binary(Op::Mul, quotient, divisor)) : quotient}}});
  return f;
}

class DivisorHoister {
 public:
  explicit DivisorHoister(Program& program) : program_(program), hosts_(program.functions.size()) {}

  void run(const std::vector<int>& order) {
    for (const VarId id : program_.kernel().parameters)
      hosts_[0][id] = program_.kernel().variables[id].host;
    std::for_each(order.rbegin(), order.rend(), [&](int index) { visit(index); });
    for (Function& function : made_) program_.functions.push_back(std::move(function));
    pass_outer_variables(program_);
  }

 private:
  /// What the host computes for each variable. Null where it cannot.
  using Hosts = std::map<VarId, ExprPtr>;

  static ExprPtr host_of(const ExprPtr& expr, const Hosts& hosts) {
    if (!expr->type->is_integer()) return nullptr;
    if (expr->is_constant()) return expr;
    if (expr->op == Op::Read) return hosts.contains(expr->index) ? hosts.at(expr->index) : nullptr;
    if (!is_host_operation(*expr)) return nullptr;
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : expr->operands) {
      if (!operands.emplace_back(host_of(operand, hosts))) return nullptr;
    }
    ExprPtr host = rebuild(expr, std::move(operands));
    int nodes = 0;
    return any_node(*host, [&](const Expr&) { return ++nodes > kMostNodes; }) ? nullptr : host;
  }

  ExprPtr argument(const char* name, const ExprPtr& host) {
    Function& kernel = program_.kernel();
    const auto found = std::ranges::find_if(kernel.parameters, [&](VarId id) {
      return kernel.variables[id].host && same(*kernel.variables[id].host, *host);
    });
    return leaf(
        Op::Outer, host->type,
        found != kernel.parameters.end() ? *found : kernel.add_parameter(name, host->type, host));
  }

  ExprPtr replace(const ExprPtr& expr, const Hosts& hosts) {
    const ExprPtr divisor = divides(*expr) ? host_of((*expr)[1], hosts) : nullptr;
    if (!divisor || divisor->is_constant() ||
        program_.kernel().parameters.size() >= kMostParameters)
      return expr;
    const auto [entry, added] = functions_.try_emplace(
        {expr->op, expr->type}, static_cast<int>(program_.functions.size() + made_.size()));
    if (added) made_.push_back(make_division(expr->op, expr->type));
    const ExprPtr bits = convert(divisor, bits_of(expr->type));
    return call(entry->second, expr->type,
                {(*expr)[0], (*expr)[1], argument("multiplier", unary(Op::Multiplier, bits)),
                 argument("shift", unary(Op::CeilLog2, bits))});
  }

  /// Callers come first, so a parameter is known if all calls agree on it.
  void visit(int index) {
    Function& function = program_.functions[index];
    Hosts& hosts = hosts_[index];
    std::vector<int> writes(function.variables.size());
    for (const VarId id : function.parameters) ++writes[id];
    walk(function.body,
         [&](const Stmt& s) { for_each_target(s, [&](VarId id) { ++writes[id]; }); });
    std::erase_if(hosts, [&](const auto& entry) { return writes[entry.first] != 1; });
    walk(function.body, [&](Stmt& stmt) {
      const auto* assign = stmt.as<Assign>();
      if (assign != nullptr && writes[assign->target] == 1)
        hosts[assign->target] = host_of(assign->value, hosts);
      for_each_expr(stmt, [&](ExprPtr& root) {
        walk_exprs(*root, [&](const Expr& expr) {
          for (std::size_t i = 0; expr.op == Op::Call && i < expr.operands.size(); ++i) {
            const ExprPtr host = host_of(expr[i], hosts);
            ExprPtr& known = hosts_[expr.index]
                                 .try_emplace(program_.functions[expr.index].parameters[i], host)
                                 .first->second;
            if (known && !(host && same(*known, *host))) known = nullptr;
          }
        });
        root = rewrite(root, [&](const ExprPtr& expr) { return replace(expr, hosts); });
      });
    });
  }

  Program& program_;
  std::vector<Hosts> hosts_;
  std::vector<Function> made_;
  std::map<std::pair<Op, const Type*>, int> functions_;
};

}  // namespace

void hoist_divisors(Program& program) {
  const std::vector<int> order = callees_first(program);
  bool has_division = false;
  for (const int index : order) {
    walk_exprs(program.functions[index].body,
               [&](const Expr& e) { has_division = has_division || divides(e); });
  }
  if (has_division) DivisorHoister(program).run(order);
}

}  // namespace clyth::ir
