// OpenCL C that the driver has built, kept while a variant needs it and a while after.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "clyth/device.hpp"
#include "clyth/plan.hpp"
#include "runtime/calls.hpp"

namespace clyth::runtime {

struct Program {
  /// Held from the first clSetKernelArg to the enqueue, since arguments belong to the cl_kernel.
  std::mutex mutex;
  Handle<cl_kernel> kernel;
  /// What each of the kernel's arguments was last set to, where 64 bits can say.
  std::vector<std::uint64_t> settings;
  bool has_settings = false;
  /// Lowered when the driver turns down a work-group size.
  std::atomic<std::size_t> group_limit = std::numeric_limits<std::size_t>::max();
  std::atomic<bool> built = false;
  std::uint64_t last_wanted = 0;  ///< When a new variant last asked for it. The cache's to guard.
};

/// The programs of one device in one context. Thread-safe.
class ProgramCache {
 public:
  ProgramCache(cl_context context, Device device) : context_(context), device_(std::move(device)) {}
  ~ProgramCache();

  /// Builds the variant unless the same source and options have been built, here or by a process
  /// that left them in the disk cache. Throws DeviceError. The program lives at least as long as
  /// the variant.
  Program& get(const std::shared_ptr<const Variant>& variant);
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

 private:
  struct Shortcut {
    std::weak_ptr<const Variant> variant;  ///< Expired when the address may be another's.
    Program* program = nullptr;
  };

  Program& find(const std::shared_ptr<const Variant>& variant);
  void evict();
  [[nodiscard]] Handle<cl_kernel> build(const Variant& variant) const;

  const std::uint64_t serial_ = next_serial();
  cl_context context_;
  Device device_;
  std::mutex mutex_;
  std::uint64_t clock_ = 0;
  std::unordered_map<std::string, Program> by_text_;
  /// Spares a repeated launch from hashing its source.
  std::unordered_map<const Variant*, Shortcut> by_address_;
};

}  // namespace clyth::runtime
