#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "device_time.hpp"
#include "translation_time.hpp"

namespace clyth::bench {
namespace {

int run(int argc, char** argv) {
  std::vector<std::string> known;
  for (const auto list : {workloads(), pairs()}) {
    for (const Workload& workload : list) known.push_back(workload.name);
  }
  const std::map<std::string, Sizes> size_names{
      {"gpu", Sizes::Gpu}, {"cpu", Sizes::Cpu}, {"tiny", Sizes::Tiny}};

  Settings settings;
  std::vector<std::string> names;
  std::string sizes;
  std::string only;
  std::vector<std::string> tunings;
  CLI::App app("Times the kernels of kernels.py against the hand-written ones of baseline.cl.");
  app.add_option("workloads", names, "The default is all of them")->check(CLI::IsMember(known));
  app.add_option("--device", settings.device, "gpu, cpu, an index or part of a name");
  app.add_option("--sizes", sizes, "The default goes by the device. Tiny sizes are odd")
      ->check(CLI::IsMember({"gpu", "cpu", "tiny"}));
  app.add_option("-r,--repetitions", settings.repetitions, "Timed runs of each side")
      ->check(CLI::Range(1, 10000));
  app.add_option("--only", only, "Print just one of the tables")
      ->check(CLI::IsMember({"device", "translation", "abstraction"}));
  app.add_option("--json", settings.json, "Also write the device's times to this file");
  app.add_option("--folder", settings.folder, "The bench folder, if it has moved since the build")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--unchecked", settings.unchecked, "Compile with checked=False");
  app.add_option("-t,--tuning", tunings,
                 "As lanes=4,group=64x4, or 'default'. Repeat it to compare several")
      ->allow_extra_args(false);
  app.add_flag("--source", settings.print_source,
               "Print the generated code, with the device's table on standard error");
  auto* replace = app.add_option("--replace", settings.replacement,
                                 "Run this edited copy of one workload's generated code")
                      ->check(CLI::ExistingFile);
  const auto add_size = [&](const char* name, Shape& shape, const char* help) {
    app.add_option(name, shape, help)->delimiter(',')->expected(1, 3)->needs(replace);
  };
  add_size("--global", settings.replacement_global, "The replacement's global size: N,M");
  add_size("--local", settings.replacement_local, "The replacement's local size: N,M");
  try {
    app.parse(argc, argv);
    if (!settings.replacement.empty() && (names.size() != 1 || tunings.size() > 1)) {
      throw CLI::ValidationError("--replace", "name exactly one workload, and at most one tuning");
    }
    if (!settings.replacement.empty() && std::ranges::count(pairs(), names[0], &Workload::name) > 0)
      throw CLI::ValidationError("--replace", "name a workload of kernels.py");
    const bool times_device =
        (only.empty() || only == "device") &&
        (names.empty() || std::ranges::any_of(workloads(), [&](const Workload& workload) {
           return std::ranges::count(names, workload.name) > 0;
         }));
    if (!settings.json.empty() && !times_device)
      throw CLI::ValidationError("--json", "it holds the device's table, which is left out");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!tunings.empty()) settings.tunings.clear();
  for (const std::string& text : tunings)
    settings.tunings.push_back(text == "default" ? Tuning() : Tuning::parse(text));
  if (!sizes.empty()) settings.sizes = size_names.at(sizes);

  const bool shows_code = settings.print_source || !settings.replacement.empty();
  bool passed = true;
  const auto report = [&](std::string_view table, std::span<const Workload> all, auto print) {
    std::vector<Workload> chosen;
    for (const Workload& workload : all) {
      if (names.empty() || std::ranges::count(names, workload.name) > 0) chosen.push_back(workload);
    }
    const bool is_wanted = only.empty() || only == table || (shows_code && only == "translation");
    if (is_wanted && !chosen.empty()) passed = print(chosen, settings) && passed;
  };
  if (!shows_code) {
    report("translation", workloads(), [](std::span<const Workload> chosen, const Settings& with) {
      return report_translation_time(chosen, with.folder, with.repetitions);
    });
  }
  report("device", workloads(), report_device_time);
  report("abstraction", pairs(), report_abstraction);
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace clyth::bench

int main(int argc, char** argv) {
  try {
    return clyth::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clyth-bench: %s\n", error.what());
    return 1;
  }
}
