#include "frontend/check/specializer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;

Value make_signature(const Value& function, std::span<const Value> arguments) {
  std::vector<Value> items{function};
  items.insert(items.end(), arguments.begin(), arguments.end());
  return Value::of(Kind::Tuple, std::move(items));
}

void check_function_body(Context& ctx) {
  const ast::Node& node = *ctx.self.closure().node;
  Value result;
  if (const auto* def = node.as<ast::FunctionDef>()) {
    check_body(ctx, def->body);
  } else {
    const ast::Expr& body = *node.to<ast::Lambda>().body;
    check_path(ctx, [&] { result = close_over(ctx, evaluate(ctx, body), body.span); });
  }
  ctx.span = ctx.self.closure().span();
  leave(ctx, ctx.returns, result);
}

[[noreturn]] void fail_to_merge_returns(const Context& ctx, const Edge& edge, const Value& others) {
  const bool falls_off = edge.span == ctx.self.closure().span();
  Diagnostic error = ir::error_at(
      edge.span,
      falls_off ? fmt::format("'{}' returns {}, but can also reach its end without a 'return'",
                              ctx.function.name, describe(others))
                : fmt::format("this returns {}, but another 'return' gives {}",
                              describe(edge.value), describe(others)),
      falls_off ? "return a value on every path" : merge_hint(edge.value, others));
  error.notes.push_back({"the first 'return' is here", ctx.returns.front().span.location()});
  throw CompileError(std::move(error));
}

/// Turns the `return` edges into Return statements of one structure, which it gives.
std::optional<Value> merge_returns(Context& ctx) {
  if (ctx.returns.empty()) return std::nullopt;
  Value merged = ctx.returns.front().value;
  for (const Edge& edge : ctx.returns) {
    std::optional<Value> both = merge_values(ctx, merged, edge.value);
    if (!both) fail_to_merge_returns(ctx, edge, merged);
    merged = std::move(*both);
  }
  auto& results = ctx.function.results;
  merged = map_leaves(merged, "", [&](const ExprPtr& leaf, const std::string&) {
    if (leaf->type->is_number()) {
      results.push_back(leaf->type);
      return ir::leaf(ir::Op::Argument, leaf->type, static_cast<int>(results.size()) - 1);
    }
    Role* role = leaf->op == ir::Op::Read ? &ctx.function.variables[leaf->index].role : nullptr;
    if (role == nullptr || *role == Role::Named || *role == Role::Temporary) {
      not_yet(ctx.returns.back().span, "functions that return one of several arrays",
              "choose between them in the caller");
    }
    // An array that outlives the call is allocated by the caller.
    if (std::exchange(*role, Role::Parameter) == Role::Storage) {
      ctx.function.parameters.push_back(leaf->index);
    }
    return leaf;
  });
  for (const Edge& edge : ctx.returns) {
    const Override out(ctx.out, &ctx.patches[edge.slot]);
    const Override span(ctx.span, edge.span);
    ir::Return stmt{std::vector<ExprPtr>(results.size())};
    transfer(ctx, {edge.value, edge.span}, merged,
             [&](const ExprPtr& to, ExprPtr from) { stmt.values[to->index] = std::move(from); });
    emit(ctx, std::move(stmt));
  }
  return merged;
}

/// Puts the code of each edge where the edge left room for it.
void apply_patches(Context& ctx) {
  ir::expand(ctx.function.body, [&](ir::Stmt&& stmt, ir::Body& out) {
    const auto* block = stmt.as<ir::Block>();
    if (block == nullptr || !block->body.empty()) return out.push_back(std::move(stmt));
    const auto patch = ctx.patches.find(block->label);
    if (patch != ctx.patches.end()) ir::append(out, std::move(patch->second));
  });
}

}  // namespace

Specializer::Specializer(Settings chosen, bool at_compile_time)
    : settings(chosen), evaluating(at_compile_time) {}

const ast::Scope& Specializer::scope_of(const ast::Node& function) {
  auto found = scopes_.find(&function);
  if (found == scopes_.end())
    found = scopes_.emplace(&function, ast::analyze_scope(function)).first;
  return found->second;
}

