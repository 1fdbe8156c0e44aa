#include "tuning.hpp"

#include <algorithm>
#include <chrono>

#include "capture.hpp"

namespace clyth::python {

nb::object tune(const Kernel& kernel, std::span<const Argument> arguments, const nb::dict& listed,
                nb::handle show) {
  Capture capture;
  TuneOptions options{.progress = [&](const Trial& trial) {
    const nb::gil_scoped_acquire gil;
    show(from_text(trial.str()));
  }};
  for (const auto [name, values] : listed) {
    auto& constants = options.values.emplace_back(to_text(name), std::vector<Constant>()).second;
    for (const nb::handle value : values) constants.push_back(*capture.take(value).constant);
  }
  const TuneResult result = without_gil([&] { return kernel.tune(options, arguments); });
  show(from_text(result.str()));

  const Choices& best = result.best.choices;
  nb::dict chosen;
  for (std::size_t i = 0; i < best.values.size(); ++i) {
    const auto& [name, values] = options.values[i];
    const nb::object key = from_text(name);
    const auto index = std::ranges::find(values, best.values[i].second) - values.begin();
    chosen[key] = nb::object(listed[key])[index];
  }
  const auto seconds = [](const Trial& trial) {
    return std::chrono::duration<double>(trial.time).count();
  };
  return nb::make_tuple(chosen, from_text(best.tuning.str()), seconds(result.best),
                        seconds(result.baseline), result.saved);
}

}  // namespace clyth::python
