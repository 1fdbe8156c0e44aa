#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "clyth/opencl.hpp"

namespace clyth {

namespace runtime {
class Stream;
struct Check;
}  // namespace runtime

/// The end of a command. Cheap to copy, and dropping it cancels nothing.
class Event {
 public:
  /// An event that is already over.
  Event() = default;
  /// Someone else's event. They keep their own reference.
  static Event wrap(cl_event event);

  /// Blocks until the command ends. Throws KernelError if it raised, or if a kernel that this
  /// thread launched before it on the same queue did. Each KernelError is thrown once.
  void wait() const;
  /// Whether `wait` would return at once. Never throws KernelError.
  [[nodiscard]] bool done() const;
  /// Waits, then gives the command's time on the device. The queue must have profiling on.
  [[nodiscard]] std::chrono::nanoseconds duration() const;
  /// Borrowed. Null only for `Event()`.
  [[nodiscard]] cl_event handle() const { return event_.get(); }

 private:
  friend class runtime::Stream;

  Handle<cl_event> event_;
  std::shared_ptr<runtime::Stream> stream_;
  std::shared_ptr<runtime::Check> check_;
  std::uint64_t position_ = 0;
};

}  // namespace clyth
