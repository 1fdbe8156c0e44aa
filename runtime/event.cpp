#include "clyth/event.hpp"

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/stream.hpp"

namespace clyth {

Event Event::wrap(cl_event event) {
  runtime::require_unforked();
  if (event == nullptr) runtime::refuse("ValueError", "the cl_event is null");
  Event wrapped;
  wrapped.event_ = Handle<cl_event>::share(event);
  // A command that its owner has not flushed need never start, and other queues would wait for
  // ever.
  if (runtime::query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) ==
      CL_QUEUED) {
    auto* const queue =
        runtime::query<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    if (queue != nullptr) runtime::check(clFlush(queue), "start the queue's commands");
  }
  return wrapped;
}

void Event::wait() const {
  if (!event_) return;
  runtime::require_unforked();
  cl_event raw = handle();
  const cl_int status = clWaitForEvents(1, &raw);
  const bool has_ended =
      status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (stream_ && has_ended) stream_->raise_after_event(*this);
  runtime::check(status, "complete a command");
}

bool Event::done() const {
  if (!event_) return true;
  runtime::require_unforked();
  // A command that failed has a negative status.
  return runtime::query<cl_int>(clGetEventInfo, handle(), CL_EVENT_COMMAND_EXECUTION_STATUS) <=
         CL_COMPLETE;
}

std::chrono::nanoseconds Event::duration() const {
  if (!event_) return {};
  wait();
  const auto time = [&](cl_profiling_info name) {
    cl_ulong nanoseconds = 0;
    const cl_int status =
        clGetEventProfilingInfo(handle(), name, sizeof nanoseconds, &nanoseconds, nullptr);
    if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
      throw DeviceError("this event has no duration: its queue was made without profiling", status);
    }
    runtime::check(status, "time a command");
    return nanoseconds;
  };
  return std::chrono::nanoseconds(time(CL_PROFILING_COMMAND_END) -
                                  time(CL_PROFILING_COMMAND_START));
}

}  // namespace clyth
