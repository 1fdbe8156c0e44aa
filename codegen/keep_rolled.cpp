// When NVIDIA's compiler unrolls a loop, it derives some addresses from others in the same array.
// If the one that it starts from moves by a run-time stride and has a constant term, as that of
// `m[k, 1]` does, it can leave the term in an address that moves in another way, such as that of
// `m[order[k], 0]`. Such loops are marked to stay as they are.
//
// By then it has inlined the calls and unrolled the loops of constant length, so this follows both.
#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

/// How a value changes from one iteration to the next. A sum moves as the last of its terms here.
enum class Motion : std::uint8_t { Still, ByConstant, ByStride, Irregular };

struct Value {
  Motion motion = Motion::Still;
  bool is_constant = false;
  bool is_shifted = false;      ///< It may have a constant term.
  const void* array = nullptr;  ///< What a pointer points into.

  void include(const Value& other) {
    motion = std::max(motion, other.motion);
    is_constant = is_constant && other.is_constant;
    is_shifted = is_shifted || other.is_shifted;
    if (array == nullptr) array = other.array;
  }
};

/// The variables of one call, or those that a loop assigns.
struct Frame {
  Function& function;
  const Frame* outside = nullptr;
  std::map<VarId, Value> values = {};
  std::vector<Value> results = {};
  int depth = 0;  ///< Of the current statement.

  [[nodiscard]] Value read(VarId id) const {
    if (const auto found = values.find(id); found != values.end()) return found->second;
    return outside != nullptr ? outside->read(id) : Value{.array = &function.variables[id]};
  }
};

/// The arrays that one iteration of a loop reads, by how their addresses move.
struct Loads {
  std::set<const void*> leaders;
  std::set<const void*> followers;
  bool has_loop = false;
};

/// `e` of `v = v + e` or `v = v - e`.
const Expr* increment_of(const Assign& assign) {
  const Expr& value = *assign.value;
  const bool is_step = (value.op == Op::Add || value.op == Op::Sub) && value[0]->op == Op::Read &&
                       value[0]->index == assign.target;
  return is_step ? value[1].get() : nullptr;
}

class Roller {
 public:
  explicit Roller(Program& program) : program_(program) {}

  void run(Body& body, Frame& frame) {
    for (Stmt& stmt : body) {
      if (const auto* assign = stmt.as<Assign>()) {
        set(frame, assign->target, evaluate(*assign->value, frame));
      } else if (const auto* invoke = stmt.as<Invoke>()) {
        const std::vector<Value> results = results_of(*invoke->call, frame);
        for (std::size_t i = 0; i < invoke->targets.size(); ++i)
          set(frame, invoke->targets[i], i < results.size() ? results[i] : kUnknown);
      } else if (const auto* leave = stmt.as<Return>()) {
        frame.results.resize(leave->values.size(), {.is_constant = true});
        for (std::size_t i = 0; i < leave->values.size(); ++i)
          frame.results[i].include(evaluate(*leave->values[i], frame));
      } else if (stmt.as<For>() != nullptr || stmt.as<While>() != nullptr) {
        run_loop(stmt, frame);
      } else {
        run_parts(stmt, frame);
      }
    }
  }

 private:
  static constexpr Value kUnknown{Motion::Irregular};

  /// In a statement that may not run, a variable also stays what it was.
  static void set(Frame& frame, VarId id, const Value& value) {
    if (frame.depth == 0) frame.values.erase(id);
    frame.values.emplace(id, value).first->second.include(value);
  }

  void run_parts(Stmt& stmt, Frame& frame) {
    for_each_expr(stmt, [&](const ExprPtr& expr) { evaluate(*expr, frame); });
    ++frame.depth;
    for_each_body(stmt, [&](Body& body) { run(body, frame); });
    --frame.depth;
  }

  void run_loop(Stmt& stmt, Frame& frame) {
    auto* counted = stmt.as<For>();
    bool is_fixed = false;
    if (counted != nullptr) {
      Value counter = evaluate(*counted->start, frame);
      is_fixed = counter.is_constant && evaluate(*counted->stop, frame).is_constant;
      counter.is_shifted |= counter.is_constant && constant_integer(*counted->start) != 0;
      counter.is_constant = false;
      frame.values[counted->counter] = counter;
    }
    if (loads_ != nullptr) {
      loads_->has_loop |= !is_fixed;
      if (!is_fixed) return;
    } else if (is_at_risk(stmt, frame)) {
      (counted != nullptr ? counted->unroll : stmt.as<While>()->unroll) = 1;
    }
    if (is_fixed) frame.values[counted->counter].is_constant = true;
    run_parts(stmt, frame);
  }

