#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "tools/clythc/commands.hpp"
#include "tools/clythc/kernels.hpp"
#include "tools/clythc/report.hpp"
#include "tools/formats/files.hpp"

namespace clyth::tools {
namespace {

std::string find_validator() {
  std::string path =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("clythc-validate");
  if (access(path.c_str(), F_OK) != 0) {
    throw FileError(path, "'clythc check' needs this validator, which was not built",
                    "install Clang's libraries (libclang-15-dev, libclang-cpp15-dev and "
                    "llvm-15-dev on Debian and Ubuntu), then run cmake and build again");
  }
  return path;
}

/// Runs a program with `input` as its standard input and `errors` as its standard error, and
/// returns its exit status.
int run_process(std::vector<std::string> command, std::string_view input, int errors) {
  const std::string& program = command.front();
  const auto failure = [&](int error) {
    return FileError(program, fmt::format("cannot run the program: {}", std::strerror(error)));
  };
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure(errno);
  // If our parent ignored this signal, the child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (error == 0) write_all(ends[1], input, program);
  close(ends[1]);
  if (error != 0) throw failure(error);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw failure(errno);
  }
  if (WIFSIGNALED(status)) {
    throw FileError(program, fmt::format("the program died: {}", strsignal(WTERMSIG(status))));
  }
  return WEXITSTATUS(status);
}

/// Clang writes `FILE:LINE:COLUMN: error: message`, and under it the line with a caret.
std::vector<Diagnostic> parse_messages(const std::string& text, const std::string& file) {
  std::vector<Diagnostic> diagnostics;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t name = line.starts_with("./" + file) ? file.size() + 2 : file.size();
    Location location{file};
    std::istringstream fields(line.substr(std::min(name, line.size())));
    char colon = 0;
    std::string label;
    std::string message;
    fields >> colon >> location.line >> colon >> location.column >> colon;
    if (!line.substr(0, name).ends_with(file) || !std::getline(fields, label, ':')) continue;
    std::getline(fields >> std::ws, message);
    if (label.ends_with("error")) {
      diagnostics.push_back({.message = message, .location = location});
    } else if (!diagnostics.empty()) {
      diagnostics.back().notes.push_back({message, location});
    }
  }
  return diagnostics;
}

/// Reports what is wrong with the OpenCL C, if anything is.
bool validate(const std::string& source, const std::string& name, bool fp64) {
  std::vector<std::string> command = {find_validator(), "-", "--name", name};
  if (!fp64) command.emplace_back("--no-fp64");
  const int errors = reporting().is_json ? memfd_create("errors", MFD_CLOEXEC) : -1;
  const bool is_valid = run_process(command, source, errors < 0 ? STDERR_FILENO : errors) == 0;
  if (errors < 0) return is_valid;
  const std::string text = read_file(fmt::format("/proc/self/fd/{}", errors));
  close(errors);
  const std::vector<Diagnostic> diagnostics = parse_messages(text, name);
  for (const Diagnostic& diagnostic : diagnostics) report(diagnostic);
  if (!is_valid && diagnostics.empty()) report({.message = text, .location = {name}});
  return is_valid;
}

}  // namespace

int check_command(const Request& request) {
  const std::string name = request.file_name();
  const bool translated = !name.ends_with(".cl");
  const Translation code = translated ? translate_request(load_module(request), request)
                                      : Translation{read_file(request.file)};
  if (!validate(code.source, translated ? name + ".cl" : name, request.fp64)) {
    if (!translated) return kFault;
    throw FileError(name, "Clang does not accept the translation",
                    code.has_externs
                        ? "look at the OpenCL C of its extern functions, and their declared types"
                    : request.fp64 ? "this is a bug in clyth, so please report it"
                                   : "--real float32 makes Python's float 32-bit");
  }
  print(fmt::format("{}: valid OpenCL C 1.2\n", name));
  return kSuccess;
}

}  // namespace clyth::tools
