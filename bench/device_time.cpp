#include "device_time.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>

#include "timing.hpp"

namespace clyth::bench {
namespace {

using Json = nlohmann::ordered_json;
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

Kernel load_kernel(const Queue& queue, const std::string& source, const std::string& file,
                   const Workload& workload, const Settings& settings, const Tuning& tuning) {
  const Module module = Module::from_string(source, file);
  return {queue, module.kernel(workload.name, {.checked = !settings.unchecked, .tuning = tuning})};
}

void print_source(const Plan& plan) {
  fmt::print("{}\n// Launched with global size {} and local size {}.\n", plan.variant->source,
             show_launch(plan, plan.global), show_launch(plan, plan.local));
}

/// With the source on standard output, a table steps aside so that it can be redirected.
std::FILE* table_stream(const Settings& settings) {
  return settings.print_source ? stderr : stdout;
}

Sizes sizes_for(const Device& device, const Settings& settings) {
  return settings.sizes.value_or(device.info().kind == DeviceKind::Gpu ? Sizes::Gpu : Sizes::Cpu);
}

void write_json(const Device& device, const Settings& settings, const Json& workloads) {
  const Json figures{{"device", device.name()},
                     {"gpu", device.info().kind == DeviceKind::Gpu},
                     {"repetitions", settings.repetitions},
                     {"workloads", workloads}};
  std::ofstream file(settings.json);
  file << figures.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  if (!file.flush()) throw Error("cannot write " + settings.json);
}

class Race {
 public:
  Race(const Queue& queue, const Settings& settings, Sizes sizes)
      : settings_(settings),
        sizes_(sizes),
        harness_(queue, settings.folder),
        baseline_(queue, read_file(settings.folder + "/baseline.cl")),
        source_(read_file(settings.folder + "/kernels.py")) {}

  /// One result for each tuning.
  std::vector<Result> run(const Workload& workload) {
    const Problem problem = workload.make(harness_, workload.size(sizes_), sizes_);
    const auto theirs = [&](const Array& output, const Shape& local) {
      return baseline_.run(workload.name, with_output(output, problem.baseline_inputs),
                           problem.baseline_global, local);
    };
    const std::vector<Argument> arguments = with_output(problem.output, problem.inputs);
    std::vector<Result> results;
    Shape local;
    std::vector<Runner> runners{[&] { return theirs(problem.output, local); }};
    for (const Tuning& tuning : settings_.tunings) {
      const Kernel kernel = load(workload, tuning).with(problem.geometry);
      Plan& plan = results.emplace_back(Result{.plan = kernel.plan(arguments)}).plan;
      if (settings_.print_source) print_source(plan);
      runners.push_back(runner(kernel, arguments, plan));

      // A kernel that wrote nothing must not pass on what the one before it left.
      const Array expected = harness_.copy(problem.output);
      const Array actual = harness_.copy(problem.output);
      theirs(expected, problem.baseline_local);
      runner(kernel, with_output(actual, problem.inputs), plan)().wait();
      harness_.compare(actual, expected, problem.tolerance);
    }

    // From here all write to the same output, so that none has the better memory.
    local = best_local(
        problem, [&](const Shape& group) { return theirs(problem.output, group); },
        std::min(settings_.repetitions, 5));
    const std::vector<double> times = interleave(runners, settings_.repetitions);
    const WarningHandler previous = set_warning_handler([](const Diagnostic&) {});
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i].baseline_local = local;
      results[i].baseline_ms = times[0];
      results[i].clyth_ms = times[i + 1];
      results[i].plan_ms = median_wall_milliseconds(settings_.repetitions, [&] {
        (void)load(workload, settings_.tunings[i]).with(problem.geometry).plan(arguments);
      });
    }
    set_warning_handler(previous);
    return results;
  }

 private:
  /// Parses the file afresh, so the kernel has nothing cached.
  [[nodiscard]] Kernel load(const Workload& workload, const Tuning& tuning) const {
    return load_kernel(harness_.queue(), source_, "kernels.py", workload, settings_, tuning);
  }

  [[nodiscard]] Runner runner(const Kernel& kernel, const std::vector<Argument>& arguments,
                              Plan& plan) const {
    if (settings_.replacement.empty()) return [=] { return kernel.launch(arguments).event; };
    std::ranges::copy(settings_.replacement_global, plan.global.begin());
    std::ranges::copy(settings_.replacement_local, plan.local.begin());
    const PlainProgram edited(harness_.queue(), read_file(settings_.replacement),
                              plan.variant->build_options);
    return [=] { return edited.run(plan, arguments); };
  }

  const Settings& settings_;
  Sizes sizes_;
  Harness harness_;
  PlainProgram baseline_;
  std::string source_;
};

/// One side of a pair, with the output of its first launch.
struct Side {
  Kernel kernel;
  Plan plan;
  Array output;
};

