#include "clyth/opencl.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <atomic>

#include "runtime/calls.hpp"

namespace clyth {
namespace runtime {
namespace {

std::atomic<bool> in_forked_child{false};

template <class T>
struct Counting {
  cl_int (*retain)(T);
  cl_int (*release)(T);
};

Counting<cl_context> counting(cl_context) { return {clRetainContext, clReleaseContext}; }
Counting<cl_mem> counting(cl_mem) { return {clRetainMemObject, clReleaseMemObject}; }
Counting<cl_program> counting(cl_program) { return {clRetainProgram, clReleaseProgram}; }
Counting<cl_kernel> counting(cl_kernel) { return {clRetainKernel, clReleaseKernel}; }
Counting<cl_event> counting(cl_event) { return {clRetainEvent, clReleaseEvent}; }
Counting<cl_command_queue> counting(cl_command_queue) {
  return {clRetainCommandQueue, clReleaseCommandQueue};
}

}  // namespace

std::string status_name(cl_int status) {
#define CLYTH_STATUS(name) \
  case name: return #name;
  switch (status) {
    CLYTH_STATUS(CL_DEVICE_NOT_FOUND)
    CLYTH_STATUS(CL_DEVICE_NOT_AVAILABLE)
    CLYTH_STATUS(CL_COMPILER_NOT_AVAILABLE)
    CLYTH_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    CLYTH_STATUS(CL_OUT_OF_RESOURCES)
    CLYTH_STATUS(CL_OUT_OF_HOST_MEMORY)
    CLYTH_STATUS(CL_PROFILING_INFO_NOT_AVAILABLE)
    CLYTH_STATUS(CL_BUILD_PROGRAM_FAILURE)
    CLYTH_STATUS(CL_MAP_FAILURE)
    CLYTH_STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET)
    CLYTH_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    CLYTH_STATUS(CL_INVALID_VALUE)
    CLYTH_STATUS(CL_INVALID_PLATFORM)
    CLYTH_STATUS(CL_INVALID_DEVICE)
    CLYTH_STATUS(CL_INVALID_CONTEXT)
    CLYTH_STATUS(CL_INVALID_QUEUE_PROPERTIES)
    CLYTH_STATUS(CL_INVALID_COMMAND_QUEUE)
    CLYTH_STATUS(CL_INVALID_HOST_PTR)
    CLYTH_STATUS(CL_INVALID_MEM_OBJECT)
    CLYTH_STATUS(CL_INVALID_BUILD_OPTIONS)
    CLYTH_STATUS(CL_INVALID_KERNEL_NAME)
    CLYTH_STATUS(CL_INVALID_ARG_INDEX)
    CLYTH_STATUS(CL_INVALID_ARG_VALUE)
    CLYTH_STATUS(CL_INVALID_ARG_SIZE)
    CLYTH_STATUS(CL_INVALID_KERNEL_ARGS)
    CLYTH_STATUS(CL_INVALID_WORK_GROUP_SIZE)
    CLYTH_STATUS(CL_INVALID_WORK_ITEM_SIZE)
    CLYTH_STATUS(CL_INVALID_GLOBAL_OFFSET)
    CLYTH_STATUS(CL_INVALID_EVENT_WAIT_LIST)
    CLYTH_STATUS(CL_INVALID_EVENT)
    CLYTH_STATUS(CL_INVALID_OPERATION)
    CLYTH_STATUS(CL_INVALID_BUFFER_SIZE)
    CLYTH_STATUS(CL_INVALID_GLOBAL_WORK_SIZE)
    default: return fmt::format("error {}", status);
  }
#undef CLYTH_STATUS
}

void throw_status(cl_int status, std::string_view action) {
  throw DeviceError(fmt::format("OpenCL could not {} ({})", action, status_name(status)), status);
}

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

bool forked() { return in_forked_child.load(std::memory_order_relaxed); }

void require_unforked() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  if (forked()) {
    throw DeviceError(
        "OpenCL cannot be used in a process that was forked after OpenCL started. Fork before "
        "the first use of a device, or start a new program (in Python's multiprocessing, use the "
        "\"spawn\" start method)");
  }
}

}  // namespace runtime

template <class T>
void Handle<T>::retain(T raw) noexcept {
  if (!runtime::forked()) runtime::counting(raw).retain(raw);
}

template <class T>
void Handle<T>::release(T raw) noexcept {
  if (!runtime::forked()) runtime::counting(raw).release(raw);
}

template class Handle<cl_context>;
template class Handle<cl_command_queue>;
template class Handle<cl_mem>;
template class Handle<cl_program>;
template class Handle<cl_kernel>;
template class Handle<cl_event>;

}  // namespace clyth
