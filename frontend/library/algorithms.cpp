#include "frontend/library/algorithms.hpp"

#include <algorithm>

#include "frontend/frontend.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {

Algorithms::Algorithms(std::string name, std::string_view source)
    : name_(std::move(name)),
      tree_(ast::parse_module(
          std::make_shared<const ir::SourceFile>("<clyth " + name_ + ">", std::string(source)))) {}

std::optional<Value> Algorithms::find(std::string_view name) {
  if (name == "np") return provided_module("numpy");
  if (name == "math") return provided_module("math");
  if (name == "clrt") return provided_module("clyth.runtime");
  for (const ast::Stmt* stmt : tree_->body) {
    if (stmt->to<ast::FunctionDef>().name != name) continue;
    return Value::function({tree_, stmt, {std::shared_ptr<void>(), this}}, {});
  }
  return std::nullopt;
}

Value Algorithms::run(Context& ctx, std::string_view function, const std::vector<Value>& arguments,
                      Span span) {
  const Value callee = *find(function);
  if (std::ranges::all_of(arguments, [](const Value& value) { return is_static(value); })) {
    try {
      return call_constant(callee, arguments, span);
    } catch (const CompileError& error) {
      fail(span, error.diagnostics().back().message);  // at a line that the user has
    }
  }
  Arguments given{.span = span};
  for (const Value& value : arguments) given.positional.push_back({value, span});
  return call(ctx, {callee, span}, given);
}

}  // namespace clyth::frontend
