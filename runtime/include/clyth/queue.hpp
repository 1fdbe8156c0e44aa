#pragma once

#include <memory>
#include <span>

#include "clyth/device.hpp"
#include "clyth/event.hpp"

namespace clyth {

struct QueueOptions {
  bool profiling = false;  ///< For Event::duration.
};

/// A device, a context and a command queue. Copies are the same queue, and may be used from
/// several threads.
///
/// Each of clyth's commands starts after everything that was put on the queue before it, even when
/// the queue is out of order.
class Queue {
 public:
  /// On `choose_device()`, in a new context.
  Queue();
  /// In a new context.
  explicit Queue(const Device& device, const QueueOptions& options = {});
  /// A new queue in an existing context.
  Queue(cl_context context, const Device& device, const QueueOptions& options = {});
  /// Someone else's queue, with its context and device. They keep their own references.
  static Queue wrap(cl_command_queue queue);

  /// This queue if it can use `memory`, and otherwise a new one in the memory's context.
  [[nodiscard]] Queue for_memory(cl_mem memory) const;

  /// Blocks until every command has ended. Throws the first KernelError not yet thrown.
  void finish() const;
  /// An event that ends when everything now on the queue has.
  [[nodiscard]] Event marker() const;
  /// Holds back all later commands until `events` have ended. Does not block.
  void wait_for(std::span<const Event> events) const;

  [[nodiscard]] const Device& device() const;
  /// Both are borrowed.
  [[nodiscard]] cl_command_queue handle() const;
  [[nodiscard]] cl_context context() const;
  bool operator==(const Queue& other) const = default;

  [[nodiscard]] runtime::Stream& stream() const { return *stream_; }

 private:
  explicit Queue(std::shared_ptr<runtime::Stream> stream) : stream_(std::move(stream)) {}
  std::shared_ptr<runtime::Stream> stream_;
};

}  // namespace clyth
