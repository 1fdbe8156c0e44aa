// Times each workload against its baseline, on the device.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "workloads.hpp"

namespace clyth::bench {

struct Settings {
  std::string folder = BENCH_FOLDER;  ///< Of kernels.py, baseline.cl and the like.
  std::string device;
  std::optional<Sizes> sizes;  ///< The default goes by the kind of device.
  int repetitions = 21;
  bool unchecked = false;
  /// Each workload is run with each of these.
  std::vector<Tuning> tunings{{}};
  bool print_source = false;
  /// OpenCL C to run in the place of the generated code, and its sizes if they differ too.
  std::string replacement;
  Shape replacement_global;
  Shape replacement_local;
  /// A file for the times of `report_device_time`, with the first tuning.
  std::string json;
};

/// Prints the table. False if a workload failed or gave the wrong output.
bool report_device_time(std::span<const Workload> chosen, const Settings& settings);
/// Likewise for pairs: kernels with classes and generators against the same flattened by hand.
bool report_abstraction(std::span<const Workload> chosen, const Settings& settings);

}  // namespace clyth::bench
