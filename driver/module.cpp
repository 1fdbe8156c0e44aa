#include "frontend/module.hpp"

#include <fmt/core.h>

#include "clyth/compiler.hpp"
#include "driver/definition.hpp"
#include "frontend/frontend.hpp"
#include "frontend/library/library.hpp"

namespace clyth {
namespace {

using frontend::Kind;
using frontend::Value;

/// A module's names, and behind them clyth's.
class CommandScope final : public frontend::Namespace {
 public:
  explicit CommandScope(frontend::Namespace& module) : module_(module) {}

  std::optional<Value> find(std::string_view name) override {
    if (auto value = module_.find(name)) return value;
    if (auto value = frontend::provided_module(name)) return value;
    return clyth_names().find(name);
  }
  std::vector<std::string> names() override {
    std::vector<std::string> all = module_.names();
    for (std::string& name : clyth_names().names()) all.push_back(std::move(name));
    return all;
  }
  [[nodiscard]] std::string name() const override { return module_.name(); }
  [[nodiscard]] const void* identity() const override { return module_.identity(); }

 private:
  static frontend::Namespace& clyth_names() { return frontend::provided("clyth").names(); }

  frontend::Namespace& module_;
};

}  // namespace

struct Module::State {
  frontend::Project project;
  frontend::FileModule* main = nullptr;
};

Module Module::from_file(const std::string& path) {
  auto state = std::make_shared<State>();
  state->main = &state->project.open_file(path);
  return Module(std::move(state));
}

Module Module::from_string(std::string source, std::string name, std::string folder) {
  auto state = std::make_shared<State>();
  state->main = &state->project.open_text(std::move(source), std::move(name), std::move(folder));
  return Module(std::move(state));
}

std::vector<std::string> Module::kernel_names() const { return state_->main->kernel_names(); }

KernelDefinition Module::kernel(std::string_view name, const Options& options) const {
  std::optional<Value> value = state_->main->find(name);
  if (value && value->is(Kind::Function)) {
    if (!value->closure().declaration.kernel) {
      throw CompileError(ir::error_at(value->closure().span(),
                                      fmt::format("'{}' is not a kernel", name),
                                      "decorate it with @clyth.kernel"));
    }
    value->owner = state_;
    return KernelDefinition(
        std::make_shared<KernelDefinition::State>(*value, std::string(name), options));
  }
  Diagnostic error = ir::error_at({}, fmt::format("there is no kernel named '{}'", name),
                                  ir::did_you_mean(name, kernel_names()));
  error.location.file = state_->main->tree().source->name();
  throw CompileError(std::move(error));
}

Constant Module::evaluate(std::string_view expression, std::string origin) const {
  Value value = frontend::evaluate_text(expression, std::move(origin),
                                        std::make_shared<CommandScope>(*state_->main));
  value.owner = state_;
  return Constant(std::move(value));
}

std::string Module::dump_ast() const { return ast::dump(state_->main->tree()); }

std::vector<std::string> Module::files() const { return state_->project.files(); }

}  // namespace clyth
