#include "driver/definition.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/context.hpp"

namespace clyth {
namespace driver {
namespace {

using frontend::Kind;
using frontend::Value;

std::optional<std::size_t> index_of(const frontend::Closure& kernel, std::string_view name) {
  const auto parameters = kernel.parameters();
  const auto found = std::ranges::find(parameters, name, &ast::Parameter::name);
  if (found == parameters.end()) return std::nullopt;
  return found - parameters.begin();
}

/// The kernel's parameters, and behind them its globals.
class ParameterScope final : public frontend::Namespace {
 public:
  ParameterScope(const frontend::Closure& kernel, BoundValue::Lookup lookup)
      : kernel_(kernel), lookup_(lookup) {}

  std::optional<Value> find(std::string_view name) override {
    const std::optional<std::size_t> index = index_of(kernel_, name);
    return index ? lookup_(*index) : kernel_.globals->find(name);
  }
  std::vector<std::string> names() override {
    std::vector<std::string> all;
    for (const ast::Parameter& parameter : kernel_.parameters()) all.emplace_back(parameter.name);
    return all;
  }
  [[nodiscard]] std::string name() const override { return std::string(kernel_.name()); }

 private:
  const frontend::Closure& kernel_;
  BoundValue::Lookup lookup_;
};

bool holds_function(const Value& value) {
  return value.is(Kind::Function) || std::ranges::any_of(value.items(), holds_function);
}

FloatMode parse_mode(std::string_view name) {
  if (name == "exact") return FloatMode::Exact;
  return name == "fast" ? FloatMode::Fast : FloatMode::Default;
}

Value declare(const Constant& function, const Declaration& declaration) {
  const Value& plain = function.value();
  if (!plain.is(Kind::Function)) {
    throw CompileError(Diagnostic{
        .message = fmt::format("a kernel is a function, and this is {}", describe(plain))});
  }
  frontend::Closure closure = plain.closure();
  closure.declaration = {.kernel = true, .task = declaration.task};
  for (const std::string& name : declaration.constants) {
    closure.declaration.constants.push_back({name, {}, closure.span()});
  }
  for (const auto& [name, value] : declaration.bounds) {
    closure.declaration.bounds.push_back({name, value.value(), closure.span()});
  }
  Value kernel = Value::function(std::move(closure), {plain.items().begin(), plain.items().end()});
  kernel.owner = plain.owner;
  return kernel;
}

}  // namespace

BoundValue::BoundValue(frontend::Declaration::Entry entry, const frontend::Closure& kernel,
                       bool is_size)
    : entry_(std::move(entry)), kernel_(&kernel), is_computed_(entry_.value.is(Kind::String)) {
  if (!entry_.value.is(Kind::Function)) return;
  // A function that does not name the kernel's parameters is itself the value, where one can be.
  for (const ast::Parameter& parameter : entry_.value.closure().parameters()) {
    if (index_of(kernel, parameter.name) || default_of(entry_.value, parameter)) continue;
    if (!is_size) return;
    frontend::fail(parameter.span,
                   fmt::format("'{}' has no parameter '{}'", kernel.name(), parameter.name),
                   "a bound function names the kernel's parameters that it needs");
  }
  is_computed_ = true;
}

Value BoundValue::compute(Lookup lookup) {
  if (entry_.value.is(Kind::String)) {
    Value value = frontend::evaluate_text(entry_.value.text(), fmt::format("<{}>", entry_.name),
                                          std::make_shared<ParameterScope>(*kernel_, lookup));
    if (holds_function(value)) frontend::fail(entry_.span, "bind a function itself, not in quotes");
    return value;
  }
  const auto [function, arguments] = as_call(lookup);
  return frontend::call_constant(function, arguments, entry_.span);
}

std::pair<Value, std::vector<Value>> BoundValue::as_call(Lookup lookup) const {
  Value function = entry_.value;
  if (function.is(Kind::String)) {
    std::string names;
    for (const ast::Parameter& parameter : kernel_->parameters())
      names += fmt::format("{}, ", std::string_view(parameter.name));
    function = frontend::evaluate_text(fmt::format("lambda {}: ({}\n)", names, function.text()),
                                       fmt::format("<{}>", entry_.name), kernel_->globals);
  }
  std::vector<Value> arguments;
  for (const ast::Parameter& parameter : function.closure().parameters()) {
    const std::optional<std::size_t> index = index_of(*kernel_, parameter.name);
    arguments.push_back(index ? lookup(*index) : *default_of(function, parameter));
  }
  return {std::move(function), std::move(arguments)};
}

Value BoundValue::evaluate(Lookup lookup) {
  if (!is_computed_) return entry_.value;
  if (busy_)
    frontend::fail(entry_.span,
                   fmt::format("the value bound to '{}' depends on itself", entry_.name));
  const frontend::Override busy(busy_, true);
  const auto is_unchanged = [&](const auto& input) {
    return identical(input.second, lookup(input.first));
  };
  if (result_ && std::ranges::all_of(inputs_, is_unchanged)) return *result_;
  result_.reset();
  inputs_.clear();
  frontend::with_note(
      [&] {
        return Note{fmt::format("'{}' is bound here", entry_.name), entry_.span.location()};
      },
      [&] {
        result_ = compute(
            [&](std::size_t index) { return inputs_.emplace_back(index, lookup(index)).second; });
      });
  return *result_;
}

std::string BoundValue::text() const {
  return entry_.value.is(Kind::String) ? entry_.value.text() : represent(entry_.value);
}

Shelf& shelf_of(const KernelDefinition& kernel) { return kernel.state().shelf; }

}  // namespace driver

KernelDefinition::State::State(frontend::Value kernel, std::string kernel_name,
                               const Options& overrides)
    : KernelFacts{std::move(kernel_name)}, function(std::move(kernel)) {
  location = std::make_shared<const Location>(closure().span().location());
  const frontend::Declaration& declared = closure().declaration;
  is_task = declared.task;
  checked = overrides.checked.value_or(declared.checked.value_or(true));
  optimize = overrides.optimize;
  tuning = overrides.tuning;
  tuning.validate();
  fp = overrides.fp.value_or(driver::parse_mode(declared.fp.value_or("")));
  settings = {overrides.real.value_or(declared.real.value_or(Scalar::Float64)), checked,
              fp == FloatMode::Exact, overrides.debug};
  if (!is_float(settings.real)) frontend::fail(closure().span(), "'real' is float32 or float64");

  for (const ast::Parameter& parameter : closure().parameters()) {
    using Form = ast::Parameter::Form;
    if (parameter.form == Form::Variadic || parameter.form == Form::Keywords) {
      frontend::fail(parameter.span, "a kernel must name each of its parameters");
    }
    names.emplace_back(parameter.name);
    parameters.push_back(
        {&parameter, annotation_of(closure(), parameter), default_of(function, parameter)});
  }
  const auto is_known = [](const auto& entry) { return is_static(entry.value); };
  if (!is_static(function) || !std::ranges::all_of(declared.bounds, is_known)) {
    frontend::fail(
        closure().span(),
        "a default, bound or captured value of this kernel cannot be worked out at compile time",
        "compute it inside the kernel");
  }
  const auto find = [&](const frontend::Declaration::Entry& entry,
                        bool may_be_size) -> driver::Parameter& {
    if (const auto index = driver::index_of(closure(), entry.name)) return parameters[*index];
    std::vector<std::string> known = names;
    if (may_be_size)
      known.insert(known.end(), driver::kSizeNames.begin(), driver::kSizeNames.end());
    frontend::fail(entry.span, fmt::format("'{}' has no parameter '{}'", name, entry.name),
                   ir::did_you_mean(entry.name, known));
  };
  for (const auto& entry : declared.constants) find(entry, false).is_const = true;
  for (const auto& entry : declared.bounds) {
    const auto* size = std::ranges::find(driver::kSizeNames, entry.name);
    const bool is_size = size != driver::kSizeNames.end();
    auto& slot = is_size ? sizes[size - driver::kSizeNames.begin()] : find(entry, true).bound;
    if (slot) frontend::fail(entry.span, fmt::format("'{}' is bound twice", entry.name));
    slot.emplace(entry, closure(), is_size);
  }
}

void KernelDefinition::State::refuse(std::string exception, std::string message, std::string hint,
                                     const driver::Parameter* parameter) const {
  throw ArgumentError(std::move(exception),
                      ir::error_at(parameter->syntax->span, std::move(message), std::move(hint)));
}

KernelDefinition::KernelDefinition(const Constant& function, const Declaration& declaration) {
  frontend::Value kernel = driver::declare(function, declaration);
  std::string name(kernel.closure().name());
  state_ = std::make_shared<State>(std::move(kernel), std::move(name), declaration.options);
}

const std::string& KernelDefinition::name() const { return state_->name; }
const std::vector<std::string>& KernelDefinition::parameters() const { return state_->names; }
const Location& KernelDefinition::location() const { return *state_->location; }

}  // namespace clyth
