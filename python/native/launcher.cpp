// The base of `clyth.Kernel`: from a Python call to a launch, without running Python code.
//
// The compiler holds a lock while it asks for a name, and answering needs the GIL. So nothing here
// calls the compiler's `plan` with the GIL held.
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <exception>

#include "call.hpp"
#include "capture.hpp"
#include "clyth/kernel.hpp"
#include "queues.hpp"
#include "runtime/launch.hpp"
#include "runtime/winners.hpp"
#include "tuning.hpp"

namespace clyth::python {
namespace {

constexpr std::size_t kMostVersions = 64;

/// Stands in for a device when there is to be none. Its limits are those of the roomier GPUs.
const Target& generic_target() {
  static const Target kTarget{.name = "the emulator",
                              .max_group_size = 1024,
                              .max_group_shape = {1024, 1024, 1024},
                              .local_memory = 65536};
  return kTarget;
}

/// Lets tests on a CPU take the path of a device with memory of its own.
bool always_copy = false;

/// A GPU's driver may work on a copy all the same, and would write back what lies between elements.
bool works_in_place(const Queue& queue, const HostArrays& arrays) {
  const DeviceInfo& info = queue.device().info();
  return info.shares_host_memory && !always_copy && (info.target.is_cpu || arrays.are_dense());
}

/// Fills in the call's NumPy arrays, which stay on the device while the result lives.
auto lend_host_arrays(Call& call, const Queue& queue) {
  // Dropping a buffer over host memory waits for the queue, which must not hold the GIL.
  const auto drop_buffers = [](Call* done) { without_gil([&] { done->arguments.clear(); }); };
  std::unique_ptr<Call, decltype(drop_buffers)> loan(call.host.empty() ? nullptr : &call,
                                                     drop_buffers);
  if (loan) {
    call.host.arrange(works_in_place(queue, call.host));
    without_gil([&] { call.host.send(queue, call.arguments); });
  }
  return loan;
}

/// The kernel for one set of compile-time values: those it captures, and those it is given.
struct Version {
  Capture capture;  ///< First, since all the rest refers to it.
  const Snapshot* function = nullptr;
  std::vector<const Snapshot*> bounds;
  std::vector<const Snapshot*> arguments;
  Declaration declaration;
  std::optional<KernelDefinition> definition;
  /// For emulation, where `print` and `breakpoint` are Python's own. Made when first needed.
  std::optional<KernelDefinition> debug_definition;
};

/// Runs `compile`. A line may be refused only because an argument has the wrong rank or kind, so
/// the error says what each parameter was given.
template <class Function>
auto noting_arguments(const KernelDefinition& definition, const Call& call, Function compile) {
  try {
    return without_gil(compile);
  } catch (const CompileError& error) {
    if (call.objects.empty()) throw;
    nb::list given;
    for (std::size_t i = 0; i < call.objects.size() && !call.is_item(i); ++i) {
      given.append(nb::make_tuple(from_text(call.path(i)), nb::handle(call.objects[i])));
    }
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    diagnostics.back().notes.push_back(
        {to_text(call_python("clyth._arguments", "summarize", given)), definition.location()});
    throw CompileError(std::move(diagnostics));
  }
}

/// What a launch would do, with no buffer made. The host arrays must have been arranged.
Plan plan(const KernelDefinition& definition, Call& call, const Target& target) {
  const std::vector<CallArgument> arguments = call.describe();
  Plan planned = noting_arguments(
      definition, call, [&] { return definition.plan(arguments, call.geometry, target); });
  for (const Diagnostic& warning : planned.warnings) warn(warning);
  call.check_overlap(planned);
  return planned;
}

/// For clyth/_prepared.py.
nb::dict facts_of(const Plan::Parameter& parameter, const Call& call) {
  nb::dict facts;
  if (parameter.argument) facts["given"] = nb::handle(call.objects[*parameter.argument]);
  if (parameter.number) facts["number"] = from_number(*parameter.number);
  if (parameter.shared_size) facts["shared_size"] = *parameter.shared_size;
  if (const std::optional<DType>& element = parameter.element) {
    facts["element"] = from_dtype(*element);
  }
  facts["is_const"] = parameter.is_const;
  if (parameter.argument) facts["argument"] = *parameter.argument;
  if (const auto* group = parameter.argument
                              ? std::get_if<Group>(&call.arguments[*parameter.argument].value)
                              : nullptr) {
    facts["items"] = group->size;
  }
  if (parameter.vector) {
    nb::list lanes;
    for (const Number& lane : parameter.vector->lanes) lanes.append(from_number(lane));
    facts["lanes"] = lanes;
  }
  return facts;
}

class Launcher {
 public:
  Launcher(nb::object function, const nb::tuple& constants, const nb::tuple& bounds, bool task,
           bool checked, std::string_view fp, std::string_view real);

