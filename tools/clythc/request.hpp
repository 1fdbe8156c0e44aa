#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "clyth/compiler.hpp"

namespace clyth::tools {

constexpr int kSuccess = 0;
constexpr int kFault = 1;  ///< In the user's program or data.
constexpr int kWrongCall = 2;

/// The command line is wrong.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& message, std::string way_out = {})
      : Error(message), hint(std::move(way_out)) {}

  std::string hint;
};

enum class Command : std::uint8_t { Help, Translate, Run, Check, Devices };
enum class Emit : std::uint8_t { OpenCl, Cpp, Ast, Ir };

/// NAME=VALUE
struct Assignment {
  std::string name;
  std::string value;
};

/// What the command line asks for.
struct Request {
  Command command = Command::Translate;
  std::string help;  ///< What Command::Help prints: the help or the version.

  std::string file;  ///< "-" is standard input.
  std::string stdin_name;
  std::vector<std::string> kernels;
  std::vector<Assignment> arguments;
  Options options;

  // Translate and Check
  std::vector<Assignment> renames;
  bool extents = true;
  std::string output = "-";
  std::string manifest;
  std::string depfile;
  std::string name_space;
  Emit emit = Emit::OpenCl;
  bool fp64 = true;

  // Run
  Geometry geometry;
  std::vector<Assignment> saves;
  std::string device;
  bool explain = false;
  bool tune = false;

  /// What messages call the file.
  [[nodiscard]] std::string file_name() const {
    return file != "-" ? file : stdin_name.empty() ? "<stdin>" : stdin_name;
  }
};

/// Also sets how diagnostics are reported. Throws UsageError.
Request parse_command_line(int argc, const char* const* argv);

}  // namespace clyth::tools
