// An entry is a file named by its key: a line with the format and a checksum, then the bytes. It is
// written under another name and renamed, so a reader sees all of it or none. The checksum covers
// the key too, and catches what a crash or a bad disk leaves, on which a driver might crash in
// turn.
#include "runtime/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <random>
#include <vector>

#include "runtime/sha256.hpp"

namespace clyth::runtime {
namespace {

/// In the folders' names too, so that releases with different formats leave each other alone.
constexpr int kFormat = 1;
constexpr std::size_t kKeyDigits = 64;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

using Folder = std::unique_ptr<DIR, int (*)(DIR*)>;

bool is_private(int file, struct stat& status) {
  return fstat(file, &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

/// Files are reached through the open folder, so it cannot be swapped after it was checked.
Folder open_folder(const std::string& path) {
  Folder folder(opendir(path.c_str()), closedir);
  struct stat status {};
  if (folder && !is_private(dirfd(folder.get()), status)) folder.reset();
  return folder;
}

Folder make_folder(const std::string& path) {
  for (std::size_t end = 0; end < path.size();) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
  return open_folder(path);
}

std::string header(const std::string& key, std::string_view bytes) {
  return fmt::format("clyth cache {} {}\n", kFormat, sha256(key + sha256(bytes)));
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string root() {
  if (const auto off = variable("CLYTH_NO_CACHE"); !off.empty() && off != "0") return {};
  if (const auto named = variable("CLYTH_CACHE_DIR"); !named.empty()) return std::string(named);
  if (const auto caches = variable("XDG_CACHE_HOME"); caches.starts_with('/'))
    return fmt::format("{}/clyth", caches);
  const auto home = variable("HOME");
  return home.empty() ? std::string() : fmt::format("{}/.cache/clyth", home);
}

/// Also counts, and in time removes, what a writer that was killed has left.
void trim(DIR* folder, std::uint64_t capacity, const std::string& newest) {
  struct Entry {
    std::pair<std::int64_t, std::int64_t> used;
    std::uint64_t size;
    std::string name;
  };
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  while (const dirent* entry = readdir(folder)) {
    const std::string name = entry->d_name;
    struct stat status {};
    if (std::min(name.find_first_not_of("0123456789abcdef"), name.size()) != kKeyDigits ||
        fstatat(dirfd(folder), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    const auto size = static_cast<std::uint64_t>(status.st_size);
    total += size;
    if (name != newest)
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, size, name});
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= capacity) return;
    unlinkat(dirfd(folder), entry.name.c_str(), 0);
    total -= entry.size;
  }
}

}  // namespace

DiskCache DiskCache::of(std::string_view kind, std::uint64_t capacity) {
  const std::string top = root();
  return {top.empty() ? top : fmt::format("{}/{}-v{}", top, kind, kFormat), capacity};
}

std::string DiskCache::key(const Device& device, std::initializer_list<std::string_view> parts) {
  const DeviceInfo& info = device.info();
  std::string text;
  const auto add = [&](std::string_view part) { text += fmt::format("{}:{}", part.size(), part); };
  for (const std::string& part :
       {device.name(), info.vendor, info.platform, info.version, info.driver_version})
    add(part);
  std::ranges::for_each(parts, add);
  return sha256(text);
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
  const Folder folder = open_folder(folder_);
  if (!folder) return {};
  const Descriptor file(
      openat(dirfd(folder.get()), key.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status {};
  if (!is_private(file.get(), status) || static_cast<std::uint64_t>(status.st_size) > capacity_)
    return {};
  std::string text(status.st_size, '\0');
  if (read(file.get(), text.data(), text.size()) != status.st_size) return {};
  std::string bytes = text.substr(text.find('\n') + 1);
  if (!text.starts_with(header(key, bytes))) return {};
  futimens(file.get(), nullptr);
  return bytes;
}

bool DiskCache::store(const std::string& key, std::string_view bytes) const {
  const std::string text = header(key, bytes).append(bytes);
  const Folder folder = make_folder(folder_);
  if (!folder || text.size() > capacity_) return false;
  const int at = dirfd(folder.get());
  const std::string draft = fmt::format("{}.{:x}", key, std::random_device()());
  const Descriptor file(
      openat(at, draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file.get() < 0) return false;
  const bool stored = write(file.get(), text.data(), text.size()) == std::ssize(text) &&
                      renameat(at, draft.c_str(), at, key.c_str()) == 0;
  if (!stored) unlinkat(at, draft.c_str(), 0);
  trim(folder.get(), capacity_, key);
  return stored;
}

bool DiskCache::is_writable() const {
  return make_folder(folder_) && access(folder_.c_str(), W_OK) == 0;
}

}  // namespace clyth::runtime
