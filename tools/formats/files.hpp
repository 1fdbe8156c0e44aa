#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clyth/diagnostic.hpp"

namespace clyth::tools {

/// A file cannot be read or written, or holds the wrong thing. `what()` is the rendered diagnostic.
class FileError : public Error {
 public:
  FileError(std::string path, std::string message, std::string hint = {});
  explicit FileError(Diagnostic problem)
      : Error(problem.render()), diagnostic(std::move(problem)) {}

  Diagnostic diagnostic;
};

/// "-" is standard input.
std::string read_file(const std::string& path);

/// Whether two paths lead to one regular file, be it there yet or not.
bool same_file(const std::string& a, const std::string& b);

/// Whether `path` is "-" or leads to what standard output is open on, as /dev/stdout does.
bool is_standard_output(const std::string& path);

/// Writes all of `bytes`. A reader that has closed its pipe, as `head` does, is no error.
void write_all(int descriptor, std::string_view bytes, const std::string& path);

/// Files that are written together or not at all.
///
/// Each is first written under a temporary name beside its destination, and takes its place in
/// `commit`. Symbolic links are followed, and permissions kept. What cannot be replaced, such as
/// a pipe or standard output, is written to in `commit`, before any file is touched.
class Outputs {
 public:
  Outputs() = default;
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  /// Throws what `add` would about `path` alone, so that a long run need not come first.
  static void check(const std::string& path);

  void add(const std::string& path, std::string bytes);
  void commit();

 private:
  struct File {
    std::string path;
    std::string destination;
    std::string temporary;
  };
  struct Stream {
    std::string path;
    std::string bytes;
  };

  std::vector<File> files_;
  std::vector<Stream> streams_;
};

}  // namespace clyth::tools
