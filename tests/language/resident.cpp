// Runs many of clythc's command lines in one process, since PoCL spends most of a small kernel's
// time on loading its library. resident.py is the other end.
//
// Each line of input is a JSON list: the folder, files for the two outputs, and the command line.
// The answer is a line with the exit status.
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "clyth/queue.hpp"
#include "tools/clythc/commands.hpp"

int main() {
  const clyth::Queue keeps_the_library_loaded;
  const int answers = dup(STDOUT_FILENO);
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<std::string> words = nlohmann::json::parse(line);
    std::filesystem::current_path(words.at(0));
    if (std::freopen(words.at(1).c_str(), "w", stdout) == nullptr ||
        std::freopen(words.at(2).c_str(), "w", stderr) == nullptr)
      return 1;
    std::setbuf(stderr, nullptr);
    std::vector<const char*> arguments;
    for (std::size_t k = 3; k < words.size(); ++k) arguments.push_back(words[k].c_str());
    const int status = clyth::tools::dispatch(static_cast<int>(arguments.size()), arguments.data());
    std::fflush(stdout);
    dprintf(answers, "%d\n", status);
  }
}
