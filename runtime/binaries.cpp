#include "runtime/binaries.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <list>
#include <mutex>
#include <vector>

#include "runtime/calls.hpp"
#include "runtime/disk_cache.hpp"

namespace clyth::runtime {
namespace {

constexpr std::uint64_t kCapacity = std::uint64_t{256} << 20;
/// What is not saved in this time is built from source by the next process, which saves it.
constexpr std::chrono::seconds kPatience{1};
constexpr std::size_t kMostWaiting = 64;

struct Unsaved {
  const void* owner;
  cl_device_id device;
  Handle<cl_program> program;
  DiskCache cache;
  std::string key;
};

struct Waiting {
  std::mutex mutex;
  std::list<Unsaved> programs;
};

/// Never destroyed, since a static Queue may outlive it.
Waiting& waiting() {
  static auto* const instance = new Waiting();
  return *instance;
}

DiskCache disk() { return DiskCache::of("programs", kCapacity); }

template <class T>
std::vector<T> for_each_device(cl_program program, cl_program_info name) {
  std::vector<T> values(query<cl_uint>(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  check(clGetProgramInfo(program, name, values.size() * sizeof(T), values.data(), nullptr),
        "answer a query");
  return values;
}

void save(const Unsaved& unsaved) noexcept try {
  if (!unsaved.cache.is_writable()) return;
  cl_program program = unsaved.program.get();
  const auto devices = for_each_device<cl_device_id>(program, CL_PROGRAM_DEVICES);
  const auto sizes = for_each_device<std::size_t>(program, CL_PROGRAM_BINARY_SIZES);
  // Not every driver skips a device whose place is null.
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> places;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    places.push_back(binaries[i].assign(sizes[i], '\0').data());
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(),
                         nullptr),
        "give a program's binary");
  const std::string& binary =
      binaries.at(std::ranges::find(devices, unsaved.device) - devices.begin());
  if (!binary.empty()) unsaved.cache.store(unsaved.key, binary);
} catch (const std::exception&) {
  // The next process builds from source.
}

/// The main thread's objects go before any static one, so the driver's compiler is still whole.
/// Under `atexit` it need not be, nor when another thread ends as the process does.
struct AtExit {
  bool is_main_thread = false;
  ~AtExit() {
    if (is_main_thread) save_binaries(nullptr);
  }
};
thread_local AtExit at_exit;
[[maybe_unused]] const bool kWatchesExit = at_exit.is_main_thread = gettid() == getpid();

}  // namespace

std::string binary_key(const Device& device, const Variant& variant, const std::string& options) {
  // Neither a header nor a simulator's own options are in the key.
  const auto includes = [](const ExternFunction& function) {
    return function.source.find("include") != std::string::npos;
  };
  if (std::ranges::any_of(variant.externs, includes) || device.info().platform == "Oclgrind")
    return {};
  const char* extra = std::getenv("POCL_EXTRA_BUILD_FLAGS");
  return DiskCache::key(device, {variant.source, options, extra != nullptr ? extra : ""});
}

Handle<cl_program> load_binary(cl_context context, const Device& device, const std::string& key) {
  const std::optional<std::string> binary = key.empty() ? std::nullopt : disk().load(key);
  if (!binary) return {};
  cl_device_id handle = device.handle();
  const std::size_t size = binary->size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
  return Handle<cl_program>::adopt(
      clCreateProgramWithBinary(context, 1, &handle, &size, &bytes, nullptr, nullptr));
}

void keep_binary(const void* owner, const Device& device, const Handle<cl_program>& program,
                 const std::string& key) {
  if (key.empty()) return;
  Unsaved unsaved{owner, device.handle(), program, disk(), key};
  if (device.info().platform != "Portable Computing Language") return save(unsaved);
  const std::lock_guard lock(waiting().mutex);
  if (waiting().programs.size() < kMostWaiting) waiting().programs.push_back(std::move(unsaved));
}

void save_binaries(const void* owner) noexcept {
  if (forked()) return;
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  // Held throughout, so that the process cannot end under another thread's save.
  const std::lock_guard lock(waiting().mutex);
  std::erase_if(waiting().programs, [&](const Unsaved& unsaved) {
    if (owner != nullptr && unsaved.owner != owner) return false;
    if (std::chrono::steady_clock::now() < deadline) save(unsaved);
    return true;
  });
}

}  // namespace clyth::runtime
