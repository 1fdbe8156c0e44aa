// clythc-validate, the process behind `clythc check`.
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "tools/formats/files.hpp"
#include "tools/validator/validate.hpp"

namespace {

constexpr const char* kUsage = R"(Usage: clythc-validate [--no-fp64] [--name NAME] FILE.cl...

Checks OpenCL C 1.2 with Clang. FILE may be - for standard input.
  --no-fp64    Check for a device without double precision
  --name NAME  What messages call standard input
)";

int validate_files(const std::vector<std::string>& words) {
  bool fp64 = true;
  std::string input_name = "<stdin>";
  std::vector<std::string> files;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--help" || *word == "-h") {
      std::fputs(kUsage, stdout);
      return 0;
    }
    if (*word == "--no-fp64") {
      fp64 = false;
    } else if (*word == "--name" && word + 1 != words.end()) {
      input_name = *++word;
    } else if (*word == "-" || !word->starts_with('-')) {
      files.push_back(*word);
    } else {
      files.clear();
      break;
    }
  }
  if (files.empty()) {
    std::fputs(kUsage, stderr);
    return 2;
  }

  bool valid = true;
  for (const std::string& file : files) {
    const bool piped = file == "-";
    const std::string source = clyth::tools::read_file(file);
    valid = clyth::tools::validate(piped ? input_name : file, source, fp64) && valid;
  }
  return valid ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return validate_files({argv + 1, argv + argc});
  } catch (const clyth::tools::FileError& error) {
    std::fputs(error.what(), stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clythc-validate: error: %s\n", error.what());
  }
  return 1;
}
