#include "device_time.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <functional>

#include "timing.hpp"

namespace clyth::bench {
namespace {

using Runner = std::function<Event()>;

struct Result {
  double baseline_ms = 0;
  double clyth_ms = 0;
  double plan_ms = 0;
  Shape baseline_local;
  Plan plan;
};

template <class Sizes>
std::string show(const Sizes& sizes) {
  std::string text;
  for (const auto size : sizes) text += fmt::format("{}{}", text.empty() ? "" : "x", size);
  return text;
}

std::string show_launch(const Plan& plan, const std::array<std::size_t, 3>& sizes) {
  return show(std::span(sizes).first(plan.dimensions));
}

std::vector<Argument> with_output(const Array& output, std::vector<Argument> inputs) {
  inputs.insert(inputs.begin(), output);
  return inputs;
}

/// The median device time of each runner. They take turns, in alternating directions, so that a
/// drifting clock or a warm cache favours none. The first round, which may compile, is not counted.
std::vector<double> interleave(const std::vector<Runner>& runners, int repetitions) {
  std::vector<std::vector<double>> samples(runners.size());
  for (int round = 0; round <= repetitions; ++round) {
    for (std::size_t turn = 0; turn < runners.size(); ++turn) {
      const std::size_t i = round % 2 == 0 ? turn : runners.size() - 1 - turn;
      const double time = milliseconds(runners[i]().duration());
      if (round > 0) samples[i].push_back(time);
    }
  }
  std::vector<double> medians(runners.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

/// The fastest of the driver's choice, which is the empty shape, and the usual sizes.
Shape best_local(const Problem& problem, const std::function<Event(const Shape&)>& run,
                 int repetitions) {
  if (!problem.baseline_local.empty()) return problem.baseline_local;
  const Shape& global = problem.baseline_global;
  const std::vector<Shape> usual =
      global.size() == 1
          ? std::vector<Shape>{{64}, {128}, {256}, {512}, {1024}}
          : std::vector<Shape>{{8, 8}, {16, 16}, {32, 4}, {32, 8}, {64, 4}, {256, 1}, {512, 1}};

  std::vector<Shape> candidates{Shape{}};
  for (const Shape& local : usual) {
    // The baselines have no guards, so a group must divide the problem.
    if (!std::ranges::equal(global, local, [](auto g, auto l) { return g % l == 0; })) continue;
    try {
      run(local).wait();
      candidates.push_back(local);
    } catch (const DeviceError&) {
      continue;  // Too large for this device or kernel.
    }
  }
  std::vector<Runner> runners;
  runners.reserve(candidates.size());
  for (const Shape& local : candidates) runners.emplace_back([&] { return run(local); });
  const std::vector<double> times = interleave(runners, repetitions);
  return candidates[std::ranges::min_element(times) - times.begin()];
}

class Race {
 public:
  Race(const Queue& queue, const Settings& settings, Sizes sizes)
      : settings_(settings),
        sizes_(sizes),
        harness_(queue),
        baseline_(queue, read_file(BENCH_FOLDER "/baseline.cl")),
        source_(read_file(BENCH_FOLDER "/kernels.py")) {}

  Result run(const Workload& workload) {
    const Problem problem = workload.make(harness_, workload.size(sizes_), sizes_);
    const std::vector<Argument> arguments = with_output(problem.output, problem.inputs);
    const Kernel kernel = load(workload).with(problem.geometry);

    Result result{.plan = kernel.plan(arguments)};
    if (settings_.print_source) print_source(result.plan);
    const Runner ours = runner(kernel, arguments, result.plan);
    const auto theirs = [&](const Array& output, const Shape& local) {
      return baseline_.run(workload.name, with_output(output, problem.baseline_inputs),
                           problem.baseline_global, local);
    };
    {
      const Array expected = harness_.copy(problem.output);
      theirs(expected, problem.baseline_local);
      ours().wait();
      harness_.compare(problem.output, expected, problem.tolerance);
    }

    // From here both sides write to the same output, so that neither has the better memory.
    result.baseline_local = best_local(
        problem, [&](const Shape& local) { return theirs(problem.output, local); },
        std::min(settings_.repetitions, 5));
    const std::vector<double> times =
        interleave({[&] { return theirs(problem.output, result.baseline_local); }, ours},
                   settings_.repetitions);
    result.baseline_ms = times[0];
    result.clyth_ms = times[1];

    const WarningHandler previous = set_warning_handler([](const Diagnostic&) {});
    result.plan_ms = median_wall_milliseconds(settings_.repetitions, [&] {
      (void)load(workload).with(problem.geometry).plan(arguments);
    });
    set_warning_handler(previous);
    return result;
  }

 private:
  /// Parses the file afresh, so the kernel has nothing cached.
  [[nodiscard]] Kernel load(const Workload& workload) const {
    const Module module = Module::from_string(source_, "kernels.py");
    return {harness_.queue(), module.kernel(workload.name, {.checked = !settings_.unchecked})};
  }

  [[nodiscard]] Runner runner(const Kernel& kernel, const std::vector<Argument>& arguments,
                              Plan& plan) const {
    if (settings_.replacement.empty()) return [&] { return kernel.launch(arguments).event; };
    std::ranges::copy(settings_.replacement_global, plan.global.begin());
    std::ranges::copy(settings_.replacement_local, plan.local.begin());
    const PlainProgram edited(harness_.queue(), read_file(settings_.replacement),
                              plan.variant->build_options);
    return [&, edited] { return edited.run(plan, arguments); };
  }

  static void print_source(const Plan& plan) {
    fmt::print("{}\n// Launched with global size {} and local size {}.\n", plan.variant->source,
               show_launch(plan, plan.global), show_launch(plan, plan.local));
  }

  const Settings& settings_;
  Sizes sizes_;
  Harness harness_;
  PlainProgram baseline_;
  std::string source_;
};

}  // namespace

bool report_device_time(std::span<const Workload> chosen, const Settings& settings) {
  const Device device = choose_device(settings.device);
  const DeviceInfo& info = device.info();
  const Sizes sizes =
      settings.sizes.value_or(info.kind == DeviceKind::Gpu ? Sizes::Gpu : Sizes::Cpu);
  Race race(Queue(device, {.profiling = true}), settings, sizes);

  // With the source on standard output, the table steps aside so that it can be redirected.
  std::FILE* out = settings.print_source ? stderr : stdout;
  constexpr std::string_view kRow = "{:<14}{:>10}{:>13}{:>8}{:>10}{:>8}{:>7}{:>8}{:>14}\n";
  fmt::print(out, "{} ({}, driver {}), checks {}, medians of {}\n", device.name(), info.platform,
             info.driver_version, settings.unchecked ? "off" : "on", settings.repetitions);
  if (!settings.replacement.empty()) fmt::print(out, "clyth's code is {}\n", settings.replacement);
  fmt::print(out, kRow, "workload", "n", "baseline ms", "group", "clyth ms", "group", "ratio",
             "checks", "cold plan ms");

  double log_sum = 0;
  bool passed = true;
  for (const Workload& workload : chosen) {
    std::fflush(out);
    try {
      const Result result = race.run(workload);
      const double ratio = result.baseline_ms / result.clyth_ms;
      log_sum += std::log(ratio);
      fmt::print(out, kRow, workload.name, workload.size(sizes),
                 fmt::format("{:.3f}", result.baseline_ms),
                 result.baseline_local.empty() ? "driver" : show(result.baseline_local),
                 fmt::format("{:.3f}", result.clyth_ms),
                 show_launch(result.plan, result.plan.local), fmt::format("{:.2f}", ratio),
                 result.plan.variant->sites.size(), fmt::format("{:.3f}", result.plan_ms));
    } catch (const Error& error) {
      fmt::print(out, "{:<14}FAILED: {}\n", workload.name, error.what());
      passed = false;
    }
  }
  if (passed) {
    fmt::print(out, "{:<63}{:>7.2f}\n", "geometric mean of baseline time / clyth time",
               std::exp(log_sum / static_cast<double>(chosen.size())));
  }
  return passed;
}

}  // namespace clyth::bench
