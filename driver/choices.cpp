#include "driver/choices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/definition.hpp"

namespace clyth {

std::string Choices::str() const {
  std::string text;
  for (const auto& [name, value] : values) text += fmt::format("{}={} ", name, value.str());
  const std::string knobs = tuning.str();
  if (text.empty()) return knobs.empty() ? "the defaults" : knobs;
  return knobs.empty() ? text.substr(0, text.size() - 1) : text + knobs;
}

namespace driver {
namespace {

constexpr std::size_t kLocalSize = 1;

Parameter* constant_named(KernelDefinition::State& kernel, std::string_view name) {
  const std::size_t index = std::ranges::find(kernel.names, name) - kernel.names.begin();
  return index < kernel.names.size() && kernel.parameters[index].is_const
             ? &kernel.parameters[index]
             : nullptr;
}

}  // namespace

Winners* winners_of(const KernelDefinition& kernel) {
  KernelDefinition::State& state = kernel.state();
  const bool is_open = state.optimize && state.choices.empty() && state.tuning == Tuning();
  return is_open ? &state.winners : nullptr;
}

bool can_be_chosen(const KernelDefinition& kernel, std::string_view name) {
  return name == kSizeNames[kLocalSize] || constant_named(kernel.state(), name) != nullptr;
}

KernelDefinition with_choices(const KernelDefinition& kernel, const Choices& choices) {
  const KernelDefinition::State& old = kernel.state();
  auto state =
      std::make_shared<KernelDefinition::State>(old.function, old.name,
                                                Options{.checked = old.checked,
                                                        .fp = old.fp,
                                                        .real = old.settings.real,
                                                        .debug = old.settings.skips_debugging,
                                                        .tuning = choices.tuning});
  state->choices = choices.str();
  for (const auto& [name, value] : choices.values) {
    if (Parameter* parameter = constant_named(*state, name)) {
      parameter->bound.reset();
      parameter->fallback = value.value();
    } else if (name == kSizeNames[kLocalSize]) {
      state->sizes[kLocalSize].emplace(
          frontend::Declaration::Entry{name, value.value(), old.closure().span()}, state->closure(),
          true);
    } else {
      old.refuse("TypeError", fmt::format("{}() has no const parameter '{}'", old.name, name),
                 "values can be listed for a const parameter, and for local_work_size");
    }
  }
  return KernelDefinition(std::move(state));
}

std::string identity_of(const KernelDefinition& kernel) {
  const KernelDefinition::State& state = kernel.state();
  std::string text =
      fmt::format("{}\n{} {} {} {}", state.closure().node->span.text(), state.is_task,
                  state.checked, static_cast<int>(state.fp), name_of(state.settings.real));
  for (const frontend::Value& item : state.function.items()) text += "\n" + represent(item);
  return text;
}

}  // namespace driver
}  // namespace clyth
