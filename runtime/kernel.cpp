// The launch path. The compiler's plan decides everything; this describes the call to it and
// carries the plan out.
#include "clyth/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/output.hpp"
#include "runtime/pool.hpp"
#include "runtime/stream.hpp"
#include "runtime/winners.hpp"

namespace clyth {
namespace {

using Arguments = std::span<const Argument>;

bool is_flat(Arguments arguments) {
  return std::ranges::all_of(arguments, [](const Argument& one) { return one.items.empty(); });
}

Plan make_plan(const Kernel& kernel, Arguments arguments, const Geometry& geometry,
               const Target& target) {
  const std::vector<CallArgument> described = describe(arguments);
  Plan plan = runtime::winner_for(kernel.definition(), kernel.queue().device(), described)
                  .plan(described, geometry, target);
  for (const Diagnostic& warning : plan.warnings) runtime::warn(warning);
  return plan;
}

/// The device memory in an argument. It has no queue if there is none.
struct Memory {
  const Queue* queue = nullptr;
  cl_mem handle = nullptr;
  std::size_t size = 0;
};

Memory memory_of(const Argument& argument) {
  if (const auto* array = std::get_if<Array>(&argument.value)) {
    return {&array->buffer().queue(), array->buffer().handle(), array->buffer().size()};
  }
  const auto* image = std::get_if<Image>(&argument.value);
  return image != nullptr ? Memory{&image->queue(), image->handle(), image->size_bytes()}
                          : Memory();
}

/// The queues other than the kernel's that its arrays belong to.
std::vector<Queue> other_queues(const Kernel& kernel, Arguments arguments) {
  std::vector<Queue> others;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Queue* home = memory_of(arguments[i]).queue;
    if (home == nullptr || *home == kernel.queue()) continue;
    const Queue& queue = *home;
    if (queue.context() != kernel.queue().context()) {
      const KernelDefinition& definition = kernel.definition();
      const std::string name = name_of_argument(describe(arguments), definition.parameters(), i);
      runtime::refuse("ValueError",
                      fmt::format("argument '{}' of {}() is in another OpenCL context than the "
                                  "kernel's queue",
                                  name, definition.name()),
                      "make the array with the kernel's queue, or launch on the array's",
                      definition.location());
    }
    if (std::ranges::find(others, queue) == others.end()) others.push_back(queue);
  }
  return others;
}

std::size_t group_size(const Plan& plan) {
  std::size_t size = 1;
  for (int d = 0; d < plan.dimensions; ++d) size *= plan.local[d];
  return size;
}

/// Null when the plan has no check left.
std::shared_ptr<runtime::Check> open_check(runtime::Stream& stream, const Plan& plan,
                                           Arguments arguments) {
  if (std::ranges::find(plan.slots, Slot::Kind::Faults, &Slot::kind) == plan.slots.end()) return {};
  auto check = stream.context().faults().open(plan.variant);
  check->dimensions = static_cast<int>(plan.geometry.global.size());
  for (const Slot& slot : plan.slots) {
    if (slot.kind != Slot::Kind::Buffer || !plan.access[slot.argument].writes) continue;
    const Memory memory = memory_of(arguments[slot.argument]);
    check->written.push_back(memory.handle);
    runtime::Stream& home = memory.queue->stream();
    if (&home != &stream) check->heir = home.weak_from_this();
  }
  return check;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, const Plan& plan, Arguments arguments,
                    const runtime::Check* check, cl_mem output) {
  const Slot& slot = plan.slots[index];
  cl_mem memory = nullptr;
  switch (slot.kind) {
    case Slot::Kind::Bytes:
      return clSetKernelArg(kernel, index, slot.size, plan.bytes.data() + slot.start);
    case Slot::Kind::Local:
      // OpenCL refuses a size of zero.
      return clSetKernelArg(kernel, index, std::max<std::size_t>(slot.size, 1), nullptr);
    case Slot::Kind::Buffer: memory = memory_of(arguments[slot.argument]).handle; break;
    case Slot::Kind::Output: memory = output; break;
    case Slot::Kind::Faults: memory = check->record.get(); break;
  }
  return clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
}

/// The largest work-group that the driver promises to run. It may well run a larger one, so this
/// is asked only after it has refused.
std::size_t promised_group_size(const runtime::Program& program, const Device& device) {
  std::size_t size = 0;
  runtime::check(clGetKernelWorkGroupInfo(program.kernel.get(), device.handle(),
                                          CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr),
                 "answer a query");
  return size;
}

/// Returns if the launch failed for its work-group's size and the compiler may choose another.
void diagnose(cl_int status, const Kernel& kernel, runtime::Program& program, const Plan& plan,
              Arguments arguments) {
  const Device& device = kernel.queue().device();
  const std::string& name = kernel.definition().name();
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
      status == CL_OUT_OF_RESOURCES) {
    const std::size_t group = group_size(plan);
    const std::size_t promised = promised_group_size(program, device);
    if (group > promised && plan.chose_local) {
      program.group_limit = std::max(promised, group / 2);
      return;
    }
    if (group > promised) {
      runtime::refuse("ValueError",
                      fmt::format("a work-group of {} is too large for {}(): the limit for this "
                                  "kernel on {} is {}",
                                  group, name, device.name(), promised),
                      "use a smaller local_work_size", kernel.definition().location());
    }
  }
  // A driver may put off allocating a buffer until a kernel first needs it.
  std::size_t bytes = 0;
  for (const Slot& slot : plan.slots) {
    if (slot.kind == Slot::Kind::Buffer) bytes += memory_of(arguments[slot.argument]).size;
  }
  runtime::throw_allocation_status(status, fmt::format("launch {}()", name), bytes, device);
}

