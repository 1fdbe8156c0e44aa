#include <algorithm>
#include <set>

#include "codegen/legalize.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/images.hpp"
#include "ir/linkage.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {

using namespace ir;

Requirements find_requirements(const Program& program) {
  Requirements needs;
  std::set<VarId> local_arrays;
  std::set<int> tables;
  const auto is_double = [](const Type* type) {
    return type->kind != Type::Kind::Void && part_of(type->scalar()) == Scalar::Float64;
  };
  for (const int index : callees_first(program)) {
    const Function& function = program.functions[index];
    Span span = function.span;
    const auto visit = [&](const Expr& expr) {
      if (!needs.doubles && is_double(expr.type)) needs.doubles = span;
      const bool divides = expr.op == Op::Divide || expr.op == Op::FloorDivide ||
                           (expr.op == Op::Intrinsic && expr.builtin->name == "sqrt");
      if (!needs.float_division && divides && expr.type->scalar() == Scalar::Float32)
        needs.float_division = span;
      if (is_builtin(expr, BuiltinEffect::Atomic) && size_of(expr.type->scalar()) == 8) {
        if (!needs.long_atomics) needs.long_atomics = span;
        const std::string_view name = expr.builtin->name;
        for (const std::string_view extended : {"_min", "_max", "_and", "_or", "_xor"}) {
          if (name.ends_with(extended) && expr.type->is_integer())
            needs.extended_long_atomics = true;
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
      const bool is_new_table = expr.op == Op::Table && tables.insert(expr.index).second;
      const bool is_new_local = expr.op == Op::Read && expr.type->space == Space::Local &&
                                function.variables[expr.index].role == Variable::Role::Storage &&
                                local_arrays.insert(expr.index).second;
      if (is_new_table || is_new_local) {
        (is_new_table ? needs.constant_bytes : needs.local_bytes) +=
            expr.type->size() * padded_size(expr.type->dtype);
      }
    };
    walk(function.body, [&](const Stmt& stmt) {
      if (stmt.span.file != nullptr) span = stmt.span;
      for_each_expr(stmt, [&](const ExprPtr& expr) { walk_exprs(*expr, visit); });
    });
    for (const VarId id : function.parameters) {
      if (!needs.doubles && is_double(function.variables[id].type)) needs.doubles = function.span;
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
