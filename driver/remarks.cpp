// The prover says only whether it succeeded. The reason given here for a failure is the least
// predictable thing that the value is computed from, which is what the user would have to change.
#include "driver/remarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "ir/walk.hpp"

namespace clyth::driver {
namespace {

using ir::Op;

struct Cause {
  /// From the most predictable to the least.
  enum class Kind : std::uint8_t { None, Loop, Float, Call, Memory };
  Kind kind = Kind::None;
  std::string name;  ///< Empty for something that the user has not named.

  /// Whether it changed.
  bool take(const Cause& other) {
    if (other.kind <= kind) return false;
    *this = other;
    return true;
  }
  /// Completes "it depends on".
  [[nodiscard]] std::string str() const {
    const std::string quoted = name.empty() ? "" : fmt::format("'{}'", name);
    switch (kind) {
      case Kind::None: break;
      case Kind::Loop: return (name.empty() ? "a value" : quoted + ",") + " which a loop changes";
      case Kind::Float: return "a float";
      case Kind::Call: return fmt::format("the result of {}()", name);
      case Kind::Memory: return "a value read from " + (name.empty() ? "memory" : quoted);
    }
    return {};
  }
};

/// Without the classes that ir::Variable::name has in braces. Empty for a temporary.
std::string name_of(const ir::Variable& variable) {
  std::string name = variable.role == ir::Variable::Role::Temporary ? "" : variable.name;
  for (std::size_t open = name.find('{'); open != std::string::npos; open = name.find('{'))
    name.erase(open, std::min(name.find('}', open), name.size()) - open + 1);
  // A union's tag or alternative, and a position in a tuple, have no name in the source.
  name.resize(std::min(name.find('#'), name.size()));
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    const std::size_t next = dot + (name.compare(dot, 3, ".as") == 0 ? 3 : 1);
    if (name[next] >= '0' && name[next] <= '9') name.resize(dot);
  }
  return name;
}

/// A program whose statements each know their cause, and their place in the user's source.
class Trace {
 public:
  explicit Trace(const ir::Program& program)
      : program_(program), order_(ir::callees_first(program)), all_(program.functions.size()) {
    std::ranges::reverse(order_);
    all_[0].place = program.kernel().span;
    for (const int f : order_) {
      all_[f].variables.resize(program.functions[f].variables.size());
      all_[f].results.resize(program.functions[f].results.size());
    }
    do {
      changed_ = false;
      for_each([&](int f, const ir::Stmt& stmt) { follow(f, stmt); });
    } while (changed_);
  }

  /// Each statement that the kernel reaches, with the index of its function. Callers come first.
  void for_each(ir::Callback<void(int, const ir::Stmt&)> visit) const {
    for (const int f : order_)
      ir::walk(program_.functions[f].body, [&](const ir::Stmt& stmt) { visit(f, stmt); });
  }

  /// For library code, the user's call that led to it.
  [[nodiscard]] ir::Span place(int f, ir::Span span) const {
    return ir::is_users(span, program_) ? span : all_[f].place;
  }

  [[nodiscard]] Cause cause(int f, const ir::Expr& expr) const {
    if (expr.op == Op::Extent) return {};
    if (expr.op == Op::Read || expr.op == Op::Outer)
      return all_[expr.op == Op::Read ? f : 0].variables[expr.index];
    if (expr.op == Op::Load) {
      const ir::Expr& array = *expr[0];
      const auto& variables = program_.functions[array.op == Op::Read ? f : 0].variables;
      const bool is_variable = array.op == Op::Read || array.op == Op::Outer;
      return {Cause::Kind::Memory, is_variable ? name_of(variables[array.index]) : ""};
    }
    Cause found;
    if (expr.op == Op::Call && !all_[expr.index].results.empty())
      found = all_[expr.index].results[0];
    if (expr.op == Op::Convert && is_float(expr[0]->type->scalar()) && expr.type->is_integer())
      found = {Cause::Kind::Float};
    for (const ir::ExprPtr& operand : expr.operands) found.take(cause(f, *operand));
    return found;
  }

 private:
  struct Known {
    std::vector<Cause> variables;
    std::vector<Cause> results;
    ir::Span place;
  };

  void flow(Cause& into, const Cause& from) { changed_ = into.take(from) || changed_; }

