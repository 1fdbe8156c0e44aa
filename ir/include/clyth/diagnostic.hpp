#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace clyth {

/// A place in the user's source. It holds the line's text, so it outlives the file.
struct Location {
  std::string file;
  int line = 0;    ///< From 1. Zero for a file as a whole.
  int column = 0;  ///< From 1, in characters.
  int length = 0;  ///< In characters, up to the end of the line.
  std::string text;

  bool operator==(const Location&) const = default;
};

struct Note {
  std::string message;
  Location location;
};

enum class Severity : std::uint8_t { Error, Warning };

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  Location location;
  std::string hint;         ///< A way out, or empty.
  std::vector<Note> notes;  ///< Related places, then the calls that led here, innermost first.

  /// `FILE:LINE:COLUMN: error: message`, the line with a caret, the hint and the notes. Ends in a
  /// newline. Control characters in the user's text are shown, never sent to the terminal.
  [[nodiscard]] std::string render() const;
};

/// The base of every exception that clyth throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The source cannot be read, is not Python, or is not in the kernel language.
class CompileError : public Error {
 public:
  explicit CompileError(std::vector<Diagnostic> diagnostics);
  explicit CompileError(Diagnostic diagnostic);
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// A call does not fit the kernel or the device. Nothing has run.
class ArgumentError : public Error {
 public:
  /// `exception` is what Python raises for it: "TypeError", "ValueError" or "OverflowError".
  ArgumentError(std::string exception, Diagnostic diagnostic);
  [[nodiscard]] const std::string& exception() const { return exception_; }
  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  std::string exception_;
  Diagnostic diagnostic_;
};

/// A running kernel raised. Its outputs are unspecified.
class KernelError : public Error {
 public:
  KernelError(std::string exception, Diagnostic diagnostic, std::array<std::int64_t, 3> work_item);
  /// The name of Python's exception, such as "IndexError".
  [[nodiscard]] const std::string& exception() const { return exception_; }
  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }
  /// The global ids of one work-item that raised.
  [[nodiscard]] const std::array<std::int64_t, 3>& work_item() const { return work_item_; }

 private:
  std::string exception_;
  Diagnostic diagnostic_;
  std::array<std::int64_t, 3> work_item_;
};

}  // namespace clyth