Side prepare(const std::string& file, const Workload& workload, const Problem& problem,
             const Harness& harness, const Settings& settings, const Tuning& tuning) {
  const Kernel kernel =
      load_kernel(harness.queue(), read_file(settings.folder + "/abstraction/" + file), file,
                  workload, settings, tuning);
  const Array output = harness.copy(problem.output);
  const std::vector<Argument> arguments = with_output(output, problem.inputs);
  const Plan plan = kernel.plan(arguments);
  if (settings.print_source) print_source(plan);
  kernel.launch(arguments).event.wait();
  return {kernel, plan, output};
}

}  // namespace

bool report_abstraction(std::span<const Workload> chosen, const Settings& settings) {
  const Device device = choose_device(settings.device);
  const Sizes sizes = sizes_for(device, settings);
  Harness harness(Queue(device, {.profiling = true}), settings.folder);
  std::FILE* out = table_stream(settings);
  constexpr std::string_view kRow = "{:<14}{:>10}{:>13}{:>8}{:>13}{:>8}{:>7}{}\n";
  fmt::print(out, "\nClasses and generators against flattening by hand, on {}\n", device.name());
  fmt::print(out, kRow, "workload", "n", "flat ms", "checks", "abstract ms", "checks", "ratio", "");

  bool passed = true;
  for (const Workload& workload : chosen) {
    std::fflush(out);
    try {
      const Problem problem = workload.make(harness, workload.size(sizes), sizes);
      const std::vector<Argument> arguments = with_output(problem.output, problem.inputs);
      for (const Tuning& tuning : settings.tunings) {
        const Side flat = prepare("flat.py", workload, problem, harness, settings, tuning);
        const Side abstract = prepare("abstract.py", workload, problem, harness, settings, tuning);
        harness.compare(abstract.output, flat.output, problem.tolerance);
        const std::vector<double> times =
            interleave({[&] { return flat.kernel.launch(arguments).event; },
                        [&] { return abstract.kernel.launch(arguments).event; }},
                       settings.repetitions);
        fmt::print(out, kRow, workload.name, workload.size(sizes), fmt::format("{:.3f}", times[0]),
                   flat.plan.variant->sites.size(), fmt::format("{:.3f}", times[1]),
                   abstract.plan.variant->sites.size(), fmt::format("{:.2f}", times[0] / times[1]),
                   tuning.str().empty() ? "" : "  " + tuning.str());
      }
    } catch (const Error& error) {
      fmt::print(out, "{:<14}FAILED: {}\n", workload.name, error.what());
      passed = false;
    }
  }
  return passed;
}

bool report_device_time(std::span<const Workload> chosen, const Settings& settings) {
  const Device device = choose_device(settings.device);
  const DeviceInfo& info = device.info();
  const Sizes sizes = sizes_for(device, settings);
  Race race(Queue(device, {.profiling = true}), settings, sizes);

  std::FILE* out = table_stream(settings);
  constexpr std::string_view kRow = "{:<14}{:>10}{:>13}{:>8}{:>10}{:>8}{:>7}{:>8}{:>14}{}\n";
  fmt::print(out, "{} ({}, driver {}), checks {}, medians of {}\n", device.name(), info.platform,
             info.driver_version, settings.unchecked ? "off" : "on", settings.repetitions);
  if (!settings.replacement.empty()) fmt::print(out, "clyth's code is {}\n", settings.replacement);
  fmt::print(out, kRow, "workload", "n", "baseline ms", "group", "clyth ms", "group", "ratio",
             "checks", "cold plan ms", "");

  double log_sum = 0;
  bool passed = true;
  Json figures = Json::object();
  for (const Workload& workload : chosen) {
    std::fflush(out);
    Json& figure = figures[workload.name];
    figure = {{"n", workload.size(sizes)}, {"ms", Json::object()}};
    try {
      const std::vector<Result> results = race.run(workload);
      log_sum += std::log(results[0].baseline_ms / results[0].clyth_ms);
      figure["ms"] = {{"OpenCL", results[0].baseline_ms}, {"clyth", results[0].clyth_ms}};
      for (std::size_t i = 0; i < results.size(); ++i) {
        const Result& result = results[i];
        const std::string tuning = settings.tunings[i].str();
        fmt::print(out, kRow, workload.name, workload.size(sizes),
                   fmt::format("{:.3f}", result.baseline_ms),
                   result.baseline_local.empty() ? "driver" : show(result.baseline_local),
                   fmt::format("{:.3f}", result.clyth_ms),
                   show_launch(result.plan, result.plan.local),
                   fmt::format("{:.2f}", result.baseline_ms / result.clyth_ms),
                   result.plan.variant->sites.size(), fmt::format("{:.3f}", result.plan_ms),
                   tuning.empty() ? "" : "  " + tuning);
      }
    } catch (const Error& error) {
      fmt::print(out, "{:<14}FAILED: {}\n", workload.name, error.what());
      passed = false;
    }
  }
  if (passed) {
    fmt::print(out, "{:<63}{:>7.2f}\n", "geometric mean of baseline time / clyth time",
               std::exp(log_sum / static_cast<double>(chosen.size())));
  }
  if (!settings.json.empty()) write_json(device, settings, figures);
  return passed;
}

}  // namespace clyth::bench
