#include <fmt/core.h>

#include <optional>

#include "clyth/device.hpp"
#include "tools/clythc/commands.hpp"
#include "tools/clythc/drivers.hpp"
#include "tools/clythc/kernels.hpp"
#include "tools/clythc/report.hpp"

namespace clyth::tools {
namespace {

std::string_view kind_name(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::Gpu: return "GPU";
    case DeviceKind::Cpu: return "CPU";
    case DeviceKind::Other: break;
  }
  return "other";
}

std::string describe(std::size_t index, const DeviceInfo& info, bool is_default) {
  const Target& target = info.target;
  return fmt::format(
      "{}: {} ({}{})\n"
      "   {}, {}, driver {}\n"
      "   {} compute units, {:.1f} GiB, {} KiB of local memory, groups of up to {}, {}\n",
      index, target.name, kind_name(info.kind), is_default ? ", the default" : "", info.platform,
      info.version, info.driver_version, target.compute_units,
      static_cast<double>(info.memory) / (1 << 30), target.local_memory / 1024,
      target.max_group_size, target.fp64 ? "float64" : "no float64");
}

}  // namespace

int devices_command() {
  DeviceList list = list_devices();
  std::optional<Device> chosen;
  try {
    if (!list.devices.empty()) chosen = choose_device();
  } catch (const DeviceError&) {
    // The list is what someone with a wrong CLYTH_DEVICE needs.
    list.problems.emplace_back("CLYTH_DEVICE matches none of these devices");
  }

  for (std::size_t i = 0; i < list.devices.size(); ++i) {
    print(describe(i, list.devices[i].info(), list.devices[i] == chosen));
  }
  for (const Diagnostic& warning : examine_drivers(!list.devices.empty())) report(warning);
  for (const std::string& problem : list.problems) {
    const bool fatal = list.devices.empty() && &problem == &list.problems.back();
    report(fatal ? Severity::Error : Severity::Warning, problem);
  }
  return list.devices.empty() ? kFault : kSuccess;
}

}  // namespace clyth::tools