int Specializer::add_fault(ir::Fault fault) {
  program_.faults.push_back(std::move(fault));
  return static_cast<int>(program_.faults.size()) - 1;
}

ExprPtr Specializer::table(std::string name, DType element, std::vector<Number> values) {
  auto& tables = program_.tables;
  const auto length = static_cast<std::int64_t>(values.size());
  const ir::Type* type = ir::array_type(element, ir::Space::Constant, {length});
  const auto index = std::ranges::find(tables, values, &ir::Table::values) - tables.begin();
  if (index == std::ssize(tables)) tables.push_back({std::move(name), type, std::move(values)});
  return ir::leaf(ir::Op::Table, type, static_cast<int>(index));
}

void Specializer::enter(Context& ctx, const Value& signature, bool is_kernel) {
  const Closure& closure = signature.items()[0].closure();
  ctx.function.name = closure.name();
  ctx.function.span = ctx.span = closure.span();
  ctx.scope = &scope_of(*closure.node);
  ctx.locals.resize(ctx.scope->locals.size());
  if (ctx.scope->first_yield != nullptr) {
    not_yet(ctx.scope->first_yield->span, "generators", "write the loop where its values are used");
  }
  if (const auto* def = closure.node->as<ast::FunctionDef>(); def != nullptr && def->is_async) {
    outside_subset(def->name_span, "'async def'", "make it a plain function");
  }
  const auto parameters = closure.parameters();
  for (const ast::Parameter& parameter : parameters) {
    if (&*std::ranges::find(parameters, parameter.name, &ast::Parameter::name) != &parameter) {
      fail(parameter.span,
           fmt::format("duplicate argument '{}' in function definition", parameter.name));
    }
  }
  if (std::ranges::count(program_.sources, closure.tree->source) == 0) {
    program_.sources.push_back(closure.tree->source);
  }

  const auto declare = [&](const ExprPtr& leaf, const std::string& name) {
    if (evaluating) return leaf;
    const ir::VarId id = ctx.function.add_parameter(name, leaf->type, is_kernel ? leaf : nullptr);
    // The host reads a kernel's parameters too, so those must keep their values.
    if (!is_kernel && leaf->type->is_number()) ctx.homes.emplace(std::pair(name, leaf->type), id);
    return ctx.function.read(id);
  };
  for (std::size_t i = 1; i < signature.items().size(); ++i) {
    const std::string name(ctx.scope->locals[i - 1]);
    ctx.locals[i - 1] = {Binding::State::Bound, map_leaves(signature.items()[i], name, declare)};
  }
  const auto homes = ctx.homes;
  ctx.self = map_leaves(signature.items()[0], "", declare);
  ctx.homes = homes;
}

void Specializer::check_function(Instance& instance) {
  const Closure& closure = instance.signature.items()[0].closure();
  const bool is_kernel = instance.index == 0;
  Context ctx(*this, closure.tree, closure.globals);
  enter(ctx, instance.signature, is_kernel);
  check_function_body(ctx);
  for (const Edge& edge : ctx.returns) {
    if (is_kernel && !edge.value.is(Kind::None)) {
      fail(edge.span, "a kernel cannot return a value", "store it in an array that you pass in");
    }
  }
  instance.result = merge_returns(ctx);
  apply_patches(ctx);
  instance.warnings = std::move(ctx.warnings);
  instance.finished = true;
  program_.functions[instance.index] = std::move(ctx.function);
}

Value Specializer::run(const Value& signature) {
  const Closure& closure = signature.items()[0].closure();
  Context ctx(*this, closure.tree, closure.globals);
  enter(ctx, signature, false);
  check_function_body(ctx);
  if (ctx.returns.size() != 1 || !is_static(ctx.returns.front().value)) {
    fail(closure.span(), fmt::format("'{}' cannot be run at compile time", closure.name()),
         "call it inside the kernel");
  }
  return ctx.returns.front().value;
}

