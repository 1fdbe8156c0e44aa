// Times the compiler: inside this process, and as a whole `clythc` process beside Python's start.
#pragma once

#include <span>
#include <string>

#include "workloads.hpp"

namespace clyth::bench {

/// Prints the table. False if a workload failed. It must run before OpenCL starts, because a
/// child's peak memory begins at its parent's.
bool report_translation_time(std::span<const Workload> chosen, const std::string& folder,
                             int repetitions);

}  // namespace clyth::bench