  nb::object launch(const nb::tuple& args, const nb::dict& kwargs);
  /// The call's OpenCL C, or else its explanation.
  nb::object inspect(const nb::tuple& args, const nb::dict& kwargs, bool explains);
  /// None under emulation, which has nothing to time.
  nb::object search(const nb::tuple& args, const nb::dict& kwargs, const nb::dict& listed,
                    nb::handle show);
  nb::object plan_for_emulation(const nb::tuple& args, const nb::dict& kwargs);
  [[nodiscard]] std::size_t compilations() const { return compilations_; }

  /// A slot, since a bound `__call__` would be looked up, and its arguments packed, at each launch.
  static PyObject* call(PyObject* self, PyObject* args, PyObject* kwargs);
  static int traverse(PyObject* self, visitproc visit, void* arg);
  static int clear(PyObject* self);

 private:
  /// Also fills in the call's compile-time arguments.
  std::shared_ptr<Version> version_for(Call& call);
  [[nodiscard]] bool fits(const Version& version, const Call& call) const;
  [[nodiscard]] std::shared_ptr<Version> make_version(const Call& call) const;

  nb::object function_;
  std::vector<std::pair<std::string, nb::object>> bounds_;
  Declaration declaration_;  ///< Less its bounds, which each version captures anew.
  Signature signature_;
  std::vector<std::shared_ptr<Version>> versions_;  ///< The last used is first.
  std::size_t compilations_ = 0;
};

Launcher::Launcher(nb::object function, const nb::tuple& constants, const nb::tuple& bounds,
                   bool task, bool checked, std::string_view fp, std::string_view real)
    : function_(std::move(function)) {
  if (!PyFunction_Check(function_.ptr())) raise(PyExc_TypeError, "expected a Python function");
  const FloatMode inexact = fp == "fast" ? FloatMode::Fast : FloatMode::Default;
  declaration_.task = task;
  declaration_.options = {checked, fp == "exact" ? FloatMode::Exact : inexact, to_scalar(real)};
  for (const nb::handle name : constants) declaration_.constants.push_back(to_text(name));
  for (const nb::handle bound : bounds) bounds_.emplace_back(to_text(bound[0]), bound[1]);

  const nb::object code = function_.attr("__code__");
  const nb::object names = code.attr("co_varnames");
  signature_.name = to_text(code.attr("co_name"));
  signature_.positional = nb::cast<std::size_t>(code.attr("co_argcount"));
  const auto count = signature_.positional + nb::cast<std::size_t>(code.attr("co_kwonlyargcount"));
  for (std::size_t i = 0; i < count; ++i) signature_.parameters.push_back(to_text(names[i]));
}

bool Launcher::fits(const Version& version, const Call& call) const {
  const auto same_argument = [&](const Snapshot* seen, std::size_t index) {
    return seen->matches(call.objects[index]);
  };
  const auto same_bound = [](const Snapshot* seen, const auto& bound) {
    return seen->matches(bound.second.ptr());
  };
  return std::ranges::equal(version.arguments, call.constants, same_argument) &&
         version.function->matches(function_.ptr()) &&
         std::ranges::equal(version.bounds, bounds_, same_bound) && version.capture.globals_match();
}

std::shared_ptr<Version> Launcher::make_version(const Call& call) const {
  auto version = std::make_shared<Version>();
  Capture& capture = version->capture;
  version->function = &capture.take_kernel(function_);
  Declaration& declaration = version->declaration = declaration_;
  for (const auto& [name, value] : bounds_) {
    declaration.bounds.emplace_back(name,
                                    *version->bounds.emplace_back(&capture.take(value))->constant);
  }
  for (const std::size_t index : call.constants) {
    version->arguments.push_back(&capture.take(call.objects[index]));
  }
  version->definition.emplace(*version->function->constant, declaration);
  return version;
}

std::shared_ptr<Version> Launcher::version_for(Call& call) {
  std::shared_ptr<Version> version;
  std::shared_ptr<Version> evicted;  // dropped last, since that can run Python code
  const auto found =
      std::ranges::find_if(versions_, [&](const auto& known) { return fits(*known, call); });
  if (found != versions_.end()) {
    version = *found;
    std::rotate(versions_.begin(), found, found + 1);
  } else {
    version = make_version(call);
    ++compilations_;
    versions_.insert(versions_.begin(), version);
    if (versions_.size() > kMostVersions) {
      evicted = std::move(versions_.back());
      versions_.pop_back();
    }
  }
  for (std::size_t i = 0; i < call.constants.size(); ++i) {
    call.arguments[call.constants[i]].value = *version->arguments[i]->constant;
  }
  return version;
}

nb::object Launcher::launch(const nb::tuple& args, const nb::dict& kwargs) {
  Call call(signature_, args, kwargs);
  const std::shared_ptr<Version> version = version_for(call);
  const Queue queue = current_queue();
  const KernelDefinition& definition = *version->definition;

  const bool waits = !call.host.empty();
  if (!waits && call.foreign.empty()) {
    return nb::cast(noting_arguments(definition, call, [&] {
      return runtime::launch(queue, definition, call.geometry, call.arguments, call.after);
    }));
  }
  const Kernel kernel = Kernel(queue, definition).with(call.geometry);
  const auto loan = lend_host_arrays(call, queue);
  if (call.host.any_unaddressable()) {
    call.check_overlap(
        noting_arguments(definition, call, [&] { return kernel.plan(call.arguments); }));
  }

  Launch launch =
      noting_arguments(definition, call, [&] { return kernel.launch(call.arguments, call.after); });
  for (const auto& [index, written] : call.foreign) {
    if (launch.plan.access[index].writes) written(Event(launch.event));
  }
  if (!waits) return nb::cast(std::move(launch.event));
  without_gil([&] { launch.event.wait(); });
  call.host.receive(call.arguments, launch.plan.access);
  return nb::none();
}

nb::object Launcher::inspect(const nb::tuple& args, const nb::dict& kwargs, bool explains) {
  Call call(signature_, args, kwargs);
  const std::shared_ptr<Version> version = version_for(call);
  std::optional<Queue> queue;
  if (!emulating()) queue = current_queue();
  const Target& target = queue ? queue->device().info().target : generic_target();
  call.host.arrange(!queue || works_in_place(*queue, call.host));
  const std::vector<CallArgument> arguments = call.describe();
  const KernelDefinition definition = without_gil([&] {
    return queue ? runtime::winner_for(*version->definition, queue->device(), arguments)
                 : *version->definition;
  });
  const Plan planned = plan(definition, call, target);
  if (!explains) return from_text(planned.variant ? std::string_view(planned.variant->source) : "");
  return from_text(
      without_gil([&] { return definition.explain(arguments, call.geometry, target); }));
}

nb::object Launcher::search(const nb::tuple& args, const nb::dict& kwargs, const nb::dict& listed,
                            nb::handle show) {
  if (emulating()) return nb::none();
  Call call(signature_, args, kwargs);
  const std::shared_ptr<Version> version = version_for(call);
  const Queue queue = current_queue();
  const auto loan = lend_host_arrays(call, queue);
  queue.wait_for(call.after);
  return tune(Kernel(queue, *version->definition).with(call.geometry), call.arguments, listed,
              show);
}

nb::object Launcher::plan_for_emulation(const nb::tuple& args, const nb::dict& kwargs) {
  Call call(signature_, args, kwargs);
  const std::shared_ptr<Version> version = version_for(call);
  if (!version->debug_definition) {
    Declaration declaration = version->declaration;
    declaration.options.debug = true;
    const KernelDefinition made(*version->function->constant, declaration);
    if (!version->debug_definition) version->debug_definition = made;
  }
  const KernelDefinition& definition = *version->debug_definition;
  call.host.arrange(true);
  const Plan planned = plan(definition, call, generic_target());
  nb::dict parameters;
  for (std::size_t i = 0; i < planned.values.size(); ++i) {
    const Plan::Parameter& value = planned.values[i];
    const bool is_item = i >= definition.parameters().size();
    parameters[from_text(is_item ? call.path(*value.argument) : definition.parameters()[i])] =
        facts_of(value, call);
  }
  const Geometry& geometry = planned.geometry;
  return nb::make_tuple(from_shape(geometry.global), from_shape(geometry.local),
                        from_shape(geometry.offset), parameters);
}

PyObject* Launcher::call(PyObject* self, PyObject* args, PyObject* kwargs) {
  try {
    if (!nb::inst_ready(self)) raise(PyExc_TypeError, "the kernel has not been initialized");
    if (emulating()) return PyObject_Call(nb::getattr(self, "emulate").ptr(), args, kwargs);
    const nb::dict keywords = kwargs != nullptr ? nb::borrow<nb::dict>(kwargs) : nb::dict();
    Launcher& launcher = *nb::inst_ptr<Launcher>(self);
    return launcher.launch(nb::borrow<nb::tuple>(args), keywords).release().ptr();
  } catch (const std::exception&) {
    // nanobind translates only what leaves one of its own functions.
    const auto rethrow = [thrown = std::current_exception()] { std::rethrow_exception(thrown); };
    return PyObject_CallNoArgs(nb::cpp_function(rethrow).ptr());
  }
}

int Launcher::traverse(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (!nb::inst_ready(self)) return 0;
  const Launcher& launcher = *nb::inst_ptr<Launcher>(self);
  Py_VISIT(launcher.function_.ptr());
  for (const auto& bound : launcher.bounds_) Py_VISIT(bound.second.ptr());
  for (const auto& version : launcher.versions_) Py_VISIT(version->capture.references().ptr());
  return 0;
}

int Launcher::clear(PyObject* self) {
  if (!nb::inst_ready(self)) return 0;
  // Cycles through the function and the bounds are broken by the dicts and cells on them.
  std::exchange(nb::inst_ptr<Launcher>(self)->versions_, {});
  return 0;
}

}  // namespace

void bind_launcher(nb::module_& module) {
  static const std::array<PyType_Slot, 4> kSlots{{
      {Py_tp_call, reinterpret_cast<void*>(Launcher::call)},
      {Py_tp_traverse, reinterpret_cast<void*>(Launcher::traverse)},
      {Py_tp_clear, reinterpret_cast<void*>(Launcher::clear)},
      {0, nullptr},
  }};
  nb::class_<Launcher>(module, "Launcher", nb::type_slots(kSlots.data()))
      .def(nb::init<nb::object, nb::tuple, nb::tuple, bool, bool, std::string_view,
                    std::string_view>())
      .def("_inspect", &Launcher::inspect)
      .def("_tune", &Launcher::search)
      .def("_plan", &Launcher::plan_for_emulation)
      .def_prop_ro("_compilations", &Launcher::compilations);
  module.def("always_copy", [](bool value) { always_copy = value; });
}

}  // namespace clyth::python
