// What lies behind a Queue: the order of its commands, and the launches that are still running.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "clyth/device.hpp"
#include "clyth/event.hpp"
#include "runtime/faults.hpp"
#include "runtime/programs.hpp"

namespace clyth::runtime {

/// What the queues of one cl_context share.
class Context {
 public:
  Context(cl_context context, const Device& device)
      : handle_(Handle<cl_context>::share(context)), faults_(context, device.handle()) {}

  [[nodiscard]] cl_context handle() const { return handle_.get(); }
  FaultLedger& faults() { return faults_; }
  ProgramCache& programs(const Device& device);

 private:
  Handle<cl_context> handle_;
  FaultLedger faults_;
  std::mutex mutex_;
  std::map<cl_device_id, ProgramCache> programs_;
};

/// The events that a command waits for, as OpenCL wants them.
class WaitList {
 public:
  void add(const Event& event);
  [[nodiscard]] cl_uint size() const { return static_cast<cl_uint>(raw_.size()); }
  [[nodiscard]] const cl_event* data() const { return raw_.empty() ? nullptr : raw_.data(); }

 private:
  std::vector<cl_event> raw_;
  std::vector<Handle<cl_event>> held_;
};

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  /// The one stream of this queue, made if there is none.
  static std::shared_ptr<Stream> of(cl_command_queue queue);

  Stream(cl_command_queue queue, std::shared_ptr<Context> context, Device device);
  /// Warns of a fault that nobody waited for.
  ~Stream();

  [[nodiscard]] cl_command_queue handle() const { return queue_.get(); }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] ProgramCache& programs() const { return programs_; }
  [[nodiscard]] bool is_in_order() const { return !out_of_order_; }

  /// What the next command must wait for: `events`, and on an out-of-order queue all before it.
  WaitList order(std::span<const Event> events = {});
  /// Sends the commands so far to the device.
  void flush() const;
  Event marker();
  /// Records a launch that was just enqueued. `check` is null if only the driver can make it fail.
  Event launched(Handle<cl_event> event, std::shared_ptr<Check> check);

  /// Each throws the fault that is due once the host has waited for the thing named.
  void raise_after_event(const Event& event) const;
  /// `allocated` is the serial of a buffer that clyth allocated, and otherwise zero.
  void raise_after_read(cl_mem memory, std::uint64_t allocated = 0) const;
  void raise_after_finish() const;

 private:
  Event make_event(Handle<cl_event> handle, std::uint64_t position);
  void throttle(const Event& event);

  std::shared_ptr<Context> context_;
  Device device_;
  ProgramCache& programs_;
  Handle<cl_command_queue> queue_;
  bool out_of_order_;
  std::atomic<std::uint64_t> launches_ = 0;
  std::mutex mutex_;
  Handle<cl_event> milestone_;
};

}  // namespace clyth::runtime
