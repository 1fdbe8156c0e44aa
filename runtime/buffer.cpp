#include "clyth/buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/pool.hpp"
#include "runtime/stream.hpp"

namespace clyth {

using runtime::refuse;

struct Buffer::State {
  State(Queue on, Handle<cl_mem> handle);
  ~State();

  static std::shared_ptr<State> create(const Queue& queue, cl_mem_flags flags, std::size_t size,
                                       void* host);
  /// Checks a transfer, and gives what it must wait for.
  [[nodiscard]] runtime::WaitList begin(std::size_t offset, std::size_t count, bool writes) const;
  /// Enqueues a command, which returns its status.
  template <class Command>
  void run(std::string_view action, Command command) const;

  const std::uint64_t serial = runtime::next_serial();
  Queue queue;
  std::shared_ptr<const void> owner;
  Handle<cl_mem> memory;
  std::size_t size = 0;
  std::uintptr_t allocation = 0;
  std::uintptr_t origin = 0;
  bool kernel_writable = true;
  bool host_writable = true;
  bool borrows_host_memory = false;
  bool is_wrapped = false;
  /// The size of `memory` if the pool is to have it back, and otherwise zero.
  mutable std::atomic<std::size_t> block = 0;
};

namespace {

constexpr std::size_t kLongestDevicePattern = 128;
/// Any stretch this long holds a whole huge page.
constexpr std::size_t kLargeBuffer = std::size_t{4} << 20;

template <class T>
T property(cl_mem memory, cl_mem_info name) {
  return runtime::query<T>(clGetMemObjectInfo, memory, name);
}

/// A CPU streams much faster through huge pages, which Linux may give only on request. Mapping the
/// buffer shows where its memory is. If any step fails, the pages stay small.
void ask_for_huge_pages([[maybe_unused]] const Queue& queue, [[maybe_unused]] cl_mem memory,
                        [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  cl_event raw = nullptr;
  void* mapped = clEnqueueMapBuffer(queue.handle(), memory, CL_FALSE, CL_MAP_READ, 0, size, 0,
                                    nullptr, &raw, nullptr);
  if (mapped == nullptr) return;
  const auto event = Handle<cl_event>::adopt(raw);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* start = mapped;
  if (std::align(page, page, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
  clEnqueueUnmapMemObject(queue.handle(), memory, mapped, 1, &raw, nullptr);
#endif
}

}  // namespace

Buffer::State::State(Queue on, Handle<cl_mem> handle)
    : queue(std::move(on)), memory(std::move(handle)) {
  if (!memory) return;
  size = property<std::size_t>(memory.get(), CL_MEM_SIZE);
  kernel_writable = (property<cl_mem_flags>(memory.get(), CL_MEM_FLAGS) & CL_MEM_READ_ONLY) == 0;

  auto* root = property<cl_mem>(memory.get(), CL_MEM_ASSOCIATED_MEMOBJECT);
  if (root != nullptr) {
    origin = property<std::size_t>(memory.get(), CL_MEM_OFFSET);
  } else {
    root = memory.get();
  }
  if ((property<cl_mem_flags>(root, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0) {
    origin += reinterpret_cast<std::uintptr_t>(property<void*>(root, CL_MEM_HOST_PTR));
    borrows_host_memory = true;
  } else {
    allocation = reinterpret_cast<std::uintptr_t>(root);
  }
}

Buffer::State::~State() {
  if (runtime::forked()) return;
  if (block != 0) runtime::Pool::instance().give(queue.stream(), std::move(memory), block);
  // OpenCL keeps its own memory until the kernels that use it end, but it cannot keep the host's.
  // Uses on other queues count too, because each has put a barrier on this one.
  if (borrows_host_memory) clFinish(queue.handle());
}

std::shared_ptr<Buffer::State> Buffer::State::create(const Queue& queue, cl_mem_flags flags,
                                                     std::size_t size, void* host) {
  runtime::require_unforked();
  Handle<cl_mem> memory;
  if (size != 0) {
    // Some drivers grant any size, and fail only when the buffer is first used.
    cl_int status = CL_INVALID_BUFFER_SIZE;
    if (size <= queue.device().info().memory) {
      runtime::with_room([&] {
        memory = Handle<cl_mem>::adopt(clCreateBuffer(queue.context(), flags, size, host, &status));
        return status;
      });
    }
    if (status != CL_SUCCESS) {
      runtime::throw_allocation_status(status, "allocate a buffer", size, queue.device());
    }
    if (host == nullptr && size >= kLargeBuffer && queue.device().info().target.is_cpu)
      ask_for_huge_pages(queue, memory.get(), size);
  }
  return std::make_shared<State>(queue, std::move(memory));
}

runtime::WaitList Buffer::State::begin(std::size_t offset, std::size_t count, bool writes) const {
  runtime::require_unforked();
  if (offset > size || count > size - offset) {
    refuse("ValueError",
           fmt::format("{} bytes at offset {} do not fit in a buffer of {}", count, offset, size));
  }
  if (writes && !host_writable) refuse("ValueError", "the buffer is over read-only host memory");
  return queue.stream().order();
}

template <class Command>
void Buffer::State::run(std::string_view action, Command command) const {
  const cl_int status = runtime::with_room(command);
  if (status != CL_SUCCESS) runtime::throw_allocation_status(status, action, size, queue.device());
}

Buffer::Buffer(const Queue& queue, std::size_t size)
    : state_(State::create(queue, CL_MEM_READ_WRITE, size, nullptr)) {}

Buffer Buffer::pooled(const Queue& queue, std::size_t size) {
  if (size == 0) return {queue, 0};
  runtime::require_unforked();
  const std::size_t block = runtime::Pool::block_size(size, queue.device());
  Handle<cl_mem> memory = runtime::Pool::instance().take(queue.stream(), block);
  auto state = memory ? std::make_shared<State>(queue, std::move(memory))
                      : State::create(queue, CL_MEM_READ_WRITE, block, nullptr);
  state->size = size;
  state->block = block;
  return Buffer(std::move(state));
}

Buffer Buffer::wrap(const Queue& queue, cl_mem memory) {
  runtime::require_unforked();
  if (memory == nullptr) return {queue, 0};
  if (property<cl_mem_object_type>(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    refuse("TypeError", "the cl_mem is not a buffer");
  }
  if (property<cl_context>(memory, CL_MEM_CONTEXT) != queue.context()) {
    refuse("ValueError", "the cl_mem belongs to another OpenCL context than the queue",
           "wrap a command queue of its context, with Queue::wrap");
  }
  auto state = std::make_shared<State>(queue, Handle<cl_mem>::share(memory));
  // How long its host memory lives is for its owner to see to.
  state->borrows_host_memory = false;
  state->is_wrapped = true;
  return Buffer(std::move(state));
}

Buffer Buffer::over(const Queue& queue, std::span<std::byte> memory,
                    std::shared_ptr<const void> owner) {
  auto state =
      State::create(queue, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory.size(), memory.data());
  state->owner = std::move(owner);
  return Buffer(std::move(state));
}

Buffer Buffer::over(const Queue& queue, std::span<const std::byte> memory,
                    std::shared_ptr<const void> owner) {
  auto state = State::create(queue, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, memory.size(),
                             const_cast<std::byte*>(memory.data()));
  state->owner = std::move(owner);
  state->kernel_writable = state->host_writable = false;
  return Buffer(std::move(state));
}

void Buffer::read(std::span<std::byte> to, std::size_t offset) const {
  const runtime::WaitList after = state_->begin(offset, to.size(), false);
  // First, so that a kernel that raised leaves `to` as it was.
  queue().stream().raise_after_read(handle(), state_->is_wrapped ? 0 : serial());
  if (to.empty()) return;
  state_->run("read a buffer", [&] {
    return clEnqueueReadBuffer(queue().handle(), handle(), CL_TRUE, offset, to.size(), to.data(),
                               after.size(), after.data(), nullptr);
  });
}

void Buffer::write(std::span<const std::byte> from, std::size_t offset) const {
  const runtime::WaitList after = state_->begin(offset, from.size(), true);
  if (from.empty()) return;
  state_->run("write a buffer", [&] {
    return clEnqueueWriteBuffer(queue().handle(), handle(), CL_TRUE, offset, from.size(),
                                from.data(), after.size(), after.data(), nullptr);
  });
}

Mapping Buffer::map(MapMode mode, std::size_t offset, std::size_t size) const {
  const bool writes = mode == MapMode::ReadWrite;
  const runtime::WaitList after = state_->begin(offset, size, writes);
  queue().stream().raise_after_read(handle(), state_->is_wrapped ? 0 : serial());
  Mapping mapping;
  if (size == 0) return mapping;

  void* bytes = nullptr;
  state_->run("map a buffer", [&] {
    cl_int status = CL_SUCCESS;
    bytes = clEnqueueMapBuffer(queue().handle(), handle(), CL_TRUE,
                               writes ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ, offset, size,
                               after.size(), after.data(), nullptr, &status);
    return status;
  });
  const auto unmap = [state = state_](std::byte* mapped) {
    if (runtime::forked()) return;
    clEnqueueUnmapMemObject(state->queue.handle(), state->memory.get(), mapped, 0, nullptr,
                            nullptr);
    clFlush(state->queue.handle());
  };
  mapping.bytes_ = std::shared_ptr<std::byte>(static_cast<std::byte*>(bytes), unmap);
  mapping.size_ = size;
  return mapping;
}

void Buffer::fill(std::span<const std::byte> pattern, std::size_t offset, std::size_t size) const {
  const runtime::WaitList after = state_->begin(offset, size, true);
  const std::size_t length = pattern.size();
  if (length == 0 || size % length != 0) {
    refuse("ValueError", fmt::format("a pattern of {} bytes cannot fill {}", length, size));
  }
  if (size == 0) return;

  if (std::has_single_bit(length) && length <= kLongestDevicePattern && offset % length == 0) {
    state_->run("fill a buffer", [&] {
      return clEnqueueFillBuffer(queue().handle(), handle(), pattern.data(), length, offset, size,
                                 after.size(), after.data(), nullptr);
    });
    return queue().stream().flush();
  }
  const Mapping mapping = map(MapMode::ReadWrite, offset, size);
  for (std::size_t at = 0; at < size; at += length) {
    std::ranges::copy(pattern, mapping.bytes().data() + at);
  }
}

std::size_t Buffer::size() const { return state_->size; }
bool Buffer::writable() const { return state_->kernel_writable; }
const Queue& Buffer::queue() const { return state_->queue; }
cl_mem Buffer::handle() const { return state_->memory.get(); }
std::uint64_t Buffer::serial() const { return state_->serial; }

cl_mem Buffer::export_handle() const {
  state_->block = 0;
  return handle();
}

void Buffer::locate(ArrayLayout& layout) const {
  layout.allocation = state_->allocation;
  layout.origin = state_->origin;
  layout.writable = state_->kernel_writable;
}

std::size_t pooled_bytes() { return runtime::forked() ? 0 : runtime::Pool::instance().bytes(); }
std::size_t release_pool() { return runtime::forked() ? 0 : runtime::Pool::instance().release(); }

}  // namespace clyth
