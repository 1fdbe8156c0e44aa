// Queues and events as Python objects, and which queue is the current one.
#include "queues.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>

#include "memory.hpp"
#include "python.hpp"

namespace clyth::python {
namespace {

/// Guarded by the GIL. Never destroyed, since the driver may be gone before static objects are.
std::optional<Queue>& current() {
  static auto* const queue = new std::optional<Queue>;
  return *queue;
}

/// clyth's own queue on each device that it has opened. As `current`.
std::vector<Queue>& opened() {
  static auto* const queues = new std::vector<Queue>;
  return *queues;
}

/// The context variable that holds the queue of the innermost `clyth.on`. It is never freed.
PyObject* selected = nullptr;

Queue queue_on(const std::string& choice) {
  const Device device = without_gil([&] { return choose_device(choice); });
  const auto find = [&] { return std::ranges::find(opened(), device, &Queue::device); };
  if (find() != opened().end()) return *find();
  const Queue queue = without_gil([&] { return Queue(device); });
  if (find() == opened().end()) opened().push_back(queue);  // unless another thread was quicker
  return *find();
}

std::optional<Queue> selected_queue() {
  PyObject* value = nullptr;
  if (PyContextVar_Get(selected, Py_None, &value) != 0) throw nb::python_error();
  const nb::object queue = nb::steal(value);
  return queue.is_none() ? std::nullopt : std::optional(nb::cast<Queue>(queue));
}

std::optional<Queue> exchange_queue(std::optional<Queue> queue) {
  if (!queue && current()) std::erase(opened(), *current());
  return std::exchange(current(), std::move(queue));
}

nb::list device_names() {
  nb::list names;
  for (const Device& device : without_gil(list_devices).devices)
    names.append(from_text(device.name()));
  return names;
}

template <class T>
std::uintptr_t address_of(const T& object) {
  return reinterpret_cast<std::uintptr_t>(object.handle());
}

nb::object to_pyopencl(const char* name, std::uintptr_t address) {
  return nb::module_::import_("pyopencl").attr(name).attr("from_int_ptr")(address);
}

void bind_event(nb::module_& module) {
  nb::class_<Event>(module, "Event", "The end of a launch. Dropping it cancels nothing.")
      .def(nb::init<>())
      .def_static("_wrap",
                  [](std::uintptr_t raw) { return Event::wrap(reinterpret_cast<cl_event>(raw)); })
      .def("wait", &Event::wait, Released(),
           "Blocks until the end, and raises what the kernel did.")
      .def("done", &Event::done, "Whether `wait` would return at once.")
      .def_prop_ro("int_ptr", address_of<Event>, "The `cl_event`, or 0 after an emulated launch.")
      .def(
          "to_pyopencl",
          [](const Event& event) {
            if (event.handle() == nullptr) {
              raise(PyExc_ValueError, "a launch that ran on the host has no OpenCL event");
            }
            return to_pyopencl("Event", address_of(event));
          },
          "The same event, as a `pyopencl.Event`.")
      .def("__repr__", [](const Event& event) {
        return event.done() ? "<clyth.Event, done>" : "<clyth.Event, pending>";
      });
}

void bind_queue(nb::module_& module) {
  nb::class_<Queue>(module, "Queue", "A device, with an OpenCL context and a command queue.")
      .def(
          "__init__",
          [](Queue* self, const std::string& device) { new (self) Queue(choose_device(device)); },
          nb::arg("device") = "", Released(),
          "In a new context. `device` is a value that CLYTH_DEVICE could have.")
      .def_static(
          "_wrap",
          [](std::uintptr_t raw) { return Queue::wrap(reinterpret_cast<cl_command_queue>(raw)); })
      .def(
          "finish",
          [](const Queue& queue) {
            evaluate_pending();
            without_gil([&] { queue.finish(); });
          },
          "Blocks until every command has ended, and raises what a kernel did.")
      .def("_wait_for",
           [](const Queue& queue, const Event& event) {
             queue.wait_for({&event, 1});
           })
      .def_prop_ro("device_name", [](const Queue& queue) { return queue.device().name(); })
      .def_prop_ro("_is_cpu",
                   [](const Queue& queue) { return queue.device().info().target.is_cpu; })
      .def_prop_ro("_has_fp64",
                   [](const Queue& queue) { return queue.device().info().target.fp64; })
      .def_prop_ro("int_ptr", address_of<Queue>, "The `cl_command_queue`.")
      .def(
          "to_pyopencl",
          [](const Queue& queue) { return to_pyopencl("CommandQueue", address_of(queue)); },
          "The same queue, as a `pyopencl.CommandQueue`.")
      .def(
          "__eq__", [](const Queue& a, const Queue& b) { return a == b; }, nb::is_operator())
      .def("__hash__", address_of<Queue>)
      .def("__repr__",
           [](const Queue& queue) { return "<clyth.Queue on " + queue.device().name() + ">"; });
}

std::vector<Queue> queues_in_use() {
  std::vector<Queue> queues = opened();
  for (const std::optional<Queue>& queue : {current(), selected_queue()}) {
    if (queue && std::ranges::count(queues, *queue) == 0) queues.push_back(*queue);
  }
  return queues;
}

/// Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its
/// stack. Ours ask in a destructor, where that would abort the process. They sleep instead, as all
/// do in later versions.
void let_daemon_threads_sleep() {
  static const std::thread::id kExiting = std::this_thread::get_id();
  static const std::terminate_handler kPrevious = std::get_terminate();
  std::set_terminate([] {
    while (Py_IsInitialized() == 0 && std::this_thread::get_id() != kExiting) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    kPrevious();
  });
}

/// A driver may crash if the process ends under a running kernel, and an error must not go unseen.
void finish_at_exit() {
  let_daemon_threads_sleep();
  for (const Queue& queue : queues_in_use()) {
    try {
      without_gil([&] { queue.finish(); });
    } catch (const KernelError& error) {
      Diagnostic warning = error.diagnostic();
      warning.hint = "nothing waited for this kernel, so its error was never raised";
      warn(warning);
    } catch (const DeviceError&) {
      // As in a forked child, where the queue is the parent's to finish.
    }
  }
}

}  // namespace

Queue current_queue() {
  if (std::optional<Queue> queue = selected_queue()) return std::move(*queue);
  if (!current()) {
    Queue queue = queue_on("");
    if (!current()) current() = std::move(queue);  // unless another thread was quicker
  }
  return *current();
}

bool emulating() {
  const char* value = std::getenv("CLYTH_EMULATE");
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

void bind_queues(nb::module_& module) {
  bind_event(module);
  bind_queue(module);
  module.def("current_queue", current_queue,
             "The queue of launches and new arrays. The first call opens the default device.");
  module.def(
      "finish",
      [] {
        evaluate_pending();
        for (const Queue& queue : queues_in_use()) without_gil([&] { queue.finish(); });
      },
      "Waits for the current queue and clyth's own on each device, and raises what a kernel did.");
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(finish_at_exit));
  module.def("exchange_queue", exchange_queue, nb::arg("queue").none());
  module.def("queue_on", queue_on);
  module.def("device_names", device_names, "Of the OpenCL devices, in the order of their indices.");
  selected = PyContextVar_New("clyth.on", nullptr);
  module.attr("selected") = nb::handle(selected);
  module.def("emulating", emulating);
}

}  // namespace clyth::python
