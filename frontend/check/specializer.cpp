#include "frontend/check/specializer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/signatures.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;

Value make_signature(const Value& function, std::span<const Value> arguments) {
  std::vector<Value> items{function};
  items.insert(items.end(), arguments.begin(), arguments.end());
  return Value::of(Kind::Tuple, std::move(items));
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

void Specializer::use_source(const std::shared_ptr<const ir::SourceFile>& source) {
  if (std::ranges::count(program_.sources, source) == 0) program_.sources.push_back(source);
}

Specializer::Outcome Specializer::check_body_of(Context& ctx, const Value& signature,
                                                bool is_kernel) const {
  enter_function(ctx, signature, is_kernel);
  const Locals entry = ctx.locals;
  Exits returns(ctx, 0);
  ctx.root.returns = &returns;
  check_frame(ctx);
  for (const Edge& edge : returns.edges) {
    if (is_kernel && !edge.value.is(Kind::None)) {
      fail(edge.span, "a kernel cannot return a value", "store it in an array that you pass in");
    }
  }
  const bool is_constant = returns.edges.size() == 1 && is_static(returns.edges.front().value);
  if (evaluating && !is_constant) {
    const Closure& closure = signature.items()[0].closure();
    fail(closure.span(), fmt::format("'{}' cannot be run at compile time", closure.name()),
         "call it inside the kernel");
  }

  Outcome outcome{merge_returns(ctx, returns.edges, entry), ctx.changed_parameters};
  outcome.stores_anywhere = std::ranges::count(ctx.stores, 0) > 0;
  outcome.assumes_apart = ctx.assumes_apart;
  for (const auto& [made, other] : ctx.aliases) {
    const auto leaves = [&](Identity id) {
      return outcome.values && find_identity(*outcome.values, id, true) != nullptr;
    };
    const auto is_outer = [](Identity id) { return id == 0 || is_parameter(id); };
    if (!is_outer(made) && leaves(made) && (is_outer(other) || leaves(other)))
      outcome.aliases.emplace_back(made, other);
  }
  return outcome;
}

void Specializer::check_function(Instance& instance) {
  Context ctx(*this, nullptr, nullptr);
  instance.outcome = check_body_of(ctx, instance.signature, instance.index == 0);
  apply_patches(ctx);
  instance.warnings = std::move(ctx.warnings);
  instance.finished = true;
  program_.functions[instance.index] = std::move(ctx.function);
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
    within_call(closure, span, [&] {
      try {
        check_function(instance);
      } catch (const MustRunInPlace&) {
        instance.finished = instance.runs_in_place = true;
      } catch (const CompileError&) {
        std::erase(known, &instance);  // a loop may try again, which is no recursion
        throw;
      }
    });
  }
  return instance;
}

void Specializer::within_call(const Closure& callee, Span span, ir::Callback<void()> work,
                              const bool* is_elsewhere) {
  if (calls.size() >= kMostCalls) {
    fail(span, fmt::format("calls of '{}' nest more than {} deep", callee.name(), kMostCalls),
         "recursion must end at compile time; use a loop");
  }
  const ir::Fault::Caller caller{std::string(callee.name()), span};
  calls.push_back(caller);
  with_note(
      [&] { return is_elsewhere != nullptr && *is_elsewhere ? Note() : ir::caller_note(caller); },
      work);
  calls.pop_back();
}

Value Specializer::call(Context& caller, const Value& function, const std::vector<Value>& arguments,
                        Span span) {
  span = caller.locate(span);
  const Value given = make_signature(function, arguments);
  Crossing crossing(caller, given, span);
  Outcome evaluated;
  const Instance* instance = nullptr;
  if (evaluating) {
    Context ctx(*this, nullptr, nullptr);
    within_call(function.closure(), span,
                [&] { evaluated = check_body_of(ctx, crossing.signature(), false); });
  } else {
    instance = &instantiate(crossing.signature(), span);
    if (instance->runs_in_place) return call_inline(caller, function, arguments, span);
  }
  const Outcome& outcome = instance != nullptr ? instance->outcome : evaluated;
  if (outcome.assumes_apart) crossing.require_apart(*outcome.assumes_apart);
  if (outcome.stores_anywhere) caller.stores.push_back(0);
  const Value values =
      instance != nullptr ? invoke(caller, *instance, given, span) : *outcome.values;
  return crossing.receive(values, outcome.changed, outcome.aliases);
}

Value Specializer::invoke(Context& caller, const Instance& instance, const Value& given,
                          Span span) {
  std::vector<ExprPtr> operands;
  const auto collect = [&](const ExprPtr& leaf, const std::string&) {
    return operands.emplace_back(leaf);
  };
  for (const Value& argument : given.items().subspan(1)) map_leaves(argument, "", collect);
  map_leaves(given.items()[0], "", collect);

  const ir::Function& callee = program_.functions[instance.index];
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i]->op != ir::Op::Read) continue;
    std::string& name = caller.function.variables[operands[i]->index].name;
    if (name.empty()) name = callee.variables[callee.parameters[i]].name;
  }
  for (const ir::VarId id : std::span(callee.parameters).subspan(operands.size())) {
    operands.push_back(add_storage(caller, callee.variables[id].type));
  }
  std::vector<ir::VarId> targets;
  for (const ir::Type* type : callee.results) {
    targets.push_back(
        caller.function.add_variable(callee.result_names[targets.size()], type, Role::Temporary));
  }
  const ir::Type* type = callee.results.size() == 1 ? callee.results[0] : ir::void_type();
  emit(caller, ir::Invoke{targets, ir::call(instance.index, type, operands)}, span);

  if (!instance.outcome.values) {
    // Unreachable, as the callee always raises; it tells later passes that the path ends.
    raise(caller, {"RuntimeError", {"the function did not return"}, span}, {});
  }
  return map_leaves(*instance.outcome.values, "", [&](const ExprPtr& leaf, const std::string&) {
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
  result.assumes_apart = instances_.front().outcome.assumes_apart;
  result.program = std::move(program_);
  return result;
}

}  // namespace clyth::frontend
