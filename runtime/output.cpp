#include "runtime/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "clyth/handlers.hpp"
#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/pool.hpp"

namespace clyth {
namespace {

thread_local int silences = 0;

constexpr std::size_t kWord = sizeof(std::int64_t);
constexpr std::size_t kUsualBytes = std::size_t{32} << 20;
/// Keeps the device's 32-bit count of words far from wrapping.
constexpr std::size_t kMostBytes = std::size_t{2} << 30;

struct Outlet {
  std::mutex mutex;
  OutputHandler handler;
};

Outlet& outlet() {
  static auto* const instance = new Outlet;  // a launch may print while the process exits
  return *instance;
}

std::size_t wanted_bytes() {
  const char* setting = std::getenv("CLYTH_PRINT_BYTES");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty()) return kUsualBytes;
  std::size_t bytes = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), bytes);
  if (error != std::errc() || end != text.end() || bytes > kMostBytes) {
    runtime::refuse("ValueError",
                    fmt::format("CLYTH_PRINT_BYTES is a number of bytes, up to {}", kMostBytes));
  }
  return bytes;
}

void write_out(std::string_view text) {
  OutputHandler handler;
  {
    const std::lock_guard lock(outlet().mutex);
    handler = outlet().handler;
  }
  if (handler) return handler(text);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

OutputHandler set_output_handler(OutputHandler handler) {
  const std::lock_guard lock(outlet().mutex);
  return std::exchange(outlet().handler, std::move(handler));
}

Handle<cl_mem> runtime::open_output(const Queue& queue, const Plan& plan) {
  if (plan.variant->prints.empty()) return {};
  const std::size_t words =
      std::min<std::size_t>(wanted_bytes(), queue.device().info().max_allocation / 2) / kWord;
  const OutputHeader header{.room = static_cast<std::uint32_t>(words)};
  const std::size_t size = sizeof header + words * kWord;
  Handle<cl_mem> output;
  const cl_int status = with_room([&] {
    cl_int made = CL_SUCCESS;
    output = Handle<cl_mem>::adopt(
        clCreateBuffer(queue.context(), CL_MEM_READ_WRITE, size, nullptr, &made));
    if (made != CL_SUCCESS) return made;
    return clEnqueueWriteBuffer(queue.handle(), output.get(), CL_TRUE, 0, sizeof header, &header, 0,
                                nullptr, nullptr);
  });
  if (status != CL_SUCCESS) {
    throw_allocation_status(status, "allocate a kernel's output", size, queue.device());
  }
  return output;
}

runtime::Silence::Silence() { ++silences; }
runtime::Silence::~Silence() { --silences; }

void runtime::deliver_output(const Queue& queue, const Plan& plan, cl_mem output,
                             const Event& launch) {
  if (silences > 0) return;
  cl_event after = launch.handle();
  const auto read = [&](std::size_t offset, std::size_t size, void* to) {
    check(
        clEnqueueReadBuffer(queue.handle(), output, CL_TRUE, offset, size, to, 1, &after, nullptr),
        "read a kernel's output");
  };
  OutputHeader header;
  read(0, sizeof header, &header);
  std::vector<std::int64_t> words(std::min(header.used, header.room));
  if (!words.empty()) {
    read(sizeof header, words.size() * kWord, words.data());
    write_out(format_output(plan, words));
  }
  if (header.dropped == 0) return;
  warn({.severity = Severity::Warning,
        .message = fmt::format("{} calls of print() did not fit the buffer of {} bytes",
                               header.dropped, header.room * kWord),
        .location = *plan.location,
        .hint = "print from fewer work-items, or raise CLYTH_PRINT_BYTES"});
}

}  // namespace clyth
