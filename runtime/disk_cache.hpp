// Bytes that outlive the process. Nothing here fails: whatever goes wrong is a miss.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "clyth/device.hpp"

namespace clyth::runtime {

/// One folder of entries, which any number of threads and processes may share. It is used only if
/// it is the user's and closed to others, since its programs are machine code.
class DiskCache {
 public:
  /// An empty `folder` stores nothing. Past `capacity` bytes, the least recently used entries go.
  DiskCache(std::string folder, std::uint64_t capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}
  /// The folder for one kind of entry, where the environment puts the cache.
  static DiskCache of(std::string_view kind, std::uint64_t capacity);

  /// A hash of the parts, the device and its driver.
  static std::string key(const Device& device, std::initializer_list<std::string_view> parts);

  [[nodiscard]] std::optional<std::string> load(const std::string& key) const;
  /// Whether it was stored.
  bool store(const std::string& key, std::string_view bytes) const;
  /// Makes the folder, and says whether `store` can work.
  [[nodiscard]] bool is_writable() const;

 private:
  std::string folder_;
  std::uint64_t capacity_;
};

}  // namespace clyth::runtime
