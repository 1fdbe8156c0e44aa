#include "ir/analysis/effects.hpp"

#include "ir/linkage.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

bool is_own_private_array(const Expr& array, const Function& function) {
  return array.op == Op::Read && array.type->space == Space::Private &&
         function.variables[array.index].role == Variable::Role::Storage;
}

/// Notes the uses in one function, given those of its callees. True if any is new.
bool note_uses(const Function& function, const Program& program,
               const std::vector<std::vector<ArrayUse>>& all, std::vector<ArrayUse>& uses) {
  bool changed = false;
  const auto note = [&](const Expr& array, ArrayUse use) {
    if (array.op != Op::Read || !array.type->is_array()) return;
    ArrayUse& own = uses[array.index];
    const ArrayUse both{own.read || use.read, own.written || use.written};
    changed = changed || both != own;
    own = both;
  };
  walk(function.body, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    const Expr* stored = store != nullptr ? &element_of(*store) : nullptr;
    if (stored != nullptr) note(*(*stored)[0], {.written = true});
    if (const auto* assign = stmt.as<Assign>()) note(*assign->value, uses[assign->target]);
    for_each_expr(stmt, [&](const ExprPtr& root) {
      const bool is_place = store != nullptr && &root == &store->place;
      walk_exprs(*root, [&](const Expr& expr) {
        if (expr.op == Op::Load && !(is_place && &expr == stored)) note(*expr[0], {.read = true});
        if (is_builtin(expr, BuiltinEffect::Atomic)) note(*(*expr[0])[0], {true, true});
        if (expr.op == Op::External) {
          const bool reads_image = expr.text.starts_with("read_image");
          for (const ExprPtr& operand : expr.operands) {
            note(*operand,
                 operand->type->is_image() ? ArrayUse{reads_image} : ArrayUse{true, true});
          }
        }
        if (expr.op == Op::Pointer) note(*expr[0], {true, expr.index != 0});
        if (expr.op != Op::Call) return;
        const auto& parameters = program.functions[expr.index].parameters;
        for (std::size_t i = 0; i < parameters.size(); ++i) {
          note(*expr[i], all[expr.index][parameters[i]]);
        }
      });
    });
  });
  return changed;
}

}  // namespace

Effects& Effects::operator|=(const Effects& other) {
  fails = fails || other.fails;
  writes = writes || other.writes;
  synchronizes = synchronizes || other.synchronizes;
  communicates = communicates || other.communicates;
  cooperates = cooperates || other.cooperates;
  return *this;
}

EffectAnalysis::EffectAnalysis(const Program& program) : functions_(program.functions.size()) {
  for (const int index : callees_first(program)) {
    const Function& function = program.functions[index];
    for (const Stmt& stmt : function.body) functions_[index] |= of(stmt, function);
    for (const Variable& variable : function.variables) {
      if (variable.type->space == Space::Local) functions_[index].cooperates = true;
    }
  }
}

Effects EffectAnalysis::of(const Stmt& stmt, const Function& function) const {
  Effects effects;
  const auto add = [&](const Expr& expr) {
    if (expr.op == Op::Call) effects |= functions_[expr.index];
    if (expr.op == Op::Query && expr.query >= Query::LocalId) effects.cooperates = true;
    if (expr.linkage && expr.linkage->is_users) {
      effects |= {.synchronizes = is_barrier(expr), .communicates = true, .cooperates = true};
    }
    if (expr.op == Op::External && expr.text.starts_with("py_local_")) effects.cooperates = true;
    if (expr.op != Op::Intrinsic || expr.builtin->effect == BuiltinEffect::None) return;
    effects.communicates = true;
    if (expr.builtin->effect == BuiltinEffect::Atomic) effects.writes = true;
    if (expr.builtin->effect == BuiltinEffect::Barrier) {
      effects.synchronizes = effects.cooperates = true;
    }
  };
  walk(stmt, [&](const Stmt& inner) {
    if (inner.as<Check>() != nullptr) effects.fails = true;
    const auto* store = inner.as<Store>();
    if (store != nullptr && !is_own_private_array(*element_of(*store)[0], function)) {
      effects.writes = true;
    }
    // Legalization calls its own functions for their effects.
    const auto* invoke = inner.as<Invoke>();
    if (invoke != nullptr && invoke->call->op == Op::External) effects.writes = true;
    for_each_expr(inner, [&](const ExprPtr& expr) { walk_exprs(*expr, add); });
  });
  return effects;
}

std::vector<std::vector<ArrayUse>> array_uses(const Program& program) {
  std::vector<std::vector<ArrayUse>> all(program.functions.size());
  for (const int index : callees_first(program)) {
    const Function& function = program.functions[index];
    all[index].resize(function.variables.size());
    while (note_uses(function, program, all, all[index])) {
    }
  }
  return all;
}

const Expr& element_of(const Store& store) {
  return store.place->op == Op::Swizzle ? *(*store.place)[0] : *store.place;
}

bool is_barrier(const Expr& expr) {
  return is_builtin(expr, BuiltinEffect::Barrier) || (expr.linkage && expr.linkage->synchronizes);
}

bool is_builtin(const Expr& expr, BuiltinEffect effect) {
  return expr.op == Op::Intrinsic && expr.builtin->effect == effect;
}

}  // namespace clyth::ir