  bool is_at_risk(Stmt& loop, const Frame& outside) {
    Frame frame{outside.function, &outside};
    const std::vector<VarId> assigned = assigned_in(loop);
    // What an iteration assigns before it reads has no earlier value.
    const auto carry = [&](VarId id, const Expr* step) {
      if (!outside.values.contains(id)) return;
      Value value = outside.read(id);
      const auto varies = [&](const Expr& node) {
        return node.op == Op::Read && std::ranges::binary_search(assigned, node.index);
      };
      value.motion = step == nullptr || any_node(*step, varies) ? Motion::Irregular
                     : step->is_constant()                      ? Motion::ByConstant
                                                                : Motion::ByStride;
      value.is_constant = false;
      frame.values.emplace(id, value).first->second.include(value);
    };
    if (const auto* counted = loop.as<For>()) carry(counted->counter, counted->step.get());
    walk(std::as_const(loop), [&](const Stmt& stmt) {
      if (const auto* assign = stmt.as<Assign>()) carry(assign->target, increment_of(*assign));
      if (stmt.as<Invoke>() != nullptr)
        for_each_target(stmt, [&](VarId id) { carry(id, nullptr); });
    });

    Loads loads;
    loads_ = &loads;
    if (const auto* open = loop.as<While>()) evaluate(*open->condition, frame);
    for_each_body(loop, [&](Body& body) { run(body, frame); });
    loads_ = nullptr;
    return !loads.has_loop && std::ranges::any_of(loads.leaders, [&](const void* array) {
      return loads.followers.contains(array);
    });
  }

  std::vector<Value> results_of(const Expr& call, Frame& frame) {
    if (call.op != Op::Call) {
      evaluate(call, frame);
      return {};
    }
    Frame callee{program_.functions[call.index]};
    for (std::size_t i = 0; i < call.operands.size(); ++i)
      set(callee, callee.function.parameters[i], evaluate(*call[i], frame));
    run(callee.function.body, callee);
    return std::move(callee.results);
  }

  Value evaluate(const Expr& expr, Frame& frame) {
    if (expr.is_constant()) return {.is_constant = true};
    if (expr.op == Op::Read) return frame.read(expr.index);
    if (expr.op == Op::Table) return {.array = &program_.tables[expr.index]};
    if (expr.op == Op::Call) {
      const std::vector<Value> results = results_of(expr, frame);
      return results.empty() ? kUnknown : results[0];
    }
    Value all{.is_constant = !expr.operands.empty()};
    Value last;
    int moving = 0;
    bool has_constant = false;
    for (const ExprPtr& operand : expr.operands) {
      all.include(last = evaluate(*operand, frame));
      moving += last.motion != Motion::Still ? 1 : 0;
      has_constant |= last.is_constant;
    }
    if (expr.op == Op::Load) {
      if (loads_ != nullptr && last.motion != Motion::Still) {
        if (last.motion != Motion::ByStride) loads_->followers.insert(all.array);
        if (last.motion == Motion::ByStride && last.is_shifted) loads_->leaders.insert(all.array);
      }
      return moving > 0 ? kUnknown : Value{};
    }
    if (expr.op == Op::Add || expr.op == Op::Sub) {
      all.is_shifted |= has_constant;
    } else if (expr.op == Op::Mul && moving == 1) {
      if (!has_constant) all.motion = std::max(all.motion, Motion::ByStride);
    } else if (moving > 0 && expr.op != Op::Negate && expr.op != Op::Convert) {
      all.motion = Motion::Irregular;
    }
    return all;
  }

  Program& program_;
  Loads* loads_ = nullptr;  ///< Of the loop that is being judged, if one is.
};

}  // namespace

void keep_loops_rolled(ir::Program& program) {
  Frame frame{program.kernel()};
  Roller(program).run(frame.function.body, frame);
}

}  // namespace clyth::codegen
