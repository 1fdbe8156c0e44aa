#include "ir/analysis/effects.hpp"
#include "ir/passes/inline.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {

void inline_barriers(Program& program) {
  const EffectAnalysis effects(program);
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    bool has_changed = false;
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      const auto* invoke = stmt.as<Invoke>();
      if (invoke == nullptr || invoke->call->op != Op::Call ||
          !effects.of_function(invoke->call->index).synchronizes) {
        return out.push_back(std::move(stmt));
      }
      inline_call(*invoke, stmt.span, program.functions[invoke->call->index], function, out);
      has_changed = true;
    });
    if (has_changed) simplify_control(function);
  }
}

}  // namespace clyth::ir
