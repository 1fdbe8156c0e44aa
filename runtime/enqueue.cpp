#include "runtime/enqueue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/output.hpp"
#include "runtime/pool.hpp"
#include "runtime/stream.hpp"

namespace clyth::runtime {
namespace {

using detail::Operand;

/// One launch, as its caller gave it.
struct Request {
  const Queue& queue;
  Planner& planner;
  const Plan& plan;
  Operands operands;
};

/// Null unless the operand is device memory.
const Queue* home_of(const Operand& operand) {
  if (operand.array != nullptr) return &operand.array->buffer().queue();
  if (operand.number != nullptr) return nullptr;
  const auto* image = std::get_if<Image>(&operand.whole->value);
  return image != nullptr ? &image->queue() : nullptr;
}

cl_mem memory_of(const Operand& operand) {
  return operand.array != nullptr ? operand.array->buffer().handle()
                                  : std::get<Image>(operand.whole->value).handle();
}

[[noreturn]] void refuse_context(const Request& request, std::size_t argument) {
  refuse(
      "ValueError",
      fmt::format("argument '{}' of {}() is in another OpenCL context than the kernel's queue",
                  request.planner.argument_name(argument), request.planner.kernel_name()),
      fmt::format("launch on the array's queue, or copy the array to the kernel's, which is on {}",
                  request.queue.device().name()),
      *request.plan.location);
}

/// The queues other than the kernel's that its arrays belong to.
std::vector<Queue> other_queues(const Request& request) {
  std::vector<Queue> others;
  for (std::size_t i = 0; i < request.operands.size(); ++i) {
    const Queue* home = home_of(request.operands[i]);
    if (home == nullptr || *home == request.queue) continue;
    if (home->context() != request.queue.context()) refuse_context(request, i);
    if (std::ranges::find(others, *home) == others.end()) others.push_back(*home);
  }
  return others;
}

std::size_t group_size(const Plan& plan) { return plan.local[0] * plan.local[1] * plan.local[2]; }

/// Null when the plan has no check left, and the launch waits for no event, which could fail.
std::shared_ptr<Check> open_check(Stream& stream, const Plan& plan, Operands operands, bool waits) {
  const bool can_raise =
      std::ranges::find(plan.slots, Slot::Kind::Faults, &Slot::kind) != plan.slots.end();
  if (!can_raise && !waits) return {};
  auto check = stream.context().faults().open(plan.variant, can_raise);
  check->dimensions = static_cast<int>(plan.geometry.global.size());
  for (const Slot& slot : plan.slots) {
    if (slot.kind != Slot::Kind::Buffer || !plan.access[slot.argument].writes) continue;
    check->written.push_back(memory_of(operands[slot.argument]));
    Stream& home = home_of(operands[slot.argument])->stream();
    if (&home != &stream) check->heir = home.weak_from_this();
  }
  return check;
}

template <class T>
std::uint64_t bits_at(const std::byte* bytes) {
  T value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// What tells this value of the slot from any other. False if 64 bits cannot.
bool find_setting(const Slot& slot, const Plan& plan, Operands operands, std::uint64_t& setting) {
  if (slot.kind == Slot::Kind::Buffer && operands[slot.argument].array != nullptr) {
    setting = operands[slot.argument].array->buffer().serial();
  } else if (slot.kind == Slot::Kind::Bytes && slot.size == sizeof(std::uint32_t)) {
    setting = bits_at<std::uint32_t>(&plan.bytes[slot.start]);
  } else if (slot.kind == Slot::Kind::Bytes && slot.size == sizeof(std::uint64_t)) {
    setting = bits_at<std::uint64_t>(&plan.bytes[slot.start]);
  } else {
    return false;
  }
  return true;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, const Plan& plan, Operands operands,
                    const Check* check, cl_mem output) {
  const Slot& slot = plan.slots[index];
  cl_mem memory = nullptr;
  switch (slot.kind) {
    case Slot::Kind::Bytes:
      return clSetKernelArg(kernel, index, slot.size, plan.bytes.data() + slot.start);
    case Slot::Kind::Local: return clSetKernelArg(kernel, index, slot.size, nullptr);
    case Slot::Kind::Buffer: memory = memory_of(operands[slot.argument]); break;
    case Slot::Kind::Output: memory = output; break;
    case Slot::Kind::Faults: memory = check->record.get(); break;
  }
  return clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
}

/// A cl_kernel keeps its arguments, so only those that differ from the last launch's are set.
void set_arguments(Program& program, const Plan& plan, Operands operands, const Check* fault,
                   cl_mem output) {
  const bool is_known = std::exchange(program.has_settings, false);
  if (!is_known) program.settings.resize(plan.slots.size());
  std::uint64_t* last = program.settings.data();
  for (const Slot& slot : plan.slots) {
    std::uint64_t wanted = 0;
    if (!find_setting(slot, plan, operands, wanted) || wanted != *last || !is_known) {
      const auto index = static_cast<cl_uint>(&slot - plan.slots.data());
      check(set_argument(program.kernel.get(), index, plan, operands, fault, output),
            "set a kernel's argument");
      *last = wanted;
    }
    ++last;
  }
  program.has_settings = true;
}

/// The largest work-group that the driver promises to run. It may well run a larger one, so this
/// is asked only after it has refused.
std::size_t promised_group_size(const Program& program, const Device& device) {
  std::size_t size = 0;
  check(clGetKernelWorkGroupInfo(program.kernel.get(), device.handle(), CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof size, &size, nullptr),
        "answer a query");
  return size;
}

/// Returns if the launch failed for its work-group's size and the compiler may choose another.
void diagnose(cl_int status, const Request& request, Program& program, const Plan& plan) {
  const Device& device = request.queue.device();
  const std::string& name = request.planner.kernel_name();
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
      status == CL_OUT_OF_RESOURCES) {
    const std::size_t group = group_size(plan);
    const std::size_t promised = promised_group_size(program, device);
    if (group > promised && plan.chose_local) {
      program.group_limit = std::max(promised, group / 2);
      return;
    }
    if (group > promised) {
      refuse("ValueError",
             fmt::format("a work-group of {} is too large for {}(): the limit for this "
                         "kernel on {} is {}",
                         group, name, device.name(), promised),
             "use a smaller local_work_size", *request.plan.location);
    }
  }
  // A driver may put off allocating a buffer until a kernel first needs it.
  std::size_t bytes = 0;
  for (const Slot& slot : plan.slots) {
    if (slot.kind != Slot::Kind::Buffer) continue;
    const Operand& operand = request.operands[slot.argument];
    bytes += operand.array != nullptr ? operand.array->buffer().size()
                                      : std::get<Image>(operand.whole->value).size_bytes();
  }
  throw_allocation_status(status, fmt::format("launch {}()", name), bytes, device);
}

/// Has no handle if the plan's work-group is beyond `program.group_limit`.
Event submit(const Request& request, const WaitList& after, cl_mem output) {
  const Plan& plan = request.plan;
  Program& program = request.planner.program();
  if (plan.chose_local && group_size(plan) > program.group_limit) return {};
  Stream& stream = request.queue.stream();
  std::shared_ptr<Check> check = open_check(stream, plan, request.operands, after.size() > 0);
  cl_event event = nullptr;
  {
    const std::lock_guard lock(program.mutex);
    set_arguments(program, plan, request.operands, check.get(), output);
    const cl_int status = with_room([&] {
      return clEnqueueNDRangeKernel(stream.handle(), program.kernel.get(),
                                    static_cast<cl_uint>(plan.dimensions), plan.offset.data(),
                                    plan.global.data(), plan.local.data(), after.size(),
                                    after.data(), &event);
    });
    if (status != CL_SUCCESS) {
      diagnose(status, request, program, plan);
      return {};
    }
  }
  return stream.launched(Handle<cl_event>::adopt(event), std::move(check));
}

/// Has no handle if the driver needs a smaller work-group than the plan's.
Event carry_out(const Request& request, std::span<const Event> after) {
  const Queue& queue = request.queue;
  const Plan& plan = request.plan;
  const std::vector<Queue> others = other_queues(request);
  // First, since its write is among the commands that an out-of-order queue must wait for.
  const Handle<cl_mem> output = open_output(queue, plan);
  // A buffer's own queue orders all its uses, so a launch from elsewhere takes a place in it.
  WaitList waits = queue.stream().order(after);
  for (const Queue& other : others) waits.add(other.marker());

  Event event = submit(request, waits, output.get());
  if (event.handle() == nullptr) return event;
  for (const Queue& other : others) other.wait_for({&event, 1});
  if (output) deliver_output(queue, plan, output.get(), event);
  return event;
}

/// Whether the launch is just an enqueue, as most are: it waits for nothing and prints nothing.
bool stands_alone(const Request& request, const Plan& plan, std::span<const Event> after) {
  for (const Operand& operand : request.operands) {
    const Queue* home = home_of(operand);
    if (home != nullptr && *home != request.queue) return false;
  }
  return after.empty() && plan.variant->prints.empty() && request.queue.stream().is_in_order();
}

Event run_nothing(const Request& request, std::span<const Event> after) {
  other_queues(request);  // for its check
  request.queue.wait_for(after);
  return request.queue.marker();
}

/// Drivers differ in how far past their stated limit they go, and in how they then fail. So this is
/// asked only after a failure.
void blame_parameters(const Request& request, const Plan& plan) {
  std::size_t bytes = 0;
  for (const Slot& slot : plan.slots)
    bytes += slot.kind == Slot::Kind::Bytes ? slot.size : sizeof(cl_mem);
  const Device& device = request.queue.device();
  const auto most =
      query<std::size_t>(clGetDeviceInfo, device.handle(), CL_DEVICE_MAX_PARAMETER_SIZE);
  if (bytes <= most) return;
  refuse("ValueError",
         fmt::format("the arguments of {}() take {} bytes, and the limit on {} is {}",
                     request.planner.kernel_name(), bytes, device.name(), most),
         "put numbers, or many small arrays, together in one array", *request.plan.location);
}

Event start(const Request& request, std::span<const Event> after) try {
  const Plan& plan = request.plan;
  Event event = !plan.variant                        ? run_nothing(request, after)
                : stands_alone(request, plan, after) ? submit(request, {}, nullptr)
                                                     : carry_out(request, after);
  while (event.handle() == nullptr) {
    request.planner.plan_for_groups_of(request.planner.program().group_limit);
    event = carry_out(request, after);
  }
  return event;
} catch (const MemoryError&) {
  throw;
} catch (const DeviceError&) {
  blame_parameters(request, request.plan);
  throw;
}

}  // namespace

Event enqueue(const Queue& queue, Planner& planner, Operands operands,
              std::span<const Event> after) {
  return start({queue, planner, planner.plan(), operands}, after);
}

}  // namespace clyth::runtime
