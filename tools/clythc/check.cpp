#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "tools/clythc/commands.hpp"
#include "tools/clythc/kernels.hpp"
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

/// Runs a program with `input` as its standard input, and returns its exit status.
int run_process(std::vector<std::string> command, std::string_view input) {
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

}  // namespace

int check_command(const Request& request) {
  const bool translated = !request.file.ends_with(".cl");
  const Translation code = translated ? translate_request(Module::from_file(request.file), request)
                                      : Translation{read_file(request.file)};

  std::vector<std::string> command = {find_validator(), "-", "--name",
                                      translated ? request.file + ".cl" : request.file};
  if (!request.fp64) command.emplace_back("--no-fp64");
  if (run_process(command, code.source) != 0) {
    if (!translated) return kFault;
    throw FileError(request.file, "Clang does not accept the translation",
                    code.has_externs
                        ? "look at the OpenCL C of its extern functions, and their declared types"
                    : request.fp64 ? "this is a bug in clyth, so please report it"
                                   : "--real float32 makes Python's float 32-bit");
  }
  print(fmt::format("{}: valid OpenCL C 1.2\n", request.file));
  return kSuccess;
}

}  // namespace clyth::tools
