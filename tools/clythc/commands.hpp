// The commands of clythc. Each returns the exit status, or throws.
#pragma once

#include "tools/clythc/request.hpp"

namespace clyth::tools {

int translate_command(const Request& request);
int run_command(Request request);
int check_command(const Request& request);
int devices_command();

/// Performs the command that a command line names, and reports what it throws.
int dispatch(int argc, const char* const* argv);

}  // namespace clyth::tools
