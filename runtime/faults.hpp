// Brings a kernel's failed check back to the host.
//
// A launch that can raise gets a zeroed record of its own from a pool, and nothing more is put on
// the user's queue. The record is read when the host next waits for that launch, on a private
// queue, so that reading it waits for no later command.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "clyth/opencl.hpp"
#include "clyth/plan.hpp"

namespace clyth::runtime {

class Stream;

/// One launch that may have raised, or that the driver may have abandoned.
struct Check {
  std::shared_ptr<const Variant> variant;
  int dimensions = 1;
  std::vector<cl_mem> written;  ///< Only compared, never used.
  Handle<cl_event> event;
  std::weak_ptr<const void> thread;
  /// A buffer that is allocated later is another than those written, even with the same handle.
  std::uint64_t serial = 0;
  /// The stream of an array that the launch wrote, which answers for it if `stream` goes first.
  std::weak_ptr<Stream> heir;

  // The ledger's mutex guards the rest.
  const Stream* stream = nullptr;
  std::uint64_t position = 0;   ///< Among the stream's launches.
  Handle<cl_mem> record;        ///< Null if the kernel has no checks, or once it has been read.
  bool is_read = false;         ///< Whether `fault` and `status` are known.
  FaultRecord fault;            ///< Cleared once it has been thrown.
  cl_int status = CL_COMPLETE;  ///< Of the event. Likewise cleared.
  /// Another thread's `finish` has thrown it. It still stands between its own thread and the
  /// results.
  bool is_announced = false;
  /// The values that follow `fault` in the record, for the few kernels that have any.
  std::vector<std::int64_t> more;

  /// Whether the calling thread made the launch, or the one that did has ended. Threads that share
  /// a queue would otherwise catch each other's errors.
  [[nodiscard]] bool is_callers() const;
  /// Whether the calling thread made the launch.
  [[nodiscard]] bool is_own() const;
};

/// The launches of one context that have not been found clean or reported. Thread-safe.
class FaultLedger {
 public:
  using Filter = std::function<bool(const Check&)>;

  FaultLedger(cl_context context, cl_device_id device) : context_(context), device_(device) {}

  /// A check for the calling thread, with a zeroed record if the kernel needs one.
  std::shared_ptr<Check> open(std::shared_ptr<const Variant> variant, bool has_record);
  /// Enters a check whose launch has been enqueued.
  void add(std::shared_ptr<Check> check);
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Waits for the launches that `covers`, and for `last` if there is one, and throws the first
  /// fault. Python would have stopped there, so that thread's later faults among them are left to
  /// their own events. With `announces`, those of another thread are only marked.
  void raise(const Filter& covers, const std::shared_ptr<Check>& last = nullptr,
             bool announces = false);
  /// Waits likewise, and keeps only the faults that `raise` could throw.
  void compact(const Filter& covers);
  /// Passes the checks of a stream that is going to their heirs, where they have them.
  void bequeath(const Stream* stream);
  /// Forgets those that it still has.
  void abandon(const Stream* stream);

 private:
  using Checks = std::vector<std::shared_ptr<Check>>;

  Checks wait_for(const Filter& covers);
  void read_records(const Checks& checks);
  template <class Predicate>
  void forget(Predicate predicate);

  cl_context context_;
  cl_device_id device_;
  std::mutex mutex_;
  Checks pending_;
  std::atomic<std::size_t> size_ = 0;
  std::vector<Handle<cl_mem>> pool_;
  Handle<cl_command_queue> reader_;
};

}  // namespace clyth::runtime
