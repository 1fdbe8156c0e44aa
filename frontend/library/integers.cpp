// The functions of `math` on integers. Their loops are written in the kernel language, so one text
// runs at compile time and on the device. Arguments are checked here, at the user's line.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/frontend.hpp"
#include "frontend/library/native.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

constexpr std::string_view kSource = R"(
def gcd(a, b):
    while b != 0:
        a, b = b, a % b
    return abs(a)

def lcm(a, b):
    return abs(a // max(gcd(a, b), 1) * b)

def isqrt(n):
    root = 0
    bit = 1 << 62
    while bit != 0:
        if n >= root + bit:
            n -= root + bit
            root = (root >> 1) + bit
        else:
            root >>= 1
        bit >>= 2
    return root

def perm(n, k):
    if k > n:
        return 0
    product = 1
    for j in range(k):
        product *= n - j
    return product

def comb(n, k):  # -1 if it does not fit
    if k > n:
        return 0
    count = 1
    for j in range(min(k, n - k)):
        common = max(gcd(count, j + 1), 1)
        factor = max((n - j) // max((j + 1) // common, 1), 1)
        if count // common > (2**63 - 1) // factor:
            return -1
        count = count // common * factor
    return count
)";

class Algorithms final : public Namespace {
 public:
  std::optional<Value> find(std::string_view name) override {
    for (const ast::Stmt* stmt : tree_->body) {
      if (stmt->to<ast::FunctionDef>().name != name) continue;
      return Value::function({tree_, stmt, {std::shared_ptr<void>(), this}}, {});
    }
    return std::nullopt;
  }
  std::vector<std::string> names() override { return {}; }
  [[nodiscard]] std::string name() const override { return "math"; }

 private:
  std::shared_ptr<const ast::Tree> tree_ =
      ast::parse_module(std::make_shared<const ir::SourceFile>("<math>", std::string(kSource)));
};

Value run(const NativeCall& call, std::string_view name, const std::vector<Value>& values) {
  static Algorithms algorithms;
  const Value function = *algorithms.find(name);
  if (std::ranges::all_of(values, [](const Value& value) { return is_static(value); })) {
    try {
      return call_constant(function, values, call.span);
    } catch (const CompileError& error) {
      fail(call.span, error.diagnostics().back().message);  // at a line that the user has
    }
  }
  Arguments arguments{.span = call.span};
  for (const Value& value : values) arguments.positional.push_back({value, call.span});
  return frontend::call(call.ctx, {function, call.span}, arguments);
}

Value to_integer(const NativeCall& call, const Operand& x) {
  to_index(call.ctx, x, fmt::format("an argument of {}()", call.name));  // refuses floats
  return Value::integer(
      reuse(call.ctx, cast(call.ctx, x, ir::number_type(Scalar::Int64), Cast::Store)));
}

void require_natural(const NativeCall& call, const Value& n, std::string exception,
                     std::string_view message) {
  require(call.ctx, ir::binary(Op::GreaterEqual, n.expr, ir::index_constant(0)), call.span,
          std::move(exception), fmt::format("{}() {}", call.name, message));
}

std::vector<Value> natural_arguments(const NativeCall& call, std::size_t least, std::size_t most) {
  std::vector<Value> values;
  for (const Operand& x : call.positional(least, most)) {
    values.push_back(to_integer(call, x));
    require_natural(call, values.back(), "ValueError", "is not defined for negative values");
  }
  return values;
}

Value gcd_or_lcm(const NativeCall& call) {
  const auto& given = call.positional(0, kAnyNumber);
  const auto rest = std::span(given).subspan(given.size() > 1 ? 1 : 0);
  Value result = given.size() > 1 ? to_integer(call, given[0])
                                  : Value::integer(Int128{call.name == "gcd" ? 0 : 1});
  for (const Operand& x : rest) result = run(call, call.name, {result, to_integer(call, x)});
  return result;
}

Value integer_root(const NativeCall& call) {
  return run(call, "isqrt", natural_arguments(call, 1, 1));
}

Value permutations(const NativeCall& call) {
  const std::vector<Value> given = natural_arguments(call, 1, call.name == "perm" ? 2 : 1);
  return run(call, "perm", {given.front(), given.back()});
}

/// Its divisions cannot wrap as other arithmetic does, so too large a result raises.
Value combinations(const NativeCall& call) {
  Value count = run(call, "comb", natural_arguments(call, 2, 2));
  require_natural(call, count, "OverflowError", "needs more than 64 bits");
  return count;
}

}  // namespace

std::span<const Native> integer_functions() {
  static constexpr Native kFunctions[] = {
      {"gcd lcm", gcd_or_lcm},
      {"isqrt", integer_root},
      {"factorial perm", permutations},
      {"comb", combinations},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