/// Nothing if the plan's work-group is beyond `program.group_limit`.
std::optional<Event> enqueue(const Kernel& kernel, runtime::Program& program, const Plan& plan,
                             Arguments arguments, const runtime::WaitList& after, cl_mem output) {
  if (plan.chose_local && group_size(plan) > program.group_limit) return {};
  runtime::Stream& stream = kernel.queue().stream();
  std::shared_ptr<runtime::Check> check = open_check(stream, plan, arguments);
  cl_event event = nullptr;
  {
    const std::lock_guard lock(program.mutex);
    for (cl_uint index = 0; index < plan.slots.size(); ++index) {
      runtime::check(
          set_argument(program.kernel.get(), index, plan, arguments, check.get(), output),
          "set a kernel's argument");
    }
    const cl_int status = runtime::with_room([&] {
      return clEnqueueNDRangeKernel(stream.handle(), program.kernel.get(),
                                    static_cast<cl_uint>(plan.dimensions), plan.offset.data(),
                                    plan.global.data(), plan.local.data(), after.size(),
                                    after.data(), &event);
    });
    if (status != CL_SUCCESS) {
      diagnose(status, kernel, program, plan, arguments);
      return {};
    }
  }
  return stream.launched(Handle<cl_event>::adopt(event), std::move(check));
}

/// Nothing if the driver needs a smaller work-group than the plan's.
std::optional<Event> carry_out(const Kernel& kernel, const Plan& plan, Arguments arguments,
                               std::span<const Event> after) {
  const Queue& queue = kernel.queue();
  const std::vector<Queue> others = other_queues(kernel, arguments);
  if (!plan.variant) {
    queue.wait_for(after);
    return queue.marker();
  }

  // A buffer's own queue orders all its uses, so a launch from elsewhere takes a place in it.
  runtime::WaitList waits = queue.stream().order(after);
  for (const Queue& other : others) waits.add(other.marker());

  const Handle<cl_mem> output = runtime::open_output(queue, plan);
  runtime::Program& program = queue.stream().programs().get(plan.variant);
  std::optional<Event> event = enqueue(kernel, program, plan, arguments, waits, output.get());
  if (!event) return event;
  for (const Queue& other : others) other.wait_for({&*event, 1});
  if (output) runtime::deliver_output(queue, plan, output.get(), *event);
  return event;
}

}  // namespace

std::vector<Argument> flatten(Arguments arguments) {
  std::vector<Argument> all(arguments.begin(), arguments.end());
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (Argument& item : std::exchange(all[i].items, {})) all.push_back(std::move(item));
  }
  return all;
}

std::vector<CallArgument> describe(Arguments arguments) {
  if (!is_flat(arguments)) return describe(flatten(arguments));
  std::vector<CallArgument> described;
  described.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, Array> || std::is_same_v<T, Image>) {
            described.push_back({argument.keyword, value.layout()});
          } else {
            described.push_back({argument.keyword, value});
          }
        },
        argument.value);
  }
  return described;
}

Plan Kernel::plan(Arguments arguments) const {
  return make_plan(*this, arguments, geometry_, queue_.device().info().target);
}

std::string Kernel::explain(Arguments arguments) const {
  const std::vector<CallArgument> described = describe(arguments);
  return runtime::winner_for(definition_, queue_.device(), described)
      .explain(described, geometry_, queue_.device().info().target);
}

Launch Kernel::launch(Arguments arguments, std::span<const Event> after) const {
  if (!is_flat(arguments)) return launch(flatten(arguments), after);
  runtime::require_unforked();
  Launch launch{.plan = plan(arguments)};
  while (true) {
    if (std::optional<Event> event = carry_out(*this, launch.plan, arguments, after)) {
      launch.event = std::move(*event);
      return launch;
    }
    const runtime::Program& program = queue_.stream().programs().get(launch.plan.variant);
    Target smaller = queue_.device().info().target;
    smaller.max_group_size = static_cast<std::int64_t>(program.group_limit.load());
    launch.plan = make_plan(*this, arguments, geometry_, smaller);
  }
}

Event Kernel::start(Arguments arguments, std::span<const Event> after) const {
  runtime::require_unforked();
  const runtime::Repeat repeat(definition_, queue_.device(), arguments, geometry_);
  if (repeat.plan() != nullptr) {
    if (std::optional<Event> event = carry_out(*this, *repeat.plan(), arguments, after))
      return std::move(*event);
  }
  Launch made = launch(arguments, after);
  repeat.keep(std::move(made.plan));
  return std::move(made.event);
}

}  // namespace clyth