Specializer::Instance& Specializer::instantiate(const Value& signature, Span span) {
  const Closure& closure = signature.items()[0].closure();
  std::vector<Instance*>& known = by_function_[closure.node];
  for (Instance* instance : known) {
    if (!same_structure(instance->signature, signature)) continue;
    if (instance->finished) return *instance;
    fail(span, fmt::format("the recursion of '{}' does not end at compile time", closure.name()),
         "use a loop, or count down a depth that is a literal or a const parameter");
  }
  if (instances_.size() >= kMostSpecializations) {
    fail(span,
         fmt::format("the kernel needs more than {} versions of its functions",
                     kMostSpecializations),
         "a function is compiled once for each combination of compile-time arguments");
  }
  Instance& instance = instances_.emplace_back(
      Instance{.signature = signature, .index = static_cast<int>(program_.functions.size())});
  program_.functions.emplace_back();
  known.push_back(&instance);
  if (instance.index == 0) {
    check_function(instance);
  } else {
    within_call(closure, span, [&] { check_function(instance); });
  }
  return instance;
}

void Specializer::within_call(const Closure& callee, Span span, ir::Callback<void()> work) {
  if (calls.size() >= kMostCalls) {
    fail(span, fmt::format("calls of '{}' nest more than {} deep", callee.name(), kMostCalls),
         "recursion must end at compile time; use a loop");
  }
  const ir::Fault::Caller caller{std::string(callee.name()), span};
  calls.push_back(caller);
  with_note([&] { return ir::caller_note(caller); }, work);
  calls.pop_back();
}

Value Specializer::call(Context& caller, const Value& function, const std::vector<Value>& arguments,
                        Span span) {
  const Value signature = make_signature(function, arguments);
  if (evaluating) {
    Value result;
    within_call(function.closure(), span, [&] { result = run(signature); });
    return result;
  }

  const Instance& instance = instantiate(signature, span);
  std::vector<ExprPtr> operands;
  const auto collect = [&](const ExprPtr& leaf, const std::string&) {
    return operands.emplace_back(leaf);
  };
  for (const Value& argument : arguments) map_leaves(argument, "", collect);
  map_leaves(function, "", collect);

  const ir::Function& callee = program_.functions[instance.index];
  for (const ir::VarId id : std::span(callee.parameters).subspan(operands.size())) {
    operands.push_back(add_storage(caller, callee.variables[id].type));
  }
  ir::Invoke invoke;
  for (const ir::Type* type : callee.results) {
    invoke.targets.push_back(caller.function.add_variable("result", type, Role::Temporary));
  }
  const std::vector<ir::VarId> targets = invoke.targets;
  const ir::Type* type = callee.results.size() == 1 ? callee.results[0] : ir::void_type();
  invoke.call = ir::call(instance.index, type, operands);
  emit(caller, std::move(invoke), span);

  if (!instance.result) {
    // Unreachable, as the callee always raises; it tells later passes that the path ends.
    raise(caller, {"RuntimeError", {"the function did not return"}, span}, {});
  }
  return map_leaves(*instance.result, "", [&](const ExprPtr& leaf, const std::string&) {
    if (leaf->op == ir::Op::Argument) return caller.function.read(targets[leaf->index]);
    return operands[std::ranges::find(callee.parameters, leaf->index) - callee.parameters.begin()];
  });
}

Specialization Specializer::specialize_kernel(const Value& kernel,
                                              std::span<const Value> arguments) {
  instantiate(make_signature(kernel, arguments), kernel.closure().span());
  Specialization result;
  // A loop's first look may have made functions, and warnings, that its last did not.
  std::vector<int> used = ir::callees_first(program_);
  std::ranges::sort(used);
  for (const int index : used) {
    for (Diagnostic& warning : instances_[index].warnings) {
      const auto repeats = [&](const Diagnostic& other) {
        return other.location == warning.location && other.message == warning.message;
      };
      if (std::ranges::none_of(result.warnings, repeats)) {
        result.warnings.push_back(std::move(warning));
      }
    }
  }
  result.program = std::move(program_);
  return result;
}

}  // namespace clyth::frontend