  void follow_call(int f, const ir::Expr& call, ir::Span span) {
    Known& callee = all_[call.index];
    if (callee.place.file == nullptr) callee.place = place(f, span);
    const std::vector<ir::VarId>& parameters = program_.functions[call.index].parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i)
      flow(callee.variables[parameters[i]], cause(f, *call[i]));
  }

  /// What a loop reads before it assigns comes from the iteration before.
  void follow_loop(int f, const ir::Stmt& loop) {
    const std::vector<ir::VarId> assigned = ir::assigned_in(loop);
    std::set<ir::VarId> seen;
    ir::walk(loop, [&](const ir::Stmt& stmt) {
      const auto note = [&](const ir::Expr& expr) {
        if (expr.op != Op::Read || !std::ranges::binary_search(assigned, expr.index) ||
            !seen.insert(expr.index).second)
          return;
        flow(all_[f].variables[expr.index],
             {Cause::Kind::Loop, name_of(program_.functions[f].variables[expr.index])});
      };
      ir::for_each_expr(stmt, [&](const ir::ExprPtr& expr) { ir::walk_exprs(*expr, note); });
      ir::for_each_target(stmt, [&](ir::VarId id) { seen.insert(id); });
    });
  }

  void follow(int f, const ir::Stmt& stmt) {
    Known& known = all_[f];
    ir::for_each_expr(stmt, [&](const ir::ExprPtr& top) {
      ir::walk_exprs(*top, [&](const ir::Expr& expr) {
        if (expr.op == Op::Call) follow_call(f, expr, stmt.span);
      });
      if (const auto* loop = stmt.as<ir::For>())
        flow(known.variables[loop->counter], cause(f, *top));
    });
    if (stmt.as<ir::For>() != nullptr || stmt.as<ir::While>() != nullptr) follow_loop(f, stmt);
    if (const auto* assign = stmt.as<ir::Assign>())
      flow(known.variables[assign->target], cause(f, *assign->value));
    if (const auto* result = stmt.as<ir::Return>()) {
      for (std::size_t i = 0; i < result->values.size(); ++i)
        flow(known.results[i], cause(f, *result->values[i]));
    }
    const auto* invoke = stmt.as<ir::Invoke>();
    for (std::size_t i = 0; invoke != nullptr && i < invoke->targets.size(); ++i) {
      const ir::Expr& call = *invoke->call;
      flow(known.variables[invoke->targets[i]], call.op == Op::Call ? all_[call.index].results[i]
                                                : call.op == Op::External
                                                    ? Cause{Cause::Kind::Call, call.text}
                                                    : cause(f, call));
    }
  }

  const ir::Program& program_;
  std::vector<int> order_;
  std::vector<Known> all_;
  bool changed_ = false;
};

/// As it fits in a sentence.
std::string excerpt(ir::Span span) {
  constexpr std::size_t kLongest = 48;
  const std::string_view text = span.text();
  return text.empty() || text.size() > kLongest || text.find('\n') != std::string_view::npos
             ? ""
             : fmt::format(" in `{}`", text);
}

/// Where range analysis has made a loop twice, the copy that keeps its checks.
const ir::Stmt* checked_copy(const ir::Stmt& stmt) {
  const auto* branch = stmt.as<ir::If>();
  if (branch == nullptr || branch->then.size() != 1 || branch->orelse.size() != 1) return nullptr;
  const ir::Stmt& loop = branch->orelse[0];
  const bool is_copy = loop.as<ir::For>() != nullptr && loop.span == stmt.span &&
                       ir::label_of(loop) == ir::label_of(branch->then[0]);
  return is_copy ? &loop : nullptr;
}

std::string why_kept(const ir::Check& check, const Cause& cause, const Compiled& compiled) {
  if (ir::is_constant(*check.condition, 0)) return "the code that raises it may be reached";
  if (cause.kind != Cause::Kind::None) return "it depends on " + cause.str();
  return compiled.kind.general ? "this variant assumes nothing about the launch"
                               : "it could not be ruled out from this launch's sizes and arguments";
}

bool computes(const ir::Expr& expr, Scalar scalar) {
  const bool is_arithmetic = (expr.op >= Op::Negate && expr.op <= Op::WrapIndex) ||
                             (expr.op == Op::Intrinsic && is_float(scalar));
  return is_arithmetic && expr.type->scalar() == scalar;
}

}  // namespace

