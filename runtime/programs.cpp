#include "runtime/programs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <unordered_set>

#include "clyth/compiler.hpp"
#include "runtime/binaries.hpp"
#include "runtime/calls.hpp"

namespace clyth::runtime {
namespace {

/// Programs that no variant needs are kept for an equal one, which a function that is defined again
/// gives. A captured value that keeps changing would otherwise pile them up.
constexpr std::size_t kMostUnusedPrograms = 128;

std::string build_log(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  std::erase(log, '\0');
  return log;
}

/// The path of a new private file that holds `text`, or nothing.
std::string save_report(const std::string& text) {
  const char* folder = std::getenv("TMPDIR");
  constexpr std::string_view kSuffix = ".txt";
  std::string path = fmt::format("{}/clyth-error-XXXXXX{}",
                                 folder != nullptr && *folder != '\0' ? folder : "/tmp", kSuffix);
  const int file = mkstemps(path.data(), kSuffix.size());
  if (file < 0) return {};
  const bool written = write(file, text.data(), text.size()) == std::ssize(text);
  if (close(file) == 0 && written) return path;
  unlink(path.c_str());
  return {};
}

/// The driver's log is about code that the user did not write, so it goes to a file.
[[noreturn]] void throw_rejected(const Variant& variant, const Device& device, cl_int status,
                                 const std::string& log) {
  const std::string path = save_report(
      fmt::format("{}\n\n---- clyth {}, {}, {} {}\nOptions: {}\nStatus: {}\n\n{}\n", variant.source,
                  version(), device.name(), device.info().platform, device.info().driver_version,
                  variant.build_options, status_name(status), log));
  throw DeviceError(
      fmt::format("internal error: the driver of {} rejected the code that clyth generated for "
                  "'{}'. This is not a fault in your program. {}",
                  device.name(), variant.kernel_name,
                  path.empty() ? "The details could not be saved: set TMPDIR to a writable folder"
                               : "Please report it, with the file " + path),
      status);
}

Handle<cl_program> create_program(cl_context context, const std::string& source) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  auto program =
      Handle<cl_program>::adopt(clCreateProgramWithSource(context, 1, &text, nullptr, &status));
  check(status, "create a program");
  return program;
}

/// Finds the user's OpenCL C that a failed build is due to. Built alone, it keeps its line numbers.
[[noreturn]] void blame_externs(cl_context context, cl_device_id device, const Variant& variant,
                                std::string log) {
  const ExternFunction* culprit = &variant.externs.front();
  const auto reject = [&](std::string_view problem, std::string hint) {
    Diagnostic error{.message = fmt::format("the OpenCL C of '{}' {}", culprit->name, problem),
                     .location = culprit->call,
                     .hint = std::move(hint)};
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      if (!line.empty()) error.notes.push_back({line, {.file = "the driver"}});
    }
    return CompileError(std::move(error));
  };
  for (const ExternFunction& function : variant.externs) {
    if (log.find(function.name) != std::string::npos) culprit = &function;
    const auto program = create_program(
        context, fmt::format("#line 1 \"{}\"\n{}\n", function.name, function.source));
    if (clBuildProgram(program.get(), 1, &device, variant.build_options.c_str(), nullptr,
                       nullptr) != CL_SUCCESS) {
      culprit = &function;
      log = build_log(program.get(), device);
      throw reject("does not build", {});
    }
  }
  throw reject("does not fit its declaration, or the kernel's other C",
               "check its name, its types, and the address space and const of each pointer");
}

}  // namespace

ProgramCache::~ProgramCache() { save_binaries(this); }

Program& ProgramCache::get(const std::shared_ptr<const Variant>& variant) {
  Program& program = find(variant);
  if (program.built) return program;
  // Only the program is locked, so a slow build holds up no other kernel.
  const std::lock_guard lock(program.mutex);
  if (!program.built) {
    program.kernel = build(*variant);
    program.built = true;
  }
  return program;
}

Program& ProgramCache::find(const std::shared_ptr<const Variant>& variant) {
  const std::lock_guard lock(mutex_);
  const auto known = by_address_.find(variant.get());
  if (known != by_address_.end() && !known->second.variant.expired()) return *known->second.program;

  std::erase_if(by_address_, [](const auto& entry) { return entry.second.variant.expired(); });
  Program& program =
      by_text_[variant->kernel_name + '\0' + variant->build_options + '\0' + variant->source];
  by_address_[variant.get()] = {variant, &program};
  program.last_wanted = ++clock_;
  evict();
  return program;
}

void ProgramCache::evict() {
  if (by_text_.size() <= kMostUnusedPrograms) return;
  std::unordered_set<const Program*> used;
  for (const auto& [variant, shortcut] : by_address_) used.insert(shortcut.program);
  while (by_text_.size() > used.size() + kMostUnusedPrograms) {
    auto oldest = by_text_.end();
    for (auto entry = by_text_.begin(); entry != by_text_.end(); ++entry) {
      if (used.contains(&entry->second)) continue;
      if (oldest == by_text_.end() || entry->second.last_wanted < oldest->second.last_wanted) {
        oldest = entry;
      }
    }
    by_text_.erase(oldest);
  }
}

Handle<cl_kernel> ProgramCache::build(const Variant& variant) const {
  // Without -w, some drivers print a count of their warnings to standard error. With it, they
  // accept any pointer for an extern function.
  std::string options = (variant.externs.empty() ? "-w " : "") + variant.build_options;
  // It cannot run all that its own optimizer and inliner make.
  if (device_.info().platform == "Oclgrind") options += " -cl-opt-disable -Dalways_inline=noinline";
  // The vectorizer of Intel's CPU runtime can end the process, and most groups there are of one.
  if (device_.info().target.is_cpu && device_.info().platform == "Intel(R) OpenCL")
    options += " -Dkernel=__attribute__((intel_vec_len_hint(1)))__kernel";
  cl_device_id device = device_.handle();
  cl_int status = CL_SUCCESS;
  const auto kernel_of = [&](const Handle<cl_program>& program) {
    status = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
    return Handle<cl_kernel>::adopt(
        status == CL_SUCCESS ? clCreateKernel(program.get(), variant.kernel_name.c_str(), &status)
                             : nullptr);
  };
  const std::string key = binary_key(device_, variant, options);
  if (const Handle<cl_program> cached = load_binary(context_, device_, key)) {
    if (Handle<cl_kernel> kernel = kernel_of(cached)) return kernel;
  }

  const Handle<cl_program> program = create_program(context_, variant.source);
  Handle<cl_kernel> kernel = kernel_of(program);
  if (status == CL_OUT_OF_HOST_MEMORY || status == CL_COMPILER_NOT_AVAILABLE) {
    throw_status(status, "build a program");
  }
  if (status != CL_SUCCESS) {
    if (!variant.externs.empty())
      blame_externs(context_, device, variant, build_log(program.get(), device));
    throw_rejected(variant, device_, status, build_log(program.get(), device));
  }
  keep_binary(this, device_, program, key);
  return kernel;
}

}  // namespace clyth::runtime
