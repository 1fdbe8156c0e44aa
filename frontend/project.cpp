// Finding and reading the files of a Project.
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "frontend/module.hpp"

namespace clyth::frontend {
namespace {

namespace fs = std::filesystem;

std::string read_file(const std::string& path) {
  // Past the decoder's own limit, so that an endless file ends and gets its message.
  constexpr std::size_t kMostBytes = std::size_t{1} << 27;
  const auto close = [](std::FILE* stream) { std::ignore = std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  std::string bytes;
  std::array<char, 1 << 14> chunk;  // NOLINT(*-member-init): written before it is read
  for (std::size_t count = 1; file && count > 0 && bytes.size() < kMostBytes;) {
    count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    bytes.append(chunk.data(), count);
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw CompileError(Diagnostic{
        .message = fmt::format("cannot read the file: {}", std::generic_category().message(errno)),
        .location = {path}});
  }
  return bytes;
}

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

}  // namespace

FileModule& Project::load(const std::string& path, std::string name) {
  const std::string key = fs::path(path).lexically_normal().string();
  if (const auto found = by_path_.find(key); found != by_path_.end()) return *found->second;
  auto module = std::make_unique<FileModule>(*this, std::move(name), folder_of(path),
                                             ast::decode_source(path, read_file(path)));
  return *(by_path_[key] = modules_.emplace_back(std::move(module)).get());
}

FileModule& Project::open_file(const std::string& path) {
  // Its JSON would parse, as one dict.
  if (path.ends_with(".ipynb")) {
    throw CompileError(Diagnostic{.message = "this is a notebook, not a Python file",
                                  .location = {path},
                                  .hint = "export it with 'jupyter nbconvert --to script'"});
  }
  root_ = folder_of(path);
  return load(path, fs::path(path).stem().string());
}

FileModule& Project::open_text(std::string text, std::string name, std::string folder) {
  root_ = folder;
  auto source = ast::decode_source(name, std::move(text));
  return *modules_.emplace_back(
      std::make_unique<FileModule>(*this, std::move(name), std::move(folder), std::move(source)));
}

FileModule* Project::open_sibling(const std::string& stem, std::string name) {
  std::error_code error;
  const fs::path base = fs::path(stem).lexically_normal();
  for (const fs::path& path : {base / "__init__.py", fs::path(base.string() + ".py")}) {
    if (fs::is_regular_file(path, error)) return &load(path.string(), std::move(name));
  }
  if (!fs::is_directory(base, error)) return nullptr;
  FileModule*& package = by_path_[base.string()];  // a folder of modules, with no file of its own
  if (package == nullptr) {
    auto empty = ast::decode_source({}, {});
    package = modules_
                  .emplace_back(std::make_unique<FileModule>(*this, std::move(name), base.string(),
                                                             std::move(empty)))
                  .get();
  }
  return package;
}

std::vector<std::string> Project::files() {
  const std::lock_guard lock(mutex);
  std::vector<std::string> names;
  for (const auto& module : modules_) {
    const std::string& name = module->tree().source->name();
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace clyth::frontend
