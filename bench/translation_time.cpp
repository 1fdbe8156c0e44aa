#include "translation_time.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <cstdio>

#include "timing.hpp"

namespace clyth::bench {
namespace {

/// The runs of one command.
class Process {
 public:
  explicit Process(std::vector<std::string> command) : command_(std::move(command)) {}

  void run() {
    std::vector<char*> words;
    words.reserve(command_.size() + 1);
    for (std::string& word : command_) words.push_back(word.data());
    words.push_back(nullptr);

    int status = -1;
    rusage usage{};
    times_.push_back(wall_milliseconds([&] {
      const pid_t child = fork();
      if (child == 0) {
        // Each run would repeat the kernel's warnings. Its errors show when this process
        // translates.
        const int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        execv(words[0], words.data());
        _exit(127);
      }
      if (child > 0) wait4(child, &status, 0, &usage);
    }));
    if (status != 0) throw Error(command_[0] + " failed");
    peak_kib_ = std::max(peak_kib_, usage.ru_maxrss);
  }

  [[nodiscard]] double median_ms() const { return median(times_); }
  [[nodiscard]] double peak_mb() const { return static_cast<double>(peak_kib_) * 1024 / 1e6; }

 private:
  std::vector<std::string> command_;
  std::vector<double> times_;
  long peak_kib_ = 0;
};

/// The interpreter behind `python3`, which itself may be a slow shell script. Empty without one.
std::string find_python() {
  std::FILE* pipe =
      popen("python3 -c 'import os, sys; print(os.path.realpath(sys.executable), end=\"\")'", "r");
  if (pipe == nullptr) return {};
  std::string path(PATH_MAX, '\0');
  path.resize(std::fread(path.data(), 1, path.size(), pipe));
  return pclose(pipe) == 0 ? path : std::string();
}

Process clythc(const std::string& kernels, const Workload& workload) {
  std::vector<std::string> command{CLYTHC, kernels, "-k", workload.name};
  for (const std::string& type : workload.types) command.insert(command.end(), {"-a", type});
  return Process(std::move(command));
}

void parse_and_translate(const std::string& source, const Workload& workload) {
  const Module module = Module::from_string(source, "kernels.py");
  TranslationUnit unit{module.kernel(workload.name)};
  for (const std::string& type : workload.types) {
    const std::size_t equals = type.find('=');
    unit.arguments.emplace_back(type.substr(0, equals), module.evaluate(type.substr(equals + 1)));
  }
  translate({&unit, 1});
}

}  // namespace

bool report_translation_time(std::span<const Workload> chosen, const std::string& folder,
                             int repetitions) {
  const std::string kernels = folder + "/kernels.py";
  const std::string source = read_file(kernels);
  const std::string interpreter = find_python();
  Process python({interpreter, "-c", "pass"});

  fmt::print("{:<14}{:>22}{:>12}{:>9}\n", "workload", "parse + translate ms", "process ms",
             "peak MB");
  bool passed = true;
  for (const Workload& workload : chosen) {
    try {
      const double inside =
          median_wall_milliseconds(repetitions, [&] { parse_and_translate(source, workload); });
      Process process = clythc(kernels, workload);
      for (int i = 0; i < repetitions; ++i) {
        process.run();
        if (!interpreter.empty()) python.run();
      }
      fmt::print("{:<14}{:>22.3f}{:>12.2f}{:>9.1f}\n", workload.name, inside, process.median_ms(),
                 process.peak_mb());
    } catch (const Error& error) {
      fmt::print("{:<14}FAILED: {}\n", workload.name, error.what());
      passed = false;
    }
  }
  if (python.peak_mb() > 0) {
    fmt::print("{:<36}{:>12.2f}{:>9.1f}  ({})\n", "python3 -c pass", python.median_ms(),
               python.peak_mb(), interpreter);
  }
  fmt::print("\n");
  return passed;
}

}  // namespace clyth::bench
