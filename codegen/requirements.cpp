#include <algorithm>
#include <map>
#include <set>

#include "codegen/legalize.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/images.hpp"
#include "ir/linkage.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {

using namespace ir;

namespace {

/// Visits each expression of a function with the nearest place that the user wrote.
void walk_placed(const Program& program, int index, Span span,
                 Callback<void(const Expr&, Span)> visit) {
  walk(program.functions[index].body, [&](const Stmt& stmt) {
    if (is_users(stmt.span, program)) span = stmt.span;
    for_each_expr(stmt, [&](const ExprPtr& root) {
      walk_exprs(*root, [&](const Expr& expr) { visit(expr, span); });
    });
  });
}

/// For each function its definition, or for a library's the first call that leads to it.
std::map<int, Span> places_of(const Program& program, const std::vector<int>& callees) {
  std::map<int, Span> places{{0, program.kernel().span}};
  std::for_each(callees.rbegin(), callees.rend(), [&](int index) {
    walk_placed(program, index, places[index], [&](const Expr& expr, Span span) {
      if (expr.op != Op::Call) return;
      const Span& own = program.functions[expr.index].span;
      places.try_emplace(expr.index, is_users(own, program) ? own : span);
    });
  });
  return places;
}

}  // namespace

Requirements find_requirements(const Program& program) {
  Requirements needs;
  std::set<VarId> local_arrays;
  std::set<int> tables;
  const auto is_double = [](const Type* type) {
    return type->kind != Type::Kind::Void && part_of(type->scalar()) == Scalar::Float64;
  };
  const std::vector<int> order = callees_first(program);
  const std::map<int, Span> places = places_of(program, order);
  for (const int index : order) {
    const Function& function = program.functions[index];
    std::set<VarId> private_arrays;
    walk_placed(program, index, places.at(index), [&](const Expr& expr, Span span) {
      if (!needs.doubles && is_double(expr.type)) needs.doubles = span;
      const bool divides = expr.op == Op::Divide || expr.op == Op::FloorDivide ||
                           (expr.op == Op::Intrinsic && expr.builtin->name == "sqrt");
      if (!needs.float_division && divides && expr.type->scalar() == Scalar::Float32)
        needs.float_division = span;
      if (is_builtin(expr, BuiltinEffect::Atomic) && size_of(expr.type->scalar()) == 8) {
        if (!needs.long_atomics) needs.long_atomics = span;
        const std::string_view name = expr.builtin->name;
        for (const std::string_view extended : {"_min", "_max", "_and", "_or", "_xor"}) {
          if (!needs.extended_long_atomics && name.ends_with(extended) && expr.type->is_integer())
            needs.extended_long_atomics = span;
        }
      }
      if (expr.op == Op::External && expr.text.starts_with("write_image") &&
          expr[0]->type->is_image() && image_of(*expr[0]->type).dimensions == 3 &&
          !needs.solid_image_writes) {
        needs.solid_image_writes = span;
      }
      const auto is_same_extern = [&](const ExprPtr& known) {
        return known->text == expr.text && known->linkage->source == expr.linkage->source;
      };
      if (expr.linkage && expr.linkage->is_users &&
          std::ranges::none_of(needs.externs, is_same_extern)) {
        needs.externs.push_back(std::make_shared<const Expr>(expr));
      }
      const auto count = [&](std::set<int>& seen, std::int64_t& bytes) {
        if (seen.insert(expr.index).second)
          bytes += expr.type->size() * padded_size(expr.type->dtype);
      };
      if (expr.op == Op::Table) count(tables, needs.constant_bytes);
      if (expr.op != Op::Read || function.variables[expr.index].role != Variable::Role::Storage)
        return;
      if (expr.type->space == Space::Local) count(local_arrays, needs.local_bytes);
      if (expr.type->space == Space::Private) count(private_arrays, needs.private_bytes);
    });
    for (const VarId id : function.parameters) {
      if (!needs.doubles && is_double(function.variables[id].type))
        needs.doubles = places.at(index);
    }
  }
  return needs;
}

std::vector<std::string> extensions_of(const Requirements& needs) {
  std::vector<std::string> names;
  if (needs.doubles) names.emplace_back("cl_khr_fp64");
  if (needs.long_atomics) names.emplace_back("cl_khr_int64_base_atomics");
  if (needs.extended_long_atomics) names.emplace_back("cl_khr_int64_extended_atomics");
  if (needs.solid_image_writes) names.emplace_back("cl_khr_3d_image_writes");
  return names;
}

}  // namespace clyth::codegen
