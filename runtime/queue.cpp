#include "clyth/queue.hpp"

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/stream.hpp"

namespace clyth {
namespace {

using runtime::check;

Handle<cl_context> new_context(const Device& device) {
  runtime::require_unforked();
  cl_device_id handle = device.handle();
  auto* const platform =
      runtime::query<cl_platform_id>(clGetDeviceInfo, handle, CL_DEVICE_PLATFORM);
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  auto context = Handle<cl_context>::adopt(
      clCreateContext(properties.data(), 1, &handle, nullptr, nullptr, &status));
  check(status, "open " + device.name());
  return context;
}

}  // namespace

Queue::Queue() : Queue(choose_device()) {}

Queue::Queue(const Device& device, const QueueOptions& options)
    : Queue(new_context(device).get(), device, options) {}

Queue::Queue(cl_context context, const Device& device, const QueueOptions& options) {
  runtime::require_unforked();
  if (context == nullptr) runtime::refuse("ValueError", "the cl_context is null");
  cl_int status = CL_SUCCESS;
  const auto queue = Handle<cl_command_queue>::adopt(clCreateCommandQueue(
      context, device.handle(), options.profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status));
  check(status, "create a command queue on " + device.name());
  stream_ = runtime::Stream::of(queue.get());
}

Queue Queue::wrap(cl_command_queue queue) {
  runtime::require_unforked();
  if (queue == nullptr) runtime::refuse("ValueError", "the cl_command_queue is null");
  return Queue(runtime::Stream::of(queue));
}

Queue Queue::for_memory(cl_mem memory) const {
  runtime::require_unforked();
  if (memory == nullptr) return *this;
  auto* const owner = runtime::query<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT);
  if (owner == context()) return *this;
  std::vector<cl_device_id> devices(
      runtime::query<cl_uint>(clGetContextInfo, owner, CL_CONTEXT_NUM_DEVICES));
  check(clGetContextInfo(owner, CL_CONTEXT_DEVICES, devices.size() * sizeof(cl_device_id),
                         devices.data(), nullptr),
        "answer a query");
  return {owner, Device(devices.at(0))};
}

void Queue::finish() const {
  runtime::require_unforked();
  check(clFinish(handle()), "finish the queue's commands");
  stream_->raise_after_finish();
}

Event Queue::marker() const {
  runtime::require_unforked();
  return stream_->marker();
}

void Queue::wait_for(std::span<const Event> events) const {
  runtime::require_unforked();
  runtime::WaitList list;
  for (const Event& event : events) list.add(event);
  if (list.size() == 0) return;
  check(clEnqueueBarrierWithWaitList(handle(), list.size(), list.data(), nullptr),
        "make the queue wait for events");
  stream_->flush();
}

const Device& Queue::device() const { return stream_->device(); }
cl_command_queue Queue::handle() const { return stream_->handle(); }
cl_context Queue::context() const { return stream_->context().handle(); }

}  // namespace clyth
