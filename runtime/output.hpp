// Brings what a kernel prints to the host.
#pragma once

#include "clyth/event.hpp"
#include "clyth/plan.hpp"
#include "clyth/queue.hpp"

namespace clyth::runtime {

/// An empty output buffer, or null if the plan prints nothing.
Handle<cl_mem> open_output(const Queue& queue, const Plan& plan);
/// Waits for the launch, and hands its text to the output handler. What it raises stays pending.
void deliver_output(const Queue& queue, const Plan& plan, cl_mem output, const Event& launch);

/// While one lives, what this thread's launches print is dropped.
class Silence {
 public:
  Silence();
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence();
};

}  // namespace clyth::runtime
