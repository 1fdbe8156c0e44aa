#include "runtime/stream.hpp"

#include <algorithm>

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/pool.hpp"

namespace clyth::runtime {
namespace {

/// The host runs at most twice this many launches ahead of the device, which bounds the memory
/// that the driver and the ledger hold for them.
constexpr std::uint64_t kMilestoneSpacing = 512;

/// Finds clyth's object for an OpenCL one, so that wrapping a handle twice shares its state. Each
/// object holds a reference to its handle, so a live entry's key cannot have been reused.
template <class Key, class T>
class Registry {
 public:
  template <class Make>
  static std::shared_ptr<T> get(Key key, Make make) {
    static Registry registry;
    const std::lock_guard lock(registry.mutex_);
    if (auto known = registry.entries_[key].lock()) return known;
    std::erase_if(registry.entries_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<T> made = make();
    registry.entries_[key] = made;
    return made;
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<T>> entries_;
};

template <class T>
T property(cl_command_queue queue, cl_command_queue_info name) {
  return query<T>(clGetCommandQueueInfo, queue, name);
}

}  // namespace

ProgramCache& Context::programs(const Device& device) {
  const std::lock_guard lock(mutex_);
  return programs_.try_emplace(device.handle(), handle(), device).first->second;
}

void WaitList::add(const Event& event) {
  if (event.handle() == nullptr) return;
  raw_.push_back(event.handle());
  held_.push_back(Handle<cl_event>::share(event.handle()));
}

std::shared_ptr<Stream> Stream::of(cl_command_queue queue) {
  return Registry<cl_command_queue, Stream>::get(queue, [&] {
    const Device device(property<cl_device_id>(queue, CL_QUEUE_DEVICE));
    require_usable(device);
    auto* const handle = property<cl_context>(queue, CL_QUEUE_CONTEXT);
    auto context = Registry<cl_context, Context>::get(
        handle, [&] { return std::make_shared<Context>(handle, device); });
    return std::make_shared<Stream>(queue, std::move(context), device);
  });
}

Stream::Stream(cl_command_queue queue, std::shared_ptr<Context> context, Device device)
    : context_(std::move(context)),
      device_(std::move(device)),
      programs_(context_->programs(device_)),
      queue_(Handle<cl_command_queue>::share(queue)),
      out_of_order_((property<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) &
                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {}

Stream::~Stream() {
  if (forked()) return;
  Pool::instance().release(this);
  const auto report_one = [&] {
    try {
      raise_after_finish();
      return false;
    } catch (const KernelError& error) {
      Diagnostic warning = error.diagnostic();
      warning.severity = Severity::Warning;
      warning.hint = "nothing waited for this kernel, so its error was never thrown";
      warn(warning);
      return true;
    } catch (const DeviceError& error) {
      warn({.severity = Severity::Warning, .message = error.what()});
      return false;
    }
  };
  try {
    context_->faults().bequeath(this);
    while (report_one()) {
    }
  } catch (...) {
    // The device or the warning handler failed, and a destructor has nobody to tell.
  }
  context_->faults().abandon(this);
}

WaitList Stream::order(std::span<const Event> events) {
  WaitList list;
  for (const Event& event : events) list.add(event);
  // Unlike a barrier, a marker leaves the queue's owner free to overlap later commands with ours.
  if (out_of_order_) list.add(marker());
  return list;
}

void Stream::flush() const { check(clFlush(handle()), "start the queue's commands"); }

Event Stream::marker() {
  const std::uint64_t position = launches_;
  cl_event raw = nullptr;
  check(clEnqueueMarkerWithWaitList(handle(), 0, nullptr, &raw), "enqueue a marker");
  Event event = make_event(Handle<cl_event>::adopt(raw), position);
  flush();
  return event;
}

Event Stream::launched(Handle<cl_event> event, std::shared_ptr<Check> check) {
  Event result = make_event(std::move(event), ++launches_);
  if (check) {
    check->event = result.event_;
    check->stream = this;
    check->position = result.position_;
    result.check_ = check;
    context_->faults().add(std::move(check));
  }
  flush();
  if (result.position_ % kMilestoneSpacing == 0) throttle(result);
  return result;
}

Event Stream::make_event(Handle<cl_event> handle, std::uint64_t position) {
  Event event;
  event.event_ = std::move(handle);
  event.stream_ = shared_from_this();
  event.position_ = position;
  return event;
}

void Stream::throttle(const Event& event) {
  Handle<cl_event> previous;
  {
    const std::lock_guard lock(mutex_);
    previous = std::exchange(milestone_, event.event_);
  }
  if (!previous) return;
  // This launch has started, so an earlier one's failure is left for the next real wait.
  cl_event raw = previous.get();
  clWaitForEvents(1, &raw);
  context_->faults().compact([&](const Check& check) {
    return check.stream == this && check.position + kMilestoneSpacing <= event.position_;
  });
}

void Stream::raise_after_event(const Event& event) const {
  if (context_->faults().empty() && !event.check_) return;
  context_->faults().raise(
      [&](const Check& check) {
        return check.stream == this && check.position <= event.position_ && check.is_callers() &&
               !check.is_announced;
      },
      event.check_);
}

void Stream::raise_after_read(cl_mem memory, std::uint64_t allocated) const {
  if (context_->faults().empty()) return;
  context_->faults().raise([&](const Check& check) {
    const bool wrote = allocated < check.serial && std::ranges::count(check.written, memory) > 0;
    if (check.is_announced) return wrote && check.is_own();
    return wrote || (check.stream == this && check.is_callers());
  });
}

void Stream::raise_after_finish() const {
  if (context_->faults().empty()) return;
  context_->faults().raise(
      [&](const Check& check) { return check.stream == this && !check.is_announced; }, nullptr,
      true);
}

}  // namespace clyth::runtime