std::vector<Remark> remark_on_checks(const Checked& checked, const Compiled& compiled) {
  using Kind = Remark::Kind;
  using Key = std::tuple<const ir::SourceFile*, std::uint32_t, std::uint32_t, std::string>;
  std::map<Key, Remark> remarks;
  const auto add = [&](const Trace& trace, int f, const ir::Fault& fault, Kind kind,
                       const std::string& why) {
    const ir::Span span = trace.place(f, fault.span);
    const Remark remark{kind, span, fault.exception + excerpt(span) + why};
    const auto [known, is_new] =
        remarks.try_emplace({span.file, span.begin, span.end, fault.exception}, remark);
    if (kind < known->second.kind) known->second = remark;
  };

  const Trace after(compiled.ranged);
  std::map<const ir::Stmt*, ir::Span> hoisted;
  after.for_each([&](int f, const ir::Stmt& stmt) {
    if (const ir::Stmt* loop = checked_copy(stmt))
      ir::walk(*loop, [&](const ir::Stmt& inner) { hoisted[&inner] = after.place(f, loop->span); });
    const auto* check = stmt.as<ir::Check>();
    if (check == nullptr) return;
    const ir::Fault& fault = compiled.ranged.faults[check->fault];
    if (const auto loop = hoisted.find(&stmt); loop != hoisted.end()) {
      add(after, f, fault, Kind::Hoisted,
          fmt::format(": one test before the loop on line {}", loop->second.location().line));
    } else {
      add(after, f, fault, Kind::Kept,
          ": " + why_kept(*check, after.cause(f, *check->condition), compiled));
    }
  });
  const Trace before(checked.program);
  before.for_each([&](int f, const ir::Stmt& stmt) {
    if (const auto* check = stmt.as<ir::Check>())
      add(before, f, checked.program.faults[check->fault], Kind::Removed, "");
  });

  std::vector<Remark> all;
  all.reserve(remarks.size());
  for (auto& [key, remark] : remarks) all.push_back(std::move(remark));
  return all;
}

std::vector<Remark> remark_on_widths(const Compiled& compiled) {
  ir::Program program = compiled.ranged;
  ir::remove_checks(program);
  ir::narrow_integers(program);
  ir::remove_dead_code(program, true);
  const Trace trace(program);
  std::vector<Remark> remarks;
  std::set<const ir::Stmt*> rare;
  trace.for_each([&](int f, const ir::Stmt& stmt) {
    if (const ir::Stmt* loop = checked_copy(stmt))
      ir::walk(*loop, [&](const ir::Stmt& inner) { rare.insert(&inner); });
    if (rare.contains(&stmt)) return;
    const auto add = [&](const std::string& what, const Cause& cause) {
      const std::string why = cause.kind != Cause::Kind::None ? "it depends on " + cause.str()
                              : compiled.kind.general ? "this variant assumes nothing about sizes"
                                                      : "it may not fit 32 bits";
      remarks.push_back({Remark::Kind::Wide, trace.place(f, stmt.span), what + ": " + why});
    };
    std::optional<Cause> integers;
    bool doubles = false;
    ir::for_each_expr(stmt, [&](const ir::ExprPtr& top) {
      ir::walk_exprs(*top, [&](const ir::Expr& expr) {
        doubles = doubles || computes(expr, Scalar::Float64);
        if (!integers && (computes(expr, Scalar::Int64) || computes(expr, Scalar::UInt64)))
          integers = trace.cause(f, expr);
      });
    });
    ir::for_each_target(stmt, [&](ir::VarId id) {
      const ir::Variable& variable = program.functions[f].variables[id];
      const auto* assign = stmt.as<ir::Assign>();
      if (!variable.type->is(Scalar::Int64) || !ir::is_users(stmt.span, program) ||
          name_of(variable).empty() || (assign != nullptr && assign->value->is_constant()))
        return;
      add(fmt::format("'{}'", name_of(variable)), trace.cause(f, *program.functions[f].read(id)));
      integers.reset();
    });
    if (integers) add("integer arithmetic", *integers);
    if (doubles)
      remarks.push_back({Remark::Kind::Wide, trace.place(f, stmt.span), "float64 arithmetic"});
  });
  return remarks;
}

}  // namespace clyth::driver
