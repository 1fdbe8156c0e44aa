#include <csignal>

#include "tools/clythc/commands.hpp"

int main(int argc, char** argv) {
  // With these ignored the write fails instead, and temporary files are removed.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return clyth::tools::dispatch(argc, argv);
}
