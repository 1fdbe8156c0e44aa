#include "tools/clythc/drivers.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

#include "tools/clythc/environment.hpp"

namespace clyth::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsualFolder = "/etc/OpenCL/vendors";
/// Containers often have it, and lack the file that registers it.
constexpr const char* kNvidiaLibrary = "libnvidia-opencl.so.1";

struct Driver {
  std::string origin;  ///< The file or variable that names it.
  std::string library;
};

Driver read_registration(const fs::path& file) {
  Driver driver{file};
  std::ifstream stream(file);
  std::getline(stream, driver.library);
  return driver;
}

/// As the loader finds them. `vendors` is a folder, one of its files, or a library.
std::vector<Driver> registered_drivers(const std::string& vendors) {
  std::vector<Driver> drivers;
  std::istringstream listed(environment("OCL_ICD_FILENAMES"));
  for (std::string library; std::getline(listed, library, ':');)
    drivers.push_back({"OCL_ICD_FILENAMES", library});

  std::error_code error;
  if (vendors.ends_with(".icd")) {
    const bool is_bare = vendors.find('/') == std::string::npos && !fs::exists(vendors, error);
    drivers.push_back(
        read_registration(is_bare ? fs::path(kUsualFolder) / vendors : fs::path(vendors)));
  } else if (vendors.find(".so") != std::string::npos && !fs::is_directory(vendors, error)) {
    drivers.push_back({"OCL_ICD_VENDORS", vendors});
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(vendors, error)) {
    if (entry.path().extension() == ".icd") drivers.push_back(read_registration(entry));
  }
  std::ranges::stable_sort(drivers, {}, &Driver::origin);
  return drivers;
}

/// Empty if the library is a driver that loads. It stays loaded, as the loader would leave it.
std::string fault_of(const std::string& library) {
  if (library.empty()) return "it names no library, or cannot be read";
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return fmt::format("the driver does not load: {}", dlerror());
  if (dlsym(handle, "clGetExtensionFunctionAddress") != nullptr) return {};
  return fmt::format("{} is not an OpenCL driver", library);
}

}  // namespace

std::vector<Diagnostic> examine_drivers(bool has_devices) {
  std::vector<Diagnostic> found;
  const auto warn = [&](std::string place, std::string message, std::string hint) {
    found.push_back({Severity::Warning, std::move(message), {std::move(place)}, std::move(hint)});
  };
  const std::string chosen = environment("OCL_ICD_VENDORS");
  const std::string vendors = chosen.empty() ? kUsualFolder : chosen;
  const std::vector<Driver> drivers = registered_drivers(vendors);
  if (drivers.empty() && !has_devices) {
    warn(vendors, "no driver is registered here",
         chosen.empty() ? "a driver's package adds a .icd file that names its library"
                        : fmt::format("unset OCL_ICD_VENDORS to look in {}", kUsualFolder));
  }
  for (const auto& [origin, library] : drivers) {
    if (std::string fault = fault_of(library); !fault.empty()) {
      warn(origin, std::move(fault), "install that driver again, or remove this entry");
    } else if (!has_devices) {
      warn(origin, fmt::format("{} loads, and offers no device that works", library),
           "for a GPU, see that its kernel module is loaded, and that you may open its files in "
           "/dev: join the groups render and video, or pass the GPU to the container");
    }
  }
  const auto is_nvidia = [](const Driver& one) {
    return one.library.find("nvidia") != std::string::npos;
  };
  if (chosen.empty() && std::ranges::none_of(drivers, is_nvidia) &&
      fault_of(kNvidiaLibrary).empty()) {
    warn(vendors, "NVIDIA's driver is installed, and not registered here",
         fmt::format("write {0} in a file nvidia.icd here, or set OCL_ICD_VENDORS={0}",
                     kNvidiaLibrary));
  }
  return found;
}

}  // namespace clyth::tools
