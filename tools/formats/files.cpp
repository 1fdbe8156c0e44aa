#include "tools/formats/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>
#include <tuple>
#include <utility>

namespace clyth::tools {
namespace {

namespace fs = std::filesystem;
using Status = struct stat;

[[noreturn]] void cannot(std::string_view verb, const std::string& path, int error = errno) {
  throw FileError(path, fmt::format("cannot {} the file: {}", verb, std::strerror(error)));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  /// Some file systems report a full disk only here.
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

std::optional<Status> status_of(const std::string& path) {
  Status status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

bool same_inode(const Status& a, const Status& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool is_open_on(int descriptor, const std::string& path) {
  const auto named = status_of(path);
  Status opened{};
  return named && fstat(descriptor, &opened) == 0 && same_inode(*named, opened);
}

bool is_stream(const std::string& path) {
  const auto status = status_of(path);
  return is_standard_output(path) || is_open_on(STDERR_FILENO, path) ||
         (status && !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode));
}

/// The end of a chain of symbolic links, which need not exist.
fs::path destination_of(const std::string& path) {
  constexpr int kMaxLinks = 40;
  fs::path at = path;
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(at, not_a_link);
    if (not_a_link) return at;
    at = at.parent_path() / target;
  }
  cannot("write", path, ELOOP);
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

mode_t default_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

void write_stream(const std::string& path, std::string_view bytes) {
  // Opening these anew would truncate a file that the shell is appending to.
  if (is_standard_output(path)) return write_all(STDOUT_FILENO, bytes, path);
  if (is_open_on(STDERR_FILENO, path)) return write_all(STDERR_FILENO, bytes, path);
  const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (stream.get() < 0) cannot("write", path);
  write_all(stream.get(), bytes, path);
}

}  // namespace

FileError::FileError(std::string path, std::string message, std::string hint)
    : FileError(Diagnostic{.message = std::move(message),
                           .location = {.file = std::move(path)},
                           .hint = std::move(hint)}) {}

std::string read_file(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) cannot("read", path);
  std::string bytes;
  if (const auto status = status_of(path); status && S_ISREG(status->st_mode)) {
    bytes.reserve(status->st_size);
  }
  std::array<char, 1 << 16> block{};
  while (true) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count > 0) {
      bytes.append(block.data(), count);
    } else if (errno != EINTR) {
      cannot("read", path);
    }
  }
}

bool same_file(const std::string& a, const std::string& b) {
  if (a == "-" || b == "-") return false;
  const auto first = status_of(a);
  const auto second = status_of(b);
  if (first || second) {
    return first && second && S_ISREG(first->st_mode) && same_inode(*first, *second);
  }
  const fs::path one = destination_of(a);
  const fs::path other = destination_of(b);
  std::error_code no_such_folder;
  return one.filename() == other.filename() &&
         fs::equivalent(folder_of(one), folder_of(other), no_such_folder);
}

bool is_standard_output(const std::string& path) {
  return path == "-" || is_open_on(STDOUT_FILENO, path);
}

void write_all(int descriptor, std::string_view bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EPIPE) {
      return;
    } else if (errno != EINTR) {
      cannot("write", path);
    }
  }
}

Outputs::~Outputs() {
  for (const File& file : files_) {
    if (!file.temporary.empty()) unlink(file.temporary.c_str());
  }
}

void Outputs::check(const std::string& path) {
  if (is_stream(path)) return;
  if (const auto status = status_of(path)) {
    if (S_ISDIR(status->st_mode)) cannot("write", path, EISDIR);
    // Renaming would replace even a file that its owner has made read-only.
    if (access(path.c_str(), W_OK) != 0) cannot("write", path);
  } else if (errno != ENOENT || path.empty()) {
    cannot("write", path);
  }
  if (access(folder_of(destination_of(path)).c_str(), W_OK | X_OK) != 0) cannot("write", path);
}

void Outputs::add(const std::string& path, std::string bytes) {
  check(path);
  if (is_stream(path)) {
    streams_.push_back({path, std::move(bytes)});
    return;
  }

  const fs::path destination = destination_of(path);
  std::string temporary = folder_of(destination) / ".clythc-XXXXXX";
  Descriptor file(mkstemp(temporary.data()));
  if (file.get() < 0) cannot("write", path);
  files_.push_back({path, destination, std::move(temporary)});

  // Not every user may give a file away, and not every file system has permissions.
  const auto old = status_of(path);
  if (old) std::ignore = fchown(file.get(), old->st_uid, old->st_gid);
  fchmod(file.get(), old ? old->st_mode & 0777 : default_mode());

  write_all(file.get(), bytes, path);
  if (!file.close()) cannot("write", path);
}

void Outputs::commit() {
  for (const Stream& stream : streams_) write_stream(stream.path, stream.bytes);
  for (File& file : files_) {
    if (std::rename(file.temporary.c_str(), file.destination.c_str()) != 0) {
      cannot("write", file.path);
    }
    file.temporary.clear();
  }
}

}  // namespace clyth::tools
