#include "ir/program.hpp"

namespace clyth::ir {

VarId Function::add_variable(std::string hint, const Type* type, Variable::Role role) {
  variables.push_back({std::move(hint), type, role});
  return static_cast<VarId>(variables.size()) - 1;
}

VarId Function::add_parameter(std::string hint, const Type* type, ExprPtr host) {
  const VarId id = add_variable(std::move(hint), type, Variable::Role::Parameter);
  variables[id].host = std::move(host);
  parameters.push_back(id);
  return id;
}

ExprPtr Function::read(VarId variable) const {
  return leaf(Op::Read, variables[variable].type, variable);
}

Return return_zeros(const Function& function) {
  Return stmt;
  for (const Type* type : function.results)
    stmt.values.push_back(type->is_struct() ? make_struct(type, {}) : constant(type, 0));
  return stmt;
}

Note caller_note(const Fault::Caller& caller) {
  return {"'" + caller.callee + "' is called here", caller.span.location()};
}

bool is_users(Span span, const Program& program) {
  return span.file != nullptr &&
         (span.file == program.kernel().span.file || !span.file->name().starts_with("<clyth"));
}

}  // namespace clyth::ir
